package article

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

const urlsKey = "published_urls"

// SetURLs merges urls, by account name, into the file's published_urls. It
// changes no other byte, and none at all if the file has those URLs already.
// A new key goes at the top level; site.Entry.SetURLs knows when it must not.
func SetURLs(file []byte, urls map[string]string) ([]byte, error) {
	return setURLs(file, urls, false)
}

// SetZolaURLs is SetURLs for Zola, where a new key goes in the extra table.
func SetZolaURLs(file []byte, urls map[string]string) ([]byte, error) {
	return setURLs(file, urls, true)
}

// findURLs returns our key's value, if there is one, and the path to its map.
func (d *document) findURLs() (path []string, value *tree.Node) {
	if value := d.root.Get(urlsKey); value != nil {
		return nil, value
	}
	for _, field := range d.root.Children {
		if isExtension(field) && field.Get(urlsKey) != nil {
			return []string{field.Key}, field.Get(urlsKey)
		}
	}
	return nil, nil
}

func setURLs(file []byte, urls map[string]string, zola bool) ([]byte, error) {
	d, problem := open(file)
	if problem != nil {
		return nil, fmt.Errorf("line %d: %w", problem.Line, *problem)
	}
	path, old := d.findURLs()
	changes := changedURLs(old, urls)
	if len(changes) == 0 {
		return file, nil
	}
	if old == nil && zola {
		path = []string{"extra"}
	}

	// A map is edited entry by entry, which keeps its style and its comments.
	puts := changes
	if old.Is(tree.Map) {
		path = append(path, old.Key)
	} else {
		changes = append(changes, foreignURLs(old, urls)...)
		puts = []*tree.Node{{Kind: tree.Map, Key: urlsKey, Children: changes}}
		if old != nil {
			puts[0].Key = old.Key
		}
	}
	out, err := d.withFences(zola).put(path, puts)
	if err == nil {
		err = d.verify(out, changes)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written without disturbing the front matter (%w); write it as a plain map, or remove it", urlsKey, err)
	}
	return out, nil
}

func changedURLs(old *tree.Node, urls map[string]string) []*tree.Node {
	var changes []*tree.Node
	for _, name := range slices.Sorted(maps.Keys(urls)) {
		if entry := old.Field(name); urls[name] != "" && (entry == nil || entry.Text != urls[name]) {
			changes = append(changes, &tree.Node{Kind: tree.Scalar, Key: name, Text: urls[name]})
		}
	}
	return changes
}

// foreignURLs names by host the addresses in a list that are not among urls.
func foreignURLs(list *tree.Node, urls map[string]string) []*tree.Node {
	var entries []*tree.Node
	ours, uses := slices.Collect(maps.Values(urls)), map[string]int{}
	for _, address := range listedURLs(list) {
		if slices.Contains(ours, address) {
			continue
		}
		host, name := hostOf(address), ""
		for name == "" || urls[name] != "" {
			name = host
			if uses[host]++; uses[host] > 1 {
				name = fmt.Sprintf("%s_%d", host, uses[host])
			}
		}
		entries = append(entries, &tree.Node{Kind: tree.Scalar, Key: name, Text: address})
	}
	return entries
}

// withFences returns the document with empty front matter, if it has none.
func (d *document) withFences(zola bool) *document {
	if d.format != "" {
		return d
	}
	format, fence := tree.YAML, "---"+d.eol()
	if zola {
		format, fence = tree.TOML, "+++"+d.eol()
	}
	start := d.bodyStart + len(fence)
	file := slices.Concat(d.file[:d.bodyStart], []byte(fence+fence), d.body())
	return &document{file: file, format: format, start: start, end: start}
}

func (d *document) put(path []string, fields []*tree.Node) ([]byte, error) {
	front := d.front()
	for _, field := range fields {
		var err error
		if front, err = tree.Put(d.format, front, d.eol(), path, field); err != nil {
			return nil, err
		}
	}
	return slices.Concat(d.file[:d.start], front, d.file[d.end:]), nil
}

// verify reads the edited file, and checks that it has the changes and no others.
func (d *document) verify(edited []byte, changes []*tree.Node) error {
	after, problem := open(edited)
	if problem != nil {
		return *problem
	}
	if !bytes.Equal(after.body(), d.body()) || after.digest("") != d.digest("") {
		return errors.New("another value would change")
	}
	_, old := d.findURLs()
	_, written := after.findURLs()
	want := textByKey(slices.Concat(old.Fields(), changes))
	if !maps.Equal(textByKey(written.Fields()), want) {
		return errors.New("it would not read back as written")
	}
	return nil
}

func textByKey(fields []*tree.Node) map[string]string {
	texts := make(map[string]string, len(fields))
	for _, field := range fields {
		texts[field.Key] = field.Text
	}
	return texts
}
