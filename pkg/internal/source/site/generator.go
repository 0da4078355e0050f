package site

import (
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// A Generator is what builds a site, or else the platform whose Markdown a
// repository holds.
type Generator string

// The generators. Other is one whose conventions are not known, and Plain is a
// repository in which none was detected.
const (
	Plain      Generator = "plain"
	Hugo       Generator = "hugo"
	Jekyll     Generator = "jekyll"
	Zola       Generator = "zola"
	Astro      Generator = "astro"
	Eleventy   Generator = "eleventy"
	Docusaurus Generator = "docusaurus"
	Gatsby     Generator = "gatsby"
	Next       Generator = "next"
	Obsidian   Generator = "obsidian"
	Other      Generator = "other"
	DevTo      Generator = "devto"
	Hashnode   Generator = "hashnode"
)

// hasSite reports whether the generator's articles have a home of their own.
func (g Generator) hasSite() bool { return g != Plain && g != DevTo && g != Hashnode }

// conventions are how a generator lays a site out.
type conventions struct {
	generator Generator
	// markers are file names, and packages are dependencies in package.json,
	// that give the generator away.
	markers, packages []string
	// content lists where pages may live, the most specific first.
	content []string
	// static lists the folders that are served as they are.
	static []string
}

func scripts(stems ...string) []string {
	var names []string
	for _, stem := range stems {
		for _, extension := range []string{".js", ".mjs", ".cjs", ".ts", ".mts"} {
			names = append(names, stem+extension)
		}
	}
	return names
}

func dataFiles(stems ...string) []string {
	var names []string
	for _, stem := range stems {
		names = append(names, stem+".toml", stem+".yaml", stem+".yml", stem+".json")
	}
	return names
}

// generators is in the order of detection.
var generators = []conventions{
	{Hugo, dataFiles("hugo"), nil, []string{"content"}, []string{"static"}},
	{Zola, []string{"zola.toml"}, nil, []string{"content"}, []string{"static"}},
	{Astro, scripts("astro.config"), []string{"astro"}, []string{"src/content", "src/data", "src/pages", "src", "content"}, []string{"public"}},
	{Eleventy, scripts("eleventy.config", ".eleventy"), []string{"@11ty/eleventy"}, []string{"src", "content"}, []string{"public", "static"}},
	{Docusaurus, scripts("docusaurus.config"), []string{"@docusaurus/core", "docusaurus"}, nil, []string{"static"}},
	{Gatsby, scripts("gatsby-config"), []string{"gatsby"}, []string{"content", "src/pages", "src/content", "src"}, []string{"static"}},
	{Next, scripts("next.config"), []string{"next"}, []string{"content", "data", "src/content", "src/app", "src/pages", "app", "pages", "public"}, []string{"public"}},
	{Obsidian, append(scripts("quartz.config"), "quartz.config.yaml"), nil, []string{"content"}, nil},
	{Jekyll, []string{"_config.yml", "_config.yaml", "_config.toml"}, nil, nil, nil},
	{DevTo, []string{devtoManifest}, []string{"@sinedied/devto-cli", "dev-to-git"}, []string{"content"}, nil},
	{Other, otherMarkers, otherPackages, []string{"source", "content", "src/content", "src/routes", "src"}, []string{"static", "public"}},
	{Hashnode, nil, nil, []string{"content"}, nil},
	{Plain, nil, nil, []string{"content"}, nil},
}

var (
	otherMarkers = append(scripts("nuxt.config", "svelte.config", "gridsome.config"),
		".vitepress", ".vuepress", "mkdocs.yml", "pelicanconf.py", "_quarto.yml", "bridgetown.config.yml")
	otherPackages = []string{"hexo", "nuxt", "@sveltejs/kit", "gridsome", "metalsmith"}
)

func (g Generator) conventions() conventions {
	return generators[slices.IndexFunc(generators, func(c conventions) bool { return c.generator == g })]
}

var otherNames = map[string]Generator{"11ty": Eleventy, "nextjs": Next, "quartz": Obsidian, "forem": DevTo, None: Plain}

// GeneratorNames returns the values of the generator setting.
func GeneratorNames() []string {
	var names []string
	for _, c := range generators {
		names = append(names, string(c.generator))
	}
	return names
}

func parseGenerator(given string) (Generator, error) {
	names := GeneratorNames()
	name := tree.Fold(given)
	if slices.Contains(names, name) {
		return Generator(name), nil
	}
	if g, ok := otherNames[name]; ok {
		return g, nil
	}
	return "", suggest.Unknown("generator", given, names)
}

var markers = func() map[string]bool {
	names := append(dataFiles("config"), "config", "package.json", "Gemfile", ".obsidian")
	for _, c := range generators {
		names = append(names, c.markers...)
	}
	return set(names...)
}()

// isMarker reports whether a folder that holds this name may be a site's root.
func isMarker(name string) bool { return markers[name] }

// detect adds the site whose root is dir, if there is one. Folders come to it
// before the folders inside them.
func (r *repository) detect(dir string) {
	if dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), isForeign) {
		return
	}
	r.readDevtoManifest(dir)
	g := r.generatorIn(dir)
	// People also open a generator's content as a vault, to write in.
	if g == "" && r.isDir(path.Join(dir, ".obsidian")) && r.projectAround(dir+"/") == nil {
		g = Obsidian
	}
	if g != "" {
		r.projects = append(r.projects, r.newProject(g, dir))
	}
}

func (r *repository) generatorIn(dir string) Generator {
	dependencies := r.config(path.Join(dir, "package.json")).data
	depends := func(name string) bool {
		return dependencies.Get("dependencies", name) != nil || dependencies.Get("devDependencies", name) != nil
	}
	for _, c := range generators {
		// Hexo names its configuration as Jekyll does.
		if r.first(dir, c.markers...) != "" && (c.generator != Jekyll || !depends("hexo")) {
			return c.generator
		}
	}
	if g := r.generatorOfConfig(dir); g != "" {
		return g
	}
	for _, c := range generators {
		if slices.ContainsFunc(c.packages, depends) {
			return c.generator
		}
	}
	if gems := r.config(path.Join(dir, "Gemfile")).text; strings.Contains(gems, "jekyll") || strings.Contains(gems, "github-pages") {
		return Jekyll
	}
	return ""
}

// generatorOfConfig tells Hugo's and Zola's config.toml from each other, and
// from that of any other program.
func (r *repository) generatorOfConfig(dir string) Generator {
	if r.first(path.Join(dir, "config/_default"), dataFiles("hugo", "config")...) != "" {
		return Hugo
	}
	name := r.first(dir, dataFiles("config")...)
	if name == "" {
		return ""
	}
	text := strings.ToLower(r.config(name).text)
	switch {
	case !r.isDir(path.Join(dir, "content")) && !strings.Contains(text, "contentdir"):
		return ""
	case r.config(name).data.Get("baseURL") != nil:
		return Hugo
	case path.Ext(name) == ".toml" && strings.Contains(text, "base_url"):
		return Zola
	case strings.Contains(text, "baseurl") || r.first(dir, "archetypes", "layouts", "themes") != "":
		return Hugo
	}
	return ""
}
