package generator

import (
	"path"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

var (
	astroBase = regexp.MustCompile(`\bbase\s*:\s*["'](/?[\w-][\w./-]*)["']\s*[,}\n]`)
	nextBase  = regexp.MustCompile(`\bbasePath\s*:\s*["'](/[\w./-]+)["']\s*[,}\n]`)
)

// literal returns the string that a configuration's code gives to a key, or "".
func literal(script string, key *regexp.Regexp) string {
	if match := key.FindStringSubmatch(script); match != nil {
		return match[1]
	}
	return ""
}

// astro routes Markdown in src/pages by its path, and collections by code.
type astro struct{ coded }

func newAstro(p *Project) dialect {
	p.base = literal(p.script(), astroBase)
	return astro{}
}

func (astro) route(p *Page) (string, error) {
	if !listing.Inside(path.Join(p.project.Root, "src/pages"), p.path) {
		return "", ErrNoPattern
	}
	if p.isHome() {
		return "/", nil
	}
	return p.folder() + p.fullName + "/", nil
}

// slugify makes the id that Astro gives to an entry of a collection.
func (astro) slugify(name string) string {
	return strings.ReplaceAll(strings.ToLower(only(name, " -_")), " ", "-")
}

// keyed is a generator whose routes are code, but whose sites usually let one
// key give a page's whole address.
type keyed struct {
	coded
	key string
}

var permalinkKey = keyed{key: "permalink"}

func newGatsby(*Project) dialect { return keyed{key: "path"} }

func newNext(p *Project) dialect {
	p.base = literal(p.script(), nextBase)
	return permalinkKey
}

func (k keyed) ownRoute(p *Page) string {
	if route := p.text(k.key); strings.HasPrefix(route, "/") && !strings.ContainsAny(route, ":{") {
		return route
	}
	return ""
}
