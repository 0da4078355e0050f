package judge

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A Source is an article's body, as its author wrote it.
type Source struct {
	Body string
	// FirstLine is that of the body in its file.
	FirstLine int
	// Title is the article's. A heading that opens the body with it need not be shown.
	Title string
	// Generator is a generator's name, or "mdx" for an .mdx file.
	Generator string
}

// Generators disagree on whether Markdown counts inside a block of HTML, so a
// source has two readings, and a page may follow either.
var readers = []goldmark.Markdown{newReader(markdownInHTML()), newReader(parser.DefaultBlockParsers())}

func newReader(blocks []util.PrioritizedValue) goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(blocks...),
			parser.WithInlineParsers(parser.DefaultInlineParsers()...),
			parser.WithInlineParsers(util.Prioritized(twoTildes{extension.NewStrikethroughParser()}, 500)),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithExtensions(extension.Table, extension.Footnote),
		goldmark.WithRendererOptions(html.WithUnsafe()),
	)
}

// twoTildes leaves "~5 to ~9" as text, as most generators do.
type twoTildes struct{ parser.InlineParser }

func (p twoTildes) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	if line, _ := r.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return p.InlineParser.Parse(parent, r, pc)
}

func markdownInHTML() []util.PrioritizedValue {
	blocks := parser.DefaultBlockParsers()
	for i, b := range blocks {
		if p := b.Value.(parser.BlockParser); string(p.Trigger()) == "<" {
			blocks[i].Value = onlyVerbatim{p}
		}
	}
	return blocks
}

type onlyVerbatim struct{ parser.BlockParser }

var opensVerbatim = regexp.MustCompile(`(?i)^ *<(?:!--|(?:pre|script|style|textarea)[\s>])`).Match

func (p onlyVerbatim) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := r.PeekLine(); !opensVerbatim(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, pc)
}

// A draft is a source on its way to CommonMark. Each byte remembers its line.
type draft struct {
	text  []byte
	lines []int
	// code marks the bytes that are code, or is nil since the last change.
	code []bool
}

// newDraft replaces the generator's syntax, and the formulas that the page
// shows. It returns those of them that the source does not have.
func newDraft(s Source, page *reading) (d *draft, invented []string) {
	d = &draft{text: []byte(strings.ReplaceAll(s.Body, "\r\n", "\n") + "\n")}
	line := max(s.FirstLine, 1)
	for _, b := range d.text {
		if d.lines = append(d.lines, line); b == '\n' {
			line++
		}
	}
	if (construct{in: jinja}).isIn(s.Generator) {
		d.replace(rawBlock, true, func(m []int) []byte {
			return bytes.ReplaceAll(d.text[m[2]:m[3]], []byte("{"), []byte("{"+inert))
		})
	}
	d.unindent(s.Generator == "mdx", page)
	for _, tex := range slices.Sorted(maps.Keys(count(page.formulas, withoutSpaces))) {
		if !d.replace(formula(tex), true, func([]int) []byte { return []byte(gap) }) {
			invented = append(invented, tex)
		}
	}
	for _, c := range constructs {
		if c.isIn(s.Generator) {
			d.replace(c.pattern, c.inCode, func(m []int) []byte { return c.pattern.Expand(nil, []byte(c.means), d.text, m) })
		}
	}
	d.inlineNotes(s.Generator)
	d.unindent(s.Generator == "mdx", page)
	return d, invented
}

// formula matches tex between any of the delimiters that authors use. Its spaces
// and comments do not count, nor does the doubling of a backslash.
func formula(tex string) *regexp.Regexp {
	const space = `(?:[\s>]|%.*\n)*`
	pattern := "(?:\\$`?|\\$\\$|\\\\+[(\\[]|```math|\\{\\{?[%<][^{}]*\\}\\}?)" + space
	for _, r := range tex {
		pattern += `\\*` + regexp.QuoteMeta(string(r)) + space
	}
	return regexp.MustCompile(pattern + "(?:\\$\\$|`?\\$|\\\\+[)\\]]|```|\\{\\{?[%<][^{}]*\\}\\}?)")
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// replace reports whether the pattern was found.
func (d *draft) replace(pattern *regexp.Regexp, inCode bool, with func(match []int) []byte) bool {
	next, copied := draft{}, 0
	for _, m := range pattern.FindAllSubmatchIndex(d.text, -1) {
		if !inCode && (d.isCode(m[0]) || d.isCode(m[1]-1)) {
			continue
		}
		replacement := with(m)
		next.text = append(append(next.text, d.text[copied:m[0]]...), replacement...)
		next.lines = append(next.lines, d.lines[copied:m[0]]...)
		for i := range replacement {
			next.lines = append(next.lines, d.lines[min(m[0]+i, m[1]-1)])
		}
		copied = m[1]
	}
	if copied > 0 {
		*d = draft{text: append(next.text, d.text[copied:]...), lines: append(next.lines, d.lines[copied:]...)}
	}
	return copied > 0
}

func (d *draft) isCode(offset int) bool {
	if d.code == nil {
		d.code = make([]bool, len(d.text))
		mark := func(s text.Segment) { copy(d.code[s.Start:], slices.Repeat([]bool{true}, s.Stop-s.Start)) }
		for _, n := range nodes(readers[0].Parser().Parse(text.NewReader(d.text))) {
			if t, ok := n.(*ast.Text); ok && n.Parent().Kind() == ast.KindCodeSpan {
				mark(t.Segment)
			} else if n.Kind() == ast.KindFencedCodeBlock || n.Kind() == ast.KindCodeBlock {
				for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
					mark(line)
				}
			}
		}
	}
	return d.code[offset]
}

