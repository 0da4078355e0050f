package plan

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/listing"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// backlog says why the article is the account's backlog, if it is.
func (p *Plan) backlog(e *site.Entry, item ledger.Item, account string) (ledger.Reason, bool) {
	if e.Options.Backfill || p.Config.Since.Covers(e.Date) {
		return ledger.Reason{}, false
	}
	return wasOut(item, account)
}

// wasOut says why the item would be the account's backlog, were it not for since and backfill.
func wasOut(item ledger.Item, account string) (ledger.Reason, bool) {
	switch {
	case item.Kind != ledger.Article:
	case slices.Contains(item.BacklogOn, account):
		return ledger.Reason{Code: ledger.Backlog}, true
	case TooOld(item.Date, item.Seen):
		return ledger.Reason{Code: ledger.OldBacklog}, true
	}
	return ledger.Reason{}, false
}

// isNew reports whether the article is not the account's backlog.
func (p *Plan) isNew(e *site.Entry, item ledger.Item, account string) bool {
	_, old := p.backlog(e, item, account)
	return !old
}

// OnlyBacklog counts the articles in the backlog, if no other has gone or will go anywhere.
func (p *Plan) OnlyBacklog(s *ledger.State) (n int) {
	for item := range s.Items() {
		e := p.View.Site.ByPath(item.Source)
		if e == nil {
			continue
		}
		if _, withheld := Withheld(e, p.Now); withheld {
			continue
		}
		adopted := false
		for job := range s.JobsOf(item.ID) {
			if adopted = adopted || job.Adopted(); !job.Adopted() && job.State() != ledger.Skipped {
				return 0
			}
		}
		if !adopted && slices.ContainsFunc(s.Accounts(), func(a ledger.Account) bool { return !p.isNew(e, item, a.Name) }) {
			n++
		}
	}
	return n
}

// manualDrafts stands in for an account where the backlog of manual drafts is concerned.
const manualDrafts = "manual"

// backlogKeepers names everyone whose backlog is kept.
func (p *Plan) backlogKeepers() []string {
	var names []string
	for _, account := range p.Tx.Accounts() {
		if !account.Retired {
			names = append(names, account.Name)
		}
	}
	if len(names) == 0 {
		return []string{manualDrafts}
	}
	return names
}

// firstRuns gives each account at its first run its backlog: all that is out now.
// The branch's other Markdown files are noted too, so that a wider glob does not
// make them look new.
func (p *Plan) firstRuns() {
	for _, name := range p.backlogKeepers() {
		account, known := p.Tx.Account(name)
		if known && !account.Since.IsZero() || !known && p.Tx.Meta().Site != "" {
			continue
		}
		if known {
			account.Since = ledger.Stamp(p.Now)
			p.Tx.PutAccount(account)
		}
		p.markBacklog(name)
	}
}

func (p *Plan) markBacklog(name string) {
	unlisted := map[string]string{}
	for path, id := range p.View.Tip.Files {
		if listing.IsMarkdown(path) {
			unlisted[path] = id
		}
	}
	sole := ""
	if entries := p.View.Site.Entries; len(entries) == 1 && !p.AfterLoss {
		sole = entries[0].Path
	}
	delete(unlisted, sole)
	for item := range p.Tx.Items() {
		if item.Kind != ledger.Article {
			continue
		}
		delete(unlisted, item.Source)
		if isOut(item, p.Now) && item.Source != sole && !slices.Contains(item.BacklogOn, name) {
			item.BacklogOn = append(slices.Clip(item.BacklogOn), name)
			p.Tx.PutItem(item)
		}
	}
	p.Tx.PutBaseline(name, unlisted)
}
