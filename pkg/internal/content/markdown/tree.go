package markdown

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
)

// A Tree has these besides what HTML has.
const (
	// Note is the element for a footnote. It has a "label".
	Note = "aside"
	// NoteRef is the element for a reference to the Note with the same "label".
	NoteRef = "data"
	// Mark is the attribute that holds the marks with which an emphasis or a bullet was written.
	Mark = "data-mark"
	// Offset is the attribute that says where a Note begins in the source. In a Page, links,
	// images and the author's own elements have it too.
	Offset = "data-offset"
)

// Tree returns the body of the page that t makes, with its Markdown and its HTML
// joined as a browser would join them. Formulas are not looked for, and every
// newline in a paragraph is a break. Its only error is an *Error.
func Tree(t Text) (*html.Node, error) { return (&page{lineBreaks: true}).read(t) }

// Page is the Tree for a browser to show. It has the head of a table and the title of a
// link, and a newline in a paragraph is a break only with lineBreaks.
func Page(t Text, lineBreaks bool) (*html.Node, error) {
	return (&page{shown: true, lineBreaks: lineBreaks}).read(t)
}

func (p *page) read(t Text) (*html.Node, error) {
	p.source = []byte(t.Source)
	root, _, err := parseWith(forTrees, p.source)
	if err != nil {
		return nil, err
	}
	p.WriteString("<!doctype html><body>")
	p.children(root)
	if p.hasOwn && Reopens(p.Bytes()) {
		return nil, &Error{0, "elements such as <a> or <b> are left open through too much of the article; close them"}
	}
	document, err := html.Parse(p)
	if err != nil {
		return nil, &Error{0, "HTML elements are nested more than 500 deep; close those that are left open"}
	}
	return document.LastChild.LastChild, nil
}

// A page is goldmark's tree being written as HTML.
type page struct {
	bytes.Buffer
	source []byte
	styles int  // how many are open
	hasOwn bool // some of the HTML is the author's
	// shown means a Page.
	shown, lineBreaks bool
}

// forPage returns the attributes that only a Page has, for what begins at offset.
func (p *page) forPage(offset int, attributes ...string) []string {
	if !p.shown {
		return nil
	}
	return append(attributes, Offset, fmt.Sprint(max(offset, 0)))
}

func (p *page) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		p.node(n)
	}
}

// open takes the names and values of attributes in turn.
func (p *page) open(name string, attributes ...string) {
	p.WriteString("<" + name)
	for i := 0; i < len(attributes); i += 2 {
		p.WriteString(" " + attributes[i] + `="` + html.EscapeString(attributes[i+1]) + `"`)
	}
	p.WriteString(">")
}

func (p *page) element(n ast.Node, name string, attributes ...string) {
	p.open(name, attributes...)
	p.children(n)
	p.WriteString("</" + name + ">")
}

func (p *page) text(text []byte) { p.Write(util.EscapeHTML(text)) }

func (p *page) node(node ast.Node) {
	switch n := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		if isHTML(n, p.source) || n.Kind() == ast.KindTextBlock {
			p.children(n)
			p.WriteString("\n")
		} else {
			p.element(n, "p")
		}
	case *ast.Heading:
		p.element(n, fmt.Sprint("h", n.Level))
	case *ast.ThematicBreak:
		p.open("hr")
	case *ast.Blockquote:
		p.element(n, "blockquote")
	case *ast.List:
		if n.IsOrdered() {
			p.element(n, "ol", "start", fmt.Sprint(n.Start))
		} else {
			p.element(n, "ul", Mark, string(n.Marker))
		}
	case *ast.ListItem:
		p.element(n, "li")
	case *ast.CodeBlock:
		p.code(n, nil)
	case *ast.FencedCodeBlock:
		p.code(n, n.Language(p.source))
	case *ast.HTMLBlock:
		if p.own(n.Lines().Value(p.source), n.Lines().At(0).Start); n.HasClosure() {
			p.Write(n.ClosureLine.Value(p.source))
		}
	case *east.Table:
		p.element(n, "table")
	case *east.TableHeader:
		if p.shown {
			p.open("thead")
			defer p.WriteString("</thead>")
		}
		p.element(n, "tr")
	case *east.TableRow:
		p.element(n, "tr")
	case *east.TableCell:
		if n.Parent().Kind() == east.KindTableHeader {
			p.element(n, "th", "align", n.Alignment.String())
		} else {
			p.element(n, "td", p.forPage(n.Pos(), "align", n.Alignment.String())...)
		}
	case *east.Footnote:
		p.element(n, Note, "label", string(n.Ref), Offset, fmt.Sprint(max(n.Pos(), 0)))
	default:
		p.inline(n)
	}
}

func (p *page) code(n ast.Node, language []byte) {
	p.WriteString("<pre>")
	p.open("code", "class", "language-"+string(language))
	p.text(n.Lines().Value(p.source))
	p.WriteString("</code></pre>")
}

