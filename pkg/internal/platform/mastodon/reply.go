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
		return "", cmp.Or[error](err, c.parentGone())
	}
	return cmp.Or(parent.Visibility, c.visibility), nil
}

func (c *client) parentGone() *platform.Error {
	return platform.Errorf(platform.Invalid, "the post that this one answers was deleted on %s", c.host).
		WithFix("The thread cannot go on without it. Skip this job.")
}

// under returns the posts that answer parent or, if that is empty, nothing.
func (c *client) under(parent string, posts []platform.Existing) (replies []platform.Existing) {
	for _, e := range posts {
		if c.sameStatus(e.Parent, parent) {
			e.Parent = parent
			replies = append(replies, e)
		}
	}
	return replies
}

// sameStatus allows for snac, whose ids begin with the time of the last edit.
func (c *client) sameStatus(a, b string) bool {
	const stamp = 10
	return a == b || c.instance.isSnac() && min(len(a), len(b)) > stamp && a[stamp:] == b[stamp:]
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
	l.Posts, a.Post.Reply = c.under("", l.Posts), post.Reply{}
	orphans := l.Candidates(a)
	if i := slices.IndexFunc(orphans, func(e platform.Existing) bool { return richtext.SameText(e.Post.Body, a.Post.Body) }); i >= 0 {
		return found(orphans[i].Remote), nil
	}
	return absent, nil
}
