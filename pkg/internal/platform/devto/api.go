package devto

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// call sends r, whose URL is a path in the API, as soon as each of the limits has
// room for it. It decodes a successful answer, and classifies any other.
func (c *client) call(ctx context.Context, r platform.Request, into any, limits ...*limit) (status int, err error) {
	if err := c.awaitRoom(ctx, limits...); err != nil {
		return 0, err
	}
	r.URL = c.site.String() + "/api" + r.URL
	r = r.With("Api-Key", c.key).With("Accept", "application/vnd.forem.api-v1+json").With("Content-Type", "application/json")
	resp, err := c.env.HTTP.Do(ctx, r)
	for _, l := range limits {
		l.answered = append(l.answered, c.env.Clock.Now())
	}
	switch {
	case err != nil:
		return 0, err
	case !resp.OK():
		err = c.classify(resp, r.Effect)
	case !resp.Decode(into):
		err = r.Effect.Failure("%s answered %d with %s", c.site.Host, resp.Status, resp.Describe())
	}
	return resp.Status, err
}

func (c *client) get(ctx context.Context, path string, into any) (status int, err error) {
	return c.call(ctx, platform.Get(path, nil), into, c.readBurst, c.reads)
}

// The 422 texts that an earlier attempt of our own can cause.
const (
	titleJustUsed  = "already been used in the last five minutes"
	bodyTaken      = "Body markdown has already been taken"
	canonicalTaken = "Canonical url has already been taken"
)

func (c *client) classify(resp *platform.Response, effect platform.Effect) *platform.Error {
	why := strings.Join(strings.Fields(resp.Reason()), " ")
	message := fmt.Sprintf("%s answered %d with %s", c.site.Host, resp.Status, resp.Describe())
	if why != "" {
		message = fmt.Sprintf("%s answered %d: %s", c.site.Host, resp.Status, why)
	}
	writing := effect != platform.Harmless

	switch status := resp.Status; {
	case status == http.StatusUnauthorized && !resp.IsHTML(), status == http.StatusForbidden && why != "":
		err := c.badKey("%s", message)
		err.Fix += " If a new key is refused too, the account may be suspended."
		return err
	case writing && status == http.StatusUnprocessableEntity && mentionsAny(why, titleJustUsed, bodyTaken, canonicalTaken):
		return &platform.Error{Class: platform.Unknown, Message: message}
	case writing && (status == http.StatusUnprocessableEntity || status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge):
		return platform.RefusedArticle(message)
	case effect == platform.Idempotent && status == http.StatusNotFound && why != "":
		return platform.Errorf(platform.Invalid, "the article was deleted on %s, or belongs to another account (404: %s)", c.site.Host, why).
			WithSpentHandle().WithFix("Edit the file to have a new draft made.")
	}
	fix := fmt.Sprintf("If this lasts, check that the account's url is the site's present address; %s may be fine.", c.secretName)
	return c.env.ByStatus(resp, effect, message, fix)
}

func mentionsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
