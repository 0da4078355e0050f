package threads

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	// notReadyWait is how long Meta suggests leaving a container before publishing.
	notReadyWait = 30 * time.Second
	// maxRefusals allows for refusals that pass, as a link's sometimes does.
	maxRefusals = 3
	// lookBack is how far before its container a post may be dated, by skew.
	lookBack = 10 * time.Minute
)

func (c *client) Publish(ctx context.Context, data platform.Handle, p post.Post) (platform.Remote, error) {
	h, err := decode(data)
	if err != nil {
		return platform.Remote{}, err
	}
	state, err := c.container(ctx, h)
	if err != nil {
		return platform.Remote{}, err
	}
	// The status can lag behind a publish that was answered "not ready".
	if state.Status == published || !h.NotReady.IsZero() {
		l, err := c.list(ctx, h.Created.Add(-lookBack))
		if remote, listed := l.Match(platform.Attempt{Post: post.Post{Body: h.Text}}); listed || state.Status == published {
			return remote, nil
		}
		if err != nil {
			return platform.Remote{}, err
		}
	}
	if err := c.checkSendable(h, state, p); err != nil {
		return platform.Remote{}, err
	}
	id, err := c.post(ctx, c.userPath()+"/threads_publish", url.Values{"creation_id": {h.Container}}, platform.Once)
	if err != nil {
		return platform.Remote{}, c.classifyPublish(h, err)
	}
	var made thread
	_ = c.get(ctx, node(id), url.Values{"fields": {"id,permalink"}}, &made) // The post is out, with or without its address.
	return platform.Remote{ID: id, URL: made.Permalink}, nil
}

// checkSendable says why an unpublished container should not be sent now.
func (c *client) checkSendable(h handle, state container, p post.Post) error {
	if err := state.spent(h); err != nil {
		return err
	}
	switch {
	case state.Status != finished && state.Status != unreadable:
		return platform.Harmless.Failure("the Threads container is %s, not ready", state.Status)
	case state.Status == finished && h.Text != p.Body:
		return spentf("the post was edited after its Threads container was made")
	case h.Restricted:
		h.Restricted = false
		return c.restrictedAccount(h.Refusal).WithHandle(h.encode())
	case h.Refusals >= maxRefusals:
		return platform.Errorf(platform.Invalid, "Threads refused the post %d times: %s", h.Refusals, h.Refusal).WithSpentHandle()
	}
	return nil
}

// classifyPublish makes every answer Unknown, and notes it in the handle: Threads
// can answer with an error although the post is live.
func (c *client) classifyPublish(h handle, cause error) error {
	r, answered := errors.AsType[*refusal](cause)
	if !answered && !platform.HasClass(cause, platform.Unknown) {
		return cause // The request never left.
	}
	err := platform.AsError(cause)
	if answered {
		err = platform.Errorf(platform.Unknown, "Threads answered the publish with %s", r.Error())
	}
	switch {
	case answered && r.Subcode == subcodeNotReady:
		h.NotReady = c.env.Clock.Now().UTC()
		err.Repeatable, err.RetryAfter = h.neverReady(), notReadyWait
	case answered && r.restricted():
		h.Doubtful, h.Refusal, h.Restricted = true, r.Error(), true
	case answered && platform.HasClass(cause, platform.Invalid):
		h.Doubtful, h.Refusal = true, r.Error()
		h.Refusals++
	default:
		h.Doubtful = true
	}
	return err.WithHandle(h.encode())
}

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	if a.Handle == nil {
		return platform.Finding{Verdict: platform.Absent, Evidence: "No container was saved, so none was published."}, nil
	}
	h, err := decode(a.Handle)
	if err != nil {
		return platform.Finding{}, err
	}
	state, stateErr := c.container(ctx, h)
	a.Post.Body = h.Text
	l, err := c.list(ctx, h.Created.Add(-lookBack))
	switch remote, listed := l.Match(a); {
	case listed:
		return platform.Finding{Verdict: platform.Found, Remote: remote, Evidence: "The post is among the account's threads."}, nil
	case state.Status == published:
		return platform.Finding{Verdict: platform.Found, Evidence: "The container is PUBLISHED, though the post is not listed."}, nil
	case stateErr != nil:
		return platform.Finding{}, stateErr
	case err != nil:
		return platform.Finding{}, err
	case !l.Complete:
		return platform.Finding{Evidence: "The account's latest threads do not reach back to the attempt."}, nil
	}
	return judgeUnlisted(h, state, a), nil
}

// judgeUnlisted decides about a post that a complete listing does not have.
func judgeUnlisted(h handle, state container, a platform.Attempt) platform.Finding {
	finding := platform.Finding{Evidence: fmt.Sprintf("The container is %s and the post is not among the account's threads.", state.Status)}
	// An attempt that began after the last note died without leaving one.
	h.Doubtful = h.Doubtful || h.NotReady.Before(a.Began)
	switch {
	case state.Status == failed, state.Status == expired:
		finding.Verdict = platform.Absent
	case !a.Settled:
	case h.neverReady() && (state.Status == finished || state.Status == unreadable):
		finding.Verdict = platform.Absent
	case state.Status == finished:
		h.NotReady = time.Time{}
		finding.Verdict, finding.Handle = platform.Absent, h.encode()
	}
	return finding
}
