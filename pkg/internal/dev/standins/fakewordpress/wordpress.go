// Package fakewordpress stands in for a WordPress site without plugins, and its REST API.
package fakewordpress

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// Switches choose among the ways in which sites differ.
type Switches struct {
	// Folder is the path under which the site lives, such as "/blog".
	Folder string
	// PlainPermalinks leaves the API only at ?rest_route=, and posts at ?p=.
	PlainPermalinks bool
	// DropsAuthorization makes every request anonymous, as some hosts do.
	DropsAuthorization bool
	// MaxPerPage, if set, makes pages shorter than was asked.
	MaxPerPage int
	// RefusesAfterSaving answers 400 to a post that it has stored, as for a plugin's field.
	RefusesAfterSaving bool
}

// A Role is what a user may do.
type Role int

// The roles. A user starts as an Author.
const (
	Author Role = iota
	Contributor
	Administrator
)

// Account holds one user's switches.
type Account struct{ Role Role }

type user = standin.User[Account]

// A Server is one site.
type Server struct {
	standin.Host[Switches, Account, article]
	tags    []*tag
	uploads []*Upload
}

// New returns a site with one Author.
func New(c clock.Clock, url string) *Server {
	s := &Server{}
	s.Storage = standin.Storage[article]{
		ID: func(a *article) string { return fmt.Sprint(a.id) }, View: s.view, Seed: s.seed, Edit: s.edit,
		Hidden: func(a *article) bool { return a.status == "trash" }, Delete: (*article).trash,
	}
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Describe: s.describe, CatchUp: s.publishDue,
		Fail:   fail,
		Secret: standin.Secrets("Sand boxW ordP ress %04d %04d"),
	})
	return s
}

// Fields returns the site's address and the user's login name.
func (s *Server) Fields(name string) map[string]string {
	defer s.Enter()()
	return map[string]string{"url": s.home(), "user": s.User(name).Name}
}

func (s *Server) home() string { return s.Base + s.Switches.Folder }

// A handler's user is nil for an anonymous request.
type handler func(*Server, *standin.Request, *user) standin.Answer

var routes = standin.Routes[handler]{
	{Pattern: "GET /wp/v2/users/me", Handle: (*Server).me},
	{Pattern: "GET /wp/v2/posts", Handle: (*Server).list},
	{Pattern: "GET /wp/v2/posts/*", Handle: (*Server).get},
	{Pattern: "POST /wp/v2/posts", Handle: (*Server).create},
	{Pattern: "POST /wp/v2/posts/*", Handle: (*Server).update},
	{Pattern: "DELETE /wp/v2/posts/*", Handle: (*Server).remove},
	{Pattern: "GET /wp/v2/tags", Handle: (*Server).listTags},
	{Pattern: "POST /wp/v2/tags", Handle: (*Server).createTag},
	{Pattern: "GET /wp/v2/media", Handle: (*Server).listUploads},
	{Pattern: "POST /wp/v2/media", Handle: (*Server).upload},
}

// route is empty for a request that does not reach the API.
func (s *Server) route(r *standin.Request) string {
	path, inside := strings.CutPrefix(r.Path, s.Switches.Folder+"/")
	if route, pretty := strings.CutPrefix(path, "wp-json"); inside && pretty && !s.Switches.PlainPermalinks {
		return route
	} else if inside && path == "" {
		return r.Query.Get("rest_route")
	}
	return ""
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	if s.route(r) == "" {
		return s.file(r)
	}
	route, ok := routes.Match(r, s.route(r))
	if !ok {
		return refuse(http.StatusNotFound, "rest_no_route", "No route was found matching the URL and request method.")
	}
	return route.Handle(s, r, s.signedIn(r))
}

func (s *Server) describe(r *standin.Request) standin.Call {
	call := routes.Describe(r, s.route(r))
	if in := (input{}); strings.HasPrefix(call.Op, "POST /wp/v2/posts") && r.Decode(&in) && in.Status.Value == "publish" {
		call.Publishes = len(r.Args) == 0 || s.Record(r.Args[0]) != nil && s.Record(r.Args[0]).status != "publish"
	}
	return call
}

// signedIn takes a wrong password for none, and ignores the spaces in one.
func (s *Server) signedIn(r *standin.Request) *user {
	name, password, _ := (&http.Request{Header: r.Header}).BasicAuth()
	var groups []string
	for bare := strings.ReplaceAll(password, " ", ""); bare != ""; bare = bare[min(4, len(bare)):] {
		groups = append(groups, bare[:min(4, len(bare))])
	}
	if u := s.Holder(strings.Join(groups, " ")); u != nil && strings.EqualFold(u.Name, name) && !s.Switches.DropsAuthorization {
		return u
	}
	return nil
}

func mayPublish(u *user) bool { return u != nil && u.Account.Role != Contributor }

func (s *Server) me(_ *standin.Request, u *user) standin.Answer {
	if u == nil {
		return refuse(http.StatusUnauthorized, "rest_not_logged_in", "You are not currently logged in.")
	}
	type capabilities struct {
		Read       bool `json:"read"`
		Edit       bool `json:"edit_posts"`
		Publish    bool `json:"publish_posts,omitempty"`
		Upload     bool `json:"upload_files,omitempty"`
		Unfiltered bool `json:"unfiltered_html,omitempty"`
	}
	role := u.Account.Role
	return standin.OK(struct {
		ID           int          `json:"id"`
		Username     string       `json:"username"`
		Roles        []string     `json:"roles"`
		Capabilities capabilities `json:"capabilities"`
	}{u.ID, u.Name, []string{[]string{"author", "contributor", "administrator"}[role]}, capabilities{true, true, mayPublish(u), mayPublish(u), role == Administrator}})
}

type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Data    struct {
		Status  int                `json:"status"`
		TermID  int                `json:"term_id,omitempty"`
		Details map[string]problem `json:"details,omitempty"`
	} `json:"data"`
}

func newProblem(status int, code, message string) problem {
	p := problem{Code: code, Message: message}
	p.Data.Status = status
	return p
}

func (p problem) answer() standin.Answer { return standin.JSON(p.Data.Status, p) }

func refuse(status int, code, message string) standin.Answer {
	return newProblem(status, code, message).answer()
}

// forbid has one code for both a stranger and a user whose role falls short.
func forbid(u *user, code string) standin.Answer {
	if u == nil {
		return refuse(http.StatusUnauthorized, code, "Sorry, you are not allowed to do that.")
	}
	return refuse(http.StatusForbidden, code, "Sorry, you are not allowed to do that.")
}

// fail is a page for a 429, which only a host sends.
func fail(status int, wait time.Duration) standin.Answer {
	switch status {
	case http.StatusTooManyRequests:
		return standin.HTML(status).RetryAfter(wait)
	case http.StatusUnauthorized:
		return refuse(status, "rest_not_logged_in", "You are not currently logged in.")
	case http.StatusForbidden:
		return refuse(status, "rest_cannot_edit", "Sorry, you are not allowed to edit this post.")
	case http.StatusBadRequest:
		return refuse(status, "rest_invalid_param", "Invalid parameter(s): content")
	}
	return refuse(status, "internal_server_error", "<p>There has been a critical error on this website.</p>")
}
