package bluesky

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

const signIn = "server.createSession"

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
		if endpoint, _ := s.Endpoint.(string); strings.HasSuffix(s.ID, "#atproto_pds") && confidential(endpoint) {
			return strings.TrimRight(endpoint, "/")
		}
	}
	return ""
}

func (c *client) login() string { return c.identifier + " " + c.url }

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
	s.PDS = cmp.Or(a.pds(), s.PDS, c.url)
	c.session, c.confirmed = s, true
	return nil
}

func (c *client) Resume(saved platform.Session) error {
	var s session
	if json.Unmarshal(saved.Secret, &s) != nil {
		return platform.Errorf(platform.Expired, "the saved Bluesky session cannot be read")
	}
	c.conceal(s.Access, s.Refresh)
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
		refresh := platform.Post(c.url+xrpc+"server.refreshSession", platform.Harmless)
		err = c.obtain(ctx, refresh.WithBearer(c.session.Refresh), c.session.PDS)
	}
	if !refreshable || platform.HasClass(err, platform.Expired) {
		credentials := map[string]string{"identifier": c.identifier, "password": c.password}
		err = c.obtain(ctx, platform.Post(c.url+xrpc+signIn, platform.Harmless).WithJSON(credentials), "")
	}
	if err != nil {
		return platform.Session{}, err
	}
	return platform.Session{Secret: platform.JSON(c.session)}, nil
}

// obtain makes a call that yields tokens. pds is kept unless the answer names another.
func (c *client) obtain(ctx context.Context, request platform.Request, pds string) error {
	var a account
	err := c.do(ctx, request, &a)
	c.conceal(a.AccessJWT, a.RefreshJWT)
	if err != nil {
		return err
	}
	return c.adopt(a, session{Access: a.AccessJWT, Refresh: a.RefreshJWT, PDS: pds})
}

func (c *client) conceal(tokens ...string) {
	for _, token := range tokens {
		if token != "" {
			c.env.Conceal(token)
		}
	}
}
