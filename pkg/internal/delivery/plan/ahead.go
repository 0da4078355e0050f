package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// ahead says what the file allows of an announcement that has no copy to follow yet.
func (p *Plan) ahead(e *site.Entry, id string, a ledger.Announcement, audience []ledger.Account) ledger.Ahead {
	shares := func(account ledger.Account) bool { return p.SharedCanonical(e, p.Target(account.Name)) != nil }
	if !a.Wanted() || a.Teaser.Link == "" || e.Sighting.Awaits != "" || p.stale[id] || slices.ContainsFunc(e.Problems, isError) ||
		slices.ContainsFunc(audience, shares) || slices.ContainsFunc(p.accounts(ledger.Articles), shares) {
		return ""
	}
	lost := p.Tx.Meta().Loss.At
	if len(e.PublishedURLs)+len(e.Hints) > 0 || p.Now.Sub(lost) < yearAfterLoss && !e.Date.After(lost) {
		return ledger.OnceLooked
	}
	return ledger.Regardless
}

// mayLead reports an article whose announcement has not been queued, and need not wait for a copy.
func mayLead(item ledger.Item) bool {
	return item.Ahead != "" && !item.Announced && item.Announcement.Wanted() && len(item.Resembles) == 0
}

// HoldsUp reports that the article's announcement waits for the account to be searched for the job's post.
func (d Decision) HoldsUp() bool { return mayLead(d.Item) && !d.Job.Turn().LookedBack }

// lookGrace is how long an account that seems well has to look for an article, as it may be another workflow's.
const lookGrace = time.Hour

// AnnounceAhead queues the announcements of articles that have their own address and no copy yet. It comes
// after the article accounts' work, because an article that one of them adopts is not announced. looked has
// the jobs whose posts this run has searched for.
func AnnounceAhead(tx *ledger.Tx, looked map[ledger.JobID]bool, now time.Time, location *time.Location) {
	var items []ledger.Item
	for item := range tx.Items() {
		if mayLead(item) && copiesGiveWay(tx.State, item, looked, now) {
			items = append(items, item)
		}
	}
	if items == nil {
		return
	}
	slices.SortStableFunc(items, func(a, b ledger.Item) int {
		return cmp.Or(cmp.Compare(len(a.BacklogOn), len(b.BacklogOn)), byAge(a, b))
	})
	agendas := map[string]*Agenda{}
	for _, account := range tx.Accounts() {
		agendas[account.Name] = AgendaOf(tx.State, account.Name, now, location).afterQueue()
	}
	for _, item := range items {
		// The backlog is let go only as fast as it can be sent, so that it floods no queue and no chat with drafts.
		room := len(item.BacklogOn) == 0
		for name := range item.Announcement.Audience {
			_, full := agendas[name].full(item)
			room = room || !full || !agendas[name].isBacklog(item)
		}
		if !room {
			continue
		}
		tx.Announce(now, item.ID)
		for name := range item.Announcement.Audience {
			agendas[name].take(item)
		}
	}
}

// afterQueue returns the agenda as if all that waits had gone today.
func (a Agenda) afterQueue() *Agenda {
	for item, job := range a.waiting() {
		if counts(item, job) && !item.Date.After(a.now) {
			a.take(item)
		}
	}
	return &a
}

// copiesGiveWay reports that an article account is to have the article, and that none may be about to find it published.
func copiesGiveWay(s *ledger.State, item ledger.Item, looked map[ledger.JobID]bool, now time.Time) (wanted bool) {
	for job := range s.JobsOf(item.ID) {
		account, _ := s.Account(job.ID.Account)
		if !account.TakesCopies() || job.State() == ledger.Skipped {
			continue
		}
		turn := job.Turn()
		unable := account.Health() != ledger.Healthy || account.Pause.On() || !job.Waiting() || job.Blocked() || now.Sub(turn.Since) > lookGrace
		switch {
		case job.Held() && turn.Held.Code != ledger.Unanswered, turn.Blocked.Code == ledger.PageMissing:
			return false
		case looked[job.ID] || turn.LookedBack || job.InDoubt():
		case !unable || item.Ahead != ledger.Regardless:
			return false
		}
		wanted = true
	}
	return wanted
}
