// Package fakemastodon stands in for a Mastodon server, or one that speaks its API.
package fakemastodon

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// Token is the default user's access token.
const Token = "mastodon1sandbox1token"

// Software decides how a server counts a post's length, and what else is peculiar to it.
type Software int

// The servers.
const (
	Mastodon   Software = iota // 500 graphemes, of which a URL is 23
	GoToSocial                 // 5,000 code points; excess is a 400
	Pleroma                    // 5,000 graphemes, given only as v1's max_toot_chars
	// Snac takes 100,000 characters and always rewrites them. It ignores keys and
	// paging, lists no private status, and refuses a token without a word. It deletes
	// nothing, edits only text, and posts a reply whose parent is missing.
	Snac
)

// A KeyMode is a way of treating Idempotency-Key. Two requests are concurrent
// when one arrives before the other, which is late, has taken effect.
type KeyMode int

// The modes.
const (
	KeysHonoured KeyMode = iota // a repeat gets the same status; a concurrent one 503
	KeysRacy                    // up to 4.5: concurrent requests both post
	KeysBroken                  // 4.6.0 to 4.6.5: a repeat gets 500; a concurrent one 503
	KeysIgnored                 // GoToSocial
	KeysReplayed                // Pleroma: any answer is replayed for 6 hours, to any account
)

// Switches choose among the behaviours of Mastodon and its kin.
type Switches struct {
	Software Software
	Keys     KeyMode
	Rewrites Rewriting
	// NoSource answers 404 for a status's source.
	NoSource bool
	// MaxCharacters overrides the software's limit.
	MaxCharacters int
	// NoV2Instance answers 404 for /api/v2/instance.
	NoV2Instance bool
	// ShortPages, if set, is the most on a page, though more pages follow.
	ShortPages int
	// SpamFilter answers a post with 200 and an id, and saves nothing.
	SpamFilter bool
	// NoEdits lacks the route for an edit, as Mastodon did before 3.5.
	NoEdits bool
	// MaxImageBytes overrides the limit of 16 MiB.
	MaxImageBytes int
	// Processing is how long an upload takes to become ready, as an animated GIF does.
	Processing time.Duration
}

// Account holds one user's switches.
type Account struct {
	// Scopes are the token's; nil means PlainScopes and write:media.
	Scopes   []string
	Disabled bool
	// AppOnly makes the token an application's, with no user behind it.
	AppOnly bool
	// Silenced turns public posts into unlisted ones.
	Silenced bool
}

// PlainScopes are enough for posts without pictures.
var PlainScopes = []string{"profile", "read:statuses", "write:statuses"}

type user = standin.User[Account]

// A Server is one instance.
type Server struct {
	standin.Host[Switches, Account, status]
	keys  []*key
	media []*attachment
}

// New returns a current Mastodon with one user.
func New(c clock.Clock, url string) *Server {
	s := &Server{}
	s.Storage = standin.Storage[status]{ID: (*status).key, View: s.view, Seed: s.seed, Edit: editByHand, Hidden: (*status).isBoost, Delete: s.dropWithBoosts}
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Describe: describe, Fail: s.fail,
		Secret: standin.Secrets("mastodon%dsandbox%dtoken"),
	})
	return s
}

type endpoint struct {
	// serve gets a nil user from an anonymous reader.
	serve  func(*Server, *standin.Request, *user) standin.Answer
	scopes string // any one will do
	open   bool
}

