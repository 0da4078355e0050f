// Package atproto speaks to the server that holds a Bluesky account: it signs in, and
// reads and writes the account's records, of whatever kind.
package atproto

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// A Conn is one account. A client that embeds it has Identify, and is a Renewer.
type Conn struct {
	platform.Base
	Session Session

	identifier string
	// confirmed is set once the server has vouched for the session in this run.
	confirmed bool
	// lastKey is the time in the latest record key, in microseconds.
	lastKey int64
}

const (
	webApp    = "bsky.app"
	serverFix = "Set the account's url (bluesky-url) to the server that hosts it, its PDS, or remove that setting if Bluesky hosts it."
)

// New makes no request.
func New(account platform.Account, env platform.Env) (*Conn, error) {
	const fix = "Check the handle, then create an app password in Bluesky under Settings > Privacy and security > App passwords and save it as"
	if server, err := url.Parse(account.Fields["url"]); err == nil && strings.HasSuffix("."+strings.ToLower(server.Hostname()), "."+webApp) {
		return nil, platform.Errorf(platform.Dead, "%s is Bluesky's app, and not a server at which to sign in", server.Host).WithFix(serverFix)
	}
	// The app wraps a handle in invisible direction marks, which get copied with it.
	return &Conn{Base: platform.NewBase(account, env, fix), identifier: strings.Trim(account.Fields["handle"], "@ \t\r\n\u202A\u202C")}, nil
}

const createSession = "server.createSession"

// A Session is what a sign-in or a refresh leaves behind.
type Session struct {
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

func (c *Conn) login() string { return c.identifier + " " + c.URL }

// Identify never signs in, since sign-ins are scarce and have to be saved.
func (c *Conn) Identify(ctx context.Context) (platform.Identity, error) {
	if c.Session.Access == "" {
		return platform.Identity{}, platform.Errorf(platform.Expired, "there is no Bluesky session yet")
	}
	if !c.confirmed {
		if err := c.confirm(ctx); err != nil {
			return platform.Identity{}, err
		}
	}
	return platform.Identity{ID: c.Session.DID, Name: "@" + c.Session.Handle, Notes: []string{"hosted at " + c.Session.PDS}}, nil
}

func (c *Conn) confirm(ctx context.Context) error {
	var a account
	err := c.Do(ctx, c.Query("server.getSession", nil).WithBearer(c.Session.Access), &a)
	if r, ok := errors.AsType[*refusal](err); ok && (r.status == http.StatusNotFound || r.status == http.StatusNotImplemented) {
		return nil // A server without this method judges the token at the first write.
	}
	if err != nil {
		return err
	}
	return c.adopt(a, c.Session)
}

// adopt makes s the client's session, brought up to date with a.
func (c *Conn) adopt(a account, s Session) error {
	if a.Active != nil && !*a.Active {
		return c.inactive(cmp.Or(a.Status, "deactivated"))
	}
	if a.DID == "" || s.Access == "" {
		return platform.Harmless.Failure("Bluesky answered without a session")
	}
	s.Login, s.DID, s.Handle = c.login(), a.DID, cmp.Or(a.Handle, c.identifier)
	s.PDS = cmp.Or(a.pds(), s.PDS, c.URL)
	c.Session, c.confirmed = s, true
	return nil
}

// Resume takes up a session that was made with the same settings.
func (c *Conn) Resume(saved platform.Session) error {
	var s Session
	if json.Unmarshal(saved.Secret, &s) != nil {
		return platform.Errorf(platform.Expired, "the saved Bluesky session cannot be read")
	}
	c.Conceal(s.Access)
	c.Conceal(s.Refresh)
	if s.Login == c.login() {
		c.Session, c.confirmed = s, false
	}
	return nil
}

// Renew refreshes the session, or signs in if there is none or it has ended.
// The result has no expiry, because the app password can always replace it.
func (c *Conn) Renew(ctx context.Context) (platform.Session, error) {
	var err error
	refreshable := c.Session.Refresh != ""
	if refreshable {
		// The server refuses any body here, even an empty object.
		refresh := platform.Post(c.URL+xrpc+"server.refreshSession", platform.Harmless)
		err = c.obtain(ctx, refresh.WithBearer(c.Session.Refresh), c.Session.PDS)
	}
	if !refreshable || platform.HasClass(err, platform.Expired) {
		err = c.signIn(ctx)
	}
	if err != nil {
		return platform.Session{}, err
	}
	return platform.Session{Secret: platform.JSON(c.Session)}, nil
}

// signIn blames the address if what answers there knows nothing of signing in.
func (c *Conn) signIn(ctx context.Context) error {
	credentials := map[string]string{"identifier": c.identifier, "password": c.Secret}
	err := c.obtain(ctx, platform.Post(c.URL+xrpc+createSession, platform.Harmless).WithJSON(credentials), "")
	if r, ok := errors.AsType[*refusal](err); ok && platform.HasClass(err, platform.Down) && r.fromNoPDS() {
		return platform.AsError(err).WithFix(serverFix)
	}
	return err
}

// refusedSignIn names the address too, unless the handle is one of that server's:
// a server answers an account that it does not host as it does a wrong password.
func (c *Conn) refusedSignIn(reason string) *platform.Error {
	err := c.BadSecret("Bluesky refused to sign in %s: %s", c.identifier, reason)
	if server, _ := url.Parse(c.URL); !strings.HasSuffix(strings.ToLower(c.identifier), "."+server.Hostname()) { // The settings have checked it.
		return err.WithFix("If the account is not hosted at %s, set its url (bluesky-url) to its own PDS. %s", server.Host, err.Fix)
	}
	return err
}

// obtain makes a call that yields tokens. pds is kept unless the answer names another.
func (c *Conn) obtain(ctx context.Context, request platform.Request, pds string) error {
	var a account
	err := c.Do(ctx, request, &a)
	c.Conceal(a.AccessJWT)
	c.Conceal(a.RefreshJWT)
	if err != nil {
		return err
	}
	return c.adopt(a, Session{Access: a.AccessJWT, Refresh: a.RefreshJWT, PDS: pds})
}
