// Package forge is the repository's side of GitHub's REST API, and of Gitea's and Forgejo's, which
// imitate it: issues, comments, pull requests and permissions. Each request is one that all of them take.
package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

// A Client is one repository.
type Client struct {
	api               *github.Client
	repository, owner string
	// server is what errors call the forge.
	server    string
	anonymous bool
	scrubber  *secret.Scrubber
	// known are the insiders, once they have been asked for.
	known atomic.Pointer[[]userJSON]
}

// Options say how to reach a repository.
type Options struct {
	APIURL, Token string
	// Repository is "owner/name".
	Repository  string
	HTTP        *platform.HTTP
	RetryDelays []time.Duration
	Scrubber    *secret.Scrubber
}

// New returns a client, and makes no request.
func New(o Options) (*Client, error) {
	address, err := platform.APIAddress(o.APIURL)
	if err != nil {
		return nil, fmt.Errorf("the forge's API address: %w", err)
	}
	api := github.NewClient(&http.Client{
		Transport:     transport{o},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	if api.BaseURL, err = url.Parse(address + "/"); err != nil {
		return nil, err
	}
	c := &Client{api: api, repository: o.Repository, server: "GitHub", anonymous: o.Token == "", scrubber: o.Scrubber}
	if c.owner, _, _ = strings.Cut(o.Repository, "/"); IsGitea(address) {
		c.server = api.BaseURL.Host
	}
	return c, nil
}

// IsGitea reports whether an API's address is Gitea's or Forgejo's.
func IsGitea(api string) bool { return strings.HasSuffix(api, "/api/v1") }

// Anonymous reports that the client has no token, and so can only read.
func (c *Client) Anonymous() bool { return c.anonymous }

// request decodes into a type of the caller's, since go-github's own do not fit all of Gitea's answers.
func (c *Client) request(ctx context.Context, method, path string, body, answer any) (*github.Response, error) {
	req, err := c.api.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	resp, err := c.api.Do(ctx, req, answer)
	return resp, c.tidy(err)
}

// do makes a request to a path below the repository's.
func (c *Client) do(ctx context.Context, method, path string, body, answer any) error {
	_, err := c.request(ctx, method, c.below(path), body, answer)
	return err
}

func (c *Client) below(path string) string {
	return strings.TrimSuffix("repos/"+c.repository+"/"+path, "/")
}

func (c *Client) scrub(text string) *string { return new(c.scrubber.Scrub(text)) }

// maxListed keeps a search within reason in a repository with thousands of issues.
const maxListed = 1000

// list gathers the pages of a list, until it has enough entries.
func list[T any](ctx context.Context, c *Client, path string, query url.Values, enough int) (all []T, _ error) {
	query.Set("per_page", "100")
	query.Set("limit", "50") // Gitea's name for it, and its most.
	for page := 1; len(all) < enough; page++ {
		query.Set("page", strconv.Itoa(page))
		var entries []T
		resp, err := c.request(ctx, http.MethodGet, c.below(path)+"?"+query.Encode(), nil, &entries)
		if err != nil {
			return nil, err
		}
		if all = append(all, entries...); resp.NextPage == 0 || len(entries) == 0 {
			break
		}
	}
	return all, nil
}

// Repository is what the forge says about the repository.
type Repository struct {
	Private, HasIssues bool
	DefaultBranch      string
}

// Repository describes the repository.
func (c *Client) Repository(ctx context.Context) (Repository, error) {
	var r struct {
		runner.Repository
		HasIssues bool `json:"has_issues"`
	}
	err := c.do(ctx, http.MethodGet, "", nil, &r)
	return Repository{Private: r.Hidden(), HasIssues: r.HasIssues, DefaultBranch: r.DefaultBranch}, err
}

// Protected reports whether rules guard the branch against pushes.
func (c *Client) Protected(ctx context.Context, branch string) (bool, error) {
	var b struct {
		Protected bool `json:"protected"`
	}
	err := c.do(ctx, http.MethodGet, "branches/"+url.PathEscape(branch), nil, &b)
	return b.Protected, err
}
