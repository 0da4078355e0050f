package plan

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// announce keeps an article's announcements in step with it. If an article account
// wants it, they are queued when that publishes it, or by AnnounceAhead; otherwise, now.
func (p *Plan) announce(e *site.Entry, item ledger.Item, accounts []ledger.Account, wanted bool) {
	v := ArticleVoice(p.View.Site, e, p.listen())
	var announcement ledger.Announcement
	var audience []ledger.Account
	whyNot, silent := p.silence(e, item)
	// An article that is not announced, or no longer, may still be reshared and corrected.
	withdrawn := silent && whyNot.Code != ledger.AnnounceOff && whyNot.Code != ledger.TooOldToAnnounce
	mute := whyNot
	if !silent {
		if whyNot.Code = ledger.LeftOut; Retracts(e, "", "") {
			whyNot.Code = ledger.Retracted
		}
		audience = p.audience(e, item, accounts)
		if manual := p.wantsDrafts(e, item) && !Retracts(e, "", ""); len(audience) > 0 || manual {
			announcement = v.Announcement(audience, 0)
			announcement.Manual = manual
		}
	} else if withdrawn {
		announcement = postponed(item)
	}
	if wanted && !item.Announced {
		item.Ahead = p.ahead(e, item.ID, announcement, accounts)
	}
	if whyNot.Code == ledger.Future && !wanted {
		p.foresee(e, item, accounts, whyNot)
	}
	// One that only the file knows of has to be found before it can be taken back.
	sought := slices.DeleteFunc(slices.Clone(accounts), func(account ledger.Account) bool {
		job, _ := p.job(account.Name, item)
		return e.PublishedURLs[account.Name] == "" || job.Exists() || !Retracts(e, account.Name, account.Platform)
	})
	if len(sought) > 0 {
		announcement.Teaser = stored(v.shared())
	}
	item.DraftsDue = item.DraftsDue && announcement.Manual
	p.script(v, item, 0, audience, announcement, whyNot)
	if announcement.Wanted() && !wanted && !p.stale[item.ID] || item.FirstURL != "" {
		p.Tx.Announce(p.Now, item.ID)
	}
	for _, account := range sought {
		job, _ := p.job(account.Name, item)
		p.seekRetracted(e, job, account)
	}
	if withdrawn {
		p.mute(item, mute)
	} else {
		p.replies(v, item.ID, mute)
		p.reshares(v, item.ID)
		p.corrections(v, item.ID, false)
	}
	p.warnOfVoice(v, item)
}

// foresee gives a future article that is only to be announced its jobs, so that they have a time.
func (p *Plan) foresee(e *site.Entry, item ledger.Item, accounts []ledger.Account, why ledger.Reason) {
	for _, account := range p.audience(e, item, accounts) {
		if job, known := p.job(account.Name, item); !known && !e.Options.Announce.Off {
			p.withhold(job, why)
		}
	}
}

// warnOfVoice reports the voice's warnings, if what the item's family is to say has changed.
func (p *Plan) warnOfVoice(v *Voice, before ledger.Item) {
	if after, _ := p.Tx.Item(before.ID); len(v.Problems) > 0 && (!reflect.DeepEqual(before.Announcement, after.Announcement) || len(after.Reshares) > len(before.Reshares)) {
		p.find(v.path, v.Problems...)
	}
}

// Compose returns a teaser's post on an account, and the warnings about it, at that line.
func Compose(teaser ledger.Teaser, account config.Account, line int) (compose.Announcement, []post.Problem, error) {
	made, err := compose.Announce(Teaser(teaser), account.Template, account.Platform.Announcements.Measure)
	var problems []post.Problem
	for _, warning := range made.Warnings {
		problems = append(problems, post.Problem{Line: line, Severity: post.Warning, Message: "on " + account.Platform.Title + ", " + warning})
	}
	return made, problems, err
}

// checkWording returns the warnings about what is new in the item's next announcement.
func (p *Plan) checkWording(item ledger.Item, next ledger.Announcement) (problems []post.Problem) {
	if len(next.Audience) == 0 {
		return nil
	}
	after := item
	after.SetAnnouncement(next)
	for _, account := range p.Config.EveryAccount() {
		known := item.Announcement.Includes(account.Name) && reflect.DeepEqual(item.TeaserFor(account.Name), after.TeaserFor(account.Name))
		if next.Includes(account.Name) && !known && account.Platform.Announces() {
			line := p.places[ledger.JobID{Account: account.Name, Item: item.ID}].Line
			_, warnings, _ := Compose(after.TeaserFor(account.Name), account, line) // An error is reported when its turn comes.
			problems = append(problems, warnings...)
		}
	}
	return problems
}

