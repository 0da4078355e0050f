package atproto

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// xrpc begins the path of every method.
const xrpc = "/xrpc/com.atproto."

// Query is a read from the server that holds the account. It carries no token.
func (c *Conn) Query(method string, params url.Values) platform.Request {
	return platform.Get(c.Session.PDS+xrpc+method, params)
}

// Procedure is a write, as the account, to the server that holds it.
func (c *Conn) Procedure(method string, effect platform.Effect) platform.Request {
	return platform.Post(c.Session.PDS+xrpc+method, effect).WithBearer(c.Session.Access)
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

// Refused reports whether err is an answer with one of the given error names.
func Refused(err error, names ...string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(names, r.Name)
}

// RefusedFile reports that an upload failed for its file's sake.
func RefusedFile(err error) bool {
	r, answered := errors.AsType[*refusal](err)
	return answered && platform.HasClass(err, platform.Down) && r.blamesContent()
}

func (r *refusal) blamesContent() bool {
	return r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusBadRequest && r.Name != ""
}

// Do makes a call, and decodes its answer into out.
func (c *Conn) Do(ctx context.Context, request platform.Request, out any) error {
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

func (c *Conn) classify(request platform.Request, resp *platform.Response, r *refusal) *platform.Error {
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
	case request.Effect != platform.Harmless && r.blamesContent():
		return platform.Errorf(platform.Invalid, "Bluesky refused the post: %s", reason)
	}
	return platform.Errorf(platform.Down, "Bluesky answered %d: %s", r.status, reason)
}

func (c *Conn) inactive(reason string) *platform.Error {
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
