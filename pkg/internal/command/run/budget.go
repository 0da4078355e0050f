package run

import (
	"context"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

const (
	// recordingGrace is within the 7.5 s after its first signal at which a runner kills a step.
	recordingGrace = 6500 * time.Millisecond
	// finishing is the end of a budget, in which no request to a platform starts.
	finishing = 45 * time.Second
	// Overtime is how far past its budget a run may go to record what it did.
	Overtime = 20 * time.Second
)

// A Budget is the time that a run has.
type Budget struct {
	// Signal ends when the run is told to stop. Working ends then too, or near the
	// end of the budget; Recording lasts a little longer than either.
	Signal, Working, Recording context.Context
	Started, Ends              time.Time
	// JobTimeout is the job's timeout-minutes; zero if unknown.
	JobTimeout time.Duration

	clock clock.Clock
}

// StartBudget starts a budget of the length wanted, or of what the job's timeout allows.
func StartBudget(signal context.Context, c clock.Clock, wanted, jobTimeout time.Duration) (b Budget, release func()) {
	length := workflow.Budget(wanted, jobTimeout)
	b = Budget{Signal: signal, Started: c.Now(), JobTimeout: jobTimeout, clock: c}
	b.Ends = b.Started.Add(length)
	var stopWorking, stopRecording context.CancelFunc
	b.Working, stopWorking = c.WithTimeout(signal, length-b.reserve()/3)
	b.Recording, stopRecording = b.Outlast(recordingGrace, length+Overtime)
	return b, func() { stopWorking(); stopRecording() }
}

// Stopped reports whether the run has been told to stop.
func (b Budget) Stopped() bool { return b.Signal.Err() != nil }

// Deadline is when the last request to a platform may start.
func (b Budget) Deadline() time.Time { return b.Ends.Add(-b.reserve()) }

func (b Budget) reserve() time.Duration { return min(finishing, b.Ends.Sub(b.Started)/5) }

// Outlast returns a context that ends after limit, or a grace after the signal.
func (b Budget) Outlast(grace, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(b.Signal))
	// The runner's patience is in real time, whichever clock the run is on.
	unhook := context.AfterFunc(b.Signal, func() { time.AfterFunc(grace, cancel) })
	ctx, stop := b.clock.WithTimeout(ctx, limit)
	return ctx, func() { unhook(); stop(); cancel() }
}
