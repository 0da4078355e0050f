package plan

import (
	"cmp"
	"reflect"

	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// pitch keeps an article's announcements in step with it. If an article account
// wants it, they are queued when that publishes it; otherwise, now.
func (p *Plan) pitch(e *site.Entry, item ledger.Item, accounts []ledger.Account, wanted bool) {
	silence := p.Silence(e, item)
	var pitch ledger.Pitch
	if silence == "" {
		pitch = p.audience(e, item, accounts)
	} else if silence != reasonQuiet && silence != reasonStale {
		pitch = postponed(item)
	}
	spoken := len(pitch.Audience) > 0 || pitch.Manual
	if spoken {
		pitch.Teaser, _ = render.Teaser(p.View.Site, e, p.Config.Render)
	}
	item.DraftsDue = item.DraftsDue && pitch.Manual
	p.repitch(item, pitch, cmp.Or(silence, ReasonLeftOut))
	if spoken && !wanted || item.Copy != "" {
		p.Tx.Announce(p.Now, item.ID)
	}
}

// postponed returns the pitch of an article that is withdrawn, and may return.
func postponed(item ledger.Item) ledger.Pitch {
	if item.Announced {
		return ledger.Pitch{}
	}
	return ledger.Pitch{Teaser: item.Pitch.Teaser}
}

// Silence says why the article is not announced anywhere, or returns "".
func (p *Plan) Silence(e *site.Entry, item ledger.Item) string {
	switch withheld := Withheld(e, p.Now); {
	case withheld != "":
		return withheld
	case item.Unreadable != "":
		return reasonInvalid
	case e.Options.Announce.Off:
		return reasonQuiet
	case TooOld(item, p.Now):
		return reasonStale
	}
	return ""
}

// audience returns who has yet to hear of the article.
func (p *Plan) audience(e *site.Entry, item ledger.Item, accounts []ledger.Account) (pitch ledger.Pitch) {
	for _, account := range accounts {
		job, queued := p.job(account.Name, item)
		over := job.Exists() || job.Dismissed || item.Announced && !queued
		if over || !Addressed(e, account.Name, account.Platform) || !queued && Backlog(e, item, account.Name, p.Config.Since) != "" {
			continue
		}
		if pitch.Audience == nil {
			pitch.Audience = map[string]string{}
		}
		pitch.Audience[account.Name] = e.Options.Override(account.Name, account.Platform).Text
	}
	// The setting may be an input that only another workflow has.
	pitch.Manual = item.DraftsDue || !item.Announced && (item.Pitch.Manual || len(p.Config.Manual) > 0)
	if pitch.Manual && !item.Announced {
		pitch.Manual = false
		for _, name := range p.listeners() {
			pitch.Manual = pitch.Manual || Backlog(e, item, name, p.Config.Since) == ""
		}
	}
	return pitch
}

// repitch saves the pitch, and brings the announcements that exist into line.
func (p *Plan) repitch(item ledger.Item, pitch ledger.Pitch, whyNot string) {
	if len(pitch.Teaser.Tags) == 0 {
		pitch.Teaser.Tags = nil // As it will be when it is read back.
	}
	old := item
	item.Pitch = pitch
	p.Tx.PutItem(item)
	for _, account := range p.Tx.Accounts() {
		job, ok := p.job(account.Name, item)
		if !ok || !account.Social || job.Exists() || job.InDoubt() || job.Dismissed {
			continue
		}
		if _, addressed := pitch.Audience[account.Name]; !addressed {
			p.withhold(job, whyNot)
		} else if job.State != ledger.Rejected || !reflect.DeepEqual(old.TeaserFor(account.Name), item.TeaserFor(account.Name)) {
			job.Enqueue(p.Now)
			p.Tx.PutJob(job)
		}
	}
}

// Expire drops the announcements whose time has passed while they waited.
func (p *Plan) Expire() {
	for item := range p.Tx.Items() {
		if len(item.Pitch.Audience) > 0 && TooOld(item, p.Now) {
			p.repitch(item, ledger.Pitch{Teaser: item.Pitch.Teaser}, reasonStale)
		}
	}
}
