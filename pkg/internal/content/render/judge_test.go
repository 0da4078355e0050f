package render_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/org/omni-publish/pkg/internal/dev/judge"
)

// judged returns the verdict of dev.to's own engine on a blog's article.
func judged(t fataler, engine *judge.Engine, generator, body string, components map[string]string) judge.Verdict {
	t.Helper()
	o := public
	o.Components = components
	p, problems := newBlog(generator, body).post(t, devTo, o)
	v, err := engine.Judge(judge.Source{Body: body, FirstLine: frontLines + 1, Title: "Tea", Generator: generator}, p.Body, problems)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return v
}

func evidence(source string, v judge.Verdict) string {
	return fmt.Sprintf("%v\n-- source --\n%s\n-- body --\n%s\n-- page --\n%s", v.Faults, source, v.Body, v.Page.HTML)
}

func TestJudgeFindsNoExampleSilentlyWrong(t *testing.T) {
	engine := judge.ForTest(t)
	for _, file := range exampleFiles {
		for _, written := range examplesIn(t, file) {
			source := exampleSource(written)
			generator, components := exampleSettings(source)
			if strings.HasSuffix(source.Name, ", unjudged") {
				continue
			}
			if v := judged(t, engine, generator, string(source.Data), components); v.Grade() == judge.Silent {
				t.Errorf("%s: %s", file, evidence(string(source.Data), v))
			}
		}
	}
}

// Each of these is shown wrongly, or refused, if it is sent as it is written.
func TestJudgeFindsWhatForemMisreadsClean(t *testing.T) {
	engine := judge.ForTest(t)
	for _, body := range []string{
		"Use a Map<K, V> for that.",
		"<img src=\"https://a.example/m.png\" alt=\"File > Save\">\n\nThen pour.",
		"[![A \"pot\" > a cup](https://a.example/m.png) and words](https://a.example/)",
		"## Why I like C#",
		"Never write src='data' by hand, nor `src='data'`, nor <code>src=\"&</code>.\n\n    src='data'\n\n<pre>src='data'</pre>",
		"```\n{%endraw%}\n```\n\n```liquid\n{%- endraw   -%}\n```\n\n`{%endraw%}`",
		"Prices:\na | b\n-|-\n`c \\| d` | e",
		"- [x] Boil\n- [ ] Pour",
		"<figure>\n    <img src=\"https://a.example/m.png\">\n    <figcaption>A pot</figcaption>\n</figure>",
		"Boil.[^1]\n\n[^1]: So:\n\n    <details><summary>How</summary>\n\n    ```sh\n    boil\n    ```\n\n    </details>\n\nPour.",
		"Boil.\n\n[^a]: Only a note cites this.[^a]",
		"<p>A pot</p>.\n\nBoil the **water**.\n\n<p>A cup</p>",
		"See [the shop][1].\n\n[1]: https://shop.example/\t\"The shop\"",
		"```yaml\n---\ntitle: Tea\nPublished: no\ntags: #tea\n---\n```",
		"```\n[r]: /a\n[^1]: b\n```",
		"```js\n" + strings.Repeat(" ", 20) + "pots[0](tea)\n```",
		"- a\n  - b\n- Call `__brew__` and `*pot*`.\n\n  ```\n  a\n\n\n  b\n  ```",
		"- 1\n    - 2\n        - 3\n            - 4\n                - 5\n                    - [six](https://a.example/)",
		"<table><tr><td>\n\n```js\na * b * c\n```\n\n</td><td>At $a_*$, **hot**.[^1]</td></tr></table>\n\n[^1]: Very.",
		"One  \ntwo.\n\n- Run:\n  ```\n  a\n  ```\n- Call `*pot*`.",
		"[Use `Vec<T>`], [this][a<b>], and so on![^1]\n\n[Use `Vec<T>`]: https://a.example/\n[a<b>]: https://b.example/\n\n[^1]: C#\n## C#",
		"<table><caption>Times</caption><tr><td>\n\n<ul><ul><li>Two *minutes*</ul></ul>\n\n<tr><td colspan=2>a</table>\n\n## C#",
		"<a href=\"https://a.example/\"><div><h3>A card</h3><p>With *words*</p></div></a>\n\n## C#",
		"Thanks, @_sam_ and `x @_y_`.",
	} {
		source := judge.Source{Body: body, Generator: "astro"}
		if asWritten, err := engine.Judge(source, body, nil); err != nil || asWritten.Grade() == judge.Clean {
			t.Errorf("%q needs no conversion (%v)", body, err)
		}
		if v := judged(t, engine, source.Generator, body, nil); v.Grade() != judge.Clean {
			t.Error(evidence(body, v))
		}
	}
}

// A prankster writes CommonMark that is full of what Forem could misread.
type prankster struct{ *author }

