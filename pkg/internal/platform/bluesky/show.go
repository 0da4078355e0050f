package bluesky

import (
	"io/fs"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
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
		shown.Card.ShowPicture(coverOf(p), files, atproto.CoverLimits)
	}
	return shown
}
