package bluesky

import (
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// show reads back the record that p would be. It takes every handle to exist.
func show(p post.Post, files fs.FS) platform.Shown {
	dids := map[string]string{}
	for _, span := range richtext.Scan(p.Body) {
		if handleShape.MatchString(span.Text) {
			dids[span.Text] = "unknown"
		}
	}
	r := newRecord(p, dids, nil, time.Time{})
	shown := platform.Shown{Text: r.Text}
	for _, f := range r.Facets {
		span := richtext.Span{Kind: richtext.Hashtag, Start: f.Index.Start, End: f.Index.End, Text: r.Text[f.Index.Start:f.Index.End]}
		if uri := f.Features[0].URI; uri != "" {
			span.Kind, span.Text = richtext.Link, uri
		} else if strings.HasPrefix(span.Text, "@") {
			span.Kind = richtext.Mention
		}
		shown.Spans = append(shown.Spans, span)
	}
	if r.Embed != nil {
		c := r.Embed.External
		shown.Card = platform.Card{URL: c.URI, Sent: true, Title: c.Title, Description: c.Description}
		showPicture(&shown.Card, coverOf(p), files)
	}
	return shown
}

// otherFormat matches the address of a picture that picture.Fit would refuse.
var otherFormat = regexp.MustCompile(`(?i)\.(?:svg|avif|heic|bmp|ico|tiff?)(?:$|[?#])`)

// showPicture goes as far as LoadPicture does without a request.
func showPicture(card *platform.Card, from post.Picture, files fs.FS) {
	if from.Path != "" {
		thumb, err := platform.ReadPicture(files, from.Path, thumbnailLimits)
		if card.NoPicture = err; err == nil {
			card.Picture, card.PictureType = thumb.Data, thumb.Type
		}
		if !errors.Is(err, picture.ErrFormat) { // A pointer of Git LFS has its picture on the site.
			return
		}
	}
	switch {
	case from.URL == "":
	case !platform.ConfidentialAddress(from.URL):
		card.NoPicture = platform.ErrInsecurePicture
	case otherFormat.MatchString(from.URL):
		card.NoPicture = picture.ErrFormat
	default:
		card.NoPicture, card.PictureURL = nil, from.URL
	}
}
