package platform

import (
	"errors"
	"io/fs"
	"regexp"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// Shown is an announcement as its readers get it.
type Shown struct {
	Text string
	// Spans are the clickable parts of Text. A link's own Text is its whole address.
	Spans []richtext.Span
	Card  Card
	// Pictures take the card's place.
	Pictures []ShownPicture
}

// A ShownPicture is a picture, and what the platform's own rules say of it.
type ShownPicture struct {
	post.Picture
	// Data is a copy of Type to look at, if the repository has the file.
	Data    []byte
	Type    string
	Warning string
	Refusal error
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
	shown := a.text(p, files)
	for _, attached := range p.Pictures {
		data := LocalPicture(files, attached)
		small, _ := picture.Fit(data, picture.Limits{Bytes: 500_000, Side: 1000}) // Else it is shown by its address.
		judged := ShownPicture{Picture: attached, Data: small.Data, Type: small.Type}
		if a.CheckPicture != nil {
			judged.Warning, judged.Refusal = a.CheckPicture(attached, data)
		}
		shown.Card, shown.Pictures = Card{}, append(shown.Pictures, judged)
	}
	return shown
}

func (a *Announcements) text(p post.Post, files fs.FS) Shown {
	if a.Show != nil {
		return a.Show(p, files)
	}
	shown := Shown{Text: p.Body, Spans: richtext.Scan(p.Body), Card: Card{URL: p.Link}}
	if links := richtext.Links(p.Body); a.Measure.FirstLinkCard && len(links) > 0 && p.Link != "" {
		shown.Card.URL = links[0]
	}
	return shown
}

// CoverOf returns where the picture of an announcement's card can be had.
func CoverOf(p post.Post) post.Picture {
	if len(p.Images) > 0 {
		return post.Picture{Path: p.Images[0].Path, URL: p.Cover}
	}
	return post.Picture{URL: p.Cover}
}

// otherFormat matches the address of a picture that picture.Fit would refuse.
var otherFormat = regexp.MustCompile(`(?i)\.(?:svg|avif|heic|bmp|ico|tiff?)(?:$|[?#])`)

// ShowPicture goes as far as LoadPicture does without a request.
func (card *Card) ShowPicture(from post.Picture, files fs.FS, limits picture.Limits) {
	if from.Path != "" {
		thumb, err := ReadPicture(files, from.Path, limits)
		if card.NoPicture = err; err == nil {
			card.Picture, card.PictureType = thumb.Data, thumb.Type
		}
		if !errors.Is(err, picture.ErrFormat) { // A pointer of Git LFS has its picture on the site.
			return
		}
	}
	switch {
	case from.URL == "":
	case !ConfidentialAddress(from.URL):
		card.NoPicture = ErrInsecurePicture
	case otherFormat.MatchString(from.URL):
		card.NoPicture = picture.ErrFormat
	default:
		card.NoPicture, card.PictureURL = nil, from.URL
	}
}
