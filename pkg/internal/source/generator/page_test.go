package generator_test

import (
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

const titled = "---\ntitle: Tea\n---\n"

// read takes paths and texts in turn, and reads the first.
func read(t *testing.T, files ...string) *generator.Page {
	t.Helper()
	fs := fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		fs[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	repo, err := generator.Detect(&listing.Listing{FS: fs}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return repo.Locate(files[0], "").Read([]byte(files[1]), article.Context{}, time.Time{})
}

func TestOnlyAnEvidentPatternIsSuggested(t *testing.T) {
	const (
		flat   = "src/content/blog/tea.md"
		nested = "src/content/blog/it/tea-c++/intro/index.md"
		byID   = "const posts = await getCollection('blog');\nreturn posts.map((post) => ({ params: { slug: post.id }, props: post }));"
		byCode = "const posts = await getCollection('blog');\nreturn posts.map((post) => ({ params: { slug: slugify(post.data.title) } }));"
	)
	for _, test := range []struct {
		files          []string
		pattern, route string
	}{
		{[]string{flat, titled}, "/blog/:slug/", "/blog/tea/"},
		{[]string{nested, titled}, "/blog/:id/", "/blog/it/tea-c/intro/"},
		{[]string{flat, titled, nested, titled}, "/blog/:id/", "/blog/tea/"},
		{[]string{"src/content/blog/2024-03-09-tea.md", titled}, "/blog/:id/", "/blog/2024-03-09-tea/"},
		{[]string{flat, titled, "src/pages/words/[...slug].astro", byID, "src/pages/tags/[tag].astro", byCode}, "/words/:slug/", "/words/tea/"},
		{[]string{flat, titled, "src/pages/blog/[slug].astro", byCode}, "", ""},
		{[]string{flat, titled, "src/pages/[lang]/[slug].astro", byID}, "", ""},
	} {
		page := read(t, append(test.files, "astro.config.mjs", "")...)
		pattern := page.SuggestedPattern()
		if route, _ := page.Route(pattern); pattern != test.pattern || route != test.route {
			t.Errorf("%q: %q gives %q", test.files, pattern, route)
		}
	}
	if got := read(t, "content/blog/tea.md", titled, "gatsby-config.js", "").SuggestedPattern(); got != "" {
		t.Errorf("where routes are code, %q is suggested", got)
	}
}

func TestWhatAnEarlierVersionPassedOverIsNewlyRead(t *testing.T) {
	const hexo = `{"dependencies": {"hexo": "7"}}`
	for want, sites := range map[bool][][]string{
		true: {
			{"posts/a.qmd", titled},
			{"content/post/a.Rmd", titled, "hugo.toml", ""},
			{"content/post/a.md", "---title: Tea\n---\n", "hugo.toml", ""},
			{"source/_posts/a.md", "title: Tea\n---\n", "package.json", hexo},
			{"content/a.md", "Title: Tea\n\nBody", "pelicanconf.py", ""},
			{"posts/a.md", "---\ntitle: Tea\ndate: 01/02/2024\n---\n", "_quarto.yml", ""},
			{"posts/a.md", "---\ntitle: Tea\ndate: today\n---\n", "_quarto.yml", ""},
			{"docs/diary/posts/a.md", titled, "mkdocs.yml", "plugins: [{blog: {blog_dir: diary}}]"},
			{"docs/blog/posts/tea.md", "---\ndate: 2024-03-09\n---\n", "mkdocs.yml", "plugins: [blog]"},
			{"src/pages/2024/support.md", titled, "gatsby-config.js", ""},
			{"src/data/blog/_old/a.md", titled, "astro.config.ts", ""},
		},
		false: {
			{"content/post/a.md", titled, "hugo.toml", "", "content/post/a.Rmd", titled},
			{"source/_posts/a.md", titled, "package.json", hexo},
			{"posts/a.md", "---\ntitle: Tea\ndate: 01/22/2024\n---\n", "_quarto.yml", ""},
			{"docs/blog/posts/a.md", titled, "mkdocs.yml", "plugins: [blog]"},
			{"src/data/blog/a.md", titled, "astro.config.ts", ""},
		},
	} {
		for _, files := range sites {
			if page := read(t, files...); page.NewlyRead != want || page.Title != "Tea" || page.Problems != nil {
				t.Errorf("%q: NewlyRead is %v, title %q, %v", files, page.NewlyRead, page.Title, page.Problems)
			}
		}
	}
}
