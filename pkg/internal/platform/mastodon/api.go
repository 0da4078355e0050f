package mastodon

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

func (c *client) send(ctx context.Context, r platform.Request) (*platform.Response, error) {
	return c.env.HTTP.Do(ctx, r.WithBearer(c.token).With("Accept", "application/json"))
}

// get reads path into out. scope is what the token needs for it.
func (c *client) get(ctx context.Context, path, scope string, out any) (http.Header, error) {
	resp, err := c.send(ctx, platform.Get(c.url+path, nil))
	if err != nil {
		return nil, err
	}
	if resp.Status != http.StatusOK || !resp.Decode(out) {
		return nil, c.classify(resp, platform.Harmless, scope)
	}
	return resp.Header, nil
}

// classify goes by status, since servers translate most of their reasons.
func (c *client) classify(resp *platform.Response, effect platform.Effect, scope string) *platform.Error {
	status, reason := resp.Status, resp.Reason()
	now, described := c.env.Clock.Now(), cmp.Or(reason, resp.Describe())
	switch {
	case status == http.StatusTooManyRequests:
		return platform.Errorf(platform.RateLimited, "%s asks for a pause: %s", c.host, cmp.Or(reason, "too many requests")).
			WithWait(retryAfter(resp, now))
	case status/100 == 3 && effect == platform.Harmless:
		return platform.Errorf(platform.Down, "%s answered %d with a redirect, which a token does not follow", c.host, status).
			WithFix("Set the Mastodon url to the address at which you sign in.")
	case status/100 != 4, status == http.StatusRequestTimeout:
		return effect.Failure("%s answered %d: %s", c.host, status, described).WithWait(resp.RetryAfter(now))
	case reason == "":
		// A firewall's 403 says nothing about the token.
	case status == http.StatusForbidden && strings.Contains(strings.ToLower(reason), "scope"):
		return c.reconnect("the Mastodon token lacks the scope %s: %s", scope, reason)
	case status == http.StatusUnauthorized, status == http.StatusForbidden,
		status == http.StatusUnprocessableEntity && (effect == platform.Harmless || strings.Contains(reason, "authenticated user")):
		return c.reconnect("%s refused the token: %s", c.host, reason)
	case effect == platform.Once && (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity):
		return platform.Errorf(platform.Invalid, "%s refused the post: %s", c.host, reason)
	}
	return platform.Errorf(platform.Down, "%s answered %d: %s", c.host, status, described)
}

func (c *client) reconnect(format string, args ...any) *platform.Error {
	return platform.Errorf(platform.Dead, format, args...).
		WithFix("Sign in at %s, create an application under Preferences > Development with the scopes profile (read:accounts on older servers), read:statuses and write:statuses, and save its access token as %s.", c.url, c.secretName)
}

// retryAfter prefers Mastodon's own header, which holds a time and not a number.
func retryAfter(resp *platform.Response, now time.Time) time.Duration {
	if reset, err := time.Parse(time.RFC3339, resp.Header.Get("X-RateLimit-Reset")); err == nil && reset.After(now) {
		return reset.Sub(now)
	}
	return resp.RetryAfter(now)
}
