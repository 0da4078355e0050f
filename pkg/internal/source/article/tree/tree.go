// Package tree reads YAML, TOML and JSON into one kind of tree, which keeps
// scalars as the text that was written and knows where each value stands. It
// also changes single values in place, leaving every other byte alone.
package tree

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Format is a data language.
type Format string

// The formats that front matter and site configuration are written in.
const (
	YAML Format = "YAML"
	TOML Format = "TOML"
	JSON Format = "JSON"
)

// MaxDepth is how deeply lists and maps may nest.
const MaxDepth = 64

var errTooDeep = fmt.Errorf("lists and maps nest more than %d deep", MaxDepth)

// Kind is the shape of a value.
type Kind uint8

// The shapes of values. Numbers, dates and booleans are all scalars.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// A Node is one value. Its methods treat nil as a value that is absent.
type Node struct {
	Kind Kind
	// Key is the node's name in its parent, if that is a map.
	Key  string
	Text string
	// Bare marks a YAML scalar without quotation marks, which a generator may take for more than text.
	Bare bool
	// Children are in the order written, repeated keys included.
	Children []*Node
	// Line is that of the key, if there is one. It counts from 1.
	Line int

	place
}

// A place is what Put and Delete need to know of where a node was written.
type place struct {
	// inline marks a list or map that is written in brackets.
	inline bool
	// start and end bound the value, in TOML and JSON.
	start, end int
	// from is where a TOML key begins, and braced marks one inside an inline table.
	from   int
	braced bool
	// key and value are where YAML's two halves begin.
	key, value position
	// slot is where a TOML table takes another key.
	slot *slot
}

// A SyntaxError says where a document stops making sense.
type SyntaxError struct {
	Line int
	Err  error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *SyntaxError) Unwrap() error { return e.Err }

// PastLimit reports a document that may be well formed, but holds too much.
func (e *SyntaxError) PastLimit() bool {
	return errors.Is(e.Err, errTooDeep) || errors.Is(e.Err, errExpansion)
}

// Parse reads a document. An empty one is an empty map. Any error is a
// *SyntaxError.
func Parse(format Format, src []byte) (*Node, error) {
	switch format {
	case YAML:
		return parseYAML(src)
	case TOML:
		return parseTOML(src)
	case JSON:
		return parseJSON(src)
	}
	return nil, &SyntaxError{1, errors.New("unknown format")}
}

// Fold gives the form in which keys are compared: canonical_url, canonicalURL
// and Canonical-Url are one key.
func Fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// Get follows keys through nested maps, ignoring case. Of a repeated key it
// takes the last, as generators do.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.find(key, strings.EqualFold)
	}
	return n
}

// Field returns the value under exactly this key.
func (n *Node) Field(key string) *Node {
	return n.find(key, func(a, b string) bool { return a == b })
}

func (n *Node) find(key string, equal func(a, b string) bool) *Node {
	for _, field := range slices.Backward(n.Fields()) {
		if equal(field.Key, key) {
			return field
		}
	}
	return nil
}

// Is reports whether the node is present and of this kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Fields returns a map's values, and nothing for any other kind.
func (n *Node) Fields() []*Node {
	if !n.Is(Map) {
		return nil
	}
	return n.Children
}

// Items returns a list's values. Any other value counts as a list of one.
func (n *Node) Items() []*Node {
	switch {
	case n.Empty():
		return nil
	case n.Kind == List:
		return n.Children
	}
	return []*Node{n}
}

// String returns a scalar's text without surrounding space, or else "".
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return strings.TrimSpace(n.Text)
}

// Empty reports whether the value is absent, null, blank or without children.
func (n *Node) Empty() bool {
	return n == nil || len(n.Children) == 0 && n.String() == ""
}

// Bool reads the usual spellings of yes and no, quoted or not.
func (n *Node) Bool() (value, ok bool) {
	switch strings.ToLower(n.String()) {
	case "true", "yes", "y", "on", "1":
		return true, true
	case "false", "no", "n", "off", "0":
		return false, true
	}
	return false, false
}

// True reports whether the value is a yes.
func (n *Node) True() bool {
	value, _ := n.Bool()
	return value
}

// False reports whether the value is a no. An absent one is not.
func (n *Node) False() bool {
	value, ok := n.Bool()
	return ok && !value
}

// A lineCounter finds the lines of offsets that are asked for in rising order.
type lineCounter struct {
	src            []byte
	offset, breaks int
}

func (c *lineCounter) at(offset int) int {
	if offset = min(offset, len(c.src)); offset > c.offset {
		c.breaks += bytes.Count(c.src[c.offset:offset], []byte("\n"))
		c.offset = offset
	}
	return c.breaks + 1
}
