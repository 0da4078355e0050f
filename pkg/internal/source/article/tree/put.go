package tree

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

// Put returns src with field set in the map that path leads to, adding any
// maps that are missing. field is a scalar or a map of scalars. New lines end
// with eol. Put is textual: the caller should read the result and check it.
func Put(format Format, src []byte, eol string, path []string, field *Node) ([]byte, error) {
	root, err := Parse(format, src)
	if err != nil {
		return nil, err
	}
	if root.Kind != Map {
		return nil, errors.New("the document is not a map")
	}
	parent := root
	for len(path) > 0 && parent.Field(path[0]).Is(Map) {
		parent, path = parent.Field(path[0]), path[1:]
	}
	for _, key := range slices.Backward(path) {
		field = &Node{Kind: Map, Key: key, Children: []*Node{field}}
	}

	e := editor{src: src, eol: eol, root: root, parent: parent, old: parent.Field(field.Key)}
	switch format {
	case YAML:
		return e.putYAML(field), nil
	case JSON:
		return e.putJSON(field), nil
	}
	// Parse does not enforce TOML's rules on defining a table twice.
	out := e.putTOML(path, field)
	return out, toml.Unmarshal(out, new(any))
}

// An editor sets one field of parent. old is the field that it replaces, if any.
type editor struct {
	src               []byte
	eol               string
	root, parent, old *Node
}

func (e editor) splice(start, end int, text string) []byte {
	return slices.Concat(e.src[:start], []byte(text), e.src[end:])
}

