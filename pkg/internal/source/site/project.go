package site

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
)

// A project is one generator's site within the repository.
type project struct {
	conventions
	dialect
	repo *repository
	root string
	// url is the site's address as its own files give it, and base a path that
	// the generator adds to any address.
	url, base string
	location  *time.Location
	// sections are the folders that the configuration says are the blog.
	sections []string
	// languages are the codes that may end a file's name.
	languages map[string]bool
	// fault is why the configuration could not be read.
	fault error
}

// A dialect is what one generator does differently from the others.
type dialect interface {
	// inherited returns the values that the site gives to a page, the most
	// specific last.
	inherited(p *page) ([]*tree.Node, error)
	// adjust applies the generator's own rules to a page that has been read.
	adjust(p *page)
	// ownRoute returns the address that the page's front matter fixes, or "".
	ownRoute(p *page) string
	// route returns the page's address from the site's URL, without escapes.
	route(p *page) (string, error)
	// slugify makes a file or folder name into part of an address.
	slugify(name string) string
}

// coded is the dialect of a generator whose routes are code, and the base of
// the others.
type coded struct{}

func (coded) inherited(*page) ([]*tree.Node, error) { return nil, nil }
func (coded) adjust(*page)                          {}
func (coded) ownRoute(*page) string                 { return "" }
func (coded) route(*page) (string, error)           { return "", errNoPattern }
func (coded) slugify(name string) string            { return name }

// inheritedKeys are those that a site may set for many pages at once. Titles,
// tags and covers are not: there they are the site's, and not the article's.
var inheritedKeys = set("draft", "published", "unlisted", "hidden", "private", "build", "_build", "expirydate", "categories", "category", "lang", "omni_publish", "eleventyexcludefromcollections")

func inheritable(values *tree.Node) []*tree.Node {
	return slices.DeleteFunc(slices.Clone(values.Fields()), func(field *tree.Node) bool {
		return !inheritedKeys[strings.ToLower(field.Key)]
	})
}

func (r *repository) newProject(g Generator, root string) *project {
	p := &project{conventions: r.generators.conventions(g), repo: r, root: root}
	p.content, p.static = p.paths(p.content), p.paths(p.static)
	for _, layout := range r.layouts {
		p.config(manifestPath(root, layout)) // Without its ids, articles would be posted again.
	}
	switch g {
	case Hugo:
		p.dialect = newHugo(p)
	case Jekyll:
		p.dialect = newJekyll(p)
	case Zola:
		p.dialect = newZola(p)
	case Eleventy:
		p.dialect = newEleventy(p)
	case Docusaurus:
		p.dialect = newDocusaurus(p)
	case Obsidian:
		p.dialect = newObsidian(p)
	case Astro:
		p.dialect, p.base = astro{}, literal(p.script(), astroBase)
	case Gatsby:
		p.dialect = keyed{key: "path"}
	case Next:
		p.dialect, p.base = keyed{key: "permalink"}, literal(p.script(), nextBase)
	default:
		p.dialect = keyed{key: "permalink"}
	}
	if p.url == "" && p.hasSite() {
		p.url = p.customDomain()
	}
	return p
}

// paths turns paths from the site's root into paths from the repository's.
func (p *project) paths(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = path.Join(p.root, name)
	}
	return paths
}

// config reads one of the site's files, and remembers if it is broken.
func (p *project) config(name string) *config {
	c := p.repo.config(name)
	p.fault = cmp.Or(p.fault, c.err)
	return c
}

var lineComment = regexp.MustCompile(`(?m)(^|\s)//.*`)

// script returns the configuration less its comments, where it is code.
func (p *project) script() string {
	return lineComment.ReplaceAllString(p.config(p.repo.first(p.root, p.markers...)).text, "")
}

func (p *project) setLocation(name string) {
	if location, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
		p.location = location
	}
}

