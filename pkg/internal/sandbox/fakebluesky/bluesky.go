// Package fakebluesky stands in for Bluesky's entryway and the server behind it
// that holds accounts. A user's handle is their name followed by ".bsky.test",
// and their secret is an app password.
package fakebluesky

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// The default user's identity and app password.
const (
	Handle      = "writer.bsky.test"
	DID         = "did:plc:sandboxaaaaaaaaaaaaaaaab"
	AppPassword = "sand-boxx-aaab-aaab"
)

// Switches choose among the behaviours of Bluesky's servers.
type Switches struct {
	// NoRateLimits lifts the limits on sign-ins and writes.
	NoRateLimits bool
	// NoDIDDoc leaves the account's own server unnamed in a session.
	NoDIDDoc bool
}

// Account holds one user's switches.
type Account struct{ Deactivated, TakenDown bool }

type user = standin.User[Account]

// A Server is Bluesky.
type Server struct {
	standin.Host[Switches, Account, record]
	tokens []*token
	blobs  []*blob

	removedDocuments []standin.Removal
}

// New returns a Bluesky with one user.
func New(c clock.Clock, url string) *Server {
	s := &Server{}
	s.Storage = standin.Storage[record]{ID: (*record).uri, View: s.view, Seed: s.seed, Hidden: (*record).notAPost}
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Describe: describe, Fail: s.fail,
		Secret: func(user, n int) string {
			return "sand-boxx-" + spell(uint64(user), 4, base32Letters) + "-" + spell(uint64(n), 4, base32Letters)
		},
	})
	return s
}

type handler func(*Server, *standin.Request) standin.Answer

var routes = standin.Routes[handler]{
	{Pattern: "POST server.createSession", Handle: (*Server).createSession},
	{Pattern: "POST server.refreshSession", Handle: (*Server).refreshSession},
	{Pattern: "GET server.getSession", Handle: signedIn((*Server).getSession)},
	{Pattern: "GET identity.resolveHandle", Handle: (*Server).resolveHandle},
	{Pattern: "GET repo.getRecord", Handle: inRepo((*Server).getRecord)},
	{Pattern: "GET repo.listRecords", Handle: inRepo((*Server).listRecords)},
	{Pattern: "POST repo.createRecord", Handle: writing(3, (*Server).createRecord)},
	{Pattern: "POST repo.putRecord", Handle: writing(2, (*Server).putRecord)},
	{Pattern: "POST repo.deleteRecord", Handle: writing(1, (*Server).deleteRecord)},
	{Pattern: "POST repo.uploadBlob", Handle: signedIn((*Server).uploadBlob)},
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	name, ok := strings.CutPrefix(r.Path, "/xrpc/com.atproto.")
	if !ok {
		return standin.HTML(http.StatusNotFound)
	}
	if route, ok := routes.Match(r, name); ok {
		return route.Handle(s, r)
	}
	return refuse(http.StatusNotImplemented, "MethodNotImplemented", "Method Not Implemented")
}

func describe(r *standin.Request) standin.Call {
	op := strings.TrimPrefix(path.Ext(r.Path), ".")
	return standin.Call{
		Op:        op,
		Writes:    r.Method == http.MethodPost && strings.Contains(r.Path, ".repo."),
		Publishes: (op == "createRecord" || op == "putRecord") && slices.Contains([]string{postCollection, documentCollection}, r.Params().Get("collection")),
	}
}

const handleSuffix = ".bsky.test"

// Fields adds the user's handle to the address.
func (s *Server) Fields(name string) map[string]string {
	fields := s.Host.Fields(name)
	fields["handle"] = cmp.Or(name, standin.DefaultUser) + handleSuffix
	return fields
}

func handle(u *user) string { return u.Name + handleSuffix }

func did(u *user) string { return "did:plc:sandbox" + spell(uint64(u.ID), 17, base32Letters) }

