package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v3"
)

// Aliases can make a small document stand for a vast one, so each node is paid
// for from a budget as it is expanded.
const (
	expansionBudget = 16 << 20
	nodeCost        = 100
)

var (
	errExpansion = errors.New("its aliases expand to too much data")
	// ErrOpenQuotation is reported at the line where a quotation begins.
	ErrOpenQuotation = errors.New("a quotation opens on this line and is not closed")
	yamlMessage      = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
)

// A position counts lines and characters from 1.
type position struct{ line, column int }

func parseYAML(src []byte) (*Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(src, &document); err != nil {
		return nil, locate(src, err)
	}
	if len(document.Content) == 0 {
		return &Node{Kind: Map, Line: 1}, nil
	}
	converter := yamlConverter{budget: expansionBudget}
	return converter.node(document.Content[0], 0)
}

// locate finds the line of a fault. The library often names the line where the
// enclosing map began, so this looks for the shortest start of src that has
// the same fault.
func locate(src []byte, err error) *SyntaxError {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	named, _ := strconv.Atoi(parts[1])
	lines := slices.Collect(bytes.Lines(src))
	first := max(1, min(named, len(lines)))
	line := first + sort.Search(len(lines)-first, func(i int) bool {
		err := yaml.Unmarshal(bytes.Join(lines[:first+i], nil), new(yaml.Node))
		return err != nil && strings.HasSuffix(err.Error(), parts[2])
	})
	// A quotation that was left open runs on to the next such mark, and the fault shows only there.
	for _, end := range []int{line - 1, len(lines)} {
		if opened := openQuotation(bytes.Join(lines[:end], nil)); opened > 0 && opened <= line {
			return &SyntaxError{opened, ErrOpenQuotation}
		}
	}
	return &SyntaxError{line, errors.New(parts[2])}
}

// openQuotation returns the first line of a quotation that src ends in, or 0.
func openQuotation(src []byte) int {
	// The library names no line for a start on the first.
	err := yaml.Unmarshal(append([]byte("\n"), src...), new(yaml.Node))
	if err == nil || !strings.HasSuffix(err.Error(), "found unexpected end of stream") {
		return 0
	}
	line, _ := strconv.Atoi(yamlMessage.FindStringSubmatch(err.Error())[1])
	return line - 1
}

type yamlConverter struct{ budget int }

func (c *yamlConverter) node(y *yaml.Node, depth int) (*Node, error) {
	n := &Node{Line: y.Line}
	n.value = position{y.Line, y.Column}
	n.inline = y.Style&yaml.FlowStyle != 0
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	if c.budget -= nodeCost + len(y.Value); c.budget < 0 {
		return nil, &SyntaxError{n.Line, errExpansion}
	}
	if depth > MaxDepth {
		return nil, &SyntaxError{n.Line, errTooDeep}
	}
	switch {
	case y.Kind == yaml.MappingNode:
		n.Kind = Map
		return n, c.fields(n, y, depth)
	case y.Kind == yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			child, err := c.node(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, child)
		}
	case y.Tag != "!!null":
		n.Kind, n.Text, n.Bare = Scalar, y.Value, y.Style == 0
	}
	return n, nil
}

func (c *yamlConverter) fields(n *Node, y *yaml.Node, depth int) error {
	var merged []*Node
	n.Children = make([]*Node, 0, len(y.Content)/2)
	for i := 0; i+1 < len(y.Content); i += 2 {
		key := y.Content[i]
		c.budget -= len(key.Value)
		child, err := c.node(y.Content[i+1], depth+1)
		if err != nil {
			return err
		}
		if key.Tag == "!!merge" {
			for _, item := range child.Items() {
				merged = append(merged, item.Fields()...)
			}
			continue
		}
		child.Key, child.Line = key.Value, key.Line
		child.key = position{key.Line, key.Column}
		n.Children = append(n.Children, child)
	}
	n.Children = slices.Insert(n.Children, 0, merged...) // The map's own keys win.
	return nil
}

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
		if syntax, ok := errors.AsType[*unstable.ParserError](err); ok && syntax.Highlight != nil {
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
	n.from, n.braced = int(expression.Raw.Offset), in.table.inline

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
			if raw := items.Node().Raw; raw.Length > 0 {
				line = r.lines.at(int(raw.Offset))
			}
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

func parseJSON(src []byte) (*Node, error) {
	lines := lineCounter{src: src}
	// The token reader's offsets are unreliable after a fault, so check first.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(src, new(json.RawMessage))); ok {
		return nil, &SyntaxError{lines.at(int(syntax.Offset) - 1), syntax}
	}
	r := jsonReader{json.NewDecoder(bytes.NewReader(src)), lines}
	r.UseNumber()
	n, err := r.node(0)
	if err != nil {
		return nil, &SyntaxError{r.lines.at(r.offset()), err}
	}
	return n, nil
}

// A jsonReader reads a document that has been checked, so no token can fail.
type jsonReader struct {
	*json.Decoder
	lines lineCounter
}

// offset returns where the next token begins.
func (r *jsonReader) offset() int {
	src := r.lines.src
	return len(src) - len(bytes.TrimLeft(src[r.InputOffset():], " \t\r\n,:"))
}

func (r *jsonReader) node(depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	n := &Node{Line: r.lines.at(r.offset())}
	n.start = r.offset()
	switch token, _ := r.Token(); token {
	case nil:
	case json.Delim('{'):
		n.Kind, n.inline = Map, true
	case json.Delim('['):
		n.Kind, n.inline = List, true
	default:
		n.Kind, n.Text = Scalar, fmt.Sprint(token)
	}
	for n.inline && r.More() {
		var key json.Token
		if n.Kind == Map {
			key, _ = r.Token()
		}
		child, err := r.node(depth + 1)
		if err != nil {
			return nil, err
		}
		child.Key, _ = key.(string)
		n.Children = append(n.Children, child)
	}
	if n.inline {
		_, _ = r.Token() // The closing bracket.
	}
	n.end = int(r.InputOffset())
	return n, nil
}