// lineEnd returns the offset after the line that holds offset.
func (e editor) lineEnd(offset int) int {
	if i := bytes.IndexByte(e.src[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(e.src)
}

func (e editor) lineStart(offset int) int {
	return bytes.LastIndexByte(e.src[:offset], '\n') + 1
}

// indent returns the space that begins the line that holds offset.
func (e editor) indent(offset int) string {
	line := e.src[e.lineStart(offset):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (e editor) putJSON(field *Node) []byte {
	if e.old != nil {
		return e.splice(e.old.start, e.old.end, jsonValue(field))
	}
	if len(e.parent.Children) == 0 {
		return e.splice(e.parent.start+1, e.parent.start+1, jsonField(field))
	}
	last, gap := e.parent.Children[len(e.parent.Children)-1], " "
	if e.lineStart(last.start) > e.parent.start {
		gap = e.eol + e.indent(last.start)
	}
	return e.splice(last.end, last.end, ","+gap+jsonField(field))
}

// putTOML needs the part of the path that was missing, to tell a new section
// from a new value.
func (e editor) putTOML(missing []string, field *Node) []byte {
	slot := e.parent.slot
	switch {
	case e.old != nil:
		return e.splice(e.old.start, e.old.end, tomlValue(field))
	case e.parent == e.root && len(missing) > 0:
		return e.appendTable(field)
	case slot == nil && e.parent == e.root:
		return e.splice(0, 0, tomlField(field)+e.eol)
	case slot == nil && e.parent.inline:
		return e.splice(e.parent.start+1, e.parent.start+1, " "+tomlField(field)+" ")
	case slot == nil:
		return e.appendTable(&Node{Key: e.parent.Key, Children: []*Node{field}})
	}
	var prefix string
	for _, key := range slot.prefix {
		prefix += bareKey(key) + "."
	}
	if slot.braces {
		return e.splice(slot.after, slot.after, ", "+prefix+tomlField(field))
	}
	at := e.lineEnd(slot.after)
	return e.splice(at, at, e.indent(slot.after)+prefix+tomlField(field)+e.eol)
}

// appendTable writes a top-level table of one field at the document's end.
func (e editor) appendTable(table *Node) []byte {
	text := "[" + bareKey(table.Key) + "]" + e.eol + tomlField(table.Children[0]) + e.eol
	return e.splice(len(e.src), len(e.src), text)
}

func jsonField(n *Node) string { return quote(n.Key) + ": " + jsonValue(n) }
func jsonValue(n *Node) string { return inlineValue(n, "{", "}", jsonField) }
func tomlField(n *Node) string { return bareKey(n.Key) + " = " + tomlValue(n) }
func tomlValue(n *Node) string { return inlineValue(n, "{ ", " }", tomlField) }

func inlineValue(n *Node, opening, closing string, field func(*Node) string) string {
	if n.Kind != Map {
		return quote(n.Text)
	}
	fields := make([]string, len(n.Children))
	for i, child := range n.Children {
		fields[i] = field(child)
	}
	return opening + strings.Join(fields, ", ") + closing
}

var (
	plainKey = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	// Some generators read YAML 1.1, in which these are not text.
	yamlWord = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

func bareKey(key string) string {
	if plainKey.MatchString(key) && !yamlWord.MatchString(key) {
		return key
	}
	return quote(key)
}

// quote writes a string that means the same in all three formats.
func quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

var (
	// These are the line breaks that the YAML parser counts.
	yamlBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	plainURL  = regexp.MustCompile(`^https?://[\w.~/%+=&?@:-]*[\w/]$`)
	// flowToken matches a quoted string, a comment, or punctuation of flow style.
	flowToken = regexp.MustCompile(`"(?:[^"\\]|\\[\s\S])*"|\B'[^']*'|\s#.*|[][{},]`)
	// Blank lines are part of the value after a header such as "|+".
	keepsBlankLines = regexp.MustCompile(`[|>]\d?\+`)
)

func (e editor) putYAML(field *Node) []byte {
	switch {
	case e.parent.inline && e.old != nil:
		start := e.offset(e.old.key)
		return e.splice(start, e.flowEnd(start), jsonField(field))
	case e.parent.inline:
		start := e.offset(e.parent.value)
		at, text := start+bytes.IndexByte(e.src[start:], '{')+1, jsonField(field)
		if len(e.parent.Children) > 0 {
			text += ", "
		}
		return e.splice(at, at, text)
	case e.old != nil:
		start := e.offset(e.old.key)
		return e.splice(e.lineStart(start), e.blockEnd(e.old), e.yamlBlock(field, e.indent(start)))
	case len(e.parent.Children) == 0:
		return e.splice(len(e.src), len(e.src), e.yamlBlock(field, ""))
	}
	last := e.parent.Children[len(e.parent.Children)-1]
	at := len(e.src)
	if e.parent != e.root {
		at = e.blockEnd(last)
	}
	return e.splice(at, at, e.yamlBlock(field, e.indent(e.offset(last.key))))
}

func (e editor) yamlBlock(n *Node, indent string) string {
	text := indent + bareKey(n.Key) + ":"
	switch {
	case n.Kind == Map:
		lines := []string{text + e.eol}
		for _, child := range n.Children {
			lines = append(lines, e.yamlBlock(child, indent+"  "))
		}
		return strings.Join(lines, "")
	case plainURL.MatchString(n.Text):
		return text + " " + n.Text + e.eol
	}
	return text + " " + quote(n.Text) + e.eol
}

func (e editor) offset(p position) int {
	offset := 0
	if breaks := yamlBreak.FindAllIndex(e.src, p.line-1); len(breaks) > 0 {
		offset = breaks[len(breaks)-1][1]
	}
	for range p.column - 1 {
		_, size := utf8.DecodeRune(e.src[offset:])
		offset += size
	}
	return offset
}

// flowEnd returns the end of the flow-style text at start: after the bracket
// that closes it, or before the comma or bracket that follows it.
func (e editor) flowEnd(start int) int {
	depth := 0
	for _, token := range flowToken.FindAllIndex(e.src[start:], -1) {
		switch c := e.src[start+token[0]]; {
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ',' || c == ']' || c == '}'):
			return start + token[0]
		case c == ']' || c == '}':
			if depth--; depth == 0 {
				return start + token[1]
			}
		}
	}
	return len(e.src)
}

// blockEnd returns the offset after the last line of a block map's field.
func (e editor) blockEnd(field *Node) int {
	if field.inline {
		return e.lineEnd(e.flowEnd(e.offset(field.value)))
	}
	start := e.offset(field.key)
	depth := len(e.indent(start))
	end := e.lineEnd(start)
	header := keepsBlankLines.FindIndex(e.src[start:])
	for at := end; at < len(e.src); at = e.lineEnd(at) {
		line := strings.TrimSpace(string(e.src[at:e.lineEnd(at)]))
		switch indent := len(e.indent(at)); {
		case line == "":
			if end == at && header != nil && start+header[1] <= at {
				end = e.lineEnd(at)
			}
		case indent > depth, indent == depth && field.Kind == List && line[0] == '-':
			end = e.lineEnd(at)
		case line[0] != '#':
			return end
		}
	}
	return end
}
