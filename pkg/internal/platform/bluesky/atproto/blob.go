package atproto

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// CoverLimits are checked by the server when a record is written, not on upload.
var CoverLimits = picture.Limits{Bytes: 1_000_000, Side: 1200}

// An Upload is a picture that the server has been given.
type Upload struct {
	picture.Fitted
	// Blob is the server's name for it, which a record repeats unchanged.
	Blob json.RawMessage
}

// Upload sends the picture, and sets its Blob.
func (c *Conn) Upload(ctx context.Context, u *Upload) error {
	var answer struct{ Blob json.RawMessage }
	if err := c.Do(ctx, c.Procedure("repo.uploadBlob", platform.Harmless).WithBody(u.Type, u.Data), &answer); err != nil {
		return err
	}
	if answer.Blob == nil {
		return platform.Harmless.Failure("Bluesky answered the upload without naming it")
	}
	u.Blob = answer.Blob
	return nil
}

// UploadCover fits a cover to the limits, and uploads it.
func (c *Conn) UploadCover(ctx context.Context, from post.Picture) (*Upload, error) {
	fitted, err := c.LoadPicture(ctx, from, CoverLimits)
	if err != nil {
		return nil, err
	}
	cover := &Upload{Fitted: fitted}
	return cover, c.Upload(ctx, cover)
}

// WithCover makes a write, and does not let the cover, which may be nil, cost it. One that
// the server has swept away is uploaded again, and one that it will not take is left out.
func (c *Conn) WithCover(ctx context.Context, cover *Upload, write func(blob json.RawMessage) error) error {
	if cover == nil {
		return write(nil)
	}
	err := write(cover.Blob)
	if Refused(err, "BlobNotFound") && c.Upload(ctx, cover) == nil {
		err = write(cover.Blob)
	}
	if platform.HasClass(err, platform.Invalid) && strings.Contains(strings.ToLower(err.Error()), "blob") {
		return write(nil)
	}
	return err
}
