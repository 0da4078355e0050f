package engine

import (
	"context"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// lookBack reaches past the age of the oldest article that can be announced.
const lookBack = 61 * 24 * time.Hour

// list fetches the account's posts, once a run.
func (w *worker) list(ctx context.Context) error {
	if w.listed {
		return nil
	}
	if err := w.connect(ctx); err != nil {
		return err
	}
	err := w.call(ctx, func() (err error) {
		w.listing, err = w.account.Client.List(ctx, w.Clock.Now().Add(-lookBack))
		return err
	})
	w.listed = err == nil
	return err
}

// unlooked returns the jobs whose posts may exist without our knowing, and
// whether any of them is worth a listing now.
func (w *worker) unlooked(s *ledger.State) (tasks []task, urgent bool) {
	for _, t := range w.due(s) {
		if !t.job.Exists() && !w.progress(t.job.ID).looked {
			tasks = append(tasks, t)
			urgent = urgent || w.listed || w.reasonToWait(s, t) == ""
		}
	}
	for job := range s.JobsOn(w.account.Name) {
		if !job.Survey || job.State != ledger.Skipped {
			continue
		}
		if item, _ := s.Item(job.ID.Item); w.inScope(item) && !w.progress(job.ID).looked {
			tasks, urgent = append(tasks, task{job, item}), true
		}
	}
	return tasks, urgent
}

// look checks the account for posts that are about to be created, and for the
// backlog. No job is created in a run that has not looked for it.
func (w *worker) look(ctx context.Context) error {
	if _, urgent := w.unlooked(w.Ledger.State()); !urgent {
		return nil
	}
	if err := w.list(ctx); err != nil {
		return err
	}
	var tasks []task
	var results []Result
	err := w.record(w.account.Name+": look for existing posts", func(tx *ledger.Tx) {
		tasks, _ = w.unlooked(tx.State)
		clues := make([]match.Clues, len(tasks))
		for i, t := range tasks {
			clues[i] = w.Content.Clues(t.item, w.account)
		}
		results = nil
		for i, m := range match.All(clues, w.listing, w.remotes(tx.State)) {
			if action := w.applyMatch(tx, tasks[i].job, m); action != "" {
				results = append(results, Result{Job: tasks[i].job.ID, Action: action, URL: m.Post.URL})
			}
		}
	})
	if err != nil {
		return err
	}
	for _, t := range tasks {
		w.progress(t.job.ID).looked = true
	}
	for _, r := range results {
		w.report(r)
	}
	return nil
}

func (w *worker) applyMatch(tx *ledger.Tx, job ledger.Job, m match.Match) Action {
	now := w.Clock.Now()
	public := m.Post != nil && m.Post.Draft == nil
	switch {
	case public && job.Handle != nil && job.Setbacks > 0:
		// An attempt that we gave up on has landed after all.
		tx.Publish(now, job.ID, ledger.Unsure, m.Post.Remote)
		return Published
	case public:
		tx.Adopt(now, job.ID, m.Post.Remote, m.Named || job.Handle != nil)
		return Adopted
	case job.Survey:
		job.Survey = false
	case m.Post != nil && job.Handle == nil:
		job.Handle, job.Held = m.Post.Draft, "" // The file names this draft as its own.
	case m.Doubt != "" && job.Handle == nil && !job.Cleared:
		job.Hold(now, w.Scrubber.Brief(m.Doubt))
	default:
		job.Held = ""
	}
	tx.PutJob(job)
	return ""
}

// remotes returns the account's posts that have a job.
func (w *worker) remotes(s *ledger.State) []platform.Remote {
	var remotes []platform.Remote
	for job := range s.JobsOn(w.account.Name) {
		if job.Exists() {
			remotes = append(remotes, job.Remote)
		}
	}
	return remotes
}

// locate completes a record that triage gave only an address.
func (w *worker) locate(ctx context.Context, remote platform.Remote) (platform.Remote, error) {
	if remote.ID != "" {
		return remote, nil
	}
	if err := w.list(ctx); err != nil {
		return remote, err
	}
	i := slices.IndexFunc(w.listing, func(p platform.Existing) bool { return match.Address(p.URL) == match.Address(remote.URL) })
	if i < 0 {
		return remote, platform.Errorf(platform.Invalid, "the account has no post at %s to update", remote.URL)
	}
	return w.listing[i].Remote, nil
}
