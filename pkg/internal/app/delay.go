package app

import (
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

const (
	// lostFor is how long a stopped run is reported, unless a later one completes.
	lostFor = 24 * time.Hour
	// sleeperState names, for the post step, the note that the main step left.
	sleeperState = "sleeper"
)

// delay waits a random time if something is due, having noted that it does.
func (r *run) delay(scope engine.Scope) (slept bool, err error) {
	longest := max(0, workflow.LongestDelay(r.ends.Sub(r.started))-r.Clock.Now().Sub(r.started))
	if r.timeout > 0 && workflow.LongestDelay(workflow.Budget(r.Config.TimeBudget, r.timeout)) < min(r.Config.MaxDelay, workflow.LongestDelay(r.Config.TimeBudget)) {
		r.remark(runner.Annotation{Level: runner.Warning, Message: fmt.Sprintf(
			"timeout-minutes: %v is too short for a max-delay of %v, so the wait is at most %v. Set timeout-minutes: %d, or lower max-delay.",
			r.timeout.Minutes(), r.Config.MaxDelay, longest.Round(time.Second), workflow.TimeoutFor(r.Config.MaxDelay))})
	}
	longest = min(longest, r.Config.MaxDelay)
	if r.Config.DryRun || longest == 0 || !r.engine.HasDue(scope) {
		return false, nil
	}

	r.sleeper = ledger.NewID(r.Rand)
	r.fail(r.Runner.SaveState(sleeperState, r.sleeper))
	note := ledger.Sleeper{ID: r.sleeper, URL: r.Job.RunURL, Started: r.started.UTC(), Ends: ledger.Stamp(r.ends.Add(overtime))}
	err = r.ledger.Update(r.recording, "queue: waiting", func(tx *ledger.Tx) {
		tx.EditMeta(func(m *ledger.Meta) { m.AddSleeper(note) })
	})
	if err != nil {
		return false, r.explain(err)
	}
	var random [8]byte
	_, _ = io.ReadFull(r.Rand, random[:]) // The sources in use never fail.
	wait := time.Duration(binary.BigEndian.Uint64(random[:]) % uint64(longest))
	r.Runner.Logf("waiting %v before posting", wait.Round(time.Second))
	if r.Clock.Sleep(r.working, wait) != nil {
		return false, nil //nolint:nilerr // Being stopped is not a failure; finishing reports it.
	}
	return true, r.explain(r.ledger.Refresh(r.recording))
}

// reviewSleepers takes this run's note away, and marks those of runs that were stopped.
func (r *run) reviewSleepers(m *ledger.Meta) {
	now, completed := r.Clock.Now(), r.command == Queue && !r.stopped()
	var kept []ledger.Sleeper
	for _, s := range m.Sleepers {
		switch {
		case s.ID == r.sleeper && completed:
			continue
		case !s.Lost.IsZero():
			if now.Sub(s.Lost) > lostFor || completed && s.Lost.Before(r.started) {
				continue
			}
		case s.ID == r.sleeper || now.After(s.Ends) || completed && !s.Started.After(r.started):
			// If it is in fact still running, it takes the note away when it ends.
			s.Lost = now.UTC()
		}
		kept = append(kept, s)
	}
	if len(m.Sleepers) > 0 {
		m.Sleepers = kept
	}
}
