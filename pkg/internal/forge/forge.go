// Package forge is the repository's side of GitHub's REST API, and of Gitea's and Forgejo's, which
// imitate it: issues, comments, pull requests and permissions. Each request is one that all of them take.
package forge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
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

// transport puts go-github on the program's own HTTP client, for its clock and
// its cap on answers, and retries what cannot make a second issue or comment.
type transport struct{ Options }

// longestWait is the most of a rate limit that is sat out.
const longestWait = time.Minute

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	r := platform.Request{Method: req.Method, URL: req.URL.String(), Header: req.Header.Clone()}
	if r.Method == http.MethodPost {
		r.Effect = platform.Once
	}
	if t.Token != "" {
		r.Header.Set("Authorization", "Bearer "+t.Token)
	}
	if req.Body != nil {
		defer req.Body.Close()
		var err error
		if r.Body, err = io.ReadAll(req.Body); err != nil {
			return nil, err
		}
	}
	resp, err := t.HTTP.Do(req.Context(), r)
	for _, delay := range t.RetryDelays {
		wait, again := t.wait(r, resp, err)
		if !again || t.HTTP.Clock.Sleep(req.Context(), cmp.Or(wait, delay)) != nil {
			break
		}
		resp, err = t.HTTP.Do(req.Context(), r)
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: resp.Status, Header: resp.Header, Body: io.NopCloser(bytes.NewReader(resp.Body)), Request: req}, nil
}

// wait reports whether r may be sent again, and after how long if GitHub says.
func (t transport) wait(r platform.Request, resp *platform.Response, err error) (wait time.Duration, again bool) {
	if err != nil {
		return 0, platform.AsError(err).Repeatable
	}
	wait = resp.RetryAfter(t.HTTP.Clock.Now())
	limited := wait > 0 && (resp.Status == http.StatusForbidden || resp.Status == http.StatusTooManyRequests)
	down := resp.Status >= http.StatusInternalServerError && r.Effect != platform.Once
	return wait, (limited || down) && wait <= longestWait
}

// An Error is an answer from the forge that is not a success. A rate limit has the
// status 429 even if it came as a 403, which otherwise means a missing permission.
type Error struct {
	Server  string
	Status  int
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s answered %d: %s", e.Server, e.Status, e.Message)
}

// Status returns the HTTP status behind err, or 0.
func Status(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// HasStatus reports whether one of the statuses is behind err.
func HasStatus(err error, statuses ...int) bool { return slices.Contains(statuses, Status(err)) }

// Passing reports whether err is an outage or a rate limit, as opposed to a refusal or none.
func Passing(err error) bool {
	return err != nil && (HasStatus(err, 0, http.StatusTooManyRequests) || Status(err) >= http.StatusInternalServerError)
}

// tidy replaces go-github's error, which quotes the request, with the forge's words.
func (c *Client) tidy(err error) error {
	if fault, ok := errors.AsType[*platform.Error](err); ok {
		return errors.New(fault.Message)
	}
	if e, ok := errors.AsType[*github.RateLimitError](err); ok {
		return &Error{c.server, http.StatusTooManyRequests, e.Message}
	}
	if e, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		return &Error{c.server, http.StatusTooManyRequests, e.Message}
	}
	e, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok {
		return err
	}
	message := e.Message
	for _, detail := range e.Errors {
		message += " " + detail.Message
	}
	if message == "" {
		message = http.StatusText(e.Response.StatusCode)
	}
	return &Error{c.server, e.Response.StatusCode, strings.TrimSpace(message)}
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
