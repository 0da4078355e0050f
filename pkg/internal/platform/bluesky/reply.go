package bluesky

import (
	"context"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A ref names one version of a record.
type ref struct {
	URI string `json:"uri"`
	CID string `json:"cid"`
}

type reply struct {
	Root   ref `json:"root"`
	Parent ref `json:"parent"`
}

// keyIn returns the record key in the id of one of the account's own posts.
func (c *client) keyIn(id string) (string, error) {
	key, ours := strings.CutPrefix(id, c.remote("").ID)
	if !ours || key == "" {
		return "", platform.Errorf(platform.Invalid, "%q is not the id of a post by @%s", id, c.session.Handle)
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

func (c *client) refer(ctx context.Context, id string) (ref, error) {
	key, err := c.keyIn(id)
	if err != nil {
		return ref{}, err
	}
	found, err := c.get(ctx, key)
	if refused(err, "RecordNotFound") {
		return ref{}, platform.ParentDeleted(c.remote(key).URL)
	}
	return found, err
}
