package match

import (
	"net/url"
	"strings"
	"sync"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A key is one way to look a post up.
type key struct{ by, value string }

type index struct {
	posts map[key][]*platform.Existing
	taken map[key]bool
	// marked are the drafts that bear our marker.
	marked []*platform.Existing
	// bodied are the posts that were listed with a body. The rest are made from them when needed.
	bodied   []*platform.Existing
	bodies   func() *sketch.Index
	wordings func() richtext.Wordings
	// words has each one's Words, with a space at either end.
	words func() []string
}

func newIndex(posts []platform.Existing, taken []platform.Remote) index {
	x := index{posts: map[key][]*platform.Existing{}, taken: map[key]bool{}}
	for _, r := range taken {
		x.taken[key{"id", r.ID}], x.taken[key{"url", Address(r.URL)}] = r.ID != "", r.URL != ""
	}
	for i := range posts {
		p := &posts[i]
		if p.Post.Body != "" {
			x.bodied = append(x.bodied, p)
		}
		if x.isTaken(p) {
			for _, alias := range p.Aliases {
				x.taken[key{"id", alias}] = true
			}
			continue
		}
		if p.Attempt != "" {
			x.marked = append(x.marked, p)
		}
		keys := []key{
			{"id", p.ID}, {"url", Address(p.URL)}, {"slug", p.Post.Slug},
			{"canonical", Address(p.Post.CanonicalURL)}, {"title", Words(p.Post.Title)}, {"text", richtext.Essence(p.Post.Body)},
		}
		for _, alias := range p.Aliases {
			keys = append(keys, key{"id", alias})
		}
		for _, link := range p.Links {
			keys = append(keys, key{"link", Address(link)})
		}
		for _, k := range keys {
			if k.value != "" {
				x.posts[k] = append(x.posts[k], p)
			}
		}
	}
	x.bodies = sync.OnceValue(func() *sketch.Index {
		sketches := make([]*sketch.Sketch, len(x.bodied))
		for i, p := range x.bodied {
			sketches[i] = Sketch(p.Post)
		}
		return sketch.NewIndex(sketches)
	})
	x.wordings = sync.OnceValue(func() richtext.Wordings {
		var texts []string
		for _, p := range x.bodied {
			texts = append(texts, p.Post.Body)
		}
		return richtext.WordingsOf(texts)
	})
	x.words = sync.OnceValue(func() (all []string) {
		for _, p := range x.bodied {
			all = append(all, " "+Words(p.Post.Body+" "+p.Post.Description)+" ")
		}
		return all
	})
	return x
}

func (x index) find(by string, values ...string) []*platform.Existing {
	var found []*platform.Existing
	for _, value := range values {
		found = union(found, x.posts[key{by, value}])
	}
	return found
}

func (x index) findAt(by string, urls ...string) (found []*platform.Existing) {
	for _, u := range urls {
		found = union(found, x.find(by, Address(u)))
	}
	return found
}

func (x index) isTaken(p *platform.Existing) bool {
	return x.taken[key{"id", p.ID}] || x.taken[key{"url", Address(p.URL)}]
}

// Address reduces a URL to what decides which page it is: no scheme, "www.",
// final slash, fragment or tracking parameters.
func Address(raw string) string {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Host == "" {
		return raw
	}
	query := u.Query()
	for name := range query {
		if strings.HasPrefix(name, "utm_") {
			query.Del(name)
		}
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.") + strings.TrimSuffix(u.Path, "/") + "?" + query.Encode()
}

// Words is a title as it survives a platform's rewriting of symbols and spaces.
func Words(title string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '+' && r != '#'
	}), " ")
}

// oneLine is an announcement's text as it survives a trip through HTML.