func nodes(root ast.Node) (all []ast.Node) {
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			all = append(all, n)
		}
		return ast.WalkContinue, nil
	})
	return all
}

var (
	anyLine = regexp.MustCompile(`(?m)^(?: {4}|\t| {1,3}\t)`)
	// opensHolder is an element, a tag or an admonition, whose content authors indent.
	opensHolder = regexp.MustCompile(`^\s*(?:<[A-Za-z/]|\{[{%]|!!! |\?\?\?|=== |:::|: |` + gap + `)`).Match
)

// unindent reads indented lines as Markdown, and not as code, in MDX and inside a
// holder. There the page may show them as either.
func (d *draft) unindent(everywhere bool, page *reading) {
	for range 8 {
		starts := map[int]bool{}
		for _, n := range nodes(readers[0].Parser().Parse(text.NewReader(d.text))) {
			if n.Kind() != ast.KindCodeBlock {
				continue
			}
			code := tidyCode(string(n.Lines().Value(d.text)))
			shown := slices.ContainsFunc(page.tokens, func(t token) bool { return t.kind == Code && t.text == code })
			if everywhere || d.inHolder(n.Lines().At(0).Start) && (!shown || strings.HasPrefix(code, "<")) {
				for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
					starts[bytes.LastIndexByte(d.text[:line.Start], '\n')+1] = true
				}
			}
		}
		if len(starts) == 0 {
			return
		}
		d.replace(anyLine, true, func(m []int) []byte {
			if starts[m[0]] {
				return nil
			}
			return d.text[m[0]:m[1]]
		})
	}
}

// inHolder reports whether a holder opens above offset, with only indented lines between.
func (d *draft) inHolder(offset int) bool {
	lines := bytes.Split(d.text[:offset], []byte("\n"))
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		if len(line) > 0 && (opensHolder(line) || !util.IsSpace(line[0])) {
			return opensHolder(line) && !bytes.HasPrefix(line, []byte("</"))
		}
	}
	return false
}

const lineAttribute = "data-line"

// read returns what the draft means to a reader.
func (d *draft) read(reader goldmark.Markdown, title string) *reading {
	source := bytes.ReplaceAll(d.text, []byte(inert), nil)
	lines := d.lines
	if len(source) < len(d.text) {
		bare := *d
		bare.replace(regexp.MustCompile(inert), true, func([]int) []byte { return nil })
		lines = bare.lines
	}
	root := reader.Parser().Parse(text.NewReader(source))
	for _, n := range nodes(root) {
		if n.Type() == ast.TypeBlock && n.Pos() >= 0 && n.Pos() < len(lines) && n.Kind() != east.KindFootnoteList {
			line := strconv.Itoa(lines[n.Pos()])
			if n.IsRaw() { // It is written with no attributes.
				n = precede(n, gapIf(hasTitle(n, source)))
			}
			n.SetAttributeString(lineAttribute, []byte(line))
		}
	}
	first := root.FirstChild()
	for first != nil && first.Kind() != ast.KindHeading && letters(string(first.Lines().Value(source))) == "" && first.Kind() != ast.KindList && first.Kind() != ast.KindFencedCodeBlock {
		first = first.NextSibling()
	}
	if h, ok := first.(*ast.Heading); ok && letters(string(h.Lines().Value(source))) == letters(title) {
		root.ReplaceChild(root, h, ast.NewString([]byte(gap)))
	}
	var page bytes.Buffer
	_ = reader.Renderer().Render(&page, source, root) // A buffer takes everything.
	return read(page.String())
}

// precede puts a paragraph of words before a block.
func precede(block ast.Node, words string) ast.Node {
	p := ast.NewParagraph()
	p.AppendChild(p, ast.NewString([]byte(words)))
	block.Parent().InsertBefore(block.Parent(), block, p)
	return p
}

// hasTitle reports a fence that may name more than its language.
func hasTitle(n ast.Node, source []byte) bool {
	code, ok := n.(*ast.FencedCodeBlock)
	return ok && code.Info != nil && bytes.ContainsAny(code.Info.Value(source), " .:=")
}

var notLetters = regexp.MustCompile(`[^\pL\pN]+`)

func letters(text string) string { return strings.ToLower(notLetters.ReplaceAllString(text, "")) }
