package mastodon

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

func (c *client) statusURL(id string) string { return c.URL + "/api/v1/statuses/" + url.PathEscape(id) }

// read returns nil for a status that is gone. A proxy's page does not prove that,
// but snac has no other way to say it.
func (c *client) read(ctx context.Context, id string) (*status, error) {
	if id == "" { // It was deleted before its id was known.
		return nil, nil
	}
	resp, err := c.send(ctx, platform.Get(c.statusURL(id), nil))
	if err != nil {
		return nil, err
	}
	var s status
	switch {
	case resp.Status == http.StatusOK && resp.Decode(&s) && s.ID != "":
		return &s, nil
	case resp.Status == http.StatusNotFound && (resp.Reason() != "" || c.instance.isSnac()):
		return nil, nil
	}
	return nil, c.classify(resp, platform.Harmless, "read:statuses")
}

// Read gives the words as they were typed, where the server keeps them.
func (c *client) Read(ctx context.Context, r platform.Remote) (*post.Post, error) {
	typed, err := c.source(ctx, r.ID)
	if typed.Text == "" {
		return nil, err
	}
	return &post.Post{Body: typed.Text, Warning: typed.Warning}, nil
}

// Saved has nothing to show, since an answer has only the server's HTML.
func (c *client) Saved() *post.Post { return nil }

// An edit names all that a status is to keep, since Mastodon clears the rest.
type edit struct {
	Status      string    `json:"status"`
	Warning     string    `json:"spoiler_text"`
	Sensitive   bool      `json:"sensitive"`
	Language    string    `json:"language,omitempty"`
	MediaIDs    []string  `json:"media_ids,omitempty"`
	Poll        *pollEdit `json:"poll,omitempty"`
	ContentType string    `json:"content_type"`
}

type pollEdit struct {
	Options    []string `json:"options"`
	ExpiresIn  int      `json:"expires_in"`
	Multiple   bool     `json:"multiple"`
	HideTotals bool     `json:"hide_totals"`
}

// shortestPoll is the least time that an edit can leave a poll to run.
const shortestPoll = 5 * time.Minute

func (c *client) editOf(s *status, p post.Post) (edit, error) {
	e := edit{Status: p.Body, Warning: p.Warning, Language: s.Language, ContentType: plainText}
	e.Sensitive = p.Warning != "" || s.Sensitive && s.Warning == "" // The author may have marked the pictures.
	for _, m := range s.Media {
		e.MediaIDs = append(e.MediaIDs, m.ID)
	}
	if s.Poll == nil {
		return e, nil
	}
	left := s.Poll.ExpiresAt.Sub(c.Clock.Now())
	if left < shortestPoll {
		return e, platform.Errorf(platform.Invalid, "the status has a poll that an edit would prolong or remove").WithFix("Edit it yourself: %s", s.remote().URL)
	}
	e.Poll = &pollEdit{ExpiresIn: int(left.Seconds()), Multiple: s.Poll.Multiple}
	for _, option := range s.Poll.Options {
		e.Poll.Options, e.Poll.HideTotals = append(e.Poll.Options, option.Title), option.Votes == nil
	}
	return e, nil
}

// Update sets the text and the warning.
func (c *client) Update(ctx context.Context, r platform.Remote, p post.Post) (platform.Remote, error) {
	deleted := platform.Errorf(platform.Invalid, "the status was deleted on %s, so it cannot be corrected", c.host).WithFix("It will not be posted again.")
	before, err := c.read(ctx, r.ID)
	if before == nil {
		return platform.Remote{}, cmp.Or[error](err, deleted)
	}
	e, err := c.editOf(before, p)
	if err != nil {
		return platform.Remote{}, err
	}
	after, err := c.change(ctx, "edit", r.ID, platform.Request{Method: http.MethodPut, URL: c.statusURL(r.ID)}.WithJSON(e))
	switch {
	case after == nil:
		return platform.Remote{}, cmp.Or[error](err, deleted)
	case after.Warning == before.Warning && !richtext.SameText(after.Warning, p.Warning):
		return platform.Remote{}, platform.Errorf(platform.Invalid, "%s took the text, but cannot edit a content warning", c.host).
			WithFix("Change that yourself: %s", before.remote().URL)
	}
	return platform.Remote{ID: r.ID, URL: cmp.Or(after.remote().URL, r.URL)}, nil
}

// Remove deletes the pictures too, which would otherwise be kept for a redraft.
func (c *client) Remove(ctx context.Context, r platform.Remote) error {
	if r.ID == "" && r.URL == "" { // It was deleted before either was known.
		return nil
	} else if r.ID == "" {
		return platform.Errorf(platform.Invalid, "the status's id is not known").WithFix("Delete it yourself: %s", r.URL)
	}
	_, err := c.change(ctx, "delete", r.ID, platform.Request{Method: http.MethodDelete, URL: c.statusURL(r.ID) + "?delete_media=true"})
	return err
}

// change sends an edit or a deletion. It returns the status in the answer, or nil
// if that was gone. A server that lacks the route answers 404 too, so only a read can tell.
func (c *client) change(ctx context.Context, verb, id string, r platform.Request) (*status, error) {
	r.Effect = platform.Idempotent
	resp, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	var s status
	switch reason := resp.Reason(); {
	case resp.OK() && resp.Decode(&s) && s.ID != "":
		return &s, nil
	case resp.Status == http.StatusForbidden && reason != "" && !strings.Contains(strings.ToLower(reason), "scope"):
		// The token has just been accepted, so this is about the status.
		return nil, platform.Errorf(platform.Invalid, "%s refused to %s the status: %s", c.host, verb, reason)
	case !resp.OK() && !noRoute(resp):
		return nil, c.classify(resp, r.Effect, "write:statuses")
	}
	still, err := c.read(ctx, id)
	switch {
	case resp.OK() && (still != nil || err != nil):
		return nil, c.classify(resp, r.Effect, "write:statuses")
	case still != nil:
		return nil, platform.Errorf(platform.Invalid, "%s cannot %s a status through its API (it answered %d)", c.host, verb, resp.Status).
			WithFix("You can %s it yourself: %s", verb, still.remote().URL)
	}
	return nil, err
}

// noRoute reports whether the answer is one that a server gives to a call that it lacks.
func noRoute(resp *platform.Response) bool {
	return resp.Status == http.StatusNotFound || resp.Status == http.StatusMethodNotAllowed || resp.Status == http.StatusNotImplemented
}
