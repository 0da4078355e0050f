package plan

import (
	"cmp"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// An Outlook extends a plan's decisions to what a run would decide along the way:
// the announcements that have no job yet, and the posts that only a file knows of.
type Outlook struct {
	plan    *Plan
	agendas map[string]Agenda
	// recorded holds the address of every post in the ledger.
	recorded map[string]bool
}

// Outlook returns the outlook after Articles.
func (p *Plan) Outlook() Outlook {
	o := Outlook{p, map[string]Agenda{}, map[string]bool{}}
	for _, account := range p.Config.EveryAccount() {
		if slices.Contains(p.Accounts, account.Name) {
			agenda := AgendaOf(p.Tx.State, account.Name, p.Now, p.Config.Location)
			agenda.pace = PaceOf(account)
			o.agendas[account.Name] = agenda
		}
	}
	for _, job := range p.Tx.Jobs() {
		o.recorded[job.Post().Remote.Mark()] = true
	}
	return o
}

// Published reports whether the account has the article's post, by the ledger or by the file.
func (o Outlook) Published(e *site.Entry, job ledger.Job) bool {
	url := e.PublishedURLs[job.ID.Account]
	return job.Exists() || url != "" && !o.recorded[url] // A copied file has another's URL.
}

// progress is how an article stands on the accounts that get it whole.
type progress struct{ published, sending, delayed, stuck, held bool }

// Article returns the decision for the article on each of the targets.
func (o Outlook) Article(e *site.Entry, item ledger.Item, targets []render.Target) []Decision {
	decisions := make([]Decision, len(targets))
	var copies progress
	for i, t := range targets {
		if t.Platform.TakesArticles() {
			decisions[i] = o.decide(e, item, t.Account, copies)
			switch d := decisions[i]; {
			case !t.Platform.TakesCopies():
			case o.Published(e, d.Job):
				copies.published = true
			case d.Action == Create:
				copies.sending = true
			case d.Reason.Code == Delayed:
				copies.delayed = true
			case d.Action != Leave:
				copies.stuck, copies.held = true, copies.held || d.Action == Hold
			}
		}
	}
	for i, t := range targets {
		if t.Platform.Announces() {
			decisions[i] = o.decide(e, item, t.Account, copies)
		}
	}
	return decisions
}

func (o Outlook) decide(e *site.Entry, item ledger.Item, account string, copies progress) Decision {
	job, known := o.plan.job(account, item)
	agenda, used := o.agendas[account]
	d := agenda.Decide(item, job)
	why, withheld := Withheld(e, o.plan.Now)
	switch {
	case !used:
		return d.with(Leave, AccountUnused, "")
	case d.Action <= Wait, job.Retracted() && d.Action == Leave:
		return d
	case withheld && d.Action == Leave:
		d.Reason = cmp.Or(d.Reason, why)
	case d.Action == Remove || d.Action == Restore:
	case Retracts(e, account, agenda.account.Platform) && d.Action == Leave:
		d = d.with(Leave, ledger.Retracted, "")
	case d.Action != Update && o.Published(e, job):
		d = d.with(Leave, AlreadyPublished, "")
	case d.Action == Announce || !known:
		if d = o.announcement(e, d, copies); d.Action == Announce && agenda.stopped(item, job) {
			d = d.with(Wait, BacklogLimit, "0")
		} else if d.Action == Announce && agenda.delayed(item, job) {
			d = agenda.awaitDelay(d)
		}
	}
	return agenda.unlessPaused(d)
}

// Job returns the decision for an item that is no article: a line, a reply or a reshare.
func (o Outlook) Job(item ledger.Item, account string) Decision {
	job, _ := o.plan.job(account, item)
	agenda, used := o.agendas[account]
	d := agenda.Decide(item, job)
	switch {
	case !used:
		return d.with(Leave, AccountUnused, "")
	case !d.Action.Sends():
		return d
	}
	return agenda.unlessPaused(d)
}

func (a Agenda) unlessPaused(d Decision) Decision {
	if pause := a.account.Pause; d.Action != Leave && pause.On() {
		return d.with(Wait, PausedByHand, pause.String())
	}
	if d.Action != Leave && a.account.Health() == ledger.Paused {
		return d.with(Wait, AccountPaused, a.account.Fault.Message)
	}
	return d
}

func (o Outlook) announcement(e *site.Entry, d Decision, copies progress) Decision {
	item, account := d.Item, d.Job.ID.Account
	included := item.Announcement.Includes(account)
	whyBacklog, backlog := o.plan.backlog(e, item, account)
	whySilent := o.plan.silence(e, item)
	switch {
	case copies.published && item.FirstURL == "":
		return d.with(Leave, ledger.ArticleAdopted, "")
	case backlog && !included:
		return d.with(Leave, whyBacklog.Code, "")
	case item.Unreadable != "":
		return d.with(Reject, ledger.HasError, "")
	case !included:
		return d.with(Leave, cmp.Or(whySilent.Code, AlreadyAnnounced), whySilent.Detail)
	case item.Announced, mayLead(item) && !copies.sending && !copies.held:
		return d.with(Announce, "", "")
	case copies.stuck && !copies.sending && !copies.delayed:
		return d.with(Wait, ArticleStuck, "")
	}
	return d.with(Announce, AfterArticle, "")
}
