package app

import (
	"context"
	"errors"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A runner kills a step 7.5 s after its first signal. Write-back has the first
// part of that, so that a slow push cannot take the watchdog's share.
const (
	writeBackGrace = 4 * time.Second
	finishGrace    = 6500 * time.Millisecond
	// finishing is the end of a budget, in which no request to a platform starts.
	finishing = 45 * time.Second
	// overtime is how far past its budget a run may go to record what it did.
	overtime = 20 * time.Second
)

// A run is one command in progress.
type run struct {
	*App
	command string
	// signal ends when the run is told to stop. working ends then too, or near the
	// end of the budget; recording lasts a little longer than either.
	signal, working, recording context.Context
	release                    func()
	started, ends              time.Time
	// timeout is the job's timeout-minutes; zero if unknown.
	timeout time.Duration

	// ledger, site and engine are nil if the run failed before it had them.
	ledger  *ledger.Ledger
	site    *site.Site
	engine  *engine.Engine
	content *content
	// firstTip goes with the ledger as it was opened, and serves one try at a plan.
	firstTip *tipRead

	report   report.Run
	remarked map[runner.Annotation]bool
	// own are the problems that the ledger may know nothing of.
	own []watchdog.Problem
	// sleeper is the id of the note that this run left before its wait.
	sleeper string
	// failed reports a failure of the run; rejected, a newly rejected job;
	// troubled, any other fault.
	failed, rejected, troubled bool
	// aside reports a run that has no business with the ledger or the issue.
	aside bool
}

// execute runs a command, and finishes it however it ends.
func (a *App) execute(ctx context.Context, command string, steps func(*run) error) bool {
	r := a.begin(ctx, command)
	defer r.release()
	r.fail(engine.Guard(func() error {
		if err := r.open(); err != nil {
			return err
		}
		return steps(r)
	}))
	r.finish()
	switch a.Config.FailOn {
	case config.FailOnNever:
		return !r.failed
	case config.FailOnAny:
		return !r.failed && !r.rejected && !r.troubled
	default:
		return !r.failed && !r.rejected
	}
}

func (a *App) begin(ctx context.Context, command string) *run {
	r := &run{
		App: a, command: command, signal: ctx, started: a.Clock.Now(),
		report: report.Run{Command: command, DryRun: a.Config.DryRun}, remarked: map[runner.Annotation]bool{},
	}
	if file, err := workflow.Read(a.Files, a.Job.Workflow); err == nil {
		r.timeout = file.Jobs[a.Job.ID].Timeout()
	}
	budget := workflow.Budget(a.Config.TimeBudget, r.timeout)
	r.ends = r.started.Add(budget)

	var stopWorking, stopRecording context.CancelFunc
	r.working, stopWorking = a.Clock.WithTimeout(ctx, budget-r.reserve()/3)
	r.recording, stopRecording = r.outlast(finishGrace, budget+overtime)
	r.release = func() { stopWorking(); stopRecording() }
	return r
}

// stopped reports whether the run has been told to stop.
func (r *run) stopped() bool { return r.signal.Err() != nil }

// reserve is the part of the budget that is kept for finishing.
func (r *run) reserve() time.Duration { return min(finishing, r.ends.Sub(r.started)/5) }

// outlast returns a context that ends after limit, or a grace after the signal.
func (r *run) outlast(grace, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.signal))
	// The runner's patience is in real time, whichever clock the run is on.
	unhook := context.AfterFunc(r.signal, func() { time.AfterFunc(grace, cancel) })
	ctx, stop := r.Clock.WithTimeout(ctx, limit)
	return ctx, func() { unhook(); stop(); cancel() }
}

// open reads the ledger and the articles, side by side.
func (r *run) open() error {
	var ledgerErr, siteErr error
	r.Clock.Parallel(
		func() {
			ledgerErr = engine.Guard(func() error { return r.explain(r.openLedgerAndTip()) })
		},
		func() {
			siteErr = engine.Guard(func() (err error) { r.site, err = site.Open(r.Files, r.Config.Site.At(r.started)); return err })
		},
	)
	if err := errors.Join(ledgerErr, siteErr); err != nil {
		return err
	}
	r.content = &content{run: r, articles: articles{run: r, kept: map[target]rendered{}}}
	r.engine = r.newEngine()
	return nil
}

// openLedgerAndTip fetches the ledger's files and, for a command that begins with
// a plan, the branch meanwhile. The branch is read after the ledger's ref, so it
// is at least as new as any that the ledger has heard of.
func (r *run) openLedgerAndTip() error {
	tree, err := r.retrying().Read(r.recording, r.Config.StateRef)
	if err != nil {
		return err
	}
	tasks := []func(){func() {
		err = engine.Guard(func() (err error) {
			r.ledger, err = ledger.OpenAt(r.recording, r.retrying(), tree, r.Clock, r.Rand)
			return err
		})
	}}
	if r.command == Publish || r.command == Queue {
		tasks = append(tasks, func() { r.firstTip = r.readTip() })
	}
	r.Clock.Parallel(tasks...)
	return err
}
