package publish

import (
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

// QueueRunState names, for the post step, the note that the main step left.
const QueueRunState = "queue_run"

// delay waits a random time if something is due, having noted that it does.
func delay(r *run.Run, e *engine.Engine, scope plan.Scope) (waited bool, err error) {
	longest := max(0, workflow.LongestDelay(r.Ends.Sub(r.Started))-r.Clock.Now().Sub(r.Started))
	if r.JobTimeout > 0 && workflow.LongestDelay(workflow.Budget(r.Config.TimeBudget, r.JobTimeout)) < min(r.Config.MaxDelay, workflow.LongestDelay(r.Config.TimeBudget)) {
		r.Remark(runner.Annotation{Level: runner.Warning, Message: fmt.Sprintf(
			"timeout-minutes: %v is too short for a max-delay of %v, so the wait is at most %v. Set timeout-minutes: %d, or lower max-delay.",
			r.JobTimeout.Minutes(), r.Config.MaxDelay, longest.Round(time.Second), workflow.TimeoutFor(r.Config.MaxDelay))})
	}
	longest = min(longest, r.Config.MaxDelay)
	if r.Config.DryRun || longest == 0 || !e.HasDue(scope) {
		return false, nil
	}

	r.QueueRun = ledger.NewID(e.Rand)
	r.Fail(r.Runner.SaveState(QueueRunState, r.QueueRun))
	note := ledger.QueueRun{ID: r.QueueRun, URL: r.Job.RunURL, Started: r.Started.UTC(), Ends: ledger.Stamp(r.Ends.Add(run.Overtime))}
	err = r.Update("queue: waiting", func(tx *ledger.Tx) {
		tx.EditMeta(func(m *ledger.Meta) { m.AddQueueRun(note) })
	})
	if err != nil {
		return false, err
	}
	var random [8]byte
	_, _ = io.ReadFull(e.Rand, random[:]) // The sources in use never fail.
	wait := time.Duration(binary.BigEndian.Uint64(random[:]) % uint64(longest))
	r.Logf("waiting %v before posting", wait.Round(time.Second))
	if r.Clock.Sleep(r.Working, wait) != nil {
		return false, nil //nolint:nilerr // Being stopped is not a failure; finishing reports it.
	}
	return true, r.Explain(r.Ledger.Refresh(r.Recording))
}