var routes = standin.Routes[endpoint]{
	{Pattern: "POST /api/v1/statuses", Handle: endpoint{(*Server).post, "write:statuses write", false}},
	{Pattern: "PUT /api/v1/statuses/*", Handle: endpoint{(*Server).update, "write:statuses write", false}},
	{Pattern: "DELETE /api/v1/statuses/*", Handle: endpoint{(*Server).remove, "write:statuses write", false}},
	{Pattern: "POST /api/v2/media", Handle: endpoint{(*Server).upload, "write:media write", false}},
	{Pattern: "GET /api/v1/media/*", Handle: endpoint{(*Server).showMedia, "write:media write", false}},
	{Pattern: "GET /api/v1/accounts/verify_credentials", Handle: endpoint{(*Server).verify, "profile read:accounts read", false}},
	{Pattern: "GET /api/v1/accounts/*/statuses", Handle: endpoint{(*Server).list, "read:statuses read", true}},
	{Pattern: "GET /api/v1/statuses/*", Handle: endpoint{(*Server).show, "read:statuses read", true}},
	{Pattern: "GET /api/v1/statuses/*/source", Handle: endpoint{(*Server).source, "read:statuses read", false}},
	{Pattern: "GET /api/v1/instance", Handle: endpoint{serve: (*Server).instance}},
	{Pattern: "GET /api/v2/instance", Handle: endpoint{serve: (*Server).instance}},
}

func describe(r *standin.Request) standin.Call {
	call := routes.Describe(r, r.Path)
	call.Publishes = call.Op == "POST /api/v1/statuses"
	return call
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	route, ok := routes.Match(r, r.Path)
	e, token := route.Handle, s.Credential(r.Bearer())
	switch {
	case !ok:
		return standin.HTML(http.StatusNotFound)
	case e.scopes == "", e.open && r.Bearer() == "":
		return e.serve(s, r, nil)
	case s.Switches.Software == Snac && !token.Live():
		return refuseSilently(r)
	case token != nil && token.Revoked:
		return refuse(http.StatusUnauthorized, "The access token was revoked")
	case !token.Live():
		return s.fail(http.StatusUnauthorized, 0)
	case !token.User.Account.allows(e.scopes):
		return refuse(http.StatusForbidden, "This action is outside the authorized scopes")
	case token.User.Account.Disabled:
		return refuse(http.StatusForbidden, "Your login is currently disabled")
	case token.User.Account.AppOnly:
		return refuse(http.StatusUnprocessableEntity, "This method requires an authenticated user")
	}
	left, wait := s.Take(standin.Limit{Most: 300, Per: 5 * time.Minute}, token.Secret, 1)
	if left < 0 {
		return s.fail(http.StatusTooManyRequests, wait)
	}
	return s.withLimits(e.serve(s, r, token.User), left, wait)
}

func refuseSilently(r *standin.Request) standin.Answer {
	if strings.HasSuffix(r.Path, "/verify_credentials") {
		return standin.Text(http.StatusUnprocessableEntity, "text/html", "")
	}
	return standin.Text(http.StatusUnauthorized, "text/html", "")
}

func (a Account) allows(anyOf string) bool {
	held := a.Scopes
	if held == nil {
		held = append([]string{"write:media"}, PlainScopes...)
	}
	return slices.ContainsFunc(strings.Fields(anyOf), func(scope string) bool { return slices.Contains(held, scope) })
}

// withLimits gives the reset as a time. Mastodon sends no Retry-After.
func (s *Server) withLimits(a standin.Answer, left int, wait time.Duration) standin.Answer {
	if a.Header.Get("X-RateLimit-Limit") != "" {
		return a
	}
	return a.With("X-RateLimit-Limit", "300").With("X-RateLimit-Remaining", strconv.Itoa(left)).
		With("X-RateLimit-Reset", s.Now.Add(wait).UTC().Format("2006-01-02T15:04:05.000000Z"))
}

func (s *Server) fail(status int, wait time.Duration) standin.Answer {
	switch status {
	case http.StatusTooManyRequests:
		return s.withLimits(refuse(status, "Too many requests"), 0, wait)
	case http.StatusUnauthorized:
		return refuse(status, "The access token is invalid")
	case http.StatusNotFound:
		return refuse(status, "Record not found")
	}
	return refuse(status, http.StatusText(status))
}

func refuse(status int, text string) standin.Answer {
	return standin.JSON(status, struct {
		Error string `json:"error"`
	}{text})
}
