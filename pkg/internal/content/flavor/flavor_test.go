package flavor_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
)

func TestEachTraitOfAFlavor(t *testing.T) {
	tests := []struct {
		name       string
		flavor     flavor.Flavor
		text, want string
	}{
		{"Formula", flavor.Flavor{Formula: func(f plain.Formula) string { return "<m>" + f.TeX + "</m>" }}, "At $t_0$.", "At <m>t_0</m>."},
		{"HeadingID", flavor.Flavor{HeadingID: strings.ToUpper}, "## a\n\n## a\n\n[b](#a-1)", "## a\n\n## a\n\n[b](#A-1)"},
		{"IDsRepeat", flavor.Flavor{IDsRepeat: true}, "## a\n\n## a\n\n[b](#a-1)", "## a\n\n## a\n\n[b](#a)"},
		{"NewlineBreaks", flavor.Flavor{NewlineBreaks: true}, "a<br>\nb", "a<br>b"},
		{"NoFootnotes", flavor.Flavor{NoFootnotes: true}, "a[^x]\n\n[^x]: b", "a<sup>1</sup>\n\n---\n\n1. b"},
		{"NoTasks", flavor.Flavor{NoTasks: true}, "- [x] a\n- [ ] b\n\n[x] c", "- ☑ a\n- ☐ b\n\n[x] c"},
		{"Rewrite", flavor.Flavor{Rewrite: func(e *rewrite.Editor) string { return strings.ToUpper(e.Source) }}, "a", "A"},
	}
	for _, test := range tests {
		doc := plain.New(test.text, 1, plain.Traits{})
		if got := test.flavor.Write(doc).Body; got != test.want {
			t.Errorf("with %s: %q, want %q", test.name, got, test.want)
		}
		if got := new(flavor.Flavor).Write(doc).Body; got != test.text {
			t.Errorf("without %s: %q, want it unchanged", test.name, got)
		}
	}
}

func TestOneDocumentServesSeveralFlavors(t *testing.T) {
	const pot = "https://ex.dev/pot.png"
	doc := plain.New("", 1, plain.Traits{Titles: []string{"Tea"}})
	doc.Doc = markdown.NewText(strings.Join([]string{
		"# Tea",
		"Boil the\nwater at " + doc.Add(plain.Formula{TeX: "t_0"}) + ".",
		doc.Add(plain.Embed{URL: "https://v.example"}),
		doc.Add(plain.Video{URL: "https://ex.dev/a.mp4", Link: "[a](https://ex.dev/a.mp4)"}),
		"![](" + doc.Add(plain.Image{Path: "pot.png", URL: pot}) + ")",
	}, "\n\n"), 1).Unparsed()

	player := flavor.Flavor{PlaysVideo: true, Embed: func(url string) string { return "@" + url }}
	for _, test := range []struct {
		flavor flavor.Flavor
		shown  string
	}{
		{player, "@https://v.example\n\n" + `<video src="https://ex.dev/a.mp4" controls></video>`},
		{flavor.Flavor{}, "[https://v.example](https://v.example)\n\n[a](https://ex.dev/a.mp4)"},
	} {
		want := "Boil the water at $t_0$.\n\n" + test.shown + "\n\n![](" + pot + ")"
		got := test.flavor.Write(doc)
		images := []post.Image{{Path: "pot.png", URL: pot, Offsets: []int{strings.Index(want, pot)}}}
		if diff := cmp.Diff(want, got.Body) + cmp.Diff(images, got.Images); diff != "" {
			t.Error(diff)
		}
	}
}
