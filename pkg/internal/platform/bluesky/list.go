package bluesky

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/announcement"
)

// maxPages bounds a listing at 2,000 posts.
const maxPages = 20

// List reads the account's repository, where reposts are a collection apart.
// Keys and dates need not agree, so it stops only after a page that is all old.
func (c *client) List(ctx context.Context, since time.Time) ([]platform.Existing, error) {
	return announcement.Posts(announcement.List(maxPages, func(cursor string) (page announcement.Page, err error) {
		query := url.Values{"repo": {c.session.DID}, "collection": {collection}, "limit": {"100"}}
		if cursor != "" {
			query.Set("cursor", cursor)
		}
		var answer struct {
			Cursor  string `json:"cursor"`
			Records []struct {
				URI   string          `json:"uri"`
				Value json.RawMessage `json:"value"`
			} `json:"records"`
		}
		if err := c.do(ctx, c.query("repo.listRecords", query), &answer); err != nil {
			return page, err
		}
		if answer.Records == nil {
			return page, platform.Harmless.Failure("Bluesky answered without a list of posts")
		}
		for _, item := range answer.Records {
			existing := c.existing(path.Base(item.URI), item.Value)
			page.Posts = append(page.Posts, existing)
			if !existing.Published.Before(since) {
				page.Next = answer.Cursor
			}
		}
		return page, nil
	}))
}

func (c *client) existing(key string, value json.RawMessage) platform.Existing {
	// Any program can write a record. What can be read of an odd one is enough.
	var r record
	_ = json.Unmarshal(value, &r)
	e := platform.Existing{Remote: c.remote(key)}
	e.Published, _ = time.Parse(time.RFC3339, r.CreatedAt)
	e.Post.Body, e.Links = r.read()
	return e
}
