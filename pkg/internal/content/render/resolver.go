package render

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/tags"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

var dialects = map[generator.Name]normalize.Dialect{
	generator.Hugo:       {Templates: tags.Syntax{Hugo: true}},
	generator.Zola:       {Templates: tags.Syntax{Zola: true}},
	generator.Jekyll:     {Templates: tags.Syntax{Liquid: true}, NestedHTML: true},
	generator.Eleventy:   {Templates: tags.Syntax{Liquid: true, Nunjucks: true}, NestedHTML: true},
	generator.Docusaurus: {JSX: true, NestedHTML: true},
	generator.Next:       {JSX: true, NestedHTML: true},
	generator.Obsidian:   {Obsidian: true, LineBreaks: true},
	// Whatever a repository without a generator holds, it is not meant as text.
	generator.Plain:  {Templates: tags.Syntax{Hugo: true, Liquid: true}, PlatformTags: true},
	generator.Other:  {Templates: tags.Syntax{Hugo: true, Liquid: true}, NestedHTML: true},
	generator.Hexo:   {Templates: tags.Syntax{Hugo: true, Liquid: true}, NestedHTML: true},
	generator.MkDocs: {Templates: tags.Syntax{Hugo: true, Liquid: true}, NestedHTML: true},
	generator.Quarto: {Templates: tags.Syntax{Hugo: true, Liquid: true}, NestedHTML: true},
}

// A resolver is the normalize.Site of one article.
type resolver struct {
	site     *site.Site
	entry    *site.Entry
	platform *platform.Profile // that gets the images
	options  Options
	files    map[string]imageFile
	uses     []string

	rawURL        func() string
	front, config func() *tree.Node
}

func newResolver(s *site.Site, e *site.Entry, p *platform.Profile, o Options) *resolver {
	r := &resolver{site: s, entry: e, platform: p, options: o, files: map[string]imageFile{}, rawURL: func() string { return "" }}
	if o.RawURL != nil {
		r.rawURL = sync.OnceValue(o.RawURL)
	}
	r.front, r.config = sync.OnceValue(r.readFront), sync.OnceValue(r.readConfig)
	return r
}

// input returns the article, with the markup kept of the platforms that keeps picks.
func (r *resolver) input(keeps func(*platform.Profile) bool) (normalize.Input, error) {
	body, firstLine, err := r.site.Body(r.entry)
	dialect, native := dialects[r.entry.Generator], r.entry.Native
	if native != nil {
		dialect = syntaxOf(native).Dialect
	}
	if strings.EqualFold(path.Ext(r.entry.Path), ".mdx") {
		dialect, native = normalize.Dialect{JSX: true, MDX: true, NestedHTML: true}, nil
	}
	if dialect.Templates.Liquid && strings.Contains(body, "{") && r.optsOutOfLiquid() {
		dialect.Templates = tags.Syntax{}
	}
	dialect.Generated = true
	return normalize.Input{
		Body: body, FirstLine: firstLine, Titles: []string{r.entry.Title},
		Dialect: dialect, Components: r.options.Components, Site: r,
		Syntaxes: readings(r.entry.Platforms, keeps, r.entry.Native, r.platform), Native: native != nil && keeps(native),
	}, err
}

func (r *resolver) optsOutOfLiquid() bool {
	engine := r.front().Get("templateEngineOverride")
	return r.front().Get("render_with_liquid").False() || engine.False() || engine.String() == "md"
}

// readFront and readConfig return nil for what cannot be read. The site reports
// that, and here it only leaves variables without a value.
func (r *resolver) readFront() *tree.Node {
	file, _ := fs.ReadFile(r.site.Files(), r.entry.Path)
	return article.Parse(file, article.Context{}).Front
}

func (r *resolver) readConfig() *tree.Node {
	name := path.Join(r.entry.Root, "_config.yml")
	if !slices.Contains(r.site.ConfigFiles(), name) {
		return nil
	}
	file, _ := fs.ReadFile(r.site.Files(), name)
	config, _ := tree.Parse(tree.YAML, file)
	return config
}