// postponed returns the announcement of an article that is withdrawn, and may return.
func postponed(item ledger.Item) ledger.Announcement {
	if item.Announced {
		return ledger.Announcement{}
	}
	return ledger.Announcement{Teaser: item.Announcement.Teaser}
}

// silence says why the article is not announced anywhere, if it is not.
func (p *Plan) silence(e *site.Entry, item ledger.Item) (ledger.Reason, bool) {
	why, withheld := Withheld(e, p.Now)
	switch {
	case withheld:
	case item.Unreadable != "":
		why.Code = ledger.HasError
	case e.Options.Announce.Off:
		why.Code = ledger.AnnounceOff
	case TooOld(item.Date, p.Now):
		why.Code = ledger.TooOldToAnnounce
	}
	return why, why.Code != ""
}

// audience returns who has yet to hear of the article.
func (p *Plan) audience(e *site.Entry, item ledger.Item, accounts []ledger.Account) []ledger.Account {
	return slices.DeleteFunc(slices.Clone(accounts), func(account ledger.Account) bool {
		job, queued := p.job(account.Name, item)
		over := job.Exists() || job.Dismissed() || item.Announced && !queued
		return over || !Addressed(e, account.Name, account.Platform) || Retracts(e, account.Name, account.Platform) || !p.isNew(e, item, account.Name)
	})
}

// wantsDrafts reports whether the article has yet to get its drafts for manual channels.
func (p *Plan) wantsDrafts(e *site.Entry, item ledger.Item) bool {
	if item.Announced {
		return item.DraftsDue
	}
	asked := item.DraftsDue || item.Announcement.Manual || len(p.Config.Manual) > 0 // Another workflow may have the setting.
	return asked && slices.ContainsFunc(p.backlogKeepers(), func(name string) bool { return p.isNew(e, item, name) })
}

// setAnnouncement saves the item with the announcement, and brings the jobs that
// exist for it into line.
func (p *Plan) setAnnouncement(item ledger.Item, announcement ledger.Announcement, whyNot ledger.Reason) {
	old := item
	item.SetAnnouncement(announcement)
	p.Tx.PutItem(item)
	for _, account := range p.Tx.Accounts() {
		job, known := p.job(account.Name, item)
		if account.Role != ledger.Announcements || job.Exists() || job.InDoubt() || job.Dismissed() {
			continue
		}
		included, teaser := announcement.Includes(account.Name), item.TeaserFor(account.Name)
		answered, _ := p.Tx.Job(ledger.JobID{Account: account.Name, Item: item.Parent})
		switch {
		case included && item.Kind == ledger.Reply && !answered.Exists():
			p.withhold(job, ledger.Reason{Code: ledger.AfterPart})
		case !known, job.Standing().Reason.Code == ledger.Retracted && !included:
		case !included:
			p.withhold(job, whyNot)
		case job.State() == ledger.Rejected && reflect.DeepEqual(old.TeaserFor(account.Name), teaser):
		case teaser.Fault != "":
			p.rejectAnnouncement(job, teaser.Fault)
		default:
			job.Enqueue(p.Now)
			p.Tx.PutJob(job)
		}
	}
}

// rejectAnnouncement turns down one that has a fault, without waiting for its turn.
func (p *Plan) rejectAnnouncement(job ledger.Job, fault string) {
	if job.Reject(p.Now, hash(fault), fault) {
		place := p.places[job.ID]
		p.Rejected = append(p.Rejected, job)
		p.find(place.Path, post.Problem{Line: place.Line, Severity: post.Error, Message: fault})
	}
	p.Tx.PutJob(job)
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

// expire drops the announcements whose time has passed while they waited.
func (p *Plan) expire() {
	for item := range p.Tx.Items() {
		if len(item.Announcement.Audience) > 0 && expired(item, p.Now) {
			why := ledger.Reason{Code: ledger.TooOldToAnnounce}
			if item.Kind == ledger.Reshare {
				why.Code = ledger.DatePassed
			}
			p.setAnnouncement(item, ledger.Announcement{Teaser: item.Announcement.Teaser}, why)
		}
	}
}
