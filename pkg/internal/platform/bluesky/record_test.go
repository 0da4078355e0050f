package bluesky

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

var longURL = "https://a.dev/" + strings.Repeat("long/", 80)

func TestLanguage(t *testing.T) {
	for name, want := range map[string][]string{"en_US": {"en-US"}, "zh-hant": {"zh-Hant"}, "de": {"de"}, "English": nil, "": nil} {
		if got := newRecord(post.Post{Language: name}, nil, nil, time.Time{}).Langs; !slices.Equal(got, want) {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

func TestFacetsEndWhereTheAppEndsThem(t *testing.T) {
	for body, want := range map[string][]string{
		"https://a.test's new look":         {"https://a.test"},
		"#چای\u200Cخانه #ශ්\u200Dරී":        {"چای\u200Cخانه", "ශ්\u200Dරී"},
		"#node.js, #web-dev! #🎉 #c++":       {"node.js", "web-dev", "🎉", "c++"},
		"#1. #... a#b #\uFE0F\u20E3":        nil,
		"#see:https://a.test/#top":          {"see", "https://a.test/#top"},
		"#" + strings.Repeat("e\u0301", 64): {strings.Repeat("e\u0301", 64)},
		"#" + strings.Repeat("e", 65):       nil,
	} {
		var got []string
		_, facets := annotate(body, nil)
		for _, f := range facets {
			got = append(got, f.Features[0].URI+f.Features[0].Tag)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has the facets %q, want %q", body, got, want)
		}
	}
}

func TestReadSurvivesAnotherProgramsFacets(t *testing.T) {
	for _, offsets := range [][2]int{{-1, 2}, {3, 1}, {0, 99}} {
		f := facet{Features: []feature{{URI: "https://a.dev"}}}
		f.Index.Start, f.Index.End = offsets[0], offsets[1]
		if body, links := (record{Text: "a...", Facets: []facet{f}}).read(); body != "a..." || !slices.Equal(links, []string{"https://a.dev"}) {
			t.Errorf("%v: got %q, %q", offsets, body, links)
		}
	}
}

// FuzzFacets checks what the server does not: that each facet covers exactly
// the bytes that it describes.
func FuzzFacets(f *testing.F) {
	for _, body := range []string{"👨‍👩‍👧 é https://a.dev/記事. #go ＃日本 @ann.test", "(" + longURL + ") #after", "#a#b@ann.test http://x", "@bob.test"} {
		f.Add(body)
	}
	for _, body := range platformtest.Texts(500) {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if !utf8.ValidString(body) {
			t.Skip("compose sends only UTF-8")
		}
		text, facets := annotate(body, map[string]string{"@ann.test": "did:plc:ann"})
		if got, want := count(body), uniseg.GraphemeClusterCount(text); got != want {
			t.Errorf("counted %d, but %q has %d graphemes", got, text, want)
		}
		if back, _ := (record{Text: text, Facets: facets}).read(); !richtext.SameText(back, body) {
			t.Errorf("%q was read back as %q", body, back)
		}
		end := 0
		for _, f := range facets {
			if f.Index.Start < end || f.Index.End <= f.Index.Start || f.Index.End > len(text) {
				t.Fatalf("the facets of %q overlap or stray: %+v", text, facets)
			}
			end = f.Index.End
			shown, what := text[f.Index.Start:end], f.Features[0]
			isLink := what.URI != "" && (shown == what.URI || shown == abbreviate(what.URI))
			isTag := what.Tag != "" && (shown == "#"+what.Tag || shown == "＃"+what.Tag)
			if isMention := what.DID == "did:plc:ann" && shown == "@ann.test"; !isLink && !isTag && !isMention {
				t.Errorf("%+v covers %q", what, shown)
			}
		}
	})
}
