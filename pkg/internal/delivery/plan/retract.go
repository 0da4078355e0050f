package plan

import (
	"cmp"
	"fmt"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// retract asks for the removal of the item's posts on an account, and gives up the
// announcements that have yet to follow. named is the address that the file has for it.
// It returns the posts that are not ours to touch.
func (p *Plan) retract(item ledger.Item, account ledger.Account, named string) (spared []string) {
	begun := posted(p.Tx.State, item)
	for _, member := range p.Tx.Family(item) {
		job, known := p.job(account.Name, member)
		url, takesArticles := job.Post().Remote.URL, account.Role == ledger.Articles
		// A post that was disowned belongs to another account than this one now is.
		vouched := takesArticles && named != "" && match.Address(named) == match.Address(url) && job.Post().Adoption.Digest != ledger.Unsure
		switch {
		case job.Ours() || job.Exists() && (vouched || job.Retracted()):
			job.Ask(p.Now, ledger.Remove)
		case job.Exists():
			spared = append(spared, cmp.Or(url, job.ID.String()))
		case known && begun && !takesArticles && !job.InDoubt() && !job.Standing().Search && (job.Waiting() || job.AwaitsPart() || job.State() == ledger.Rejected) && !member.Date.After(p.Now):
			job.Dismiss(ledger.Reason{Code: ledger.Retracted})
		}
		if known {
			p.Tx.PutJob(job)
		}
	}
	return spared
}

// relent undoes retract as far as it can be undone: a deleted announcement stays so.
func (p *Plan) relent(item ledger.Item, account ledger.Account, restore bool) {
	for _, member := range p.Tx.Family(item) {
		if job, _ := p.job(account.Name, member); job.Retracted() {
			var operation ledger.Operation
			if restore && account.Role == ledger.Articles {
				operation = ledger.Restore
			}
			job.Ask(p.Now, operation)
			p.Tx.PutJob(job)
		}
	}
}

// retractArticle follows the article's retract options.
func (p *Plan) retractArticle(e *site.Entry, id string, changed bool) {
	item, _ := p.Tx.Item(id)
	_, withheld := Withheld(e, p.Now)
	// An option that cannot be read may not have been taken away.
	readable := item.Unreadable == "" && len(e.Options.Faults) == 0
	asked, speaks := false, false
	for _, account := range p.Tx.Accounts() {
		switch {
		case account.Retired:
		case Retracts(e, account.Name, account.Platform):
			asked = true
			for _, url := range p.retract(item, account, e.PublishedURLs[account.Name]) {
				if changed {
					p.find(e.Path, post.Problem{Line: e.Lines.Options, Severity: post.Warning, Message: fmt.Sprintf(
						"%s is not retracted, because omni-publish did not make it, and the file does not name it; remove it by hand", url)})
				}
			}
		default:
			speaks = true
			p.relent(item, account, readable && !withheld && Addressed(e, account.Name, account.Platform))
		}
	}
	if asked && !speaks && posted(p.Tx.State, item) {
		item.Announced, item.DraftsDue = true, false
		p.Tx.PutItem(item)
	}
}

// Retracts reports whether the article asks to be taken back from the account.
func Retracts(e *site.Entry, account, platform string) bool {
	return e.Options.Social(account, platform).Retract
}

// seekRetracted has a post looked for that only the file knows of, so that it can be taken back.
func (p *Plan) seekRetracted(e *site.Entry, job ledger.Job) {
	why := ledger.Reason{Code: ledger.Retracted}
	if job.Exists() || e.PublishedURLs[job.ID.Account] == "" && len(e.Hints) == 0 {
		p.withhold(job, why)
	} else if !job.Dismissed() {
		p.skipBacklog(e, job, why)
	}
}

// A Leftover is an article that is withdrawn, and whose posts are still public.
type Leftover struct {
	Path string
	Why  ledger.Reason
	URLs []string
}

// noteLeftover is for the pass that first sees an article withdrawn, which retracts nothing.
func (p *Plan) noteLeftover(item ledger.Item, why ledger.Reason) {
	left := Leftover{Path: item.Source, Why: why}
	for _, member := range p.Tx.Family(item) {
		for job := range p.Tx.JobsOf(member.ID) {
			if job.Live() && !job.Retracted() && member.Kind != ledger.Reply {
				left.URLs = append(left.URLs, cmp.Or(job.Post().Remote.URL, job.ID.String()))
			}
		}
	}
	if len(left.URLs) > 0 {
		p.Leftovers = append(p.Leftovers, left)
	}
}
