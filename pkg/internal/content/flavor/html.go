package flavor

import (
	"html"
	"regexp"
	"sort"
	"strings"
	"sync"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// elements fits HTML to what the flavor reads.
func (w *writer) elements() {
	if !strings.Contains(w.Source, "<") || !strings.Contains(w.Source, ">") {
		return
	}
	found := w.Elements(false)
	l := layout{writer: w, markdownBlocks: sync.OnceValue(w.markdownBlocks)}
	for i, t := range found {
		name := strings.ToLower(t.Name)
		if t.Start < w.Covered || t.Stray || t.Name != name && t.Name != strings.ToUpper(name) {
			continue
		}
		switch t.Name = name; {
		case name == "details" && w.Details != nil && t.Paired():
			w.details(t, t.Child("summary", found[i+1:]))
		case name == "summary" && !w.Native:
			w.summaryLinks(t)
		case name == "blockquote" && l.hidesMarkdown(t):
			w.Quote(t, "")
		case tags.Blocks[name] && l.unwraps(t):
			w.Put(t.Span, "")
			if t.Paired() {
				w.Block(t.Closing, "")
			}
		case w.StandIns[name] != "" && t.Paired():
			w.Replace(t.Span, "<"+w.StandIns[name]+">")
			w.Replace(t.Closing, "</"+w.StandIns[name]+">")
		}
	}
}

var htmlTag = regexp.MustCompile(`</?[a-zA-Z][^<>]*>`)

// details writes a details element in the flavor's own tags, which take only
// words as a label.
func (w *writer) details(t, summary tags.Tag) {
	label := ""
	if summary.Paired() && strings.TrimSpace(w.Source[t.End:summary.Start]) == "" {
		label = plain.WithoutLinks(htmlTag.ReplaceAllString(w.Slice(summary.Inner()), ""))
		t.End = w.Whole(summary).End
	}
	opening, closing := w.Details(plain.DetailsLabel(html.UnescapeString(plain.Visible(label))))
	w.Block(t.Span, w.Hide(opening))
	w.Block(t.Closing, w.Hide(closing))
}

// summaryLinks writes as HTML the links and images on a summary's own line, where
// no Markdown is read.
func (w *writer) summaryLinks(summary tags.Tag) {
	first := sort.Search(len(w.Links), func(i int) bool { return w.Links[i].Start >= max(summary.End, w.Covered) })
	for _, l := range w.Links[first:] {
		switch url := l.Destination.URL; {
		case l.End > summary.Closing.Start || w.LineStart(l.Start) > summary.End:
			return
		case l.Reference != "" || l.Start < w.Covered:
		case l.Image:
			w.Replace(w.Whole(tags.Tag{Span: l.Span}), `<img src="`+plain.EscapeHTML(url)+`" alt="`+plain.EscapeHTML(w.Slice(l.Label))+`">`)
		default:
			w.Replace(span{Start: l.Start, End: l.Label.Start}, `<a href="`+plain.EscapeHTML(url)+`">`)
			w.Replace(span{Start: l.Label.End, End: l.End}, "</a>")
		}
	}
}

var (
	// parts make no sense without the table, list or figure around them.
	parts = tags.Names("caption col colgroup dd dt figcaption li p tbody td tfoot th thead tr")
	// frames are what, besides the wrappers, only lays out Markdown in loose HTML.
	frames = tags.Names("center figcaption figure p")
)

// A layout decides which block elements stay, in the order of the source.
type layout struct {
	*writer
	markdownBlocks func() markdown.Spans
	flattened      int // the end of the table or list that is being flattened
	structure      int // the end of the table or list that is being kept
}

// hidesMarkdown reports an element whose content the platform would show unread.
func (l *layout) hidesMarkdown(t tags.Tag) bool {
	return l.OpaqueHTML && l.markdownBlocks().Touch(t.Inner())
}

// unwraps reports whether a block element's tags must go, so that the platform
// reads the Markdown inside it.
func (l *layout) unwraps(t tags.Tag) bool {
	isWrapper := tags.Wrappers[t.Name]
	switch {
	case l.Preformatted.Has(t.Start) || t.Name == "details" || t.Name == "summary":
		return false
	case t.Start < l.flattened && parts[t.Name]:
		return true
	case l.hidesMarkdown(t):
		if t.Name == "table" {
			l.Warn(t.Start, "%s reads no Markdown inside an HTML table, so the cells follow one another; use a Markdown table, or none", l.Name)
		}
		l.flattened = max(l.flattened, t.Whole().End)
		return true
	case t.Start < l.structure:
		return false
	case isWrapper && l.NoWrappers, t.Args.Get("markdown") != "", l.LooseHTML && (isWrapper || frames[t.Name]):
		return true
	case !isWrapper:
		l.structure = t.Whole().End
	}
	return false
}

var inlineMarkup = regexp.MustCompile("\\][(\\[]|[*`]|<https?:|\\b_")

// markdownBlocks returns a part of each block that is plainly Markdown.
func (w *writer) markdownBlocks() markdown.Spans {
	var blocks []span
	for _, start := range w.Tables {
		blocks = append(blocks, span{Start: start, End: start + 1})
	}
	for _, p := range w.Paragraphs {
		text := w.Slice(p.Span())
		if !tags.StartsBlock(text) && (p.Nested || w.LineAbove(p.Lines[0].Start) == "" && inlineMarkup.MatchString(text)) {
			blocks = append(blocks, span{Start: p.Lines[0].Start, End: p.Lines[0].Start + 1})
		}
	}
	for _, h := range w.Headings {
		blocks = append(blocks, span{Start: h.Start, End: h.Start + 1})
	}
	return markdown.Merge(blocks, markdown.SpansOf(w.CodeBlocks))
}
