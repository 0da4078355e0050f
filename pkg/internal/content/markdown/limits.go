package markdown

import (
	"bytes"
	"fmt"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark's time is quadratic in each of these, so bounding them keeps it
// linear in the size of the source.
const (
	// MaxNesting is how deep lists and quotes may nest.
	MaxNesting = 32
	// MaxMarks is how many markup characters one paragraph may hold.
	MaxMarks = 2000
	// MaxRows is how many rows a table, or a run of link definitions, may have.
	MaxRows = 2000
	// MaxColumns is how many columns a table may have.
	MaxColumns = 64
)

// An Error is a source that cannot be worked on: it is past a limit, or needs
// two edits in one place.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// TooDeep is the error for nesting past MaxNesting.
func TooDeep(offset int) *Error {
	return &Error{offset, fmt.Sprintf("lists and quotes are nested more than %d deep; flatten them", MaxNesting)}
}

// The guards below panic with an *Error, because goldmark has no other way
// to stop. Parse recovers it.

type nestingGuard struct{ parser.BlockParser }

func (g nestingGuard) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	start := offset(r)
	node, state := g.BlockParser.Open(parent, r, pc)
	if node == nil {
		return nil, state
	}
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		if n.Kind() != ast.KindList {
			depth++
		}
	}
	if depth > MaxNesting {
		panic(TooDeep(start))
	}
	return node, state
}

// marksGuard counts the characters that can open or close inline markup.
type marksGuard struct{}

func (marksGuard) Trigger() []byte { return []byte("[]*_~`<$") }

func (marksGuard) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	line, at := r.PeekLine()
	if isInert(r.Source(), at.Start, line) {
		return nil
	}
	rec := recordOf(pc)
	if rec.block != parent {
		rec.block, rec.marks = parent, 0
	}
	if rec.marks++; rec.marks > MaxMarks {
		panic(&Error{at.Start, fmt.Sprintf("this paragraph has more than %d markup characters ([ ] * _ ~ ` < $); split it with blank lines, or put it in a code block", MaxMarks)})
	}
	return nil
}

// isInert reports a mark that cannot be markup: "a < b", "snake_case".
func isInert(source []byte, offset int, line []byte) bool {
	if offset == 0 || len(line) < 2 {
		return false
	}
	switch before, after := source[offset-1], line[1]; line[0] {
	case '<', '$':
		return after == ' '
	case '*':
		return before == ' ' && after == ' '
	case '_':
		return util.IsAlphaNumeric(before) && util.IsAlphaNumeric(after)
	}
	return false
}

// rowsGuard sees a paragraph before it becomes a table or link definitions.
type rowsGuard struct{}

func (rowsGuard) Transform(node *ast.Paragraph, r text.Reader, _ parser.Context) {
	lines, rows := node.Lines(), false
	for i := range lines.Len() {
		at := lines.At(i)
		line := at.Value(r.Source())
		ruled := i > 0 && bytes.Contains(line, []byte("-")) && len(bytes.Trim(line, "|-: \t\n")) == 0
		if ruled && bytes.Count(line, []byte("|")) > MaxColumns+1 {
			panic(&Error{at.Start, fmt.Sprintf("this table has more than %d columns; split it", MaxColumns)})
		}
		rows = rows || ruled || i == 0 && bytes.HasPrefix(bytes.TrimSpace(line), []byte("["))
		if rows && i > MaxRows+1 {
			panic(&Error{at.Start, fmt.Sprintf("more than %d table rows or link definitions follow one another; split them with a blank line", MaxRows)})
		}
	}
}