// identify finds a user by handle or DID.
func (s *Server) identify(id string) *user {
	return standin.Find(s.Users, func(u *user) bool { return strings.EqualFold(id, handle(u)) || id == did(u) })
}

func (s *Server) resolveHandle(r *standin.Request) standin.Answer {
	u := s.identify(r.Query.Get("handle"))
	if u == nil {
		return refuse(http.StatusBadRequest, "HandleNotFound", "Unable to resolve handle")
	}
	return standin.OK(struct {
		DID string `json:"did"`
	}{did(u)})
}

// spend takes points from each limit, and refuses if one has run out.
func (s *Server) spend(key string, points int, limits ...standin.Limit) (refusal standin.Answer, ok bool) {
	if limit, wait := s.Exceeds(key, points, limits...); wait > 0 && !s.Switches.NoRateLimits {
		return s.tooMany(limit, wait), false
	}
	return refusal, true
}

func (s *Server) tooMany(limit standin.Limit, wait time.Duration) standin.Answer {
	return refuse(http.StatusTooManyRequests, "RateLimitExceeded", "Rate Limit Exceeded").RetryAfter(wait).
		With("RateLimit-Limit", strconv.Itoa(limit.Most)).
		With("RateLimit-Remaining", "0").
		With("RateLimit-Policy", fmt.Sprintf("%d;w=%d", limit.Most, standin.Seconds(limit.Per))).
		With("RateLimit-Reset", strconv.FormatInt(s.Now.Add(wait).Unix(), 10))
}

func (s *Server) fail(status int, wait time.Duration) standin.Answer {
	switch status {
	case http.StatusTooManyRequests:
		return s.tooMany(standin.Limit{Most: 3000, Per: 5 * time.Minute}, wait)
	case http.StatusBadRequest:
		return invalid("Invalid Request")
	case http.StatusUnauthorized:
		return refuse(status, "AuthenticationRequired", "Authentication Required")
	}
	return refuse(status, strings.ReplaceAll(http.StatusText(status), " ", ""), http.StatusText(status))
}

func invalid(message string) standin.Answer {
	return refuse(http.StatusBadRequest, "InvalidRequest", message)
}

func refuse(status int, name, message string) standin.Answer {
	return standin.JSON(status, struct {
		Error   string `json:"error"`
		Message string `json:"message"`
	}{name, message})
}

const (
	accessLife  = 2 * time.Hour
	refreshLife = 90 * 24 * time.Hour
	// refreshGrace is how long a used refresh token still yields its successor.
	refreshGrace = 2 * time.Hour
)

type token struct {
	value     string
	refresh   bool
	password  *standin.Credential[Account]
	expires   time.Time
	successor *token
}

// ExpireAccess ends the life of the access tokens that the user holds.
func (s *Server) ExpireAccess(name string) { s.expire(name, false) }

// ExpireRefresh ends the life of the refresh tokens that the user holds.
// Revoke kills them too, with the app password, but spares access tokens.
func (s *Server) ExpireRefresh(name string) { s.expire(name, true) }

func (s *Server) expire(name string, refresh bool) {
	defer s.Enter()()
	for _, t := range s.tokens {
		if t.refresh == refresh && t.password.User == s.User(name) {
			t.expires = s.Now
		}
	}
}

// Tokens lists every session token issued so far, for tests that look for leaks.
func (s *Server) Tokens() []string {
	defer s.Enter()()
	return standin.Map(s.tokens, func(t *token) string { return t.value })
}

func (s *Server) mint(password *standin.Credential[Account], refresh bool) *token {
	kind, life := "access", accessLife
	if refresh {
		kind, life = "refresh", refreshLife
	}
	t := &token{value: fmt.Sprintf("eyJsandbox.%s%d.opaque", kind, len(s.tokens)), refresh: refresh, password: password, expires: s.Now.Add(life)}
	s.tokens = append(s.tokens, t)
	return t
}

