// Package bluesky announces on Bluesky, or any server of the AT Protocol.
//
// A post's handle is its record key. The server refuses to replace a record
// that is written with a null swapRecord, so a write can always be repeated.
package bluesky

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Bluesky.
var Profile = &platform.Profile{
	Name:  "bluesky",
	Title: "Bluesky",
	Secret: platform.Field{
		Name: "app-password",
		Help: "A Bluesky app password, from Settings > Privacy and security > App passwords.",
	},
	Fields: []platform.Field{
		{Name: "handle", Required: true, Help: "The account's handle, such as you.bsky.social, or its DID.", Aliases: []string{"BLUESKY_IDENTIFIER"}},
		{Name: "url", Default: "https://bsky.social", Help: "The server at which the account signs in."},
	},
	Announcements: &platform.Announcements{
		Measure:  post.Measure{Limit: maxGraphemes, Count: count, MaxBytes: maxBytes, MaxHashtags: 3, AnyHashtag: true},
		PostPath: "/profile/",
		Show:     show,
	},
	// A write that lands late meets its own key, so this need only cover skew.
	Settle:      time.Minute,
	LocalHandle: true,
	Renews:      true,
	New:         newClient,
}

var (
	_ platform.Renewer = (*client)(nil)
	_ platform.Stager  = (*client)(nil)
	_ platform.Remover = (*client)(nil)
)

type client struct {
	platform.Base
	identifier string

	session session
	// confirmed is set once the server has vouched for the session in this run.
	confirmed bool
	// lastKey is the time in the latest record key, in microseconds.
	lastKey int64

	// What Stage has found, for Publish: a DID by mention, and an upload by cover or picture.
	mentions   map[string]string
	thumbnails map[post.Picture]*upload
	pictures   map[post.Picture]*upload
	replies    map[post.Reply]*reply
}

const (
	webApp    = "bsky.app"
	serverFix = "Set the account's url (bluesky-url) to the server that hosts it, its PDS, or remove that setting if Bluesky hosts it."
)

func newClient(account platform.Account, env platform.Env) (platform.Client, error) {
	const fix = "Check the handle, then create an app password in Bluesky under Settings > Privacy and security > App passwords and save it as"
	if server, err := url.Parse(account.Fields["url"]); err == nil && strings.HasSuffix("."+strings.ToLower(server.Hostname()), "."+webApp) {
		return nil, platform.Errorf(platform.Dead, "%s is Bluesky's app, and not a server at which to sign in", server.Host).WithFix(serverFix)
	}
	return &client{
		Base: platform.NewBase(account, env, fix),
		// The app wraps a handle in invisible direction marks, which get copied with it.
		identifier: strings.Trim(account.Fields["handle"], "@ \t\r\n\u202A\u202C"),
		mentions:   map[string]string{},
		thumbnails: map[post.Picture]*upload{},
		pictures:   map[post.Picture]*upload{},
		replies:    map[post.Reply]*reply{},
	}, nil
}

const createSession = "server.createSession"

// A session is what a sign-in or a refresh leaves behind.
type session struct {
	// Login is the settings that it was made with. It is void under any others.
	Login   string `json:"login"`
	Access  string `json:"access"`
	Refresh string `json:"refresh"`
	DID     string `json:"did"`
	Handle  string `json:"handle"`
	// PDS is the server that holds the account. bsky.social only signs it in.
	PDS string `json:"pds"`
}

// account is how the server describes a session. getSession omits the tokens.
type account struct {
	AccessJWT, RefreshJWT string
	DID, Handle, Status   string
	Active                *bool
	DIDDoc                struct{ Service []service }
}

type service struct {
	ID       string
	Endpoint any `json:"serviceEndpoint"` // Other services may give an object.
}

// pds returns the account's server, if it is one that can be trusted with a token.
func (a account) pds() string {
	for _, s := range a.DIDDoc.Service {
		if endpoint, _ := s.Endpoint.(string); strings.HasSuffix(s.ID, "#atproto_pds") && platform.ConfidentialAddress(endpoint) {
			return strings.TrimRight(endpoint, "/")
		}
	}
	return ""
}

func (c *client) login() string { return c.identifier + " " + c.URL }

