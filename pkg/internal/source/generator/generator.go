// Package generator knows how each site generator lays out, names and addresses
// its pages, and finds out which one a repository uses.
package generator

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// A Name says what builds a site, or else which platform's Markdown a repository holds.
type Name string

// The generators. Other is one whose conventions are not known, and Plain is a
// repository in which none was detected.
const (
	Plain      Name = "plain"
	Hugo       Name = "hugo"
	Jekyll     Name = "jekyll"
	Zola       Name = "zola"
	Astro      Name = "astro"
	Eleventy   Name = "eleventy"
	Docusaurus Name = "docusaurus"
	Gatsby     Name = "gatsby"
	Next       Name = "next"
	Obsidian   Name = "obsidian"
	Hexo       Name = "hexo"
	MkDocs     Name = "mkdocs"
	Quarto     Name = "quarto"
	Other      Name = "other"
)

// None says, as a setting, that there is no such thing.
const None = "none"

// conventions are how a generator lays a site out.
type conventions struct {
	Generator Name
	// aliases are its other names in the settings.
	aliases []string
	// Native is set for the layout of a platform.
	Native *platform.Profile
	// markers are file names, and packages are dependencies in package.json,
	// that give the generator away.
	markers, packages []string
	// configure reads a site's configuration. Without it only permalink keys give addresses.
	configure func(*Project) dialect
	// dataFiles returns the files that may bear on a page, the most specific last.
	dataFiles func(*Place) []string
	// top are the folders that lie directly in a site's root.
	top map[string]bool
	// content lists where pages may live, the most specific first.
	content []string
	// static lists the folders that are served as they are.
	static []string
}

// HasSite reports whether the articles have a home of their own.
func (c conventions) HasSite() bool { return c.Generator != Plain && c.Native == nil }

func scripts(stems ...string) []string {
	return fileNames(stems, ".js", ".mjs", ".cjs", ".ts", ".mts")
}

func configs(stems ...string) []string { return fileNames(stems, ".toml", ".yaml", ".yml", ".json") }

// fileNames returns each stem with each ending.
func fileNames(stems []string, endings ...string) []string {
	var names []string
	for _, stem := range stems {
		for _, ending := range endings {
			names = append(names, stem+ending)
		}
	}
	return names
}

var (
	siteGenerators = []conventions{{
		Generator: Hugo, markers: configs("hugo"), configure: newHugo, dataFiles: sectionFiles,
		top: set("content"), content: []string{"content"}, static: []string{"static"},
	}, {
		Generator: Zola, markers: []string{"zola.toml"}, configure: newZola, dataFiles: sectionFiles,
		top: set("content"), content: []string{"content"}, static: []string{"static"},
	}, {
		Generator: Astro, markers: scripts("astro.config"), packages: []string{"astro"}, configure: newAstro,
		top: set("src"), content: []string{"src/content", "src/data", "src/pages", "src", "content"}, static: []string{"public"},
	}, {
		Generator: Eleventy, aliases: []string{"11ty"}, markers: scripts("eleventy.config", ".eleventy"), packages: []string{"@11ty/eleventy"}, configure: newEleventy,
		dataFiles: eleventyDataFiles, top: set("src", "content"), content: []string{"src", "content"}, static: []string{"public", "static"},
	}, {
		Generator: Docusaurus, markers: scripts("docusaurus.config"), packages: []string{"@docusaurus/core", "docusaurus"}, configure: newDocusaurus,
		top: set("blog", "docs", "i18n"), static: []string{"static"},
	}, {
		Generator: Gatsby, markers: scripts("gatsby-config"), packages: []string{"gatsby"}, configure: newGatsby,
		top: set("src", "content"), content: []string{"content", "src/pages", "src/content", "src"}, static: []string{"static"},
	}, {
		Generator: Next, aliases: []string{"nextjs"}, markers: scripts("next.config"), packages: []string{"next"}, configure: newNext,
		top:     set("src", "content", "data", "app", "pages", "public", "_posts"),
		content: []string{"content", "data", "src/content", "src/app", "src/pages", "app", "pages", "public"}, static: []string{"public"},
	}, {
		Generator: Obsidian, aliases: []string{"quartz"}, markers: append(scripts("quartz.config"), "quartz.config.yaml"), configure: newObsidian,
		top: set("content"), content: []string{"content"},
	}, {
		Generator: Jekyll, markers: []string{"_config.yml", "_config.yaml", "_config.toml"}, configure: newJekyll,
		top: set("_posts", "_drafts"),
	}}
	// lastGenerators give way to a platform's layout in the same folder.
	lastGenerators = []conventions{{
		Generator: Hexo, packages: []string{"hexo"}, configure: newHexo, top: set("source"), static: usualStatic,
	}, {
		Generator: MkDocs, markers: fileNames([]string{"mkdocs"}, ".yml", ".yaml"), configure: newMkDocs, dataFiles: mkdocsDataFiles,
		top: set("docs"), content: usualContent,
	}, {
		Generator: Quarto, markers: fileNames([]string{"_quarto"}, ".yml", ".yaml"), configure: newQuarto, dataFiles: quartoDataFiles,
		content: usualContent,
	}, {
		Generator: Other, content: usualContent, static: usualStatic,
		markers:  append(scripts("nuxt.config", "svelte.config", "gridsome.config"), ".vitepress", ".vuepress", "pelicanconf.py", "bridgetown.config.yml"),
		packages: []string{"nuxt", "@sveltejs/kit", "gridsome", "metalsmith"},
	}}
	usualContent = []string{"source", "content", "src/content", "src/routes", "src"}
	usualStatic  = []string{"static", "public"}
	noGenerator  = conventions{Generator: Plain, aliases: []string{None}, content: []string{"content"}}
)

