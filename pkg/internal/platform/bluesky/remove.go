package bluesky

import (
	"context"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Remove deletes the record. The server takes one that is absent for deleted.
func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	key, err := c.keyIn(r.ID)
	if err != nil {
		return err
	}
	var answer struct{}
	if err := c.do(ctx, c.procedure("repo.deleteRecord", platform.Idempotent).WithJSON(c.address(key)), &answer); err != nil {
		return err
	}
	clear(c.replies)
	return nil
}
