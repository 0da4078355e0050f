// Package fakedevto stands in for dev.to's API, which it serves under /api.
package fakedevto

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// Key is the default user's API key.
const Key = "devto1sandbox1key"

// Switches choose among the behaviours that Forem has or has had.
type Switches struct {
	// NoRateLimits lifts every limit on requests, creations and updates.
	NoRateLimits bool
	// RequireDisclosure refuses a new article without ai_disclosure_level.
	RequireDisclosure bool
	// RejectVariables refuses {{ x }} outside code, where it is otherwise printed.
	RejectVariables bool
	// ImageUploads turns on POST /api/images.
	ImageUploads bool
	// PublicCache is how long the CDN repeats a public read: a day at first.
	PublicCache time.Duration
	// MaxPerPage caps a page of a list: 1000 at first.
	MaxPerPage int
	// TagAliases maps a tag to the one that replaces it.
	TagAliases map[string]string
}

// Account holds one user's switches.
type Account struct {
	Suspended bool
	// New accounts, under three days old, may publish far less often.
	New           bool
	Organizations []Organization
}

// An Organization is a team that a user can publish under.
type Organization struct {
	ID   int    `json:"id"`
	Slug string `json:"slug"`
}

type user = standin.User[Account]

// A Server is one Forem.
type Server struct {
	standin.Host[Switches, Account, article]
	lastID int
	cdn    map[string]cached
}

// New returns a Forem with one user.
func New(c clock.Clock, url string) *Server {
	s := &Server{lastID: 1000, cdn: map[string]cached{}}
	s.Switches = Switches{PublicCache: 24 * time.Hour, MaxPerPage: 1000}
	s.Storage = standin.Storage[article]{ID: (*article).key, View: s.view, Seed: s.seed, Edit: s.edit}
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Describe: s.describe, Fail: fail,
		Secret: standin.Secrets("devto%dsandbox%dkey"),
	})
	return s
}

type handler func(*Server, *standin.Request) standin.Answer

var routes = standin.Routes[handler]{
	{Pattern: "POST /api/articles", Handle: signedIn((*Server).create)},
	{Pattern: "PUT /api/articles/*", Handle: signedIn((*Server).update)},
	{Pattern: "GET /api/articles/me", Handle: signedIn((*Server).listOwn)},
	{Pattern: "GET /api/articles/me/*", Handle: signedIn((*Server).listOwn)},
	{Pattern: "GET /api/users/me", Handle: signedIn((*Server).me)},
	{Pattern: "POST /api/images", Handle: signedIn((*Server).upload)},
	{Pattern: "GET /api/articles", Handle: behindCDN((*Server).listPublic)},
	{Pattern: "GET /api/articles/*", Handle: behindCDN((*Server).show)},
	{Pattern: "GET /api/organizations/*", Handle: (*Server).organization},
	{Pattern: "GET /*/*", Handle: (*Server).page},
}

var badBot = standin.Pattern(`^$|urllib|http client|[A-Z][a-z]{3,} [a-z]{4,} [a-z]{4,}`)

func (s *Server) serve(r *standin.Request) standin.Answer {
	if badBot().MatchString(r.Header.Get("User-Agent")) {
		return standin.Text(http.StatusForbidden, "text/plain", "")
	}
	if wait := s.throttle(r); wait > 0 {
		return standin.Text(http.StatusTooManyRequests, "text/plain", "Retry later\n").RetryAfter(wait)
	}
	route, ok := routes.Match(r, r.Path)
	if !ok {
		return standin.HTML(http.StatusNotFound)
	}
	answer := route.Handle(s, r)
	if !strings.Contains(r.Header.Get("Accept"), "application/vnd.forem.api-v1+json") {
		return answer.With("Warning", "299 - This endpoint is part of the V0 (beta) API.")
	}
	return answer
}

func (s *Server) describe(r *standin.Request) standin.Call {
	call := routes.Describe(r, r.Path)
	if !call.Writes {
		return call
	}
	var a article
	if len(r.Args) > 0 {
		if old := s.Record(r.Args[0]); old != nil {
			a = *old
		}
	}
	if in, ok := readInput(r); ok && !a.published {
		call.Publishes = a.apply(in) == nil && a.published
	}
	return call
}

// throttle is the front's limit. It counts by address, and a world has only one.
func (s *Server) throttle(r *standin.Request) time.Duration {
	if s.Switches.NoRateLimits || !strings.HasPrefix(r.Path, "/api/") {
		return 0
	}
	limits := []standin.Limit{{Most: 1, Per: time.Second}}
	if r.Method == http.MethodGet {
		limits = []standin.Limit{{Most: 3, Per: time.Second}, {Most: 30, Per: time.Minute}}
	}
	_, wait := s.Exceeds("", 1, limits...)
	return wait
}

func signedIn(handle func(*Server, *standin.Request, *user) standin.Answer) handler {
	return func(s *Server, r *standin.Request) standin.Answer {
		u := s.Holder(r.Header.Get("Api-Key"))
		if u == nil || u.Account.Suspended {
			return fail(http.StatusUnauthorized, 0)
		}
		return handle(s, r, u)
	}
}

func fail(status int, wait time.Duration) standin.Answer {
	if status == http.StatusTooManyRequests {
		return refuse(status, fmt.Sprintf("Rate limit reached, try again in %d seconds", standin.Seconds(wait))).RetryAfter(wait)
	}
	return refuse(status, strings.ToLower(http.StatusText(status)))
}

func refuse(status int, text string) standin.Answer {
	return standin.JSON(status, struct {
		Error  string `json:"error"`
		Status int    `json:"status"`
	}{text, status})
}
