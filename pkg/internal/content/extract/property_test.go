package extract_test

import (
	"bytes"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	unsafe "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/org/omni-publish/pkg/internal/content/extract"
	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/judge"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // The command line can still change it.
}

// lookalikes are text that Markdown, a generator or a platform could take for its own.
var lookalikes = []string{
	"{{ x }}", "{% if x %}", "{{< x >}}", "$5 and $6", "<T>", "<b>", "Map<K, V>", ":::", "::: tip", "[[x]]", "![[x.png]]", "[x](y)", "[^1]", "[x]: y", "[!NOTE]", "[toc]",
	"{.x}", "{: .x}", "{#x}", "!!! tip", "*", "**", "_", "__x__", "a_b", "`", "```", "~~", "~~~", "#", "1.", "2)", "-", "---", "+", ">", "===", "|", "|-|",
	"&amp;", "&", `\`, `C:\tea`, "<!-- x -->", "!", "(", ")", ":", `"`, ",", "leaf", "茶", "5", " ", " ", " ",
}

func pick(t *rapid.T, from ...string) string { return rapid.SampledFrom(from).Draw(t, "pick") }

func several(t *rapid.T, most int, part func() string) string {
	var text strings.Builder
	for range rapid.IntRange(1, most).Draw(t, "count") {
		text.WriteString(part())
	}
	return text.String()
}

func inlines(t *rapid.T, depth int, inLink bool) string {
	return several(t, 4, func() string {
		switch name := pick(t, "", "", "", "", "em", "strong", "del", "code", "a", "br"); {
		case name == "br":
			return "<br>"
		case name == "code":
			return "<code>" + html.EscapeString(pick(t, lookalikes...)) + "</code>"
		case name == "a" && depth > 0 && !inLink:
			return `<a href="https://other.test/">` + inlines(t, depth-1, true) + "</a>"
		case name != "" && name != "a" && depth > 0:
			return "<" + name + ">" + inlines(t, depth-1, inLink) + "</" + name + ">"
		}
		return html.EscapeString(pick(t, lookalikes...))
	})
}

func blocks(t *rapid.T, depth int) string {
	return several(t, 3, func() string {
		switch name := pick(t, "p", "p", "h2", "pre", "table", "ul", "ol", "blockquote"); {
		case name == "pre":
			return "<pre>x" + several(t, 3, func() string { return html.EscapeString(pick(t, lookalikes...)) + "\n" }) + "</pre>"
		case name == "table":
			return "<table><tr><th>x" + inlines(t, 1, false) + "<tr><td>" + inlines(t, 1, false) + "</table>"
		case name == "blockquote" && depth > 0:
			return "<blockquote>" + blocks(t, depth-1) + "</blockquote>"
		case (name == "ul" || name == "ol") && depth > 0:
			return "<" + name + ">" + several(t, 2, func() string { return "<li>" + inlines(t, 1, false) + blocks(t, depth-1) }) + "</" + name + ">"
		case name == "h2":
			return "<h2>" + inlines(t, 1, false) + "</h2>"
		}
		return "<p>" + inlines(t, 2, false) + "</p>"
	})
}

// seen lists each visible character of some HTML, with the elements that give it its look.
func seen(text string) string {
	root, _ := html.Parse(strings.NewReader(text))
	var out strings.Builder
	for n := range root.Descendants() {
		if n.Type != html.TextNode {
			continue
		}
		inside := map[string]bool{}
		for outer := range n.Ancestors() {
			inside[outer.Data] = true
		}
		inside["code"] = inside["code"] || inside["pre"]
		for _, r := range strings.Join(strings.Fields(n.Data), "") {
			out.WriteRune(r)
			for _, name := range strings.Fields("em strong del code a h2 pre td li blockquote") {
				if inside[name] {
					out.WriteString("·" + name)
				}
			}
			out.WriteString(" ")
		}
	}
	return out.String()
}

