package htmlbody_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

// site has every image that is asked for by a relative path.
type site struct{ normalize.Site }

func (site) URL() string                             { return "https://tea.example/pot/" }
func (site) Link(ref string) (string, *post.Problem) { return "https://tea.example/" + ref, nil }
func (site) Image(ref string) (post.Image, *post.Problem) {
	if strings.Contains(ref, ":") {
		return post.Image{URL: ref}, nil
	}
	return post.Image{Path: ref, URL: "https://tea.example/" + ref}, nil
}

func write(rules htmlbody.Rules, source string) flavor.Result {
	f := htmlbody.Flavor(rules)
	return f.Write(normalize.Document(normalize.Input{Body: source, FirstLine: 1, Site: site{}}))
}

func TestWhatAnArticleBecomes(t *testing.T) {
	for _, c := range []struct{ name, source, want, warns string }{
		{"lines", "Warm\nthe pot.  \nPour.", "<p>Warm the pot.<br>Pour.</p>", ""},
		{"anchors", "## Tea & cake\n\n## Tea & cake\n\n[on](#tea--cake-1 \"More\")",
			"<h2 id=\"tea--cake\">Tea &amp; cake</h2>\n<h2 id=\"tea--cake-1\">Tea &amp; cake</h2>\n<p><a href=\"#tea--cake-1\" title=\"More\">on</a></p>", ""},
		{"code", "```go\n\n\tif a<b {\n\n}  \n```", "<pre><code class=\"language-go\">\n\tif a&lt;b {\n\n}  \n</code></pre>", ""},
		{"own pre", "<pre>\n\n*a*\n\n b</pre>", "<pre><code>\n*a*\n\n b</code></pre>", ""},
		{"table", "| a | b |\n|---|--:|\n| `x\\|y` | 2 |", "<table>\n<thead>\n<tr>\n<th>a</th>\n<th style=\"text-align:right\">b</th>\n</tr>\n</thead>\n" +
			"<tbody>\n<tr>\n<td><code>x|y</code></td>\n<td style=\"text-align:right\">2</td>\n</tr>\n</tbody>\n</table>", ""},
		{"own table", "<table>\n<tr><td>a\nb</td></tr>\n</table>", "<table>\n<tbody>\n<tr>\n<td>a b</td>\n</tr>\n</tbody>\n</table>", ""},
		{"footnotes", "A[^x][^x] C[^none]\n\n[^x]: Note.\n\n[^y]: Unused.",
			"<p>A<sup id=\"fnref-1\"><a href=\"#fn-1\">1</a></sup> <sup><a href=\"#fn-1\">1</a></sup> C[^none]</p>\n" +
				"<div class=\"footnotes\">\n<hr>\n<ol>\n<li id=\"fn-1\">\n<p>Note. <a href=\"#fnref-1\">↩\uFE0E</a></p>\n</li>\n</ol>\n</div>", "5 nothing cites"},
		{"formulas", "So\n\n$a_1 < b_1$\n\n$$x^*y^*$$", "<p>So</p>\n<p><span class=\"math inline\">\\(a_1 &lt; b_1\\)</span></p>\n<p><span class=\"math display\">$$x^*y^*$$</span></p>", "3 formulas show as TeX"},
		{"tasks", "- [x] boil\n- [ ] pour", "<ul>\n<li>☑ boil\n</li>\n<li>☐ pour\n</li>\n</ul>", ""},
		{"details", "<details open>\n<summary>More</summary>\n\n*Yes*\n\n</details>", "<details open=\"\">\n<summary>More</summary>\n<p><em>Yes</em></p>\n</details>", ""},
		{"video", `<video src="a.mp4"></video>`, `<p><video src="https://tea.example/a.mp4" controls><a href="https://tea.example/a.mp4">a.mp4</a></video></p>`, ""},
		{"bare addresses", "See https://a.example/x_(y)?a&b. (https://b.example) `https://c.example`",
			`<p>See <a href="https://a.example/x_%28y%29?a&amp;b">https://a.example/x_(y)?a&amp;b</a>. (<a href="https://b.example">https://b.example</a>) <code>https://c.example</code></p>`, ""},

		{"handler", "Tea\n\nand\n<b onclick=\"go()\" class=x>cake</b>", "<p>Tea</p>\n<p>and <b>cake</b></p>", "4 the attribute onclick"},
		{"script address", "Tea\n\n[go](JavaScript:go())", "<p>Tea</p>\n<p>go</p>", "3 the address"},
		{"hidden script address", "\n<a href=\"java&#9;script:go()\">go</a>", `<p><a href="https://tea.example/java%09script:go%28%29">go</a></p>`, ""},
		{"page as a picture", "\n![pot](data:text/html,hello)", "<p>pot</p>", "2 the address"},
		{"script", "Tea\n\n<script>go()</script>", "<p>Tea</p>", "3 <script>"},
		{"script in pre", "Tea\n\n<pre><Script>go()</Script>x</pre>", "<p>Tea</p>\n<pre>x</pre>", "3 <script>"},
		{"text between blocks", "<div>a</div> &lt;b> <i>c</i>", "<div>a</div>\n<p> &lt;b&gt; <i>c</i>\n</p>", ""},
		{"text that a parser moves out", "<p><legend>a</legend>&lt;b></p>", "<section><p>\n<div>a</div>\n&lt;b&gt;</p></section>", ""},
		{"style", `<p style="color: red; position:fixed; background-color:url(x)">a</p>`, `<p style="color: red">a</p>`, "1 the style of <p> loses position, background-color"},
		{"comments", "a <!-- /wp:html --> b\n\n<!--nextpage-->\n\n- a\n\n<!-- -->\n\n- `<!--more-->`", "<p>a b</p>\n<ul>\n<li>a\n</li>\n</ul>\n<ul>\n<li><code>&lt;!--more--&gt;</code>\n</li>\n</ul>", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := write(htmlbody.Rules{}, c.source)
			if got.Body != c.want {
				t.Errorf("got\n%s\nwant\n%s", got.Body, c.want)
			}
			if len(got.Problems) != min(len(c.warns), 1) || c.warns != "" && !strings.HasPrefix(fmt.Sprint(got.Problems[0].Line, " ", got.Problems[0].Message), c.warns) {
				t.Errorf("the problems are %+v; want %q", got.Problems, c.warns)
			}
		})
	}
}

