package bluesky

import (
	"context"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Remove deletes the record.
func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	key, err := c.keyIn(r.ID)
	if err != nil {
		return err
	}
	if err := c.Delete(ctx, c.At(collection, key)); err != nil {
		return err
	}
	clear(c.replies)
	return nil
}
