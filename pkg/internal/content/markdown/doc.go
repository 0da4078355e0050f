// Package markdown says where things are in a Markdown source, and edits the
// source by position. It knows no generator and no platform.
package markdown

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// A Doc is a parsed source. Every list is in the order of the source.
type Doc struct {
	Text
	CodeBlocks   []CodeBlock
	CodeSpans    Spans
	Formulas     []Formula
	Links        []Link
	Definitions  []Definition
	Headings     []Heading
	Paragraphs   []Paragraph
	Quotes       []int // where each block quote starts
	Cells        Spans
	Lists        []int // where each list starts
	Footnotes    []Footnote
	FootnoteRefs []FootnoteRef

	// Code covers the code blocks and code spans.
	Code Spans
	// Literal covers Code and Formulas, in which no other syntax counts.
	Literal Spans
	// Preformatted covers HTML's pre and code elements.
	Preformatted Spans
	// Prose covers the text that a reader sees, outside links and code.
	Prose Spans
	// LinkText covers the text that a reader sees inside links.
	LinkText Spans
	// Parsed means that it comes from Parse.
	Parsed bool

	leaves  []leaf
	oneLine Spans
}

// A CodeBlock is fenced or indented code.
type CodeBlock struct {
	Span
	// Fence is the opening fence, or "" for indented code.
	Fence string
	Info  Span
	Code  string
	// Closed means that there is a closing fence.
	Closed bool
}

// A Formula is TeX between delimiters.
type Formula struct {
	Span
	TeX     string
	Display bool
}

// A Link is a link or an image.
type Link struct {
	Span
	Image bool
	// Label is what stands between the first pair of brackets.
	Label Span
	// Reference names the Definition that has the address. Without one, the
	// link has its own Destination.
	Reference   string
	Destination Destination
}

// A Destination is an address and its place, angle brackets included.
type Destination struct {
	Span
	URL string
}

// A Definition gives the address of reference links.
type Definition struct {
	Span
	// Label is the Reference as it is written, without its brackets.
	Label       Span
	Reference   string
	Destination Destination
}

// A Heading has its marks within Span, and outside Content.
type Heading struct {
	Span
	Content Span
	Plain   string
}

// A Paragraph has Lines that leave out the marks of containers and the line ends.
type Paragraph struct {
	Lines []Span
	// Nested means in a list, a quote or a footnote.
	Nested bool
	// OpensItem means that it is the first block of a list's item.
	OpensItem bool
	// Plain returns its words without markup or images.
	Plain func() string
}

// Span covers the paragraph from its first line to its last.
func (p Paragraph) Span() Span { return Span{p.Lines[0].Start, p.Lines[len(p.Lines)-1].End} }

// A Footnote is the definition of a footnote.
type Footnote struct {
	Span
	Label string
	// Lines leave out the label and the indentation.
	Lines []Span
}

// A FootnoteRef is a "[^label]" in the text.
type FootnoteRef struct {
	Span
	Label string
}

// A leaf is a block with no blocks inside it.
type leaf struct {
	start  int
	prefix string
}

// Unparsed returns t as a Doc in which nothing has been looked for yet.
func (t Text) Unparsed() *Doc { return &Doc{Text: t} }

// Slice returns the part of the source that s covers.
func (d *Doc) Slice(s Span) string { return s.Of(d.Source) }

// IsLiteral reports whether offset is in code or a formula, where no other syntax counts.
func (d *Doc) IsLiteral(offset int) bool { return d.Literal.Has(offset) || d.Preformatted.Has(offset) }

// Destinations returns the addresses that links and definitions give.
func (d *Doc) Destinations() []Destination {
	var all []Destination
	for _, l := range d.Links {
		if l.Reference == "" {
			all = append(all, l.Destination)
		}
	}
	for _, definition := range d.Definitions {
		all = append(all, definition.Destination)
	}
	return all
}

// Prefix returns what a new line needs to stay in the lists and quotes that
// hold offset.
func (d *Doc) Prefix(offset int) string {
	i := sort.Search(len(d.leaves), func(i int) bool { return d.leaves[i].start > offset })
	if i == 0 {
		return ""
	}
	return d.leaves[i-1].prefix
}

// BlankAbove returns the blank line that would part offset's line from the one
// above it, within the containers that hold both.
func (d *Doc) BlankAbove(offset int) string {
	own, above := d.Prefix(offset), d.Prefix(d.LineStart(offset)-1)
	for !strings.HasPrefix(above, own) {
		own = own[:len(own)-1]
	}
	return blank(own)
}

// OneLine reports whether offset is in a heading, a table cell or a link,
// where a block has no place.
func (d *Doc) OneLine(offset int) bool { return d.oneLine.Has(offset) }

