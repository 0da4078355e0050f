package article

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// RemoveURLs takes out of published_urls each account's entry that has the URL which urls gives
// for it. If none is left, the key goes too, with what SetURLs would have added around it:
// the extra table and, unless keepFences, the front matter itself. It changes no other byte.
func RemoveURLs(file []byte, urls map[string]string, keepFences bool) ([]byte, error) {
	d, problem := open(file)
	if problem != nil {
		return nil, fmt.Errorf("line %d: %w", problem.Line, *problem)
	}
	path, old := d.findURLs()
	isOurs := func(entry *tree.Node) bool { return urls[entry.Key] != "" && entry.String() == urls[entry.Key] }
	if !slices.ContainsFunc(old.Fields(), isOurs) {
		return file, nil
	}
	path = append(path, old.Key)
	want := textByKey(old.Fields())
	for name := range urls {
		if entry := old.Field(name); entry != nil && isOurs(entry) {
			delete(want, name)
		}
	}
	d, err := d.withOnly(want, path)
	if err != nil {
		return nil, fmt.Errorf("the URLs cannot be taken out of %s without disturbing the front matter (%w); remove them by hand", urlsKey, err)
	}
	if len(want) == 0 {
		d = d.withoutKey(path, keepFences)
	}
	return d.file, nil
}

// withOnly deletes the entries at path whose names want lacks.
func (d *document) withOnly(want map[string]string, path []string) (*document, error) {
	_, old := d.findURLs()
	for _, entry := range old.Fields() {
		if _, stays := want[entry.Key]; stays {
			continue
		}
		edited, err := d.delete(append(slices.Clip(path), entry.Key))
		if err != nil {
			return nil, err
		}
		if d, err = d.reopen(edited); err != nil {
			return nil, err
		}
	}
	if _, left := d.findURLs(); !maps.Equal(textByKey(left.Fields()), want) {
		return nil, errors.New("it would not read back as written")
	}
	return d, nil
}

// withoutKey tidies up after the last entry. Each step that would disturb anything is left out.
func (d *document) withoutKey(path []string, keepFences bool) *document {
	try := func(edited []byte, err error) {
		if err != nil {
			return
		}
		if after, err := d.reopen(edited); err == nil {
			if _, left := after.findURLs(); left.Empty() {
				d = after
			}
		}
	}
	if _, left := d.findURLs(); left != nil {
		try(d.delete(path))
	}
	if len(path) > 1 && d.root.Field(path[0]).Is(tree.Null) {
		try(d.delete(path[:1]))
	}
	// The table that we add is the last line. An author sets theirs off with a blank one.
	above, isLast := bytes.CutSuffix(d.file[:d.end], []byte("[extra]"+d.eol()))
	if len(path) > 1 && isLast && d.format == tree.TOML && !bytes.HasSuffix(above, []byte("\n"+d.eol())) {
		try(slices.Concat(above, d.file[d.end:]), nil)
	}
	opening := len(d.file) - len(bytes.TrimPrefix(d.file, []byte(bom)))
	if fence := "---" + d.eol(); !keepFences && string(d.file[opening:d.bodyStart]) == fence+fence {
		try(slices.Concat(d.file[:opening], d.body()), nil)
	}
	return d
}

func (d *document) delete(path []string) ([]byte, error) {
	if d.format == headers {
		return d.deleteInHeader(path)
	}
	front, err := tree.Delete(d.format, d.front(), path)
	return slices.Concat(d.file[:d.start], front, d.file[d.end:]), err
}
