package fakebluesky

import (
	"fmt"
	"net/http"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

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
