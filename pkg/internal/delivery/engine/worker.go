package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A worker is one account's part in a run. Its methods return an error only
// when the account can do no more in this run.
type worker struct {
	*Engine
	account Account
	run     plan.Run
	outcome Outcome

	// version is the credential that the client holds.
	version int
	login   *login
	// renewal is the login's latest that the client has had.
	renewal  *renewal
	identity platform.Identity
	// newOwner is the remote account that the secret wrongly belongs to.
	newOwner string
	// lockedOut reports a renewed token in the ledger that this run cannot open.
	lockedOut bool
	renewals  int

	// company is the run's workers, for whom this one has waited so long.
	company []*worker
	waited  time.Duration
	aside   atomic.Pointer[func() bool]

	listing
	// strikes counts the writes that went unanswered and were not found.
	strikes int
	// linksUntil is when the run stops waiting for the site to deploy.
	linksUntil time.Time
	jobs       map[ledger.JobID]*progress
}

// progress is what this run has done about one job.
type progress struct {
	looked, done bool
	sends        int
	// claim is this run's latest claim, and evidence its latest finding.
	claim, evidence string
	// judged reports that this run will learn no more, and obstructed that only the draft's owner can change that.
	judged, obstructed bool
	// results are the places of its results in the outcome.
	results []int
}

func (e *Engine) newWorker(account Account, scope plan.Scope) *worker {
	return &worker{Engine: e, account: account, login: e.loginOf(account), run: e.runOf(account, scope), outcome: Outcome{Account: account.Name}, jobs: map[ledger.JobID]*progress{}}
}

func (w *worker) progress(id ledger.JobID) *progress {
	if w.jobs[id] == nil {
		w.jobs[id] = new(progress)
	}
	return w.jobs[id]
}

// agenda returns the account's agenda as the ledger stands in s.
func (w *worker) agenda(s *ledger.State) plan.Agenda {
	return plan.AgendaOf(s, w.account.Name, w.Clock.Now(), w.Location)
}

func (w *worker) queue(s *ledger.State) []plan.Decision { return w.agenda(s).Queue(w.run) }

func (w *worker) decide(s *ledger.State, id ledger.JobID) plan.Decision {
	return w.agenda(s).DecideOn(w.run, id)
}

// noteSent counts a post that was, or may have been, made.
func (w *worker) noteSent(item ledger.Item) { w.run.SentOne = w.run.SentOne || w.run.OnePerRun(item) }

func (w *worker) start(ctx context.Context) Outcome {
	err := Guard(func() error { return w.work(ctx) })
	w.stepAside(always)
	// A fault also blocks the announcements that this run has yet to queue. One
	// that is news is recorded first, so that other runs respect it.
	if _, known := errors.AsType[earlierFault](err); known || w.account.Broken != nil {
		w.awaitArticles(ctx)
	}
	w.conclude(ctx, err)
	if w.outcome.Fault.Health != "" {
		w.awaitArticles(ctx)
		w.deferDue(err)
	}
	return w.outcome
}

// awaitArticles waits until this run can queue nothing more for the account.
func (w *worker) awaitArticles(ctx context.Context) {
	if w.account.Platform.Announces() {
		_ = w.Clock.Await(ctx, func() bool { return w.publishing.Load() == 0 }) // If stopped, it goes by what is queued.
	}
}

func (w *worker) deferDue(cause error) {
	for _, d := range w.queue(w.Ledger.State()) {
		w.report(Result{Job: d.Job.ID, Fate: Deferred, Reason: ledger.Reason{Code: plan.AccountFault, Detail: cause.Error()}})
	}
}

// Guard turns a panic into an error, so that a bug in one account's client, or in
// one step of a run, does not stop the others.
func Guard(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("a bug in omni-publish: %v\n%s", p, debug.Stack())
		}
	}()
	return work()
}

func (w *worker) work(ctx context.Context) error {
	if err := w.admit(ctx); err != nil {
		return err
	}
	if err := w.upkeep(ctx); err != nil {
		return err
	}
	// What can be done at once comes first; waiting for claims to settle, second.
	for _, patient := range []bool{false, true} {
		if err := w.reconcileAll(ctx, patient); err != nil {
			return err
		}
		if err := w.sendDue(ctx); err != nil {
			return err
		}
	}
	return w.followArticles(ctx)
}

