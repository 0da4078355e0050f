package imprint

import (
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

func article(paragraphs string) post.Post {
	return post.Post{Title: "Tea", Tags: []string{"go", "tea"}, Body: strings.ReplaceAll(paragraphs, "|", "\n\n")}
}

func TestLosses(t *testing.T) {
	const sent = "Boil thw water.|Pour it.|Wait."
	for name, c := range map[string]struct{ live, next, want string }{
		"no edit there":       {sent, "All new.", ""},
		"a browser's endings": {"Boil thw water. \r\n\r\n\r\nPour it.|Wait.\r\n", "All new.", ""},
		"a typo":              {"Boil the water.|Pour it.|Wait.", "Boil thw water.|Pour it out.|Wait.", "“Boil the water.” there, and “Boil thw water.” in the file"},
		"the same in both":    {"Boil the water.|Pour it.|Wait.", "Boil the water.|Pour it out.|Wait.", ""},
		"an addition":         {sent + "|Enjoy.", "Boil thw water.|Pour it.", "“Enjoy.” there, and nothing in the file"},
		"a repeat":            {sent + "|Wait.", sent + "|Enjoy.", "“Wait.” there, and nothing in the file"},
		"a deletion":          {"Boil thw water.|Wait.", sent + "|Enjoy.", "nothing there, and “Pour it.” in the file"},
		"deleted in both":     {"Boil thw water.|Wait.", "Boil thw water.|Enjoy.", ""},
		"another order":       {"Pour it.|Boil thw water.|Wait.", sent + "|Enjoy.", "the order of its paragraphs"},
	} {
		if got := strings.Join(Losses([]Imprint{Sent(article(sent))}, article(c.live), article(c.next)), "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatAPlatformRewritesIsKnownOnlyFromItsAnswer(t *testing.T) {
	sent := article("![A pot](https://blog.example/pot.png)")
	sent.Title, sent.Tags = "Tea → cups", []string{"golang", "tea"}
	shown := article("![A pot](https://cdn.example/1.png)")
	shown.Title = "Tea cups"
	if !Matches(shown, Sent(sent)) || !Matches(shown, Saved(shown, sent)) {
		t.Error("the platform's own rewriting is taken for an edit")
	}
	for name, edit := range map[string]func(*post.Post){
		"a tag":    func(p *post.Post) { p.Tags = []string{"go", "coffee"} },
		"an image": func(p *post.Post) { p.Body = "![A pot](https://cdn.example/2.png)" },
		"a cover":  func(p *post.Post) { p.Cover = "https://cdn.example/3.png" },
	} {
		edited := shown
		if edit(&edited); Matches(edited, Saved(shown, sent)) || !Matches(edited, Sent(sent)) {
			t.Errorf("%s: an edit has to show against the answer, and cannot without one", name)
		}
	}
}

func TestEitherTextOfAnUnansweredWriteIsOurs(t *testing.T) {
	ours := []Imprint{Sent(article("One.")), Sent(article("Two."))}
	for live, lost := range map[string]int{"One.": 0, "Two.": 0, "Two, by hand.": 1} {
		if got := Losses(ours, article(live), article("Three.")); len(got) != lost {
			t.Errorf("%q loses %q", live, got)
		}
	}
}

func TestUnchanged(t *testing.T) {
	plain, series := post.Post{}, post.Post{Series: "Drinks"}
	for name, c := range map[string]struct {
		earlier []Imprint
		next    post.Post
		want    bool
	}{
		"as it was sent":         {[]Imprint{Sent(series)}, series, true},
		"taken out":              {[]Imprint{Sent(series)}, plain, false},
		"perhaps not yet landed": {[]Imprint{Sent(plain), Sent(series)}, series, false},
		"adopted, with none":     {[]Imprint{Shown(plain)}, plain, true},
		"adopted, with one":      {[]Imprint{Shown(plain)}, series, false},
	} {
		if got := Unchanged(c.earlier, c.next).Series; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAnEditToHTML(t *testing.T) {
	const sent = "<!-- wp:html -->\n<h2 id=\"tea\">Tea</h2>\n<p>It&#39;s <a href=\"https://a.example/?a&amp;b\">hot</a> &#91;1].<br>Pour.</p>\n" +
		"<p><img src=\"https://a.example/pot.png\" alt=\"Pot\"></p>\n<pre><code>a\n  b\n</code></pre>\n<!-- /wp:html -->"
	html := func(body string) post.Post { return post.Post{Title: "Tea", Body: body, HTML: true} }
	for name, c := range map[string]struct {
		changes []string
		want    string
	}{
		"other entities":    {[]string{"&#39;", "'", "&#91;", "&#091;", "&amp;", "&#038;"}, ""},
		"other tags":        {[]string{"<br>", "<br />\r\n", ` id="tea"`, ` class="x"`, "<a ", `<a rel="noopener" `, "<p><img", "<figure><img", `"Pot"></p>`, `"Pot"/></figure>`}, ""},
		"other wrappers":    {[]string{"wp:html", "wp:paragraph", "</h2>\n", "</h2>\n\n<!-- omni-publish attempt 1f -->\n\n"}, ""},
		"a word":            {[]string{"Pour", "Wait"}, "“It's [hot](https://a.example/?a&b) [1]. Wait.” there, and “It's [hot](https://a.example/?a&b) [1]. Pour.” in the file"},
		"a link":            {[]string{"?a&amp;b", "new"}, "[hot](https://a.example/new)"},
		"a word in bold":    {[]string{"Pour", "<b>Pour</b>"}, "**Pour**"},
		"a level":           {[]string{"h2", "h3"}, "### Tea"},
		"indentation":       {[]string{"  b", " b"}, "a b"},
		"a picture":         {[]string{"pot.png", "cup.png"}, "its images"},
		"a paywall":         {[]string{"<pre>", "<!--members-only--><pre>"}, "members-only"},
		"a block of theirs": {[]string{"<pre>", "<!-- wp:latest-posts /--><pre>"}, "latest-posts"},
	} {
		live := html(strings.NewReplacer(c.changes...).Replace(sent))
		got := strings.Join(Losses([]Imprint{Saved(html(sent), html(sent))}, live, html(sent+"<p>More.</p>")), "; ")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") || c.want == "" && !Matches(live, Sent(html(sent))) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
