package generator

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Sites name their time zones, and the Action's image has no database of them.

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A Project is one generator's site within the repository.
type Project struct {
	conventions
	dialect dialect
	repo    *Repository
	// Root is the site's folder, "." at the top.
	Root string
	// url is the site's address as its own files give it, and base a path that
	// the generator adds to any address.
	url, base string
	location  *time.Location
	// blogSections are the folders that the configuration says are the blog.
	blogSections []string
	// postFolders hold all of the posts, where the configuration says so.
	postFolders []string
	// languages are the codes that may end a file's name.
	languages map[string]bool
	// fault is why the configuration could not be read.
	fault error
}

// A dialect is what one generator does differently from the others.
type dialect interface {
	// defaults returns the maps from which a page inherits, the most specific last.
	defaults(p *Page) []*tree.Node
	// adjust applies the generator's own rules to a page that has been read.
	adjust(p *Page)
	// ownRoute returns the address that the page's front matter fixes, or "".
	ownRoute(p *Page) string
	// route returns the page's address from the site's URL, without escapes.
	route(p *Page) (string, error)
	// slugify makes a file or folder name into part of an address.
	slugify(name string) string
}

// coded is the dialect of a generator whose routes are code, and the base of
// the others.
type coded struct{}

func (coded) defaults(*Page) []*tree.Node { return nil }
func (coded) adjust(*Page)                {}
func (coded) ownRoute(*Page) string       { return "" }
func (coded) route(*Page) (string, error) { return "", ErrNoPattern }
func (coded) slugify(name string) string  { return name }

// inheritedKeys are those that a site may set for many pages at once. Titles,
// tags and covers are not: there they are the site's, and not the article's.
var inheritedKeys = set("draft", "published", "unlisted", "hidden", "private", "build", "_build", "expirydate", "categories", "category", "lang", "omni_publish", "eleventyexcludefromcollections")

func inheritable(defaults []*tree.Node) []*tree.Node {
	values := slices.Concat(each(defaults, (*tree.Node).Fields)...)
	return slices.DeleteFunc(values, func(field *tree.Node) bool { return !inheritedKeys[strings.ToLower(field.Key)] })
}

// holds returns what data files say to keep a page back, and nothing else of theirs.
func holds(data []*listing.Config) []*tree.Node {
	return each(data, func(file *listing.Config) *tree.Node {
		return &tree.Node{Kind: tree.Map, Children: slices.DeleteFunc(slices.Clone(file.Data.Fields()), func(field *tree.Node) bool {
			return field.Key != "draft" && field.Key != "omni_publish"
		})}
	})
}

func (r *Repository) newProject(g Name, root string) *Project {
	p := &Project{conventions: r.conventions(g), dialect: permalinkKey, repo: r, Root: root}
	p.content, p.static = p.paths(p.content...), p.paths(p.static...)
	for _, layout := range r.layouts {
		p.config(manifestPath(root, layout)) // Without its ids, articles would be posted again.
	}
	if p.configure != nil {
		p.dialect = p.configure(p)
	}
	if p.url == "" && p.HasSite() {
		p.url = p.customDomain()
	}
	return p
}

// paths turns paths from the site's root into paths from the repository's.
func (p *Project) paths(names ...string) []string {
	return each(names, func(name string) string { return path.Join(p.Root, name) })
}

// config reads one of the site's files, and remembers if it is broken.
func (p *Project) config(name string) *listing.Config {
	c := p.repo.Config(name)
	p.fault = cmp.Or(p.fault, c.Err)
	return c
}

var lineComment = regexp.MustCompile(`(?m)(^|\s)//.*`)

// script returns the configuration less its comments, where it is code.
func (p *Project) script() string {
	return lineComment.ReplaceAllString(p.config(p.repo.First(p.Root, p.markers...)).Text, "")
}

func (p *Project) setLocation(name string) {
	if location, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
		p.location = location
	}
}

// setURL takes an address from the configuration, unless it is one that only
// works on the author's computer.
func (p *Project) setURL(text string) {
	p.url = SiteAddress(text)
	if u, _ := url.Parse(p.url); u.Hostname() == "localhost" || u.Hostname() == "0.0.0.0" || u.Host == "127.0.0.1:4000" {
		p.url = ""
	}
}

// sampleURL is what Hexo's and Quarto's new sites have for an address.
var sampleURL = regexp.MustCompile(`^(?:http://example\.com|http://yoursite\.com|https://your-website-url\.example\.com)(?:/|$)`)

// setURLUnlessHosted is setURL for a generator whose address only goes into feeds
// and is often left as it came, so that a custom domain is better evidence.
func (p *Project) setURLUnlessHosted(text string) {
	if p.customDomain() == "" && !sampleURL.MatchString(text) {
		p.setURL(text)
	}
}

// customDomain returns the address that GitHub Pages serves the site at.
func (p *Project) customDomain() string {
	for _, dir := range slices.Concat(p.static, []string{p.Root}, p.content) {
		if words := strings.Fields(p.repo.Config(path.Join(dir, "CNAME")).Text); len(words) > 0 {
			return SiteAddress(words[0])
		}
	}
	return ""
}

// Address returns the site's address under the settings site-url and permalink.
func (p *Project) Address(given, permalink string) string {
	address := cmp.Or(given, p.url)
	if address == None || address == "" {
		return ""
	}
	if u, _ := url.Parse(address); u.Path == "" && p.base != "" && !p.beginsWithBase(permalink) {
		return strings.TrimRight(Join(address, p.base), "/")
	}
	return address
}

// beginsWithBase reports a pattern into which the user has written the base path
// of a generator whose routes are code.
func (p *Project) beginsWithBase(pattern string) bool {
	return (p.Generator == Astro || p.Generator == Next) && strings.HasPrefix(path.Join("/", pattern), path.Join("/", p.base)+"/")
}

// SiteAddress returns a site's address without its final slash, or "" if text
// is not one. A bare host name is taken to be https.
func SiteAddress(text string) string {
	text = strings.TrimRight(strings.TrimPrefix(text, "//"), "/")
	if host, _, _ := strings.Cut(text, "/"); !strings.Contains(text, "://") && strings.Contains(strings.Trim(host, "."), ".") {
		text = "https://" + text
	}
	if u, _ := url.Parse(text); !article.IsWebURL(text) || strings.ContainsAny(text, " ?#{}<>$") || u.User != nil {
		return ""
	}
	return text
}

// holds reports whether file is in the site's folder, or in content outside it.
func (p *Project) holds(file string) bool {
	return listing.Inside(p.Root, file) || slices.ContainsFunc(p.content, func(dir string) bool { return listing.Inside(dir, file) })
}

var nextBase = regexp.MustCompile(`\bbasePath\s*:\s*["'](/[\w./-]+)["']\s*[,}\n]`)

// literal returns the string that a configuration's code gives to a key, or "".
func literal(script string, key *regexp.Regexp) string {
	if match := key.FindStringSubmatch(script); match != nil {
		return match[1]
	}
	return ""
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
