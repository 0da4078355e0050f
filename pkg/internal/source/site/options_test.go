package site_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

func TestPermalinkTokens(t *testing.T) {
	const path = "content/posts/go/2024-03-09-pot/index.md"
	files := repository(path, "---\ntitle: Thé, hot!\nslug: own\ncategories: [Web, Go]\ndate: 2024-12-31T23:00:00-08:00\n---\n")
	for pattern, want := range map[string]string{
		"/:year/:month/:day/:slug/": "/2024/12/31/own/",
		":name.html":                "/pot.html",
		"/:section/:title":          "/posts/the-hot",
		"/:categories/:slug/":       "/web/go/own/",
		"/:path/":                   "/posts/go/2024-03-09-pot/",
		"/posts/:path/":             "/posts/go/2024-03-09-pot/",
		"/../:slug?x":               "/own%3Fx",
	} {
		s := open(t, files, site.Options{SiteURL: "ex.dev/base/", Permalink: pattern})
		if got := entry(t, s, path).URL; got != "https://ex.dev/base"+want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}

func TestBadOptionsNameTheFix(t *testing.T) {
	for says, o := range map[string]site.Options{
		`did you mean "jekyll"`:   {Generator: "jekyl"},
		`did you mean ":slug"`:    {Permalink: "/:slgu/"},
		"many articles":           {Permalink: "/blog/:year/"},
		"put the host in":         {Permalink: "https://ex.dev/:slug"},
		"https://example.com, or": {SiteURL: "my blog"},
		"inside the repository":   {Articles: []string{"../posts/*.md"}},
		"separate folders with /": {Articles: []string{`posts\*.md`}},
		"is not a glob":           {Articles: []string{"posts/[a"}},
		`source 2: unknown field "titel"; did you mean "title"`: {Sources: []site.Source{{}, {Keys: map[string]string{"titel": "a"}}}},
	} {
		if _, err := site.Open(repository(), o); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v: got %v, want %q", o, err, says)
		}
	}
}

func TestGlobs(t *testing.T) {
	files := repository("posts/a.md", titled, "posts/old/b.md", titled, "posts/README.md", titled, "posts/.hidden/c.md", titled, "posts/d.txt", titled, "docs/e.md", titled)
	for globs, want := range map[string]string{
		"":                     "posts/a.md posts/old/b.md",
		"none":                 "",
		"!posts/old":           "posts/a.md",
		"./docs/":              "docs/e.md",
		"/posts/*":             "posts/a.md",
		"**/*.md !posts/old/*": "docs/e.md posts/a.md",
		"posts/README.md":      "posts/README.md",
	} {
		var got []string
		for _, e := range open(t, files, site.Options{Articles: strings.Fields(globs)}).Entries {
			got = append(got, e.Path)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, want %s", globs, got, want)
		}
	}
}

func TestSourcesAndBlogs(t *testing.T) {
	files := repository("web/hugo.toml", "baseURL = 'https://ex.dev'", "web/content/posts/a.md", titled,
		"app/next.config.js", "", "app/posts/b.md", titled, "news/c.md", "---\nheadline: Pot\n---\n")
	s := open(t, files, site.Options{Sources: []site.Source{
		{Articles: []string{"news"}, SiteURL: "https://news.example", Permalink: "/:slug", Keys: map[string]string{"title": "headline"}, Accounts: []string{"team"}},
		{},
	}})
	if e := entry(t, s, "news/c.md"); e.Title != "Pot" || e.URL != "https://news.example/c" || !cmp.Equal(e.Accounts, []string{"team"}) {
		t.Errorf("title %q, URL %q, accounts %v", e.Title, e.URL, e.Accounts)
	}
	want := []site.Blog{
		{Generator: generator.Next, Root: "app", Articles: []string{"app/posts/**/*.md"}, Missing: []string{"permalink", "site-url"}},
		{Generator: generator.Plain, Root: ".", Articles: []string{"news"}, SiteURL: "https://news.example", Permalink: "/:slug"},
		{Generator: generator.Hugo, Root: "web", Articles: []string{"web/content/posts/**/*.md"}, SiteURL: "https://ex.dev"},
	}
	if diff := cmp.Diff(want, s.Blogs(), cmpopts.IgnoreUnexported(site.Blog{})); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"app/next.config.js", "web/hugo.toml"}, s.ConfigFiles()); diff != "" {
		t.Error(diff)
	}
}

func TestWhatThePlaceAdds(t *testing.T) {
	files := repository("_config.yml", "timezone: Asia/Tokyo", "_posts/2024-03-09-green-tea.md", "", "_posts/2024-03-09-b.md", "---\ntitle: Tea&#58; hot &amp; &nbsp;\n---\n")
	s := open(t, files, site.Options{Location: time.FixedZone("", 3600)})
	if e := entry(t, s, "_posts/2024-03-09-green-tea.md"); e.Title != "Green Tea" || e.Date.Format(time.RFC3339) != "2024-03-09T00:00:00+09:00" {
		t.Errorf("title %q, date %v", e.Title, e.Date)
	}
	if got := entry(t, s, "_posts/2024-03-09-b.md").Title; got != "Tea: hot & \u00a0" {
		t.Errorf("title %q", got)
	}
}

