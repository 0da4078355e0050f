package richtext

import (
	"slices"
	"testing"
)

func TestScan(t *testing.T) {
	for text, want := range map[string][]string{
		"See https://a.dev/x.":                         {"https://a.dev/x"},
		"(https://a.dev/x), then":                      {"https://a.dev/x"},
		"https://a.dev/Go_(language)!":                 {"https://a.dev/Go_(language)"},
		"読む：https://a.dev/記事。次":                        {"https://a.dev/記事"},
		"https://a.dev/@me?q=1&r=2#top":                {"https://a.dev/@me?q=1&r=2#top"},
		"<http://[::1]:80/x>":                          {"http://[::1]:80/x"},
		"https://a.test's new look":                    {"https://a.test"},
		"https://a.test’s, https://b.test—or":          {"https://a.test", "https://b.test"},
		"https://a.test,https://b.test;c":              {"https://a.test", "https://b.test"},
		"https://a.test...and https://b.test:8443: so": {"https://a.test", "https://b.test:8443"},
		"https://a.testをご覧ください":                        {"https://a.test"},
		"https://a.test🎉 https://a.test|b":             {"https://a.test", "https://a.test"},
		"https://www.abc日本.jp/a https://пример.рф":     {"https://www.abc日本.jp/a", "https://пример.рф"},
		"https://me:pw@a.test?q=Moore's_law":           {"https://me:pw@a.test?q=Moore's_law"},
		"#چای\u200Cخانه #col·lecció・ #go\u200C":        {"#چای\u200Cخانه", "#col·lecció", "#go"},
		"https:// and node.js":                         nil,
		"(@a.bsky.social), @b@c.social.":               {"@a.bsky.social", "@b@c.social"},
		"me@a.dev or a.dev/@me":                        nil,
		"#go, ＃日本語 #हिन्दी #100Days":                   {"#go", "＃日本語", "#हिन्दी", "#100Days"},
		"C# is #1, and a#b is nothing, nor #_":         nil,
	} {
		var got []string
		for _, span := range Scan(text) {
			got = append(got, text[span.Start:span.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("Scan(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHasLinkComparesWholeAddresses(t *testing.T) {
	links := []string{"https://a.dev/post-2", "https://a.dev/caf%C3%A9"}
	for link, want := range map[string]bool{"https://a.dev/post-2": true, "https://a.dev/café": true, "https://a.dev/post": false, "": false} {
		if HasLink(links, link) != want {
			t.Errorf("HasLink(%q) is not %v", link, want)
		}
	}
}

func TestSameText(t *testing.T) {
	const sent = "Thanks @ann@a.social,\n\nfor *this* #Go"
	for shown, want := range map[string]bool{"Thanks @ann, for this go": true, "Thanks @bob, for this go": false, "Thanks @ann": false} {
		if SameText(sent, shown) != want {
			t.Errorf("SameText(%q) is not %v", shown, want)
		}
	}
}
