package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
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
		if cut, ok := errors.AsType[platform.CutShort](err); ok {
			w.cut, err = &cut, nil
		}
		return err
	})
	w.listed = err == nil
	return err
}

// unlooked returns the jobs whose posts may exist without our knowing, and
// whether any of them is worth a listing now.
func (w *worker) unlooked(s *ledger.State) (jobs []ledger.Job, urgent bool) {
	agenda := w.agenda(s)
	for _, d := range agenda.Queue(w.run) {
		if !d.Job.Exists() && !w.progress(d.Job.ID).looked {
			jobs = append(jobs, d.Job)
			urgent = urgent || w.listed || d.Action != plan.Wait
		}
	}
	for job := range s.JobsOn(w.account.Name) {
		if !job.Standing().Search {
			continue
		}
		if item, _ := s.Item(job.ID.Item); agenda.Covers(w.run, item) && !w.progress(job.ID).looked {
			jobs, urgent = append(jobs, job), true
		}
	}
	return jobs, urgent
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
	var jobs []ledger.Job
	var results []Result
	err := w.record(w.account.Name+": look for existing posts", func(tx *ledger.Tx) {
		jobs, _ = w.unlooked(tx.State)
		clues := make([]match.Clues, len(jobs))
		for i, job := range jobs {
			item, _ := tx.Item(job.ID.Item)
			clues[i] = w.Content.Clues(item, w.account)
		}
		results = nil
		for i, m := range match.All(clues, w.listing, w.remotes(tx.State)) {
			if item, _ := tx.Item(jobs[i].ID.Item); m.Post == nil && m.Lookalike == "" && !w.listingCovers(item) {
				m.Lookalike = w.cut.Error() + ", so this one may be there already"
			}
			if fate := w.applyMatch(tx, jobs[i], m); fate != "" {
				results = append(results, Result{Job: jobs[i].ID, Fate: fate, URL: m.Post.URL})
			}
		}
	})
	if err != nil {
		return err
	}
	for _, job := range jobs {
		w.progress(job.ID).looked = true
	}
	for _, r := range results {
		w.report(r)
	}
	return nil
}

// listingCovers reports whether the listing would show a post about the item. Part
// of one does only if the author has dated the item within it, in any time zone.
func (w *worker) listingCovers(item ledger.Item) bool {
	return w.cut == nil || !item.Date.Equal(item.Seen) && w.cut.Covers(item.Date.Add(-24*time.Hour))
}

func (w *worker) applyMatch(tx *ledger.Tx, job ledger.Job, m match.Match) Fate {
	now := w.Clock.Now()
	public, prepared := m.Post != nil && m.Post.Draft == nil, job.Post().Handle != nil
	switch {
	case public && prepared && job.Turn().Unanswered > 0:
		// A send that we gave up on has landed after all.
		tx.Publish(now, job.ID, ledger.Unsure, ledger.Remote(m.Post.Remote))
		return Published
	case public:
		tx.Adopt(now, job.ID, ledger.Remote(m.Post.Remote), m.Named || prepared)
		return Adopted
	case job.Standing().Search:
		job.Searched()
	case m.Post != nil && !prepared:
		job.SetHandle(m.Post.Draft) // The file names this draft as its own.
		job.Unhold(ledger.Lookalike)
	case m.Lookalike != "" && !prepared && !job.Cleared():
		job.Hold(now, ledger.Lookalike, w.Scrubber.Brief(m.Lookalike))
	default:
		job.Unhold(ledger.Lookalike)
	}
	tx.PutJob(job)
	return ""
}

// remotes returns the account's posts that have a job.
func (w *worker) remotes(s *ledger.State) []platform.Remote {
	var remotes []platform.Remote
	for job := range s.JobsOn(w.account.Name) {
		if job.Exists() {
			remotes = append(remotes, platform.Remote(job.Post().Remote))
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
