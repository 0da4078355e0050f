package tree

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
)

// Delete returns src without the field that path leads to, which is a scalar or an empty
// map. A comment on the field's own line goes with it. Like Put, it is textual.
func Delete(format Format, src []byte, path []string) ([]byte, error) {
	root, err := Parse(format, src)
	if err != nil {
		return nil, err
	}
	e := editor{src: src, root: root, old: root}
	for _, key := range path {
		e.parent, e.old = e.old, e.old.Field(key)
	}
	if e.old == nil || len(e.old.Children) > 0 {
		return nil, errors.New("it is not a single value")
	}
	switch format {
	case YAML:
		return e.deleteYAML(), nil
	case JSON:
		return e.deleteJSON(), nil
	}
	return e.deleteTOML(), nil
}

func (e editor) deleteJSON() []byte {
	keyAfter := func(offset int) int { return offset + bytes.IndexByte(e.src[offset:], '"') }
	switch fields := e.parent.Children; {
	case fields[0] != e.old:
		return e.splice(fields[slices.Index(fields, e.old)-1].end, e.old.end, "")
	case len(fields) > 1:
		return e.splice(keyAfter(e.parent.start), keyAfter(e.old.end), "")
	}
	return e.splice(e.parent.start+1, e.old.end, "")
}

func (e editor) deleteTOML() []byte {
	switch n := e.old; {
	case n.braced:
		return e.deleteInBraces(n.from, n.end)
	case n.end > 0:
		return e.deleteLines(n.from, n.end)
	}
	return e.deleteLines(e.old.slot.after, e.old.slot.after) // A table's header.
}

func (e editor) deleteYAML() []byte {
	start := e.offset(e.old.key)
	switch {
	case e.parent.inline:
		return e.deleteInBraces(start, len(bytes.TrimRight(e.src[:e.flowEnd(start)], " \t\r\n")))
	case e.old.Kind == Null: // Any comments below it are not its own.
		return e.deleteLines(start, start)
	}
	return e.splice(e.lineStart(start), e.blockEnd(e.old), "")
}

func (e editor) deleteLines(start, end int) []byte {
	return e.splice(e.lineStart(start), e.lineEnd(end), "")
}

var (
	commaBefore = regexp.MustCompile(`,[ \t]*$`)
	commaAfter  = regexp.MustCompile(`^[ \t]*, ?`)
	restOfLine  = regexp.MustCompile(`^[ \t]*,?[ \t]*(?:#.*)?\r?\n`)
)

// deleteInBraces takes out a field and the comma that parts it from its neighbour.
func (e editor) deleteInBraces(start, end int) []byte {
	before, after := e.src[e.lineStart(start):start], e.src[end:]
	switch {
	case len(bytes.TrimSpace(before)) == 0 && restOfLine.Match(after):
		return e.deleteLines(start, end)
	case commaBefore.Match(before):
		start -= len(commaBefore.Find(before))
	case commaAfter.Match(after):
		end += len(commaAfter.Find(after))
	case bytes.HasSuffix(before, []byte(" ")) && bytes.HasPrefix(after, []byte(" ")):
		start, end = start-1, end+1
	}
	return e.splice(start, end, "")
}
