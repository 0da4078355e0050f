package site_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/source/site"
)

func TestInferPermalink(t *testing.T) {
	files := repository("astro.config.mjs", "",
		"src/content/blog/tea.md", "---\ntitle: Green tea\ndate: 2024-03-03\n---\n",
		"src/content/blog/milk.md", "---\ntitle: Oat milk\ndate: 2024-04-09\nslug: oat\ncategories: [Cold, White]\n---\n",
		"src/content/blog/it/caffè/index.md", "---\ntitle: Coffee\ndate: 2024-05-01\n---\n",
	)
	paths := []string{"src/content/blog/tea.md", "src/content/blog/milk.md", "src/content/blog/it/caffè/index.md"}
	for _, test := range []struct {
		routes []string
		want   string
	}{
		{[]string{"/blog/tea/"}, "/blog/:slug/"},
		{[]string{"/2024/03/03/tea.html"}, "/:year/:month/:day/:slug.html"},
		{[]string{"/03-03-2024-tea", "/09-04-2024-oat"}, "/:day-:month-:year-:slug"},
		{[]string{"/p/tea/index.html", "/p/milk/", "/p/caff%C3%A8/"}, "/p/:name/"},
		{[]string{"/p/tea/", "/p/oat/", "/p/it/caffè/"}, "/p/:id/"},
		{[]string{"/blog/tea", "/blog/milk", "/blog/it/caffè"}, "/:path"},
		{[]string{"/green-tea/", "/cold/white/oat-milk/"}, "/:categories/:title/"},
		{[]string{"/blog/tea/", "/blog/oat"}, ""},
		{[]string{"/2024/03/03/tea/", "/2024/04/10/oat/"}, ""},
		{[]string{"/p/1a2b3c/"}, ""},
		{[]string{"ment/tea/"}, ""},
		{nil, ""},
	} {
		o, found := site.Options{SiteURL: "https://ex.dev/base"}, map[string]string{}
		for i, route := range test.routes {
			found[paths[i]] = o.SiteURL + route
		}
		if got := open(t, files, o).InferPermalink(found); got != test.want {
			t.Errorf("%q: got %q, want %q", test.routes, got, test.want)
		}
	}
}

func TestDatedSectionsBesideTheBlogAreNamed(t *testing.T) {
	files := repository("hugo.toml", "baseURL = 'https://ex.dev'\nmainSections = ['tea']",
		"content/tea/green.md", titled, "content/milk/oat.md", titled, "content/milk/soy/index.md", titled, "content/milk/_index.md", titled,
		"content/milk/undated.md", "---\ntitle: Tea\n---\n", "content/docs/pot.md", titled, "content/about.md", titled)
	want := []site.Section{{Glob: "content/milk/**/*.md", Files: []string{"content/milk/oat.md", "content/milk/soy/index.md"}}}
	if diff := cmp.Diff(want, open(t, files, site.Options{}).LeftOut()); diff != "" {
		t.Error(diff)
	}
	for _, glob := range []string{"content/tea", "!content/milk"} {
		if got := open(t, files, site.Options{Articles: []string{glob}}).LeftOut(); got != nil {
			t.Errorf("the author has chosen with %s, and is told of %v", glob, got)
		}
	}
}

func TestDocusaurusTranslationsAreNamedAndTakenOnRequest(t *testing.T) {
	const translation = "i18n/fr/docusaurus-plugin-content-blog/2024-03-09-tea.md"
	files := repository("docusaurus.config.js", "", "blog/2024-03-09-tea.md", titled, translation, titled, "i18n/fr/docusaurus-plugin-content-docs/a.md", titled)
	left := open(t, files, site.Options{}).LeftOut()
	if len(left) != 1 || len(left[0].Files) != 1 {
		t.Fatalf("left out: %v", left)
	}
	s := open(t, files, site.Options{SiteURL: "ex.dev", Articles: []string{left[0].Glob}})
	if got := entry(t, s, translation).URL; got != "https://ex.dev/fr/blog/2024/03/09/tea" || len(s.Entries) != 1 {
		t.Errorf("%d articles, and the translation is at %s", len(s.Entries), got)
	}
}
