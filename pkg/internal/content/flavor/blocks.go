package flavor

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// HeadingIDs returns a function that gives each of a post's headings, in turn,
// the id that it has on the platform.
func (f *Flavor) HeadingIDs() func(text string) string {
	slug := f.HeadingID
	if slug == nil {
		slug = plain.Slug
	}
	if f.IDsRepeat {
		return slug
	}
	return plain.Numbered(slug)
}

// headings removes a first heading that repeats the title, which a platform shows
// itself, and points fragments at the platform's ids for the others.
func (w *writer) headings() {
	moved := map[string]string{}
	from, to := plain.Numbered(plain.Slug), w.HeadingIDs()
	for i, h := range w.Headings {
		if text := plain.Visible(h.Plain); i == 0 && w.RepeatsTitle(text) {
			w.Remove(h.Span)
		} else {
			moved["#"+from(text)] = "#" + to(text)
		}
	}
	for _, d := range w.Destinations() {
		if fragment, ok := moved[d.URL]; ok && fragment != d.URL && !w.Preformatted.Has(d.Start) {
			w.Replace(d.Span, plain.EscapeURL(fragment))
		}
	}
	w.MoveHrefs(func(_ int, fragment string) string { return moved[fragment] })
}

// codeBlocks leaves each fence with a language alone, and its title above it.
func (w *writer) codeBlocks() {
	for _, b := range w.CodeBlocks {
		info := strings.TrimSpace(w.Slice(b.Info))
		language, title := markdown.ReadInfo(info)
		switch {
		case title != "":
			w.Block(b.Span, plain.Bold(plain.CodeSpan(title))+"\n\n"+plain.Fenced(language, b.Code))
		case b.Fence != "" && (!b.Closed || tags.StartsBlock(w.LineAbove(b.Start))): // A platform would take it for more HTML.
			w.Block(b.Span, plain.Fenced(language, b.Code))
		case info != language:
			w.Replace(b.Info, language)
		}
	}
}

