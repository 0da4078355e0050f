package extract_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/omni-publish/pkg/internal/content/extract"
)

// page returns the input for a whole page, or for what its article holds.
func page(text string) extract.Input {
	if !strings.HasPrefix(text, "<body>") {
		text = `<body><nav><a href="/">Home</a></nav><article>` + text + "</article><footer>© Ann</footer>"
	}
	return extract.Input{Page: []byte("<!doctype html>" + text), URL: "https://ex.test/blog/tea/", Title: "Tea"}
}

type example struct {
	name          string
	in            extract.Input
	want, warning string
}

// examples reads testdata, whose form code.txtar describes.
func examples(t testing.TB) (found []example) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, f := range archive.Files {
			files[f.Name] = string(f.Data)
		}
		for _, f := range archive.Files {
			if name, ok := strings.CutSuffix(f.Name, ".html"); ok {
				in := page(files[f.Name])
				in.Source, in.Selector = files[name+".source"], strings.TrimSpace(files[name+".selector"])
				found = append(found, example{name, in, files[name+".md"], strings.TrimSpace(files[name+".warning"])})
			}
		}
	}
	if len(found) == 0 {
		t.Fatal("testdata has no examples")
	}
	return found
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			got, err := extract.Article(e.in)
			if diff := cmp.Diff(e.want, got.Markdown); err != nil || diff != "" {
				t.Errorf("error %v; -want +got:\n%s", err, diff)
			}
			if e.warning == "" && got.Warnings != nil || e.warning != "" && (len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], e.warning)) {
				t.Errorf("the warnings are %q, want %q", got.Warnings, e.warning)
			}
		})
	}
}

// The theme here gives no name to anything, and shares the article's element.
func TestARedeployChangesNothing(t *testing.T) {
	const (
		theme = `<body><link rel="stylesheet" href="/app.%[1]d.css"><article class="css-%[1]d"><h1>Tea</h1>
			<div><span>May %[1]d, 2026</span> · <span>%[1]d min read</span></div>
			<p id="p%[1]d">Warm the pot, as for <a href="/how-to-boil-fresh-water/">boiling</a>, and read <a href="/milk/">all about cold milk</a>.</p>
			<h2 id="h%[1]d">Pour</h2><p>Pour it <a href="#h%[1]d">slowly</a><sup><a href="#n%[1]d">1</a></sup>. <img src="pot.png?v=%[1]d"></p>
			<div class="footnotes"><ol><li id="n%[1]d">Very.</li></ol></div>
			<p>Last updated: <time>%[1]d days ago</time></p><hr><h3>Read on</h3>%[2]s</article>`
		source = "Warm the pot, as for [boiling](/how-to-boil-fresh-water/), and read [all about cold milk](/milk/).\n\n## Pour\n\nPour it [slowly](#pour)[^a]. ![](pot.png)\n\n[^a]: Very.\n"
		want   = "Warm the pot, as for [boiling](https://ex.test/how-to-boil-fresh-water/), and read [all about cold milk](https://ex.test/milk/).\n\n" +
			"## Pour\n\nPour it [slowly](#pour)[^1]. ![](https://ex.test/blog/tea/pot.png)\n\n[^1]: Very.\n"
	)
	for build, related := range []string{
		`<ul><li><a href="/cups/">Cups</a></li></ul>`,
		`<ul><li><a href="/how-to-boil-fresh-water/">How to boil fresh water</a></li><li><a href="/cups/">Cups</a></li></ul>`,
		`<ul><li><a href="/milk/">All about cold milk</a></li></ul>`,
		`<div><div><h4><a href="/cups/">Cups</a></h4><p>A cup holds the tea, and there is much to say of it.</p></div></div>`,
	} {
		for _, source := range []string{source, ""} {
			in := page(fmt.Sprintf(theme, build+1, related))
			in.Source = source
			if got, err := extract.Article(in); err != nil || got.Markdown != want {
				t.Errorf("build %d, with %d bytes of source: error %v, and\n%s", build+1, len(source), err, got.Markdown)
			}
		}
	}
}

