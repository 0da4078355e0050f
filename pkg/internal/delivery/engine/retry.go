package engine

import (
	"context"
	"errors"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	// unstatedWait is for a rate limit that does not say how long it lasts.
	unstatedWait = time.Minute
	// maxLimitWaits ends the run's patience with a limit that never lifts.
	maxLimitWaits = 5
)

// asFault picks out an error that came from a platform.
func asFault(err error) (*platform.Error, bool) { return errors.AsType[*platform.Error](err) }

// A retrier decides whether one request is made again. It is the only place in
// the program where a request to a platform is repeated.
type retrier struct {
	*worker
	failures, limits int
	renewed          bool
}

// again waits or renews as the fault requires. It returns nil if the request is
// to be repeated, and otherwise the error to give up with.
func (r *retrier) again(ctx context.Context, fault *platform.Error) error {
	var wait time.Duration
	switch {
	case fault.Class == platform.Expired && !r.renewed:
		r.renewed = true
		return r.renew(ctx)
	case fault.Class == platform.RateLimited && r.limits < maxLimitWaits:
		r.limits++
		if fault.RetryAfter == 0 {
			fault.RetryAfter = unstatedWait
		}
		wait = fault.RetryAfter
	case fault.Repeatable && !fault.Spent && r.failures < len(r.RetryDelays):
		wait = max(r.RetryDelays[r.failures], fault.RetryAfter)
		r.failures++
	default:
		return fault
	}
	if !r.fits(r.Clock.Now().Add(wait)) || ctx.Err() != nil {
		return fault
	}
	r.Logf("%s: %s; trying again in %v", r.account.Name, r.Scrubber.Brief(fault.Message), wait.Round(time.Millisecond))
	return r.pause(ctx, wait)
}

// call makes a request that cannot create a post, repeating it as need be.
func (w *worker) call(ctx context.Context, request func() error) error {
	r := retrier{worker: w}
	for {
		if ctx.Err() != nil || !w.fits(w.Clock.Now()) {
			return errOutOfTime
		}
		err := w.exchange(request)
		if err == nil {
			return nil
		}
		if err := r.again(ctx, platform.AsError(err)); err != nil {
			return err
		}
	}
}
