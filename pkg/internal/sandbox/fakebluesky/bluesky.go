// Package fakebluesky stands in for Bluesky's entryway and the server behind it
// that holds accounts. A user's handle is their name followed by ".bsky.test",
// and their secret is an app password.
package fakebluesky

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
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
}

// New returns a Bluesky with one user.
func New(c clock.Clock, url string) *Server {
	s := &Server{}
	s.Storage = standin.Storage[record]{ID: (*record).uri, View: view, Seed: s.seed, Hidden: (*record).notAPost}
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
	route, ok := routes.Match(r, name)
	if !ok {
		return refuse(http.StatusNotImplemented, "MethodNotImplemented", "Method Not Implemented")
	}
	return route.Handle(s, r)
}

func describe(r *standin.Request) standin.Call {
	op := strings.TrimPrefix(path.Ext(r.Path), ".")
	return standin.Call{
		Op:        op,
		Writes:    r.Method == http.MethodPost && strings.Contains(r.Path, ".repo."),
		Publishes: (op == "createRecord" || op == "putRecord") && r.Params().Get("collection") == postCollection,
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
