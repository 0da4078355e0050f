package bluesky

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// The server checks a picture's size when posting, not on upload.
var (
	thumbnailLimits = picture.Limits{Bytes: 1_000_000, Side: 1200}
	pictureLimits   = picture.Limits{Bytes: 2_000_000, Side: 2000}
)

// An upload is a picture that the server has been given.
type upload struct {
	picture.Fitted
	// blob is the server's name for it, which a record repeats unchanged.
	blob json.RawMessage
}

func (c *client) upload(ctx context.Context, u *upload) error {
	var answer struct{ Blob json.RawMessage }
	if err := c.do(ctx, c.procedure("repo.uploadBlob", platform.Harmless).WithBody(u.Type, u.Data), &answer); err != nil {
		return err
	}
	if answer.Blob == nil {
		return platform.Harmless.Failure("Bluesky answered the upload without naming it")
	}
	u.blob = answer.Blob
	return nil
}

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
			u := &upload{Fitted: fitted}
			if err := c.upload(ctx, u); err != nil {
				return nil, blamePicture(p, err)
			}
			c.pictures[p] = u
		}
		u := c.pictures[p]
		all = append(all, attachment{u.blob, p.Alt, aspect{u.Width, u.Height}})
	}
	return all, nil
}

// blamePicture keeps a file that the server will not take from holding up the account.
func blamePicture(p post.Picture, err error) error {
	r, answered := errors.AsType[*refusal](err)
	if answered && platform.HasClass(err, platform.Down) && (r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusBadRequest && r.Name != "") {
		return platform.BadPicture(p, err)
	}
	return err
}
