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
	// MaxOpenLinks is how many links may be left open in a paragraph longer than longParagraph.
	MaxOpenLinks  = 16
	longParagraph = 16 << 10
)

// MaxPieces bounds the memory that a tree takes. A piece is a block, a line of
// prose, a table's cell or a markup character.
const MaxPieces = 100_000

// maxLines bounds what goldmark notes of each line, blank or not, for each block that holds it.
const maxLines = 250_000

// maxReferred is how many bytes of addresses and titles links may take from their definitions.
const maxReferred = 4 << 20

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

// TooMany is the error for more than MaxPieces.
func TooMany(offset int) *Error {
	return &Error{offset, fmt.Sprintf("the article has more than %d lines of text, list items, table cells and markup characters in all; split it", MaxPieces)}
}

func tooLong(offset int) *Error {
	return &Error{offset, fmt.Sprintf("the article has more than %d lines, counting those in lists and quotes once for each level; split it", maxLines)}
}

// The guards below panic with an *Error, because goldmark has no other way
// to stop. Parse recovers it.

// A tally is what the guards have counted.
type tally struct {
	pieces, heldLines, referred int
	// marks and openLinks are those of block.
	block            ast.Node
	marks, openLinks int
}

func (t *tally) add(pieces, offset int) {
	if t.pieces += pieces; t.pieces > MaxPieces {
		panic(TooMany(offset))
	}
}

// blockGuard counts blocks and their lines, and sees how deep those that hold others are.
type blockGuard struct{ parser.BlockParser }

func (g blockGuard) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	start := offset(r)
	node, state := g.BlockParser.Open(parent, r, pc)
	if node == nil {
		return nil, state
	}
	if recordOf(pc).add(1, start); state&parser.HasChildren == 0 {
		return node, state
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

func (g blockGuard) Continue(node ast.Node, r text.Reader, pc parser.Context) parser.State {
	rec := recordOf(pc)
	if rec.heldLines++; rec.heldLines > maxLines {
		panic(tooLong(offset(r)))
	}
	return g.BlockParser.Continue(node, r, pc)
}

// marksGuard counts the characters that can open or close inline markup.
type marksGuard struct{}

func (marksGuard) Trigger() []byte { return []byte("![]*_~`<$") }

func (marksGuard) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	line, at := r.PeekLine()
	if isInert(r.Source(), at.Start, line) {
		return nil
	}
	rec := recordOf(pc)
	if rec.block != parent {
		rec.block, rec.marks, rec.openLinks = parent, 0, 0
	}
	rec.add(1, at.Start)
	if rec.marks++; rec.marks > MaxMarks {
		panic(&Error{at.Start, fmt.Sprintf("this paragraph has more than %d markup characters ([ ] * _ ~ ` < $); split it with blank lines, or put it in a code block", MaxMarks)})
	}
	return nil
}

// openLinksGuard comes after the parser of links, which has searched the rest of the line in vain.
type openLinksGuard struct{}

func (openLinksGuard) Trigger() []byte { return []byte("]") }

func (openLinksGuard) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	line, at := r.PeekLine()
	if lines := parent.Lines(); !bytes.HasPrefix(line, []byte("](")) || lines.At(lines.Len()-1).Stop-at.Start < longParagraph {
		return nil
	}
	rec := recordOf(pc)
	if rec.openLinks++; rec.openLinks > MaxOpenLinks {
		panic(&Error{at.Start, fmt.Sprintf("this paragraph is longer than %d KiB, and has more than %d links that are never closed; end each with ), or put the text in a code block", longParagraph>>10, MaxOpenLinks)})
	}
	return nil
}

// referenceGuard counts what links take from their definitions, since each gets a copy.
type referenceGuard struct{ inline }

func (g referenceGuard) Parse(parent ast.Node, r text.Reader, pc parser.Context) ast.Node {
	node, rec := g.inline.Parse(parent, r, pc), recordOf(pc)
	if n, ok := node.(*ast.Link); ok && n.Reference != nil {
		rec.referred += len(n.Destination) + len(n.Title)
	} else if n, ok := node.(*ast.Image); ok && n.Reference != nil {
		rec.referred += len(n.Destination) + len(n.Title)
	}
	if rec.referred > maxReferred {
		panic(&Error{offset(r), fmt.Sprintf("links and images repeat more than %d MiB from their definitions; shorten those, or save embedded images as files", maxReferred>>20)})
	}
	return node
}

// isInert reports a mark that cannot be markup: "a < b", "snake_case".
func isInert(source []byte, offset int, line []byte) bool {
	if line[0] == '!' { // An image's bracket is taken with it, and so is never seen by itself.
		return !bytes.HasPrefix(line, []byte("!["))
	}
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

func (rowsGuard) Transform(node *ast.Paragraph, r text.Reader, pc parser.Context) {
	lines, rows, columns := node.Lines(), false, 0
	for i := range lines.Len() {
		at := lines.At(i)
		line := at.Value(r.Source())
		ruled := i > 0 && bytes.Contains(line, []byte("-")) && len(bytes.Trim(line, "|-: \t\n")) == 0
		if ruled {
			columns = max(columns, bytes.Count(line, []byte("|")))
		}
		if recordOf(pc).add(1+columns, at.Start); columns > MaxColumns+1 {
			panic(&Error{at.Start, fmt.Sprintf("this table has more than %d columns; split it", MaxColumns)})
		}
		rows = rows || ruled || i == 0 && bytes.HasPrefix(bytes.TrimSpace(line), []byte("["))
		if rows && i > MaxRows+1 {
			panic(&Error{at.Start, fmt.Sprintf("more than %d table rows or link definitions follow one another; split them with a blank line", MaxRows)})
		}
	}
}