// followArticles announces articles as the other accounts publish them.
func (w *worker) followArticles(ctx context.Context) error {
	if w.account.Platform.TakesArticles() || w.run.Mode != plan.SendAll {
		return nil
	}
	for {
		last, seen := w.publishing.Load() == 0, w.Ledger.State()
		if !w.listed && w.expectsAnnouncement(seen) {
			if err := w.list(ctx, false); err != nil {
				return err
			}
		}
		if err := w.sendDue(ctx); err != nil || last {
			return err
		}
		quiet := func() bool { return w.publishing.Load() > 0 && w.Ledger.State() == seen }
		back := w.stepAside(quiet)
		err := w.Clock.Await(ctx, func() bool { return !quiet() })
		if back(); err != nil {
			return errOutOfTime
		}
	}
}

// expectsAnnouncement reports that an article is going out now which this
// account will announce, so that signing in need not wait for it.
func (w *worker) expectsAnnouncement(s *ledger.State) bool {
	for item := range s.Items() {
		if !item.Announcement.Includes(w.account.Name) || item.Announced {
			continue
		}
		for job := range s.JobsOf(item.ID) {
			if job.InDoubt() && !job.Want().Draft && w.Clock.Now().Before(job.Claim().Deadline) {
				return !w.agenda(s).AtLimit(w.run, item)
			}
		}
	}
	return false
}

// report notes what became of a job. A post that was made and then edited in
// one run counts as made, and a failure does not hide a success.
func (w *worker) report(r Result) {
	r.Reason.Detail = w.Scrubber.Brief(r.Reason.Detail)
	if r.Receipt != "" {
		w.Logf("%s: %s (%s)", r.Job, r.Fate, r.Receipt)
	} else if r.Fate != Deferred {
		w.Logf("%s: %s %s", r.Job, r.Fate, cmp.Or(r.URL, r.Reason.Detail))
	}
	if p := w.progress(r.Job); p.results == nil || r.Fate == Rejected {
		p.results, w.outcome.Results = append(p.results, len(w.outcome.Results)), append(w.outcome.Results, r)
	} else if first := &w.outcome.Results[p.results[0]]; first.Fate == Deferred || first.Fate == Drafted {
		*first = r
	}
}

func (w *worker) reported(id ledger.JobID, fate Fate) bool {
	return slices.ContainsFunc(w.progress(id).results, func(i int) bool { return w.outcome.Results[i].Fate == fate })
}

// conclude records how the account's run ended, and leaves no open claim
// unflagged.
func (w *worker) conclude(ctx context.Context, err error) {
	fault, blamed := asFault(err)
	switch {
	case blamed && ctx.Err() != nil && fault.Class != platform.Dead:
		err, w.outcome.Cut = errOutOfTime, true // The request failed because we gave up on it.
	case !blamed && !errors.Is(err, errOutOfTime) && !errors.Is(err, errOvertaken) && !errors.Is(err, errPaused):
		w.outcome.Err = err
	}
	if err != nil {
		w.deferDue(err)
	}
	if _, unrecordable := errors.AsType[RecordError](err); unrecordable {
		return
	}
	recordErr := w.record(w.account.Name+": end of run", func(tx *ledger.Tx) {
		w.holdOpenClaims(tx, err)
		w.outcome.Fault = w.tally(tx, err)
	})
	w.outcome.Err = cmp.Or(w.outcome.Err, recordErr)
}

func (w *worker) holdOpenClaims(tx *ledger.Tx, err error) {
	now := w.Clock.Now()
	for job := range tx.JobsOn(w.account.Name) {
		if job.State() != ledger.Unknown {
			continue
		}
		p := w.progress(job.ID)
		if job.Claim().ID != p.claim && now.Before(job.Claim().Deadline) {
			continue // Another run is sending it now.
		}
		if w.unverifiable(job) {
			w.holdUnverifiable(tx.State, &job, "a run ended while it was being sent")
			tx.PutJob(job)
			continue
		}
		evidence := cmp.Or(p.evidence, job.Turn().Held.Detail, "a request went unanswered")
		if err != nil && p.evidence == "" && !job.Held() {
			evidence += ", and the post could not be looked for: " + err.Error()
		}
		job.Hold(now, ledger.Unanswered, w.Scrubber.Brief(evidence))
		tx.PutJob(job)
	}
}
