package plan

import (
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// recordGrace is how long an announcement waits for a record that an outage keeps back, or that another workflow is to write.
const recordGrace = time.Hour

// awaitsRecord reports an announcement that is to refer to a record which is on its way.
// Once posted, it cannot be given one.
func (a Agenda) awaitsRecord(item ledger.Item, job ledger.Job) bool {
	companion, ok := a.state.Companion(a.account.Name)
	if !ok || job.Exists() || companion.Health() == ledger.Paused {
		return false
	}
	record := a.state.Record(item, a.account.Name)
	// The page that an earlier run missed is up by the time that its announcement is due.
	stuck := record.Held() || record.Blocked() && record.Turn().Blocked.Code != ledger.PageMissing
	coming := record.Waiting() && !stuck || record.State() == ledger.Unknown
	return coming && !record.Exists() && a.now.Sub(record.Turn().Since) < recordGrace
}

// keepInStep takes an article out of a companion's backlog if its host has yet to announce it,
// as when one push brings the article and turns the companion on.
func (p *Plan) keepInStep(e *site.Entry, id string, audience []ledger.Account) {
	for _, host := range audience {
		companion, ok := p.Tx.Companion(host.Name)
		item, _ := p.Tx.Item(id)
		if !ok || !slices.Contains(item.BacklogOn, companion.Name) {
			continue
		}
		_, old := wasOut(item, host.Name)
		if !old && p.silence(e, item).Code == "" && len(p.audience(e, item, []ledger.Account{host})) > 0 {
			item.BacklogOn = slices.Concat(slices.DeleteFunc(slices.Clone(item.BacklogOn), func(name string) bool { return name == companion.Name }))
			p.Tx.PutItem(item)
		}
	}
}

// homeless reports an article that has no page for a record to describe. One with
// an error is left to wait for its address, or to be rejected.
func (p *Plan) homeless(e *site.Entry) bool {
	page, _ := e.Home()
	return page == "" && !slices.ContainsFunc(p.problems(e), isError)
}

// withholdHomeless says so once.
func (p *Plan) withholdHomeless(e *site.Entry, job ledger.Job) {
	if !job.Exists() && !job.InDoubt() && job.Standing().Reason.Code != ledger.NoPage {
		p.find(e.Path, post.Problem{Line: 1, Severity: post.Warning, Message: job.ID.Account + " gets no record of it, because it has no page on a site of yours; set site-url"})
	}
	p.withhold(job, ledger.Reason{Code: ledger.NoPage})
}

// accompanies is Addressed for a companion. It goes where its host goes, unless it is named or left out itself.
func accompanies(e *site.Entry, account string, profile *platform.Profile) bool {
	host, o := profile.HostOf(account), e.Options
	sourced := e.Accounts == nil || slices.Contains(e.Accounts, account) || slices.Contains(e.Accounts, host)
	named := slices.Contains(o.Accounts, account) || slices.Contains(o.Accounts, profile.Name)
	o.Accounts = nil
	return sourced && !o.Override(account, profile.Name).Off && (named || !e.Options.Override(host, profile.Companion.Host.Name).Off)
}
