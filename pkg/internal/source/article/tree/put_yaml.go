package tree

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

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
