package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v62/github"
)

// A Pull is a pull request between two branches of the repository.
type Pull struct {
	Number      int
	URL         string
	Head, Base  string
	Title, Body string
}

type pullJSON struct {
	Number int        `json:"number"`
	URL    string     `json:"html_url"`
	Head   branchJSON `json:"head"`
	Base   branchJSON `json:"base"`
}

type branchJSON struct {
	Ref        string `json:"ref"`
	Repository struct {
		Name string `json:"full_name"`
	} `json:"repo"`
}

// FindPull returns the open pull request from a branch; Number is 0 if there is none.
func (c *Client) FindPull(ctx context.Context, head string) (Pull, error) {
	// Gitea ignores head, and so lists a fork's branch of the same name too.
	pulls, err := list[pullJSON](ctx, c, "pulls", url.Values{"state": {"open"}, "head": {c.owner + ":" + head}}, maxListed)
	for _, p := range pulls {
		from := p.Head.Repository
		if p.Head.Ref == head && (from == p.Base.Repository || strings.EqualFold(from.Name, c.repository)) {
			return Pull{Number: p.Number, URL: p.URL}, nil
		}
	}
	return Pull{}, err
}

// OpenPull opens p, and returns it with its number and address.
func (c *Client) OpenPull(ctx context.Context, p Pull) (Pull, error) {
	var made pullJSON
	err := c.do(ctx, http.MethodPost, "pulls", github.NewPullRequest{Title: &p.Title, Body: c.scrub(p.Body), Head: &p.Head, Base: &p.Base}, &made)
	p.Number, p.URL = made.Number, made.URL
	return p, err
}

// ClosePull closes a pull request without merging it.
func (c *Client) ClosePull(ctx context.Context, number int) error {
	return c.do(ctx, http.MethodPatch, fmt.Sprint("pulls/", number), github.IssueRequest{State: new("closed")}, nil)
}

// ChangedFiles returns the paths that a pull request adds or changes.
func (c *Client) ChangedFiles(ctx context.Context, number int) ([]string, error) {
	const githubsLimit = 3000
	files, err := list[github.CommitFile](ctx, c, fmt.Sprintf("pulls/%d/files", number), url.Values{}, githubsLimit)
	paths := []string{}
	for _, file := range files {
		if status := file.GetStatus(); status != "removed" && status != "deleted" {
			paths = append(paths, file.GetFilename())
		}
	}
	return paths, err
}
