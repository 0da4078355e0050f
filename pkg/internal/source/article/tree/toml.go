package tree

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A slot is where a TOML table takes another key. A table that exists only
// because a header names something inside it has none.
type slot struct {
	// after is an offset in the table's last line, or the end of its last value.
	after int
	// prefix is the dotted path to the table from the header or braces around it.
	prefix []string
	// braces says that the slot is inside an inline table.
	braces bool
}

type tomlReader struct {
	unstable.Parser
	lines  lineCounter
	tables map[tableKey]*Node
}

type tableKey struct {
	parent *Node
	key    string
}

// A scope is a table that keys are being read into.
type scope struct {
	table *Node
	depth int
}

func parseTOML(src []byte) (*Node, error) {
	r := tomlReader{lines: lineCounter{src: src}, tables: map[tableKey]*Node{}}
	r.Reset(src)
	root := &Node{Kind: Map, Line: 1}
	current := scope{table: root}
	for r.NextExpression() {
		var err error
		if expression := r.Expression(); expression.Kind == unstable.KeyValue {
			err = r.keyValue(current, expression)
		} else {
			current, err = r.header(root, expression)
		}
		if err != nil {
			return nil, &SyntaxError{r.lines.at(0), err}
		}
	}
	if err := r.Error(); err != nil {
		var syntax *unstable.ParserError
		if errors.As(err, &syntax) && syntax.Highlight != nil {
			r.lines.at(cap(src) - cap(syntax.Highlight)) // Highlight is a part of src.
		}
		return nil, &SyntaxError{r.lines.at(0), err}
	}
	return root, nil
}

// keys returns the parts of an expression's dotted key and where the last ends.
func (r *tomlReader) keys(expression *unstable.Node) (keys []string, end int) {
	for parts := expression.Key(); parts.Next(); {
		part := parts.Node()
		keys, end = append(keys, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return keys, end
}

// child returns the table or array of tables under key, adding it if need be.
func (r *tomlReader) child(parent *Node, key string, kind Kind, line int) *Node {
	n := r.tables[tableKey{parent, key}]
	if n == nil {
		n = &Node{Kind: kind, Key: key, Line: line}
		r.tables[tableKey{parent, key}] = n
		parent.Children = append(parent.Children, n)
	}
	return n
}

func (r *tomlReader) header(table *Node, expression *unstable.Node) (scope, error) {
	keys, end := r.keys(expression)
	line := r.lines.at(end)
	if len(keys) > MaxDepth {
		return scope{}, errTooDeep
	}
	for i, key := range keys {
		if i == len(keys)-1 && expression.Kind == unstable.ArrayTable {
			table = r.child(table, key, List, line)
			if table.Kind != List {
				return scope{}, fmt.Errorf("%q is both a table and an array of tables", key)
			}
			table.Children = append(table.Children, &Node{Kind: Map, Line: line})
		} else {
			table = r.child(table, key, Map, line)
		}
		if table.Kind == List {
			table = table.Children[len(table.Children)-1]
		}
	}
	table.slot = &slot{after: end}
	return scope{table, len(keys)}, nil
}

func (r *tomlReader) keyValue(in scope, expression *unstable.Node) error {
	keys, keyEnd := r.keys(expression)
	line := r.lines.at(keyEnd)
	if in.depth+len(keys) > MaxDepth {
		return errTooDeep
	}
	n, err := r.value(expression.Value(), line, in.depth+len(keys))
	if err != nil {
		return err
	}
	n.Key = keys[len(keys)-1]
	n.start = len(r.Data()) - len(bytes.TrimLeft(r.Data()[keyEnd:], " \t="))
	n.end = int(expression.Raw.Offset + expression.Raw.Length)

	table := in.table
	for i, key := range keys {
		table.slot = &slot{after: n.end, prefix: keys[:i], braces: in.table.inline}
		if i < len(keys)-1 {
			table = r.child(table, key, Map, line)
		}
	}
	table.Children = append(table.Children, n)
	return nil
}

func (r *tomlReader) value(v *unstable.Node, line, depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	n := &Node{Line: line}
	switch v.Kind {
	case unstable.Array:
		n.Kind, n.inline = List, true
		for items := v.Children(); items.Next(); {
			child, err := r.value(items.Node(), line, depth+1)
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, child)
		}
	case unstable.InlineTable:
		n.Kind, n.inline = Map, true
		for fields := v.Children(); fields.Next(); {
			if err := r.keyValue(scope{n, depth}, fields.Node()); err != nil {
				return nil, err
			}
		}
	default:
		n.Kind, n.Text = Scalar, string(v.Data)
	}
	return n, nil
}