func TestHintsFromThePlace(t *testing.T) {
	files := repository("blog/dev-to-git.json", `[{"id": 7, "relativePathToArticle": "./a/a.md"}]`, "blog/a/a.md", titled, "posts/b.md", "---\ntitle: Tea\nslug: tea\n---\n")
	s := open(t, files, site.Options{Sources: []site.Source{{Articles: []string{"posts"}, Generator: "hashnode"}, {}}})
	for path, want := range map[string]article.Hint{
		"blog/a/a.md": {Platform: "devto", Key: "dev-to-git.json", ID: "7"},
		"posts/b.md":  {Platform: "hashnode", Key: "slug", Slug: "tea"},
	} {
		if diff := cmp.Diff([]article.Hint{want}, entry(t, s, path).Hints); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestArticlesWaitForAFileThatCannotBeRead(t *testing.T) {
	for name, text := range map[string]string{
		"dev-to-git.json": `[{"id": 7,}]`,
		"hugo.toml":       "a = " + strings.Repeat("[", article.MaxSize-4),
		"hugo.yaml":       strings.Repeat("# a\n", article.MaxSize),
	} {
		e := entry(t, open(t, repository(name, text, "content/posts/a.md", titled), site.Options{}), "content/posts/a.md")
		if got := outcome(e); !strings.HasPrefix(got, "waits: "+name+" cannot be read") {
			t.Errorf("%s: %.200s", name, got)
		}
	}
}

func TestBodyIsReadWhenNeeded(t *testing.T) {
	files := repository("posts/a.md", titled)
	s := open(t, files, site.Options{})
	e := entry(t, s, "posts/a.md")
	files[e.Path].Data, _ = e.SetURLs([]byte(titled), map[string]string{"devto": "https://dev.to/a"})
	if body, line, err := s.Body(e); body != "Body\n" || line != 7 || err != nil {
		t.Errorf("after write-back: %q on line %d, %v", body, line, err)
	}
	files[e.Path].Data = []byte(titled + "More")
	if body, _, err := s.Body(e); err == nil {
		t.Errorf("after an edit: %q", body)
	}
}

// FuzzOpen gives each generator any configuration, front matter and pattern.
func FuzzOpen(f *testing.F) {
	f.Add("[permalinks]\nposts = '/:sections[1:]/:slug'", "url: ':year'", "")
	f.Add("permalink: /:categories/:title\ndefaults: [{scope: {path: '['}}]", "categories: a, b", "/:path")
	f.Add("blog: {routeBasePath: 'x'}, input: '.', ignorePatterns: [a]", "permalink: '{{ title | slugify }}'", "/:year/:slug")
	f.Fuzz(func(t *testing.T, config, front, pattern string) {
		page := "---\ntitle: Tea\n" + front + "\n---\n"
		for _, name := range []string{"hugo.toml", "config/_default/hugo.yaml", "zola.toml", "_config.yml", ".eleventy.js", "docusaurus.config.js", "quartz.config.ts", "dev-to-git.json", "mkdocs.yml", "_quarto.yml", "astro.config.ts"} {
			files := repository(name, config, "content/posts/a/index.md", page, "content/posts/_index.md", page, "_posts/2024-03-09-b.md", page, "blog/c.md", page)
			s, err := site.Open(files, site.Options{Platforms: all.Profiles, SiteURL: "https://ex.dev", Permalink: pattern})
			if err != nil {
				return
			}
			for _, e := range s.Entries {
				if strings.Contains(failure(e), "a bug in") || e.URL != "" && (!strings.HasPrefix(e.URL, "https://ex.dev/") || !article.IsWebURL(e.URL)) {
					t.Errorf("%s, %s: URL %q, %v", name, e.Path, e.URL, e.Problems)
				}
			}
		}
	})
}

func TestAPageExpiresInTheSitesZone(t *testing.T) {
	files := repository("hugo.toml", "baseURL = 'https://ex.dev'\ntimeZone = 'Asia/Tokyo'", "content/posts/a.md", "---\ntitle: Tea\nexpiryDate: 2024-03-09\n---\n")
	for hour, want := range map[int]bool{14: false, 16: true} {
		s := open(t, files, site.Options{}.At(time.Date(2024, 3, 8, hour, 0, 0, 0, time.UTC)))
		if got := entry(t, s, "content/posts/a.md").Draft; got != want {
			t.Errorf("at %d:00 UTC, Draft is %v", hour, got)
		}
	}
}

func TestALiteralBasePathIsInTheAddressOnce(t *testing.T) {
	for config, text := range map[string]string{"astro.config.mjs": "({base: 'sub'})", "next.config.js": "({basePath: '/sub'})"} {
		for _, o := range []site.Options{
			{SiteURL: "https://ex.dev", Permalink: "/posts/:slug/"},
			{SiteURL: "https://ex.dev/sub", Permalink: "/posts/:slug/"},
			{SiteURL: "https://ex.dev", Permalink: "/sub/posts/:slug/"},
		} {
			s := open(t, repository(config, text, "src/content/posts/tea.md", titled), o)
			if got := entry(t, s, "src/content/posts/tea.md").URL; got != "https://ex.dev/sub/posts/tea/" {
				t.Errorf("%s with %s and %s gives %s", config, o.SiteURL, o.Permalink, got)
			}
		}
	}
}