// bearer returns the request's token, or nil and the reason.
func (s *Server) bearer(r *standin.Request, refresh bool) (*token, standin.Answer) {
	value := r.Bearer()
	t := standin.Find(s.tokens, func(t *token) bool { return t.value == value && t.refresh == refresh })
	switch {
	case value == "":
		return nil, refuse(http.StatusUnauthorized, "AuthMissing", "Authentication Required")
	case t == nil:
		return nil, refuse(http.StatusBadRequest, "InvalidToken", "Token could not be verified")
	case !s.Now.Before(t.expires):
		return nil, refuse(http.StatusBadRequest, "ExpiredToken", "Token has expired")
	case refresh && !t.password.Live():
		return nil, refuse(http.StatusBadRequest, "ExpiredToken", "Token has been revoked")
	case t.password.User.Account.TakenDown:
		return nil, takenDown()
	}
	return t, standin.Answer{}
}

func takenDown() standin.Answer {
	return refuse(http.StatusUnauthorized, "AccountTakedown", "Account has been taken down")
}

func signedIn(handle func(*Server, *standin.Request, *user) standin.Answer) handler {
	return func(s *Server, r *standin.Request) standin.Answer {
		t, refusal := s.bearer(r, false)
		if t == nil {
			return refusal
		}
		return handle(s, r, t.password.User)
	}
}

func (s *Server) createSession(r *standin.Request) standin.Answer {
	var in struct{ Identifier, Password string }
	if !r.Decode(&in) || in.Identifier == "" {
		return invalid(`Input must have the property "identifier"`)
	}
	perDay := standin.Limit{Most: 300, Per: 24 * time.Hour} // Production has also shown 100, and 10.
	if refusal, ok := s.spend(in.Identifier, 1, standin.Limit{Most: 30, Per: 5 * time.Minute}, perDay); !ok {
		return refusal
	}
	password := s.Credential(in.Password)
	switch {
	case !password.Live() || password.User != s.identify(in.Identifier):
		return refuse(http.StatusUnauthorized, "AuthenticationRequired", "Invalid identifier or password")
	case password.User.Account.TakenDown:
		return takenDown()
	}
	return s.open(s.mint(password, true))
}

func (s *Server) refreshSession(r *standin.Request) standin.Answer {
	if len(r.Body) > 0 {
		return invalid("A request body was provided when none was expected")
	}
	t, refusal := s.bearer(r, true)
	if t == nil {
		return refusal
	}
	if t.successor == nil {
		t.successor = s.mint(t.password, true)
		if graceEnds := s.Now.Add(refreshGrace); graceEnds.Before(t.expires) {
			t.expires = graceEnds
		}
	}
	return s.open(t.successor)
}

func (s *Server) getSession(_ *standin.Request, u *user) standin.Answer {
	return standin.OK(s.session(u))
}

type sessionJSON struct {
	Access  string  `json:"accessJwt,omitempty"`
	Refresh string  `json:"refreshJwt,omitempty"`
	DID     string  `json:"did"`
	Handle  string  `json:"handle"`
	Active  bool    `json:"active"`
	Doc     *didDoc `json:"didDoc,omitempty"`
}

type didDoc struct {
	ID      string       `json:"id"`
	Service []didService `json:"service"`
}

type didService struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Endpoint string `json:"serviceEndpoint"`
}

func (s *Server) open(refresh *token) standin.Answer {
	out := s.session(refresh.password.User)
	out.Access, out.Refresh = s.mint(refresh.password, false).value, refresh.value
	return standin.OK(out)
}

func (s *Server) session(u *user) sessionJSON {
	out := sessionJSON{DID: did(u), Handle: handle(u), Active: !u.Account.Deactivated}
	if !s.Switches.NoDIDDoc {
		out.Doc = &didDoc{did(u), []didService{{"#atproto_pds", "AtprotoPersonalDataServer", s.Subdomain("pds")}}}
	}
	return out
}
