package compose_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

const (
	link   = "https://a.dev/p"
	family = "👨‍👩‍👧‍👦"
)

func limit(n int) post.Measure {
	return post.Measure{Limit: n, Count: uniseg.GraphemeClusterCount, MaxHashtags: 3}
}

func TestPostGivesUpTheLeastImportantFirst(t *testing.T) {
	teaser := post.Teaser{Title: "Errors are values", Description: "Why returning them beats throwing them, mostly.", Link: link, Tags: []string{"go", "errors"}}
	for n, want := range map[int]string{
		96: "Errors are values\n\nWhy returning them beats throwing them, mostly.\n\n" + link + "\n\n#go #errors",
		95: "Errors are values\n\nWhy returning them beats throwing them, mostly.\n\n" + link + "\n\n#go",
		83: "Errors are values\n\nWhy returning them beats throwing them, mostly.\n\n" + link,
		80: "Errors are values\n\nWhy returning them beats throwing them…\n\n" + link,
		50: "Errors are values\n\n" + link,
		32: "Errors are…\n\n" + link,
		15: link,
	} {
		if p, err := compose.Post(teaser, "", limit(n)); err != nil || p.Body != want {
			t.Errorf("within %d: got %q, %v; want %q", n, p.Body, err, want)
		}
	}
	if p, err := compose.Post(teaser, "", limit(14)); err == nil {
		t.Errorf("a link that cannot fit gave %q", p.Body)
	}
}

func TestAnnounceSaysWhatWasCut(t *testing.T) {
	teaser := post.Teaser{Title: "Errors are values", Description: "Why returning them beats throwing them, mostly.", Link: link, Tags: []string{"go", "errors"}}
	for _, c := range []struct {
		template string
		limit    int
		want     string
	}{
		{"", 96, "[]"},
		{"", 95, "[{hashtags #errors}]"},
		{"", 80, "[{description , mostly.} {hashtags #go #errors}]"},
		{"", 32, "[{title values} {description " + teaser.Description + "} {hashtags #go #errors}]"},
		{"{title} {url}", 32, "[{title values}]"},
		{"Read {url} because it is rather good", 35, "[{text is rather good}]"},
	} {
		if a, err := compose.Announce(teaser, c.template, limit(c.limit)); err != nil || fmt.Sprint(a.Cuts) != c.want {
			t.Errorf("%q within %d: got %v, %v; want %s", c.template, c.limit, a.Cuts, err, c.want)
		}
	}
}

func TestAHugeTextIsNotMeasuredWhole(t *testing.T) {
	huge, m := strings.Repeat("tea ", 60_000), limit(100)
	count := m.Count
	m.Count = func(text string) int {
		if len(text) >= len(huge)/4 {
			t.Fatalf("%d bytes are measured", len(text))
		}
		return count(text)
	}
	for _, teaser := range []post.Teaser{{Title: huge}, {Title: "Tea", Description: huge}, {Title: "Tea", Text: huge}} {
		teaser.Link = link
		if p, err := compose.Post(teaser, "", m); err != nil || !strings.HasSuffix(p.Body, "tea…\n\n"+link) {
			t.Errorf("got %q, %v", p.Body, err)
		}
	}
}