// generators returns the values of the generator setting, in the order of detection.
func generators(platforms platform.List) []conventions {
	var detected, named []conventions
	for _, p := range platforms.Where(hasLayout) {
		c := conventions{Generator: Name(p.Name), Native: p, aliases: p.Layout.Aliases, packages: p.Layout.Packages, content: []string{"content"}}
		if file := p.Layout.Manifest.File; file != "" {
			c.markers = []string{file}
		}
		if len(c.markers)+len(c.packages) > 0 {
			detected = append(detected, c)
		} else {
			named = append(named, c)
		}
	}
	return slices.Concat(siteGenerators, detected, lastGenerators, append(named, noGenerator))
}

func hasLayout(p *platform.Profile) bool { return p.Layout != nil }

// Names returns the values of the generator setting.
func Names(platforms platform.List) []string {
	return each(generators(platforms), func(c conventions) string { return string(c.Generator) })
}

// Markers returns the names of the files that a site has at its top.
func Markers(platforms platform.List) []string {
	markers := append(configs("config"), ".obsidian")
	for _, c := range generators(platforms) {
		markers = append(markers, c.markers...)
	}
	return markers
}

// Parse reads the generator setting.
func Parse(given string, platforms platform.List) (Name, error) {
	name := tree.Fold(given)
	for _, c := range generators(platforms) {
		if string(c.Generator) == name || slices.Contains(c.aliases, name) {
			return c.Generator, nil
		}
	}
	return "", suggest.Unknown("generator", given, Names(platforms))
}

func set(words ...string) map[string]bool {
	s := make(map[string]bool, len(words))
	for _, word := range words {
		s[word] = true
	}
	return s
}

// each returns what convert makes of each item.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// texts returns the items of a list, or else the one value.
func texts(n *tree.Node) []string { return each(n.Items(), (*tree.Node).String) }

// A Repository is a listing of files, and the sites among them.
type Repository struct {
	*listing.Listing
	generators []conventions
	// layouts are the platforms that have a format of their own.
	layouts  platform.List
	projects []*Project
	// assumed are the sites that have no configuration in the repository.
	assumed map[projectKey]*Project
	// listed holds what the platforms' manifests say, by article.
	listed map[string][]article.Hint
}

type projectKey struct {
	generator Name
	root      string
}

// Detect scans the files, and finds the sites among them.
func Detect(files *listing.Listing, platforms platform.List) (*Repository, error) {
	r := &Repository{
		Listing: files, generators: generators(platforms), layouts: platforms.Where(hasLayout),
		assumed: map[projectKey]*Project{}, listed: map[string][]article.Hint{},
	}
	markers := append(Markers(platforms), "config", "package.json", "Gemfile")
	roots, err := files.Scan(set(markers...))
	// Folders come before the folders inside them.
	for _, dir := range slices.DeleteFunc(roots, hasForeign) {
		r.readManifests(dir)
		if g := r.generatorIn(dir); g != "" {
			r.projects = append(r.projects, r.newProject(g, dir))
		}
	}
	return r, err
}

