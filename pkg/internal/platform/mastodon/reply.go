package mastodon

import (
	"cmp"
	"context"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// visibilityOf gives a reply its parent's visibility, which no server does. Reading the
// parent also shows that it is there: snac would post the reply without one.
func (c *client) visibilityOf(ctx context.Context, p post.Post) (string, error) {
	if p.Reply == (post.Reply{}) {
		return c.visibility, nil
	}
	parent, err := c.read(ctx, p.Reply.Parent)
	if parent == nil {
		return "", cmp.Or[error](err, platform.ParentDeleted("on "+c.host))
	}
	return cmp.Or(parent.Visibility, c.visibility), nil
}

// under returns the posts that answer parent or, if that is empty, nothing.
func under(parent string, posts []platform.Existing) []platform.Existing {
	return slices.DeleteFunc(slices.Clone(posts), func(e platform.Existing) bool { return e.Parent != lastingID(parent) })
}

// findReply has the last word on a reply that is not listed under its parent.
func (c *client) findReply(ctx context.Context, l platform.Listing, a platform.Attempt, absent platform.Finding) (platform.Finding, error) {
	parent, err := c.read(ctx, a.Post.Reply.Parent)
	switch {
	case err != nil:
		return platform.Finding{}, err
	case parent != nil && c.hides(parent.Visibility):
		return c.unlistable(), nil
	case parent != nil:
		return absent, nil
	}
	// Mastodon forgets what a status answered once that is deleted.
	l.Posts, a.Post.Reply = under("", l.Posts), post.Reply{}
	orphans := l.Candidates(a)
	if i := slices.IndexFunc(orphans, func(e platform.Existing) bool { return richtext.SameText(e.Post.Body, a.Post.Body) }); i >= 0 {
		return found(orphans[i].Remote), nil
	}
	return absent, nil
}
