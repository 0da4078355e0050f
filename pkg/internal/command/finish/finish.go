// Package finish records and reports after any command that changes the ledger,
// however that command ended.
package finish

import (
	"errors"
	"slices"
	"sync"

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
// run failed before it had one. save makes the run's last swap, given a write-back that has left nothing owed.
func Run(r *run.Run, s *site.Site, web *platform.HTTP, save func(*writeback.Result) error, writer writeback.Writer) {
	step := func(take func()) { r.Fail(engine.Guard(func() error { take(); return nil })) }
	var issue watchdog.Outcome
	var untold []watchdog.Problem
	if !r.Config.DryRun && !r.Passive {
		tell := func() {
			step(func() { issue = updateIssue(r, writer.Forge) })
			step(func() { untold = alert(r, web, issue) })
		}
		var written *writeback.Result
		step(func() { written = writeBack(r, s, writer) })
		step(func() { closeQueueRun(r) })
		step(r.Beat)
		step(func() {
			// Where there is something to tell anyway, a failure to save is told with it.
			if len(keeperOf(r).Current()) > 0 {
				saveLedger(r, save, nil)
			}
		})
		tell()
		step(func() { offerDrafts(r, web) })
		failed := r.Failed
		if step(func() { saveLedger(r, save, written) }); r.Failed && !failed {
			tell()
		}
	}
	step(func() { warnOfProblems(r, untold) })
	step(func() { failIfUntold(r, untold) })
	step(r.WarnOfSchedule)
	r.Report.State, r.Report.Now = r.State(), r.Clock.Now()
	rows := sync.OnceValue(r.Report.Rows)
	step(func() { summarise(r, r.Report.Digest(rows())) })
	step(func() { setOutputs(r, rows()) })
}

// saveLedger fails the run if the record of a post is lost.
func saveLedger(r *run.Run, save func(*writeback.Result) error, written *writeback.Result) {
	if r.Ledger == nil {
		return
	}
	switch err := save(written); {
	case err == nil || r.Failed:
	case slices.ContainsFunc(r.Report.Results, func(result engine.Result) bool { return result.Fate != engine.Deferred }):
		r.Fail(r.Explain(err))
	default:
		r.Warnf("The ledger could not take the run's last notes, which a later run makes up for: %v", err)
	}
}

func summarise(r *run.Run, digest ledger.Digest) {
	if r.Sends() {
		for _, line := range digest.Log {
			r.Logf("%s", line)
		}
	}
	if r.Command != run.Triage && r.State() != nil && !r.Passive {
		r.Logf("%s: %s", r.Command, digest.Tally)
	}
	if !r.Runner.Actions {
		return
	}
	if err := r.Runner.AddSummary(r.Report.Summary(digest)); err != nil {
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
