package threads

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A container's statuses. The last is ours, for one that Threads does not know.
const (
	inProgress = "IN_PROGRESS"
	finished   = "FINISHED"
	published  = "PUBLISHED"
	failed     = "ERROR"
	expired    = "EXPIRED"
	unreadable = "unreadable"
)

// Meta suggests polling a container for at most five minutes, a minute apart.
// Text is usually ready at once, so the first waits are shorter.
const (
	firstPoll = 2 * time.Second
	slowPoll  = time.Minute
	patience  = 5 * time.Minute
)

// A handle is a container and what is known of the attempts to publish it.
type handle struct {
	Container string    `json:"container"`
	Created   time.Time `json:"created"`
	// These are what the container holds, which cannot be changed.
	Text     string         `json:"text"`
	Parent   string         `json:"parent,omitempty"`
	Pictures []post.Picture `json:"pictures,omitempty"`

	// NotReady is when an attempt was last answered with subcodeNotReady.
	NotReady time.Time `json:"not_ready,omitzero"`
	// Doubtful records that some attempt got another answer, or none.
	Doubtful bool `json:"doubtful,omitempty"`
	// Refusal is the reason for the latest outright refusal, which is believed
	// only once Find has shown that it made no post.
	Refusal    string `json:"refusal,omitempty"`
	Refusals   int    `json:"refusals,omitempty"`
	Restricted bool   `json:"restricted,omitempty"`
	// Denied records that it was a reply's, for want of a permission.
	Denied bool `json:"denied,omitempty"`
}

func (h handle) encode() platform.Handle { return platform.JSON(h) }

func decode(data platform.Handle) (h handle, err error) {
	if json.Unmarshal(data, &h) != nil || h.Container == "" {
		return h, platform.Errorf(platform.Down, "the saved Threads container cannot be read")
	}
	return h, nil
}

func (h handle) holds(p post.Post) bool {
	return h.Text == p.Body && h.Parent == p.Reply.Parent && slices.Equal(h.Pictures, p.Pictures)
}

// neverReady reports that every attempt was answered with subcodeNotReady.
func (h handle) neverReady() bool { return !h.NotReady.IsZero() && !h.Doubtful }

type container struct {
	Status string `json:"status"`
	Reason string `json:"error_message"`
}

func (c *client) container(ctx context.Context, h handle) (container, error) {
	var state container
	err := c.get(ctx, node(h.Container), url.Values{"fields": {"status,error_message"}}, &state)
	switch {
	case missing(err):
		return container{Status: unreadable}, nil
	case err == nil && state.Status == "":
		return state, platform.Harmless.Failure("Threads answered without the container's status")
	}
	return state, err
}

// spent returns an error if the container can never be published, for a job
// that has no attempt in doubt. One that Threads has only just failed to find
// may yet turn up, so that is left to Find.
func (state container) spent(h handle) error {
	switch {
	case state.Status == failed && len(h.Pictures) > 0:
		// A new container would fail as well, and hold up the account's other posts.
		return platform.Errorf(platform.Invalid, "Threads could not process the post's picture, %s: %s", h.Pictures[0].URL, cmp.Or(state.Reason, "it gives no reason")).
			WithFix("Check that the address gives a JPEG or PNG without a sign-in, and then `retry` the job.").WithSpentHandle()
	case state.Status == failed:
		return spentf("Threads could not process the post: %s", cmp.Or(state.Reason, "it gives no reason"))
	case state.Status == expired:
		return spentf("the Threads container expired before it was published")
	case state.Status == unreadable && h.NotReady.IsZero():
		return spentf("Threads no longer knows the post's container")
	}
	return nil
}

// spentf is the error after which the post starts again, in a new container.
func spentf(format string, args ...any) *platform.Error {
	return platform.Errorf(platform.Down, format, args...).WithSpentHandle()
}

// Ready waits until Threads has processed the container.
func (c *client) Ready(ctx context.Context, data platform.Handle) error {
	if data == nil {
		return nil
	}
	h, err := decode(data)
	if err != nil {
		return err
	}
	return c.await(ctx, h)
}

func (c *client) await(ctx context.Context, h handle) error {
	giveUp := c.Clock.Now().Add(patience)
	for wait := firstPoll; ; wait = min(2*wait, slowPoll) {
		state, err := c.container(ctx, h)
		if err != nil {
			return err
		}
		if state.Status != inProgress {
			return state.spent(h)
		}
		if c.Clock.Now().Add(wait).After(giveUp) || c.Clock.Sleep(ctx, wait) != nil {
			return platform.Errorf(platform.Down, "Threads is still processing the post")
		}
	}
}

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
		l, err := c.listFor(ctx, h)
		if remote, listed := l.Match(platform.Attempt{Post: post.Post{Body: h.Text}}); listed {
			return remote, nil
		}
		if state.Status == published { // Find waits for its id.
			return platform.Remote{}, platform.Errorf(platform.Unknown, "the Threads container is PUBLISHED, but its post is not listed yet")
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
	case state.Status == finished && !h.holds(p):
		return spentf("the post was edited after its Threads container was made")
	case h.Restricted:
		h.Restricted = false
		return c.restrictedAccount(h.Refusal).WithHandle(h.encode())
	case h.Denied:
		return c.lacks(replyScopes, "post a thread", errors.New(h.Refusal)).WithSpentHandle()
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
		h.NotReady = c.Clock.Now().UTC()
		err.Repeatable, err.RetryAfter = h.neverReady(), notReadyWait
	case answered && r.restricted():
		h.Doubtful, h.Refusal, h.Restricted = true, r.Error(), true
	case answered && r.denied() && h.Parent != "" && r.status < http.StatusInternalServerError:
		h.Doubtful, h.Refusal, h.Denied = true, r.Error(), true
	case answered && platform.HasClass(cause, platform.Invalid):
		h.Doubtful, h.Refusal = true, r.Error()
		h.Refusals++
	default:
		h.Doubtful = true
	}
	return err.WithHandle(h.encode())
}
