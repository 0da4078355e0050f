package threads

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/announcement"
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
	return announcement.Posts(c.list(ctx, since))
}

// list is complete only at the last page: the order of posts is not documented.
func (c *client) list(ctx context.Context, since time.Time) (announcement.Listing, error) {
	return announcement.List(maxPages, func(cursor string) (announcement.Page, error) { return c.page(ctx, since, cursor) })
}

func (c *client) page(ctx context.Context, since time.Time, cursor string) (page announcement.Page, err error) {
	query := url.Values{
		"fields": {"id,text,timestamp,permalink,link_attachment_url,media_type"},
		"since":  {strconv.FormatInt(max(since.Unix(), launch), 10)},
		"limit":  {"100"},
	}
	if cursor != "" {
		query.Set("after", cursor)
	}
	var answer struct {
		Data   []thread `json:"data"`
		Paging struct {
			// Next is never followed: it may hold the token.
			Next    string `json:"next"`
			Cursors struct {
				After string `json:"after"`
			} `json:"cursors"`
		} `json:"paging"`
	}
	if err := c.get(ctx, c.userPath()+"/threads", query, &answer); err != nil {
		return page, err
	}
	if answer.Data == nil {
		return page, platform.Harmless.Failure("Threads answered without a list of posts")
	}
	after, more := answer.Paging.Cursors.After, answer.Paging.Next != ""
	if after != "" && after == cursor {
		return announcement.Page{Cut: more}, nil // The same page again.
	}
	for _, t := range answer.Data {
		if t.MediaType != "REPOST_FACADE" {
			page.Posts = append(page.Posts, t.existing())
		}
	}
	if more || len(answer.Data) > 0 {
		page.Next, page.Cut = after, more && after == ""
	}
	return page, nil
}
