package markdown

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// Text is a source that remembers, through any number of edits, which line of
// the author's file each part came from.
type Text struct {
	Source     string
	origins    []origin
	lineStarts []int
}

// An origin says that the text from offset on was on line.
type origin struct{ offset, line int }

// NewText returns source, which begins at firstLine of its file.
func NewText(source string, firstLine int) Text {
	t := Text{Source: source, lineStarts: lineStarts(source)}
	t.origins = make([]origin, len(t.lineStarts))
	for i, start := range t.lineStarts {
		t.origins[i] = origin{start, firstLine + i}
	}
	return t
}

func lineStarts(source string) []int {
	starts, next := make([]int, 1, 1+strings.Count(source, "\n")), 0
	for line := range strings.Lines(source) {
		if next += len(line); strings.HasSuffix(line, "\n") {
			starts = append(starts, next)
		}
	}
	return starts
}

// Line returns the line of the author's file that offset came from.
func (t Text) Line(offset int) int { return t.origins[t.originAt(offset)].line }

func (t Text) originAt(offset int) int {
	return max(0, sort.Search(len(t.origins), func(i int) bool { return t.origins[i].offset > offset })-1)
}

// An Edit replaces a Span of the source.
type Edit struct {
	Span
	Text string
	Fit  Fit
}

// Fit says how an Edit's text meets what is around it.
type Fit int

const (
	// Exact changes the Span and nothing else.
	Exact Fit = iota
	// Inline keeps new lines inside the surrounding lists and quotes. When the
	// text is empty, a line that is left empty goes too.
	Inline
	// Block is Inline with a blank line on each side.
	Block
	// Closing adds a block at the end of the source, outside every list and quote.
	Closing
)

// Apply returns the text with every edit made. An edit inside text that another
// deletes goes with that text. Any other overlap is an *Error, since one of the
// two would be lost.
func (d *Doc) Apply(edits []Edit) (Text, error) {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)))
	})
	w := writer{doc: d, out: make([]byte, 0, len(d.Source)+len(d.Source)/8)}
	var last Edit
	for _, e := range edits {
		switch {
		case e.Start >= last.End:
			w.copyTo(e.Start)
			w.edit(e)
			last = e
		case last.Text != "" || e.End > last.End:
			return Text{}, &Error{e.Start, "two pieces of markup overlap here, so they cannot both be converted; close the one before opening the other"}
		}
	}
	w.copyTo(len(d.Source))
	w.from(len(d.Source))
	source := string(w.out)
	return Text{source, w.origins, lineStarts(source)}, nil
}

type writer struct {
	doc     *Doc
	next    int // the first byte of the source that is not yet dealt with
	out     []byte
	origins []origin
}

// from notes that what is written next comes from offset.
func (w *writer) from(offset int) {
	w.origins = append(w.origins, origin{len(w.out), w.doc.Line(offset)})
}

func (w *writer) copyTo(end int) {
	if end <= w.next {
		return
	}
	w.from(w.next)
	for _, o := range w.doc.origins[w.doc.originAt(w.next)+1 : w.doc.originAt(end-1)+1] {
		w.origins = append(w.origins, origin{len(w.out) + o.offset - w.next, o.line})
	}
	w.out = append(w.out, w.doc.Source[w.next:end]...)
	w.next = end
}

func (w *writer) write(parts ...string) { w.out = append(w.out, strings.Join(parts, "")...) }

func (w *writer) truncate(length int) {
	w.out = w.out[:length]
	w.origins = w.origins[:sort.Search(len(w.origins), func(i int) bool { return w.origins[i].offset > length })]
}

func (w *writer) edit(e Edit) {
	w.next = max(w.next, e.End)
	if e.Fit == Closing {
		w.truncate(len(bytes.TrimRight(w.out, " \t\n")))
		w.write("\n\n")
	}
	if e.Fit == Exact || e.Fit == Closing {
		w.from(e.Start)
		w.write(e.Text)
		return
	}
	prefix := w.doc.Prefix(e.Start)
	if e.Fit == Block {
		w.openBlock(prefix, w.doc.BlankAbove(e.Start))
	}
	w.from(e.Start)
	lines := strings.Split(e.Text, "\n")
	w.write(lines[0])
	for _, line := range lines[1:] {
		if line == "" {
			w.write("\n", blank(prefix))
		} else {
			w.write("\n", prefix, line)
		}
	}
	if e.Text == "" {
		w.closeUp(prefix)
	} else if e.Fit == Block {
		w.closeBlock(prefix)
	}
}

