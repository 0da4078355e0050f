package forge

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

// An Issue is an issue that is not a pull request.
type Issue struct {
	Number      int
	Title, Body string
	Open        bool
	URL         string
}

func toIssue(i *github.Issue) Issue {
	return Issue{Number: i.GetNumber(), Title: i.GetTitle(), Body: i.GetBody(), Open: i.GetState() == "open", URL: i.GetHTMLURL()}
}

// trusted reports whether a token of ours could have written something. Anyone
// can copy a marker into an issue or a comment.
func trusted(author *github.User, association string) bool {
	return author.GetType() == "Bot" || strings.HasSuffix(author.GetLogin(), "[bot]") ||
		slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, association)
}

// Issue returns the issue with that number.
func (c *Client) Issue(ctx context.Context, number int) (Issue, error) {
	issue, _, err := c.api.Issues.Get(ctx, c.owner, c.name, number)
	return toIssue(issue), tidy(err)
}

// A Search says where to look for an issue of ours.
type Search struct {
	Marker string
	// OpenOnly looks at the newest open issues alone, in one request.
	OpenOnly bool
}

// FindIssue returns our oldest issue whose body has the marker; Number is 0 if
// there is none. It lists, because GitHub's search lags.
func (c *Client) FindIssue(ctx context.Context, s Search) (Issue, error) {
	options, pages := &github.IssueListByRepoOptions{State: "all"}, maxPages
	if s.OpenOnly {
		options.State, pages = "open", 1
	}
	issues, err := collect(pages, func(page github.ListOptions) ([]*github.Issue, *github.Response, error) {
		options.ListOptions = page
		return c.api.Issues.ListByRepo(ctx, c.owner, c.name, options)
	})
	var found Issue
	for _, i := range issues {
		ours := trusted(i.User, i.GetAuthorAssociation())
		if ours && !i.IsPullRequest() && strings.Contains(i.GetBody(), s.Marker) && (found.Number == 0 || i.GetNumber() < found.Number) {
			found = toIssue(i)
		}
	}
	return found, err
}

// CreateIssue opens an issue.
func (c *Client) CreateIssue(ctx context.Context, title, body, label string) (Issue, error) {
	issue, _, err := c.api.Issues.Create(ctx, c.owner, c.name, &github.IssueRequest{
		Title: &title, Body: github.String(c.scrubber.Scrub(body)), Labels: &[]string{label},
	})
	return toIssue(issue), tidy(err)
}

// EditIssue sets an issue's body and state. Its title is the user's to change.
func (c *Client) EditIssue(ctx context.Context, number int, body string, open bool) error {
	state := "closed"
	if open {
		state = "open"
	}
	_, _, err := c.api.Issues.Edit(ctx, c.owner, c.name, number, &github.IssueRequest{Body: github.String(c.scrubber.Scrub(body)), State: &state})
	return tidy(err)
}

// A Comment is on an issue or a pull request.
type Comment struct {
	ID   int64
	Body string
}

// FindComment returns our comment that has the marker; ID is 0 if there is none.
func (c *Client) FindComment(ctx context.Context, number int, marker string) (Comment, error) {
	comments, err := collect(maxPages, func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.name, number, &github.IssueListCommentsOptions{ListOptions: page})
	})
	for _, comment := range comments {
		// At the start, since a reply that quotes ours has the marker too.
		if trusted(comment.User, comment.GetAuthorAssociation()) && strings.HasPrefix(comment.GetBody(), marker) {
			return Comment{comment.GetID(), comment.GetBody()}, nil
		}
	}
	return Comment{}, err
}

// AddComment comments on an issue or a pull request.
func (c *Client) AddComment(ctx context.Context, number int, body string) error {
	_, _, err := c.api.Issues.CreateComment(ctx, c.owner, c.name, number, &github.IssueComment{Body: github.String(c.scrubber.Scrub(body))})
	return tidy(err)
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := c.api.Issues.EditComment(ctx, c.owner, c.name, id, &github.IssueComment{Body: github.String(c.scrubber.Scrub(body))})
	return tidy(err)
}

// A Pull is a pull request between two branches of the repository.
type Pull struct {
	Number      int
	URL         string
	Head, Base  string
	Title, Body string
}

// FindPull returns the open pull request from a branch; Number is 0 if there is none.
func (c *Client) FindPull(ctx context.Context, head string) (Pull, error) {
	pulls, _, err := c.api.PullRequests.List(ctx, c.owner, c.name, &github.PullRequestListOptions{State: "open", Head: c.owner + ":" + head})
	for _, p := range pulls {
		if p.GetHead().GetRef() == head {
			return Pull{Number: p.GetNumber(), URL: p.GetHTMLURL()}, nil
		}
	}
	return Pull{}, tidy(err)
}

// OpenPull opens p, and returns it with its number and address.
func (c *Client) OpenPull(ctx context.Context, p Pull) (Pull, error) {
	p.Body = c.scrubber.Scrub(p.Body)
	made, _, err := c.api.PullRequests.Create(ctx, c.owner, c.name, &github.NewPullRequest{Title: &p.Title, Body: &p.Body, Head: &p.Head, Base: &p.Base})
	p.Number, p.URL = made.GetNumber(), made.GetHTMLURL()
	return p, tidy(err)
}

// ClosePull closes a pull request without merging it.
func (c *Client) ClosePull(ctx context.Context, number int) error {
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.name, number, &github.PullRequest{State: github.String("closed")})
	return tidy(err)
}

// ChangedFiles returns the paths that a pull request adds or changes.
func (c *Client) ChangedFiles(ctx context.Context, number int) ([]string, error) {
	const githubsLimit = 30 // pages
	files, err := collect(githubsLimit, func(page github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.name, number, &page)
	})
	paths := []string{}
	for _, file := range files {
		if file.GetStatus() != "removed" {
			paths = append(paths, file.GetFilename())
		}
	}
	return paths, err
}
