package threads

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	// maxPages bounds a listing at 2,000 posts.
	maxPages = 20
	// launch is the earliest since that Threads accepts, in Unix seconds.
	launch = 1688540400
	// timeLayout is not RFC 3339: its zone has no colon.
	timeLayout = "2006-01-02T15:04:05-0700"
)

type thread struct {
	ID         string `json:"id"`
	Text       string `json:"text"`
	Timestamp  string `json:"timestamp"`
	Permalink  string `json:"permalink"`
	Attachment string `json:"link_attachment_url"`
	MediaType  string `json:"media_type"`
}

func (t thread) existing() platform.Existing {
	e := platform.Existing{Remote: platform.Remote{ID: t.ID, URL: t.Permalink}, Links: richtext.Links(t.Text)}
	e.Post.Body = t.Text
	e.Published, _ = time.Parse(timeLayout, t.Timestamp) // An undated post is matched whatever its age.
	if t.Attachment != "" && !richtext.HasLink(e.Links, t.Attachment) {
		e.Links = append(e.Links, t.Attachment)
	}
	return e
}

// List implements platform.Client.
func (c *client) List(ctx context.Context, since time.Time) ([]platform.Existing, error) {
	posts, _, err := c.list(ctx, since)
	if err != nil {
		return nil, err
	}
	return posts, nil
}

// list returns what it has read even when a page fails. The order of posts is
// not documented, so it is complete only at the last page.
func (c *client) list(ctx context.Context, since time.Time) (posts []platform.Existing, complete bool, err error) {
	query := url.Values{
		"fields": {"id,text,timestamp,permalink,link_attachment_url,media_type"},
		"since":  {strconv.FormatInt(max(since.Unix(), launch), 10)},
		"limit":  {"100"},
	}
	for range maxPages {
		var page struct {
			Data   []thread `json:"data"`
			Paging struct {
				// Next is never followed: it may hold the token.
				Next    string `json:"next"`
				Cursors struct {
					After string `json:"after"`
				} `json:"cursors"`
			} `json:"paging"`
		}
		if err := c.get(ctx, c.user()+"/threads", query, &page); err != nil {
			return posts, false, err
		}
		if page.Data == nil {
			return posts, false, platform.Harmless.Failure("Threads answered without a list of posts")
		}
		after := page.Paging.Cursors.After
		if after != "" && after == query.Get("after") {
			return posts, page.Paging.Next == "", nil
		}
		for _, t := range page.Data {
			if t.MediaType != "REPOST_FACADE" {
				posts = append(posts, t.existing())
			}
		}
		if after == "" || len(page.Data) == 0 && page.Paging.Next == "" {
			return posts, page.Paging.Next == "", nil
		}
		query.Set("after", after)
	}
	return posts, false, nil
}
