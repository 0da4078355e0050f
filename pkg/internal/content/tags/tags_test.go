package tags

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var everySyntax = Syntax{Hugo: true, Zola: true, Liquid: true, Nunjucks: true}

func wholes(source string, found []Tag) []string {
	var texts []string
	for _, t := range found {
		texts = append(texts, t.Whole().Of(source))
	}
	return texts
}

func TestTemplatesPairsTheNearestTags(t *testing.T) {
	for source, want := range map[string][]string{
		"{{< a >}}{{< a >}}x{{< /a >}}":         {"{{< a >}}", "{{< a >}}x{{< /a >}}"},
		"{%- raw -%}{{ x }}{% endraw %}{{ y }}": {"{%- raw -%}{{ x }}{% endraw %}", "{{ y }}"},
		"{% a(b=1) %}x{% end %}":                {"{% a(b=1) %}x{% end %}"},
		"{% <a> %}{{ <b /> }}{% </a> %}":        {"{% <a> %}{{ <b /> }}{% </a> %}", "{{ <b /> }}"},
		"{{ a {{ b }} {% ":                      {"{{ b }}"},
	} {
		if diff := cmp.Diff(want, wholes(source, Templates(source, everySyntax, nil))); diff != "" {
			t.Errorf("%q: %s", source, diff)
		}
	}
}

func TestElementsReadsPastJavaScript(t *testing.T) {
	for source, want := range map[string][]string{
		"<A b={{c: '}>'}} d=\"/>\" /> a < b": {"<A b={{c: '}>'}} d=\"/>\" />"},
		"<script>a<b>c</script>":             {"<script>a<b>c</script>"},
		"import {\n a } from 'b'\nimport it": {"import {\n a } from 'b'"},
		`\<a> <https://b.example> {/* c */}`: {"{/* c */}"},
	} {
		found, err := Elements(source, true, nil)
		if diff := cmp.Diff(want, wholes(source, found)); diff != "" || err != nil {
			t.Errorf("%q: %v %s", source, err, diff)
		}
	}
}

func TestElementsGivesUpOnEndlessOpenBraces(t *testing.T) {
	if _, err := Elements(strings.Repeat("{", 10_000), true, nil); err == nil {
		t.Error("no error")
	}
}

func checkOrder(t *testing.T, source string, found []Tag) {
	t.Helper()
	end := 0
	for _, tag := range found {
		if tag.Start < end || tag.End <= tag.Start || tag.Whole().End > len(source) || tag.Paired() && tag.Closing.Start < tag.End {
			t.Fatalf("%+v is out of place in %q", tag, source)
		}
		end = tag.End
	}
}

func FuzzTemplates(f *testing.F) {
	f.Add(`{{< a b="c" >}}{{</* d */>}}{{< /a >}}{% raw %}{% endraw %}{{ e(f=1) }}{% <g> %}{# h #}`)
	f.Fuzz(func(t *testing.T, source string) { checkOrder(t, source, Templates(source, everySyntax, nil)) })
}

func FuzzElements(f *testing.F) {
	f.Add("import a from 'b'\n<C d={`e`} {...f} g='h'><!-- i -->{j /* k */}</C><style></style>")
	f.Fuzz(func(t *testing.T, source string) {
		found, _ := Elements(source, true, nil)
		checkOrder(t, source, found)
	})
}

func FuzzParseArgs(f *testing.F) {
	f.Add(`a "b", c: 'd' e=\`)
	f.Fuzz(func(t *testing.T, text string) {
		ParseArgs(text)
		if quoted := strconv.Quote(text); strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(quoted) == `"`+text+`"` {
			want := Args{{Name: "key", Value: text}, {Value: "next", Computed: true}}
			if diff := cmp.Diff(want, ParseArgs("key="+quoted+" next")); diff != "" {
				t.Error(diff)
			}
		}
	})
}
