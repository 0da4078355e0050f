package plan

import (
	"cmp"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// Mail cannot be taken back, so it goes only with a post that can be shown to be an
// article's first appearance. Any doubt leaves the post as it is, and drops the mail.

// mailingList returns the list to which the account mails, if any. A preview has
// no secret and may lack the setting too, so it goes by what runs have recorded.
func (p *Plan) mailingList(account ledger.Account) string {
	settings, known := p.Config.Account(account.Name)
	if !known {
		return account.MailingList
	} else if settings.On() {
		return settings.MailingList()
	}
	return cmp.Or(settings.MailingList(), account.MailingList)
}

// planMail decides whether making the job's post is to mail it. wanted reports that
// the article is for this account.
func (p *Plan) planMail(e *site.Entry, item ledger.Item, job *ledger.Job, account ledger.Account, wanted bool) {
	if profile, ok := p.Config.Platforms.Named(account.Platform); !ok || profile.MailField == "" || job.Exists() {
		return
	}
	list := p.mailingList(account)
	_, backlog := wasOut(item, account.Name)
	switch loss := p.Tx.Meta().Loss.At; {
	case job.Want().Mail.Code == ledger.NoMailAddedLater, !wanted && (item.Announced || item.FirstURL != ""):
		job.SetMail(ledger.Reason{Code: ledger.NoMailAddedLater})
	case list == "" || !wanted:
		job.SetMail(ledger.Reason{})
	case backlog || expired(item, p.Now):
		job.SetMail(ledger.Reason{Code: ledger.NoMailOld})
	case !loss.IsZero() && !item.Seen.After(loss):
		job.SetMail(ledger.Reason{Code: ledger.NoMailAfterLoss})
	case p.postedBefore(item, account.Since):
		job.SetMail(ledger.Reason{Code: ledger.NoMailAddedLater})
	case p.postedByOthers(e, item):
		job.SetMail(ledger.Reason{Code: ledger.NoMailPosted})
	default:
		job.SetMail(ledger.Reason{Code: ledger.Mails, Detail: list})
	}
}

func (p *Plan) postedBefore(item ledger.Item, t time.Time) bool {
	for job := range p.Tx.JobsOf(item.ID) {
		if job.Exists() && job.Post().Public.Before(t) {
			return true
		}
	}
	return false
}

// postedByOthers reports whether the article has a post, on any account, that this ledger
// did not make. A file that was made from another names that one's posts, which do not count.
func (p *Plan) postedByOthers(e *site.Entry, item ledger.Item) bool {
	for job := range p.Tx.JobsOf(item.ID) {
		if account, _ := p.Tx.Account(job.ID.Account); job.Adopted() && account.Host == "" { // A record is no post.
			return true
		}
	}
	named := map[string]bool{}
	for _, url := range e.PublishedURLs {
		named[url] = true
	}
	for _, hint := range e.Hints {
		// Another tool's key for an id may mean something else in this file.
		if profile, ok := e.Platforms.Named(hint.Platform); hint.URL != "" || ok && hint.Key == profile.IDKey() {
			named[cmp.Or(hint.URL, hint.ID)] = true
		}
	}
	if delete(named, ""); len(named) == 0 {
		return false
	}
	for _, job := range p.Tx.Jobs() {
		delete(named, job.Post().Remote.URL)
		delete(named, job.Post().Remote.ID)
	}
	return len(named) > 0
}

// Mail says whether making the job's post mails it (ledger.Mails) or why it does not.
// It is empty unless the job would make a post on an account that mails.
func (d Decision) Mail() ledger.Reason {
	switch mail := d.Job.Want().Mail; {
	case d.Job.Operation() != ledger.Create:
		return ledger.Reason{}
	case mail.Code == ledger.Mails && (d.Job.Retried() || d.Item.Distinct):
		// The post that it was held for, or that could not be found, may have been mailed.
		return ledger.Reason{Code: NoMailRetried}
	default:
		return mail
	}
}
