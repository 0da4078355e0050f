package site_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/source/site"
)

var hugoSite = repository(
	"hugo.toml", "baseURL = 'https://ex.dev/base'\n[permalinks]\nposts = '/p/:contentbasename/'",
	"content/_index.md", titled, "content/about.md", titled, "content/posts/_index.md", titled,
	"content/posts/tea/index.md", titled, "content/posts/tea/my pot.png", "",
	"content/posts/milk/index.md", titled, "content/posts/milk/jug.png", "",
	"content/posts/draft.md", "---\ndraft: true\n---\n", "static/img/cup.png", "", "assets/made.png", "", "README.md", "",
)

var translated = repository(
	"hugo.toml", "baseURL = 'https://ex.dev'\n[languages.en]\n[languages.fr]", "content/posts/tea.fr.md", titled,
	"content/posts/milk.md", titled, "content/posts/milk.fr.md", titled,
	"content/posts/pot/index.en.md", titled, "content/posts/pot/index.fr.md", titled,
)

var translatedByFolder = repository(
	"hugo.toml", "baseURL = 'https://ex.dev'\n[languages.en]\ncontentDir = 'content/en'\n[languages.fr]\ncontentDir = 'content/fr'",
	"content/en/posts/tea.md", titled, "content/en/posts/milk.md", titled, "content/fr/posts/milk.md", titled,
)

const milk = "---\ntitle: Oat milk\ndate: 2024-03-09\n---\n"

var hexoSite = repository(
	"package.json", `{"dependencies": {"hexo": "7"}}`,
	"_config.yml", "url: https://ex.dev\npermalink: p/:title.html\nnew_post_name: :year-:month-:day-:title.md\npost_asset_folder: true\ntheme: own",
	"source/_posts/2024-03-09-tea.md", titled, "source/_posts/2024-03-09-tea/pot.png", "", "source/_posts/2024-03-09-milk.md", milk,
	"source/_posts/loose.png", "", "source/images/cup.png", "", "themes/own/source/logo.png", "",
)

var mkdocsSite = repository(
	"mkdocs.yml", "site_url: https://ex.dev\nplugins: [blog]", "docs/index.md", "", "docs/guide/pot.md", "", "docs/blog/index.md", "",
	"docs/blog/posts/a.md", titled, "docs/blog/posts/b.md", milk, "docs/blog/posts/img/pot.png", "", "docs/assets/cup.png", "",
)

var quartoSite = repository(
	"_quarto.yml", "website: {site-url: 'https://ex.dev'}", "about.qmd", titled, "posts/tea/index.qmd", titled, "posts/tea/_part.qmd", "", "posts/milk/index.qmd", milk,
	"posts/pot.Rmd", titled, "posts/pot.md", "---\ntitle: Pot\noutput-file: own\n---\n", "posts/tea/pot.png", "", "_freeze/plot.png", "",
)

var documented = repository(
	"docusaurus.config.js", "presets: [['classic', {docs: {routeBasePath: 'guide'}}]]", "blog/a.md", titled,
	"docs/01-tea/index.md", titled, "docs/01-tea/02-pot.md", titled, "docs/1.2-notes.md", titled,
	"docs/01-tea/named.md", "---\nid: cup\n---\n", "docs/01-tea/moved.md", "---\nslug: /start\n---\n",
)

var vault = repository(
	"quartz.config.ts", "", "content/a/Tea.md", "", "content/a/Pot.md", "", "content/b/Pot.md", "", "content/private/Diary.md", "",
	"content/b/Green tea.md", "---\naliases: [Sencha]\n---\n", "content/files/Pasted image.png", "",
)