func TestPostWording(t *testing.T) {
	for _, c := range []struct {
		name, template string
		teaser         post.Teaser
		limit          int
		want           string
	}{
		{name: "an empty value takes its separator along", template: "New: {title} — {description} {url} {hashtags}", teaser: post.Teaser{Title: "T"}, want: "New: T " + link},
		{name: "and its brackets", template: "{title} ({description})\n{url}", teaser: post.Teaser{Title: "T"}, want: "T\n" + link},
		{name: "but not a paragraph break", template: "{title}\n\n{description} {url}", teaser: post.Teaser{Title: "T"}, want: "T\n\n" + link},
		{name: "braces in a title", teaser: post.Teaser{Title: "Use {url} and {description}"}, want: "Use {url} and {description}\n\n" + link},
		{name: "a folded title", teaser: post.Teaser{Title: " A\r\n  b\x00c ", Description: "a b c"}, want: "A b c\n\n" + link},
		{name: "@ in a title", teaser: post.Teaser{Title: "@media by me@a.dev at https://m.com/@me"}, want: "@\u200Bmedia by me@a.dev at https://m.com/@me\n\n" + link},
		{name: "own text", template: "ignored", teaser: post.Teaser{Title: "@x", Text: "Thanks @ann.dev for {title} {sic}\r\n"}, want: "Thanks @ann.dev for @\u200Bx {sic}\n\n" + link},
		{name: "own text with the link", teaser: post.Teaser{Text: "See " + link + "."}, want: "See " + link + "."},
		{name: "own text with a longer link", teaser: post.Teaser{Text: link + "2"}, want: link + "2\n\n" + link},
		{name: "own text too long", teaser: post.Teaser{Text: "Read {url} because it is rather good"}, limit: 35, want: "Read because it…\n\n" + link},
		{name: "no half a mention", teaser: post.Teaser{Text: "Hi @ann.example.com there"}, limit: 33, want: "Hi…\n\n" + link},
		{name: "no half a second link", teaser: post.Teaser{Title: "On https://b.dev/long/path today"}, limit: 35, want: "On…\n\n" + link},
		{name: "no spaces", teaser: post.Teaser{Title: strings.Repeat(family, 9)}, limit: 21, want: strings.Repeat(family, 3) + "…\n\n" + link},
		{name: "words against the link", template: "{title}{url}をご覧ください ({url}).", teaser: post.Teaser{Title: "Go"}, want: "Go " + link + " をご覧ください (" + link + ")."},
		{name: "a query after the link", template: "{url}?ref=a&b=1{hashtags}", teaser: post.Teaser{Tags: []string{"go"}}, want: link + "?ref=a&b=1 #go"},
		{name: "hashtags", template: "#Go {url} {hashtags}", teaser: post.Teaser{Tags: []string{"go", "2026", "c++", "#CPP", "web dev", "🎉", "C#", "more"}}, want: "#Go " + link + " #cpp #WebDev #CSharp"},
		{name: "joiners in hashtags", template: "{url} {hashtags}", teaser: post.Teaser{Tags: []string{"چای\u200Cخانه", "col·lecció", "\u200Ctea · time・"}}, want: link + " #چای\u200Cخانه #col·lecció #TeaTime"},
		{name: "a link that no escape can mend", teaser: post.Teaser{Title: "T", Link: "https://a.dev:80x"}, want: "T\n\nhttps://a.dev:80%78"},
		{name: "an awkward link", teaser: post.Teaser{Title: "T", Link: "https://a.dev/a b,@c?"}, want: "T\n\nhttps://a.dev/a%20b,%40c%3F"},
	} {
		c.teaser.Link = cmp.Or(c.teaser.Link, link)
		if p, err := compose.Post(c.teaser, c.template, limit(cmp.Or(c.limit, 300))); err != nil || p.Body != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, p.Body, err, c.want)
		}
	}
}

func TestOurLinkMakesTheCard(t *testing.T) {
	const other = "https://b.dev/x"
	m := limit(300)
	m.FirstLinkCard = true
	for _, c := range []struct {
		template string
		teaser   post.Teaser
		want     string
		warns    bool
	}{
		{"", post.Teaser{Title: "T", Description: "A reply to " + other}, "T\n\n" + link + "\n\nA reply to " + other, false},
		{"", post.Teaser{Title: "On " + other, Description: "On " + other}, "On b.dev/x\n\n" + link, false},
		{"{description}, at {url}: {title}", post.Teaser{Title: other, Description: "See https://c.dev/?u=" + other}, "See c.dev/?u=b.dev/x, at " + link + ": " + other, false},
		{"{url}?ref=m {description}", post.Teaser{Description: other}, link + "?ref=m " + other, false},
		{"", post.Teaser{Text: "Against " + other}, "Against " + other + "\n\n" + link, true},
		{"", post.Teaser{Text: other + " and " + link, Verbatim: true}, other + " and " + link, false},
	} {
		c.teaser.Link = link
		if a, err := compose.Announce(c.teaser, c.template, m); err != nil || a.Body != c.want || (a.Warnings != nil) != c.warns {
			t.Errorf("got %q, %q, %v; want %q", a.Body, a.Warnings, err, c.want)
		}
	}
}