func blank(prefix string) string { return strings.TrimRight(prefix, " ") }

// maxLead is more than the marks of MaxNesting containers take.
const maxLead = 16 * MaxNesting

var containerMarks = regexp.MustCompile(`^(?:[ \t]*(?:>|(?:[-*+]|\d+[.)])[ \t]))*[ \t]*$`)

// Lead returns what stands before offset on its line, provided that it is only
// indentation and the marks of lists and quotes.
func Lead[T string | []byte](source T, offset int) (lead string, ok bool) {
	start := offset
	for start > 0 && source[start-1] != '\n' {
		if start--; offset-start > maxLead || !strings.ContainsRune(" \t>-*+.)0123456789", rune(source[start])) {
			return "", false
		}
	}
	lead = string(source[start:offset])
	return lead, lead == "" || containerMarks.MatchString(lead)
}

var notContinued = regexp.MustCompile(`[^>\t]`)

// Continuation turns the lead of a line into that of the lines below it.
func Continuation(lead string) string { return notContinued.ReplaceAllString(lead, " ") }

func isBlank(lead string) bool { return strings.Trim(lead, " \t>") == "" }

// afterBlank reports whether the output, which ends with a whole line, is empty
// or ends with a blank one.
func (w *writer) afterBlank() bool {
	lead, ok := Lead(w.out, max(len(w.out)-1, 0))
	return ok && isBlank(lead)
}

// openBlock brings the output to where a new block can begin.
func (w *writer) openBlock(prefix, gap string) {
	lead, first := Lead(w.out, len(w.out))
	switch {
	case !first:
		w.truncate(len(bytes.TrimRight(w.out, " \t")))
		w.write("\n", blank(prefix), "\n", prefix)
	case isBlank(lead):
		w.truncate(len(w.out) - len(lead))
		if !w.afterBlank() {
			w.write(gap, "\n")
		}
		w.write(prefix)
	}
}

// closeBlock puts a blank line between a block and what follows.
func (w *writer) closeBlock(prefix string) {
	source := w.doc.Source
	end, last := restOfLine(source, w.next, " \t")
	w.next = end
	if !last {
		w.write("\n", blank(prefix), "\n", prefix)
		return
	}
	if _, empty := restOfLine(source, min(end+1, len(source)), " \t>"); !empty {
		w.write("\n", w.doc.BlankAbove(end+1), "\n")
		w.next++
		w.unindent(prefix)
	}
}

// closeUp removes the line that a deletion has emptied.
func (w *writer) closeUp(prefix string) {
	source := w.doc.Source
	lead, first := Lead(w.out, len(w.out))
	end, last := restOfLine(source, w.next, " \t")
	if first || bytes.HasSuffix(w.out, []byte(" ")) && !last {
		w.next = end
	}
	if !first || !last || !isBlank(lead) {
		return
	}
	w.truncate(len(w.out) - len(lead))
	w.next = min(end+1, len(source))
	if !w.afterBlank() {
		return
	}
	switch end, empty := restOfLine(source, w.next, " \t>"); {
	case !empty:
		w.unindent(prefix)
	case strings.Count(source[w.next:end], ">") >= strings.Count(prefix, ">"): // Otherwise it ends a quote.
		w.next = min(end+1, len(source))
	}
}

// unindent keeps the next line, which now begins a block, from becoming code.
func (w *writer) unindent(prefix string) {
	end, _ := restOfLine(w.doc.Source, w.next, " \t")
	indent := strings.ReplaceAll(w.doc.Source[w.next:end], "\t", "    ")
	if len(indent) >= len(prefix)+4 && !w.doc.Code.Touch(Span{w.next, end + 1}) {
		w.write(prefix)
		w.next = end
	}
}
