package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// post plans an article on one article account, and reports whether that
// account is to publish it.
func (p *Plan) post(e *site.Entry, item ledger.Item, account ledger.Account) bool {
	job, _ := p.job(account.Name, item)
	addressed := Addressed(e, account.Name, account.Platform)
	draft := e.Draft && !e.OptOut && p.Config.UploadDrafts && !job.Exists() && (job.Draft || !job.InDoubt())
	withheld, backlog := Withheld(e, p.Now), Backlog(e, item, account.Name, p.Config.Since)
	switch {
	case job.Dismissed:
	case !addressed:
		p.withhold(job, ReasonLeftOut)
	case withheld != "" && !draft:
		p.withhold(job, withheld)
	case backlog != "" && !draft && !job.Exists():
		p.survey(e, job, backlog)
	case job.Adoption != ledger.Adoption{} && !follows(e, job.Adoption):
		p.withhold(job, "")
	case !slices.Contains(p.Accounts, account.Name):
		p.leaveForOwner(job, draft)
	default:
		if job.Adoption.Follows {
			job.Adoption.Digest = "" // From now on even a return to that text is an edit.
		}
		p.want(e, job, draft, p.target(account))
	}
	return addressed && (backlog == "" || job.Exists() || job.InDoubt())
}

// follows reports whether the file's text is to go to an adopted post.
func follows(e *site.Entry, a ledger.Adoption) bool {
	return e.Options.Update || a.Follows && e.Digest != a.Digest
}

// survey leaves a backlog article alone, but has it looked for whenever there is
// something new to know it by.
func (p *Plan) survey(e *site.Entry, job ledger.Job, why string) {
	if job.InDoubt() {
		return
	}
	clues := hash(e.Title, e.URL, e.Canonical, e.PublishedURLs[job.ID.Account], fmt.Sprint(e.Hints))
	job.Skip(why)
	job.Survey, job.Revision = job.Survey || job.Revision != clues, clues
	p.Tx.PutJob(job)
	p.sendable[job.ID] = e
}

// leaveForOwner queues a job on an account that this run has no settings for.
// If no run has them any more, the job becomes overdue and is noticed.
func (p *Plan) leaveForOwner(job ledger.Job, draft bool) {
	if !draft && (job.State == "" || job.State == ledger.Skipped) {
		job.Enqueue(p.Now)
		p.Tx.PutJob(job)
	}
}

// want works out the post that the account should have. One that it has already,
// from the same inputs, is not even rendered.
func (p *Plan) want(e *site.Entry, job ledger.Job, draft bool, target render.Target) {
	settled := job.State == ledger.Published || job.Reason == ledger.ReasonDraftUploaded && draft
	if settled && job.Want == job.Sent && job.Blocked == "" && job.Revision == p.revision(e, job) {
		p.Tx.PutJob(job)
		return
	}
	var made post.Post
	problems := p.problems(e)
	if !slices.ContainsFunc(problems, post.Problem.Rejects) {
		var more []post.Problem
		made, more = p.Render(e, target)
		problems = slices.Concat(problems, more)
	}
	if slices.ContainsFunc(made.Images, func(i post.Image) bool { return !p.View.HasImage(i) }) {
		p.Outdated = append(p.Outdated, e.Path)
		return
	}
	if !p.admit(e, &job, problems) {
		p.Tx.PutJob(job)
		return
	}
	job.Images = firstImages(job, made)
	job.Revision, job.Draft = p.revision(e, job), draft
	if p.aim(&job, made.Fingerprint()) {
		for _, problem := range problems {
			p.find(e.Path, problem)
		}
	}
	p.Tx.PutJob(job)
	p.sendable[job.ID] = e
}

// admit reports whether the article can go as it is. Otherwise it rejects the
// job, or makes it wait.
func (p *Plan) admit(e *site.Entry, job *ledger.Job, problems []post.Problem) bool {
	rejection, rejected := first(problems, post.Problem.Rejects)
	obstacle, blocked := first(problems, waits)
	switch {
	case !rejected && !blocked:
		job.Blocked = ""
		return true
	case job.InDoubt():
	case rejected:
		if job.State != ledger.Rejected || job.Refused != e.Digest || job.Reason != rejection.Message {
			p.Rejected = append(p.Rejected, job.ID)
			for _, problem := range problems {
				if problem.Rejects() {
					p.find(e.Path, problem)
				}
			}
		}
		job.Reject(p.Now, e.Digest, rejection.Message)
	case job.Exists():
		job.Skip("")
		job.Blocked = obstacle.Message
	default:
		job.Enqueue(p.Now)
		job.Blocked = obstacle.Message
	}
	return false
}

// aim makes the fingerprint what the job wants, and reports whether it is new.
func (p *Plan) aim(job *ledger.Job, fingerprint string) bool {
	changed := job.Want != fingerprint
	job.Want = fingerprint
	switch {
	case job.InDoubt(), job.State == ledger.Rejected && job.Refused == fingerprint:
	case job.Exists():
		job.State, job.Reason = ledger.Published, ""
		if job.Waiting() {
			job.Enqueue(p.Now)
		} else {
			job.Due = time.Time{}
		}
	case job.Draft && job.Sent == fingerprint && job.Handle != nil:
		job.Skip(ledger.ReasonDraftUploaded)
	default:
		job.Enqueue(p.Now)
	}
	return changed
}

// firstImages keeps the hash with which each image first went out.
func firstImages(job ledger.Job, made post.Post) map[string]string {
	if len(made.Images) == 0 {
		return nil
	}
	images := map[string]string{}
	for _, image := range made.Images {
		images[image.Path] = image.ShortHash()
		if old := job.Images[image.Path]; old != "" && (job.Sent != "" || job.InDoubt()) {
			images[image.Path] = old
		}
	}
	return images
}

// revision identifies what a post is made from. No commit id is in it, so a
// commit that touches other files changes nothing.
func (p *Plan) revision(e *site.Entry, job ledger.Job) string {
	o := p.Config.Render
	parts := []string{e.Digest, e.Path, e.URL, e.Canonical, e.Title, e.Description, e.Cover, e.Series, strings.Join(e.Tags, ","), o.Footer, o.AIDisclosure}
	for _, name := range slices.Sorted(maps.Keys(o.Components)) {
		parts = append(parts, name, o.Components[name])
	}
	for _, path := range slices.Sorted(maps.Keys(job.Images)) {
		parts = append(parts, p.View.Tip.Files[path])
	}
	return hash(parts...)
}

func (p *Plan) target(account ledger.Account) render.Target {
	profile, _ := p.Config.Platforms.Named(account.Platform)
	return render.Target{Account: account.Name, Platform: profile}
}
