package platform

import (
	"context"
	"time"
)

// RateMargin keeps a request off the very edge of the server's window.
const RateMargin = 10 * time.Millisecond

// A RateLimit allows so many requests in any period. It counts a request from its
// answer, the latest moment at which the server can have seen it, so no delay
// on the way can bring two requests too close.
type RateLimit struct {
	Most     int
	Per      time.Duration
	answered []time.Time
}

func (l *RateLimit) record(now time.Time) {
	l.answered = append(l.answered, now)
	l.answered = l.answered[max(len(l.answered)-l.Most, 0):]
}

// wait is how long it is until the limit has room; not positive if it has.
func (l *RateLimit) wait(now time.Time) time.Duration {
	if len(l.answered) < l.Most {
		return 0
	}
	return l.answered[0].Add(l.Per + RateMargin).Sub(now)
}

// AwaitRoom waits until each of the host's limits has room for a request.
func (env Env) AwaitRoom(ctx context.Context, host string, limits ...*RateLimit) error {
	var longest time.Duration
	for _, l := range limits {
		longest = max(longest, l.wait(env.Clock.Now()))
	}
	if longest > 0 && env.Clock.Sleep(ctx, longest) != nil {
		return Errorf(RateLimited, "time ran out while keeping to the rate limit of %s", host).WithWait(longest)
	}
	return nil
}

// DoWithin sends r as soon as each of the host's limits has room for it.
func (env Env) DoWithin(ctx context.Context, r Request, host string, limits ...*RateLimit) (*Response, error) {
	if err := env.AwaitRoom(ctx, host, limits...); err != nil {
		return nil, err
	}
	resp, err := env.HTTP.Do(ctx, r)
	for _, l := range limits {
		l.record(env.Clock.Now())
	}
	return resp, err
}
