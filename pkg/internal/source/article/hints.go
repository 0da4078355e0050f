package article

import (
	"net/url"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// A Hint is a sign that another tool has published the article. It has to be
// checked against the account: an id may belong to something else entirely.
type Hint struct {
	// Platform is "" for a URL from published_urls.
	Platform string
	// Key is where the hint came from, such as "cuid" or "dev-to-git.json".
	Key           string
	ID, URL, Slug string
}

// hintKeys are the keys in which other tools record a post's id or address.
var hintKeys = []struct{ key, platform string }{
	{"id", "devto"}, {"devTo", "devto"}, {"dev_silo_id", "devto"}, {"devto_id", "devto"}, {"devto_url", "devto"},
	{"cuid", "hashnode"}, {"articleId", "hashnode"}, {"hashnode_id", "hashnode"}, {"hashnode_url", "hashnode"},
}

var foldedHintKeys = func() []string {
	keys := make([]string, len(hintKeys))
	for i, hint := range hintKeys {
		keys[i] = tree.Fold(hint.key)
	}
	return keys
}()

func (r *reader) readHints() {
	fromHashnode := r.fields["datepublished"] != nil || r.fields["domain"] != nil
	for i, source := range hintKeys {
		for _, value := range r.fields[foldedHintKeys[i]] {
			hint := Hint{Platform: source.platform, Key: source.key}
			switch text := within(value, "id", "url"); {
			case IsWebURL(text) && source.key != "id":
				hint.URL = text
			case source.platform == "devto" && number(text) > 0, source.platform == "hashnode" && text != "":
				hint.ID = text
			default:
				continue
			}
			r.Hints = append(r.Hints, hint)
			fromHashnode = fromHashnode || source.platform == "hashnode"
		}
	}
	// Any generator may have a slug, so it takes another of Hashnode's keys.
	if fromHashnode && r.Slug != "" {
		r.Hints = append(r.Hints, Hint{Platform: "hashnode", Key: "slug", Slug: r.Slug})
	}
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
		if accountName(entry.Key) != entry.Key || strings.Contains(entry.Key, ".") && strings.HasPrefix(entry.Key, hostOf(address)) {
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
	return appendNew(nil, urls)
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
