package devto

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// recent is the page of the account's list that was last read. It serves a run of
// updates for a short while, since reads are scarcer than writes.
type recent struct {
	at    time.Time
	posts map[int64]*post.Post
}

const recentFor = 10 * time.Second

// Read goes by the account's list, which is never cached. An article that moderators
// have moved out of that can be read by its id.
func (c *client) Read(ctx context.Context, r platform.Remote) (*post.Post, error) {
	id, _ := strconv.ParseInt(r.ID, 10, 64) // Update refuses any other.
	if c.recent.posts[id] == nil || c.Clock.Now().Sub(c.recent.at) > recentFor {
		_, err := c.readPages(ctx, func(page listing) bool {
			c.recent = recent{c.Clock.Now(), map[int64]*post.Post{}}
			for i, a := range page {
				c.recent.posts[a.ID], page[i].Body = a.post(a.Tags), ""
			}
			return c.recent.posts[id] == nil
		})
		if err != nil {
			return nil, err
		}
	}
	if p := c.recent.posts[id]; p != nil || id == 0 {
		return p, nil
	}
	moved, err := c.readMoved(ctx, id)
	if moved == nil {
		return nil, err
	}
	return moved.post(moved.Tags), nil
}

// readMoved reads a public article by its id, through a cache. It returns nil for any other.
func (c *client) readMoved(ctx context.Context, id int64) (*saved, error) {
	var moved saved
	if status, err := c.get(ctx, "/articles/"+strconv.FormatInt(id, 10), &moved); status == http.StatusNotFound {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &moved, nil
}
