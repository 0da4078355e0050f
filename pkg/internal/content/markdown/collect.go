package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A collector flattens goldmark's tree into a Doc.
type collector struct {
	*Doc
	*record
	source []byte
	end    int // of the last leaf
}

func collect(t Text, source []byte, root ast.Node, rec *record) *Doc {
	c := collector{Doc: &Doc{Text: t, Parsed: true}, record: rec, source: source}
	c.blocks(root, "")

	c.Code = Merge(SpansOf(c.CodeBlocks), c.CodeSpans)
	c.Preformatted = preformatted(t.Source, c.Code)
	c.Formulas = slices.DeleteFunc(c.Formulas, func(f Formula) bool { return c.Preformatted.Touch(f.Span) })
	c.Literal = Merge(c.Code, SpansOf(c.Formulas))
	c.oneLine = Merge(c.oneLine)
	return c.Doc
}

// blocks takes the prefix that the containers around them amount to.
func (c *collector) blocks(parent ast.Node, prefix string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Blockquote:
			c.Quotes = append(c.Quotes, min(max(n.Pos(), 0), len(c.Source)))
			c.blocks(n, prefix+"> ")
		case *ast.List:
			c.Lists = append(c.Lists, min(max(n.Pos(), 0), len(c.Source)))
			c.blocks(n, prefix)
		case *ast.ListItem:
			c.blocks(n, prefix+strings.Repeat(" ", n.Offset))
		case *east.Footnote:
			c.footnote(n, prefix)
		default:
			c.leaf(n, prefix)
		}
	}
}

