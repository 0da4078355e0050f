package engine

import (
	"context"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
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
		tasks := slices.DeleteFunc(w.due(w.Ledger.State()), func(t task) bool {
			return t.job.Held != "" || w.progress(t.job.ID).done
		})
		if len(tasks) == 0 {
			return nil
		}
		for _, t := range tasks {
			if err := w.sendUntilDone(ctx, t.job.ID); err != nil {
				return err
			}
		}
	}
}

// sendUntilDone keeps the order of the queue: a job that has to be sent again
// goes before the next one.
func (w *worker) sendUntilDone(ctx context.Context, id ledger.JobID) error {
	for p := w.progress(id); !p.done; {
		s := w.Ledger.State()
		job, _ := s.Job(id)
		item, _ := s.Item(id.Item)
		t := task{job, item}
		if !job.Waiting() || job.Held != "" || !w.inScope(item) {
			return nil
		}
		if reason := w.reasonToWait(s, t); reason != "" {
			w.putOff(id, reason)
			return nil
		}
		if !job.Exists() && !p.looked {
			return nil // It was queued a moment ago, and the next look covers it.
		}
		p.sends++
		p.done = p.sends == maxSends
		if err := w.send(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// putOff leaves a job for a later run.
func (w *worker) putOff(id ledger.JobID, reason string) {
	w.progress(id).done = true
	w.report(Result{Job: id, Action: Deferred, Detail: reason})
}

// send makes one attempt at a job, and records its outcome.
func (w *worker) send(ctx context.Context, t task) error {
	if ready, err := w.awaitTurn(ctx, t); !ready {
		return err
	}
	if err := w.connect(ctx); err != nil {
		return err
	}
	c := &claim{worker: w, task: t, handle: t.job.Handle}
	p, err := w.Content.Post(t.item, w.account, w.measure())
	if err != nil {
		c.fingerprint = t.job.Want
		return c.fail(ctx, platform.Errorf(platform.Invalid, "%v", err))
	}
	c.post, c.fingerprint = p, p.Fingerprint()
	if w.account.Platform.TakesArticles() && c.fingerprint != t.job.Want {
		w.putOff(t.job.ID, errOvertaken.Error())
		return nil
	}
	if err := c.deliver(ctx); err != nil {
		return c.fail(ctx, err)
	}
	return nil
}

// awaitTurn waits for what has to come before a send: the end of an earlier
// request that could overwrite it, or the page that it links to.
func (w *worker) awaitTurn(ctx context.Context, t task) (ready bool, err error) {
	if wait := t.job.Quiet.Sub(w.Clock.Now()); wait > 0 && w.pause(ctx, wait) != nil {
		w.putOff(t.job.ID, "an earlier request could still overwrite the edit")
		return false, nil //nolint:nilerr // The account's other jobs may still fit.
	}
	if w.account.Platform.Announces() && t.item.Kind == ledger.Article {
		return w.awaitLink(ctx, t)
	}
	return true, nil
}

func (w *worker) measure() post.Measure {
	if m, ok := w.account.Client.(platform.Measurer); ok {
		return m.Measure()
	}
	return w.account.Platform.Announcements.Measure
}
