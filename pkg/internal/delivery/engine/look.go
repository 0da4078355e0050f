package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/imprint"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A quarry is a job whose post is looked for.
type quarry struct {
	ledger.Job
	clues match.Clues
	// whole reports that only a whole listing can tell.
	whole bool
}

// clockSkew is how far a platform's clock may be behind ours.
const clockSkew = 10 * time.Minute

func (w *worker) quarries(s *ledger.State, jobs []ledger.Job) []quarry {
	quarries := make([]quarry, len(jobs))
	for i, job := range jobs {
		item, _ := s.Item(job.ID.Item)
		q := quarry{Job: job, clues: w.Content.Clues(plan.Material(s, item, job), w.account)}
		if q.clues.MayBeOld = plan.MayBeOld(s, item, job); s.Meta().Loss.At.IsZero() {
			q.clues.Marks = nil
		}
		// That another file takes the post for which this one is held does not make it new.
		q.clues.Doubted = q.clues.Words != nil && !item.Distinct && (q.clues.MayBeOld || job.Turn().Held.Code == ledger.Lookalike)
		switch {
		case item.Kind == ledger.Reply:
			_, parent := s.Answered(item, w.account.Name)
			q.clues.After, q.clues.Parent = parent.Public.Add(-clockSkew), cmp.Or(parent.Remote.ID, parent.Remote.URL, item.Parent)
		case item.Kind == ledger.Reshare:
			q.clues.After = item.Date.Add(-clockSkew)
		case item.Kind == ledger.Line && !item.Date.IsZero():
			q.clues.After = item.Date.Add(-plan.MinRecurrence) // Last month's may say the same.
		case q.clues.Names() || q.clues.MayBeOld || q.clues.Doubted:
			q.whole = true
		default:
			q.clues.After, q.clues.Copies = w.Clock.Now().Add(-lookBack), nil
		}
		quarries[i] = q
	}
	return quarries
}