func (p *page) inline(node ast.Node) {
	switch n := node.(type) {
	case *ast.Text:
		switch p.text(unescape(n.Value(p.source))); {
		case n.HardLineBreak(), n.SoftLineBreak() && p.lineBreaks && (!p.shown || !isHTML(blockOf(n), p.source)):
			p.open("br")
		case n.SoftLineBreak():
			p.WriteString("\n")
		}
	case *ast.CodeSpan:
		var code []byte
		for part := n.FirstChild(); part != nil; part = part.NextSibling() {
			code = append(code, part.(*ast.Text).Value(p.source)...)
		}
		if blockOf(n).Kind() == east.KindTableCell {
			code = bytes.ReplaceAll(code, []byte(`\|`), []byte("|"))
		}
		p.open("code")
		p.text(code)
		p.WriteString("</code>")
	case *ast.Emphasis:
		mark := "*"
		if at := n.Pos(); at >= 0 && p.source[at] == '_' {
			mark = "_"
		}
		p.element(n, [...]string{1: "em", 2: "strong"}[n.Level], Mark, strings.Repeat(mark, n.Level))
	case *east.Strikethrough:
		p.element(n, "del")
	case *ast.Link:
		p.element(n, "a", append([]string{"href", string(unescape(n.Destination))}, p.forPage(n.Pos(), "title", string(unescape(n.Title)))...)...)
	case *ast.AutoLink:
		address := string(n.URL(p.source))
		if n.AutoLinkType == ast.AutoLinkEmail {
			address = "mailto:" + address
		}
		p.open("a", append([]string{"href", address}, p.forPage(n.Pos())...)...)
		p.text(n.Label(p.source))
		p.WriteString("</a>")
	case *ast.Image:
		p.open("img", append([]string{"src", string(unescape(n.Destination)), "alt", plain(n, p.source), "title", string(unescape(n.Title))}, p.forPage(n.Pos())...)...)
	case *noteRef:
		p.element(n, NoteRef, "label", n.label)
	case *ast.RawHTML:
		p.tag(n.Segments.Value(p.source), n.Segments.At(0).Start)
	}
}

func blockOf(n ast.Node) ast.Node {
	for n.Type() == ast.TypeInline {
		n = n.Parent()
	}
	return n
}

var styleTag = regexp.MustCompile(`(?i)^<(/?)(?:b|big|code|em|font|i|s|small|strike|strong|tt|u)[\s>]`)

// tag writes an author's own. A browser repeats each open style in every
// paragraph, so their number is bounded.
func (p *page) tag(tag []byte, offset int) {
	switch m := styleTag.FindSubmatch(tag); {
	case m != nil && len(m[1]) > 0:
		p.styles = max(p.styles-1, 0)
	case m != nil && p.styles == 8:
		return
	case m != nil:
		p.styles++
	}
	p.own(tag, offset)
}

var tagName = regexp.MustCompile(`^\s*<[A-Za-z][^\s/>]*`)

// own writes the author's HTML, which begins at offset.
func (p *page) own(markup []byte, offset int) {
	p.hasOwn = true
	if name := tagName.Find(markup); p.shown && name != nil {
		fmt.Fprintf(p, `%s %s="%d"`, name, Offset, offset)
		markup = markup[len(name):]
	}
	p.Write(markup)
}

// Attribute returns the value of one of n's attributes, or "".
func Attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// BlockElements are those of HTML that cannot be part of a sentence.
const BlockElements = `address article aside blockquote caption center col colgroup dd details dialog div dl dt
	fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe legend li main menu nav
	ol p pre section summary table tbody td tfoot th thead tr ul`

var blockTag = regexp.MustCompile(`(?i)^\s*</?(?:` + strings.Join(strings.Fields(BlockElements), "|") + `)[\s/>]`)

// isHTML reports a paragraph that CommonMark takes for a block of HTML.
func isHTML(n ast.Node, source []byte) bool {
	return n.Lines().Len() > 0 && blockTag.Match(source[n.Lines().At(0).Start:])
}

// sloppyTagParser reads the tags that CommonMark passes on only in a block of HTML,
// and that a browser then forgives.
type sloppyTagParser struct{}

var sloppyTag = regexp.MustCompile(`^</?[A-Za-z][^<>]*>`)

func (sloppyTagParser) Trigger() []byte { return []byte("<") }

func (sloppyTagParser) Parse(parent ast.Node, r text.Reader, _ parser.Context) ast.Node {
	line, at := r.PeekLine()
	tag := sloppyTag.Find(line)
	if !bytes.ContainsRune(tag, '=') || !isHTML(parent, r.Source()) {
		return nil
	}
	n := ast.NewRawHTML()
	n.Segments.Append(at.WithStop(at.Start + len(tag)))
	r.Advance(len(tag))
	return n
}

// unspacedEmphasis lets asterisks count beside the letters and stops of a script
// that has no spaces, as most generators do and CommonMark does not.
type unspacedEmphasis struct{ parser.InlineParser }

func (p unspacedEmphasis) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	before := r.PrecendingCharacter()
	node := p.InlineParser.Parse(parent, r, pc)
	if d, ok := node.(*parser.Delimiter); ok && d.Char == '*' && d.Length == 2 {
		rest, _ := r.PeekLine()
		if after, size := utf8.DecodeRune(rest); size > 0 && (IsUnspaced(before) || IsUnspaced(after)) {
			d.CanOpen, d.CanClose = !unicode.IsSpace(after), !unicode.IsSpace(before)
		}
	}
	return node
}

// IsUnspaced reports a character of a script that puts no space between words.
func IsUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("、。，！？：；「」（）ー", r)
}

// twoTildes leaves "~5 to ~9" as text.
type twoTildes struct{ parser.InlineParser }

func (p twoTildes) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	if line, _ := r.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return p.InlineParser.Parse(parent, r, pc)
}
