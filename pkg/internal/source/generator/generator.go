// Package generator knows how each site generator lays out, names and addresses
// its pages, and finds out which one a repository uses.
package generator

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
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
	Other      Name = "other"
)

// None says, as a setting, that there is no such thing.
const None = "none"

// conventions are how a generator lays a site out.
type conventions struct {
	Name Name
	// aliases are its other names in the settings.
	aliases []string
	// Native is set for the layout of a platform.
	Native *platform.Profile
	// markers are file names, and packages are dependencies in package.json,
	// that give the generator away.
	markers, packages []string
	// configure reads a site's configuration. Without it only permalink keys give addresses.
	configure func(*Project) dialect
	// top are the folders that lie directly in a site's root.
	top map[string]bool
	// content lists where pages may live, the most specific first.
	content []string
	// static lists the folders that are served as they are.
	static []string
}

// HasSite reports whether the articles have a home of their own.
func (c conventions) HasSite() bool { return c.Name != Plain && c.Native == nil }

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
	siteGenerators = []conventions{{
		Name: Hugo, markers: dataFiles("hugo"), configure: newHugo,
		top: set("content"), content: []string{"content"}, static: []string{"static"},
	}, {
		Name: Zola, markers: []string{"zola.toml"}, configure: newZola,
		top: set("content"), content: []string{"content"}, static: []string{"static"},
	}, {
		Name: Astro, markers: scripts("astro.config"), packages: []string{"astro"}, configure: newAstro,
		top: set("src"), content: []string{"src/content", "src/data", "src/pages", "src", "content"}, static: []string{"public"},
	}, {
		Name: Eleventy, aliases: []string{"11ty"}, markers: scripts("eleventy.config", ".eleventy"), packages: []string{"@11ty/eleventy"}, configure: newEleventy,
		top: set("src", "content"), content: []string{"src", "content"}, static: []string{"public", "static"},
	}, {
		Name: Docusaurus, markers: scripts("docusaurus.config"), packages: []string{"@docusaurus/core", "docusaurus"}, configure: newDocusaurus,
		top: set("blog", "docs", "i18n"), static: []string{"static"},
	}, {
		Name: Gatsby, markers: scripts("gatsby-config"), packages: []string{"gatsby"}, configure: newGatsby,
		top: set("src", "content"), content: []string{"content", "src/pages", "src/content", "src"}, static: []string{"static"},
	}, {
		Name: Next, aliases: []string{"nextjs"}, markers: scripts("next.config"), packages: []string{"next"}, configure: newNext,
		top:     set("src", "content", "data", "app", "pages", "public", "_posts"),
		content: []string{"content", "data", "src/content", "src/app", "src/pages", "app", "pages", "public"}, static: []string{"public"},
	}, {
		Name: Obsidian, aliases: []string{"quartz"}, markers: append(scripts("quartz.config"), "quartz.config.yaml"), configure: newObsidian,
		top: set("content"), content: []string{"content"},
	}, {
		Name: Jekyll, markers: []string{"_config.yml", "_config.yaml", "_config.toml"}, configure: newJekyll,
		top: set("_posts", "_drafts"),
	}}
	otherGenerator = conventions{
		Name:     Other,
		markers:  append(scripts("nuxt.config", "svelte.config", "gridsome.config"), ".vitepress", ".vuepress", "mkdocs.yml", "pelicanconf.py", "_quarto.yml", "bridgetown.config.yml"),
		packages: []string{"hexo", "nuxt", "@sveltejs/kit", "gridsome", "metalsmith"},
		content:  []string{"source", "content", "src/content", "src/routes", "src"},
		static:   []string{"static", "public"},
	}
	noGenerator = conventions{Name: Plain, aliases: []string{None}, content: []string{"content"}}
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

// Names returns the values of the generator setting.
func Names(platforms platform.List) []string {
	var names []string
	for _, c := range generatorsWith(platforms) {
		names = append(names, string(c.Name))
	}
	return names
}

// Parse reads the generator setting.
func Parse(given string, platforms platform.List) (Name, error) {
	name := tree.Fold(given)
	for _, c := range generatorsWith(platforms) {
		if string(c.Name) == name || slices.Contains(c.aliases, name) {
			return c.Name, nil
		}
	}
	return "", suggest.Unknown("generator", given, Names(platforms))
}

func (all generators) conventions(g Name) conventions {
	return all[slices.IndexFunc(all, func(c conventions) bool { return c.Name == g })]
}

// markers returns the names by which a folder may be a site's root.
func (all generators) markers() map[string]bool {
	names := append(dataFiles("config"), "config", "package.json", "Gemfile", ".obsidian")
	for _, c := range all {
		names = append(names, c.markers...)
	}
	return set(names...)
}

func set(words ...string) map[string]bool {
	s := make(map[string]bool, len(words))
	for _, word := range words {
		s[word] = true
	}
	return s
}