// Identify never signs in, since sign-ins are scarce and have to be saved.
func (c *client) Identify(ctx context.Context) (platform.Identity, error) {
	if c.session.Access == "" {
		return platform.Identity{}, platform.Errorf(platform.Expired, "there is no Bluesky session yet")
	}
	if !c.confirmed {
		if err := c.confirm(ctx); err != nil {
			return platform.Identity{}, err
		}
	}
	return platform.Identity{ID: c.session.DID, Name: "@" + c.session.Handle, Notes: []string{"hosted at " + c.session.PDS}}, nil
}

func (c *client) confirm(ctx context.Context) error {
	var a account
	err := c.do(ctx, c.query("server.getSession", nil).WithBearer(c.session.Access), &a)
	if r, ok := errors.AsType[*refusal](err); ok && (r.status == http.StatusNotFound || r.status == http.StatusNotImplemented) {
		return nil // A server without this method judges the token at the first write.
	}
	if err != nil {
		return err
	}
	return c.adopt(a, c.session)
}

// adopt makes s the client's session, brought up to date with a.
func (c *client) adopt(a account, s session) error {
	if a.Active != nil && !*a.Active {
		return c.inactive(cmp.Or(a.Status, "deactivated"))
	}
	if a.DID == "" || s.Access == "" {
		return platform.Harmless.Failure("Bluesky answered without a session")
	}
	s.Login, s.DID, s.Handle = c.login(), a.DID, cmp.Or(a.Handle, c.identifier)
	s.PDS = cmp.Or(a.pds(), s.PDS, c.URL)
	c.session, c.confirmed = s, true
	return nil
}

func (c *client) Resume(saved platform.Session) error {
	var s session
	if json.Unmarshal(saved.Secret, &s) != nil {
		return platform.Errorf(platform.Expired, "the saved Bluesky session cannot be read")
	}
	c.Conceal(s.Access)
	c.Conceal(s.Refresh)
	if s.Login == c.login() {
		c.session, c.confirmed = s, false
	}
	return nil
}

// Renew refreshes the session, or signs in if there is none or it has ended.
// The result has no expiry, because the app password can always replace it.
func (c *client) Renew(ctx context.Context) (platform.Session, error) {
	var err error
	refreshable := c.session.Refresh != ""
	if refreshable {
		// The server refuses any body here, even an empty object.
		refresh := platform.Post(c.URL+xrpc+"server.refreshSession", platform.Harmless)
		err = c.obtain(ctx, refresh.WithBearer(c.session.Refresh), c.session.PDS)
	}
	if !refreshable || platform.HasClass(err, platform.Expired) {
		err = c.signIn(ctx)
	}
	if err != nil {
		return platform.Session{}, err
	}
	return platform.Session{Secret: platform.JSON(c.session)}, nil
}

// signIn blames the address if what answers there knows nothing of signing in.
func (c *client) signIn(ctx context.Context) error {
	credentials := map[string]string{"identifier": c.identifier, "password": c.Secret}
	err := c.obtain(ctx, platform.Post(c.URL+xrpc+createSession, platform.Harmless).WithJSON(credentials), "")
	if r, ok := errors.AsType[*refusal](err); ok && platform.HasClass(err, platform.Down) && r.fromNoPDS() {
		return platform.AsError(err).WithFix(serverFix)
	}
	return err
}

// refusedSignIn names the address too, unless the handle is one of that server's:
// a server answers an account that it does not host as it does a wrong password.
func (c *client) refusedSignIn(reason string) *platform.Error {
	err := c.BadSecret("Bluesky refused to sign in %s: %s", c.identifier, reason)
	if server, _ := url.Parse(c.URL); !strings.HasSuffix(strings.ToLower(c.identifier), "."+server.Hostname()) { // The settings have checked it.
		return err.WithFix("If the account is not hosted at %s, set its url (bluesky-url) to its own PDS. %s", server.Host, err.Fix)
	}
	return err
}

// obtain makes a call that yields tokens. pds is kept unless the answer names another.
func (c *client) obtain(ctx context.Context, request platform.Request, pds string) error {
	var a account
	err := c.do(ctx, request, &a)
	c.Conceal(a.AccessJWT)
	c.Conceal(a.RefreshJWT)
	if err != nil {
		return err
	}
	return c.adopt(a, session{Access: a.AccessJWT, Refresh: a.RefreshJWT, PDS: pds})
}