// setURL takes an address from the configuration, unless it is one that only
// works on the author's computer.
func (p *project) setURL(text string) {
	p.url = siteAddress(text)
	if u, _ := url.Parse(p.url); u.Hostname() == "localhost" || u.Hostname() == "0.0.0.0" || u.Host == "127.0.0.1:4000" {
		p.url = ""
	}
}

// customDomain returns the address that GitHub Pages serves the site at.
func (p *project) customDomain() string {
	for _, dir := range slices.Concat(p.static, []string{p.root}, p.content) {
		if words := strings.Fields(p.repo.config(path.Join(dir, "CNAME")).text); len(words) > 0 {
			return siteAddress(words[0])
		}
	}
	return ""
}

// siteURL returns the site's address under the source's settings.
func (p *project) siteURL(s *source) string {
	address := cmp.Or(s.SiteURL, p.url)
	if address == None || address == "" {
		return ""
	}
	if u, _ := url.Parse(address); u.Path == "" && p.base != "" && !p.beginsWithBase(s.Permalink) {
		return strings.TrimRight(join(address, p.base), "/")
	}
	return address
}

// beginsWithBase reports a pattern into which the user has written the base path
// of a generator whose routes are code.
func (p *project) beginsWithBase(pattern string) bool {
	return (p.generator == Astro || p.generator == Next) && strings.HasPrefix(path.Join("/", pattern), path.Join("/", p.base)+"/")
}

// siteAddress returns a site's address without its final slash, or "" if text
// is not one. A bare host name is taken to be https.
func siteAddress(text string) string {
	text = strings.TrimRight(strings.TrimPrefix(text, "//"), "/")
	if host, _, _ := strings.Cut(text, "/"); !strings.Contains(text, "://") && strings.Contains(strings.Trim(host, "."), ".") {
		text = "https://" + text
	}
	if !article.IsWebURL(text) || strings.ContainsAny(text, " ?#{}<>$") {
		return ""
	}
	if u, _ := url.Parse(text); u.User != nil {
		return ""
	}
	return text
}

// contentOf returns the folder that file's address is counted from.
func (p *project) contentOf(file string) (dir string, ok bool) {
	for _, dir := range p.content {
		if inside(dir, file) {
			return dir, true
		}
	}
	return p.root, false
}

// projectAround returns the innermost site that holds file, or nil.
func (r *repository) projectAround(file string) *project {
	for _, p := range slices.Backward(r.projects) {
		if _, served := p.contentOf(file); served || inside(p.root, file) {
			return p
		}
	}
	return nil
}

// A projectFinder gives each file its site, making up those that have no
// configuration in the repository.
type projectFinder struct {
	repo    *repository
	assumed map[projectKey]*project
}

type projectKey struct {
	generator Generator
	root      string
}

// find takes the generator that the user named, or "".
func (f projectFinder) find(file string, g Generator) *project {
	around := f.repo.projectAround(file)
	if around != nil && (g == "" || g == around.generator) {
		return around
	}
	key := projectKey{cmp.Or(g, Plain), likelyRoot(file, g)}
	if around != nil {
		key.root = around.root
	}
	if f.assumed[key] == nil {
		f.assumed[key] = f.repo.newProject(key.generator, key.root)
	}
	return f.assumed[key]
}

// topFolders are the folders that lie directly in each generator's root.
var topFolders = map[Generator]map[string]bool{
	Hugo: set("content"), Zola: set("content"), Obsidian: set("content"), Jekyll: set("_posts", "_drafts"),
	Astro: set("src"), Docusaurus: set("blog", "docs", "i18n"), Eleventy: set("src", "content"),
	Gatsby: set("src", "content"), Next: set("src", "content", "data", "app", "pages", "public", "_posts"),
}

func likelyRoot(file string, g Generator) string {
	dirs := folders(file)
	top := slices.IndexFunc(dirs, func(dir string) bool { return topFolders[g][dir] })
	return path.Join(".", path.Join(dirs[:max(top, 0)]...))
}
