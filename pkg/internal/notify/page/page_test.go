package page_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/notify/page"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t testing.TB, files fs.FS) preview.Preview {
	t.Helper()
	return buildFor(t, files, all.Profiles)
}

func buildFor(t testing.TB, files fs.FS, platforms platform.List) preview.Preview {
	t.Helper()
	c, err := config.Load(config.Sources{Platforms: platforms, Files: files, Getenv: func(string) string { return "" }})
	check(t, err)
	s, err := site.Open(files, c.Site)
	check(t, err)
	return preview.Build(preview.Input{Config: c, Site: s, Now: time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)})
}

// write returns a folder that holds the preview of files.
func write(t testing.TB, files fs.FS) string {
	t.Helper()
	dir := t.TempDir()
	check(t, page.Write(dir, build(t, files), files))
	return dir
}

func index(t testing.TB, dir string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, page.Index))
	check(t, err)
	return string(data)
}

// pages returns the text of the articles' pages.
func pages(t testing.TB, dir string) (all string) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(dir, "preview-*.html"))
	for _, name := range names {
		data, err := os.ReadFile(name)
		check(t, err)
		all += string(data)
	}
	return all
}

func blog(files ...string) fstest.MapFS {
	blog := fstest.MapFS{"hugo.toml": {Data: []byte(`baseURL = "https://blog.example.com/"`)}}
	for pair := range slices.Chunk(files, 2) {
		blog[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return blog
}

func manyArticles(n int) fstest.MapFS {
	var files []string
	for i := range n {
		files = append(files, fmt.Sprintf("content/posts/%04d.md", i), fmt.Sprintf("---\ntitle: Article %d\n---\nText %[1]d.\n", i))
	}
	return blog(files...)
}

func withImages(t testing.TB) fstest.MapFS {
	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 3))))
	return blog(
		"content/posts/tea/index.md", "---\ntitle: Tea\ncover: thé pot.png\n---\n![Pot](<thé pot.png>)\n\n![Cup](/cup.svg)\n",
		"content/posts/tea/thé pot.png", picture.String(),
		"static/cup.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="5" height="5"><script>window.ran = 1</script></svg>`)
}

const hostile = `</title></style></nav>"><script>window.ran=1</script><img src=x onerror="window.ran=1">`

var hostileBlog = blog(
	".github/omni-publish.yml", "manual: [x, reddit]\n",
	`content/posts/"><img src=x onerror=window.ran=1>.md`, `---
title: '`+hostile+`'
description: '`+hostile+`'
series: '`+hostile+`'
lang: '" onfocus="window.ran=1'
tags: ['`+hostile+`']
cover: javascript:window.ran=1
omni_publish: {announce: {text: '`+hostile+` javascript:window.ran=1'}}
---
</div></section></article></main><nav class="badge" style="position:fixed">x</nav>

`+hostile+`

[a](javascript:window.ran=1) <a href="jav&#x61;script:window.ran=1">b</a> ![c](/evil.html)

<svg onload="window.ran=1"></svg><form action="https://example.com"><input autofocus onfocus="window.ran=1"></form>
<base href="https://example.com/"><meta http-equiv="refresh" content="0;url=about:blank"><link rel="stylesheet" href="x.css">

{% embed https://example.com/"><script>window.ran=1</script> %}

{% cta javascript:window.ran=1 %}d{% endcta %}

%[javascript:window.ran=1]

$$</code><script>window.ran=1</script>$$
`,
	"static/evil.html", "<script>window.ran=1</script>")

