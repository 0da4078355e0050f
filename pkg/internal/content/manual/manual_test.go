package manual

import (
	"reflect"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

const (
	link    = "https://a.dev/p?x=1&y=2"
	escaped = "https%3A%2F%2Fa.dev%2Fp%3Fx%3D1%26y%3D2"
)

func TestFor(t *testing.T) {
	want := map[string]Draft{
		"x":          {"x", "C++ & Go\n\nWhy.\n\n#go\n\n" + link, "https://x.com/intent/tweet?text=C%2B%2B%20%26%20Go%0A%0AWhy.%0A%0A%23go&url=" + escaped, nil},
		"linkedin":   {"linkedin", "C++ & Go\n\nWhy.\n\n" + link + "\n\n#go", "https://www.linkedin.com/sharing/share-offsite/?url=" + escaped, nil},
		"reddit":     {"reddit", "C++ & Go\n\n" + link, "https://reddit.com/submit?url=" + escaped + "&title=C%2B%2B%20%26%20Go", nil},
		"hackernews": {"hackernews", "C++ & Go\n\n" + link, "https://news.ycombinator.com/submitlink?u=" + escaped + "&t=C%2B%2B%20%26%20Go", nil},
		"medium":     {"medium", link, "https://medium.com/p/import", nil},
	}
	for _, channel := range Channels {
		if got := For(channel, post.Teaser{Title: "C++ & Go", Description: "Why.", Tags: []string{"go"}, Link: link}); !reflect.DeepEqual(got, want[channel]) {
			t.Errorf("got  %q\nwant %q", got, want[channel])
		}
	}
}

func TestLongTitlesAreCutToEachLimit(t *testing.T) {
	for _, c := range []struct {
		channel, character string
		kept               int
	}{{"x", "a", 253}, {"x", "字", 126}, {"x", "👨‍👩‍👧", 126}, {"reddit", "字", 299}, {"hackernews", "a", 79}} {
		got := For(c.channel, post.Teaser{Title: strings.Repeat(c.character, 400), Link: link}).Text
		if got != strings.Repeat(c.character, c.kept)+"…\n\n"+link {
			t.Errorf("%s kept %d of %q, want %d", c.channel, strings.Count(got, c.character), c.character, c.kept)
		}
	}
}

func TestFreeText(t *testing.T) {
	teaser := post.Teaser{Verbatim: true, Text: "See " + link + " now"}
	if got := For("x", teaser); got.ShareURL != "https://x.com/intent/tweet?text=See%20"+escaped+"%20now" {
		t.Errorf("x: %q", got)
	}
	if got := For("reddit", teaser); got.Text != "See now\n\n"+link {
		t.Errorf("reddit: %q", got)
	}
	teaser.Text = strings.Repeat("a", 281)
	if got := For("x", teaser); got.Text != teaser.Text {
		t.Errorf("a text that is too long was not handed over whole: %q", got.Text)
	}
}