var (
	oddWords = []string{
		"tea", "pot", "a_b", `\_a\_`, `\*`, "2 * 3", "(\\*.tea)", "C#", `\#1`, "Map<K, V>", "a < b > c", "&amp;lt;", "AT&T", "&copy;", `\\`, `C:\dir`,
		"\\`", "\\`\\`\\`", `\~\~\~`, "~5", `\[a\]`, `\[a\](b)`, `\[^1\]`, `\[r\]:`, "!", "(so)", `\|`, `\-`, `\+`, `1\.`, `\>`, `\=\=\=`, `\-\-\-`, "title: x", "tags: #a",
		"{{ x }}", "{{", "}}", "{", `\{% endraw %\}`, `\{% if a %\}`, "%}", "@sam", `@\_sam\_`, "a@b.example", "src='data'", "data:text/html,a",
		"https://a.example/a_b", "www.a.example", "中文。", `"`, "'",
	}
	oddCode = []string{
		"brew()", "a*b*c", "__a__", "[a](b)", "a[0", "]", "<T>", "&amp;", "a | b", `a \| b`, `\`, "{{", "{% a", "{%endraw%}", "{% raw %}", "{% endraw %}", "a `b` c",
		"~~~", "src='data'", "x @_a_", "https://a.example", "[r]: /a", "tags: #a", "title: a", "---", "# a", "- a", "1. a", "<code>", "a\tb",
	}
	spanForms = []string{
		"%s", "%s", "%s", "*w %s w*", "**w %s w**", "_w %s w_", "~~w %s w~~", "<b>%s </b>", "<kbd>w %s w</kbd>", "<del>w %s w</del>",
		"[w %s w](https://a.example/a_(b)?c&d)", "![w](https://a.example/a.png) %s", "w[^1] %s", "w![^2] %s",
	}
)

func (p prankster) span(depth int) string {
	switch kind := p.upTo(5); {
	case kind == 1:
		return "`` " + pick(p.author, oddCode...) + " ``"
	case kind == 2 && depth > 0:
		inside := p.words(depth - 1)
		if form := pick(p.author, spanForms...); !strings.Contains(inside, "](") && !strings.Contains(inside, "[^") {
			return fmt.Sprintf(form, inside)
		}
		return inside
	}
	return pick(p.author, oddWords...)
}

func (p prankster) words(depth int) string {
	words := p.span(depth)
	for range p.upTo(3) - 1 {
		words += pick(p.author, " ", " ", "&#8203;", ", ") + p.span(depth)
	}
	return words
}

func (p prankster) block(depth int) string {
	switch kind := p.upTo(10); {
	case kind == 1:
		return p.words(2) + pick(p.author, "\n", "  \n", "<br>") + p.words(2)
	case kind == 2:
		code := ""
		for range p.upTo(4) {
			code += pick(p.author, append(oddCode, "", "", "```", "                  a[0](b)")...) + "\n"
		}
		return "````" + pick(p.author, "", "go", "js", "md") + "\n" + code + "````"
	case kind == 3:
		return "## w " + p.words(1)
	case kind == 4:
		return "| a | b |\n|---|--:|\n| " + strings.NewReplacer(`\|`, `\|`, "|", `\|`).Replace(p.words(1)) + " | c |"
	case kind == 5:
		return "***"
	case kind == 6 && depth > 0:
		return prefixed("> ", "> ", p.text(depth-1))
	case kind >= 7 && kind <= 8 && depth > 0:
		marker, items := pick(p.author, "- ", "+ ", "1. ", "1. ", "3. "), []string{}
		for range p.upTo(2) {
			items = append(items, prefixed(marker, strings.Repeat(" ", len(marker)), p.text(depth-1)))
		}
		return strings.Join(items, "\n")
	case kind == 9 && depth > 0:
		return fmt.Sprintf(pick(p.author,
			"<details><summary>Why `so`</summary>\n\n%s\n\n</details>", "<div>\n\n%s\n\n</div>", "<table><tr><td>\n\n%s\n\n</td></tr></table>",
		), p.text(depth-1))
	}
	return p.words(2)
}

func (p prankster) text(depth int) string {
	text := p.block(depth)
	for range p.upTo(3) - 1 {
		text += "\n\n" + p.block(depth)
	}
	return text
}

func TestJudgeFindsAnyCommonMarkClean(t *testing.T) {
	engine := judge.ForTest(t)
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		p := prankster{&author{T: t}}
		body := p.text(4) + "\n\nEnd[^1][^2].\n\n[^1]: A note.\n\n" + prefixed("[^2]: ", "    ", "See\n\n"+p.block(1))
		if v := judged(t, engine, "astro", body, nil); v.Grade() != judge.Clean {
			t.Fatalf("%s", evidence(body, v))
		}
	})
}

func TestJudgeFindsAnyGeneratorsArticleClean(t *testing.T) {
	engine := judge.ForTest(t)
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		a, body := write(t)
		if v := judged(t, engine, a.generator, body, nil); v.Grade() != judge.Clean {
			t.Fatalf("%s: %s", a.generator, evidence(body, v))
		}
	})
}
