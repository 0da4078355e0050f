// Package publish has the commands that post: publish, queue and announce. Each
// plans, and then lets the engine send. Package finish follows any of them.
package publish

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

// Publish does everything that is due.
func Publish(r *run.Run, planner *Planner) error {
	posts := postsOf(r, planner.Forge)
	steps := func(p *plan.Plan) {
		p.Articles()
		p.NoteSettings()
		noteUnreached(p)
		posts(p)
	}
	if lacksAccounts(r) {
		return nil
	}
	if idle := r.Ledger.State().Idle(); idle != nil {
		publishIdly(r, planner.Engine, idle)
		return nil
	}
	planner.Scope = plan.Scope{Mode: plan.SendAll}
	if planned, err := planner.Plan(steps); !planned {
		return err
	}
	sendAndReplan(r, planner, steps)
	if err := awaitDeploy(r, planner, steps); err != nil {
		return err
	}
	reportSite(r, planner)
	nameMissingSecrets(r)
	advise(r, planner.Content.plan)
	planner.steps = steps
	return nil
}

// advise says what there is to say about the files. An idle run repeats it without them.
func advise(r *run.Run, p *plan.Plan) {
	nameOutsiders(r, p.View)
	explainIdleness(r, p)
}

// Queue sends one announcement per account, after a wait of random length.
func Queue(r *run.Run, planner *Planner) error {
	posts := postsOf(r, planner.Forge)
	planner.Scope = plan.Scope{Mode: plan.SendQueue}
	steps := func(p *plan.Plan) {
		p.Editor = run.Publish
		p.Announcements()
		posts(p)
	}
	if lacksAccounts(r) {
		return nil
	}
	if planned, err := planner.Plan(steps); !planned {
		return err
	}
	waited, err := delay(r, planner.Engine, planner.Scope)
	if err != nil || r.Working.Err() != nil {
		return err
	}
	if waited {
		if planned, err := planner.Plan(steps); !planned {
			return err
		}
	}
	if sendAndReplan(r, planner, steps); len(r.Report.Results) == 0 {
		err = awaitDeploy(r, planner, steps)
	}
	reportSite(r, planner)
	return err
}

// Announce posts the release that the run is about, or else the text setting.
func Announce(r *run.Run, planner *Planner) error {
	release, skipped, err := releaseOf(r, planner.Forge)
	if r.Passive = skipped; skipped || err != nil {
		return err
	}
	if lacksAccounts(r) {
		return nil
	}
	scope := plan.Scope{Mode: plan.SendItem}
	planned, err := planner.Plan(func(p *plan.Plan) {
		if release.Tag == "" {
			scope.Item = p.Text(r.Config.Text)
		} else {
			scope.Item = p.Release(release)
		}
	})
	if !planned {
		return err
	}
	send(r, planner, scope)
	if len(slices.Collect(r.State().JobsOf(scope.Item))) == 0 && len(r.Config.Manual) == 0 {
		r.Warnf("Nothing is announced, because this run has no social account. Add one or, for a release's notes, name an article account in release-articles.")
	}
	return nil
}

// Reconcile sends nothing new, and only looks into the claims that are open.
func Reconcile(r *run.Run, e *engine.Engine) {
	if !r.Config.DryRun {
		work(r, e, plan.Scope{Mode: plan.SendNothing})
	}
}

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
