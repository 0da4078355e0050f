package render_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// holders have a title, a caption or another place for a few words.
var holders = map[string][]string{
	"obsidian": {
		":::tip %s\nText.\n:::", ":::tip[%s]{.wide}\nText.\n:::", ":::details %s\nText.\n:::", "> [!NOTE] %s\n> Text.",
		"!!! tip \"%s\"\n    Text.", "<details><summary>%s</summary>\n\nText.\n\n</details>", "Text.^[See %s]", "## %s {#id}",
		"| a |\n|---|\n| %s |", "<blockquote>\n\n%s\n\n</blockquote>", "Text.[^1]\n\n[^1]: %s",
	},
	"hugo": {
		`{{< figure src="pot.png" caption="%s" >}}`, `{{< quote title="%s" >}}Text.{{< /quote >}}`,
		`{{< details summary="%s" >}}Text.{{< /details >}}`, `{{< tab name="%s" >}}Text.{{< /tab >}}`,
	},
	"mdx": {`<Admonition title="%s">Text.</Admonition>`, ":::note[%s]\nText.\n:::", `::figure{src=pot.png caption="%s"}`},
}

// held are what a holder may hold, each with the place of one word.
var held = map[string][]string{
	"":         {"%s", "%s [[milk]]", "[%s](../milk.md)", "%s ![](pot.png)", "%s ![[pot.png]]", "%s ![](pour.mp4)"},
	"obsidian": {"==%s==", "==%s [[milk]]==", "[==%s==](../milk/)", `[[milk\|==%s==]]`, "%s %%%%private%%%%"},
}

// unconverted is markup that no reader should see.
var unconverted = regexp.MustCompile(`\[\[|\]\(|==|:::|\^\[|%%|\{[#.]`)

func TestWhatAConstructHoldsIsConvertedToo(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		a := &author{T: t}
		a.generator = pick(a, "obsidian", "obsidian", "hugo", "mdx")
		var blocks []string
		for _, holder := range rapid.SliceOfNDistinct(rapid.SampledFrom(holders[a.generator]), 1, 3, rapid.ID).Draw(t, "holders") {
			var words []string
			for range a.upTo(3) {
				words = append(words, fmt.Sprintf(pick(a, slices.Concat(held[""], held[a.generator])...), a.word()))
			}
			blocks = append(blocks, fmt.Sprintf(holder, strings.Join(words, " ")))
		}
		body := strings.Join(blocks, "\n\n")
		for _, to := range targets {
			p, problems := newBlog(a.generator, body).post(t, to, public)
			got := read(p.Body)
			address, _ := got.relative()
			words := numberedWord.FindAllString(got.prose, -1)
			slices.Sort(words) // Notes move to the end.
			if wrong := cmp.Diff(slices.Sorted(slices.Values(a.words)), words) + unconverted.FindString(got.prose) + address + describe(problems); wrong != "" {
				t.Fatalf("%s to %s:\n%s\nbecame\n%s\n%s", a.generator, to.Platform.Name, body, p.Body, wrong)
			}
		}
	})
}

func TestHTMLThatIsTooDeepIsAnError(t *testing.T) {
	p, problems := newBlog("hugo", strings.Repeat("<div>\n\n", 600)+"Tea").post(t, devTo, public)
	if wantProblems(t, problems, `4 error: HTML elements are nested more than 500 deep.*`); p.Body != "" {
		t.Errorf("the body is %q", p.Body)
	}
}

func TestTagsThatCrossAreAnError(t *testing.T) {
	p, problems := newBlog("mdx", "Text.\n\n<Details><Mermaid>a</Details></Mermaid>").post(t, hashnode, public)
	if wantProblems(t, problems, `6 error: two pieces of markup overlap here.*`); p.Body != "" {
		t.Errorf("the body is %q", p.Body)
	}
}
