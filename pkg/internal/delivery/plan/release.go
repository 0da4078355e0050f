package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A Release is a GitHub release.
type Release struct {
	Tag, Title, Notes, URL string
	Date                   time.Time
}

// Release queues a release for this run's accounts, and returns its item's id.
// The tag is its key, so no account gets it twice.
func (p *Plan) Release(r Release) string {
	item := p.keyed(ledger.Release, r.Tag, "release-"+r.Tag)
	item.Title, item.Notes = r.Title, r.Notes
	if item.Date.IsZero() {
		item.Date = ledger.Stamp(cmp.Or(r.Date, p.Now))
	}
	item.Announcement.Teaser.Link = r.URL
	p.address(item, ledger.Teaser{
		Title: r.Title, Description: render.ReleaseSummary(r.Title, r.Notes, p.Config.Platforms), Link: r.URL, Text: p.Config.Text,
		Tag: r.Tag, Changes: render.ReleaseChanges(r.Title, r.Notes, p.Config.Platforms),
	})

	for _, account := range p.accounts(ledger.Articles) {
		job, known := p.job(account.Name, item)
		if p.sends(account.Name) && slices.Contains(p.Config.ReleaseArticles, account.Name) && !job.Adopted() && !job.Dismissed() {
			if !known {
				job.Enqueue(p.Now)
			}
			p.wantNotes(item, job, account)
		}
	}
	return item.ID
}

// releases keeps the notes that still wait in step with how they now render.
func (p *Plan) releases() {
	for item := range p.Tx.Items() {
		if item.Kind != ledger.Release {
			continue
		}
		for _, account := range p.accounts(ledger.Articles) {
			if job, _ := p.job(account.Name, item); job.Waiting() || job.InDoubt() {
				p.wantNotes(item, job, account)
			}
		}
	}
}

func (p *Plan) wantNotes(item ledger.Item, job ledger.Job, account ledger.Account) {
	target := p.Target(account.Name)
	if target.Platform == nil {
		return // A later release added the account, and knows its platform.
	}
	made, problems := Notes(item, target, p.Config.Platforms)
	if problem, bad := first(problems, post.Problem.Rejects); !bad {
		job.Aim(p.Now, ledger.Want{Fingerprint: made.Fingerprint()})
	} else if !job.InDoubt() && job.Reject(p.Now, hash(item.Title, item.Notes), problem.Message) {
		p.Rejected = append(p.Rejected, job)
		p.find("", post.Problem{Severity: post.Error, Message: job.ID.String() + ": " + problem.Message})
	}
	p.Tx.PutJob(job)
}

// Notes returns a release's notes as an article.
func Notes(item ledger.Item, target render.Target, known platform.List) (post.Post, []post.Problem) {
	url := item.Announcement.Teaser.Link
	repository, _, _ := strings.Cut(url, "/releases/")
	return render.Notes(item.Title, item.Notes, url, repository+"/blob/"+item.Source+"/", target, known)
}

// Text queues a free-standing post for this run's announcing accounts, and returns
// its item's id. Its content is its key.
func (p *Plan) Text(text string) string {
	key := hash(strings.Fields(text)...)
	item := p.keyed(ledger.Text, key, "text-"+key[:8])
	item.Title = text
	p.address(item, ledger.Teaser{Text: text, Verbatim: true})
	return item.ID
}

// keyed returns the item of that kind and source, which it adds if need be.
func (p *Plan) keyed(kind ledger.Kind, source, name string) ledger.Item {
	for item := range p.Tx.Items() {
		if item.Kind == kind && item.Source == source {
			return item
		}
	}
	return p.Tx.AddItem(ledger.Item{ID: newID(name), Kind: kind, Source: source, Seen: ledger.Stamp(p.Now)})
}

// address adds this run's announcing accounts to the item's audience.
func (p *Plan) address(item ledger.Item, teaser ledger.Teaser) {
	audience := map[string]string{}
	maps.Copy(audience, item.Announcement.Audience)
	for _, account := range p.accounts(ledger.Announcements) {
		if p.sends(account.Name) {
			audience[account.Name] = ""
		}
	}
	item.DraftsDue = item.DraftsDue || len(p.Config.Manual) > 0 && !item.Announced
	p.queue(item, teaser, audience)
}

// queue gives each account in the audience a job, if it has none.
func (p *Plan) queue(item ledger.Item, teaser ledger.Teaser, audience map[string]string) {
	announcement := ledger.Announcement{Teaser: teaser, Audience: audience}
	for _, problem := range p.checkWording(item, announcement) {
		problem.Message = item.Label() + ": " + problem.Message
		p.find("", problem)
	}
	item.Announced = true
	p.Tx.EnqueueAudience(p.Now, item.ID, announcement)
	p.setAnnouncement(item, announcement, ledger.Reason{Code: ledger.LeftOut})
}

func (p *Plan) sends(account string) bool {
	return slices.Contains(p.Accounts, account) && p.Config.Sends(account)
}
