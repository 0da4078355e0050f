package markdown

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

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
			words.extend(Span{n.Segment.Start, n.Segment.Stop})
		case *ast.CodeSpan:
			c.CodeSpans = append(c.CodeSpans, span)
		case *formulaNode:
			c.Formulas = append(c.Formulas, Formula{span, n.tex, n.display})
		case *east.FootnoteLink:
			c.FootnoteRefs = append(c.FootnoteRefs, FootnoteRef{span, c.Source[span.Start+len("[^") : span.End-len("]")]})
		case *ast.Link:
			c.link(n, n.Reference, n.Destination)
			c.inlines(n, &c.LinkText)
		case *ast.Image:
			c.link(n, n.Reference, n.Destination)
			c.inlines(n, new(Spans))
		case *ast.Emphasis:
			c.emphasis(n)
			c.inlines(n, words)
		default:
			c.inlines(n, words)
		}
	}
}

func (c *collector) emphasis(n *ast.Emphasis) {
	first, opens := n.FirstChild().(*ast.Text)
	last, closes := n.LastChild().(*ast.Text)
	if !opens || !closes {
		return
	}
	e := Emphasis{Span: Span{first.Segment.Start - n.Level, last.Segment.Stop + n.Level}, Level: n.Level}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		e.Compound = e.Compound || child.Kind() == ast.KindEmphasis
	}
	if e.Start >= 0 && e.End <= len(c.Source) && strings.Trim(c.Source[e.Start:e.Start+n.Level]+c.Source[e.End-n.Level:e.End], "*_") == "" {
		c.Emphases = append(c.Emphases, e)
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