func longProse() string {
	var text strings.Builder
	for i := range 60 {
		fmt.Fprintf(&text, "Cup%d is hot. ", i)
	}
	return text.String()
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ page, source, selector, want string }{
		{page: `<body><div id="app"></div>`, want: "was not found on the page; name it with content-selector"},
		{page: `<body><p>Please turn on scripts.</p>`, want: "was not found"},
		{page: `<h1>Tea</h1><div id="app"></div>`, want: "element is empty"},
		{page: `<p>Enter the password.</p>`, source: longProse(), want: "lacks the article's words"},
		{page: `<p>Hot.</p>`, selector: ".text", want: `nothing on the page matches content-selector ".text"`},
		{page: `<p>Hot.</p>`, selector: "p[", want: `content-selector: "p[" is not a CSS selector`},
		{page: strings.Repeat("<div>", 129), want: "nested more than 128 deep"},
		{page: strings.Repeat("<div>", 100_000), want: "nested more than 128 deep"},
		{page: strings.Repeat("<blockquote>Tea", 40), want: "lists and quotes nest more than"},
		{page: strings.Repeat("<br>", 250_001), want: "more than 250000 elements"},
		{page: strings.Repeat("<p><b>Hot", 1000), want: "open through too much"},
		{page: `<p><a href="` + strings.Repeat("a", 50_000) + `">` + strings.Repeat("<p>Hot", 100), want: "open through too much"},
		{page: strings.Repeat(" ", 16<<20), want: "larger than 16 MiB"},
	} {
		in := page(c.page)
		in.Source, in.Selector = c.source, c.selector
		if _, err := extract.Article(in); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.50s: got %v, want %q", c.page, err, c.want)
		}
	}
}

func TestASelectorThatMissesTheArticleIsWarnedOf(t *testing.T) {
	in := page("<p>" + longProse() + "</p>")
	in.Source, in.Selector = longProse(), "footer"
	if got, err := extract.Article(in); err != nil || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "lacks the article's words") {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestCheckSelector(t *testing.T) {
	for selector, ok := range map[string]bool{"main > .text, #post": true, "div:not(.ad)": true, "": false, "..text": false, "p::": false} {
		if err := extract.CheckSelector(selector); (err == nil) != ok {
			t.Errorf("%q: %v", selector, err)
		}
	}
}

func FuzzArticle(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.in.Page, e.in.Source, e.in.Selector)
	}
	f.Fuzz(func(t *testing.T, text []byte, source, selector string) {
		in := page("")
		in.Page, in.Source, in.Selector = text, source, selector
		got, err := extract.Article(in)
		if again, _ := extract.Article(in); !cmp.Equal(got, again) || (err == nil) == (got.Markdown == "") {
			t.Errorf("got %q (%v), then %q", got, err, again)
		}
	})
}

// Ten times the page should take ten times as long.
func BenchmarkArticle(b *testing.B) {
	for name, part := range map[string]string{
		"sections": `<h2 id="h%[1]d">Cup %[1]d</h2><p>Pour <b>cup</b> number %[1]d <a href="#h%[1]d">now</a>.</p><div class="highlight"><pre><span>pour(%[1]d)</span></pre></div>`,
		"notes":    `<p>Cup<sup><a href="#n%[1]d">1</a></sup></p><div class="footnote-definition" id="n%[1]d"><p>Hot.</p></div>`,
		"one line": `<b>%d</b> \(x^2\) <img src="a.png"><br>`,
		"tabs":     `<ul role="tablist"><li role="tab">%d</li></ul><div role="tabpanel"><aside>Hot.</aside></div>`,
		"edges":    `<h3>%d</h3><p><a href="/milk">Milk</a></p><div class="share">Share</div>`,
	} {
		for _, n := range []int{1000, 10_000} {
			var text strings.Builder
			for i := range n {
				fmt.Fprintf(&text, part, i)
			}
			in := page("<p>Warm the pot before you brew.</p>" + text.String())
			in.Source = "Warm the pot before you brew."
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.SetBytes(int64(len(in.Page)))
				for b.Loop() {
					if _, err := extract.Article(in); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