func (c *collector) leaf(node ast.Node, prefix string) {
	start := min(max(node.Pos(), 0), len(c.Source))
	if lines := node.Lines(); lines.Len() > 0 {
		start = min(start, lines.At(0).Start)
		c.end = c.trimmed(lines.At(lines.Len() - 1)).End
	} else {
		c.end = c.LineEnd(start)
	}
	c.leaves = append(c.leaves, leaf{c.LineStart(start), prefix})

	switch n := node.(type) {
	case *ast.FencedCodeBlock:
		c.fenced(n)
	case *ast.CodeBlock:
		c.CodeBlocks = append(c.CodeBlocks, CodeBlock{Span: Span{start, c.LineEnd(max(start, c.end-1))}, Code: c.code(n)})
	case *formulaBlock:
		if n.end > 0 {
			c.end = n.end
			start = c.skipTo(start, `$\`)
			c.Formulas = append(c.Formulas, Formula{Span{start, n.end}, strings.TrimSpace(c.code(n)), true})
		}
	case *ast.LinkReferenceDefinition:
		c.definition(n, start)
	case *ast.Heading:
		c.heading(n, start)
	case *ast.Paragraph, *ast.TextBlock:
		c.paragraph(n, prefix)
	case *east.Table:
		c.table(n)
	}
}

// skipTo returns the first of chars on offset's line. goldmark's own position
// for a block is past it when a tab is only partly indentation.
func (c *collector) skipTo(offset int, chars string) int {
	start := c.LineStart(offset)
	for i := min(offset, len(c.Source)-1); i >= start; i-- {
		if strings.IndexByte(chars, c.Source[i]) >= 0 {
			offset = i
		} else if offset-i > 3 {
			break
		}
	}
	return offset
}

func (c *collector) trimmed(s text.Segment) Span {
	return Span{s.Start, s.Start + len(strings.TrimRight(c.Source[s.Start:s.Stop], "\n"))}
}

func (c *collector) code(n ast.Node) string { return string(n.Lines().Value(c.source)) }

func (c *collector) fenced(n *ast.FencedCodeBlock) {
	indent := c.leads[n]
	start := indent.Start + strings.IndexAny(c.Source[indent.Start:], "`~")
	info, _ := restOfLine(c.Source, start, c.Source[start:start+1])
	c.end = max(c.end, c.LineEnd(start))
	closing, closed := c.spans[n]
	if closed {
		c.end = c.LineEnd(closing.Start)
	}
	c.CodeBlocks = append(c.CodeBlocks, CodeBlock{
		Span:   Span{start, c.end},
		Fence:  c.Source[start:info],
		Info:   Span{info, c.LineEnd(start)},
		Code:   c.code(n),
		Closed: closed,
	})
}

func (c *collector) heading(n *ast.Heading, start int) {
	lines := n.Lines()
	if lines.Len() == 0 {
		return
	}
	content := Span{lines.At(0).Start, c.end}
	c.end = c.LineEnd(content.End)
	if lead := strings.TrimRight(c.Source[c.LineStart(content.Start):content.Start], " \t"); strings.HasSuffix(lead, "#") {
		start = c.LineStart(content.Start) + len(strings.TrimRight(lead, "#"))
	} else { // underlined
		c.end = c.LineEnd(min(c.end+1, len(c.Source)))
	}
	c.Headings = append(c.Headings, Heading{Span{start, c.end}, content, plain(n, c.source)})
	c.oneLine = append(c.oneLine, content)
	c.inlines(n, &c.Prose)
}

func (c *collector) paragraph(n ast.Node, prefix string) {
	p := Paragraph{Nested: prefix != "", Plain: func() string { return plain(n, c.source) }}
	p.OpensItem = n.PreviousSibling() == nil && n.Parent().Kind() == ast.KindListItem
	for i := range n.Lines().Len() {
		p.Lines = append(p.Lines, c.trimmed(n.Lines().At(i)))
	}
	if len(p.Lines) > 0 {
		c.Paragraphs = append(c.Paragraphs, p)
		c.inlines(n, &c.Prose)
	}
}

func (c *collector) table(n *east.Table) {
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			if cell.Lines().Len() == 0 {
				continue
			}
			content := c.trimmed(cell.Lines().At(0))
			c.end = c.LineEnd(content.End)
			c.Cells, c.oneLine = append(c.Cells, content), append(c.oneLine, content)
			c.inlines(cell, &c.Prose)
		}
	}
}

func (c *collector) footnote(n *east.Footnote, prefix string) {
	opening := c.leads[n]
	start := opening.Start + strings.IndexByte(c.Source[opening.Start:], '[')
	body := start + strings.Index(c.Source[start:], "]:") + len("]:")
	index := len(c.Footnotes)
	c.Footnotes = append(c.Footnotes, Footnote{})
	c.end = c.LineEnd(start)
	c.blocks(n, prefix+"    ")

	first, _ := restOfLine(c.Source, body, " \t")
	note := Footnote{Span{start, max(c.end, c.LineEnd(start))}, string(n.Ref), []Span{{first, c.LineEnd(start)}}}
	indents := c.indents[n]
	for next := c.LineEnd(start) + 1; next < note.End; next = c.LineEnd(next) + 1 {
		line := Span{next, c.LineEnd(next)}
		if len(indents) > 0 && indents[0].Start <= line.End {
			line.Start, indents = indents[0].End, indents[1:]
		} else { // blank, or a paragraph's unindented line
			line.Start, _ = restOfLine(c.Source, next, " \t>")
		}
		note.Lines = append(note.Lines, line)
	}
	c.Footnotes[index] = note
}

func (c *collector) definition(n *ast.LinkReferenceDefinition, start int) {
	start += strings.IndexByte(c.Source[start:], '[')
	colon := start + strings.Index(c.Source[start:], "]:") + len("]:")
	c.Definitions = append(c.Definitions, Definition{
		Span:        Span{start, c.end},
		Label:       Span{start + len("["), colon - len("]:")},
		Reference:   util.ToLinkReference(n.Label),
		Destination: c.destination(colon, n.Destination),
	})
}

// destination locates raw, which is the first thing after offset.
func (c *collector) destination(offset int, raw []byte) Destination {
	start, _ := restOfLine(c.Source, offset, " \t")
	if strings.HasPrefix(c.Source[start:], "\n") {
		start, _ = restOfLine(c.Source, start+1, " \t>")
	}
	end := start + len(raw)
	if strings.HasPrefix(c.Source[start:], "<") {
		end += len("<>")
	}
	return Destination{Span{start, min(end, len(c.Source))}, string(unescape(raw))}
}

// inlines collects what is inside parent, and adds its text to words.
func (c *collector) inlines(parent ast.Node, words *Spans) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		span := c.spans[node]
		switch n := node.(type) {
		case *ast.Text:
			words.Extend(Span{n.Segment.Start, n.Segment.Stop})
		case *ast.CodeSpan:
			c.CodeSpans = append(c.CodeSpans, span)
		case *formulaNode:
			c.Formulas = append(c.Formulas, Formula{span, n.tex, n.display})
		case *noteRef:
			c.FootnoteRefs = append(c.FootnoteRefs, FootnoteRef{span, n.label})
		case *ast.Link:
			c.link(n, n.Reference, n.Destination)
			c.inlines(n, &c.LinkText)
		case *ast.Image:
			c.link(n, n.Reference, n.Destination)
			c.inlines(n, new(Spans))
		default:
			c.inlines(n, words)
		}
	}
}

