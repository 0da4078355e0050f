package plan

import (
	"slices"
	"sync"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// withdrawMissing sets aside the jobs of files that are no longer articles.
func (p *Plan) withdrawMissing() {
	complete := sync.OnceValue(p.View.Complete)
	for item := range p.Tx.Items() {
		switch {
		case item.Kind != ledger.Article:
		case !p.View.OnBranch(item.Source):
			// The file that replaced it may be one that only a newer checkout has.
			if !item.Gone && complete() {
				item.Gone = true
				p.noteLeftover(item, ledger.Reason{Code: ledger.Removed})
			}
			p.withdrawRemoved(item)
		case p.View.Site.ByPath(item.Source) == nil && complete():
			p.withdrawUnlisted(item)
		}
	}
}

func (p *Plan) withdrawRemoved(item ledger.Item) {
	why := ledger.Reason{Code: ledger.Removed}
	item.DraftsDue, item.Unreadable = false, ""
	item.SetAnnouncement(postponed(item))
	p.Tx.PutItem(item)
	for job := range p.Tx.JobsOf(item.ID) {
		p.withhold(job, why)
	}
	p.mute(item, why)
}

// withdrawUnlisted is for a file that is still on the branch, and may be another workflow's article.
// Its announcements and retractions can go from any workflow, for as long as it is as it was.
func (p *Plan) withdrawUnlisted(item ledger.Item) {
	why, changed := ledger.Reason{Code: ledger.Unlisted}, p.View.Digest(item.Source) != item.Digest
	item.Unreadable = ""
	p.Tx.PutItem(item)
	if changed {
		p.rejectRemovals(item)
	}
	for job := range p.Tx.JobsOf(item.ID) {
		account, _ := p.Tx.Account(job.ID.Account)
		stranded := job.Waiting() && (changed || item.Displaced && !job.Exists())
		if (stranded || account.Role == ledger.Articles) && slices.Contains(p.Accounts, account.Name) {
			p.withhold(job, why)
		}
	}
	announces := func(i ledger.Item) bool { return len(i.Announcement.Audience) > 0 }
	if slices.ContainsFunc(p.Tx.Family(item), announces) && (changed || item.Displaced && !posted(p.Tx.State, item)) {
		p.mute(item, why)
	}
}

// rejectRemovals puts those that wait before a person, since nothing shows that the file still asks for them.
func (p *Plan) rejectRemovals(item ledger.Item) {
	const fault = "the post is not retracted, because its file has changed and is no longer among the articles; " +
		"bring it back among them and retry this job, or remove the post by hand and skip it"
	for _, member := range p.Tx.Family(item) {
		for job := range p.Tx.JobsOf(member.ID) {
			if job.Waiting() && job.Operation() == ledger.Remove && slices.Contains(p.Accounts, job.ID.Account) {
				p.reject(job, Place{Path: item.Source}, fault)
			}
		}
	}
}
