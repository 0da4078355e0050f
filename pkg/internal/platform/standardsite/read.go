package standardsite

import (
	"context"
	"encoding/json"
	"path"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

func (c *client) List(ctx context.Context, _ time.Time) ([]platform.Existing, error) {
	all, err := c.Export(ctx)
	for i := range all {
		all[i].Post.Body = ""
	}
	return all, err
}

func (c *client) Export(ctx context.Context) ([]platform.Existing, error) {
	records, err := c.all(ctx, atproto.Documents)
	if err != nil {
		return nil, err
	}
	c.publications, c.pages = nil, nil // Read after the documents, they include that of each.
	if err := c.readPublications(ctx); err != nil {
		return nil, err
	}
	c.pages = map[string][]string{}
	all := make([]platform.Existing, len(records))
	for i, r := range records {
		all[i] = c.existing(r)
		site := r.Place().Site
		c.pages[site] = append(c.pages[site], all[i].Post.CanonicalURL)
	}
	return all, nil
}

// existing reads as much as it can of a document, which any program may have written.
func (c *client) existing(r atproto.Record) platform.Existing {
	var d struct {
		Title, Description, TextContent, PublishedAt string
		Tags                                         []string
		CoverImage                                   json.RawMessage
	}
	_ = json.Unmarshal(r.Value, &d)
	published, _ := time.Parse(time.RFC3339, d.PublishedAt)
	return platform.Existing{Remote: c.remote(path.Base(r.URI)), Published: published, Post: post.Post{
		Title: d.Title, Description: d.Description, Body: d.TextContent, Tags: d.Tags, CanonicalURL: c.pageOf(r.Place()), Cover: idOf(d.CoverImage),
	}}
}

// idOf returns the id of a blob's content, or "" if there is no blob.
func idOf(blob json.RawMessage) string {
	var b struct {
		Ref struct {
			ID string `json:"$link"`
		}
	}
	_ = json.Unmarshal(blob, &b)
	return b.Ref.ID
}

func (c *client) Read(ctx context.Context, r platform.Remote) (*post.Post, error) {
	_, record, err := c.get(ctx, r)
	if atproto.Refused(err, "RecordNotFound") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return new(c.existing(record).Post), nil
}

// get reads a document, and the publications without which it has no address.
func (c *client) get(ctx context.Context, r platform.Remote) (at atproto.Address, record atproto.Record, err error) {
	if at, err = c.address(r); err == nil {
		err = c.readPublications(ctx)
	}
	if err == nil {
		record, err = c.Get(ctx, at)
	}
	return at, record, err
}

func (c *client) Saved() (saved *post.Post) {
	saved, c.saved = c.saved, nil
	return saved
}