// Variable knows the site's address, Jekyll's configuration and the article's
// front matter.
func (r *resolver) Variable(name string) (string, bool) {
	origin, base := splitOrigin(r.entry.SiteURL)
	switch name {
	case "site.url":
		return origin, true
	case "site.baseurl":
		return base, true
	case "site.github.url":
		return r.entry.SiteURL, true
	case "page.url":
		return strings.TrimPrefix(r.entry.URL, r.entry.SiteURL), r.entry.URL != ""
	}
	values := r.front
	key, isSite := strings.CutPrefix(name, "site.")
	if isSite {
		values = r.config
	} else if key = strings.TrimPrefix(name, "page."); key == name && r.entry.Generator == generator.Jekyll {
		return "", false
	}
	value := values().Get(strings.Split(key, ".")...)
	return value.String(), value.Is(tree.Scalar)
}

// maxListing is the size of the largest file that is shown as code.
const maxListing = 1 << 20

func (r *resolver) File(ref string) (string, *post.Problem) {
	r.uses = append(r.uses, usesFile+ref)
	asset, ok := r.site.Asset(r.entry, ref)
	if !ok {
		return "", post.Warningf("the file %q is not in the repository, so it is left out; commit it, or correct the path", ref)
	}
	if info, err := fs.Stat(r.site.Files(), asset.Path); err == nil && info.Size() > maxListing {
		return "", post.Warningf("the file %s is larger than 1 MiB, so it is left out; link to it instead", asset.Path)
	}
	text, err := fs.ReadFile(r.site.Files(), asset.Path)
	if err != nil || !utf8.Valid(text) {
		return "", post.Warningf("the file %s cannot be read as text, so it is left out; link to it instead", asset.Path)
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n"), nil
}

// splitOrigin parts a site's address into its scheme and host, and its base path.
func splitOrigin(address string) (origin, base string) {
	u, err := url.Parse(address)
	if err != nil {
		return address, ""
	}
	return strings.TrimSuffix(address, u.EscapedPath()), u.EscapedPath()
}

// readings returns what becomes of each platform's markup: it is translated,
// unless keeps says otherwise. Authors use it in any file, so that of a known
// platform counts even if they have no account there.
func readings(known platform.List, keeps func(*platform.Profile) bool, first ...*platform.Profile) []normalize.Reading {
	var readings []normalize.Reading
	seen := map[string]bool{}
	for _, p := range slices.Concat(first, known) {
		if p != nil && !seen[p.Name] {
			seen[p.Name] = true
			readings = append(readings, normalize.Reading{Syntax: syntaxOf(p), Kept: keeps(p)})
		}
	}
	return readings
}

func only(p *platform.Profile) func(*platform.Profile) bool {
	return func(other *platform.Profile) bool { return other.Name == p.Name }
}

// hasOnlyMarks says what a summary keeps, and so does not show. Tags enclose the
// author's words, and marks hold none.
func hasOnlyMarks(p *platform.Profile) bool { return syntaxOf(p).Tag == nil }

func syntaxOf(p *platform.Profile) normalize.Syntax {
	if p == nil || !p.TakesArticles() {
		return normalize.Syntax{}
	}
	return p.Articles.Syntax
}

func (r *resolver) URL() string { return cmp.Or(r.entry.URL, r.entry.Canonical) }

func (r *resolver) Page(ref string) (string, bool) {
	r.uses = append(r.uses, usesPage+ref)
	return r.site.Resolve(r.entry, ref)
}

func (r *resolver) Link(ref string) (string, *post.Problem) {
	if normalize.IsMedia(ref) {
		ref = r.entry.Media(ref)
	}
	if remote.MatchString(ref) {
		return ref, nil
	}
	name, suffix := plain.CutQuery(ref)
	extension := strings.ToLower(path.Ext(name))
	isSource := slices.Contains([]string{".md", ".mdx", ".markdown"}, extension) || strings.HasPrefix(name, "@/")
	if isSource || r.entry.Generator == generator.Obsidian || r.entry.SiteURL == "" {
		if address, ok := r.Page(name); ok {
			return address + suffix, nil
		}
	}
	if asset, ok := r.site.Asset(r.entry, name); ok && !isSource && extension != ".html" {
		if address := r.publicCopy(asset); address != "" {
			return address + suffix, nil
		}
	}
	switch address := r.onSite(ref); {
	case isSource && r.site.IsUnrouted(r.entry, name):
		return "", post.Warningf("the address of %q is known only when the site is built, so the link to it becomes plain text; link to its address", name)
	case isSource:
		return "", post.Warningf("%q is not a published page, so the link to it becomes plain text; publish that page, or link to its address", name)
	case strings.HasPrefix(ref, "www."):
		return "https://" + ref, nil
	case address != "":
		return address, nil
	case syntaxOf(r.entry.Native).Origin != "" && strings.HasPrefix(ref, "/"):
		return syntaxOf(r.entry.Native).Origin + ref, nil
	}
	return "", post.Warningf("the link to %q is relative and there is no site, so it becomes plain text; write the whole address, or set site-url", ref)
}

// onSite returns the address that a browser on the article's page makes of ref,
// or "".
func (r *resolver) onSite(ref string) string {
	e := r.entry
	if !strings.HasPrefix(ref, "/") {
		return resolve(e.URL, ref)
	}
	// These generators put the base path before a link from the root.
	_, base := splitOrigin(e.SiteURL)
	if slices.Contains([]generator.Name{generator.Docusaurus, generator.Gatsby, generator.Next, generator.Obsidian}, e.Generator) && !strings.HasPrefix(ref+"/", base+"/") {
		ref = base + ref
	}
	return resolve(e.SiteURL, ref)
}

// resolve returns ref from base, or "" if base is no address.
func resolve(base, ref string) string {
	from, err := url.Parse(base)
	if err != nil || from.Host == "" {
		return ""
	}
	to, err := url.Parse(ref)
	if err != nil { // A browser takes a stray percent sign or colon as part of the path.
		name, suffix := plain.CutQuery(ref)
		return from.ResolveReference(&url.URL{Path: name}).String() + suffix
	}
	return from.ResolveReference(to).String()
}

// publicCopy returns where anyone can fetch a file of the repository, or "".
func (r *resolver) publicCopy(asset site.Asset) string {
	if asset.URL != "" || r.rawURL() == "" {
		return asset.URL
	}
	return strings.TrimSuffix(r.rawURL(), "/") + "/" + escapePath(asset.Path)
}

func escapePath(name string) string { return (&url.URL{Path: "/" + name}).EscapedPath()[len("/"):] }

// A webPage is the normalize.Site of a text that has an address and no repository.
type webPage struct{ url, base string }

func (p webPage) URL() string                  { return p.url }
func (webPage) Page(string) (string, bool)     { return "", false }
func (webPage) Variable(string) (string, bool) { return "", false }

func (p webPage) Link(ref string) (string, *post.Problem) {
	if address := resolve(cmp.Or(p.base, p.url), ref); address != "" {
		return address, nil
	}
	return "", post.Warningf("%q is relative, so it is left out; write the whole address", ref)
}

func (p webPage) Image(ref string) (post.Image, *post.Problem) {
	if remote.MatchString(ref) {
		return post.Image{URL: plain.WithScheme(ref)}, nil
	}
	address, problem := p.Link(ref)
	// On GitHub, /blob/ is a page about the file, and /raw/ the file.
	return post.Image{URL: strings.Replace(address, "/blob/", "/raw/", 1)}, problem
}

func (webPage) File(ref string) (string, *post.Problem) {
	return "", post.Warningf("%q is not at hand, so it is left out", ref)
}
