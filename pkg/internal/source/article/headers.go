package article

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// headers is the format of Pelican's metadata: "Key: any text" on each line, up to
// a blank one. Only our own keys hold YAML, on one line.
const headers tree.Format = "headers"

// header matches one, with the indented lines that continue it.
var header = regexp.MustCompile(`^([\w-]+):(.*(?:\n(?: {4}|\t).*)*)\n?`)

// readHeaders takes the lines from start as headers, if all of them are.
func (d *document) readHeaders() (ok bool) {
	d.format, d.end, d.root = headers, d.start, &tree.Node{Kind: tree.Map}
	d.bodyStart = len(d.file)
	for line := range bytes.Lines(d.file[d.start:]) {
		if len(bytes.TrimSpace(line)) == 0 {
			d.bodyStart = d.end + len(line)
			break
		}
		d.end += len(line)
	}
	if len(d.front()) > MaxFrontMatter {
		return false
	}
	number := d.line(d.start)
	for rest := d.front(); len(rest) > 0; {
		match := header.FindSubmatch(rest)
		if match == nil || len(d.root.Children) == maxKeys || !d.addHeader(match, number) {
			return false
		}
		rest, number = rest[len(match[0]):], number+bytes.Count(match[0], []byte("\n"))
	}
	return true
}

func (d *document) addHeader(match [][]byte, number int) (ok bool) {
	switch key, text := string(match[1]), strings.TrimSpace(string(match[2])); {
	case strings.EqualFold(key, urlsKey), strings.EqualFold(key, "omni_publish"):
		own, err := tree.Parse(tree.YAML, match[0])
		if err != nil || own.Kind != tree.Map {
			return false
		}
		shiftAndCount(own, number-1)
		d.root.Children = append(d.root.Children, own.Children...)
	default:
		d.root.Children = append(d.root.Children, &tree.Node{Kind: tree.Scalar, Key: key, Text: text, Line: number})
	}
	return true
}

// deleteInHeader is delete for headers, where path begins with our key.
func (d *document) deleteInHeader(path []string) ([]byte, error) {
	lines := slices.Collect(bytes.Lines(d.front()))
	start := d.start + len(slices.Concat(lines[:d.root.Get(urlsKey).Line-d.line(d.start)]...))
	old := header.Find(d.file[start:d.end])
	text, err := tree.Delete(tree.YAML, old, path)
	return slices.Concat(d.file[:start], text, d.file[start+len(old):]), err
}

// putHeader is put for headers, where path can only be empty or name our key.
func (d *document) putHeader(path []string, fields []*tree.Node) ([]byte, error) {
	lines := slices.Collect(bytes.Lines(d.front()))
	if last := len(lines) - 1; !bytes.HasSuffix(lines[last], []byte("\n")) {
		lines[last] = slices.Concat(lines[last], []byte(d.eol()))
	}
	at := len(lines)
	if old := d.root.Get(urlsKey); old != nil {
		at = old.Line - d.line(d.start)
	} else {
		lines = append(lines, nil)
	}
	if path == nil {
		path, fields, lines[at] = []string{fields[0].Key}, fields[0].Children, []byte(fields[0].Key+": {}"+d.eol())
	}
	for _, field := range fields {
		var err error
		if lines[at], err = tree.Put(tree.YAML, lines[at], d.eol(), path, field); err != nil {
			return nil, err
		}
	}
	return slices.Concat(d.file[:d.start], slices.Concat(lines...), d.file[d.end:]), nil
}
