package engine

import (
	"context"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

const (
	// deployWait is how long a run waits for the author's site to catch up.
	deployWait = 3 * time.Minute
	// deployWindow is for how long a missing page is put down to a deployment.
	deployWindow = time.Hour
	slowestPoll  = 15 * time.Second
)

// awaitLink lets an article's announcement go once its page is up. Otherwise
// the job stays queued, with the reason.
func (w *worker) awaitLink(ctx context.Context, d plan.Decision) (ready bool, err error) {
	own := d.Item.Announcement.Teaser.Link
	var blocked ledger.Reason
	switch {
	case own == "" && d.Item.FirstURL == "":
		blocked.Code = ledger.NoLink
	case own == "" || d.Job.Cleared() || w.pollLink(ctx, own, d.Job.Turn().Since):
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
			w.linksUntil = now.Add(min(deployWait, w.Deadline.Sub(now)/2))
			w.Logf("%s: %s does not answer yet", w.account.Name, url)
		}
		if now.Sub(queued) > deployWindow || !now.Before(w.linksUntil) || w.pause(ctx, min(interval, w.linksUntil.Sub(now))) != nil {
			return false
		}
	}
	return true
}
