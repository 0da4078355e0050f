package plan

import (
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// post plans an article on one article account, and reports whether that
// account is to publish it.
func (p *Plan) post(e *site.Entry, item ledger.Item, account ledger.Account) bool {
	job, _ := p.job(account.Name, item)
	addressed := !e.Note && Addressed(e, account.Name, account.Platform)
	retracts := Retracts(e, account.Name, account.Platform)
	// A request under way to publish the post is not turned into one to save a draft.
	draft := e.Draft && !e.OptOut && p.Config.UploadDrafts && account.TakesCopies() && !job.Exists() && (job.Want().Draft || !job.InDoubt())
	whyWithheld, withheld := Withheld(e, p.Now)
	whyBacklog, backlog := p.backlog(e, item, account.Name)
	if !backlog && (!withheld || whyWithheld.Code == ledger.Future) {
		p.planMail(e, item, &job, account, addressed && !retracts && !e.ByOthers(account.Name))
	}
	switch {
	case job.Dismissed(), job.Retracted():
	case retracts && len(item.Resembles) > 0 && !job.Exists():
		job.Enqueue(p.Now) // It is held, so that a person says whose posts are meant.
		p.Tx.PutJob(job)
	case retracts:
		p.seekRetracted(e, job, account)
	case e.ByOthers(account.Name):
		p.withhold(job, ledger.Reason{Code: ledger.OtherAuthor})
	case e.Note:
		p.withhold(job, ledger.Reason{Code: ledger.IsNote})
	case !addressed:
		p.withhold(job, ledger.Reason{Code: ledger.LeftOut})
	case withheld && !draft:
		p.withhold(job, whyWithheld)
	case backlog && !draft && !job.Exists():
		p.skipBacklog(e, job, whyBacklog)
	case !account.TakesCopies() && p.homeless(e):
		p.withholdHomeless(e, job)
	case job.Adopted() && !follows(e, job.Post().Adoption):
		p.withhold(job, ledger.Reason{})
	case !slices.Contains(p.Accounts, account.Name):
		p.leaveForOwner(job, draft)
	case job.Exists() && slices.Contains(account.Credential.Commands, p.Editor): // The edit is left to it.
	default:
		if job.Adopted() {
			job.Follow()
			p.Tx.PutJob(job)
		}
		p.want(e, job, draft, p.Target(account.Name))
	}
	return addressed && !retracts && (!backlog || job.Exists() || job.InDoubt())
}

// follows reports whether the file's text is to go to an adopted post.
func follows(e *site.Entry, a ledger.Adoption) bool {
	return e.Options.Update || a.Follows && e.Digest != a.Digest
}

// skipBacklog leaves an article alone, but has it looked for whenever there is
// something new to know it by.
func (p *Plan) skipBacklog(e *site.Entry, job ledger.Job, why ledger.Reason) {
	// A workflow that lacks an optional platform does not read its keys, and must not find the clues changed.
	account, _ := p.Tx.Account(job.ID.Account)
	hints := slices.DeleteFunc(slices.Clone(e.Hints), func(h article.Hint) bool {
		profile, known := e.Platforms.Named(h.Platform)
		return known && profile.Optional && h.Platform != account.Platform
	})
	if !job.InDoubt() {
		job.SkipBacklog(why, hash(e.Title, e.URL, e.Canonical, e.URLOn(job.ID.Account, account.Platform), fmt.Sprint(hints)))
		p.Tx.PutJob(job)
		p.sendable[job.ID] = e
	}
}

// leaveForOwner queues a job on an account that this run has no settings for.
// If no run has them any more, the job becomes overdue and is noticed.
func (p *Plan) leaveForOwner(job ledger.Job, draft bool) {
	if !draft && (job.State() == "" || job.State() == ledger.Skipped) {
		job.Enqueue(p.Now)
		p.Tx.PutJob(job)
	}
}

// want works out the post that the account should have. One that it has already,
// from the same inputs, is not even rendered.
func (p *Plan) want(e *site.Entry, job ledger.Job, draft bool, target render.Target) {
	old := job.Want()
	settled := job.State() == ledger.Published || job.Standing().Reason.Code == ledger.DraftSaved && draft
	if settled && job.UpToDate() && !job.Blocked() && old.Revision == p.revision(e, old.Images, old.Uses) {
		if !old.UsesKnown {
			p.complete(e, job, target)
		}
		return
	}
	var made post.Post
	problems := p.problems(e)
	if !job.Exists() && !draft {
		problems = append(problems, p.SharedCanonical(e, target)...)
	}
	switch _, faulty := first(problems, isError); {
	case faulty:
	case p.ReadsPages && e.FromSite() && e.Sighting.Body == "":
		p.awaitReading(e, job)
		return
	case !draft && p.keepsItsPlace(e, job):
		p.sendable[job.ID] = e
		return
	}
	readable := !slices.ContainsFunc(problems, post.Problem.Rejects)
	if readable {
		var more []post.Problem
		made, more = p.Render(e, target)
		problems = slices.Concat(problems, more)
	}
	if slices.ContainsFunc(made.Images, func(i post.Image) bool { return !p.View.HasImage(i) }) || !p.hasUses(e, made.Uses) {
		p.Outdated = append(p.Outdated, e.Path)
		return
	}
	if p.admit(e, &job, problems) {
		images := firstImages(job, made)
		job.Aim(p.Now, ledger.Want{Fingerprint: made.Fingerprint(), Revision: p.revision(e, images, made.Uses), Draft: draft, Images: images, Uses: made.Uses, UsesKnown: true})
		noteText(&job, made)
		if job.Want().Fingerprint != old.Fingerprint {
			p.find(e.Path, problems...)
		}
		p.sendable[job.ID] = e
	} else if e.FromSite() && job.State() == ledger.Rejected {
		// A fault in the page's text stands until there is a reason to read it again.
		if job.Revise(""); readable {
			job.Revise(p.revision(e, old.Images, old.Uses))
		}
	}
	p.Tx.PutJob(job)
}

// admit reports whether the article can go as it is. Otherwise it rejects the
// job, or makes it wait.
func (p *Plan) admit(e *site.Entry, job *ledger.Job, problems []post.Problem) bool {
	rejections := slices.DeleteFunc(slices.Clone(problems), func(p post.Problem) bool { return !p.Rejects() })
	obstacle, blocked := first(problems, waits)
	switch {
	case len(rejections) == 0 && !blocked:
		return true
	case job.InDoubt():
	case len(rejections) > 0:
		if job.Reject(p.Now, e.Digest, rejections[0].Message) {
			p.Rejected = append(p.Rejected, *job)
			p.find(e.Path, rejections...)
		}
	default:
		if !job.Exists() {
			job.Enqueue(p.Now)
		}
		code := ledger.Obstacle
		if obstacle.Message == e.Sighting.Awaits {
			code = ledger.PageMissing
		}
		job.Block(ledger.Reason{Code: code, Detail: obstacle.Message})
	}
	return false
}

// firstImages keeps the hash with which each image first went out.
func firstImages(job ledger.Job, made post.Post) map[string]string {
	if len(made.Images) == 0 {
		return nil
	}
	images := map[string]string{}
	for _, image := range made.Images {
		images[image.Path] = image.ShortHash()
		if old := job.Want().Images[image.Path]; old != "" && (job.Post().Fingerprint != "" || job.InDoubt()) {
			images[image.Path] = old
		}
	}
	return images
}

// Target returns the account of that name as something to render for.
func (p *Plan) Target(name string) render.Target {
	account, _ := p.Tx.Account(name)
	profile, _ := p.Config.Platforms.Named(account.Platform)
	return render.Target{Account: account.Name, Platform: profile}
}
