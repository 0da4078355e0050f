package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/dev/judge"
)

// Each body is sent as it stands, so this is what Forem does to the unwary.
func TestTheEngineHasForemsQuirks(t *testing.T) {
	engine := judge.ForTest(t)
	for _, test := range []struct{ body, want string }{
		{"Use a Map<K, V> for that.", "Use a Map for that."},
		{"## Why I like C#", "Why I like C"},
		{"Never write src='data' by hand.", "refused: Invalid markdown detected"},
		{"```\n{%endraw%}\n```", "refused: Liquid syntax error: Unknown tag 'endraw'"},
		{"{% if a %}b{% endif %}", "refused: Liquid's if tag is disabled"},
		{"{{ x }} `{% y %}` `{% raw %}`", "{{ x }} {% y %} {% raw %}"},
		{"```\n---\ntitle: Tea\n---\n```", `--- title: "Tea" ---`},
		{"<!-- --- --- -->\n\n```\n---\ntitle: Tea\n---\n```", "--- title: Tea ---"},
		{"Tea\n\n[^1]: Never cited.", "Tea"},
		{"<figure>\n\n    <img src=\"a\">\n\n</figure>\n", `<img src="a">`},
		{"{% katex inline %}`a_b`{% endkatex %}", "a_b"},
	} {
		page, err := engine.Render(test.body)
		got := page.Text()
		if page.Refusal != "" {
			got = "refused: " + page.Refusal
		}
		if err != nil || got != test.want {
			t.Errorf("%q shows %q (%v), want %q", test.body, got, err, test.want)
		}
	}
}

func TestEachCheckCanFail(t *testing.T) {
	for _, test := range []struct {
		generator, source, clean, unclean string
		want                              judge.Kind
	}{
		{"hugo", "Boil the water.", "<p>Boil the\nwater.</p>", "<p>Boil water.</p>", judge.Lost},
		{"hugo", "I like C#", "I like C#", "I like C", judge.Lost},
		{"hugo", "## Tea leaves", "<h3>Tea leaves</h3>", "<p>Tea leaves</p>", judge.Lost},
		{"hugo", "![](a.png)", `<img src="https://ex.dev/a.png">`, "", judge.Lost},
		{"hugo", "3. Pour", "<p>3. Pour</p>", "<ol><li>Pour</ol>", judge.Lost},
		{"hugo", "Tea.[^1]\n\n[^1]: Hot", "Tea.<sup>1</sup><p>1. Hot", "Tea.<sup>1</sup>", judge.Lost},
		{"hugo", "{{< note >}}Very hot{{< /note >}}", "<b>Note</b> Very hot", "<b>Note</b>", judge.Lost},
		{"hugo", "Boil *it*.", "Boil <em>it</em>.", "Boil *it*.", judge.Added},
		{"hugo", "Boil <!-- secret --> it.", "Boil it.", "Boil secret it.", judge.Added},
		{"hugo", "{{< tea >}}", "Green", "{{&lt; tea &gt;}}", judge.Raw},
		{"jekyll", "Tea\n{: .wide}", "Tea", "Tea {: .wide}", judge.Raw},
		{"jekyll", "{% raw %}{% a %}{% endraw %}", "{% a %}", "", judge.Lost},
		{"mdx", "import A from './a'\n\nTea", "Tea", "<p>import A from './a'</p>Tea", judge.Raw},
		{"mkdocs", "!!! tip\n\n    Warm *it*.", "<p>Tip<p>Warm it.", "<p>!!! tip<p>Warm it.", judge.Raw},
		{"obsidian", "See [[milk]].", "See milk.", "See [[milk]].", judge.Raw},
		{"hugo", "- [x] Boil", "<ul><li>☑ Boil</ul>", "<ul><li>[x] Boil</ul>", judge.Raw},
		{"hugo", "```\na\n\tb\n```", "<pre>a\n    b\n</pre>", "<pre>a\nb\n</pre>", judge.Code},
		{"hugo", "Call `__a__`.", "Call <code>__a__</code>.", "Call <code>a</code>.", judge.Code},
		{"hugo", "At $a_b$.", `At <span class="katex-element">a_b</span>.`, `At <span class="katex-element">ab</span>.`, judge.Code},
		{"hugo", "[Tea](https://a.example/)", `<a href="https://a.example/">Tea</a>`, "Tea", judge.Link},
		{"hugo", "Hi @sam", "Hi @sam", `Hi <a class="mentioned-user">@sam</a>`, judge.Mention},
	} {
		s := judge.Source{Body: test.source, Generator: test.generator}
		if faults := judge.Compare(s, judge.Page{HTML: test.clean}); len(faults) > 0 {
			t.Errorf("%q as %q: %v, want it clean", test.source, test.clean, faults)
		}
		faults := judge.Compare(s, judge.Page{HTML: test.unclean})
		if !slices.ContainsFunc(faults, func(f judge.Fault) bool { return f.Kind == test.want }) {
			t.Errorf("%q as %q: %v, want %s", test.source, test.unclean, faults, test.want)
		}
	}
	if faults := judge.Compare(judge.Source{}, judge.Page{Refusal: "No"}); len(faults) != 1 || faults[0].Kind != judge.Refused {
		t.Errorf("a refusal gives %v", faults)
	}
}

func TestAWarningCountsOnlyAtTheFault(t *testing.T) {
	s := judge.Source{Body: strings.Join([]string{"One.", "Two.", "Three and more.", "Four.", "Five."}, "\n\n"), FirstLine: 11}
	faults := judge.Compare(s, judge.Page{HTML: "One. Two. Three more. Four. Five."})
	for line, want := range map[int]judge.Grade{11: judge.Silent, 15: judge.Warned, 19: judge.Silent} {
		v := judge.Verdict{Faults: faults, Problems: []post.Problem{{Line: line, Severity: post.Warning}}}
		if got := v.Grade(); got != want {
			t.Errorf("with a warning at line %d, %v is %s, want %s", line, faults, got, want)
		}
	}
}
