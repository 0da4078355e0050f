package threads

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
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
	// Text is what the container holds, which cannot be changed.
	Text string `json:"text"`

	// NotReady is when an attempt was last answered with subcodeNotReady.
	NotReady time.Time `json:"not_ready,omitzero"`
	// Doubtful records that some attempt got another answer, or none.
	Doubtful bool `json:"doubtful,omitempty"`
	// Refusal is the reason for the latest outright refusal, which is believed
	// only once Find has shown that it made no post.
	Refusal    string `json:"refusal,omitempty"`
	Refusals   int    `json:"refusals,omitempty"`
	Restricted bool   `json:"restricted,omitempty"`
}

func (h handle) encode() platform.Handle { return platform.JSON(h) }

func decode(data platform.Handle) (h handle, err error) {
	if json.Unmarshal(data, &h) != nil || h.Container == "" {
		return h, platform.Errorf(platform.Down, "the saved Threads container cannot be read")
	}
	return h, nil
}

// neverReady reports that every attempt was answered with subcodeNotReady.
func (h handle) neverReady() bool { return !h.NotReady.IsZero() && !h.Doubtful }

// Prepare makes a container. One whose answer is lost stays invisible and expires.
func (c *client) Prepare(ctx context.Context, p post.Post, _ string) (platform.Handle, error) {
	form := url.Values{"media_type": {"TEXT"}, "text": {p.Body}}
	// Threads previews the text's first link unasked, and an attachment is one
	// more thing for it to refuse.
	if links := richtext.Links(p.Body); p.Link != "" && !richtext.HasLink(links[:min(len(links), 1)], p.Link) {
		form.Set("link_attachment", p.Link)
	}
	id, err := c.post(ctx, c.userPath()+"/threads", form, platform.Harmless)
	if err != nil {
		return nil, err
	}
	return handle{Container: id, Created: c.env.Clock.Now().UTC(), Text: p.Body}.encode(), nil
}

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
	giveUp := c.env.Clock.Now().Add(patience)
	for wait := firstPoll; ; wait = min(2*wait, slowPoll) {
		state, err := c.container(ctx, h)
		if err != nil {
			return err
		}
		if state.Status != inProgress {
			return state.spent(h)
		}
		if c.env.Clock.Now().Add(wait).After(giveUp) || c.env.Clock.Sleep(ctx, wait) != nil {
			return platform.Errorf(platform.Down, "Threads is still processing the post")
		}
	}
}
