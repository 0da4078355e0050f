package devto

import (
	"context"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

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
			longest = max(longest, l.answered[oldest].Add(l.per+margin).Sub(c.env.Clock.Now()))
		}
	}
	if longest > 0 && c.env.Clock.Sleep(ctx, longest) != nil {
		return platform.Errorf(platform.RateLimited, "time ran out while keeping to the rate limit of %s", c.site.Host).WithWait(longest)
	}
	return nil
}

// Ready sits out the long windows too, which would outlast a claim: a write may
// begin by reading the article.
func (c *client) Ready(ctx context.Context, h platform.Handle) error {
	if h == nil {
		return c.awaitRoom(ctx, c.writes, c.creates, c.reads)
	}
	return c.awaitRoom(ctx, c.writes)
}

// awaitTitle has the engine wait for a title that this run has just used. Forem's
// own refusal would look like the trace of an earlier attempt.
func (c *client) awaitTitle(title string) error {
	wait := c.titles[title].Add(titlePeriod + margin).Sub(c.env.Clock.Now())
	if wait <= 0 {
		return nil
	}
	return platform.Errorf(platform.RateLimited, "%s takes one new article with a given title in five minutes", c.site.Host).WithWait(wait)
}