func TestOnlyTheAuthorsWordsGoPastWhatIsSafe(t *testing.T) {
	m := limit(500)
	m.SafeBytes = 500
	accents := strings.Repeat("é", 300)
	for _, c := range []struct {
		teaser post.Teaser
		past   bool
	}{
		{post.Teaser{Title: "T", Description: accents}, false},
		{post.Teaser{Title: accents}, false},
		{post.Teaser{Text: "New: {description}", Description: accents}, false},
		{post.Teaser{Text: accents + accents}, false},
		{post.Teaser{Text: accents}, true},
		{post.Teaser{Text: accents, Verbatim: true}, true},
	} {
		c.teaser.Link = link
		a, err := compose.Announce(c.teaser, "", m)
		if err != nil || len(a.Body) < 490 || len(a.Body) > 500 != c.past || strings.Contains(a.Body, accents) != c.past || (a.Warnings != nil) != c.past {
			t.Errorf("%.40v became %d bytes, with %q, %v", c.teaser, len(a.Body), a.Warnings, err)
		}
	}
}

func TestHashtagsKeepWhatThePlatformAllows(t *testing.T) {
	for anyHashtag, want := range map[bool]string{true: "#ශ්\u200Dරී #צה״ל", false: "#ශ්රී #צהל"} {
		m := limit(300)
		m.AnyHashtag = anyHashtag
		if p, err := compose.Post(post.Teaser{Tags: []string{"ශ්\u200Dරී", "צה״ל"}}, "", m); err != nil || p.Body != want {
			t.Errorf("got %q, %v; want %q", p.Body, err, want)
		}
	}
}

func TestPostCarriesTheCard(t *testing.T) {
	p, err := compose.Post(post.Teaser{Title: "@media", Description: "D", Link: link, CoverPath: "c.png", CoverURL: "https://a.dev/c.png", Language: "de"}, "", limit(300))
	if err != nil || p.Title != "@media" || p.Description != "D" || p.Link != link || p.Language != "de" ||
		p.Cover != "https://a.dev/c.png" || len(p.Images) != 1 || p.Images[0].Path != "c.png" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestVerbatim(t *testing.T) {
	teaser := post.Teaser{Verbatim: true, Text: "@ann  {title} " + link + ", https://b.dev"}
	if p, err := compose.Post(teaser, "", limit(44)); err != nil || p.Body != teaser.Text || p.Link != link {
		t.Errorf("got %+v, %v", p, err)
	}
	for want, m := range map[string]post.Measure{
		"44 characters long and the limit is 43": limit(43),
		"44 bytes long and the limit is 40":      {Limit: 99, Count: utf8.RuneCountInString, MaxBytes: 40},
	} {
		if _, err := compose.Post(teaser, "", m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := compose.Post(post.Teaser{Verbatim: true, Text: " \n"}, "", limit(9)); err == nil {
		t.Error("a blank text was accepted")
	}
}

func TestCheck(t *testing.T) {
	for template, bad := range map[string]string{compose.DefaultTemplate: "", "{ :-} {title}": "", "{link}": "{link}", "{{ .Title }}": "{{ .Title }}", "${url}": "${url}"} {
		if err := compose.Check(template); (err == nil) != (bad == "") || err != nil && !strings.Contains(err.Error(), bad) {
			t.Errorf("Check(%q) = %v", template, err)
		}
	}
}

func TestThePartsOfAThread(t *testing.T) {
	for _, test := range []struct {
		part                int
		text, warning, want string
	}{
		{1, "Read {title}", "", "Read Tea\n\n" + link + " with a card"},
		{2, "Boil it.", "", "Boil it."},
		{2, "See {url}", "", "See " + link + " with a card"},
		{0, "One two three four five six", "", "One two…\n\n" + link + " with a card"},
		{1, "One two three four five six", "", "in part 1, the post is 44 characters long and the limit is 30; shorten it"},
		{2, "One two three four five six", "Food", "in part 2, beside its content warning, the post is 27 characters long and the limit is 26; shorten it"},
	} {
		p, err := compose.Post(post.Teaser{Title: "Tea", Link: link, Part: test.part, Text: test.text, Warning: test.warning}, "", limit(30))
		got := p.Body
		if err != nil {
			got = err.Error()
		} else if p.Link+p.Title != "" {
			got += " with a card"
		}
		if got != test.want {
			t.Errorf("part %d, %q: got %q, want %q", test.part, test.text, got, test.want)
		}
	}
}
