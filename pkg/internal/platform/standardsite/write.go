package standardsite

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

// A document is a record's fields by name, so that those of other tools are kept as they are.
type document map[string]json.RawMessage

// set leaves an empty value out, since the server refuses a null.
func (d document) set(name string, value any) {
	if reflect.ValueOf(value).Len() == 0 {
		delete(d, name)
	} else {
		d[name] = platform.JSON(value)
	}
}

// fill gives the document the fields that are ours.
func (c *client) fill(d document, p post.Post, place atproto.Place, cover json.RawMessage) {
	d.set("$type", atproto.Documents)
	d.set("site", place.Site)
	d.set("path", place.Path)
	d.set("title", p.Title)
	d.set("description", p.Description)
	d.set("tags", p.Tags)
	d.set("textContent", p.Body)
	if !p.Date.IsZero() || d["publishedAt"] == nil {
		d.set("publishedAt", atproto.Datetime(cmp.Or(p.Date, c.Clock.Now())))
	}
	// A cover stays unless it is replaced, or it is ours and the article has dropped it.
	if cover != nil || p.Cover == "" && c.uploaded(d["coverImage"]) {
		d.set("coverImage", cover)
	}
}

func coverKey(blob json.RawMessage) string { return "cover " + idOf(blob) }

func (c *client) uploaded(blob json.RawMessage) (ours bool) {
	if c.cache != nil {
		_, ours = c.cache.Get(coverKey(blob))
	}
	return ours
}

// Stage uploads the cover. The record does not wait for one that cannot be had.
func (c *client) Stage(ctx context.Context, p post.Post, cache platform.Cache) (post.Post, []string, error) {
	c.cover, c.cache = nil, cache
	if err := c.readPublications(ctx); err != nil || p.Cover == "" {
		return p, nil, err
	}
	cover, err := c.UploadCover(ctx, platform.CoverOf(p))
	if platform.HasClass(err, platform.Expired) {
		return p, nil, err
	} else if err != nil {
		return p, []string{fmt.Sprintf("the record does not get the cover: %v", err)}, nil
	}
	c.cover = cover
	cache.Put(coverKey(cover.Blob), "uploaded")
	return p, nil, nil
}

func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	key, err := atproto.KeyOf(h)
	if err != nil {
		return platform.Remote{}, err
	}
	return c.Recreate(ctx, c.remote(key), p)
}

// Recreate writes the document under the key that it had, which the article's page still names.
func (c *client) Recreate(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	at, err := c.address(r)
	if err != nil {
		return platform.Remote{}, err
	}
	place, err := c.place(ctx, p)
	if err != nil {
		return platform.Remote{}, err
	}
	return c.write(ctx, at, document{}, p, place, func(d document) error { return c.Create(ctx, at, d) })
}

func (c *client) Update(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	at, old, err := c.get(ctx, r)
	if atproto.Refused(err, "RecordNotFound") {
		return platform.Remote{}, platform.Errorf(platform.Invalid, "the record %s was deleted", r.ID).WithFix(platform.DeletedFix)
	} else if err != nil {
		return platform.Remote{}, err
	}
	var d document
	if json.Unmarshal(old.Value, &d) != nil || d == nil || old.CID == "" {
		return platform.Remote{}, platform.Harmless.Failure("Bluesky answered without the record")
	}
	// It changes places only if its article has moved.
	place := old.Place()
	if page := c.pageOf(place); page != "" && !atproto.SamePage(page, p.CanonicalURL) {
		if place, err = c.place(ctx, p); err != nil {
			return platform.Remote{}, err
		}
	}
	d.set("updatedAt", atproto.Datetime(c.Clock.Now()))
	r, err = c.write(ctx, at, d, p, place, func(d document) error { return c.Swap(ctx, at, old.CID, d) })
	if atproto.Refused(err, "InvalidSwap") {
		return r, platform.Harmless.Failure("the record changed while it was being edited")
	}
	return r, err
}

// write puts what p makes of the old document.
func (c *client) write(ctx context.Context, at atproto.Address, old document, p post.Post, place atproto.Place, put func(document) error) (platform.Remote, error) {
	var d document
	err := c.WithCover(ctx, c.cover, func(cover json.RawMessage) error {
		d = maps.Clone(old)
		c.fill(d, p, place, cover)
		return put(d)
	})
	if err != nil {
		return platform.Remote{}, err
	}
	c.saved = new(c.existing(atproto.Record{Value: platform.JSON(d)}).Post)
	return c.remote(at.Key), nil
}

// Remove deletes the document, since a record cannot be hidden.
func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	at, err := c.address(r)
	if err != nil {
		return err
	}
	return c.Delete(ctx, at)
}