var commonMark = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Footnote), goldmark.WithRendererOptions(unsafe.WithUnsafe()))

func rendered(markdown string) string {
	var out bytes.Buffer
	_ = commonMark.Convert([]byte(markdown), &out) // A buffer takes any write.
	return out.String()
}

// openSite has every page that is asked for, so that any text read as a link would become one.
type openSite struct{ normalize.Site }

func (openSite) URL() string                { return "https://ex.test/blog/tea/" }
func (openSite) Page(string) (string, bool) { return "https://ex.test/other/", true }
func (openSite) Image(ref string) (post.Image, *post.Problem) {
	return post.Image{URL: ref}, nil
}

func flavored(f *flavor.Flavor, markdown string) flavor.Result {
	return f.Write(normalize.Document(normalize.Input{Body: markdown, FirstLine: 1, Site: openSite{}}))
}

func TestTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := "<p>First.</p>" + blocks(t, 2) + "<pre>last</pre>"
		got, err := extract.Article(page(body))
		if err != nil {
			t.Fatal(err)
		}
		sent := flavored(new(flavor.Flavor), got.Markdown)
		for _, markdown := range []string{got.Markdown, sent.Body} {
			if got, want := seen(rendered(markdown)), seen(body); got != want || sent.Problems != nil {
				t.Fatalf("%s\nbecomes\n%s\nwhich shows\n%s\nwant\n%s\nproblems: %v", body, markdown, got, want, sent.Problems)
			}
		}
	})
}

func TestTextStaysTextOnAPlatform(t *testing.T) {
	engine := judge.ForTest(t)
	for _, text := range lookalikes {
		body := fmt.Sprintf("<p>%[1]s</p><p>So %[1]s and %[1]s too</p><ul><li>%[1]s</li></ul>", html.EscapeString(text))
		got, err := extract.Article(page(body))
		if err != nil {
			t.Fatal(err)
		}
		sent := flavored(&devto.Profile.Articles.Flavor, got.Markdown)
		shown, err := engine.Render(sent.Body)
		want := strings.Join(strings.Fields(fmt.Sprintf("%[1]s So %[1]s and %[1]s too %[1]s", text)), " ")
		if err != nil || shown.Text() != want || sent.Problems != nil {
			t.Errorf("%q is sent as %q, which shows %q (%v %s %v)", text, sent.Body, shown.Text(), err, shown.Refusal, sent.Problems)
		}
	}
}

// Each step meets what the others expect, in every order.
func TestAnyMixOfTheExamplesIsRead(t *testing.T) {
	var parts []string
	for _, e := range examples(t) {
		parts = append(parts, regexp.MustCompile(`<[^<>]*>|[^<>]+`).FindAllString(string(e.in.Page), -1)...)
	}
	rapid.Check(t, func(t *rapid.T) {
		in := page(several(t, 20, func() string {
			start := rapid.IntRange(0, len(parts)-1).Draw(t, "start")
			return strings.Join(parts[start:min(len(parts), start+rapid.IntRange(1, 6).Draw(t, "length"))], "")
		}))
		in.Source, in.Selector = pick(t, "", "Warm the pot before you brew.", "Tea\n\n<Leaves />"), pick(t, "", "", "article", "div", "sup", "li", "pre", "html")
		got, err := extract.Article(in)
		if err != nil && !strings.Contains(err.Error(), "content-selector") {
			t.Fatalf("%s: %v", in.Page, err)
		}
		if problems := flavored(new(flavor.Flavor), got.Markdown).Problems; problems != nil {
			t.Fatalf("%s\nbecomes\n%s\nproblems: %v", in.Page, got.Markdown, problems)
		}
	})
}

func TestExamplesConvertWithoutProblems(t *testing.T) {
	for _, e := range examples(t) {
		for _, p := range flavored(new(flavor.Flavor), e.want).Problems {
			t.Errorf("%s: %s", e.name, p.Message)
		}
	}
}
