package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// noticeLoss records that there must have been a ledger before this one, if this has yet to see
// an article and the files have URLs as we write them.
func (p *Plan) noticeLoss() {
	if p.Tx.Meta().Site != "" {
		return
	}
	for item := range p.Tx.Items() {
		if item.Kind == ledger.Article {
			return
		}
	}
	for _, e := range p.View.Site.Entries {
		// A file that import or another tool has written has the post's id too.
		if len(e.Hints) == 0 && slices.ContainsFunc(p.Tx.Accounts(), func(a ledger.Account) bool { return p.looksWritten(a, e.PublishedURLs[a.Name]) }) {
			p.Tx.EditMeta(func(m *ledger.Meta) { m.NoteLoss(p.Now, e.Path+" has published_urls from an earlier run") })
			return
		}
	}
}

// looksWritten reports an entry in published_urls that speaks of an earlier ledger. One for an
// announcement counts only where the post cannot be looked for, and in the form that we give it.
func (p *Plan) looksWritten(a ledger.Account, entry string) bool {
	profile, known := p.Config.Platforms.Named(a.Platform)
	return entry != "" && !a.Retired &&
		(a.Role == ledger.Articles || known && profile.SendOnly() && strings.Contains(entry, profile.Announcements.PostPath))
}

const (
	// firstWeek lets every schedule that shares a ledger have its first run.
	firstWeek = 8 * 24 * time.Hour
	// yearAfterLoss is for what was withdrawn when a ledger was lost, and comes back.
	yearAfterLoss = 365 * 24 * time.Hour
)

// MayBeOld reports that the job's post could have gone out at any time before
// the ledger began, under another that was lost.
func MayBeOld(s *ledger.State, item ledger.Item, job ledger.Job) bool {
	account, _ := s.Account(job.ID.Account)
	switch {
	case job.Turn().LookedBack, !job.Waiting(), item.Kind == ledger.Release, item.Parent != "":
		return false
	case !s.Meta().Loss.At.IsZero() && job.Turn().Since.Sub(s.Meta().Loss.At) < yearAfterLoss:
		return true
	case item.Kind == ledger.Article:
		return !item.Seen.After(account.Since)
	}
	return item.Seen.Sub(s.Began()) < firstWeek
}

// rerunLife is for how long a run, and so its text, can be repeated.
const rerunLife = 31 * 24 * time.Hour

// PredatesLoss reports that a ledger which was lost may have had the job's post. It is
// narrower than MayBeOld, because it leads to a hold and not to a longer look.
func PredatesLoss(s *ledger.State, item ledger.Item, job ledger.Job) bool {
	lost := s.Meta().Loss.At
	account, _ := s.Account(job.ID.Account)
	switch {
	case lost.IsZero(), item.Seen.Sub(lost) > yearAfterLoss, item.Kind == ledger.Reply:
		return false
	case item.Kind == ledger.Text:
		return item.Seen.Sub(lost) < rerunLife
	case item.Kind == ledger.Line && item.Date.IsZero():
		return item.Seen.Equal(firstRead(s, item))
	case item.Kind != ledger.Article:
		return !item.Date.After(lost)
	case item.Seen.After(latest(lost, account.Since)):
		return lost.Sub(item.Date) > 24*time.Hour // A new one's date is the start of its day.
	}
	// One that has been brought out since may have been out before, too.
	return !item.Date.After(lost) || item.Date.Equal(item.Seen) || !item.Revealed.IsZero()
}

// firstRead returns when the ledger first had a line from the same file.
func firstRead(s *ledger.State, line ledger.Item) time.Time {
	path, _, _ := strings.Cut(line.Source, "#")
	for item := range s.Items() {
		if inFile(item, path) {
			return item.Seen
		}
	}
	return line.Seen
}
