package threads

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	pageSize = 100
	// launch is the earliest since that Threads accepts, in Unix seconds.
	launch = 1688540400
	// timeLayout is not RFC 3339: its zone has no colon.
	timeLayout = "2006-01-02T15:04:05-0700"
)

type thread struct {
	ID, Text, Timestamp, Permalink string
	Attachment                     string              `json:"link_attachment_url"`
	MediaType                      string              `json:"media_type"`
	RepliedTo                      struct{ ID string } `json:"replied_to"`
}

func (t thread) existing() platform.Existing {
	e := platform.Existing{Remote: platform.Remote{ID: t.ID, URL: t.Permalink}, Links: richtext.Links(t.Text)}
	e.Post.Body, e.Parent = t.Text, t.RepliedTo.ID
	e.Published, _ = time.Parse(timeLayout, t.Timestamp) // An undated post is matched whatever its age.
	if t.Attachment != "" && !richtext.HasLink(e.Links, t.Attachment) {
		e.Links = append(e.Links, t.Attachment)
	}
	return e
}

// An edge is one of the account's two lists.
type edge struct{ path, fields string }

var (
	ownPosts   = edge{"/threads", "id,text,timestamp,permalink,link_attachment_url,media_type"}
	ownReplies = edge{"/replies", "id,text,timestamp,permalink,media_type,replied_to"}
)

// List does without replies if it must, since a token for plain posts may not read them.
func (c *client) List(ctx context.Context, since time.Time) ([]platform.Existing, error) {
	l, err := c.list(ctx, ownPosts, since)
	if err == nil {
		var replies []platform.Existing
		replies, c.repliesUnread = platform.Listed(c.list(ctx, ownReplies, since))
		l.Posts = append(l.Posts, replies...)
	}
	return platform.Listed(l, err)
}

// listFor returns the posts among which the container's would be.
func (c *client) listFor(ctx context.Context, h handle) (platform.Listing, error) {
	if h.Parent == "" {
		return c.list(ctx, ownPosts, h.Created.Add(-lookBack))
	}
	l, err := c.list(ctx, ownReplies, h.Created.Add(-lookBack))
	l.Posts = slices.DeleteFunc(l.Posts, func(e platform.Existing) bool { return e.Parent != "" && e.Parent != h.Parent })
	if denied(err) {
		err = platform.Errorf(platform.Down, "the Threads token needs threads_read_replies to look for a reply").WithCause(err)
	}
	return l, err
}

type page struct {
	Data   []thread
	Paging struct {
		// Next is never followed: it may hold the token.
		Next    string
		Cursors struct{ After string }
	}
}

// list is complete only at the last page: the order of posts is not documented.
func (c *client) list(ctx context.Context, from edge, since time.Time) (platform.Listing, error) {
	l := platform.Listing{Since: since}
	query := url.Values{
		"fields": {from.fields},
		"since":  {strconv.FormatInt(max(since.Unix(), launch), 10)},
		"limit":  {strconv.Itoa(pageSize)},
	}
	for range platform.MostListed / pageSize {
		var p page
		if err := c.get(ctx, c.userPath()+from.path, query, &p); err != nil {
			return l, err
		}
		if p.Data == nil {
			return l, platform.Harmless.Failure("Threads answered without a list of posts")
		}
		after, more := p.Paging.Cursors.After, p.Paging.Next != ""
		repeated := after != "" && after == query.Get("after")
		for _, t := range p.Data {
			if !repeated && t.MediaType != "REPOST_FACADE" {
				l.Posts = append(l.Posts, t.existing())
			}
		}
		if repeated || after == "" || !more && len(p.Data) == 0 {
			l.Complete = !more // More may follow, although there is no way to them.
			break
		}
		query.Set("after", after)
	}
	return l, nil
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
	l, err := c.listFor(ctx, h)
	switch remote, listed := l.Match(a); {
	case listed:
		return platform.Finding{Verdict: platform.Found, Remote: remote, Evidence: "The post is among the account's threads."}, nil
	case state.Status == published && platform.Transient(err):
		return platform.Finding{}, err
	case state.Status == published && !a.Settled:
		// Only the listing has the post's id, which a reply and a deletion need.
		return platform.Finding{Evidence: "The container is PUBLISHED, and the post is not listed yet."}, nil
	case state.Status == published:
		return platform.Finding{Verdict: platform.Found, Evidence: "The container is PUBLISHED, though the post is not listed."}, nil
	case stateErr != nil:
		return platform.Finding{}, stateErr
	case h.Parent != "" && denied(err):
		return platform.Finding{Evidence: "The container is " + state.Status + ", and " + err.Error() + "."}, nil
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