// unlooked returns the jobs whose posts may exist without our knowing, and
// whether any of them is worth a listing now.
func (w *worker) unlooked(s *ledger.State) (jobs []ledger.Job, urgent bool) {
	agenda := w.agenda(s)
	for _, d := range agenda.Queue(w.run) {
		if !d.Job.Exists() && !w.progress(d.Job.ID).looked {
			jobs = append(jobs, d.Job)
			urgent = urgent || w.listed || d.Action != plan.Wait || d.HoldsUp() || d.Item.Named[w.account.Name] != ""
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
	before := w.Ledger.State()
	jobs, urgent := w.unlooked(before)
	if !urgent {
		return nil
	}
	quarries := w.quarries(before, jobs)
	if err := w.list(ctx, slices.ContainsFunc(quarries, func(q quarry) bool { return q.whole })); err != nil {
		return err
	}
	// No post is taken for an article's without a look at its words.
	needsWords := func(m match.Match) bool {
		return m.Post != nil || m.Lookalike != "" && w.account.Platform.Articles.KnownBySlug
	}
	if _, exports := w.account.Client.(platform.Exporter); exports && !w.whole && slices.ContainsFunc(w.match(before, quarries), needsWords) {
		if err := w.list(ctx, true); err != nil {
			return err
		}
	}
	if err := w.seek(ctx, before, quarries); err != nil {
		return err
	}
	var results []Result
	var absent []quarry
	early := map[ledger.JobID]bool{} // It is too soon to tell.
	overtaken := false
	err := w.record(w.account.Name+": look for existing posts", func(tx *ledger.Tx) {
		jobs, _ := w.unlooked(tx.State)
		// One that was queued a moment ago may need the next look.
		quarries = slices.DeleteFunc(w.quarries(tx.State, jobs), func(q quarry) bool { return q.whole && !w.whole })
		results, absent = nil, nil
		// Another run may have tied the name to someone else, whose posts these are not.
		if overtaken = w.identity.ID != "" && !w.pinned(tx.State); overtaken {
			return
		}
		lags := w.listingMayLag(tx.State)
		for i, m := range w.match(tx.State, quarries) {
			q := quarries[i]
			if early[q.ID] = lags && m.Missing && q.Waiting() && !q.Held() && !q.Cleared(); early[q.ID] {
				continue
			}
			switch fate, lacks := w.applyMatch(tx, q, w.weigh(tx.State, q, m)); {
			case fate == Published:
				results = append(results, w.published(q.Job, m.Post.Remote))
			case fate != "":
				results = append(results, Result{Job: q.ID, Fate: fate, URL: m.Post.URL, Receipt: m.Post.Receipt})
			case lacks:
				absent = append(absent, q)
			}
		}
	})
	if err != nil {
		return err
	} else if overtaken {
		return errOvertaken
	}
	w.noteAbsent(absent)
	for _, q := range quarries {
		if w.progress(q.ID).looked = !early[q.ID]; early[q.ID] {
			w.putOff(q.ID, ledger.Reason{Code: plan.AfterDoubt})
		}
	}
	for _, r := range results {
		w.report(r)
	}
	return nil
}

// listingMayLag reports a request whose post may exist, and not be listed yet. A file that
// was made from that post's file names it too.
func (w *worker) listingMayLag(s *ledger.State) bool {
	for job := range s.JobsOn(w.account.Name) {
		if job.InDoubt() && !job.Exists() && w.Clock.Now().Before(job.Claim().Settles) {
			return true
		}
	}
	return false
}

// noteAbsent spares later runs the search for posts that the account turned out not to have.
func (w *worker) noteAbsent(quarries []quarry) {
	w.Ledger.Tentatively(w.account.Name+": no such posts", func(tx *ledger.Tx) {
		for _, q := range quarries {
			job, _ := tx.Job(q.ID)
			if !q.Standing().Search {
				job.LookedBack()
			} else if job.Standing().Basis == q.Standing().Basis {
				job.Searched()
			}
			tx.PutJob(job)
		}
	})
}

func (w *worker) match(s *ledger.State, quarries []quarry) []match.Match {
	if w.account.Platform.SendOnly() {
		return w.matchUnseen(s, quarries)
	}
	clues := make([]match.Clues, len(quarries))
	for i, q := range quarries {
		clues[i] = q.clues
	}
	return match.All(clues, w.posts, w.taken(s))
}

// weigh turns into doubt what a match does not prove.
func (w *worker) weigh(s *ledger.State, q quarry, m match.Match) match.Match {
	switch {
	case m.Post == nil && m.Lookalike == "" && !w.covers(s, q):
		return match.Match{Lookalike: w.cut.Error() + ", so this one may be there already"}
	case m.Post != nil && q.clues.Text != "" && s.Meta().Loss.At.IsZero() && !m.Post.Published.IsZero() && w.Clock.Now().Sub(m.Post.Published) > lookBack:
		return match.Match{Lookalike: "the account said the same on " + m.Post.Published.Format(time.DateOnly) + ", at " + m.Post.URL}
	}
	return m
}

// covers reports whether the listing would show the quarry's post, if it had one.
func (w *worker) covers(s *ledger.State, q quarry) bool {
	item, _ := s.Item(q.ID.Item)
	undated, meta := item.Date.IsZero() || item.Date.Equal(item.Seen), s.Meta()
	switch {
	case w.cut == nil:
		return true
	case item.Parent != "":
		return w.cut.Covers(q.clues.After)
	case undated && q.whole:
		// It may be of any age, unless it is known that no ledger came before this one.
		return meta.Witnessed != "" && meta.Loss.At.IsZero() && w.cut.Covers(w.Clock.Now().Add(-lookBack))
	}
	return w.cut.Covers(cmp.Or(item.Date, item.Seen).Add(-24 * time.Hour)) // In any time zone.
}

// applyMatch records what was found. absent reports a search for nothing that need not be made again.
func (w *worker) applyMatch(tx *ledger.Tx, q quarry, m match.Match) (_ Fate, absent bool) {
	now, job := w.Clock.Now(), q.Job
	public, prepared := m.Post != nil && m.Post.Draft == nil, job.Post().Handle != nil
	switch {
	case public && prepared && job.Turn().Unanswered > 0:
		// A send that we gave up on has landed after all.
		tx.Publish(now, job.ID, ledger.Unsure, ledger.Remote(m.Post.Remote))
		return Published, false
	case public:
		tx.Adopt(now, job.ID, ledger.Remote(m.Post.Remote), m.Named || prepared)
		if m.Named && len(job.Post().Imprints) == 0 && w.account.Platform.TakesArticles() {
			job, _ = tx.Job(job.ID)
			job.SetImprint(w.adoptedText(tx.State, q, m.Post.Post))
			tx.PutJob(job)
		}
		return Adopted, false
	case job.Standing().Search:
		absent = true
	case m.Post != nil && !prepared:
		job.SetHandle(m.Post.Draft) // The file names this draft, or an earlier attempt left it.
		job.Unhold(ledger.Lookalike)
	case m.Lookalike != "" && !prepared && !job.Cleared():
		job.Hold(now, ledger.Lookalike, w.Scrubber.Brief(m.Lookalike))
	default:
		job.Unhold(ledger.Lookalike)
		absent = q.whole
	}
	tx.PutJob(job)
	return "", absent
}

// adoptedText returns the imprint from which on an adopted post counts as edited. That is the post
// as it is, unless it was ours under a ledger that was lost: then what the file lacks is an edit already.
func (w *worker) adoptedText(s *ledger.State, q quarry, live post.Post) string {
	if item, _ := s.Item(q.ID.Item); q.clues.Recorded != "" && q.clues.Words.Telling() && !s.Meta().Loss.At.IsZero() {
		if ours, err := w.Content.Post(item, w.account, w.measure()); err == nil && !imprint.Matches(live, imprint.Sent(ours)) {
			return imprint.Sent(ours)
		}
	}
	return imprint.Shown(live)
}