// generatorIn returns the generator of the site whose root is dir, or "".
func (r *Repository) generatorIn(dir string) Name {
	dependencies := r.Config(path.Join(dir, "package.json")).Data
	depends := func(name string) bool {
		return dependencies.Get("dependencies", name) != nil || dependencies.Get("devDependencies", name) != nil
	}
	for _, c := range r.generators {
		// Hexo names its configuration as Jekyll does.
		if r.First(dir, c.markers...) != "" && (c.Generator != Jekyll || !depends("hexo")) {
			return c.Generator
		}
	}
	if g := r.generatorOfConfig(dir); g != "" {
		return g
	}
	if i := slices.IndexFunc(r.generators, func(c conventions) bool { return slices.ContainsFunc(c.packages, depends) }); i >= 0 {
		return r.generators[i].Generator
	}
	if gems := r.Config(path.Join(dir, "Gemfile")).Text; strings.Contains(gems, "jekyll") || strings.Contains(gems, "github-pages") {
		return Jekyll
	}
	// People also open a generator's content as a vault, to write in.
	if r.IsDir(path.Join(dir, ".obsidian")) && r.projectAround(dir+"/") == nil {
		return Obsidian
	}
	return ""
}

// generatorOfConfig tells Hugo's and Zola's config.toml from each other, and
// from that of any other program.
func (r *Repository) generatorOfConfig(dir string) Name {
	if r.First(path.Join(dir, "config/_default"), configs("hugo", "config")...) != "" {
		return Hugo
	}
	name := r.First(dir, configs("config")...)
	if name == "" {
		return ""
	}
	text := strings.ToLower(r.Config(name).Text)
	switch {
	case !r.IsDir(path.Join(dir, "content")) && !strings.Contains(text, "contentdir"):
		return ""
	case r.Config(name).Data.Get("baseURL") != nil:
		return Hugo
	case path.Ext(name) == ".toml" && strings.Contains(text, "base_url"):
		return Zola
	case strings.Contains(text, "baseurl") || r.First(dir, "archetypes", "layouts", "themes") != "":
		return Hugo
	}
	return ""
}

// projectAround returns the innermost site that holds file, or nil.
func (r *Repository) projectAround(file string) *Project {
	for _, p := range slices.Backward(r.projects) {
		if p.holds(file) {
			return p
		}
	}
	return nil
}

// Locate returns a file's place in its site. g is the generator that the user
// named, or "". It is not safe for concurrent use.
func (r *Repository) Locate(file string, g Name) *Place {
	around := r.projectAround(file)
	if around != nil && (g == "" || g == around.Generator) {
		return around.locate(file)
	}
	key := projectKey{generator: cmp.Or(g, Plain)}
	if around != nil {
		key.root = around.Root
	} else {
		// The likely root is above the first folder that lies directly in one.
		dirs, top := listing.Folders(file), r.conventions(key.generator).top
		depth := slices.IndexFunc(dirs, func(dir string) bool { return top[dir] })
		key.root = path.Join(".", path.Join(dirs[:max(depth, 0)]...))
	}
	if r.assumed[key] == nil {
		r.assumed[key] = r.newProject(key.generator, key.root)
	}
	return r.assumed[key].locate(file)
}

func (r *Repository) conventions(g Name) conventions {
	return r.generators[slices.IndexFunc(r.generators, func(c conventions) bool { return c.Generator == g })]
}

// readManifests notes the ids that other tools keep in dir, outside the articles.
func (r *Repository) readManifests(dir string) {
	for _, p := range r.layouts {
		m := p.Layout.Manifest
		for _, item := range r.Config(manifestPath(dir, p)).Data.Items() {
			file := path.Join(dir, item.Get(m.PathKey).String())
			r.listed[file] = slices.DeleteFunc(r.listed[file], func(h article.Hint) bool { return h.Platform == p.Name })
			if id := item.Get(m.IDKey).String(); id != "" {
				r.listed[file] = append(r.listed[file], article.Hint{Platform: p.Name, Key: m.File, ID: id})
			}
		}
	}
}

// manifestPath returns the path of the platform's manifest in dir. For a platform
// that has none it is the folder's own, which reads as an empty file.
func manifestPath(dir string, p *platform.Profile) string {
	return path.Join(dir, p.Layout.Manifest.File)
}