func TestResolve(t *testing.T) {
	tests := []struct {
		files fs.FS
		site  string
		from  string
		want  map[string]string
	}{
		{hugoSite, "", "content/posts/tea/index.md", map[string]string{
			"../milk/index.md": "https://ex.dev/base/p/milk/", "milk": "https://ex.dev/base/p/milk/", "@/posts/milk/index.md": "https://ex.dev/base/p/milk/",
			"/about": "https://ex.dev/base/about/", "/posts": "https://ex.dev/base/posts/", "/_index.md": "https://ex.dev/base/",
			"draft.md": "", "gone.md": "", "../../../README.md": "", "": "",
		}},
		{translated, "", "content/posts/tea.fr.md", map[string]string{
			"milk": "https://ex.dev/fr/posts/milk/", "milk.md": "https://ex.dev/fr/posts/milk/", "/posts/pot": "https://ex.dev/fr/posts/pot/",
			"pot/index.md": "https://ex.dev/fr/posts/pot/", "pot/index.en.md": "https://ex.dev/posts/pot/",
			"milk?lang=en": "https://ex.dev/posts/milk/", "/posts/pot?lang=EN": "https://ex.dev/posts/pot/", "milk.fr.md?lang=en": "https://ex.dev/posts/milk/",
			"tea?lang=en": "", "milk?lang=de": "",
		}},
		{translated, "", "content/posts/milk.md", map[string]string{"pot": "https://ex.dev/posts/pot/", "tea": ""}},
		{translated, "", "content/posts/milk.md", map[string]string{
			"tea.md?lang=fr": "https://ex.dev/fr/posts/tea/", "pot/index.md?lang=fr": "https://ex.dev/fr/posts/pot/", "?lang=fr": "https://ex.dev/fr/posts/milk/",
		}},
		{translatedByFolder, "", "content/en/posts/tea.md", map[string]string{
			"milk.md": "https://ex.dev/posts/milk/", "milk.md?lang=fr": "https://ex.dev/fr/posts/milk/", "/posts/milk?lang=fr": "https://ex.dev/fr/posts/milk/",
			"./milk.md?lang=fr": "https://ex.dev/fr/posts/milk/", "tea?lang=fr": "",
		}},
		{hexoSite, "", "source/_posts/2024-03-09-tea.md", map[string]string{"milk": "https://ex.dev/p/milk.html", "Oat milk": "https://ex.dev/p/milk.html"}},
		{mkdocsSite, "", "docs/blog/posts/a.md", map[string]string{
			"b.md": "https://ex.dev/blog/2024/03/09/oat-milk/", "../../guide/pot.md": "https://ex.dev/guide/pot/", "/index.md": "https://ex.dev/", "../index.md": "https://ex.dev/blog/",
		}},
		{quartoSite, "", "posts/tea/index.qmd", map[string]string{
			"../milk/index.qmd": "https://ex.dev/posts/milk/", "/about.qmd": "https://ex.dev/about.html", "../pot.Rmd": "https://ex.dev/posts/own.html", "_part.qmd": "",
		}},
		{documented, "ex.dev", "blog/a.md", map[string]string{
			"../docs/01-tea/02-pot.md": "https://ex.dev/guide/tea/pot", "@site/docs/01-tea/index.md": "https://ex.dev/guide/tea/",
			"../docs/01-tea/named.md": "https://ex.dev/guide/tea/cup", "../docs/01-tea/moved.md": "https://ex.dev/guide/start",
			"../docs/1.2-notes.md": "https://ex.dev/guide/1.2-notes",
		}},
		{vault, "ex.dev", "content/a/Tea.md", map[string]string{
			"Pot": "https://ex.dev/a/Pot", "b/pot": "https://ex.dev/b/Pot", "b/Green%20tea.md": "https://ex.dev/b/Green-tea",
			"sencha": "https://ex.dev/b/Green-tea", "Diary": "",
		}},
		{
			repository("posts/a.md", titled, "posts/b.md", "---\ntitle: B\npublished_urls: {bluesky: 'https://bsky.app/profile/a/post/1', devto: 'https://dev.to/a/b'}\n---\n"),
			"", "posts/a.md", map[string]string{"b.md": "https://dev.to/a/b", "a.md": ""},
		},
	}
	for _, test := range tests {
		s := open(t, test.files, site.Options{SiteURL: test.site})
		for ref, want := range test.want {
			if got, ok := s.Resolve(entry(t, s, test.from), ref); got != want || ok != (want != "") {
				t.Errorf("%q from %s: got %q, %v; want %q", ref, test.from, got, ok, want)
			}
		}
	}
}

