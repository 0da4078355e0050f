package engine

import (
	"context"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	// maxSends bounds one job's attempts in a run, each after proof.
	maxSends = 4
	// maxStrikes is how many writes may vanish before the circuit breaks.
	maxStrikes = 1
)

// sendDue sends the jobs that are due, until none is left that this run can.
func (w *worker) sendDue(ctx context.Context) error {
	for {
		if err := w.look(ctx); err != nil {
			return err
		}
		queue := slices.DeleteFunc(w.queue(w.Ledger.State()), func(d plan.Decision) bool {
			return d.AwaitsPerson() || w.progress(d.Job.ID).done
		})
		if len(queue) == 0 {
			return nil
		}
		// An agenda reads every job, so the many that only wait share one.
		agenda := w.agenda(w.Ledger.State())
		for _, d := range queue {
			if now := agenda.DecideOn(w.run, d.Job.ID); now.Action == plan.Wait && !now.AwaitsPerson() && now.Reason.Code != plan.AfterRecord {
				w.putOff(d.Job.ID, now.Reason)
				continue
			}
			if err := w.sendUntilDone(ctx, d.Job.ID); err != nil {
				return err
			}
			agenda = w.agenda(w.Ledger.State())
			if reply, _ := w.Ledger.State().Job(ledger.JobID{Account: w.account.Name, Item: d.Item.Next}); reply.Waiting() {
				break // A thread goes on before anything else.
			}
		}
	}
}

// sendUntilDone keeps the order of the queue: a job that has to be sent again
// goes before the next one.
func (w *worker) sendUntilDone(ctx context.Context, id ledger.JobID) error {
	for p := w.progress(id); !p.done; {
		d := w.awaitRecord(ctx, w.decide(w.Ledger.State(), id))
		switch {
		case d.Action == plan.Leave || d.AwaitsPerson():
			return nil
		case d.Action == plan.Wait:
			w.putOff(id, d.Reason)
			return nil
		case !d.Job.Exists() && !p.looked:
			return nil // It was queued a moment ago, and the next look covers it.
		}
		p.sends++
		p.done = p.sends == maxSends
		if err := w.sendOnce(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// putOff leaves a job for a later run.
func (w *worker) putOff(id ledger.JobID, why ledger.Reason) {
	w.progress(id).done = true
	w.report(Result{Job: id, Fate: Deferred, Reason: why})
}

// sendOnce makes one attempt at a job, and records its outcome.
func (w *worker) sendOnce(ctx context.Context, d plan.Decision) error {
	if ready, err := w.awaitTurn(ctx, d); !ready {
		return err
	}
	if err := w.connect(ctx); err != nil {
		return err
	}
	wanted := d.Job.Want().Fingerprint
	s := &send{worker: w, Decision: d, handle: platform.Handle(d.Job.Post().Handle), fingerprint: wanted}
	if !d.Job.Operation().Retracts() {
		if err := s.compose(); err != nil {
			return s.fail(ctx, platform.Errorf(platform.Invalid, "%v", err).WithCause(err))
		}
		if d.Action != plan.Announce && s.fingerprint != wanted {
			w.putOff(d.Job.ID, ledger.Reason{Code: plan.Overtaken})
			return nil
		}
	}
	if err := s.deliver(ctx); err != nil {
		return s.fail(ctx, err)
	}
	return nil
}

// awaitTurn waits for what has to come before a send: the end of an earlier
// request that could overwrite it, or the page that it links to.
func (w *worker) awaitTurn(ctx context.Context, d plan.Decision) (ready bool, err error) {
	if wait := d.Job.Post().EditAfter.Sub(w.Clock.Now()); wait > 0 && w.pause(ctx, wait) != nil {
		w.putOff(d.Job.ID, ledger.Reason{Code: plan.EditMustWait})
		return false, nil //nolint:nilerr // The account's other jobs may still fit.
	}
	if linked := d.Item.Kind == ledger.Article || d.Item.Kind == ledger.Reshare; linked && d.Action == plan.Announce && !d.Item.Announcement.Teaser.Verbatim {
		return w.awaitLink(ctx, d)
	}
	return true, nil
}

func (w *worker) measure() post.Measure {
	if m, ok := w.account.Client.(platform.Measurer); ok {
		return m.Measure()
	}
	if announcements := w.account.Platform.Announcements; announcements != nil {
		return announcements.Measure
	}
	return post.Measure{}
}

const slowestPoll = 15 * time.Second

// awaitLink lets an article's announcement go once its page is up. Otherwise
// the job stays queued, with the reason.
func (w *worker) awaitLink(ctx context.Context, d plan.Decision) (ready bool, err error) {
	own := d.Item.Announcement.Teaser.Link
	var blocked ledger.Reason
	switch {
	case own == "" && plan.Material(w.Ledger.State(), d.Item, d.Job).FirstURL == "":
		blocked.Code = ledger.NoLink
	case own == "" || d.Job.Retried() || w.pollLink(ctx, own, d.Job.Turn().Since):
		return true, nil
	default:
		blocked = ledger.Reason{Code: ledger.PageDown, Detail: own}
	}
	w.putOff(d.Job.ID, blocked)
	return false, w.record("blocked "+d.Job.ID.String(), func(tx *ledger.Tx) {
		if job, _ := tx.Job(d.Job.ID); job.Waiting() {
			job.Block(blocked)
			tx.PutJob(job)
		}
	})
}

func (w *worker) pollLink(ctx context.Context, url string, queued time.Time) bool {
	for interval := time.Second; !w.Content.Answers(ctx, url); interval = min(2*interval, slowestPoll) {
		now := w.Clock.Now()
		if w.linksUntil.IsZero() {
			// Half of what is left stays for the announcements behind this one.
			w.linksUntil = now.Add(min(w.SiteWait, w.Deadline.Sub(now)/2))
			w.Logf("%s: %s does not answer yet", w.account.Name, url)
		}
		if now.Sub(queued) > ledger.DeployWindow || !now.Before(w.linksUntil) || w.pause(ctx, min(interval, w.linksUntil.Sub(now))) != nil {
			return false
		}
	}
	return true
}
