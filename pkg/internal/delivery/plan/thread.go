package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// script gives one part of an announcement what the voice has for the audience, and
// brings its jobs into line. whyNot is for those of other accounts.
func (p *Plan) script(v *Voice, item ledger.Item, part int, audience []ledger.Account, next ledger.Announcement, whyNot ledger.Reason) {
	for _, account := range audience {
		id, own := ledger.JobID{Account: account.Name, Item: item.ID}, v.Thread(account)[part]
		p.places[id] = Place{v.path, own.Line}
		// An older checkout may lack a picture, or have another.
		if own.Fault != "" && !p.View.AtTip() || slices.ContainsFunc(own.Pictures, func(picture ledger.Picture) bool { return !p.View.HasPicture(picture.Path) }) {
			p.Outdated, p.stale[item.ID] = append(p.Outdated, v.path), true
			return
		}
	}
	p.find(v.path, p.checkWording(item, next)...)
	p.setAnnouncement(item, next, whyNot)
}

// A Place is where something is written.
type Place struct {
	Path string
	Line int
}

// PlaceOf returns where an announcement that has yet to go is written, if this plan has read it.
func (p *Plan) PlaceOf(id ledger.JobID) Place { return p.places[id] }

// replies plans the parts that follow the item, unless there is a reason to be mute.
func (p *Plan) replies(v *Voice, id string, mute ledger.Reason) {
	head, _ := p.Tx.Item(id)
	for part, before := 1, head; ; part++ {
		audience, late := p.replyAudience(v, head, before, part)
		if mute.Code != "" { // A late part is still told of, and goes at a person's word.
			audience = slices.DeleteFunc(audience, func(account ledger.Account) bool {
				job, _ := p.Tx.Job(ledger.JobID{Account: account.Name, Item: before.Next})
				return !job.Retried()
			})
		}
		if before.Next == "" && len(audience)+len(late) == 0 {
			return
		}
		if before.Next == "" {
			before.Next = p.addChild(before, ledger.Reply, head.ID+"_part"+strconv.Itoa(part+1)).ID
			p.Tx.PutItem(before)
		}
		reply, _ := p.Tx.Item(before.Next)
		reply.Source, reply.Digest = fmt.Sprintf("%s, part %d", head.Label(), part+1), head.Digest
		var announcement ledger.Announcement
		if len(audience) > 0 {
			p.refuseRepeats(v, head, part, audience)
			announcement = v.Announcement(audience, part)
		}
		whyNot := ledger.Reason{Code: ledger.NoThread}
		if mute.Code != "" {
			whyNot = mute
		}
		p.script(v, reply, part, audience, announcement, whyNot)
		for _, account := range late {
			job, _ := p.job(account.Name, reply)
			job.Dismiss(ledger.Reason{Code: ledger.NoThread})
			p.Tx.PutJob(job)
			p.find(v.path, post.Problem{Line: v.Thread(account)[part].Line, Severity: post.Warning, Message: fmt.Sprintf(
				"part %d was added after the announcement had gone out on %s, so it is not sent; to send it as a reply, `retry %s`", part+1, account.Name, job.ID)})
		}
		before, _ = p.Tx.Item(reply.ID)
	}
}

// addChild adds a reply or a reshare. No other id has an underscore, so this one is free.
func (p *Plan) addChild(parent ledger.Item, kind ledger.Kind, id string) ledger.Item {
	return p.Tx.AddItem(ledger.Item{ID: id, Kind: kind, Parent: parent.ID, Seen: ledger.Stamp(p.Now), Announced: true})
}

// replyAudience returns who has yet to get the part that follows before, and for whom it was written too late.
func (p *Plan) replyAudience(v *Voice, head, before ledger.Item, part int) (audience, late []ledger.Account) {
	for _, account := range p.accounts(ledger.Announcements) {
		if !v.reaches(account) {
			continue
		}
		social := v.social(account)
		if len(social.Parts) <= part || social.Retract {
			continue
		}
		job, known := p.Tx.Job(ledger.JobID{Account: account.Name, Item: before.Next})
		answered, _ := p.job(account.Name, before)
		// A thread that someone else began, or we did under a lost ledger, may have any of its parts already.
		opening, _ := p.job(account.Name, head)
		begun := answered.Live() && opening.Exists() && !opening.Adopted()
		switch {
		case job.Exists() || job.Dismissed():
		case before.Announcement.Includes(account.Name), begun && known:
			audience = append(audience, account)
		case begun:
			late = append(late, account)
		}
	}
	return audience, late
}

// refuseRepeats faults a part that has gone out already in another place, as when one is put in before it.
func (p *Plan) refuseRepeats(v *Voice, head ledger.Item, part int, audience []ledger.Account) {
	head, _ = p.Tx.Item(head.ID)
	for _, account := range audience {
		wording := wordingOf(v.words(account, part))
		for i, earlier := range p.Tx.Thread(head)[:part] {
			if job, _ := p.job(account.Name, earlier); job.Post().Fingerprint == wording && wordingOf(v.words(account, i)) != wording {
				v.Thread(account)[part].Fault = fmt.Sprintf("part %d has gone out already, as part %d; put the parts that were sent back in their places", part+1, i+1)
			}
		}
	}
}

// mute sets aside whatever has yet to go of the item's threads and reshares, and their corrections.
func (p *Plan) mute(item ledger.Item, why ledger.Reason) {
	for i, member := range p.Tx.Family(item) {
		if i > 0 {
			p.setAnnouncement(member, ledger.Announcement{}, why)
		}
		for job := range p.Tx.JobsOf(member.ID) {
			if job.Want().Correction != nil {
				p.withhold(job, why)
			}
		}
	}
}

// Material returns the item as the job's post is to be made from it.
func Material(s *ledger.State, item ledger.Item, job ledger.Job) ledger.Item {
	if correction := job.Want().Correction; correction != nil {
		item.Announcement = ledger.Announcement{Teaser: *correction}
	}
	if item.Parent != "" {
		item.FirstURL = s.FirstCopy(s.Origin(item))
	}
	return item
}

// followers returns the decisions for the replies that go as soon as the decision's post has.
func (a Agenda) followers(d Decision) (replies []Decision) {
	for _, reply := range a.state.Thread(d.Item)[1:] {
		job, _ := a.state.Job(ledger.JobID{Account: a.account.Name, Item: reply.ID})
		if !job.AwaitsPart() || d.Job.Exists() {
			break
		}
		replies = append(replies, Decision{Item: reply, Job: job, Action: Announce})
	}
	return replies
}
