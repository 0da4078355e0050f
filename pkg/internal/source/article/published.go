package article

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// Platforms are those whose names and keys are read. Their keys are folded here,
// so that it is not done again for each article.
type Platforms struct {
	platform.List
	tools []toolKeys
}

// toolKeys are a profile's Tools, folded.
type toolKeys struct {
	*platform.Profile
	posts      []postKey
	slugBeside []string
	sync       string
}

type postKey struct {
	platform.Key
	folded string
}

// PlatformsOf prepares a list for Parse. Of the unused platforms, only the names are read.
func PlatformsOf(list platform.List, unused ...string) Platforms {
	prepared := Platforms{List: list}
	for _, p := range list {
		if slices.Contains(unused, p.Name) {
			continue
		}
		t, keys := toolKeys{Profile: p, sync: tree.Fold(p.Tools.SyncKey)}, p.Tools.Keys
		if p.TakesCopies() {
			keys = append(slices.Clip(keys), platform.Key{Name: p.IDKey()}, platform.Key{Name: p.Name + "_url"})
		}
		for _, key := range keys {
			t.posts = append(t.posts, postKey{key, tree.Fold(key.Name)})
		}
		for _, key := range p.Tools.SlugBeside {
			t.slugBeside = append(t.slugBeside, tree.Fold(key))
		}
		prepared.tools = append(prepared.tools, t)
	}
	return prepared
}

// URLOn returns the address that the file gives for its post on the account, if it gives one.
func (m *Meta) URLOn(account, platform string) string {
	return cmp.Or(m.PublishedURLs[account], m.Records[platform])
}

// A Hint is a sign that another tool has published the article. It has to be
// checked against the account: an id may belong to something else entirely.
type Hint struct {
	// Platform is "" for a URL from published_urls.
	Platform string
	// Key is where the hint came from, such as "cuid" or "dev-to-git.json".
	Key           string
	ID, URL, Slug string
}

func (r *reader) readHints(p toolKeys) {
	before := len(r.Hints)
	for _, key := range p.posts {
		for _, value := range r.fields[key.folded] {
			switch text := within(value, "id", "url"); {
			case IsWebURL(text) && !key.IDOnly:
				r.Hints = append(r.Hints, Hint{Platform: p.Name, Key: key.Name, URL: text})
			case number(text) > 0, text != "" && !p.NumericIDs:
				r.Hints = append(r.Hints, Hint{Platform: p.Name, Key: key.Name, ID: text})
			}
		}
	}
	// Any generator may have a slug, so it takes another of the platform's keys.
	present := func(key string) bool { return r.fields[key] != nil }
	if len(r.Hints) > before || slices.ContainsFunc(p.slugBeside, present) {
		r.HintSlug(p.Profile)
	}
}

// HintSlug takes the article's slug for that of its post, if the platform's
// tools name posts so.
func (m *Meta) HintSlug(p *platform.Profile) {
	if hint := (Hint{Platform: p.Name, Key: "slug", Slug: m.Slug}); p.Tools.SlugBeside != nil && m.Slug != "" && !slices.Contains(m.Hints, hint) {
		m.Hints = append(m.Hints, hint)
	}
}

// readOptOut obeys the keys by which other tools keep an article off a platform,
// and reports whether field is one that does. key is its folded key.
func (r *reader) readOptOut(field *tree.Node, key string) bool {
	optsOut := func(k postKey) bool { return k.OptsOut && key == k.folded }
	for _, p := range r.Platforms.tools {
		isSync := p.sync != "" && key == p.sync
		if isSync && !field.Empty() && !r.flag(field) || slices.ContainsFunc(p.posts, optsOut) && field.False() {
			r.override(p.Name, Override{Off: true})
			return true
		}
	}
	return false
}

func (r *reader) readURLs(d *document) {
	_, value := d.findURLs()
	for _, address := range listedURLs(value) {
		r.Hints = append(r.Hints, Hint{Key: urlsKey, URL: address})
	}
	for _, entry := range value.Fields() {
		address := within(entry, "url")
		if address == "" {
			continue
		}
		if r.PublishedURLs == nil {
			r.PublishedURLs = map[string]string{}
		}
		r.PublishedURLs[entry.Key] = address
		// Other tools spell a platform their own way, and what was once in a list
		// is under its host.
		if r.accountName(entry.Key) != entry.Key || strings.Contains(entry.Key, ".") && strings.HasPrefix(entry.Key, hostOf(address)) {
			r.Hints = append(r.Hints, Hint{Key: urlsKey, URL: address})
		}
	}
}

// listedURLs returns the addresses in a published_urls that is not a map.
func listedURLs(value *tree.Node) []string {
	if value.Is(tree.Map) {
		return nil
	}
	var urls []string
	for _, item := range value.Items() {
		for _, word := range strings.Fields(item.String()) {
			urls = append(urls, strings.TrimSuffix(word, ","))
		}
		for _, child := range item.Children {
			if IsWebURL(child.String()) {
				urls = append(urls, child.String())
			}
		}
	}
	return distinct(urls)
}

// IsWebURL reports whether text is a whole http or https address.
func IsWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Hostname() != "" {
		return u.Hostname()
	}
	return "other"
}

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

func (d *document) findURLs() (path []string, value *tree.Node) { return d.find(urlsKey) }

// find returns the value of a key of ours, if there is one, and the path to its map.
func (d *document) find(key string) (path []string, value *tree.Node) {
	if value := d.root.Get(key); value != nil {
		return nil, value
	}
	for _, field := range d.root.Children {
		if isExtension(field) && field.Get(key) != nil {
			return []string{field.Key}, field.Get(key)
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
	if d.format == headers {
		return d.putHeader(path, fields)
	}
	front := d.front()
	for _, field := range fields {
		var err error
		if front, err = tree.Put(d.format, front, d.eol(), path, field); err != nil {
			return nil, err
		}
	}
	return slices.Concat(d.file[:d.start], front, d.file[d.end:]), nil
}

// reopen reads the edited file, and checks that nothing but our key has changed.
func (d *document) reopen(edited []byte) (*document, error) {
	after, problem := open(edited)
	if problem != nil {
		return nil, *problem
	}
	if !bytes.Equal(after.body(), d.body()) || after.hash("", isURLs) != d.hash("", isURLs) {
		return nil, errors.New("another value would change")
	}
	return after, nil
}

// verify checks that the edited file has the changes and no others.
func (d *document) verify(edited []byte, changes []*tree.Node) error {
	after, err := d.reopen(edited)
	if err != nil {
		return err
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
