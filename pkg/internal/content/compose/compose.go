// Package compose writes the text of an announcement and fits it to a platform.
package compose

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// minDescription is the length below which a cut description says nothing.
const minDescription = 20

// Post returns the announcement for t, within m's limits. An empty template
// means DefaultTemplate.
func Post(t post.Teaser, template string, m post.Measure) (post.Post, error) {
	p := post.Post{
		Title:       oneLine(t.Title),
		Description: oneLine(t.Description),
		Link:        t.Link,
		Cover:       t.CoverURL,
		Language:    t.Language,
	}
	if t.CoverPath != "" {
		p.Images = []post.Image{{Path: t.CoverPath}}
	}
	if own := typed(t.Text); t.Verbatim {
		p.Body, p.Link = own, ""
		if links := richtext.Links(own); len(links) > 0 {
			p.Link = links[0]
		}
	} else {
		template = cmp.Or(own, typed(template), DefaultTemplate)
		p.Body = fit(newDraft(template, p, t.Tags, m.MaxHashtags), m)
	}
	if err := measure(p.Body, m); err != nil {
		return post.Post{}, err
	}
	return p, nil
}

// typed returns text less what an editor or a YAML block adds to it, and with
// spaces for the control characters that a server would drop or refuse.
func typed(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")))
}

// measure says why text cannot be posted, if it cannot.
func measure(text string, m post.Measure) error {
	switch length := m.Count(text); {
	case text == "":
		return errors.New("the post has no text")
	case length > m.Limit:
		return fmt.Errorf("the post is %d characters long and the limit is %d; shorten it", length, m.Limit)
	case m.MaxBytes > 0 && len(text) > m.MaxBytes:
		return fmt.Errorf("the post is %d bytes long and the limit is %d; shorten it", len(text), m.MaxBytes)
	}
	return nil
}

// fit gives up the least important parts of d until it is within m. The result
// is too long only if the link alone is.
func fit(d draft, m post.Measure) string {
	fits := func(d draft) bool { return measure(d.String(), m) == nil }
	for !fits(d) && len(d.hashtags) > 0 {
		d.hashtags = d.hashtags[:len(d.hashtags)-1]
	}
	if fits(d) {
		return d.String()
	}

	short := d
	description := Shorten(d.description, func(s string) bool { short.description = s; return fits(short) })
	if uniseg.GraphemeClusterCount(description) < minDescription {
		description = ""
	}
	short.description = description
	short.title = Shorten(d.title, func(s string) bool { short.title = s; return fits(short) })
	if fits(short) && (short.title != "" || d.title == "") {
		return short.String()
	}

	// The author's own words are too long. The link moves to the end, out of the cut's way.
	link := d.link
	d.link = ""
	words := Shorten(d.String(), func(s string) bool { return measure(withLink(s, link), m) == nil })
	return withLink(words, link)
}
