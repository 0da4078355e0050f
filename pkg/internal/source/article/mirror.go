package article

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// A mirror is a key that repeats a record's address from published_urls, for the site's template.
// Like published_urls it is ours, so writing it is no edit.

// IsRecordURI reports whether text is an address, but not one on the web.
func IsRecordURI(text string) bool {
	scheme, rest, _ := strings.Cut(text, "://")
	return rest != "" && !strings.HasPrefix(strings.ToLower(scheme), "http") && !strings.ContainsAny(text, " \t\n")
}

func (d *document) isMirror(field *tree.Node) bool {
	if !field.Is(tree.Scalar) || !IsRecordURI(field.Text) {
		return false
	}
	_, urls := d.findURLs()
	return slices.ContainsFunc(urls.Fields(), func(entry *tree.Node) bool { return entry.Text == field.Text })
}

func (r *reader) readRecords(d *document) {
	for _, field := range r.all {
		if field.Is(tree.Scalar) && IsRecordURI(field.Text) && !d.isMirror(field) {
			r.Records = append(r.Records, field.Text)
		}
	}
}

// SetMirror gives the key the first of the addresses, unless it has one of them. It changes no other byte.
func SetMirror(file []byte, key string, addresses []string, zola bool) ([]byte, error) {
	d, problem := open(file)
	if problem != nil {
		return nil, fmt.Errorf("line %d: %w", problem.Line, *problem)
	}
	path, old := d.find(key)
	switch {
	case old != nil && slices.Contains(addresses, old.Text):
		return file, nil
	case old != nil:
		key = old.Key
	case zola:
		path = []string{"extra"}
	}
	field := &tree.Node{Kind: tree.Scalar, Key: key, Text: addresses[0]}
	var err error
	if d.format == headers {
		file = d.replaceHeader(old, key+": "+field.Text+d.eol())
	} else {
		file, err = d.put(path, []*tree.Node{field})
	}
	if err == nil {
		err = d.verifyMirror(file, key, field.Text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written without disturbing the front matter (%w); give it the value %s by hand", key, err, field.Text)
	}
	return file, nil
}

// RemoveMirror takes the key out, if it is a mirror of one of the addresses.
func RemoveMirror(file []byte, key string, addresses []string) ([]byte, error) {
	d, problem := open(file)
	if problem != nil {
		return nil, fmt.Errorf("line %d: %w", problem.Line, *problem)
	}
	path, old := d.find(key)
	if !d.isMirror(old) || !slices.Contains(addresses, old.Text) {
		return file, nil
	}
	var err error
	if d.format == headers {
		file = d.replaceHeader(old, "")
	} else {
		file, err = d.delete(append(path, old.Key))
	}
	if err == nil {
		err = d.verifyMirror(file, key, "")
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be taken out without disturbing the front matter (%w); remove it by hand", key, err)
	}
	return file, nil
}

// verifyMirror checks that the edited file has that text under the key, and no other change.
func (d *document) verifyMirror(edited []byte, key, text string) error {
	after, problem := open(edited)
	if problem != nil {
		return *problem
	}
	isKey := func(field *tree.Node) bool { return strings.EqualFold(field.Key, key) }
	if _, written := after.find(key); written.String() != text || !bytes.Equal(after.body(), d.body()) || after.hash("", isKey) != d.hash("", isKey) {
		return errors.New("it would not read back as written")
	}
	return nil
}

// replaceHeader puts a line in the place of a header or, if that is nil, after the last.
func (d *document) replaceHeader(old *tree.Node, line string) []byte {
	start, end := d.end, d.end
	if old != nil {
		start = d.start + len(slices.Concat(slices.Collect(bytes.Lines(d.front()))[:old.Line-d.line(d.start)]...))
		end = start + len(header.Find(d.file[start:d.end]))
	} else if !bytes.HasSuffix(d.front(), []byte("\n")) {
		line = d.eol() + line
	}
	return slices.Concat(d.file[:start], []byte(line), d.file[end:])
}
