package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// lookBack reaches past the age of the oldest article that can be announced.
const lookBack = 61 * 24 * time.Hour

// A listing is the account's posts, as far as a run has had to read them.
type listing struct {
	posts []platform.Existing
	// listed reports that it has been read; whole, that it has articles' bodies, or
	// announcements of any age.
	listed, whole bool
	// cut is set if the platform gave only a part.
	cut *platform.CutShort
}

// list fetches the account's posts, once a run unless more of them are needed later.
func (w *worker) list(ctx context.Context, whole bool) error {
	if w.listed && (w.whole || !whole) {
		return nil
	}
	if w.account.Platform.SendOnly() {
		w.listing = listing{listed: true, whole: true}
		return nil
	}
	if err := w.connect(ctx); err != nil {
		return err
	}
	since := w.Clock.Now().Add(-lookBack)
	if whole {
		since = time.Unix(0, 0)
	}
	return w.call(ctx, func() (err error) {
		l := listing{listed: true, whole: whole}
		if exporter, ok := w.account.Client.(platform.Exporter); ok && whole {
			l.posts, err = exporter.Export(ctx)
		} else {
			l.posts, err = w.account.Client.(platform.Client).List(ctx, since)
		}
		if cut, ok := errors.AsType[platform.CutShort](err); ok {
			l.cut, err = &cut, nil
		}
		for i := range l.posts {
			l.posts[i].Post.HTML = w.account.Platform.TakesHTML()
		}
		if err == nil {
			w.listing = l
		}
		return err
	})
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

// taken adds to remotes the drafts that jobs have, or may have.
func (w *worker) taken(s *ledger.State) []platform.Remote {
	taken := w.remotes(s)
	drafter, ok := w.account.Client.(platform.Drafter)
	if !ok {
		return taken
	}
	drafts, claims := map[string]bool{}, map[string]bool{}
	for job := range s.JobsOn(w.account.Name) {
		if handle := job.Post().Handle; handle != nil && !job.Exists() {
			drafts[drafter.DraftID(platform.Handle(handle))] = true
		} else if job.InDoubt() {
			claims[job.Claim().ID] = true
		}
	}
	for _, p := range w.posts {
		if p.Draft != nil && (drafts[p.ID] || claims[p.Attempt]) {
			taken = append(taken, p.Remote)
		}
	}
	return taken
}

// locate completes a record that triage gave only an address.
func (w *worker) locate(ctx context.Context, remote platform.Remote) (platform.Remote, error) {
	if remote.ID != "" {
		return remote, nil
	}
	if remote.URL == "" {
		return remote, platform.Errorf(platform.Invalid, "%s has not said which post was made", w.account.Platform.Title).
			WithFix("Give its address with the command published, and then retry this job.")
	}
	if locator, ok := w.account.Client.(platform.Locator); ok {
		if remote.ID = locator.Locate(remote.URL); remote.ID == "" {
			return remote, platform.Errorf(platform.Invalid, "%s is not the address of a post of this account", remote.URL).WithFix("Change the post by hand, and skip this job.")
		}
		return remote, nil
	}
	if err := w.list(ctx, w.account.Platform.Announces()); err != nil {
		return remote, err
	}
	i := slices.IndexFunc(w.posts, func(p platform.Existing) bool { return match.Address(p.URL) == match.Address(remote.URL) })
	if i < 0 {
		return remote, platform.Errorf(platform.Invalid, "the account has no post at %s", remote.URL)
	}
	return w.posts[i].Remote, nil
}
