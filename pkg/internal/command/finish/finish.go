// Package finish records and reports after any command that changes the ledger,
// however that command ended.
package finish

import (
	"errors"
	"sync"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// Run takes each step whatever became of those before it. The site is nil if the
// run failed before it had one.
func Run(r *run.Run, s *site.Site, web *platform.HTTP, writer writeback.Writer) {
	step := func(take func()) { r.Fail(engine.Guard(func() error { take(); return nil })) }
	var issue watchdog.Outcome
	var untold []watchdog.Problem
	if !r.Config.DryRun && !r.Passive {
		step(func() { writeBack(r, s, writer) })
		step(func() { closeQueueRun(r) })
		step(r.Beat)
		step(func() { issue = updateIssue(r, writer.Forge) })
		step(func() { untold = alert(r, web, issue) })
		step(func() { offerDrafts(r, web) })
	}
	step(func() { warnOfProblems(r, untold) })
	step(func() { failIfUntold(r, untold) })
	step(r.WarnOfSchedule)
	r.Report.State, r.Report.Now = r.State(), r.Clock.Now()
	rows := sync.OnceValue(r.Report.Rows)
	step(func() { summarise(r, rows()) })
	step(func() { setOutputs(r, rows()) })
}

func summarise(r *run.Run, rows []report.Row) {
	if r.Sends() {
		for _, line := range r.Report.Log(rows) {
			r.Logf("%s", line)
		}
	}
	if r.Command != run.Triage && r.State() != nil && !r.Passive {
		r.Logf("%s: %s", r.Command, r.Report.Tally(rows))
	}
	if !r.Runner.Actions {
		return
	}
	if err := r.Runner.AddSummary(r.Report.Summary(rows)); err != nil {
		r.Warnf("The job summary could not be written: %v", err)
	}
}

func setOutputs(r *run.Run, rows []report.Row) {
	var err error
	for _, output := range r.Report.Outputs(rows) {
		err = errors.Join(err, r.Runner.SetOutput(output.Name, output.Value))
	}
	r.Fail(err)
}

// lostFor is how long a stopped run is reported, unless a later one completes.
const lostFor = 24 * time.Hour

func closeQueueRun(r *run.Run) {
	r.Note("queue: finished", func(tx *ledger.Tx) { tx.EditMeta(func(m *ledger.Meta) { reviewQueueRuns(r, m) }) })
}

// reviewQueueRuns takes this run's note away, and marks those of runs that were stopped.
func reviewQueueRuns(r *run.Run, m *ledger.Meta) {
	now, completed := r.Clock.Now(), r.Command == run.Queue && !r.Stopped()
	var kept []ledger.QueueRun
	for _, s := range m.QueueRuns {
		switch {
		case s.ID == r.QueueRun && completed:
			continue
		case !s.Lost.IsZero():
			if now.Sub(s.Lost) > lostFor || completed && s.Lost.Before(r.Started) {
				continue
			}
		case s.ID == r.QueueRun || now.After(s.Ends) || completed && !s.Started.After(r.Started):
			// If it is in fact still running, it takes the note away when it ends.
			s.Lost = now.UTC()
		}
		kept = append(kept, s)
	}
	if len(m.QueueRuns) > 0 {
		m.QueueRuns = kept
	}
}
