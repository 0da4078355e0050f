package article

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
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

// readRecords reads the keys of unused companions too, since any run may write back what another has adopted.
func (r *reader) readRecords(d *document) {
	for _, p := range r.Platforms.List {
		if p.Companion == nil {
			continue
		}
		if _, field := d.find(p.Companion.AddressKey); p.Companion.IsAddress(field.String()) && !d.isMirror(field) {
			if r.Records == nil {
				r.Records = map[string]string{}
			}
			r.Records[p.Name] = field.String()
		}
	}
}

// SetMirror gives the companion's key the first of the addresses, unless it has one of them
// or the author uses it for something else. It changes no other byte.
func SetMirror(file []byte, c *platform.Companion, addresses []string, zola bool) ([]byte, error) {
	d, problem := open(file)
	if problem != nil {
		return nil, fmt.Errorf("line %d: %w", problem.Line, *problem)
	}
	key := c.AddressKey
	path, old := d.find(key)
	switch {
	case old != nil && (slices.Contains(addresses, old.Text) || !old.Empty() && !c.IsAddress(old.Text)):
		return file, nil
	case old != nil:
		key = old.Key
	case zola:
		path = []string{"extra"}
	}
	file, err := d.withMirror(path, old, key, addresses[0])
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written without disturbing the front matter (%w); give it the value %s by hand", key, err, addresses[0])
	}
	return file, nil
}

// RemoveMirror takes the key out, if it is a mirror of one of the addresses.
func RemoveMirror(file []byte, c *platform.Companion, addresses []string) ([]byte, error) {
	d, problem := open(file)
	if problem != nil {
		return nil, fmt.Errorf("line %d: %w", problem.Line, *problem)
	}
	path, old := d.find(c.AddressKey)
	if !d.isMirror(old) || !slices.Contains(addresses, old.Text) {
		return file, nil
	}
	file, err := d.withMirror(path, old, old.Key, "")
	if err != nil {
		return nil, fmt.Errorf("%s cannot be taken out without disturbing the front matter (%w); remove it by hand", old.Key, err)
	}
	return file, nil
}

// withMirror returns the file with that text in the place of old, and checks that nothing
// else has changed. With no text, the key goes.
func (d *document) withMirror(path []string, old *tree.Node, key, text string) (edited []byte, err error) {
	switch {
	case d.format == headers && text == "":
		edited = d.replaceHeader(old, "")
	case d.format == headers:
		edited = d.replaceHeader(old, key+": "+text+d.eol())
	case text == "":
		edited, err = d.delete(append(path, key))
	default:
		edited, err = d.put(path, []*tree.Node{{Kind: tree.Scalar, Key: key, Text: text}})
	}
	if err != nil {
		return nil, err
	}
	after, problem := open(edited)
	if problem != nil {
		return nil, *problem
	}
	isKey := func(field *tree.Node) bool { return strings.EqualFold(field.Key, key) }
	if _, written := after.find(key); written.String() != text || !bytes.Equal(after.body(), d.body()) || after.hash("", isKey) != d.hash("", isKey) {
		return nil, errors.New("it would not read back as written")
	}
	return edited, nil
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
