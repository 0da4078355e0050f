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
	otherGenerator = conventions{
		Generator: Other,
		markers:   append(scripts("nuxt.config", "svelte.config", "gridsome.config"), ".vitepress", ".vuepress", "mkdocs.yml", "pelicanconf.py", "_quarto.yml", "bridgetown.config.yml"),
		packages:  []string{"hexo", "nuxt", "@sveltejs/kit", "gridsome", "metalsmith"},
		content:   []string{"source", "content", "src/content", "src/routes", "src"},
		static:    []string{"static", "public"},
	}
	noGenerator = conventions{Generator: Plain, aliases: []string{None}, content: []string{"content"}}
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
	return slices.Concat(siteGenerators, append(detected, otherGenerator), append(named, noGenerator))
}

func hasLayout(p *platform.Profile) bool { return p.Layout != nil }

// Names returns the values of the generator setting.
func Names(platforms platform.List) []string {
	var names []string
	for _, c := range generators(platforms) {
		names = append(names, string(c.Generator))
	}
	return names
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
