package engine

import (
	"context"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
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
func (w *worker) awaitLink(ctx context.Context, t task) (ready bool, err error) {
	own := t.item.Pitch.Teaser.Link
	var blocked string
	switch {
	case own == "" && t.item.Copy == "":
		blocked = "the article has no address to link to; set site-url, or give it a canonical_url"
	case own == "" || t.job.Cleared || w.pollLink(ctx, own, t.job.Due):
		return true, nil
	default:
		blocked = own + " does not answer yet; if the site has been deployed, check site-url and permalink"
	}
	w.putOff(t.job.ID, blocked)
	return false, w.record("blocked "+t.job.ID.String(), func(tx *ledger.Tx) {
		if job, _ := tx.Job(t.job.ID); job.Waiting() {
			job.Blocked = blocked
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
