package devto

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// lenient decodes as Response.Decode does, but in one pass: a listing has the body of every article.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// call sends r, whose URL is a path in the API, as soon as each of the limits has
// room for it. It decodes a successful answer, and classifies any other.
func (c *client) call(ctx context.Context, r platform.Request, into any, limits ...*limit) (status int, err error) {
	if err := c.awaitRoom(ctx, limits...); err != nil {
		return 0, err
	}
	r.URL = c.site.String() + "/api" + r.URL
	r = r.With("Api-Key", c.Secret).With("Accept", "application/vnd.forem.api-v1+json").With("Content-Type", "application/json")
	resp, err := c.HTTP.Do(ctx, r)
	for _, l := range limits {
		l.answered = append(l.answered, c.Clock.Now())
	}
	switch {
	case err != nil:
		return 0, err
	case !resp.OK():
		err = c.classify(resp, r.Effect)
	case json.Unmarshal(resp.Body, into, lenient) != nil:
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
		err := c.BadSecret("%s", message)
		err.Fix += " If a new key is refused too, the account may be suspended."
		return err
	case writing && status == http.StatusUnprocessableEntity && mentionsAny(why, titleJustUsed, bodyTaken, canonicalTaken):
		return &platform.Error{Class: platform.Unknown, Message: message}
	case writing && (status == http.StatusUnprocessableEntity || status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge):
		err := platform.RefusedArticle(message)
		err.MaySave = status == http.StatusUnprocessableEntity // Forem also gives it for a failure after saving.
		return err
	case effect == platform.Idempotent && status == http.StatusNotFound && why != "":
		return platform.Errorf(platform.Invalid, "the article was deleted on %s, or belongs to another account (404: %s)", c.site.Host, why).
			WithSpentHandle().WithFix("Edit the file to have a new draft made.")
	}
	fix := fmt.Sprintf("If this lasts, check that the account's url is the site's present address; %s may be fine.", c.SecretName)
	return c.ByStatus(resp, effect, message, fix)
}

func mentionsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// A limit allows so many requests in any period. It counts a request from its
// answer, the latest moment at which the server can have seen it, so no delay
// on the way can bring two requests too close.
type limit struct {
	most     int
	per      time.Duration
	answered []time.Time
}

const (
	// titlePeriod is how long Forem refuses a second article with the same title.
	titlePeriod = 5 * time.Minute
	// margin keeps a request off the very edge of the server's window.
	margin = 10 * time.Millisecond
)

// awaitRoom waits until each of the limits has room for a request.
func (c *client) awaitRoom(ctx context.Context, limits ...*limit) error {
	var longest time.Duration
	for _, l := range limits {
		if oldest := len(l.answered) - l.most; oldest >= 0 {
			longest = max(longest, l.answered[oldest].Add(l.per+margin).Sub(c.Clock.Now()))
		}
	}
	if longest > 0 && c.Clock.Sleep(ctx, longest) != nil {
		return platform.Errorf(platform.RateLimited, "time ran out while keeping to the rate limit of %s", c.site.Host).WithWait(longest)
	}
	return nil
}

// Ready sits out the long windows too, which would outlast a claim: a write may
// begin by reading the article. The second between a draft and its publishing is left
// to a claim that has time for it, so that the claim's push takes none of its own.
func (c *client) Ready(ctx context.Context, h platform.Handle) error {
	if h == nil {
		return c.awaitRoom(ctx, c.writes, c.creates, c.reads)
	}
	if c.HTTP.Timeout < 10*c.writes.per {
		return c.awaitRoom(ctx, c.writes)
	}
	return nil
}

// awaitTitle has the engine wait for a title that this run has just used. Forem's
// own refusal would look like the trace of an earlier attempt.
func (c *client) awaitTitle(title string) error {
	wait := c.titles[title].Add(titlePeriod + margin).Sub(c.Clock.Now())
	if wait <= 0 {
		return nil
	}
	return platform.Errorf(platform.RateLimited, "%s takes one new article with a given title in five minutes", c.site.Host).WithWait(wait)
}
