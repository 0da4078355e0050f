package plan

import (
	"cmp"
	"fmt"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// awaitPage keeps the first announcements of an article waiting while its page is missing, or is another's too.
func (p *Plan) awaitPage(e *site.Entry, item ledger.Item, audience []ledger.Account) {
	for _, account := range audience {
		job, _ := p.job(account.Name, item)
		if !job.Waiting() {
			continue
		}
		blocked, first := job.Turn().Blocked, !posted(p.Tx.State, item)
		switch shared := p.SharedCanonical(e, p.Target(account.Name)); {
		case first && shared != nil:
			if job.Block(ledger.Reason{Code: ledger.Obstacle, Detail: shared[0].Message}); blocked.Code != ledger.Obstacle {
				p.find(e.Path, shared...)
			}
		case first && e.Sighting.Awaits != "":
			job.Block(ledger.Reason{Code: ledger.PageMissing, Detail: e.Sighting.Awaits})
		case blocked.Code == ledger.PageMissing || blocked.Code == ledger.Obstacle:
			job.Unblock()
		}
		p.Tx.PutJob(job)
	}
}

// awaitReading keeps a job in line until its article's page is read, which is when its turn comes.
func (p *Plan) awaitReading(e *site.Entry, job ledger.Job) {
	old := job.Want()
	if job.State() == ledger.Rejected && old.Revision == p.revision(e, old.Images, old.Uses) {
		return
	}
	if p.Unread = append(p.Unread, job.ID); !job.Exists() {
		job.Unblock()
		job.Enqueue(p.Now)
		p.Tx.PutJob(job)
	}
}

// SharedCanonical returns an error if another article would have e's canonical URL on the
// account. A file that is held as a copy has been told of already.
func (p *Plan) SharedCanonical(e *site.Entry, target render.Target) []post.Problem {
	own := func(e *site.Entry) string {
		return cmp.Or(e.Options.Override(target.Account, target.Platform.Name).Canonical, e.Canonical, e.URL)
	}
	if target.Platform == nil {
		return nil // A later version has added the account.
	}
	if _, withheld := Withheld(e, p.Now); withheld || e.Note || own(e) == "" || p.copies[e.Path] {
		return nil
	}
	for _, other := range p.View.Site.Sharing(own(e)) {
		if other != e && !p.copies[other.Path] && own(other) == own(e) && Addressed(other, target.Account, target.Platform.Name) {
			message := fmt.Sprintf("%s has the same canonical URL, %s; give one of them another slug or canonical_url, or leave it out with `omni_publish: false`", other.Path, own(e))
			return []post.Problem{{Line: max(e.Lines.Canonical, 1), Severity: post.Error, Message: message}}
		}
	}
	return nil
}
