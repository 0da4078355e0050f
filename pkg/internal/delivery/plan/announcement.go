package plan

import (
	"reflect"
	"slices"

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
	silence := p.silence(e, item)
	announcement, audience, whyNot := p.firstRound(v, e, item, accounts, silence)
	if wanted && !item.Announced {
		item.Ahead = p.ahead(e, item.ID, announcement, accounts)
	}
	if whyNot.Code == ledger.Future && !wanted {
		p.foresee(e, item, accounts, whyNot)
	}
	sought := p.unrecordedRetractions(e, item, accounts)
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
	if withdraws(silence) {
		p.mute(item, silence)
	} else {
		p.replies(v, item.ID, silence)
		p.reshares(v, item.ID)
		p.corrections(v, item.ID, false)
	}
	p.warnOfVoice(v, item)
}

// firstRound returns what the article's own announcement is to be, who has yet to get it, and why others do not.
func (p *Plan) firstRound(v *Voice, e *site.Entry, item ledger.Item, accounts []ledger.Account, silence ledger.Reason) (
	announcement ledger.Announcement, audience []ledger.Account, whyNot ledger.Reason,
) {
	if withdraws(silence) {
		return postponed(item), nil, silence
	} else if silence.Code != "" {
		return announcement, nil, silence
	}
	retracts := Retracts(e, "", "")
	if whyNot.Code = ledger.LeftOut; retracts {
		whyNot.Code = ledger.Retracted
	}
	audience = p.audience(e, item, accounts)
	if manual := p.wantsDrafts(e, item) && !retracts; len(audience) > 0 || manual {
		announcement = v.Announcement(audience, 0)
		announcement.Manual = manual
	}
	return announcement, audience, whyNot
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
func (p *Plan) silence(e *site.Entry, item ledger.Item) ledger.Reason {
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
	return why
}

// withdraws reports a silence that is for reshares and corrections too.
func withdraws(silence ledger.Reason) bool {
	return silence.Code != "" && silence.Code != ledger.AnnounceOff && silence.Code != ledger.TooOldToAnnounce
}

// audience returns who has yet to hear of the article.
func (p *Plan) audience(e *site.Entry, item ledger.Item, accounts []ledger.Account) []ledger.Account {
	return slices.DeleteFunc(slices.Clone(accounts), func(account ledger.Account) bool {
		job, _ := p.job(account.Name, item)
		queued := wasQueued(item, job)
		over := job.Exists() || job.Dismissed() || item.Announced && !queued
		return over || !Addressed(e, account.Name, account.Platform) || Retracts(e, account.Name, account.Platform) || !queued && !p.isNew(e, item, account.Name)
	})
}

// wasQueued reports a job from the article's one round, and not from a search for a post to retract.
func wasQueued(item ledger.Item, job ledger.Job) bool {
	sought := job.Standing().Reason.Code == ledger.Retracted && job.Standing().Basis != ""
	return item.Announced && job.State() != "" && !sought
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
			p.reject(job, p.places[job.ID], teaser.Fault)
		default:
			job.Enqueue(p.Now)
			p.Tx.PutJob(job)
		}
	}
}

// reject turns down a job for a fault at that place, without waiting for its turn.
func (p *Plan) reject(job ledger.Job, place Place, fault string) {
	if job.Reject(p.Now, hash(fault), fault) {
		p.Rejected = append(p.Rejected, job)
		p.find(place.Path, post.Problem{Line: place.Line, Severity: post.Error, Message: fault})
	}
	p.Tx.PutJob(job)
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
