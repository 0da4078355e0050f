package site

import (
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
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

// conventions are how a generator lays a site out.
type conventions struct {
	generator Generator
	// aliases are its other names in the settings.
	aliases []string
	// native is set for the layout of a platform.
	native *platform.Profile
	// markers are file names, and packages are dependencies in package.json,
	// that give the generator away.
	markers, packages []string
	// content lists where pages may live, the most specific first.
	content []string
	// static lists the folders that are served as they are.
	static []string
}

// hasSite reports whether the articles have a home of their own.
func (c conventions) hasSite() bool { return c.generator != Plain && c.native == nil }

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

var (
	siteGenerators = []conventions{
		{generator: Hugo, markers: dataFiles("hugo"), content: []string{"content"}, static: []string{"static"}},
		{generator: Zola, markers: []string{"zola.toml"}, content: []string{"content"}, static: []string{"static"}},
		{generator: Astro, markers: scripts("astro.config"), packages: []string{"astro"}, content: []string{"src/content", "src/data", "src/pages", "src", "content"}, static: []string{"public"}},
		{generator: Eleventy, aliases: []string{"11ty"}, markers: scripts("eleventy.config", ".eleventy"), packages: []string{"@11ty/eleventy"}, content: []string{"src", "content"}, static: []string{"public", "static"}},
		{generator: Docusaurus, markers: scripts("docusaurus.config"), packages: []string{"@docusaurus/core", "docusaurus"}, static: []string{"static"}},
		{generator: Gatsby, markers: scripts("gatsby-config"), packages: []string{"gatsby"}, content: []string{"content", "src/pages", "src/content", "src"}, static: []string{"static"}},
		{generator: Next, aliases: []string{"nextjs"}, markers: scripts("next.config"), packages: []string{"next"}, content: []string{"content", "data", "src/content", "src/app", "src/pages", "app", "pages", "public"}, static: []string{"public"}},
		{generator: Obsidian, aliases: []string{"quartz"}, markers: append(scripts("quartz.config"), "quartz.config.yaml"), content: []string{"content"}},
		{generator: Jekyll, markers: []string{"_config.yml", "_config.yaml", "_config.toml"}},
	}
	otherGenerator = conventions{
		generator: Other,
		markers:   append(scripts("nuxt.config", "svelte.config", "gridsome.config"), ".vitepress", ".vuepress", "mkdocs.yml", "pelicanconf.py", "_quarto.yml", "bridgetown.config.yml"),
		packages:  []string{"hexo", "nuxt", "@sveltejs/kit", "gridsome", "metalsmith"},
		content:   []string{"source", "content", "src/content", "src/routes", "src"},
		static:    []string{"static", "public"},
	}
	noGenerator = conventions{generator: Plain, aliases: []string{None}, content: []string{"content"}}
)

// generators are the values of the generator setting, in the order of detection.
type generators []conventions

func generatorsWith(platforms platform.List) generators {
	var detected, named generators
	for _, p := range platforms.Where(hasLayout) {
		if c := layoutOf(p); len(c.markers)+len(c.packages) > 0 {
			detected = append(detected, c)
		} else {
			named = append(named, c)
		}
	}
	return slices.Concat(siteGenerators, detected, generators{otherGenerator}, named, generators{noGenerator})
}

// GeneratorNames returns the values of the generator setting.
func GeneratorNames(platforms platform.List) []string {
	var names []string
	for _, c := range generatorsWith(platforms) {
		names = append(names, string(c.generator))
	}
	return names
}

func parseGenerator(given string, platforms platform.List) (Generator, error) {
	name := tree.Fold(given)
	for _, c := range generatorsWith(platforms) {
		if string(c.generator) == name || slices.Contains(c.aliases, name) {
			return c.generator, nil
		}
	}
	return "", suggest.Unknown("generator", given, GeneratorNames(platforms))
}

func (all generators) conventions(g Generator) conventions {
	return all[slices.IndexFunc(all, func(c conventions) bool { return c.generator == g })]
}

// markers returns the names by which a folder may be a site's root.
func (all generators) markers() map[string]bool {
	names := append(dataFiles("config"), "config", "package.json", "Gemfile", ".obsidian")
	for _, c := range all {
		names = append(names, c.markers...)
	}
	return set(names...)
}

// detect adds the site whose root is dir, if there is one. Folders come to it
// before the folders inside them.
func (r *repository) detect(dir string) {
	if dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), isForeign) {
		return
	}
	r.readManifests(dir)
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
	for _, c := range r.generators {
		// Hexo names its configuration as Jekyll does.
		if r.first(dir, c.markers...) != "" && (c.generator != Jekyll || !depends("hexo")) {
			return c.generator
		}
	}
	if g := r.generatorOfConfig(dir); g != "" {
		return g
	}
	for _, c := range r.generators {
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
