package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v62/github"
)

// An Issue is an issue that is not a pull request.
type Issue struct {
	Number       int
	Title, Body  string
	Open, Locked bool
	URL          string
}

type issueJSON struct {
	byline
	Number   int       `json:"number"`
	Title    string    `json:"title"`
	Body     string    `json:"body"`
	State    string    `json:"state"`
	URL      string    `json:"html_url"`
	Locked   bool      `json:"locked"`
	IsLocked bool      `json:"is_locked"` // Gitea's name for it
	Pull     *struct{} `json:"pull_request"`
}

func (i issueJSON) issue() Issue {
	return Issue{Number: i.Number, Title: i.Title, Body: i.Body, Open: i.State == "open", Locked: i.Locked || i.IsLocked, URL: i.URL}
}

// Issue returns our issue with that number. Number is 0 if it has been deleted or
// transferred or, as when a repository has changed forge, is someone else's.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	var i issueJSON
	err := c.do(ctx, http.MethodGet, fmt.Sprint("issues/", number), nil, &i)
	if HasStatus(err, http.StatusMovedPermanently, http.StatusNotFound, http.StatusGone) {
		return Issue{}, nil
	} else if err != nil || i.Pull != nil {
		return Issue{}, err
	}
	if ours, err := c.trusts(ctx, i.byline); !ours {
		return Issue{}, err
	}
	return i.issue(), nil
}

// A Search says where to look for an issue of ours.
type Search struct {
	Marker string
	// OpenOnly looks at the newest open issues alone, in one request.
	OpenOnly bool
}

// FindIssue returns our oldest issue whose body has the marker, but passes over a locked one for
// any that came after it. Number is 0 if there is none. It lists, because GitHub's search lags.
func (c *Client) FindIssue(ctx context.Context, s Search) (found Issue, err error) {
	state, enough := "all", maxListed
	if s.OpenOnly {
		state, enough = "open", 1
	}
	issues, err := list[issueJSON](ctx, c, "issues", url.Values{"state": {state}}, enough)
	for _, i := range issues { // The newest come first.
		if i.Pull != nil || !strings.Contains(i.Body, s.Marker) || found.Number != 0 && i.issue().Locked {
			continue
		}
		if ours, err := c.trusts(ctx, i.byline); err != nil {
			return Issue{}, err
		} else if ours {
			found = i.issue()
		}
	}
	return found, err
}

// CreateIssue opens an issue, with the label if the forge takes one by name. Gitea does not.
func (c *Client) CreateIssue(ctx context.Context, title, body, label string) (Issue, error) {
	var made issueJSON
	request := github.IssueRequest{Title: &title, Body: c.scrub(body), Labels: &[]string{label}}
	err := c.do(ctx, http.MethodPost, "issues", request, &made)
	if HasStatus(err, http.StatusUnprocessableEntity) {
		request.Labels = nil
		err = c.do(ctx, http.MethodPost, "issues", request, &made)
	}
	return made.issue(), err
}

// EditIssue sets an issue's body and state. Its title is the user's to change.
func (c *Client) EditIssue(ctx context.Context, number int, body string, open bool) error {
	state := "closed"
	if open {
		state = "open"
	}
	return c.do(ctx, http.MethodPatch, fmt.Sprint("issues/", number), github.IssueRequest{Body: c.scrub(body), State: &state}, nil)
}

// Unlock lets an issue take comments again.
func (c *Client) Unlock(ctx context.Context, number int) error {
	return c.do(ctx, http.MethodDelete, fmt.Sprintf("issues/%d/lock", number), nil, nil)
}

// A Comment is on an issue or a pull request.
type Comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
}

// FindComment returns our comment that has the marker; ID is 0 if there is none.
func (c *Client) FindComment(ctx context.Context, number int, marker string) (Comment, error) {
	type commentJSON struct {
		byline
		Comment
	}
	comments, err := list[commentJSON](ctx, c, fmt.Sprintf("issues/%d/comments", number), url.Values{}, maxListed)
	for _, comment := range comments {
		// At the start, since a reply that quotes ours has the marker too.
		if !strings.HasPrefix(comment.Body, marker) {
			continue
		}
		if ours, err := c.trusts(ctx, comment.byline); err != nil {
			return Comment{}, err
		} else if ours {
			return comment.Comment, nil
		}
	}
	return Comment{}, err
}

// AddComment comments on an issue or a pull request.
func (c *Client) AddComment(ctx context.Context, number int, body string) error {
	return c.do(ctx, http.MethodPost, fmt.Sprintf("issues/%d/comments", number), github.IssueComment{Body: c.scrub(body)}, nil)
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	return c.do(ctx, http.MethodPatch, fmt.Sprint("issues/comments/", id), github.IssueComment{Body: c.scrub(body)}, nil)
}
