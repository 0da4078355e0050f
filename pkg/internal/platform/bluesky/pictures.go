package bluesky

import (
	"context"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

// The server checks a picture's size when posting, not on upload.
var pictureLimits = picture.Limits{Bytes: 2_000_000, Side: 2000}

// attach uploads those of the pictures that it has not yet. Unlike a card's, they
// were asked for, so the post does not go without them.
func (c *client) attach(ctx context.Context, pictures []post.Picture) ([]attachment, error) {
	var all []attachment
	for _, p := range pictures {
		if c.pictures[p] == nil {
			fitted, err := c.LoadPicture(ctx, p, pictureLimits)
			if err != nil {
				return nil, err
			}
			u := &atproto.Upload{Fitted: fitted}
			if err := c.Upload(ctx, u); atproto.RefusedFile(err) {
				return nil, platform.BadPicture(p, err) // It must not hold up the account.
			} else if err != nil {
				return nil, err
			}
			c.pictures[p] = u
		}
		u := c.pictures[p]
		all = append(all, attachment{u.Blob, p.Alt, aspect{u.Width, u.Height}})
	}
	return all, nil
}