func TestControlCharactersThatWillBeDropped(t *testing.T) {
	const source = "Tea\n\n```\n\x1b[0m\n```"
	if got := write(htmlbody.Rules{NoControls: true}, source).Problems; len(got) != 1 || got[0].Line < 3 || !strings.Contains(got[0].Message, "control characters") {
		t.Errorf("the problems are %+v", got)
	}
	if got := write(htmlbody.Rules{}, source); len(got.Problems) != 0 || !strings.Contains(got.Body, "\x1b") {
		t.Errorf("got %+v", got)
	}
}

func TestAPlatformsRules(t *testing.T) {
	rules := htmlbody.Rules{
		Open: "<!--in-->", Close: "<!--out-->", Guard: strings.NewReplacer("[", "&#91;").Replace, Styles: map[string]string{"img": "height:auto"},
		Embed: func(url string) string { return "<!--embed " + url + "-->" },
	}
	got := write(rules, "![a \\[1\\]](pot.png) `https://tea.example/pot.png`\n\n![](https://youtu.be/a)\n\n> ![](https://youtu.be/b)\n\n[2] <img src=pot.png>")
	moved := post.Post{Body: got.Body, Images: got.Images}.MoveImages(map[string]string{"pot.png": "https://blog.example/1.png"})
	want := []string{
		`<!--in-->`, `<p><img src="https://blog.example/1.png" alt="a &#91;1]" style="height:auto"> <code>https://tea.example/pot.png</code></p>`, `<!--out-->`, ``,
		`<!--embed https://youtu.be/a-->`, ``,
		`<!--in-->`, `<blockquote>`, `<p><a href="https://youtu.be/b">https://youtu.be/b</a></p>`, `</blockquote>`,
		`<p>&#91;2] <img src="https://blog.example/1.png" style="height:auto"></p>`, `<!--out-->`,
	}
	if !slices.Equal(strings.Split(moved.Body, "\n"), want) {
		t.Errorf("got\n%s", moved.Body)
	}
}
