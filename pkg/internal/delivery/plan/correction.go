package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// An announcement's fingerprint begins with whose words it has. Those of format 1 do not say.
const (
	ownWords      = "own:"
	templateWords = "template:"
)

// noWords is the revision of a reply whose part has left the thread.
const noWords = ownWords + "none"

// Fingerprint identifies the announcement made from the teaser. Of one that the author has
// worded, only those words count, so that a new title or template is no reason to edit it.
func Fingerprint(t ledger.Teaser, made post.Post) string {
	return cmp.Or(wordingOf(t), templateWords+made.Fingerprint())
}

// wordingOf identifies the author's own words, and is empty if there are none.
func wordingOf(t ledger.Teaser) string {
	words := cmp.Or(t.Written, strings.TrimSpace(strings.ReplaceAll(t.Text, "\r\n", "\n")))
	if words == "" {
		return ""
	}
	return ownWords + hash(words, t.Warning)
}

// corrections brings the posts that have gone out into line with the author's wording.
// If quiet, that wording is taken note of, and nothing is edited.
func (p *Plan) corrections(v *Voice, id string, quiet bool) {
	item, _ := p.Tx.Item(id)
	part := 0
	for _, member := range p.Tx.Family(item) {
		if part++; member.Kind != ledger.Reply {
			part = 0
		}
		for job := range p.Tx.JobsOf(member.ID) {
			account, _ := p.Tx.Account(job.ID.Account)
			if account.Role == ledger.Announcements && !account.Retired && job.Exists() && !job.Retracted() {
				p.correct(v, &job, account, part, quiet)
				p.Tx.PutJob(job)
			}
		}
	}
}

func (p *Plan) correct(v *Voice, job *ledger.Job, account ledger.Account, part int, quiet bool) {
	sent, wording := job.Post().Fingerprint, wordingOf(v.words(account, part))
	// The revision is the latest wording that has been dealt with, in whatever way.
	dealtWith := cmp.Or(job.Want().Revision, sent)
	url, parts := cmp.Or(job.Post().Remote.URL, job.ID.String()), v.social(account).Parts
	warn := func(line int, format string, args ...any) {
		p.find(v.path, post.Problem{Line: line, Severity: post.Warning, Message: fmt.Sprintf(format, args...)})
	}
	switch {
	case job.InDoubt(), strings.HasPrefix(dealtWith, templateWords):
	case len(parts) > 0 && part >= len(parts) && dealtWith != noWords:
		job.Skip(ledger.Reason{})
		job.Revise(noWords)
		warn(cmp.Or(parts[len(parts)-1].Line, v.line), "the thread no longer has a part %d, but %s stays; remove it by hand", part+1, url)
	case wording == "" || !v.reaches(account) || v.social(account).Fault != nil:
		if job.Want().Correction != nil || job.Waiting() {
			job.Skip(ledger.Reason{})
		}
	case wording == dealtWith && job.Want().Correction == nil && !job.Waiting():
	case wording == sent, quiet, !strings.HasPrefix(dealtWith, ownWords) && job.Want().Correction == nil:
		job.Skip(ledger.Reason{})
		job.Revise(wording)
	case !v.takes(account).Edits:
		job.Revise(wording)
		warn(v.Thread(account)[part].Line, "%s cannot edit a post, so %s keeps its old wording", account.Name, url)
	case job.Adopted():
		job.Revise(wording)
		warn(v.Thread(account)[part].Line, "%s keeps its old wording, because the ledger has no record of making it; edit it by hand", url)
	default:
		own := v.Thread(account)[part]
		own.Fault, own.Pictures = "", nil // The post keeps those that it has.
		p.places[job.ID] = Place{v.path, own.Line}
		job.Aim(p.Now, ledger.Want{Fingerprint: wording, Revision: wording, Correction: &own.Teaser})
	}
}
