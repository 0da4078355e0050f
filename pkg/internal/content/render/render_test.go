package render_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
)

func TestFields(t *testing.T) {
	const (
		url       = "https://ex.dev/blog/tea/"
		overrides = "title: Tea\ntags: [tea]\nomni_publish:\n  ai_disclosure: no_ai\n  devto: {title: Short, tags: [go]}\n  team: {title: Ours}\n  hashnode: {subtitle: Sub, slug: Green Tea}"
	)
	tests := []struct {
		name, front string
		to          render.Target
		want        post.Post
		problems    string
	}{
		{
			"dev.to", "title: Tea\ntags: [C++, Web Dev, go, Go, .NET, more]\nseries: Drinks\ncover: /img/cup.png", devTo,
			post.Post{Title: "Tea", Tags: []string{"cpp", "webdev", "go", "dotnet"}, Series: "Drinks", Cover: "https://ex.dev/img/cup.png", Hotlinks: []string{"https://ex.dev/img/cup.png"}, CanonicalURL: url, AIDisclosure: "some_ai"},
			`3 warning: to fit dev.to, the tag "C\+\+" becomes "cpp".*\n3 warning: dev.to takes 4 tags, so these are left out: more;.*`,
		},
		{
			"Hashnode", "title: Tea\ntags: [Web Dev, 日本語]\ncanonical_url: https://first.example/tea", hashnode,
			post.Post{Title: "Tea", Tags: []string{"web-dev", "日本語"}, Slug: "tea", CanonicalURL: "https://first.example/tea"}, "",
		},
		{
			"tags that cannot fit", "title: Tea\ntags: ['🍵', " + strings.Repeat("é", 31) + "]", devTo,
			post.Post{Title: "Tea", Tags: []string{strings.Repeat("é", 30)}, CanonicalURL: url, AIDisclosure: "some_ai"}, `3 warning: .*"🍵" is left out, .*`,
		},
		{
			"marks that dev.to refuses", "title: Tea\ntags: [हिन्दी, चाय]", devTo,
			post.Post{Title: "Tea", Tags: []string{"चाय"}, CanonicalURL: url, AIDisclosure: "some_ai"}, `3 warning: .*"हिन्दी" is left out; .*`,
		},
		{"a platform's overrides", overrides, devTo, post.Post{Title: "Short", Tags: []string{"go"}, CanonicalURL: url, AIDisclosure: "no_ai"}, ""},
		{
			"an account's over its platform's", overrides, render.Target{Account: "team", Platform: devto.Profile},
			post.Post{Title: "Ours", Tags: []string{"go"}, CanonicalURL: url, AIDisclosure: "no_ai"}, "",
		},
		{"Hashnode's overrides", overrides, hashnode, post.Post{Title: "Tea", Subtitle: "Sub", Tags: []string{"tea"}, Slug: "green-tea", CanonicalURL: url}, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, problems := newBlog("hugo", "").article(test.front, "Text.").post(t, test.to, render.Options{AIDisclosure: "some_ai"})
			wantProblems(t, problems, test.problems)
			if diff := cmp.Diff(test.want, got, cmpopts.IgnoreFields(post.Post{}, "Body", "Description", "Images")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDescription(t *testing.T) {
	const sentence = "Tea is made by steeping leaves in water."
	for body, want := range map[string]string{
		"## Start\n\n![](pot.png)\n\nTea is *made* by\n[steeping](/x) `leaves` in water.\n\nMore.": sentence,
		sentence + "\n\nTwo.\n\n<!--more-->\n\nThree.":                                             sentence + " Two.",
		"*An editor's note.*\n\nHi all,\n\n" + sentence:                                            sentence,
		"Hey!\n\n" + sentence:        "Hey! " + sentence,
		"- Only a list":              "Only a list",
		"```\ncode\n```":             "",
		strings.Repeat("steep ", 99): strings.Repeat("steep ", 25) + "steep…",
	} {
		if p, _ := newBlog("hugo", body).post(t, devTo, public); p.Description != want {
			t.Errorf("%q gives %q, want %q", body, p.Description, want)
		}
	}
}

func TestFooter(t *testing.T) {
	tests := []struct{ name, front, siteURL, want string }{
		{"stock", "", "https://www.ex.dev", "Text.\n\n---\n\n*Originally published at [ex.dev](https://www.ex.dev/blog/tea/).*"},
		{"off for one article", "omni_publish: {footer: false}", "https://ex.dev", "Text."},
		{"the article's own", "omni_publish: {footer: 'By [me](/about/)'}", "https://ex.dev", "Text.\n\n---\n\nBy [me](https://ex.dev/about/)"},
		{"no original", "", "none", "Text."},
	}
	for _, test := range tests {
		b := newBlog("hugo", "").article("title: Tea\n"+test.front, "Text.")
		b.options.SiteURL = test.siteURL
		p, problems := b.post(t, devTo, render.Options{Footer: render.DefaultFooter})
		if wantProblems(t, problems, ""); p.Body != test.want {
			t.Errorf("%s: %q", test.name, p.Body)
		}
	}
}

func TestPlatformLimits(t *testing.T) {
	lines := func(n int) string { return "```\n" + strings.Repeat(strings.Repeat("x", 999)+"\n", n) + "```" }
	tests := []struct {
		name, title, body string
		to                render.Target
		problems          string
	}{
		{"the longest title", strings.Repeat("é", 128), "Text.", devTo, ""},
		{"a longer title", strings.Repeat("é", 129), "Text.", devTo, `2 error: the title is too long for dev.to: 129 characters.*omni_publish: \{devto: \{title.*`},
		{"that title on Hashnode", strings.Repeat("é", 129), "Text.", hashnode, ""},
		{"under Hashnode's size", "Tea", lines(97), hashnode, ""},
		{"over Hashnode's size", "Tea", lines(200), hashnode, `10\d error: the article is too long for Hashnode.*omni_publish: \{hashnode: false\}.*`},
		{"over it once encoded", "Tea", strings.Repeat(`"`, 60_000), hashnode, `4 error: the article is too long for Hashnode.*`},
		{"over dev.to's size", "Tea", lines(900), devTo, `82\d error: the article is too long for dev.to.*`},
		{"no text", "Tea", "<!-- to do -->", devTo, `4 warning: the post has no text.*`},
		{"not a place for articles", "Tea", "Text.", render.Target{Platform: bluesky.Profile}, `1 error: "bluesky" takes no articles`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, problems := newBlog("hugo", "").article("title: "+test.title, test.body).post(t, test.to, public)
			wantProblems(t, problems, test.problems)
		})
	}
}

func TestALongArticleMayNotNestDeeply(t *testing.T) {
	for depth, want := range map[int]string{1: "", 30: `4 error: the article is too long for how deeply.*`} {
		var body string
		for i := range depth {
			body += strings.Repeat("    ", i) + "!!! tip\n"
		}
		_, problems := newBlog("mkdocs", body+strings.Repeat("\n", 40_000)+strings.Repeat("    ", depth)+"a").post(t, devTo, public)
		wantProblems(t, problems, want)
	}
}

func TestOurOwnLimits(t *testing.T) {
	table := func(rows, columns int) string {
		row := strings.Repeat("|a", columns) + "|\n"
		return row + strings.Repeat("|-", columns) + "|\n" + strings.Repeat(row, rows)
	}
	long := "https://a.example/" + strings.Repeat("a", 20_000)
	referred := func(n int) string { return "[a]: /a '" + long + "'\n\n" + strings.Repeat("[a] ", n) }
	spaced := func(n int) string { return strings.Repeat("- ", 30) + "a" + strings.Repeat("\n", n) + "b" }
	linked := func(n int) string { return "## " + long + " {#a}\n\n" + strings.Repeat("[b](#a) ", n) }
	tests := []struct {
		name, within, past, problem string
	}{
		{"quotes", strings.Repeat("> ", 32) + "a", strings.Repeat("> ", 33) + "a", `4 error: .*nested more than 32 deep.*`},
		{"lists", strings.Repeat("- ", 32) + "a", strings.Repeat("- ", 33) + "a", `4 error: .*nested more than 32 deep.*`},
		{"marks", strings.Repeat("*a* ", 1000), strings.Repeat("*a* ", 1001), `4 error: .*more than 2000 markup characters.*`},
		{"open images", strings.Repeat("![", 2000) + " " + strings.Repeat("Oh! ", 2001), strings.Repeat("![", 2001), `4 error: .*more than 2000 markup characters.*`},
		{"open links", strings.Repeat("[a](", 16) + strings.Repeat("a", 20_000), strings.Repeat("[a](", 17) + strings.Repeat("a", 20_000), `4 error: .*more than 16 links that are never closed.*`},
		{"list items", strings.Repeat("- a\n", 5000), strings.Repeat("- a\n", 50_001), `5000\d error: the article has more than 100000 lines of text, list items.*`},
		{"mentions", strings.Repeat("@a ", 1000), strings.Repeat("@a ", 100_001), `4 error: the article has more than 100000 .*`},
		{"cells", table(100, 64), table(1600, 64), `\d+ error: the article has more than 100000 .*`},
		{"rows", table(2000, 1), table(2001, 1), `2006 error: more than 2000 table rows.*`},
		{"references", referred(100), referred(300), `\d+ error: links and images repeat more than 4 MiB.*`},
		{"an open link", `<a href="` + long + `">a</a>` + strings.Repeat("\n\nb", 300), `<a href="` + long + `">a` + strings.Repeat("\n\nb", 300), `4 error: elements such as <a> or <b> are left open.*`},
		{"long ids", linked(10), linked(500), `\d+ error: the article grows past 8 MiB.*`},
		{"shortcodes", "```\n" + strings.Repeat("{{</* a */>}}", 20_000) + "\n```", strings.Repeat("{{</* a */>}}\n\n", 20_001), `40004 error: .*more than 20000 shortcodes.*`},
		{"held lines", spaced(8000), spaced(9000), `\d+ error: the article has more than 250000 lines.*`},
		{"blank lines", "a" + strings.Repeat("\n", 1000) + "b", "a" + strings.Repeat("\n", 250_000) + "b", `250004 error: the article has more than 250000 lines.*`},
		{"columns", table(1, 64), table(1, 65), `5 error: .*more than 64 columns.*`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, problems := newBlog("hugo", test.within).post(t, devTo, public)
			wantProblems(t, problems, "")
			p, problems := newBlog("hugo", test.past).post(t, devTo, public)
			if wantProblems(t, problems, test.problem); p.Body != "" {
				t.Errorf("the body is %.40q", p.Body)
			}
		})
	}
}

func TestWarningsAreCapped(t *testing.T) {
	_, problems := newBlog("hugo", strings.Repeat("{{< ad >}}\n\n", 600)+"Text.").post(t, devTo, public)
	if n := len(problems); n != 501 || !strings.Contains(problems[n-1].Message, "the rest are not listed") {
		t.Errorf("%d problems, ending with %v", n, problems[n-1])
	}
}

func TestJekyllsVariables(t *testing.T) {
	b := newBlog("jekyll", "{{ site.author.name }} at {{ page.url | absolute_url }}").file("_config.yml", "author: {name: Sam}\n")
	if p, _ := b.post(t, hashnode, public); p.Body != "Sam at https://ex.dev/blog/tea/" {
		t.Errorf("%q", p.Body)
	}
	p, problems := b.article("title: Tea\nrender_with_liquid: false", "{{ site.author.name }}").post(t, hashnode, public)
	if wantProblems(t, problems, ""); p.Body != "{{ site.author.name }}" {
		t.Errorf("without Liquid: %q", p.Body)
	}
}

func TestTeaser(t *testing.T) {
	front := "title: Tea\ntags: [Web Dev]\ncover: pot.png\nomni_publish: {announce: Read this}"
	s, e := newBlog("astro", "").article(front, "![](gone.png)\n\nAll about [tea](/tea/).").open(t)
	want := post.Teaser{
		Title: "Tea", Description: "All about tea.", Link: "https://ex.dev/blog/tea/", Tags: []string{"Web Dev"},
		CoverPath: teaDir + "pot.png", Text: "Read this",
	}
	teaser := func(o render.Options) post.Teaser {
		made, problems := render.Teaser(s, e, o)
		if len(problems) > 0 {
			t.Errorf("problems: %v", problems)
		}
		return made
	}
	if diff := cmp.Diff(want, teaser(render.Options{})); diff != "" {
		t.Errorf("in a private repository: %s", diff)
	}
	want.CoverURL = public.RawURL() + "/" + want.CoverPath
	if diff := cmp.Diff(want, teaser(public)); diff != "" {
		t.Errorf("in a public one: %s", diff)
	}
}

func TestReleaseNotes(t *testing.T) {
	const (
		url   = "https://github.com/me/tea/releases/tag/v2"
		base  = "https://github.com/me/tea/blob/v2/"
		notes = "# Tea v2\r\n\r\nThis release brews twice as fast, thanks to @sam.\r\nSee [the guide](docs/guide.md).\r\n\r\n> [!WARNING]\r\n> Hot {{ pot }}.\r\n\r\n![Pot](pot.png)"
	)
	got, problems := render.Notes("Tea v2", notes, url, base, devTo, all.Profiles)
	wantProblems(t, problems, "")
	want := post.Post{
		Title: "Tea v2", CanonicalURL: url, Description: "This release brews twice as fast, thanks to @sam. See the guide.",
		Body: "This release brews twice as fast, thanks to <span>@</span>sam.\nSee [the guide](" + base + "docs/guide.md).\n\n" +
			"> **Warning**\n>\n> Hot {% raw %}{{ pot }}{% endraw %}.\n\n![Pot](https://github.com/me/tea/raw/v2/pot.png)",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got, _ := render.Notes("Tea v2.1", notes, url, base, hashnode, all.Profiles); got.Slug != "tea-v2-1" {
		t.Errorf("the slug is %q", got.Slug)
	}
}

func TestVariablesCannotMultiplyAnArticle(t *testing.T) {
	body := `{% assign a = "` + strings.Repeat("x", 2000) + `" %}` + strings.Repeat("{{a}}", 10_000)
	if p, problems := newBlog("jekyll", body).post(t, hashnode, public); len(p.Body) > 3<<20 || !strings.Contains(describe(problems), "too long") {
		t.Errorf("%d bytes, and %.200s", len(p.Body), describe(problems))
	}
}

func TestALinkToAPageThatCodeRoutes(t *testing.T) {
	b := newBlog("docusaurus", "[Pots](../../docs/pots.md)").file("content/docs/pots.md", "# Pots\n").file("content/versions.json", `["1.0"]`)
	p, problems := b.post(t, devTo, public)
	if p.Body != "Pots" {
		t.Errorf("the body is %q", p.Body)
	}
	wantProblems(t, problems, `4 warning: the address of "../../docs/pots.md" is known only when the site is built.*`)
}

func TestAPanicIsThatArticlesProblem(t *testing.T) {
	s, e := newBlog("astro", "").article("title: Tea\ncover: pot.png", "Text.").open(t)
	broken := render.Options{RawURL: func() string { panic("no tea") }}

	p, problems := render.Article(s, e, devTo, broken)
	wantProblems(t, problems, `1 error: the article could not be converted because of a bug in omni-publish; please report it: no tea`)
	if diff := cmp.Diff(post.Post{}, p); diff != "" {
		t.Errorf("half a post is left: %s", diff)
	}
	teaser, problems := render.Teaser(s, e, broken)
	wantProblems(t, problems, `1 warning: the announcement has no summary because of a bug in omni-publish; please report it: no tea`)
	if teaser.Title != "Tea" || teaser.Link == "" {
		t.Errorf("the announcement is %+v", teaser)
	}
}

func TestAPlatformThatSaysNothingGetsPlainMarkdown(t *testing.T) {
	const kept = "## Set-up\n\nAt $t_0$, {{ x }} for @sam[^1]: see [above](#set-up).\n\n[^1]: Or later.\n\n"
	title := strings.Repeat("é", 500)
	b := newBlog("hugo", "").article("title: "+title+"\nsubtitle: Hot\ntags: [C++, Web Dev, a, b, c]", kept+"{{< youtube a >}}\n\n%[https://vimeo.com/1]")
	got, problems := b.post(t, render.Target{Platform: &platform.Profile{Name: "new", Articles: &platform.Articles{}}}, render.Options{AIDisclosure: "no_ai"})
	wantProblems(t, problems, "")
	want := post.Post{
		Title: title, Description: "Hot", Tags: []string{"C++", "Web Dev", "a", "b", "c"}, CanonicalURL: "https://ex.dev/blog/tea/",
		Body: kept + "[https://www.youtube.com/watch?v=a](https://www.youtube.com/watch?v=a)\n\n[https://vimeo.com/1](https://vimeo.com/1)",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheSummaryOfReleaseNotes(t *testing.T) {
	if got := render.NotesSummary("Tea v2", "# Tea v2\r\n\r\n<div>![Pot](pot.png) It brews [twice](docs/speed.md) as fast.</div>", all.Profiles); got != "It brews twice as fast." {
		t.Errorf("%q", got)
	}
}

func TestNotesHaveASummaryWhereNoPlatformTakesArticles(t *testing.T) {
	if got := render.NotesSummary("Tea v2", "It brews *twice* as fast.", platform.List{bluesky.Profile}); got != "It brews twice as fast." {
		t.Errorf("the summary is %q", got)
	}
}
