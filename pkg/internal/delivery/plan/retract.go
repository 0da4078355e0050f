package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// retract asks for the removal of the item's posts on an account, and gives up the
// announcements that have yet to follow. named is the address that the file has for it.
// It returns a warning for each post that it has to leave.
func (p *Plan) retract(item ledger.Item, account ledger.Account, named string) (warnings []string) {
	begun, toCome := posted(p.Tx.State, item), false
	for _, member := range p.Tx.Family(item) {
		if member.Kind != ledger.Reply { // A reply has its thread's date.
			toCome = member.Date.After(p.Now)
		}
		job, known := p.job(account.Name, member)
		url, takesArticles := job.Post().Remote.URL, account.Role == ledger.Articles
		// A post that was disowned belongs to another account than this one now is.
		vouched := takesArticles && named != "" && match.Address(named) == match.Address(url) && job.Post().Adoption.Digest != ledger.Unsure
		// One that is set aside for this very reason may be a search for the post that the file names.
		settled := job.InDoubt() || job.Dismissed() || job.Standing().Reason.Code == ledger.Retracted
		switch {
		case account.Retired:
			if job.Live() {
				warnings = append(warnings, fmt.Sprintf("%s is not retracted, because the account %s is retired; remove it by hand", cmp.Or(url, job.ID.String()), account.Name))
			}
		case job.Ours() || job.Exists() && (vouched || job.Retracted()):
			job.Ask(p.Now, ledger.Remove)
		case job.Exists():
			warnings = append(warnings, cmp.Or(url, job.ID.String())+" is not retracted, because omni-publish did not make it, and the file does not name it; remove it by hand")
		case known && begun && !takesArticles && !settled && !toCome:
			job.Dismiss(ledger.Reason{Code: ledger.Retracted})
		}
		if known {
			p.Tx.PutJob(job)
		}
	}
	return warnings
}

// nothingToRetract warns of a request that has no post to act on, as after a lost ledger.
func (p *Plan) nothingToRetract(item ledger.Item) []string {
	if slices.ContainsFunc(p.Tx.Family(item), func(member ledger.Item) bool { return posted(p.Tx.State, member) }) {
		return nil
	}
	if len(item.Resembles) > 0 {
		other, _ := p.Tx.Item(item.Resembles[0])
		return []string{"nothing is retracted, because it is not certain that this is " + p.describe(other) + "; settle that, or retract it under its old name"}
	}
	return []string{"nothing is retracted, because the ledger has no post of this; if there is one, remove it by hand"}
}

// warnOnce gives the warnings, unless they are the last that the item was given.
func (p *Plan) warnOnce(id string, at Place, warnings []string) {
	item, _ := p.Tx.Item(id)
	warned := ""
	if len(warnings) > 0 {
		warned = hash(warnings...)
	}
	if item.Warned == warned {
		return
	}
	item.Warned = warned
	p.Tx.PutItem(item)
	for _, warning := range warnings {
		p.find(at.Path, post.Problem{Line: at.Line, Severity: post.Warning, Message: warning})
	}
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
func (p *Plan) retractArticle(e *site.Entry, id string) {
	item, _ := p.Tx.Item(id)
	_, withheld := Withheld(e, p.Now)
	// An option that cannot be read may not have been taken away.
	readable := item.Unreadable == "" && len(e.Options.Faults) == 0
	asked, speaks := false, false
	var warnings []string
	for _, account := range p.Tx.Accounts() {
		switch {
		case Retracts(e, account.Name, account.Platform):
			asked = asked || !account.Retired
			warnings = append(warnings, p.retract(item, account, e.PublishedURLs[account.Name])...)
		case !account.Retired:
			speaks = true
			p.relent(item, account, readable && !withheld && Addressed(e, account.Name, account.Platform))
		}
	}
	if asked && !speaks && posted(p.Tx.State, item) {
		item.Announced, item.DraftsDue = true, false
		p.Tx.PutItem(item)
	}
	if asked && !speaks && len(e.PublishedURLs)+len(e.Records)+len(e.Hints) == 0 { // Otherwise its posts are looked for.
		warnings = append(warnings, p.nothingToRetract(item)...)
	}
	p.warnOnce(id, Place{e.Path, e.Lines.Options}, warnings)
}

// Retracts reports whether the article asks to be taken back from the account.
func Retracts(e *site.Entry, account, platform string) bool {
	return e.Options.Social(account, platform).Retract
}

// unrecordedRetractions returns the accounts with a post to take back that only the file knows of.
func (p *Plan) unrecordedRetractions(e *site.Entry, item ledger.Item, accounts []ledger.Account) []ledger.Account {
	return slices.DeleteFunc(slices.Clone(accounts), func(account ledger.Account) bool {
		job, _ := p.job(account.Name, item)
		return e.PublishedURLs[account.Name] == "" || job.Exists() || !Retracts(e, account.Name, account.Platform)
	})
}

// seekRetracted has a post looked for that only the file knows of, so that it can be taken back.
func (p *Plan) seekRetracted(e *site.Entry, job ledger.Job, account ledger.Account) {
	why := ledger.Reason{Code: ledger.Retracted}
	if job.Exists() || e.URLOn(account.Name, account.Platform) == "" && len(e.Hints) == 0 {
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