func (c *collector) link(n ast.Node, ref *ast.ReferenceLink, raw []byte) {
	tail := c.spans[n]
	link := Link{Span: Span{n.Pos(), tail.End}, Image: n.Kind() == ast.KindImage, Label: Span{n.Pos() + len("["), tail.Start}}
	if link.Image {
		link.Label.Start += len("!")
	}
	if ref != nil {
		link.Reference = util.ToLinkReference(ref.Value)
	} else {
		link.Destination = c.destination(tail.Start+len("]("), raw)
	}
	c.Links = append(c.Links, link)
	c.oneLine = append(c.oneLine, link.Span)
}

var preTag = regexp.MustCompile(`<(/?)((?i:pre|code))(?:\s[^<>]*)?>`)

// preformatted finds the outermost pre and code elements outside code.
func preformatted(source string, code Spans) Spans {
	var spans []Span
	open := map[string]int{}
	for _, m := range preTag.FindAllStringSubmatchIndex(source, -1) {
		name := strings.ToLower(source[m[4]:m[5]])
		start, isOpen := open[name]
		switch {
		case source[m[4]:m[5]] == "Code": // a component
		case m[2] == m[3] && !code.Has(m[0]):
			open[name] = m[0]
		case m[2] < m[3] && isOpen && (name == "pre" || !code.Has(m[0])):
			spans = append(spans, Span{start, m[1]})
			delete(open, name)
		}
	}
	return Merge(spans)
}

// plain returns the words that a reader sees in a block of inline content.
func plain(block ast.Node, source []byte) string {
	return strings.Join(strings.Fields(string(appendWords(nil, block, source))), " ")
}

func appendWords(words []byte, parent ast.Node, source []byte) []byte {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Image:
			continue
		case *ast.AutoLink:
			words = append(words, n.Label(source)...)
		case *formulaNode:
			words = append(words, n.tex...)
		case *ast.RawHTML:
			if strings.HasPrefix(string(n.Segments.Value(source)), "<br") {
				words = append(words, ' ')
			}
		case *ast.Text:
			if n.IsRaw() {
				words = append(words, n.Value(source)...)
			} else {
				words = append(words, unescape(n.Value(source))...)
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				words = append(words, ' ')
			}
		}
		words = appendWords(words, node, source)
	}
	return words
}

var escaped = regexp.MustCompile(`\\[[:punct:]]|&#?\w{1,32};`)

// unescape undoes backslashes and entities in one pass, so that "&amp;lt;" stays "&lt;".
func unescape(s []byte) []byte {
	if !bytes.ContainsAny(s, `\&`) {
		return s
	}
	return escaped.ReplaceAllFunc(s, func(found []byte) []byte {
		switch {
		case found[0] == '\\':
			return found[1:]
		case found[1] == '#':
			return util.ResolveNumericReferences(found)
		}
		return util.ResolveEntityNames(found)
	})
}
