package normalize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// A flatSite has everything at its root.
type flatSite struct{ normalize.Site }

func (flatSite) Link(ref string) (string, *post.Problem) { return "https://ex.dev/" + ref, nil }
func (flatSite) Page(ref string) (string, bool)          { return "https://ex.dev/" + ref, true }
func (flatSite) Variable(string) (string, bool)          { return "", false }

// shown writes out a document's objects, and names its other markers.
func shown(doc plain.Document) string {
	var text strings.Builder
	copied := 0
	for s, o := range doc.Markers(doc.Source) {
		if o != nil {
			fmt.Fprintf(&text, "%s«%T %[2]v»", doc.Source[copied:s.Start], o)
			copied = s.End
		}
	}
	names := strings.NewReplacer(plain.QuoteOpen, "«quote»", plain.QuoteClose, "«end»", plain.Fold, "«fold»")
	return names.Replace(text.String() + doc.Source[copied:])
}

func TestDialectsMeetInPlainMarkdown(t *testing.T) {
	var (
		hugo     = normalize.Dialect{Generated: true, Templates: tags.Syntax{Hugo: true}}
		liquid   = normalize.Dialect{Generated: true, Templates: tags.Syntax{Liquid: true}}
		mdx      = normalize.Dialect{Generated: true, JSX: true, MDX: true}
		obsidian = normalize.Dialect{Generated: true, Obsidian: true}
	)
	type sources map[normalize.Dialect]string
	for want, written := range map[string]sources{
		"«plain.Embed {https://www.youtube.com/watch?v=a}»": {
			hugo: "{{< youtube a >}}", liquid: "{% youtube a %}", mdx: `<YouTube id="a" />`, obsidian: "![](https://www.youtube.com/watch?v=a)",
		},
		"«plain.Video {https://ex.dev/a.mp4 a.mp4 [a.mp4](https://ex.dev/a.mp4)}»": {
			hugo: "{{< video a.mp4 >}}", mdx: `<video src={"a.mp4"} />`, obsidian: "![[a.mp4]]",
		},
		"«plain.Formula {x^2 true false}»": {hugo: "{{< katex >}}x^2{{< /katex >}}", mdx: "<Math>x^2</Math>"},
		"<details><summary>Why</summary>\n\nSo.\n\n</details>": {
			hugo: `{{< details "Why" >}}So.{{< /details >}}`, mdx: ":::details Why\nSo.\n:::",
		},
		"«quote»\n\n**Tip**\n\nHot.\n\n«end»": {hugo: "{{< callout tip >}}Hot.{{< /callout >}}", mdx: ":::tip\nHot.\n:::"},
		"[milk](https://ex.dev/milk)": {
			hugo: `[milk]({{< ref "milk" >}})`, liquid: "[milk]({% link milk %})", mdx: `<Link to="milk">milk</Link>`, obsidian: "[[milk]]",
		},
		"## Set up\n\n[a](#set-up)": {hugo: "## Set up {#s}\n\n[a](#s)", obsidian: "## Set up\n\n[[#Set up|a]]"},
		"«fold»":                    {hugo: "<!--more-->", mdx: "{/* truncate */}"},
	} {
		for dialect, body := range written {
			doc := normalize.Document(normalize.Input{Body: body, Dialect: dialect, Site: flatSite{}})
			if got := shown(doc); got != want || len(doc.Problems) > 0 {
				t.Errorf("%q gives %q and %v, want %q", body, got, doc.Problems, want)
			}
		}
	}
}

func TestASyntaxIsTranslatedOrKept(t *testing.T) {
	syntax := normalize.Syntax{Tag: func(t tags.Tag) (normalize.Kind, tags.Args) {
		return normalize.Embed, tags.Args{{Value: "https://v.example/" + t.Text}}
	}}
	for kept, want := range map[bool]string{false: "«plain.Embed {https://v.example/1}»", true: "«plain.Verbatim {% clip 1 %}»"} {
		doc := normalize.Document(normalize.Input{
			Body:     "{% clip 1 %}",
			Dialect:  normalize.Dialect{Generated: true, Templates: tags.Syntax{Liquid: true}, PlatformTags: true},
			Syntaxes: []normalize.Reading{{Syntax: syntax, Kept: kept}},
		})
		if got := shown(doc); got != want {
			t.Errorf("kept %v: %q, want %q", kept, got, want)
		}
	}
}
