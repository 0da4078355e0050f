package bluesky

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// maxPages bounds a listing at 2,000 posts.
const maxPages = 20

// List reads the account's repository, where reposts are a collection apart.
// Keys and dates need not agree, so it stops only after a page that is all old.
func (c *client) List(ctx context.Context, since time.Time) (posts []platform.Existing, err error) {
	query := url.Values{"repo": {c.session.DID}, "collection": {collection}, "limit": {"100"}}
	for range maxPages {
		var page struct {
			Cursor  string
			Records []listed
		}
		if err := c.do(ctx, c.query("repo.listRecords", query), &page); err != nil {
			return nil, err
		}
		if page.Records == nil {
			return nil, platform.Harmless.Failure("Bluesky answered without a list of posts")
		}
		recent := false
		for _, s := range page.Records {
			e := c.existing(s)
			posts, recent = append(posts, e), recent || !e.Published.Before(since)
		}
		if !recent || page.Cursor == "" {
			break
		}
		query.Set("cursor", page.Cursor)
	}
	return posts, nil
}

type listed struct {
	URI   string
	Value json.RawMessage
}

func (c *client) existing(s listed) platform.Existing {
	// Any program can write a record. What can be read of an odd one is enough.
	var r record
	_ = json.Unmarshal(s.Value, &r)
	e := platform.Existing{Remote: c.remote(path.Base(s.URI))}
	e.Published, _ = time.Parse(time.RFC3339, r.CreatedAt)
	e.Post.Body, e.Links = r.read()
	return e
}
