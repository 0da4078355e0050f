package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A task is a job with its item.
type task struct {
	job  ledger.Job
	item ledger.Item
}

// creates reports whether sending would make a new public post.
func (t task) creates() bool { return !t.job.Exists() && !t.job.Draft }

// setbacksPerRank is how many failed attempts cost a job its place in line, so
// that a post on which the platform chokes cannot block the rest for ever.
const setbacksPerRank = 3

// due returns the jobs that this run has something to send for, oldest first.
// Held jobs are among them, since a fresh look may clear them.
func (w *worker) due(s *ledger.State) []task {
	var tasks []task
	for job := range s.JobsOn(w.account.Name) {
		if !job.Waiting() || job.Blocked != "" && w.account.Platform.TakesArticles() {
			continue
		}
		if item, _ := s.Item(job.ID.Item); w.inScope(item) {
			tasks = append(tasks, task{job, item})
		}
	}
	when := func(t task) time.Time { return cmp.Or(t.item.Date, t.item.Seen) }
	slices.SortStableFunc(tasks, func(a, b task) int {
		return cmp.Or(cmp.Compare(a.job.Setbacks/setbacksPerRank, b.job.Setbacks/setbacksPerRank), when(a).Compare(when(b)))
	})
	return tasks
}

func (w *worker) inScope(item ledger.Item) bool {
	switch mode := w.scope.Mode; {
	case mode == Finish,
		mode == Queue && w.account.Platform.TakesArticles(),
		mode == Announce && !slices.Contains(w.scope.Items, item.ID),
		item.Kind == ledger.Line && item.Date.After(w.Clock.Now()),
		len(item.Doubt) > 0:
		return false
	}
	return w.Content.Has(item, w.account)
}

// onRation reports whether the item is of the sort that goes one to a run.
func (w *worker) onRation(item ledger.Item) bool {
	return item.Kind == ledger.Line && item.Date.IsZero() || w.scope.Mode == Queue && item.Automatic()
}

// reasonToWait says why a due job has to wait for a later run, if it does.
func (w *worker) reasonToWait(s *ledger.State, t task) string {
	switch {
	case !t.creates():
		return ""
	case t.item.Automatic() && w.atLimit(s):
		return fmt.Sprintf("the daily limit of %d is reached", w.account.DailyLimit)
	case w.rationed && w.onRation(t.item):
		return "the queue sends one post a run"
	}
	return ""
}

// atLimit counts today's posts, and those that may turn out to exist. A slot
// after today is the mark of a fast clock, and counts too.
func (w *worker) atLimit(s *ledger.State) bool {
	if w.account.DailyLimit == 0 {
		return false
	}
	year, month, day := w.Clock.Now().In(w.Location).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, w.Location)
	return s.SlotsSince(w.account.Name, midnight) >= w.account.DailyLimit
}

// forecast plays the account's jobs into tx, as if every request succeeded.
func (w *worker) forecast(tx *ledger.Tx) []Result {
	var results []Result
	now := w.Clock.Now()
	account, _ := tx.Account(w.account.Name)
	for _, t := range w.due(tx.State) {
		r := Result{Job: t.job.ID, Action: Deferred, Detail: cmp.Or(t.job.Held, w.reasonToWait(tx.State, t))}
		switch {
		case w.account.Broken != nil:
			r.Detail = w.account.Broken.Error()
		case !w.fits(account.Fault.Until) || account.Health() == ledger.Paused && now.Before(account.Fault.Until):
			r.Detail = account.Fault.Message
		case r.Detail != "":
		case t.job.Exists():
			r.Action, r.URL = Updated, t.job.Remote.URL
		case t.job.Draft:
			r.Action = Drafted
		default:
			r.Action = Published
			w.rationed = w.rationed || w.onRation(t.item)
			tx.Publish(now, t.job.ID, t.job.Want, platform.Remote{})
		}
		results = append(results, r)
	}
	return results
}
