package plan

import (
	"maps"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// reshareWindow is how late a reshare may go. It outlasts a weekly schedule that misses a turn.
const reshareWindow = 14 * 24 * time.Hour

// expired reports whether the time has passed for announcing the item.
func expired(item ledger.Item, now time.Time) bool {
	return TooOld(item.Date, now) || item.Kind == ledger.Reshare && now.Sub(item.Date) > reshareWindow
}

// A date is one day's reshare.
type date struct {
	at time.Time
	// audience has yet to get it, and for those in passed it is not to be.
	audience, passed []ledger.Account
	// times has each account's own time on that day.
	times map[string]time.Time
}

// narrow makes the reshare due at its audience's earliest time. An account with a later one joins once that is next, or has come.
func (d *date) narrow(now time.Time) {
	if len(d.audience) > 0 {
		first := slices.MinFunc(d.audience, func(a, b ledger.Account) int { return d.times[a.Name].Compare(d.times[b.Name]) })
		d.at = d.times[first.Name]
	}
	d.audience = slices.DeleteFunc(d.audience, func(a ledger.Account) bool { return d.times[a.Name].After(latest(d.at, now)) })
}

// reshares plans an announcement for each of the voice's dates.
func (p *Plan) reshares(v *Voice, id string) {
	item, _ := p.Tx.Item(id)
	var dates map[string]*date
	var whyNot ledger.Reason
	if len(item.Resembles) == 0 {
		dates, whyNot = p.dates(v, item), ledger.Reason{Code: ledger.DateRemoved}
	}
	for _, id := range slices.Sorted(maps.Keys(dates)) {
		if !slices.Contains(item.Reshares, id) {
			item.Reshares = append(slices.Clip(item.Reshares), p.addChild(item, ledger.Reshare, id).ID)
			p.Tx.PutItem(item)
		}
	}
	for _, id := range item.Reshares {
		reshare, _ := p.Tx.Item(id)
		reshare.Source, reshare.Digest = item.Label()+", again on "+id[len(id)-len(time.DateOnly):], item.Digest
		d := dates[id]
		if d == nil {
			p.setAnnouncement(reshare, ledger.Announcement{}, whyNot)
			p.replies(v, id, whyNot)
			continue
		}
		d.narrow(p.Now)
		reshare.Date = keep(reshare.Date, d.at)
		for _, account := range d.passed {
			job, _ := p.job(account.Name, reshare)
			job.Dismiss(ledger.Reason{Code: ledger.DatePassed})
			p.Tx.PutJob(job)
		}
		var announcement ledger.Announcement
		if len(d.audience) > 0 {
			announcement = v.Announcement(d.audience, 0)
		}
		if p.script(v, reshare, 0, d.audience, announcement, whyNot); !p.stale[id] {
			p.Tx.EnqueueAudience(p.Now, id, announcement)
		}
		p.replies(v, id, ledger.Reason{})
	}
}

// dates returns the item's reshares by id, less those long past of which the ledger knows nothing.
func (p *Plan) dates(v *Voice, item ledger.Item) (dates map[string]*date) {
	for _, account := range p.accounts(ledger.Announcements) {
		if !v.reaches(account) {
			continue
		}
		social := v.social(account)
		for i, at := range social.Reshare {
			id, late := item.ID+"_again-"+at.Format(time.DateOnly), p.Now.Sub(at) > reshareWindow
			job, known := p.Tx.Job(ledger.JobID{Account: account.Name, Item: id})
			if late && !known {
				continue
			}
			if dates == nil {
				dates = map[string]*date{}
			}
			if dates[id] == nil {
				dates[id] = &date{at: at, times: map[string]time.Time{}}
			}
			// One announcement stands for all that are due together.
			overtaken := item.Announcement.Includes(account.Name) || i+1 < len(social.Reshare) && !social.Reshare[i+1].After(p.Now)
			switch d := dates[id]; {
			case job.Exists() || job.Dismissed():
			case !job.InDoubt() && !at.After(p.Now) && (late || social.Retract || overtaken && !job.Retried()):
				d.passed = append(d.passed, account)
			case !social.Retract:
				d.audience, d.times[account.Name] = append(d.audience, account), at
			}
		}
	}
	return dates
}
