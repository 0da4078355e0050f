package devto

import (
	"context"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// pace holds Forem's rate limits. One write a second also keeps within its 30
// updates in 30 seconds.
type pace struct {
	readBurst, reads, writes, creates *platform.RateLimit
	// titles holds when each title was given to a new article.
	titles map[string]time.Time
}

// titlePeriod is how long Forem refuses a second article with the same title.
const titlePeriod = 5 * time.Minute

func newPace() pace {
	return pace{
		readBurst: &platform.RateLimit{Most: 3, Per: time.Second},
		reads:     &platform.RateLimit{Most: 30, Per: time.Minute},
		writes:    &platform.RateLimit{Most: 1, Per: time.Second},
		creates:   &platform.RateLimit{Most: 10, Per: 30 * time.Second},
		titles:    map[string]time.Time{},
	}
}

// Ready implements platform.Pacer. It sits out the long windows too, which
// would outlast a claim: a write may begin by reading the article.
func (c *client) Ready(ctx context.Context, h platform.Handle) error {
	if h == nil {
		return c.env.AwaitRoom(ctx, c.site.Host, c.pace.writes, c.pace.creates, c.pace.reads)
	}
	return c.env.AwaitRoom(ctx, c.site.Host, c.pace.writes)
}

// awaitTitle has the engine wait for a title that this run has just used. Forem's
// own refusal would look like the trace of an earlier attempt.
func (c *client) awaitTitle(title string) error {
	wait := c.pace.titles[title].Add(titlePeriod + platform.RateMargin).Sub(c.env.Clock.Now())
	if wait <= 0 {
		return nil
	}
	return platform.Errorf(platform.RateLimited, "%s takes one new article with a given title in five minutes", c.site.Host).WithWait(wait)
}
