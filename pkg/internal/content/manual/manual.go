// Package manual writes drafts for the channels that have no API fit for
// unattended posting, so that a person can post them in two clicks.
package manual

import (
	"cmp"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// Channels are the names that For knows.
var Channels = []string{"x", "linkedin", "reddit", "hackernews", "medium"}

// A Draft is a post for a person to send.
type Draft struct {
	Channel string
	// Text is ready to paste.
	Text string
	// ShareURL opens the channel's form, filled in as far as the channel allows.
	ShareURL string
	// Cuts are what Text has lost to the channel's limit.
	Cuts []compose.Cut
}

var (
	xMeasure        = post.Measure{Limit: 280, Count: countForX, MaxHashtags: 2}
	linkedInMeasure = post.Measure{Limit: 3000, Count: utf8.RuneCountInString, MaxHashtags: 3}
)

// For returns t's draft for one of Channels.
func For(channel string, t post.Teaser) Draft {
	if links := richtext.Links(t.Text); t.Verbatim && len(links) > 0 {
		t.Link = links[0]
	}
	d := Draft{Channel: channel}
	switch channel {
	case "x":
		d.Text, d.Cuts = text(t, "{title}\n\n{description}\n\n{hashtags}\n\n{url}", xMeasure)
		d.ShareURL = address("https://x.com/intent/tweet", "text", d.Text)
		// X puts the url parameter at the end, so only a final link can move there.
		if words, ok := strings.CutSuffix(d.Text, "\n\n"+t.Link); ok {
			d.ShareURL = address("https://x.com/intent/tweet", "text", words, "url", t.Link)
		}
	case "linkedin":
		d.Text, d.Cuts = text(t, compose.DefaultTemplate, linkedInMeasure)
		d.ShareURL = address("https://www.linkedin.com/sharing/share-offsite/", "url", t.Link)
	case "reddit":
		title, cuts := headline(t, 300)
		d.Text, d.Cuts = strings.TrimSpace(title+"\n\n"+t.Link), cuts
		d.ShareURL = address("https://reddit.com/submit", "url", t.Link, "title", title)
	case "hackernews":
		title, cuts := headline(t, 80)
		d.Text, d.Cuts = strings.TrimSpace(title+"\n\n"+t.Link), cuts
		d.ShareURL = address("https://news.ycombinator.com/submitlink", "u", t.Link, "t", title)
	case "medium":
		d.Text = cmp.Or(t.Link, t.Text)
		d.ShareURL = "https://medium.com/p/import"
	}
	return d
}

// text composes the post. One that cannot be made to fit is handed over whole,
// for the person to trim.
func text(t post.Teaser, template string, m post.Measure) (string, []compose.Cut) {
	p, err := compose.Announce(t, template, m)
	if err != nil {
		return cmp.Or(t.Text, t.Link), nil
	}
	return p.Body, p.Cuts
}

// headline is the title of a link submission.
func headline(t post.Teaser, limit int) (string, []compose.Cut) {
	title := plain.OneLine(cmp.Or(t.Title, richtext.Replace(t.Text, richtext.Link, func(string) string { return "" })))
	short := compose.Shorten(title, func(s string) bool { return utf8.RuneCountInString(s) <= limit })
	return short, compose.CutOf("title", title, short)
}

// address adds the name and value pairs that have a value to base. Not every
// channel reads + as a space.
func address(base string, pairs ...string) string {
	separator := "?"
	for i := 0; i < len(pairs); i += 2 {
		if value := pairs[i+1]; value != "" {
			base += separator + pairs[i] + "=" + strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
			separator = "&"
		}
	}
	return base
}

// countForX weighs a link at 23, and an emoji or an East Asian character at 2.
func countForX(text string) int {
	text = richtext.Replace(text, richtext.Link, func(string) string { return strings.Repeat("x", 23) })
	length := 0
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		if graphemes.Width() == 2 {
			length += 2
			continue
		}
		for _, r := range graphemes.Runes() {
			length++
			if narrow := r <= 0x10FF || 0x2000 <= r && r <= 0x200D || 0x2010 <= r && r <= 0x201F; !narrow {
				length++
			}
		}
	}
	return length
}