// Alone reports whether span has its lines to itself.
func (d *Doc) Alone(span Span) bool {
	_, first := Lead(d.Source, span.Start)
	_, last := restOfLine(d.Source, span.End, " \t")
	return first && last
}

// LineStart returns the offset at which the line that holds offset begins.
func (d *Doc) LineStart(offset int) int {
	return d.lineStarts[sort.SearchInts(d.lineStarts, offset+1)-1]
}

// LineAbove returns the line before offset's, without indentation or the marks
// of quotes. It is "" if that line is blank, or there is none.
func (d *Doc) LineAbove(offset int) string {
	start := d.LineStart(offset)
	if start == 0 {
		return ""
	}
	return strings.TrimLeft(d.Source[d.LineStart(start-1):start-1], " \t>")
}

// Lines returns the source's lines without their ends.
func (d *Doc) Lines() []Span {
	lines := make([]Span, len(d.lineStarts))
	for i, start := range d.lineStarts {
		lines[i] = Span{start, d.LineEnd(start)}
	}
	return lines
}

// LineEnd returns the offset at which the line that holds offset ends.
func (d *Doc) LineEnd(offset int) int {
	if i := sort.SearchInts(d.lineStarts, offset+1); i < len(d.lineStarts) {
		return d.lineStarts[i] - 1
	}
	return len(d.Source)
}

// restOfLine skips the characters in set from offset, and reports whether that
// reaches the end of the line.
func restOfLine(source string, offset int, set string) (end int, atEnd bool) {
	end = len(source) - len(strings.TrimLeft(source[offset:], set))
	return end, end == len(source) || source[end] == '\n'
}

// A Span is a half-open range of bytes in a source.
type Span struct{ Start, End int }

// Of returns the text that the span covers.
func (s Span) Of(source string) string { return source[s.Start:s.End] }

// Spans are in order and do not overlap.
type Spans []Span

func (s Span) place() Span { return s }

// SpansOf returns the Span that each of items embeds.
func SpansOf[T interface{ place() Span }](items []T) Spans {
	spans := make(Spans, len(items))
	for i, item := range items {
		spans[i] = item.place()
	}
	return spans
}

// Merge sorts spans and joins those that overlap.
func Merge(lists ...[]Span) Spans {
	all := slices.Concat(lists...)
	slices.SortFunc(all, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var merged Spans
	for _, s := range all {
		if n := len(merged); n > 0 && s.Start < merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// Extend adds a span after the others, joined to the last if they meet.
func (s *Spans) Extend(next Span) {
	if n := len(*s); n > 0 && (*s)[n-1].End == next.Start {
		(*s)[n-1].End = next.End
	} else if next.Start < next.End {
		*s = append(*s, next)
	}
}

// Has reports whether a span holds the byte at offset.
func (s Spans) Has(offset int) bool { return s.Touch(Span{offset, offset + 1}) }

// Touch reports whether a span shares a byte with other.
func (s Spans) Touch(other Span) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].End > other.Start })
	return i < len(s) && s[i].Start < other.End
}

var (
	infoLanguage = regexp.MustCompile(`^(?:\{\s*\.?)?(?:language-)?([\w+#][\w+#.-]*)(=?)`)
	infoTitle    = regexp.MustCompile(`(?:^|[\s,{:])(?:title|filename|file|name)\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|([^\s,}]+))`)
	// "js:pot.js", "js [pot.js]" and "js pot.js"
	infoFile = regexp.MustCompile(`^[\w+#-]+(?::([^\s{:=]*[./][^\s{=]*)|\s+\[([^\[\]]*[A-Za-z][^\[\]]*)\]|\s+([\w@./-]+\.[A-Za-z]\w*)$)`)
	fileOnly = regexp.MustCompile(`^[\w./-]+\.([a-z]\w*)$`)
)

// ReadInfo reads a fence's info string, in any of the forms that give a title.
func ReadInfo(info string) (language, title string) {
	if m := infoLanguage.FindStringSubmatch(info); m != nil && m[2] == "" && (info[0] != '{' || strings.Trim(m[1], "0123456789-") != "") {
		language = m[1]
	}
	if strings.HasPrefix(language, "diff-") {
		language = "diff"
	}
	if m := fileOnly.FindStringSubmatch(info); m != nil && m[1] != "net" {
		return m[1], info
	}
	for _, pattern := range []*regexp.Regexp{infoTitle, infoFile} {
		if m := pattern.FindStringSubmatch(info); m != nil {
			return language, strings.TrimSpace(cmp.Or(m[1:]...))
		}
	}
	return language, ""
}

// TitleAttribute returns the attribute among others that gives code a title, or "".
func TitleAttribute(attributes string) string {
	return strings.TrimLeft(infoTitle.FindString(attributes), " {:,")
}
