package compose_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky"
	"github.com/org/omni-publish/pkg/internal/platform/mastodon"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/platform/threads"
)

// FuzzPost holds for any article on any platform: the post fits, has its link
// whole, and mentions nobody.
func FuzzPost(f *testing.F) {
	for _, text := range []string{"", "@a @b@c.d (@e.fg) é@h", family, "日本語", "{url}", "https://b.dev/?a,@b. ", "\xff", "e\u0301 ", "http://a.b/_@c "} {
		f.Add(text, text, text, uint8(0))
		f.Add(text, text, "go", uint8(200))
	}
	texts := platformtest.Texts(300)
	for i := 0; i < len(texts); i += 3 {
		f.Add(texts[i], texts[i+1], texts[i+2], uint8(i%7))
	}
	mention := regexp.MustCompile(`(^|[^\w/=])@\w`)
	f.Fuzz(func(t *testing.T, title, description, tag string, repeats uint8) {
		n := int(repeats) + 1
		if len(title+description)*n > 20_000 {
			t.Skip("too long to be quick")
		}
		teaser := post.Teaser{Title: strings.Repeat(title, n), Description: strings.Repeat(description, n), Tags: []string{tag}, Link: link}
		for _, profile := range []*platform.Profile{bluesky.Profile, mastodon.Profile, threads.Profile} {
			m := profile.Announcements.Measure
			p, err := compose.Post(teaser, "", m)
			switch {
			case err != nil:
				t.Fatalf("%s: %v", profile.Name, err)
			case m.Count(p.Body) > m.Limit, m.MaxBytes > 0 && len(p.Body) > m.MaxBytes, !utf8.ValidString(p.Body):
				t.Fatalf("%s would refuse %q", profile.Name, p.Body)
			case !slices.Contains(richtext.Links(p.Body), link):
				t.Fatalf("%s: no link in %q", profile.Name, p.Body)
			case m.FirstLinkCard && richtext.Links(p.Body)[0] != link, m.SafeBytes > 0 && len(p.Body) > m.SafeBytes:
				t.Fatalf("%s has another card for %q, or may refuse it", profile.Name, p.Body)
			case mention.MatchString(p.Body), slices.ContainsFunc(richtext.Scan(p.Body), func(s richtext.Span) bool { return s.Kind == richtext.Mention }):
				t.Fatalf("%s: a mention in %q", profile.Name, p.Body)
			}
		}
	})
}

// FuzzTemplate holds for any template: the post fits, and has its link whole.
func FuzzTemplate(f *testing.F) {
	ours := regexp.MustCompile(`^` + regexp.QuoteMeta(link) + `($|[?&#]\w)`)
	for i, template := range platformtest.Texts(1000) {
		f.Add(template, uint8(i))
	}
	f.Fuzz(func(t *testing.T, template string, room uint8) {
		if len(template) > 2000 {
			t.Skip("too long to be quick")
		}
		m := limit(len(link) + int(room))
		p, err := compose.Post(post.Teaser{Title: "How to brew tea", Description: "Warm the pot first, then wait.", Tags: []string{"tea"}, Link: link}, template, m)
		if err != nil || m.Count(p.Body) > m.Limit || !slices.ContainsFunc(richtext.Links(p.Body), ours.MatchString) {
			t.Fatalf("%q in %d gave %q, %v", template, m.Limit, p.Body, err)
		}
	})
}

// FuzzShorten holds for any cut: what is left fits, begins the text, and has no
// part of a link, a mention or a hashtag.
func FuzzShorten(f *testing.F) {
	for i, text := range platformtest.Texts(1000) {
		f.Add(text, uint8(i%40))
	}
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		if !utf8.ValidString(text) || len(text) > 2000 {
			t.Skip("not a text that is ever cut, or too long to be quick")
		}
		fits := func(s string) bool { return uniseg.GraphemeClusterCount(s) <= int(room) }
		short := compose.Shorten(text, fits)
		if !fits(short) || fits(text) && short != text || !utf8.ValidString(short) || !strings.HasPrefix(text, strings.TrimSuffix(short, "…")) {
			t.Fatalf("%q in %d became %q", text, room, short)
		}
		whole := richtext.Scan(text)
		for _, span := range richtext.Scan(short) {
			if !slices.Contains(whole, span) {
				t.Fatalf("%q in %d became %q, which cuts %q", text, room, short, span.Text)
			}
		}
	})
}
