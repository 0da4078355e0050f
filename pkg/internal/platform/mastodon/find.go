package mastodon

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// skew is how far from an attempt its post may be dated, by a server whose clock is wrong.
const skew = time.Hour

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	all, err := c.list(ctx, a.Began.Add(-skew))
	l := all
	l.Posts = under(a.Post.Reply.Parent, all.Posts) // The same words elsewhere are another post.
	if remote, ok := l.Match(a); ok {
		return found(remote), nil
	}
	if err != nil {
		return platform.Finding{}, err
	}
	var saved handle
	_ = json.Unmarshal(a.Handle, &saved) // There may be none.
	finding, err := c.findRewritten(ctx, l.Candidates(a), a)
	switch {
	case err != nil || finding.Verdict != platform.Absent:
		return finding, err
	case !l.Complete:
		return platform.Finding{Evidence: fmt.Sprintf("The post is not among the account's latest %d statuses, which do not reach back to the attempt.", len(all.Posts))}, nil
	case saved.Unlistable || c.hides(c.visibility):
		return c.unlistable(), nil
	case !a.Settled:
		return platform.Finding{Evidence: "The post is not among the account's statuses, but the server may still be working on it."}, nil
	}
	absent := platform.Finding{Verdict: platform.Absent, Handle: a.Handle, Evidence: "The post is not among the account's statuses."}
	if a.Post.Reply.Parent != "" {
		return c.findReply(ctx, all, a, absent)
	}
	return absent, nil
}

func found(r platform.Remote) platform.Finding {
	return platform.Finding{Verdict: platform.Found, Remote: r, Evidence: "The post is among the account's statuses."}
}

// hides is true of snac, which lists only what anyone may see, even to its author.
func (c *client) hides(visibility string) bool {
	return c.instance.isSnac() && (visibility == "private" || visibility == "direct")
}

func (c *client) unlistable() platform.Finding {
	return platform.Finding{Evidence: c.host + " lists no private or direct status, so the post cannot be looked for."}
}

// findRewritten looks for a post that is shown otherwise than it was sent. Its
// Absent means only that no candidate is ours, or near enough to be.
func (c *client) findRewritten(ctx context.Context, candidates []platform.Existing, a platform.Attempt) (platform.Finding, error) {
	finding, sent := platform.Finding{Verdict: platform.Absent}, richtext.WordingOf(a.Post.Body)
	for _, e := range candidates {
		near := sent.MayBeShownAs(richtext.WordingOf(e.Post.Body))
		// Each source costs a request, so the unlikely ones are read only for a proof of absence.
		if !near && (!a.Settled || e.Published.After(a.Began.Add(c.Settle+skew))) {
			continue
		}
		source, err := c.source(ctx, e.ID)
		switch {
		case err != nil:
			return platform.Finding{}, err
		case source.Text == "":
		case richtext.SameText(source.Text, a.Post.Body):
			return found(e.Remote), nil
		default:
			near = sent.MayBeEditedTo(richtext.WordingOf(source.Text))
		}
		if near {
			finding = platform.Finding{Evidence: "The status " + cmp.Or(e.URL, e.ID) + " resembles the post, and may be it after a rewrite or an edit."}
		}
	}
	return finding, nil
}

// source returns a status's text as it was sent, or nothing if the server has none.
func (c *client) source(ctx context.Context, id string) (source source, err error) {
	resp, err := c.send(ctx, platform.Get(c.statusURL(id)+"/source", nil))
	if err == nil && !noRoute(resp) && (resp.Status != http.StatusOK || !resp.Decode(&source)) {
		err = c.classify(resp, platform.Harmless, "read:statuses")
	}
	return source, err
}

type source struct {
	Text    string `json:"text"`
	Warning string `json:"spoiler_text"`
}
