package markdown

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parse finds the constructs in t. Its only error is an *Error.
//
// It reads CommonMark with tables, footnotes and formulas, and differs in one
// way: Markdown inside an HTML block counts as Markdown, as it does for MDX,
// kramdown and others.
func Parse(t Text) (*Doc, error) {
	if len(t.lineStarts) > maxLines {
		return nil, tooLong(t.lineStarts[maxLines])
	}
	source := []byte(t.Source)
	root, rec, err := parseWith(withFormulas, source)
	if err != nil {
		return nil, err
	}
	return collect(t, source, root, rec), nil
}

func parseWith(p parser.Parser, source []byte) (root ast.Node, rec *record, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		default:
			panic(r)
		}
	}()
	rec = &record{spans: map[ast.Node]Span{}, leads: map[ast.Node]Span{}, indents: map[ast.Node][]Span{}}
	pc := parser.NewContext()
	pc.Set(recordKey, rec)
	return p.Parse(text.NewReader(source), parser.WithContext(pc)), rec, nil
}

var (
	withFormulas = newParser(
		parser.WithBlockParsers(util.Prioritized(blockGuard{formulaBlockParser{}}, 95)),
		parser.WithInlineParsers(util.Prioritized(inline{formulaParser{}}, 15)),
	)
	forTrees = newParser(parser.WithInlineParsers(
		util.Prioritized(sloppyTagParser{}, 65), util.Prioritized(unspacedEmphasis{emphasisParser}, 66),
	))
)

func newParser(more ...parser.Option) parser.Parser {
	return parser.NewParser(append(more,
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(),
			blockGuard{parser.NewThematicBreakParser()},
			parser.NewListParser(),
			blockGuard{parser.NewListItemParser()},
			blockGuard{parser.NewCodeBlockParser()},
			blockGuard{parser.NewATXHeadingParser()},
			blockGuard{block{parser.NewFencedCodeBlockParser()}},
			blockGuard{parser.NewBlockquoteParser()},
			blockGuard{rawHTML{parser.NewHTMLBlockParser()}},
			blockGuard{block{inPlace{extension.NewFootnoteBlockParser()}}},
			parser.NewParagraphParser(),
		)...),
		parser.WithInlineParsers(inOrder(
			marksGuard{},
			inline{parser.NewCodeSpanParser()},
			bangParser{},
			inline{footnoteRefParser{}},
			referenceGuard{inline{parser.NewLinkParser()}},
			parser.NewAutoLinkParser(),
			parser.NewRawHTMLParser(),
			emphasisParser,
			twoTildes{extension.NewStrikethroughParser()},
			openLinksGuard{},
		)...),
		parser.WithParagraphTransformers(inOrder(
			rowsGuard{},
			parser.LinkReferenceParagraphTransformer,
			extension.NewTableParagraphTransformer(),
		)...),
	)...)
}

// inOrder gives the priorities 0, 10, 20 and so on.
func inOrder(values ...any) []util.PrioritizedValue {
	list := make([]util.PrioritizedValue, len(values))
	for i, v := range values {
		list[i] = util.Prioritized(v, 10*i)
	}
	return list
}

// A record holds the positions that goldmark's tree leaves out. The wrappers
// below fill it as goldmark's own parsers run.
type record struct {
	// spans holds the source that a parser consumed: for a link, from its
	// closing bracket; for a fenced block, the closing fence.
	spans map[ast.Node]Span
	// leads holds the indentation of a block's first line, and indents that of a
	// container's later ones.
	leads   map[ast.Node]Span
	indents map[ast.Node][]Span

	tally
}

var recordKey = parser.NewContextKey()

func recordOf(pc parser.Context) *record { return pc.Get(recordKey).(*record) }

func offset(r text.Reader) int {
	_, at := r.Position()
	return at.Start
}

type inline struct{ parser.InlineParser }

func (p inline) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	start := offset(r)
	node := p.InlineParser.Parse(parent, r, pc)
	if node != nil {
		recordOf(pc).spans[node] = Span{start, offset(r)}
	}
	return node
}

func (p inline) CloseBlock(parent ast.Node, r text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, r, pc)
	}
}

// block is for fenced code and footnotes.
type block struct{ parser.BlockParser }

func (p block) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	start := offset(r)
	node, state := p.BlockParser.Open(parent, r, pc)
	if node != nil {
		recordOf(pc).leads[node] = Span{start, start + pc.BlockIndent()}
	}
	return node, state
}

func (p block) Continue(node ast.Node, r text.Reader, pc parser.Context) parser.State {
	line, at := r.PeekLine()
	state := p.BlockParser.Continue(node, r, pc)
	if rec, taken := recordOf(pc), (Span{at.Start, offset(r)}); state&parser.Continue == 0 {
		rec.spans[node] = taken
	} else if !node.IsRaw() && !util.IsBlank(line) {
		rec.indents[node] = append(rec.indents[node], taken)
	}
	return state
}

// inPlace leaves a footnote where it was written; goldmark would move it.
type inPlace struct{ parser.BlockParser }

func (inPlace) Close(ast.Node, text.Reader, parser.Context) {}

// rawHTML opens only the HTML blocks whose content is never Markdown.
type rawHTML struct{ parser.BlockParser }

var rawHTMLStart = regexp.MustCompile(`^ *<(?:!--|(?i:pre|script|style|textarea)[\s>])`)

func (p rawHTML) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := r.PeekLine(); !rawHTMLStart.Match(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, pc)
}

// footnoteRefParser stands in for goldmark's, which searches every footnote
// for every reference.
type footnoteRefParser struct{}

type noteRef struct {
	east.FootnoteLink
	label string
}

var footnoteRef = regexp.MustCompile(`^\[\^[^\[\]\s\x60]+\]`)

// noteRefAt returns the reference that line begins with, unless that is a link's text.
func noteRefAt(line []byte) []byte {
	ref := footnoteRef.Find(line[:min(len(line), 256)])
	if len(line) > len(ref) && line[len(ref)] == '(' {
		return nil
	}
	return ref
}

func (footnoteRefParser) Trigger() []byte { return []byte("[") }

func (footnoteRefParser) Parse(_ ast.Node, r text.Reader, _ parser.Context) ast.Node {
	line, _ := r.PeekLine()
	ref := noteRefAt(line)
	if ref == nil {
		return nil
	}
	r.Advance(len(ref))
	return &noteRef{label: string(ref[len("[^") : len(ref)-len("]")])}
}

// bangParser keeps "Hot![^1]" from opening an image.
type bangParser struct{}

func (bangParser) Trigger() []byte { return []byte("!") }

func (bangParser) Parse(_ ast.Node, r text.Reader, _ parser.Context) ast.Node {
	line, at := r.PeekLine()
	if noteRefAt(line[len("!"):]) == nil {
		return nil
	}
	r.Advance(len("!"))
	return ast.NewTextSegment(at.WithStop(at.Start + len("!")))
}

var emphasisParser = unlessInert{parser.NewEmphasisParser()}

// unlessInert leaves in the text a mark that no guard counts, where goldmark would make a node of it.
type unlessInert struct{ parser.InlineParser }

func (p unlessInert) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	if line, at := r.PeekLine(); isInert(r.Source(), at.Start, line) {
		return nil
	}
	return p.InlineParser.Parse(parent, r, pc)
}
