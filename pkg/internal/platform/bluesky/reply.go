package bluesky

import (
	"context"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

type reply struct {
	Root   atproto.Ref `json:"root"`
	Parent atproto.Ref `json:"parent"`
}

// keyIn returns the record key in the id of one of the account's own posts.
func (c *client) keyIn(id string) (string, error) {
	key, ours := strings.CutPrefix(id, c.remote("").ID)
	if !ours || key == "" {
		return "", platform.Errorf(platform.Invalid, "%q is not the id of a post by @%s", id, c.Session.Handle)
	}
	return key, nil
}

// replyTo returns nil for a post that is no reply. The server does not check
// that a reply's parent exists, so this is the only check.
func (c *client) replyTo(ctx context.Context, to post.Reply) (*reply, error) {
	if to == (post.Reply{}) || c.replies[to] != nil {
		return c.replies[to], nil
	}
	parent, err := c.refer(ctx, to.Parent)
	root := parent
	if err == nil && to.Root != to.Parent {
		root, err = c.refer(ctx, to.Root)
	}
	if err != nil {
		return nil, err
	}
	c.replies[to] = &reply{root, parent}
	return c.replies[to], nil
}

func (c *client) refer(ctx context.Context, id string) (atproto.Ref, error) {
	key, err := c.keyIn(id)
	if err != nil {
		return atproto.Ref{}, err
	}
	found, err := c.Get(ctx, c.At(collection, key))
	if atproto.Refused(err, "RecordNotFound") {
		return atproto.Ref{}, platform.ParentDeleted(c.remote(key).URL)
	}
	return found.Ref, err
}
