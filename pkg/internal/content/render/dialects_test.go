package render_test

import (
	"path"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

func TestASiteSetsItsDialect(t *testing.T) {
	const (
		hexo   = `{"dependencies": {"hexo": "7"}}`
		mkdocs = "site_name: Tea\nplugins: [blog]\n"
		hugo   = "baseURL = 'https://ex.dev'\n"
	)
	type files map[string]string
	gitHub := render.Target{Platform: &platform.Profile{Articles: &platform.Articles{}}}
	for name, c := range map[string]struct {
		files                   files
		path, front, body, want string
	}{
		"Hexo keeps line breaks":   {files{"package.json": hexo, "_config.yml": "url: https://ex.dev"}, "source/_posts/tea.md", "", "a\nb", "a\nb"},
		"unless it is told not to": {files{"package.json": hexo, "_config.yml": "marked:\n  breaks: false"}, "source/_posts/tea.md", "", "a\nb", "a b"},
		"a link has its post's title": {
			files{"package.json": hexo, "_config.yml": "url: https://ex.dev", "source/_posts/milk.md": "---\ntitle: On milk\ndate: 2024-03-09\n---\n"},
			"source/_posts/tea.md", "", "{% post_link milk %}", "[On milk](https://ex.dev/milk/)",
		},
		"Hugo's hardWraps":       {files{"hugo.toml": hugo + "[markup.goldmark.renderer]\nhardWraps = true"}, "content/posts/tea.md", "", "a\nb", "a\nb"},
		"a comment sets nothing": {files{"hugo.toml": hugo + "# hardWraps = true"}, "content/posts/tea.md", "", "a\nb", "a b"},
		"math in front matter":   {files{"hugo.toml": hugo}, "content/posts/tea.md", "math: true", `\(O(n)\)`, `\\(O(n)\\)`},
		"under params":           {files{"hugo.toml": hugo}, "content/posts/tea.md", "params: {use_mathjax: yes}", `\(O(n)\)`, `\\(O(n)\\)`},
		"turned off":             {files{"hugo.toml": hugo}, "content/posts/tea.md", "katex: false", `\(O(n)\)`, `\(O(n)\)`},
		"a page in another language": {
			files{"hugo.toml": hugo + "[languages.en]\nweight = 1\n[languages.fr]\nweight = 2", "content/posts/milk.md": "---\ntitle: Milk\n---\n", "content/posts/milk.fr.md": "---\ntitle: Lait\ncanonical_url: https://ex.dev/lait/\nurl: /lait/\n---\n"},
			"content/posts/tea.md", "", `[a]({{< ref path="milk" lang="fr" >}})`, "[a](https://ex.dev/lait/)",
		},
		"marks without their extension": {files{"mkdocs.yml": mkdocs}, "docs/blog/posts/tea.md", "", "==a== {{ b }}", "==a== {{ b }}"},
		"and with it": {
			files{"mkdocs.yml": mkdocs + "markdown_extensions:\n  - pymdownx.mark"}, "docs/blog/posts/tea.md", "", "==a==", "<mark>a</mark>",
		},
		"snippets have base paths": {
			files{"mkdocs.yml": mkdocs + "markdown_extensions:\n  - pymdownx.snippets: {base_path: [parts]}", "parts/lid.txt": "Mind it."},
			"docs/blog/posts/tea.md", "", `--8<-- "lid.txt"`, "Mind it.",
		},
		"Quarto has defaults in folders, and variables": {
			files{"_quarto.yml": "project: {type: website}", "posts/_metadata.yml": "execute: {echo: false, eval: false}", "_variables.yml": "cups: 3"},
			"posts/tea/index.qmd", "", "```{r}\nsecret()\n```\n\n{{< var cups >}} cups", "3 cups",
		},
		"Eleventy's shortcode adds an image's folder": {
			files{".eleventy.js": "", "public/img/pot.png": picture(1), "_images/cup.png": picture(2)}, "posts/tea.md", "",
			"{% image 'pot.png', 'Pot' %}\n\n{% image 'cup.png', 'Cup' %}",
			"![Pot](https://ex.dev/img/pot.png)\n\n![Cup](https://raw.githubusercontent.com/me/blog/main/_images/cup.png)",
		},
		"R Markdown in Hugo": {files{"hugo.toml": hugo}, "content/posts/tea.Rmd", "", "```{r, eval=FALSE}\nbrew()\n```", "```r\nbrew()\n```"},
	} {
		t.Run(name, func(t *testing.T) {
			b := &blog{files: fstest.MapFS{}, path: c.path}
			b.options = site.Options{Platforms: all.Profiles, SiteURL: "https://ex.dev", Permalink: "/:slug/", Articles: []string{path.Dir(c.path) + "/*"}}
			for file, text := range c.files {
				b.file(file, text)
			}
			p, problems := b.article("title: Tea\ndate: 2024-03-09\n"+c.front, c.body).post(t, gitHub, public)
			if p.Body != c.want {
				t.Errorf("the body is %q, want %q", p.Body, c.want)
			}
			wantProblems(t, problems, "")
		})
	}
}
