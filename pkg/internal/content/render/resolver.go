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
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A resolver is the normalize.Site of one article.
type resolver struct {
	site     *site.Site
	entry    *site.Entry
	platform *platform.Profile // that gets the images
	options  Options
	files    map[string]imageFile
	uses     []string
	hotlinks []string

	rawURL                   func() string
	front, config, variables func() *tree.Node
	metadata                 func() []*tree.Node
}

func newResolver(s *site.Site, e *site.Entry, p *platform.Profile, o Options) *resolver {
	r := &resolver{site: s, entry: e, platform: p, options: o, files: map[string]imageFile{}, rawURL: func() string { return "" }}
	if o.RawURL != nil {
		r.rawURL = sync.OnceValue(o.RawURL)
	}
	r.front, r.config, r.metadata = sync.OnceValue(r.readFront), sync.OnceValue(r.readConfig), sync.OnceValue(r.readMetadata)
	r.variables = sync.OnceValue(func() *tree.Node { return r.data("/_variables.yml") })
	return r
}

// input returns the article, with the markup kept of the platforms that keeps picks.
func (r *resolver) input(keeps func(*platform.Profile) bool) (normalize.Input, error) {
	body, firstLine, err := r.site.Body(r.entry)
	dialect, native := r.dialect(), r.entry.Native
	return normalize.Input{
		Body: body, FirstLine: firstLine, Titles: []string{r.entry.Title},
		Dialect: dialect, Components: r.options.Components, Site: byName{r},
		Syntaxes: readings(r.entry.Platforms, keeps, r.entry.Native, r.platform), Native: native != nil && !dialect.MDX && keeps(native),
	}, err
}

// read returns nothing for a file that cannot be read. The site reports that, and
// here it only leaves variables without a value.
func (r *resolver) read(name string) []byte {
	file, _ := fs.ReadFile(r.site.Files(), name)
	return file
}

func (r *resolver) readFront() *tree.Node {
	return article.Parse(r.read(r.entry.Path), article.Context{}).Front
}

func (r *resolver) readConfig() *tree.Node {
	for _, name := range []string{"_config.yml", "_quarto.yml", "mkdocs.yml"} {
		if name = path.Join(r.entry.Root, name); slices.Contains(r.site.ConfigFiles(), name) {
			config, _ := tree.Parse(tree.YAML, r.read(name))
			return config
		}
	}
	return nil
}

// data returns a YAML file that the article depends on, or nil.
func (r *resolver) data(ref string) *tree.Node {
	text, _ := r.File(ref)
	data, _ := tree.Parse(tree.YAML, []byte(text))
	return data
}

// readMetadata returns what a page's variables come from, the most specific first.
// Quarto has defaults for them in each folder above it.
func (r *resolver) readMetadata() []*tree.Node {
	layers := []*tree.Node{r.front()}
	if r.entry.Generator != generator.Quarto {
		return layers
	}
	for dir, up := path.Dir(r.entry.Path), "./"; dir != path.Clean(r.entry.Root) && dir != "."; dir, up = path.Dir(dir), up+"../" {
		layers = append(layers, r.data(up+"_metadata.yml"))
	}
	return append(layers, r.config())
}

// Variable knows the site's address, its configuration and the article's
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
	var layers []*tree.Node
	keys := strings.Split(name, ".")
	switch g := r.entry.Generator; {
	case keys[0] == "site", keys[0] == "config":
		keys, layers = keys[1:], []*tree.Node{r.config()}
	case keys[0] == "var" && g == generator.Quarto:
		keys, layers = keys[1:], []*tree.Node{r.variables()}
	case keys[0] == "page":
		keys, layers = keys[1:], r.metadata()
	case g != generator.Jekyll:
		layers = []*tree.Node{r.front(), r.config().Get("extra")}
	}
	for _, layer := range layers {
		if value := layer.Get(keys...); value.Is(tree.Scalar) {
			return value.String(), true
		}
	}
	return "", false
}

// snippet returns the reference for a file that MkDocs looks for from the site's
// root, or from the folders that its configuration lists.
func (r *resolver) snippet(ref string) string {
	bases := []string{"."}
	for _, extension := range r.config().Get("markdown_extensions").Items() {
		for _, base := range extension.Get("pymdownx.snippets", "base_path").Items() {
			bases = append(bases, base.String())
		}
	}
	for _, base := range bases {
		if _, ok := r.site.Asset(r.entry, path.Join("/", base, ref)); ok {
			return path.Join("/", base, ref)
		}
	}
	return ref
}

// maxListing is the size of the largest file that is shown as code.
const maxListing = 1 << 20

func (r *resolver) File(ref string) (string, *post.Problem) {
	if r.entry.Generator == generator.MkDocs {
		ref = r.snippet(ref)
	}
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

func (r *resolver) Title(ref string) string {
	if e := r.site.ByPath(r.site.FindPage(r.entry, ref)); e != nil {
		return e.Title
	}
	return ""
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
	isSource := slices.Contains([]string{".md", ".mdx", ".markdown", ".qmd", ".rmd"}, extension) || strings.HasPrefix(name, "@/")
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
	if slices.Contains([]generator.Name{generator.Docusaurus, generator.Gatsby, generator.Next, generator.Obsidian, generator.Quarto}, e.Generator) && !strings.HasPrefix(ref+"/", base+"/") {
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

// byName finds the images that Eleventy's articles name without a folder, which the
// code of a shortcode adds.
type byName struct{ *resolver }

func (r byName) Image(ref string) (post.Image, *post.Problem) {
	return r.resolver.Image(r.withFolder(ref))
}

func (r *resolver) withFolder(ref string) string {
	if r.entry.Generator != generator.Eleventy || strings.Contains(ref, "/") {
		return ref
	}
	anywhere := *r.entry
	anywhere.Generator = generator.Plain // for which the site searches every folder
	_, isNear := r.site.Asset(r.entry, ref)
	if asset, ok := r.site.Asset(&anywhere, ref); ok && !isNear {
		if served, isPublic := strings.CutPrefix(asset.Path, path.Join(r.entry.Root, "public")+"/"); isPublic {
			ref = "/" + served
		} else {
			ref = strings.TrimPrefix(asset.Path, r.entry.Root+"/")
		}
	}
	return ref
}

// A webPage is the normalize.Site of a text that has an address and no repository.
type webPage struct{ url, base string }

func (p webPage) URL() string                  { return p.url }
func (webPage) Page(string) (string, bool)     { return "", false }
func (webPage) Title(string) string            { return "" }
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
