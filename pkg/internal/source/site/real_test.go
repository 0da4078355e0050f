package site_test

import (
	"bytes"
	"io/fs"
	"os"
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// TestRealBlogs runs on other people's blogs, which are not in the repository.
func TestRealBlogs(t *testing.T) {
	tests := []struct {
		blog      string
		options   site.Options
		articles  int
		path, url string
	}{
		{"zola", site.Options{}, 387, "content/Rust-1.80.0.md", "https://blog.rust-lang.org/2024/07/25/Rust-1.80.0/"},
		{"hugo", site.Options{}, 125, "content/posts/aardvarkd/index.md", "https://mtlynch.io/aardvarkd/"},
		{"hugo", site.Options{Articles: []string{"content/**/*.md"}}, 125, "content/notes/archivebox/index.md", "https://mtlynch.io/notes/archivebox/"},
		{"jekyll", site.Options{}, 102, "docs/_posts/2019-08-04-jekyll-4-0-0-pre-beta1-released.markdown", "https://jekyllrb.com/news/2019/08/04/jekyll-4-0-0-pre-beta1-released/"},
		{
			"eleventy", site.Options{Generator: "eleventy", SiteURL: "https://www.11ty.dev", Sources: []site.Source{{Keys: map[string]string{"title": "newstitle"}}}},
			67, "src/blog/2024-01-30-conference.md", "https://www.11ty.dev/blog/conference/",
		},
		{"docusaurus", site.Options{Generator: "docusaurus", SiteURL: "https://babeljs.io"}, 68, "website/blog/2018-12-03-7.2.0.md", "https://babeljs.io/blog/2018/12/03/7.2.0"},
		{"obsidian", site.Options{Generator: "obsidian", SiteURL: "https://jzhao.xyz"}, 212, "content/thoughts/A City is not a Computer.md", "https://jzhao.xyz/thoughts/A-City-is-not-a-Computer"},
		{
			"next-mdx", site.Options{Generator: "next", SiteURL: "https://tailwind-nextjs-starter-blog.vercel.app", Permalink: "/blog/:path"},
			11, "data/blog/code-sample.mdx", "https://tailwind-nextjs-starter-blog.vercel.app/blog/code-sample",
		},
		{"astro", site.Options{Generator: "astro", SiteURL: "https://fuwari.vercel.app", Permalink: "/posts/:slug/"}, 6, "src/content/posts/guide/index.md", "https://fuwari.vercel.app/posts/guide/"},
	}
	for _, test := range tests {
		t.Run(test.blog, func(t *testing.T) {
			s := open(t, os.DirFS(testfiles.RealBlog(t, test.blog)), test.options)
			if len(s.Entries) != test.articles {
				t.Errorf("found %d articles, want %d", len(s.Entries), test.articles)
			}
			if got := entry(t, s, test.path).URL; got != test.url {
				t.Errorf("URL = %q, want %q", got, test.url)
			}
			for _, e := range s.Entries {
				if e.URL == "" || e.Title == "" || failure(e) != "" {
					t.Errorf("%s: URL %q, title %q, problems %v", e.Path, e.URL, e.Title, e.Problems)
				}
				checkWriteBack(t, s, e)
			}
		})
	}
}

// checkWriteBack checks that a URL is recorded by inserting text at one place.
func checkWriteBack(t *testing.T, s *site.Site, e *site.Entry) {
	t.Helper()
	before, _ := fs.ReadFile(s.Files(), e.Path)
	after, err := e.SetURLs(before, map[string]string{"devto": "https://dev.to/a/b-1"})
	if err != nil {
		t.Errorf("%s: %v", e.Path, err)
		return
	}
	at := 0
	for at < len(before) && before[at] == after[at] {
		at++
	}
	if !bytes.HasSuffix(after, before[at:]) || article.Digest(after) != e.Digest || article.Parse(after, article.Context{}).PublishedURLs["devto"] == "" {
		t.Errorf("%s became\n%.600s", e.Path, after)
	}
}