func TestAsset(t *testing.T) {
	tests := []struct {
		files fs.FS
		from  string
		want  map[string]site.Asset
	}{
		{hugoSite, "content/posts/tea/index.md", map[string]site.Asset{
			"my%20pot.png?w=1":  {"content/posts/tea/my pot.png", "https://ex.dev/base/p/tea/my%20pot.png"},
			"../milk/jug.png":   {"content/posts/milk/jug.png", "https://ex.dev/base/p/milk/jug.png"},
			"/img/cup.png":      {"static/img/cup.png", "https://ex.dev/base/img/cup.png"},
			"/base/img/cup.png": {"static/img/cup.png", "https://ex.dev/base/img/cup.png"},
			"../../img/cup.png": {"static/img/cup.png", "https://ex.dev/base/img/cup.png"},
			"made.png":          {"assets/made.png", ""},
			"gone.png":          {"", "https://ex.dev/base/p/tea/gone.png"},
		}},
		{hexoSite, "source/_posts/2024-03-09-tea.md", map[string]site.Asset{
			"pot.png":                {"source/_posts/2024-03-09-tea/pot.png", "https://ex.dev/base/p/tea/pot.png"},
			"2024-03-09-tea/pot.png": {"source/_posts/2024-03-09-tea/pot.png", "https://ex.dev/base/p/tea/pot.png"},
			"/images/cup.png":        {"source/images/cup.png", "https://ex.dev/base/images/cup.png"},
			"/logo.png":              {"themes/own/source/logo.png", "https://ex.dev/base/logo.png"},
			"loose.png":              {"source/_posts/loose.png", ""},
		}},
		{mkdocsSite, "docs/blog/posts/a.md", map[string]site.Asset{
			"img/pot.png":          {"docs/blog/posts/img/pot.png", "https://ex.dev/base/blog/img/pot.png"},
			"../../assets/cup.png": {"docs/assets/cup.png", "https://ex.dev/base/assets/cup.png"},
			"/assets/cup.png":      {"docs/assets/cup.png", "https://ex.dev/base/assets/cup.png"},
		}},
		{quartoSite, "posts/tea/index.qmd", map[string]site.Asset{
			"pot.png": {"posts/tea/pot.png", "https://ex.dev/base/posts/tea/pot.png"}, "/_freeze/plot.png": {"_freeze/plot.png", ""},
		}},
		{vault, "content/a/Tea.md", map[string]site.Asset{
			"Pasted image.png": {"content/files/Pasted image.png", "https://ex.dev/base/files/Pasted-image.png"},
		}},
		{repository("astro.config.mjs", "", "src/content/blog/a.md", titled, "src/assets/a.png", "", "public/b.png", ""), "src/content/blog/a.md", map[string]site.Asset{
			"@/assets/a.png": {"src/assets/a.png", ""}, "../../assets/a.png": {"src/assets/a.png", ""},
			"/b.png": {"public/b.png", "https://ex.dev/base/b.png"}, "./gone.png": {},
		}},
		{repository("_config.yml", "", "_posts/2024-03-09-a.md", titled, "_posts/a.png", "", "assets/b.png", ""), "_posts/2024-03-09-a.md", map[string]site.Asset{
			"a.png": {"_posts/a.png", ""}, "/assets/b.png": {"assets/b.png", "https://ex.dev/base/assets/b.png"},
		}},
	}
	for _, test := range tests {
		s := open(t, test.files, site.Options{SiteURL: "https://ex.dev/base"})
		for ref, want := range test.want {
			if got, ok := s.Asset(entry(t, s, test.from), ref); got != want || ok != (want.Path != "") {
				t.Errorf("%q from %s: got %+v, %v; want %+v", ref, test.from, got, ok, want)
			}
		}
	}
}

// The file system here is one that would follow a link out of the repository.
func TestNothingOutsideTheRepositoryIsRead(t *testing.T) {
	dir := t.TempDir()
	err := os.CopyFS(dir, repository("outside/a.png", "", "outside/b.md", titled, "outside/CNAME", "outside.example",
		"repo/hugo.toml", "staticDir = '../outside'", "repo/content/posts/a.md", titled, "repo/.git/config", ""))
	if err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"content/posts/a.png": "a.png", "content/posts/b.md": "b.md", "content/posts/linked": "", "CNAME": "CNAME"} {
		if err := os.Symlink(filepath.Join(dir, "outside", target), filepath.Join(dir, "repo", link)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	s := open(t, os.DirFS(filepath.Join(dir, "repo")), site.Options{})
	from := entry(t, s, "content/posts/a.md")
	if unreached := s.Unreached(nil); len(s.Entries) != 1 || from.SiteURL != "" || len(unreached) != 2 {
		t.Errorf("%d articles, site %q, and the links read as %+v", len(s.Entries), from.SiteURL, unreached)
	}
	for _, ref := range []string{
		"a.png", "/a.png", "linked/a.png", "../../../outside/a.png", "/../outside/a.png", "%2e%2e/%2e%2e/%2e%2e/outside/a.png",
		"@site/../outside/a.png", filepath.Join(dir, "outside/a.png"), "../../.git/config",
	} {
		if asset, ok := s.Asset(from, ref); ok || asset.Path != "" {
			t.Errorf("%q leads to %+v", ref, asset)
		}
	}
}

func FuzzReference(f *testing.F) {
	for _, ref := range []string{"../milk", "/", "@", "~/a", "%2e%2e/a?b#c", "my pot.png", "?", "%2f"} {
		f.Add(ref)
	}
	s := open(f, hugoSite, site.Options{})
	from := s.ByPath("content/posts/tea/index.md")
	f.Fuzz(func(t *testing.T, ref string) {
		asset, ok := s.Asset(from, ref)
		address, _ := s.Resolve(from, ref)
		for _, address := range []string{address, asset.URL} {
			if address != "" && !strings.HasPrefix(address, "https://ex.dev/base/") {
				t.Errorf("%q leads to %s", ref, address)
			}
		}
		if ok != (hugoSite[asset.Path] != nil) {
			t.Errorf("%q gives %+v, %v", ref, asset, ok)
		}
	})
}

func TestAVaultsOtherNotesAreNotTakenForPages(t *testing.T) {
	s := open(t, repository("posts/a.md", titled, "thoughts/b.md", titled), site.Options{Generator: "obsidian", Articles: []string{"posts"}, SiteURL: "ex.dev"})
	if s.IsUnrouted(entry(t, s, "posts/a.md"), "thoughts/b.md") {
		t.Error("the note is said to be on the site")
	}
}
