package bluesky

import (
	"context"
	"encoding/json"
	"path"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

// Publish uploads p's pictures again if the server has swept one away.
func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	key, err := atproto.KeyOf(h)
	if err != nil {
		return platform.Remote{}, err
	}
	err = c.WithCover(ctx, c.thumbnails[coverOf(p)], func(thumb json.RawMessage) error { return c.put(ctx, key, p, thumb) })
	if len(p.Pictures) > 0 && atproto.Refused(err, "BlobNotFound") {
		clear(c.pictures)
		err = c.put(ctx, key, p, nil)
	}
	if err != nil {
		return platform.Remote{}, err
	}
	return c.remote(key), nil
}

func (c *client) put(ctx context.Context, key string, p post.Post, thumb json.RawMessage) error {
	answers, err := c.replyTo(ctx, p.Reply)
	if err != nil {
		return err
	}
	images, err := c.attach(ctx, p.Pictures)
	if err != nil {
		return err
	}
	r := newRecord(p, c.mentions, thumb, c.Clock.Now())
	if r.Reply = answers; images != nil {
		r.Embed = &embed{Type: "app.bsky.embed.images", Images: images}
	}
	if hasCard(p) {
		r.Embed.External.Records = c.described[p.Record]
	}
	return c.Create(ctx, c.At(collection, key), r)
}

// remote names the author by DID, which outlives a change of handle.
func (c *client) remote(key string) platform.Remote {
	return platform.Remote{
		ID:  c.At(collection, key).URI(),
		URL: "https://bsky.app/profile/" + c.Session.DID + "/post/" + key,
	}
}

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	return c.FindIn(ctx, collection, a, c.remote)
}

func (c *client) List(ctx context.Context, since time.Time) ([]platform.Existing, error) {
	return platform.Listed(c.list(ctx, since))
}

// list reads the account's repository, where reposts are a collection apart.
// Keys and dates need not agree, so it stops only after a page that is all old.
func (c *client) list(ctx context.Context, since time.Time) (l platform.Listing, err error) {
	cursor := ""
	for range platform.MostListed / atproto.PageSize {
		page, next, err := c.Page(ctx, collection, cursor)
		if err != nil {
			return l, err
		}
		var newest time.Time
		for _, s := range page {
			e := c.existing(s)
			if l.Posts = append(l.Posts, e); e.Published.After(newest) {
				newest = e.Published
			}
		}
		l.Reaches, l.Complete = newest, next == "" || newest.Before(since)
		if l.Complete || next == cursor {
			break
		}
		cursor = next
	}
	return l, nil
}

func (c *client) existing(item atproto.Record) platform.Existing {
	e := platform.Existing{Remote: c.remote(path.Base(item.URI))}
	// Any program can write a record. What can be read of an odd one is enough.
	var r record
	_ = json.Unmarshal(item.Value, &r)
	e.Published, _ = time.Parse(time.RFC3339, r.CreatedAt)
	e.Post.Body, e.Links = r.read()
	if r.Reply != nil {
		e.Parent = r.Reply.Parent.URI
	}
	return e
}
