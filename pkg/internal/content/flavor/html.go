package flavor

import (
	"regexp"
	"sort"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// frames are what, besides the wrappers, only lays out Markdown in loose HTML.
var frames = tags.Names("center figcaption figure p")

// elements takes off the tags that would keep a platform from reading the Markdown
// between them. A body that is written afresh needs none of that.
func (w *writer) elements() {
	if w.Rewrite != nil || !strings.Contains(w.Source, "<") || !strings.Contains(w.Source, ">") {
		return
	}
	structure := 0 // the end of the table or list that is being kept
	for _, t := range w.Elements(false) {
		name := strings.ToLower(t.Name)
		switch {
		case t.Start < w.Covered, t.Stray, t.Name != name && t.Name != strings.ToUpper(name):
		case name == "summary" && !w.Native:
			w.summaryLinks(t)
		case !tags.Blocks[name], name == "details", name == "summary", t.Start < structure, w.Preformatted.Has(t.Start):
		case t.Args.Get("markdown") != "", w.LooseHTML && (tags.Wrappers[name] || frames[name]):
			if w.Put(t.Span, ""); t.Paired() {
				w.Block(t.Closing, "")
			}
		case !tags.Wrappers[name]:
			structure = t.Whole().End
		}
	}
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

// tagOrMark finds, in preformatted text, what is HTML's and what would be Markdown's.
var tagOrMark = regexp.MustCompile("</?[A-Za-z][^<>]*>|&#?\\w+;|[\n*_`~\\[\\]\\\\|]")

// preformatted writes as entities the marks and newlines of each pre or code element
// that is no mere part of a sentence, so that the tree shows no Markdown in it.
func (w *writer) preformatted() {
	if w.Rewrite == nil || w.Native {
		return
	}
	for _, s := range w.Preformatted {
		line := w.Source[w.LineStart(s.Start):s.End]
		if !strings.Contains(w.Slice(s), "\n") && !tags.StartsBlock(strings.TrimLeft(line, " \t>")) {
			continue
		}
		w.Replace(s, tagOrMark.ReplaceAllStringFunc(strings.ReplaceAll(w.Slice(s), "\n"+w.Prefix(s.Start), "\n"), func(found string) string {
			if len(found) > 1 {
				return plain.OneLine(found)
			}
			return DrawText(found)
		}))
	}
}
