package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

// BenchmarkArticle repeats a piece of text. Time is linear where a piece has
// about the same speed at both sizes.
func BenchmarkArticle(b *testing.B) {
	pieces := []struct{ name, generator, text string }{
		{"prose", "hugo", "## Tea\n\nBoil the *water*, and\nsee [milk](../milk/) or `brew`.\n\n```go\nbrew(tea)\n```\n\n"},
		{"one-paragraph", "hugo", "word word\n"},
		{"one-line", "obsidian", "@a == %% \\$ :: "},
		{"brackets", "hugo", "["},
		{"open-links", "hugo", strings.Repeat("[a](", 400) + "\n\n"},
		{"one-open-link", "hugo", "[a]("},
		{"open-angles", "hugo", "[a](<"},
		{"open-images", "hugo", "!["},
		{"escapes", "hugo", "\\\\&amp;"},
		{"addresses", "hugo", "http://a.b "},
		{"mentions", "hugo", "@a"},
		{"items", "hugo", "- a\n"},
		{"emphasis", "hugo", strings.Repeat("*a _b ", 400) + "\n\n"},
		{"backticks", "hugo", "` a `` b ``` c\n\n"},
		{"quotes", "hugo", ">"},
		{"lists", "hugo", "- a\n  - b\n    1. c\n\n       d\n"},
		{"dollars", "hugo", "$$\n$a \\(b\n\n"},
		{"footnotes", "hugo", "a[^№]\n\n[^№]: b\n\n"},
		{"references", "hugo", "> [é№]\n>\n> [é№]: /a\n\n"},
		{"headings", "hugo", "## a\n\n[b](#a)\n\n"},
		{"images", "hugo", "![](pot.png) ![](№.png)\n\n"},
		{"open-shortcodes", "hugo", "{{< a >}} {{< "},
		{"nested-shortcodes", "hugo", "{{< a href=b >}}\n\n\x00{{< /a >}}\n\n"},
		{"open-liquid", "jekyll", "{% raw %}{{ {% if a %}"},
		{"nested-conditions", "jekyll", "{% if false %}{% else %}\n\x00{% endif %}\n"},
		{"open-comments", "jekyll", "<!-- {::comment} {:/ \n\n"},
		{"open-tags", "mdx", "<A b={ \"\n\n"},
		{"nested-tags", "mdx", "<div><Link href=\"/a\">\n\n\x00</Link></div>\n\n"},
		{"nested-links", "hugo", "<a href=\"/a\">\n\n\x00</a>\n\n"},
		{"open-styles", "hugo", "<b id=№>a\n\n"},
		{"html-tables", "hugo", "<table><tr><td>\n\n*a*\n\n</td></tr></table>\n\n"},
		{"admonitions", "docusaurus", ":::tip\na\n:::\n\n!!! tip\n    a\n\n"},
		{"open-admonitions", "docusaurus", ":::tip\n"},
		{"wiki-links", "obsidian", "[[milk]] [[ ^[\n\n"},
		{"spaces", "hugo", " "},
		{"quotation-marks", "hugo", `"`},
		{"deep-blank-lines", "hugo", strings.Repeat("- ", 30) + "a" + strings.Repeat("\n", 4000)},
		{"snake-case", "hugo", "a_b"},
		{"embeds", "hugo", "{{< youtube a№ >}}\n\n"},
		{"expressions", "mdx", "{a} "},
		{"open-exports", "mdx", "export const a = {\n\n"},
		{"long-definition", "hugo", "[a]: /" + strings.Repeat("a", 20_000) + "\n\n" + strings.Repeat("[a]\n\n", 2000)},
		{"long-open-link", "hugo", "<a href=/" + strings.Repeat("a", 20_000) + ">" + strings.Repeat("a\n\n", 2000)},
	}
	var everyFlavor []render.Target
	for _, p := range all.Profiles.Where((*platform.Profile).TakesArticles) {
		everyFlavor = append(everyFlavor, render.Target{Account: p.Name, Platform: p})
	}
	for _, piece := range pieces {
		for _, size := range []int{128 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%dKiB", piece.name, size>>10), func(b *testing.B) {
				body := repeated(piece.text, size)
				s, e := newBlog(piece.generator, body).open(b)
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					for _, to := range everyFlavor {
						render.Article(s, e, to, public)
					}
				}
			})
		}
	}
}

// repeated fills size bytes with text, numbering each "№". What follows a NUL
// closes what precedes it.
func repeated(text string, size int) string {
	opening, closing, _ := strings.Cut(text, "\x00")
	var body strings.Builder
	n := size / len(text)
	for i := range n {
		body.WriteString(strings.ReplaceAll(opening, "№", fmt.Sprint(i)))
	}
	return body.String() + strings.Repeat(closing, n) + "end"
}