// checkInert fails if the page has anything that could run, load or send.
func checkInert(t *testing.T, source string, cards int) {
	t.Helper()
	doc, err := html.Parse(strings.NewReader(source))
	check(t, err)
	counts := map[string]int{}
	for n := range doc.Descendants() {
		if n.Type != html.ElementNode {
			continue
		}
		counts[n.Data]++
		for _, a := range n.Attr {
			value := strings.ToLower(strings.TrimSpace(a.Val))
			isAddress := a.Key == "href" || a.Key == "src"
			if strings.HasPrefix(a.Key, "on") || a.Key == "style" || isAddress && strings.HasPrefix(value, "javascript:") {
				t.Errorf("<%s %s=%q>", n.Data, a.Key, a.Val)
			}
		}
		if n.Data == "aside" && n.Parent.Data == "div" && len(n.Attr) > 0 && n.Attr[0].Val == "cards" && n.Parent.Parent.Parent.Data == "main" {
			counts["cards in their place"]++
		}
	}
	for name, want := range map[string]int{
		"script": 0, "iframe": 0, "form": 0, "base": 0, "link": 0, "svg": 0, "object": 0, "embed": 0,
		"style": 1, "nav": 1, "main": 1, "meta": 6, "cards in their place": cards,
	} {
		if counts[name] != want {
			t.Errorf("%d of %s, want %d", counts[name], name, want)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	dir := write(t, hostileBlog)
	checkInert(t, index(t, dir), 0)
	checkInert(t, pages(t, dir), 1)
	if files, _ := os.ReadDir(dir); len(files) != 2 {
		t.Errorf("a file that is no picture was copied: %v", files)
	}
}

func TestABodyOfHTMLIsDrawnAndStaysInert(t *testing.T) {
	files := maps.Clone(hostileBlog)
	maps.Copy(files, blog(".github/omni-publish.yml", "only: [wordpress, ghost]\n"))
	checkInert(t, pages(t, write(t, files)), 1)

	shown := pages(t, write(t, blog(".github/omni-publish.yml", "only: [wordpress, ghost]\n", "content/posts/tea.md",
		"---\ntitle: Tea\n---\n## Brew\n\n```\n[a]\n\n*b*\n```\n\n| °C |\n|--:|\n| 80[^a] |\n\n{{< youtube abc >}}\n\n[^a]: Hot.\n")))
	for _, want := range []string{
		`<h2 id="wordpress.brew">Brew</h2>`, "<code>[a]\n\n*b*\n</code>", `<td align="right">80<sup id="ghost.fnref-1"><a href="#ghost.fn-1"`,
		`<a class="embed" href="https://www.youtube-nocookie.com/embed/abc"`,
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

// native returns a repository whose article reaches that platform as it is written.
func native(platform, body string) fstest.MapFS {
	return blog(
		".github/omni-publish.yml", "{articles: '*.md', site-url: none, generator: "+platform+", only: "+platform+"}",
		"a.md", "---\ntitle: A\npublished: true\n---\n"+body)
}

func FuzzBody(f *testing.F) {
	f.Add(string(hostileBlog[`content/posts/"><img src=x onerror=window.ran=1>.md`].Data))
	f.Add("> {% katex %}\n> a\n> {% endkatex %}\n\n{% details a %}{% raw %}{{{% endraw %}{% enddetails %}")
	f.Add("%[https://example.com]\n\n\\\\(a\\\\) @[A](@a) ![](https://example.com/a.png align=\"left\") <table><article><aside>")
	f.Fuzz(func(t *testing.T, body string) {
		for _, platform := range []string{"devto", "hashnode"} {
			checkInert(t, pages(t, write(t, native(platform, body))), 1)
		}
	})
}

func TestPlatformSyntaxIsDrawn(t *testing.T) {
	for _, c := range []struct{ platform, body, want string }{
		{"devto", "one\ntwo", "one<br/>\ntwo"},
		{"devto", "{% embed https://example.com/a_b_c?x=1%202 %}", `<a class="embed" href="https://example.com/a_b_c?x=1%202" rel="nofollow">https://example.com/a_b_c?x=1%202</a></p>`},
		{"devto", "{% youtube abc %}", `<span class="embed">youtube abc</span>`},
		{"devto", "{% details Why *so*? %}\nBecause **so**.\n{% enddetails %}", "<details><summary>Why *so*?</summary>\n<p>Because <strong>so</strong>.</p>\n</details>"},
		{"devto", "> {% katex %}\n> a_1 * b_1\n> < c\n> {% endkatex %}", "<code class=\"formula\">a_1 * b_1\n&lt; c</code>"},
		{"devto", "So {% katex inline %}`x_1*`{% endkatex %}.", `So <code class="math">x_1*</code>.`},
		{"devto", "Write {% raw %}{% embed x %}{% endraw %}.", "<p>Write {% embed x %}.</p>"},
		{"devto", "`{% embed x %}`\n\n```\n{% raw %}\n```", "<code>{% embed x %}</code></p>\n<pre><code>{<span></span>% raw %}\n</code>"},
		{"devto", "Hot[^1]\n\n[^1]: Very.", `"devto.fn:1"`},
		{"hashnode", "one\ntwo", "<p>one\ntwo</p>"},
		{"hashnode", "%[https://example.com/v]", `<a class="embed" href="https://example.com/v"`},
		{"hashnode", "%%[signup]", `<span class="embed">signup</span>`},
		{"hashnode", "`%[https://example.com/v]`", "<code>%[https://example.com/v]</code>"},
		{"hashnode", `![Pot](https://example.com/p.png align="center")`, `<img src="https://example.com/p.png" alt="Pot"`},
		{"hashnode", "By @[Sam](@sam).", "By <b>@Sam</b>."},
		{"hashnode", "So \\\\(x_1 * y_1\\\\).\n\n$$a_1*b_1*$$", "<code class=\"math\">x_1 * y_1</code>.</p>\n<p><code class=\"formula\">a_1*b_1*</code>"},
	} {
		_, drawn, _ := strings.Cut(pages(t, write(t, native(c.platform, c.body))), `<div class="prose">`)
		if drawn, _, _ = strings.Cut(drawn, `<details class="sent">`); !strings.Contains(drawn, c.want) {
			t.Errorf("%s: %q\n got %s\nwant %s", c.platform, c.body, drawn, c.want)
		}
	}
}

func TestWriteReplacesOnlyItsOwn(t *testing.T) {
	names := func(dir string) string {
		files, _ := fs.Glob(os.DirFS(dir), "*")
		return regexp.MustCompile(`[\da-f]{12}`).ReplaceAllString(strings.Join(files, " "), "ID")
	}
	big := manyArticles(1)
	for name, file := range withImages(t) {
		big[name] = file
	}
	dir := write(t, big)
	if got := names(dir); got != "index.html preview-ID.html preview-ID.html preview-images" {
		t.Errorf("at first: %s", got)
	}
	for _, name := range []string{"preview-2.html", "preview-notes.html"} {
		check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
	}
	empty := blog()
	check(t, page.Write(dir, build(t, empty), empty))
	if got := names(dir); got != "index.html preview-notes.html" || !strings.Contains(index(t, dir), "No article was found") {
		t.Errorf("after the articles went: %s", got)
	}

	check(t, os.WriteFile(filepath.Join(dir, page.Index), []byte("My home page"), 0o644))
	err := page.Write(dir, build(t, empty), empty)
	if err == nil || !strings.Contains(err.Error(), "is not a preview") || index(t, dir) != "My home page" {
		t.Errorf("over a site's own page: %v", err)
	}
}

func TestAnotherPlatformIsShownAsItDescribesItself(t *testing.T) {
	for _, c := range []struct {
		takes platform.Articles
		want  string
	}{
		{platform.Articles{}, `<h2 id="new.set-up">Set-up</h2>`},
		{platform.Articles{Look: platform.Look{CoverRatio: "16 / 9"}}, ".new .cover { aspect-ratio: 16 / 9; }"},
		{platform.Articles{Look: platform.Look{Centered: true}}, ".new .tags { justify-content: center; }"},
	} {
		files := blog("content/posts/a.md", "---\ntitle: A\n---\n## Set-up\n")
		profile := &platform.Profile{Name: "new", Title: "New", Secret: platform.Field{Name: "key"}, Articles: &c.takes}
		dir := t.TempDir()
		check(t, page.Write(dir, buildFor(t, files, platform.List{profile}), files))
		if got := pages(t, dir); !strings.Contains(got, c.want) {
			t.Errorf("the page lacks %s", c.want)
		}
	}
}
