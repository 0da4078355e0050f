package render_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
)

func note(t *testing.T, generator, options, body string) (post.Teaser, []post.Problem) {
	t.Helper()
	s, e := newBlog(generator, "").article("omni_publish: {note: true"+options+"}", body).open(t)
	if !e.Note || e.Problems != nil {
		t.Fatalf("note %v, %v", e.Note, e.Problems)
	}
	return render.Teaser(s, e, render.Options{})
}

func TestANotesText(t *testing.T) {
	for body, want := range map[string]string{
		"Tea is **hot**, _very_ `hot`.\n\n\nMilk &amp; honey\\*.":         "Tea is hot, very hot.\n\nMilk & honey*.",
		"One  \nTwo<br>three <!-- not this -->":                           "One\nTwo\nthree",
		"# Tea\n\nHot.":                                                   "Tea\n\nHot.",
		"#tea is hot, @ann@a.example\n\n#green #tea":                      "#tea is hot, @ann@a.example\n\n#green #tea",
		"See [this](https://a.example/x), or [milk](../milk.md).":         "See this (https://a.example/x), or milk (https://ex.dev/blog/milk/).",
		"<https://a.example/x> [a.example](https://a.example/) <a@b.org>": "https://a.example/x https://a.example/ a@b.org",
		"https://a.example/_x_/__init__.py?a=1&copy=2 is _it_":            "https://a.example/_x_/__init__.py?a=1&copy=2 is it",
		"[Ref][r]\n\n[r]: https://a.example/":                             "Ref (https://a.example/)",
		"Needed:\n\n- tea\n  - green\n- a pot\n\nThen:\n\n3. boil\n4. go": "Needed:\n\n• tea\n  • green\n• a pot\n\nThen:\n\n3. boil\n4. go",
		"> Tea first.\n\nSo true.":                                        "“Tea first.”\n\nSo true.",
		"```go\nif hot {\n\tsip(*cup)\n}\n```":                            "if hot {\n\tsip(*cup)\n}",
		"| a | b |\n|---|---|\n| 1 | 2 |":                                 "a | b\n1 | 2",
		"From $5 to $10, and 1 < 2 <3":                                    "From $5 to $10, and 1 < 2 <3",
	} {
		for _, generator := range []string{"hugo", "jekyll", "obsidian", "plain"} {
			got, problems := note(t, generator, "", body+"\n")
			if diff := cmp.Diff(post.Teaser{Text: want, Verbatim: true}, got); diff != "" || problems != nil {
				t.Errorf("%s %q: %v\n%s", generator, body, problems, diff)
			}
		}
	}
	if got, _ := note(t, "hugo", "", "A wrapped\nline. {{< youtube abcdefghijk >}}\n"); got.Text != "A wrapped line.\n\nhttps://www.youtube.com/watch?v=abcdefghijk" {
		t.Errorf("got %q", got.Text)
	}
}

func TestANotesPictures(t *testing.T) {
	pot := post.Picture{Path: teaDir + "pot.png", URL: "https://ex.dev/blog/tea/pot.png", Alt: "A pot"}
	got, problems := note(t, "hugo", ", announce: Look", "Hot.\n\n[![A pot](pot.png)](pot.png)\n\n{{< figure src=\"/img/cup.png\" >}}\n")
	if diff := cmp.Diff(post.Teaser{Text: "Look", Verbatim: true, Pictures: []post.Picture{pot, cup}}, got); diff != "" {
		t.Error(diff)
	}
	wantProblems(t, problems, "8 warning: .* has no alt text.*")

	for body, want := range map[string]string{
		"Hot.\n\n![A lid](lid.png)\n":                       "6 error: .* is not in the repository.*",
		"Hot.\n" + strings.Repeat("![A pot](pot.png)\n", 5): "9 error: the note has 5 images.*",
	} {
		got, problems := note(t, "hugo", "", body)
		if wantProblems(t, problems, want); got.Text != "Hot." || got.Fault == "" {
			t.Errorf("%q: got %+v", body, got)
		}
		if got, problems := note(t, "hugo", ", images: []", body); got.Fault != "" || got.Pictures != nil || problems != nil {
			t.Errorf("%q without images: got %+v, %v", body, got, problems)
		}
	}
}
