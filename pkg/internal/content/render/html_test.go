package render_test

import (
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/extract"
	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/platform"
)

var gazette = render.Target{Account: "gazette", Platform: &platform.Profile{Name: "gazette", Title: "The Gazette", Articles: &platform.Articles{
	Flavor:      htmlbody.Flavor(htmlbody.Rules{Open: "<!-- in: html -->", Close: "<!-- out: html -->", Guard: strings.NewReplacer("[", "&#91;", "://", "&#58;//").Replace}),
	NoCanonical: true,
}}}

func TestWithoutACanonicalURLAPostLinksToItsOriginalOnce(t *testing.T) {
	for name, c := range map[string]struct{ body, footer, ends string }{
		"no footer":           {"Hot.", "", "Originally published at"},
		"the stock footer":    {"Hot.", render.DefaultFooter, "Originally published at"},
		"one with the link":   {"Hot.", "From [here]({url}). ![Cup](/img/cup.png)", "From"},
		"one without it":      {"Hot.", "Thanks!", "Thanks!</p>\n<p><em>Originally published at"},
		"a link in the text":  {"First [there](https://ex.dev/blog/tea/).", "", "First"},
		"a link to elsewhere": {"See [that](https://ex.dev/blog/tea/pot/).", "", "Originally published at"},
	} {
		p, problems := newBlog("hugo", c.body).post(t, gazette, render.Options{Footer: c.footer})
		if wantProblems(t, problems, ""); strings.Count(p.Body, `href="https://ex.dev/blog/tea/"`) != 1 || !strings.Contains(p.Body, c.ends) || p.CanonicalURL != "" {
			t.Errorf("%s: the canonical URL is %q, and the body\n%s", name, p.CanonicalURL, p.Body)
		}
		if moved := p.MoveImages(map[string]string{"static/img/cup.png": "https://up.example/1"}); strings.Contains(c.footer, "cup") && !strings.Contains(moved.Body, `<img src="https://up.example/1" alt`) {
			t.Errorf("%s: the image did not move:\n%s", name, moved.Body)
		}
	}
	if p, _ := render.Notes("v1", "Faster.", "https://forge.example/v1", "", gazette, nil); !strings.Contains(p.Body, `href="https://forge.example/v1"`) {
		t.Errorf("a release's notes do not link to it:\n%s", p.Body)
	}
}

const everything = "## Share & comments\n\nIt's [hot](https://a.example/?a&b)[^1], *very* **hot**: \\[gallery\\] costs \\$5, and $a_1 < b$. See [above](#share--comments).\n\n" +
	"```html\n<div class=\"toc\">[gallery]</div>\n\n\thttps://b.example/a/b/c <!-- more -->\n```\n\n$$\nx^2\n$$\n\n" +
	"| Tea | °C |\n|---|--:|\n| `a\\|b` | 80 |\n\n1. Boil\n   - [x] twice\n2. Pour\n\n> [First there](https://ex.dev/blog/tea/)\n\n![Pot](pot.png)\n\n" +
	"<details><summary>Why</summary>\n\nTaste.\n\n</details>\n\n<video src=\"https://a.example/pour.mp4\"></video>\n\n[^1]: About 80 °C.\n"

func TestHTMLComesBackAsTheSameArticle(t *testing.T) {
	sent, _ := newBlog("hugo", everything).post(t, gazette, render.Options{})
	back, err := extract.Post(sent.Body, "https://gazette.example/tea/")
	if err != nil || len(back.Warnings) > 0 {
		t.Fatal(err, back.Warnings)
	}
	if again, _ := newBlog("hugo", back.Markdown).post(t, gazette, render.Options{}); htmlbody.Reading(again) != htmlbody.Reading(sent) {
		t.Errorf("the post\n%s\nis imported as\n%s\nwhich makes\n%s", htmlbody.Reading(sent), back.Markdown, htmlbody.Reading(again))
	}
}

func TestHTMLHasItsArticlesWords(t *testing.T) {
	source := "A page needs this much, and no more:\n\n```html\n" + strings.Repeat("<meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"https://a.example/an/icon/of/ours.png\">\n", 2) +
		"```\n\n" + "Put it at the top of each file, and every browser that you care about will do the right thing with it. [Here](https://ex.dev/blog/tea/) is how."
	sent, _ := newBlog("hugo", source).post(t, gazette, render.Options{})
	if likeness := sketch.Likeness(match.Sketch(sent), sketch.Of(source)); likeness < 0.99 {
		t.Errorf("the likeness is %v", likeness)
	}
}
