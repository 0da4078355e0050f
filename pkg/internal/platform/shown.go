package platform

import (
	"io/fs"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// Shown is an announcement as its readers get it.
type Shown struct {
	Text string
	// Spans are the clickable parts of Text. A link's own Text is its whole address.
	Spans []richtext.Span
	Card  Card
}

// A Card stands for a link. One with no URL is none.
type Card struct {
	URL string
	// Sent reports that the rest goes with the post. Otherwise the platform reads it from the page.
	Sent               bool
	Title, Description string
	// The picture is a file of PictureType, or is yet to be fetched from
	// PictureURL. NoPicture says why a cover gives none.
	Picture                 []byte
	PictureType, PictureURL string
	NoPicture               error
}

// Shown returns p as its readers get it.
func (a *Announcements) Shown(p post.Post, files fs.FS) Shown {
	if a.Show != nil {
		return a.Show(p, files)
	}
	shown := Shown{Text: p.Body, Spans: richtext.Scan(p.Body), Card: Card{URL: p.Link}}
	if links := richtext.Links(p.Body); a.Measure.FirstLinkCard && len(links) > 0 && p.Link != "" {
		shown.Card.URL = links[0]
	}
	return shown
}