var boxes = map[string]string{"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}

// tasks draws the box that opens an item.
func (w *writer) tasks() {
	if !w.NoTasks {
		return
	}
	for _, p := range w.Paragraphs {
		s := span{Start: p.Lines[0].Start, End: min(p.Lines[0].Start+len("[ ] "), p.Lines[0].End)}
		if box, ok := boxes[w.Slice(s)]; ok && p.OpensItem {
			w.Replace(s, box)
		}
	}
}

// quotes puts "> " before the lines of each marked quote.
func (w *writer) quotes() {
	if !strings.Contains(w.Source, plain.QuoteOpen) {
		return
	}
	var (
		leads   []string // of the open quotes, outermost first
		blanks  []span   // not quoted until more of the quote follows
		opening = -1     // where the marks belong of the quotes that have no line yet
		fresh   int      // how many those are
	)
	for _, line := range w.Lines() {
		text := w.Slice(line)
		switch lead, opens := strings.CutSuffix(text, plain.QuoteOpen); {
		case strings.Trim(text, " \t>") == "" && !w.Code.Has(line.Start):
			blanks = append(blanks, line)
			continue
		case strings.HasSuffix(text, plain.QuoteClose) && len(leads) > 0:
			line.Start = append(blanks, line)[0].Start
			w.Replace(span{Start: line.Start - 1, End: line.End}, "")
			leads, opening, fresh = leads[:len(leads)-1], -1, 0
		case opening >= 0 && !opens:
			// The quote's first line takes the marker's place, after any list marker.
			indent := min(len(leads[len(leads)-1]), len(text)-len(strings.TrimLeft(text, " \t>")))
			w.Replace(span{Start: opening, End: line.Start + indent}, strings.Repeat("> ", fresh))
			opening, fresh = -1, 0
		default:
			if opening < 0 {
				for _, l := range append(blanks, line) {
					w.quoteLine(l, leads)
				}
			}
			if opens {
				if leads, fresh = append(leads, markdown.Continuation(lead)), fresh+1; opening < 0 {
					opening = line.Start + len(lead)
				}
			}
		}
		if blanks = nil; len(leads) > markdown.MaxNesting {
			w.Refuse(markdown.TooDeep(line.Start))
			return
		}
	}
}

// quoteLine gives a line a mark for each quote, after the lead of each.
func (w *writer) quoteLine(line span, leads []string) {
	text := w.Slice(line)
	have, padded := len(text)-len(strings.TrimLeft(text, " \t>")), 0
	for i, lead := range leads {
		at := min(len(lead), have)
		mark := lead[min(max(at, padded), len(lead)):] + "> "
		if padded = len(lead); at == len(text) && i == len(leads)-1 {
			mark = strings.TrimSuffix(mark, " ")
		}
		w.Insert(line.Start+at, mark)
	}
}

// footnotes turns references into superscripts, and the notes into a closing
// list.
func (w *writer) footnotes() {
	notes := w.notesInOrder()
	if len(notes) == 0 {
		return
	}
	superscripts := map[string]string{}
	for i, note := range slices.Backward(notes) {
		superscripts[strings.ToLower(note.Label)] = "<sup>" + strconv.Itoa(i+1) + "</sup>"
	}
	for _, ref := range w.FootnoteRefs {
		if sup, ok := superscripts[strings.ToLower(ref.Label)]; ok {
			w.Replace(ref.Span, sup)
		}
	}
	var list strings.Builder
	for i, note := range notes {
		w.Remove(note.Span)
		marker := strconv.Itoa(i+1) + ". "
		var lines []string
		for _, line := range note.Lines {
			lines = append(lines, w.withSuperscripts(line, superscripts))
		}
		text := plain.Indent(strings.TrimLeft(strings.Join(lines, "\n"), "\n"), len(marker))
		list.WriteString("\n" + marker + text[min(len(marker), len(text)):])
	}
	end := len(w.Source)
	w.Edit(span{Start: end, End: end}, "---\n"+list.String(), markdown.Closing)
}

// notesInOrder returns the notes by their first reference, then the others.
func (w *writer) notesInOrder() []markdown.Footnote {
	first := map[string]int{}
	for i, ref := range slices.Backward(w.FootnoteRefs) {
		first[strings.ToLower(ref.Label)] = i - len(w.FootnoteRefs)
	}
	var notes []markdown.Footnote
	for _, note := range w.Footnotes {
		if len(notes) == 0 || note.Start >= notes[len(notes)-1].End {
			notes = append(notes, note)
		}
	}
	slices.SortStableFunc(notes, func(a, b markdown.Footnote) int {
		return first[strings.ToLower(a.Label)] - first[strings.ToLower(b.Label)]
	})
	return notes
}

// withSuperscripts returns a line of a note, which may refer to other notes.
func (w *writer) withSuperscripts(line span, superscripts map[string]string) string {
	refs := w.FootnoteRefs
	var text strings.Builder
	for _, ref := range refs[sort.Search(len(refs), func(i int) bool { return refs[i].Start >= line.Start }):] {
		if ref.End > line.End {
			break
		}
		if sup, ok := superscripts[strings.ToLower(ref.Label)]; ok {
			text.WriteString(w.Source[line.Start:ref.Start] + sup)
			line.Start = ref.End
		}
	}
	return text.String() + w.Slice(line)
}

// paragraphs joins hard-wrapped lines, which a platform may show as broken.
func (w *writer) paragraphs() {
	if w.Native {
		return
	}
	for _, p := range w.Paragraphs {
		for i, next := range p.Lines[1:] {
			w.lineEnd(p.Lines[i], next)
		}
	}
}

func (w *writer) lineEnd(line, next span) {
	before, after := w.Slice(line), strings.TrimLeft(w.Slice(next), " \t")
	words := strings.TrimRight(before, " \t")
	gap := span{Start: line.Start + len(words), End: next.End - len(after)}
	slashes := len(before) - len(strings.TrimRight(before, `\`))
	switch {
	case w.Preformatted.Has(line.End):
	case w.Code.Has(line.End):
		w.Replace(span{Start: line.End, End: gap.End}, " ")
	case slashes%2 == 1, strings.HasSuffix(before, "  "), w.LineBreaks:
	case strings.HasSuffix(words, "<br>"), strings.HasSuffix(words, "<br/>"), strings.HasSuffix(words, "<br />"):
		if w.NewlineBreaks { // The newline would be a second break.
			w.Replace(gap, "")
		}
	case standsApart(words, after), w.isBlock(words), w.isBlock(after):
	case isUnspaced(words, after):
		w.Replace(gap, "")
	default:
		w.Replace(gap, " ")
	}
}

// standsApart reports lines that are not one run of prose: HTML blocks, the
// parts of a hidden block, definitions, and tables that have no header.
func standsApart(before, after string) bool {
	lastTag := before[max(strings.LastIndexByte(before, '<'), 0):]
	return tags.StartsBlock(after) || strings.HasSuffix(before, ">") && tags.StartsBlock(lastTag) ||
		plain.OnlyObjects(before) && plain.OnlyObjects(after) ||
		strings.HasPrefix(after, ": ") || strings.HasPrefix(after, "|") && strings.HasPrefix(before, "|")
}

// isBlock reports a line that is a block of the flavor's own, and no part of a sentence.
func (w *writer) isBlock(line string) bool {
	if w.IsBlock == nil || !plain.OnlyObjects(line) {
		return false
	}
	text, _ := w.spell(strings.TrimSpace(line))
	return w.IsBlock(text)
}

// isUnspaced reports a break within a script that puts no space between words.
func isUnspaced(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return markdown.IsUnspaced(last) && markdown.IsUnspaced(first)
}

const (
	// summaryLength is about what search engines and link cards show.
	summaryLength = 160
	// shortestSummary is more than a greeting takes.
	shortestSummary = 30
)

// summary returns the text above the fold, or else the first paragraph that
// reads as prose.
func (w *writer) summary() string {
	end := strings.Index(w.Source, plain.Fold)
	var text, fallback string
	for _, p := range w.Paragraphs {
		start := p.Lines[0].Start
		if len(text) > summaryLength || start > end && len(text) >= shortestSummary {
			break
		}
		words := plain.OneLine(plain.Visible(p.Plain()))
		switch {
		case !strings.ContainsFunc(words, unicode.IsLetter), len(words) < shortestSummary && strings.HasSuffix(words, ","): // "Hi all,"
		case !p.Nested && !isCaption(w.Slice(p.Span())) && !tags.StartsBlock(w.Slice(p.Lines[0])):
			text = strings.TrimSpace(text + " " + words)
		case fallback == "":
			fallback = words
		}
	}
	return plain.Shorten(cmp.Or(text, fallback), summaryLength)
}

// isCaption reports a paragraph that is all in italics or bold, such as an
// editor's note.
func isCaption(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 1 && strings.ContainsAny(text[:1], "*_") && text[0] == text[len(text)-1]
}