// xrpc begins the path of every method.
const xrpc = "/xrpc/com.atproto."

// query is a read from the server that holds the account. It carries no token.
func (c *client) query(method string, params url.Values) platform.Request {
	return platform.Get(c.session.PDS+xrpc+method, params)
}

// procedure is a write, as the account, to the server that holds it.
func (c *client) procedure(method string, effect platform.Effect) platform.Request {
	return platform.Post(c.session.PDS+xrpc+method, effect).WithBearer(c.session.Access)
}

// A refusal is an error answer. Its name says more than its status does, since
// 400 stands for anything from a missing record to an expired token.
type refusal struct {
	Name    string `json:"error"`
	Message string `json:"message"`
	status  int
}

func (r *refusal) Error() string {
	if r.Message == "" {
		return r.Name
	}
	return r.Message + " (" + r.Name + ")"
}

// fromNoPDS reports an answer that is neither an outage nor a firewall's refusal.
func (r *refusal) fromNoPDS() bool {
	return r.status == http.StatusNotImplemented || r.status < http.StatusInternalServerError && r.status != http.StatusForbidden && r.status != http.StatusRequestTimeout
}

// refused reports whether err is an answer with one of the given error names.
func refused(err error, names ...string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(names, r.Name)
}

func (c *client) do(ctx context.Context, request platform.Request, out any) error {
	resp, err := c.HTTP.Do(ctx, request)
	if err != nil {
		return err
	}
	if resp.Status != http.StatusOK {
		r := &refusal{status: resp.Status}
		resp.Decode(r) // A proxy's page leaves the name empty.
		return c.classify(request, resp, r).WithCause(r)
	}
	if !resp.Decode(out) {
		return request.Effect.Failure("Bluesky answered 200 with %s", resp.Describe()).WithCause(&refusal{status: resp.Status})
	}
	return nil
}

func (c *client) classify(request platform.Request, resp *platform.Response, r *refusal) *platform.Error {
	reason := cmp.Or(r.Error(), resp.Describe())
	is := func(names ...string) bool { return slices.Contains(names, r.Name) }
	switch {
	case r.status == http.StatusTooManyRequests:
		return platform.Errorf(platform.RateLimited, "Bluesky asks for a pause: %s", cmp.Or(r.Error(), "too many requests")).
			WithWait(retryAfter(resp, c.Clock.Now()))
	case r.status/100 != 4 && r.status/100 != 3:
		return request.Effect.Failure("Bluesky answered %d: %s", r.status, reason)
	case is("AccountTakedown", "AccountDeactivated", "RepoTakendown", "RepoDeactivated"):
		return c.inactive(reason)
	case strings.HasSuffix(request.URL, xrpc+createSession) && is("AuthenticationRequired", "AuthFactorTokenRequired", "InvalidRequest"):
		return c.refusedSignIn(reason)
	case request.Header.Get("Authorization") != "" && is("ExpiredToken", "InvalidToken", "AuthenticationRequired"):
		return platform.Errorf(platform.Expired, "the Bluesky session has ended: %s", reason)
	case request.Effect != platform.Harmless && (r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusBadRequest && r.Name != ""):
		return platform.Errorf(platform.Invalid, "Bluesky refused the post: %s", reason)
	}
	return platform.Errorf(platform.Down, "Bluesky answered %d: %s", r.status, reason)
}

func (c *client) inactive(reason string) *platform.Error {
	return platform.Errorf(platform.Dead, "the Bluesky account %s is not active: %s", c.identifier, reason).
		WithFix("Sign in to Bluesky and reactivate the account, then resume it here or save a new app password as %s.", c.SecretName)
}

func retryAfter(resp *platform.Response, now time.Time) time.Duration {
	wait := resp.RetryAfter(now)
	if reset, err := strconv.ParseInt(resp.Header.Get("RateLimit-Reset"), 10, 64); err == nil && wait == 0 {
		return max(time.Unix(reset, 0).Sub(now), 0)
	}
	return wait
}
