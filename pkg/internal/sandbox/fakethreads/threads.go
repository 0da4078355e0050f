// Package fakethreads stands in for the Threads API. Its calls are under /v1.0,
// but for token renewal.
package fakethreads

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

// The default user's id, and a long-lived token issued as the world began.
const (
	UserID = "25000000000000001"
	Token  = "THAAsandbox0001x0001ZAZDZDabcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// Code10 is the body of the 500 that publishing has given for a live post:
// sandbox.Reply(500, Code10).AfterEffect().
const Code10 = `{"error":{"message":"Application does not have permission for this action","type":"THApiException","code":10,"fbtrace_id":"sandbox"}}`

// Republish is what a second publication of one container does. Meta does not say.
type Republish int

// The possibilities.
const (
	RepublishFails Republish = iota
	RepublishSameID
	RepublishDuplicates
)

// Switches choose among the behaviours reported of Threads.
type Switches struct {
	// Processing is how long a container is IN_PROGRESS.
	Processing time.Duration
	// FailContainers sends the containers made meanwhile to ERROR.
	FailContainers bool
	// NotFoundFor is how long a FINISHED container still gives subcode 4279009.
	NotFoundFor time.Duration
	// LoseContainers makes those made meanwhile give 4279009 for ever.
	LoseContainers bool
	// ForgetAfter, if set, is the age at which a container can no longer be read.
	ForgetAfter time.Duration
	// StatusLag and ListingLag are how long after publication the container
	// says PUBLISHED, and the post is listed.
	StatusLag, ListingLag time.Duration
	Republish             Republish
	NoPermalinks          bool
	// Quota is the posts allowed in 24 hours: 250 at first.
	Quota int
	// DeleteQuota is the deletions allowed in 24 hours: 100 at first.
	DeleteQuota int
	// CannotFetch makes every picture's address one that Meta cannot reach.
	CannotFetch bool
	// MaxPage caps a page of the listing: 100 at first.
	MaxPage int
	// RefreshRevokes kills the old token when it is refreshed.
	RefreshRevokes bool
	NoDebugToken   bool
}

// Account holds one user's switches.
type Account struct {
	// ReadOnly leaves out the scope threads_content_publish.
	ReadOnly   bool
	Restricted bool
	// These leave out threads_manage_replies, threads_read_replies and threads_delete.
	NoManageReplies, NoReadReplies, NoDelete bool
	// NoMe makes /me name nobody, so that calls need the user's id.
	NoMe bool
}

type user = standin.User[Account]

// A Server is Threads.
type Server struct {
	standin.Host[Switches, Account, post]
	containers []*container
}

// New returns a Threads with one user.
func New(c clock.Clock, url string) *Server {
	s := &Server{}
	s.Switches = Switches{Quota: 250, DeleteQuota: 100, MaxPage: 100}
	s.Storage = standin.Storage[post]{
		ID: func(p *post) string { return p.id }, View: view, Seed: s.seed,
		// A deleted post is kept: it still counts against the quota, and its container stays PUBLISHED.
		Hidden: func(p *post) bool { return p.deleted },
		Delete: func(p *post) { p.deleted = true },
	}
	s.Init(c, url, standin.Behaviour{
		Serve: s.serve, Describe: describe, Fail: fail,
		Secret: standin.Secrets(strings.Replace(Token, "0001x0001", "%04dx%04d", 1)),
	})
	return s
}

// A call is a request with a working token.
type call struct {
	*standin.Request
	params url.Values
	token  *standin.Credential[Account]
	user   *user
}

type handler func(*Server, call) standin.Answer

const publishRoute = "POST /v1.0/*/threads_publish"

var routes = standin.Routes[handler]{
	{Pattern: "POST /v1.0/*/threads", Handle: onUser((*Server).createContainer)},
	{Pattern: publishRoute, Handle: onUser((*Server).publish)},
	{Pattern: "GET /v1.0/*/threads", Handle: onUser((*Server).list)},
	{Pattern: "GET /v1.0/*/replies", Handle: onUser((*Server).list)},
	{Pattern: "DELETE /v1.0/*", Handle: (*Server).remove},
	{Pattern: "GET /v1.0/*/threads_publishing_limit", Handle: onUser((*Server).quota)},
	{Pattern: "GET /refresh_access_token", Handle: (*Server).refresh},
	{Pattern: "GET /debug_token", Handle: (*Server).debugToken},
	{Pattern: "GET /v1.0/debug_token", Handle: (*Server).debugToken},
	{Pattern: "GET /v1.0/*", Handle: (*Server).read},
}

func describe(r *standin.Request) standin.Call {
	call := routes.Describe(r, r.Path)
	call.Publishes = call.Op == publishRoute || call.Writes && r.Params().Get("auto_publish_text") == "true"
	return call
}

func (s *Server) serve(r *standin.Request) standin.Answer {
	c := call{Request: r, params: r.Params()}
	c.token = s.Credential(cmp.Or(c.params.Get("access_token"), c.Bearer()))
	if c.token == nil {
		return refuse(190, 0, "Invalid OAuth access token - Cannot parse access token")
	}
	c.user = c.token.User
	route, ok := routes.Match(r, r.Path)
	switch writes := r.Method == http.MethodPost; {
	case c.token.Revoked:
		return refuse(190, 460, "Error validating access token: The session has been invalidated")
	case c.token.Expired || !s.Now.Before(expiry(c.token)):
		return refuse(190, 463, "Error validating access token: Session has expired")
	case !ok:
		return refuse(2500, 0, "Unknown path components")
	case writes && c.user.Account.ReadOnly:
		return denied()
	case writes && c.user.Account.Restricted:
		return refuse(368, 4279013, "The action attempted has been deemed abusive or is otherwise disallowed")
	}
	return route.Handle(s, c)
}

func userID(u *user) string { return fmt.Sprintf("25%015d", u.ID) }

func (c call) namesUser() bool {
	return c.Args[0] == userID(c.user) || c.Args[0] == "me" && !c.user.Account.NoMe
}

func onUser(handle handler) handler {
	return func(s *Server, c call) standin.Answer {
		switch {
		case c.namesUser():
			return handle(s, c)
		case strings.HasSuffix(c.Path, "_publish"):
			return mediaNotFound()
		}
		return noSuchObject(c.Args[0])
	}
}

type graphError struct {
	Message   string `json:"message"`
	Type      string `json:"type"`
	Code      int    `json:"code"`
	Subcode   int    `json:"error_subcode,omitempty"`
	Transient bool   `json:"is_transient"`
	Trace     string `json:"fbtrace_id"`
}

// answer calls nearly everything an OAuthException, as Meta does.
func (e graphError) answer(status int) standin.Answer {
	e.Type, e.Trace = "OAuthException", "sandbox"
	return standin.JSON(status, struct {
		Error graphError `json:"error"`
	}{e})
}

func refuse(code, subcode int, message string) standin.Answer {
	return graphError{Message: message, Code: code, Subcode: subcode}.answer(http.StatusBadRequest)
}

func denied() standin.Answer { return standin.Text(http.StatusForbidden, "application/json", Code10) }

func noSuchObject(id string) standin.Answer {
	return refuse(100, 33, "Unsupported request. Object with ID '"+id+"' does not exist or cannot be loaded due to missing permissions")
}

func mediaNotFound() standin.Answer {
	return refuse(24, 4279009, "Media Not Found: the requested resource does not exist")
}

// fail names no wait in a 429: Threads is not known to.
func fail(status int, _ time.Duration) standin.Answer {
	e := graphError{Message: "Invalid parameter", Code: 100}
	switch {
	case status == http.StatusTooManyRequests:
		e = graphError{Message: "Application request limit reached", Code: 4, Transient: true}
	case status == http.StatusUnauthorized:
		e = graphError{Message: "Invalid OAuth access token", Code: 190}
	case status >= http.StatusInternalServerError:
		e = graphError{Message: "An unexpected error has occurred. Please retry your request later.", Code: 2, Transient: true}
	}
	return e.answer(status)
}

const (
	day       = 24 * time.Hour
	tokenLife = 60 * day
)

// AgeTokens makes the user's tokens older by d.
func (s *Server) AgeTokens(name string, d time.Duration) {
	s.EachCredential(name, func(t *standin.Credential[Account]) { t.Issued = t.Issued.Add(-d) })
}

func expiry(t *standin.Credential[Account]) time.Time { return t.Issued.Add(tokenLife) }

func (s *Server) refresh(c call) standin.Answer {
	switch {
	case c.params.Get("grant_type") != "th_refresh_token" || !c.params.Has("access_token"):
		return refuse(100, 0, "The parameters grant_type and access_token are required")
	case s.Now.Sub(c.token.Issued) < day:
		return refuse(100, 0, "Only a long-lived token that is at least 24 hours old can be refreshed")
	}
	c.token.Revoked = s.Switches.RefreshRevokes
	return standin.OK(struct {
		Token     string `json:"access_token"`
		Type      string `json:"token_type"`
		ExpiresIn int    `json:"expires_in"`
	}{s.Issue(c.user).Secret, "bearer", standin.Seconds(tokenLife)})
}

type tokenJSON struct {
	Type    string   `json:"type"`
	Valid   bool     `json:"is_valid"`
	Issued  int64    `json:"issued_at"`
	Expires int64    `json:"expires_at"`
	Scopes  []string `json:"scopes"`
	UserID  string   `json:"user_id"`
}

func (s *Server) debugToken(c call) standin.Answer {
	t := s.Credential(c.params.Get("input_token"))
	if s.Switches.NoDebugToken || t == nil {
		return refuse(100, 0, "You must provide an app access token, or a user access token of a tester of the app")
	}
	scopes := []string{"threads_basic"}
	a := t.User.Account
	for scope, lacking := range map[string]bool{
		"threads_content_publish": a.ReadOnly, "threads_manage_replies": a.NoManageReplies, "threads_read_replies": a.NoReadReplies, "threads_delete": a.NoDelete,
	} {
		if !lacking {
			scopes = append(scopes, scope)
		}
	}
	slices.Sort(scopes)
	return standin.OK(struct {
		Data tokenJSON `json:"data"`
	}{tokenJSON{"USER", t.Live() && s.Now.Before(expiry(t)), t.Issued.Unix(), expiry(t).Unix(), scopes, userID(t.User)}})
}
