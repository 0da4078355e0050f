package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// While a claim settles, the post is looked for at intervals that double.
const (
	firstLook = time.Second
	lastLook  = 40 * time.Second
)

// reconcileAll looks into every claim whose outcome is unknown.
func (w *worker) reconcileAll(ctx context.Context, patient bool) error {
	for job := range w.Ledger.State().JobsOn(w.account.Name) {
		if job.State() != ledger.Unknown || w.progress(job.ID).judged {
			continue
		}
		if _, err := w.reconcile(ctx, job.ID, patient); err != nil {
			return err
		}
	}
	return nil
}

// reconcile finds out what became of a job's claim. If patient, it waits for
// the claim to settle when the run has that long. A job that stays in doubt
// is flagged as held when the account's run ends.
func (w *worker) reconcile(ctx context.Context, id ledger.JobID, patient bool) (platform.Verdict, error) {
	p := w.progress(id)
	for interval := firstLook; ; interval = min(2*interval, lastLook) {
		job, _ := w.Ledger.State().Job(id)
		if job.State() != ledger.Unknown {
			return platform.Inconclusive, nil // Another run has settled it.
		}
		finding, settled, err := w.find(ctx, job)
		if err != nil {
			return platform.Inconclusive, err
		}
		if finding.Verdict != platform.Inconclusive {
			return finding.Verdict, w.resolve(job, finding)
		}
		if p.evidence, p.obstructed = finding.Evidence, finding.Obstructed; p.obstructed {
			p.judged = true
			return platform.Inconclusive, nil
		}

		until := job.Claim().Settles
		if w.unverifiable(job) {
			// Nothing can be learnt by waiting, but how the claim's owner fares.
			until = job.Claim().Deadline
			settled = job.Held() || !w.Clock.Now().Before(until)
		} else if !w.fits(until) && job.Claim().ID != p.claim {
			until = job.Claim().Deadline // At least let its owner finish.
		}
		left := until.Sub(w.Clock.Now())
		p.judged = settled || !w.fits(until) || left <= 0 && !until.Equal(job.Claim().Settles)
		if p.judged || !patient {
			return platform.Inconclusive, nil
		}
		if interval == firstLook {
			w.Logf("%s: waiting up to %v to learn whether the post was made", id, left.Round(time.Second))
		}
		if err := w.pauseAndRefresh(ctx, min(interval, left)); err != nil {
			return platform.Inconclusive, err
		}
	}
}

// find asks the platform about the job's claim. Absence counts only from a
// look that began after the claim had settled.
func (w *worker) find(ctx context.Context, job ledger.Job) (finding platform.Finding, settled bool, err error) {
	settled = !w.Clock.Now().Before(job.Claim().Settles)
	switch operation := job.Claim().Operation; operation {
	case ledger.Update:
		// An edit is simply made again, once the last one cannot land after it.
		finding = platform.Finding{Verdict: platform.Absent, Handle: platform.Handle(job.Post().Handle), Evidence: "an edit went unanswered"}
	case ledger.Remove, ledger.Restore:
		finding = platform.Finding{Verdict: platform.Absent, Evidence: "a request to " + string(operation) + " the post went unanswered"}
	case ledger.Create, ledger.SaveDraft:
		if finding, err = w.ask(ctx, job, settled); err != nil {
			return finding, settled, err
		}
	default:
		finding.Evidence = fmt.Sprintf("a newer omni-publish began to %s it, and this one cannot tell how that ended", operation)
	}
	if !settled && (finding.Verdict == platform.Absent || finding.Verdict == platform.Inconclusive && !finding.Obstructed) {
		finding = platform.Finding{Evidence: "a request went unanswered, and could still take effect until " + job.Claim().Settles.Format(time.DateTime) + " UTC"}
	}
	return finding, settled, nil
}

func (w *worker) ask(ctx context.Context, job ledger.Job, settled bool) (finding platform.Finding, err error) {
	if w.account.Platform.SendOnly() {
		return w.findInFile(job), nil
	}
	if err := w.connect(ctx); err != nil {
		return finding, err
	}
	claim, others := job.Claim(), w.remotes(w.Ledger.State())
	sought := claim.Sought
	item, _ := w.Ledger.State().Item(job.ID.Item)
	reply, err := w.replyTo(ctx, item)
	if platform.HasClass(err, platform.Invalid) {
		return platform.Finding{Evidence: err.Error()}, nil
	} else if err != nil {
		return finding, err
	}
	attempt := platform.Attempt{
		ID: claim.ID, Began: claim.Began, Handle: platform.Handle(job.Post().Handle), Settled: settled,
		Post: post.Post{Title: sought.Title, Slug: sought.Slug, CanonicalURL: sought.CanonicalURL, Link: sought.Link, Body: sought.Body, Warning: sought.Warning, Reply: reply},
		Taken: func(id string) bool {
			return slices.ContainsFunc(others, func(r platform.Remote) bool { return r.ID == id })
		},
	}
	err = w.call(ctx, func() (err error) {
		finding, err = w.account.Client.(platform.Client).Find(ctx, attempt)
		return err
	})
	return finding, err
}

// resolve records a verdict. Any but Found is void if another claim has been taken.
func (w *worker) resolve(looked ledger.Job, finding platform.Finding) error {
	now, id := w.Clock.Now(), looked.ID
	if finding.Verdict == platform.Found {
		before, _ := w.Ledger.State().Job(id)
		w.Ledger.Later("found "+id.String(), func(tx *ledger.Tx) {
			tx.Publish(now, id, looked.Claim().Fingerprint, ledger.Remote(finding.Remote))
		})
		if !before.Exists() {
			item, _ := w.Ledger.State().Item(id.Item)
			w.noteSent(item)
			if !w.reported(id, Published) {
				w.report(w.published(looked, finding.Remote))
			}
		}
		return w.flush()
	}
	return w.record("released "+id.String(), func(tx *ledger.Tx) {
		if job, _ := tx.Job(id); job.Claim().ID == looked.Claim().ID {
			job.ReleaseUnanswered(now, finding.Handle, w.Scrubber.Brief(finding.Evidence))
			tx.PutJob(job)
		}
	})
}

// ErrCannotLook means that this run has no working secret for the account.
var ErrCannotLook = errors.New("this run does not have the account's secret")

// LookAgain asks the platform once about a job in doubt, for triage. It records
// nothing about the job.
func (e *Engine) LookAgain(ctx context.Context, job ledger.Job) (platform.Finding, error) {
	i := slices.IndexFunc(e.Accounts, func(a Account) bool { return a.Name == job.ID.Account })
	if i < 0 {
		return platform.Finding{}, ErrCannotLook
	}
	w := e.newWorker(e.Accounts[i], plan.Scope{Mode: plan.SendNothing})
	if err := w.admit(ctx); err != nil {
		return platform.Finding{}, err
	}
	finding, _, err := w.find(ctx, job)
	return finding, err
}
