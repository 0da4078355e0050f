package threads

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// replyScopes are for making a reply, and for finding it again.
const replyScopes = "threads_manage_replies and threads_read_replies"

// Stage refuses a reply that could not be looked for: it may be there already.
func (c *client) Stage(ctx context.Context, p post.Post, _ platform.Cache) (post.Post, []string, error) {
	switch {
	case p.Reply == (post.Reply{}):
	case p.Reply.Parent == "":
		return p, nil, platform.Errorf(platform.Invalid, "Threads never gave the id of the post that this one answers").WithFix("Post the rest of the thread by hand.")
	case denied(c.repliesUnread):
		return p, nil, c.lacks(replyScopes, "post a thread", c.repliesUnread)
	case c.repliesUnread != nil:
		return p, nil, platform.Errorf(platform.Down, "the account's replies could not be read, which takes threads_read_replies: %v", c.repliesUnread).ForOneJob()
	}
	notes, err := c.stagePictures(ctx, p.Pictures)
	return p, notes, err
}

// Prepare makes a container. One whose answer is lost stays invisible and expires.
func (c *client) Prepare(ctx context.Context, p post.Post, _ string) (platform.Handle, error) {
	form := url.Values{"media_type": {"TEXT"}, "text": {p.Body}}
	switch links := richtext.Links(p.Body); {
	case len(p.Pictures) > 1:
		children, err := c.carousel(ctx, p.Pictures)
		if err != nil {
			return nil, err
		}
		form.Set("media_type", "CAROUSEL")
		form.Set("children", strings.Join(children, ","))
	case len(p.Pictures) == 1:
		setPicture(form, p.Pictures[0])
	case p.Link != "" && !richtext.HasLink(links[:min(len(links), 1)], p.Link):
		// Threads previews the text's first link unasked, and an attachment is one
		// more thing for it to refuse.
		form.Set("link_attachment", p.Link)
	}
	if p.Reply.Parent != "" {
		form.Set("reply_to_id", p.Reply.Parent)
	}
	id, err := c.post(ctx, c.userPath()+"/threads", form, platform.Harmless)
	if err != nil && len(p.Pictures) == 1 {
		err = blamePicture(p.Pictures[0], err)
	}
	if err != nil {
		return nil, c.blameParent(ctx, p.Reply.Parent, err)
	}
	return handle{Container: id, Created: c.Clock.Now().UTC(), Text: p.Body, Parent: p.Reply.Parent, Pictures: p.Pictures}.encode(), nil
}

// blameParent says why a reply was refused, where that is for being one.
func (c *client) blameParent(ctx context.Context, parent string, err error) error {
	switch {
	case parent == "":
		return err
	case denied(err):
		return c.lacks(replyScopes, "post a thread", err)
	case !platform.HasClass(err, platform.Invalid):
		return err
	}
	if gone, _ := c.gone(ctx, parent); gone {
		return platform.ParentDeleted(parent)
	}
	if r, ok := errors.AsType[*refusal](err); ok && r.Subcode == subcodeNotReady {
		return platform.Harmless.Failure("Threads is not ready for a reply to the post: %v", r).WithWait(notReadyWait).ForOneJob()
	}
	return err
}
