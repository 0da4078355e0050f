package ledger

import (
	"slices"
	"time"
)

// These are the changes that planning and people make to a job. Those of a send
// are in claim.go.

// maxHistory bounds a record's size; the ref's commits hold the rest.
const maxHistory = 10

// Note adds a line to the history.
func (j *Job) Note(now time.Time, what string) {
	j.history = appendLatest(j.history, Event{At: Stamp(now), What: what}, maxHistory)
}

// stand gives the job a standing. Planning does that on every run, so the same one is no change.
func (j *Job) stand(state JobState, why Reason) {
	if j.standing.State != state || j.standing.Reason.Code != why.Code {
		j.standing = Standing{State: state}
	}
	j.standing.Reason.set(why)
}

// Enqueue puts a job that was set aside, or is new, in line. One in doubt stays as it is.
func (j *Job) Enqueue(now time.Time) {
	if j.InDoubt() {
		return
	}
	if !j.Waiting() {
		j.stand(Pending, Reason{})
	}
	if j.turn.Since.IsZero() {
		j.turn.Since = Stamp(now)
	}
}

// Aim makes w the post that the job wants, and puts the job in line unless the
// platform has that post already, or has refused it.
func (j *Job) Aim(now time.Time, w Want) {
	if w.Fingerprint != j.want.Fingerprint {
		j.Unhold(EditedThere) // The new text may have that edit too.
	}
	w.Mail, w.Extra, j.turn.Blocked = j.want.Mail, j.want.Extra, Reason{}
	j.want = w
	switch {
	case j.InDoubt(), j.State() == Rejected && j.standing.Basis == w.Fingerprint:
	case j.Exists() && j.UpToDate():
		j.standing, j.turn.Since = Standing{}, time.Time{}
	case j.Exists():
		j.standing = Standing{}
		j.Enqueue(now)
	case w.Draft && j.UpToDate() && j.post.Handle != nil:
		j.Skip(Reason{Code: DraftSaved})
	default:
		j.Enqueue(now)
	}
}

// SetMail records whether making the post is to mail it. It queues nothing.
func (j *Job) SetMail(mail Reason) { j.want.Mail.set(mail) }

// Follow makes every later text of the file an edit to its adopted post, even a
// return to the text that it had then.
func (j *Job) Follow() {
	if j.post.Adoption.Follows {
		j.post.Adoption.Digest = ""
	}
}

// Skip sets the job aside. A post that exists stays as it is.
func (j *Job) Skip(why Reason) {
	j.turn.Held, j.turn.Blocked, j.turn.Since = Reason{}, Reason{}, time.Time{}
	if j.Exists() {
		j.standing, j.want.Fingerprint, j.want.Revision, j.want.Correction = Standing{}, j.post.Fingerprint, "", nil
		j.retraction.Waived = j.retraction.Waived || j.owed() != ""
	} else {
		j.stand(Skipped, why)
	}
}

// SkipBacklog is Skip for an article that is to be looked for on the account,
// and again whenever the clues to it change.
func (j *Job) SkipBacklog(why Reason, clues string) {
	search := j.standing.Search || j.standing.Basis != clues
	j.Skip(why)
	j.standing.Basis, j.standing.Search = clues, search
}

// Searched records that the account does not have the backlog's article.
func (j *Job) Searched() { j.standing.Search = false }

// LookedBack records that the account has never had the post.
func (j *Job) LookedBack() { j.turn.LookedBack = true }

// Dismiss sets the job aside until a person retries it.
func (j *Job) Dismiss(why Reason) {
	j.ruling = dismissed
	j.Skip(why)
}

// DropEdit leaves the post as it is until the article next changes.
func (j *Job) DropEdit() {
	revision := j.want.Revision
	j.Skip(Reason{})
	j.want.Revision = revision
}

// Retry puts the job in line at a person's word, whatever stood in its way. It must not be in doubt.
// Only a person who was warned that the post may exist speaks for what resembles it.
func (j *Job) Retry(now time.Time, warned bool) {
	if j.turn.Held.Code == EditedThere {
		j.AddImprint(j.post.Theirs) // A later edit there is held again.
	}
	if warned {
		j.ruling = cleared
	} else if !j.Cleared() {
		j.ruling = retried
	}
	j.turn.Held, j.turn.Unanswered = Reason{}, min(j.turn.Unanswered, 1)
	j.retraction.Waived = false
	j.Enqueue(now)
}

// Block makes a job that is in line wait for something. An edit is dropped
// instead, to be worked out anew when that comes.
func (j *Job) Block(why Reason) {
	blocked := j.turn.Blocked
	if j.Exists() {
		j.Skip(why)
	}
	blocked.set(why)
	j.turn.Blocked = blocked
}

// Unblock ends the wait, to be begun again if its cause is still there.
func (j *Job) Unblock() { j.turn.Blocked = Reason{} }

// Hold flags the job for a person.
func (j *Job) Hold(now time.Time, code Code, evidence string) {
	if !j.Held() {
		j.Note(now, "held: "+evidence)
	}
	j.turn.Held.set(Reason{Code: code, Detail: evidence})
}

// HoldEdit holds an update, because the post has the text with that imprint.
func (j *Job) HoldEdit(now time.Time, theirs, evidence string) {
	j.post.Theirs = theirs
	j.Hold(now, EditedThere, evidence)
}

// SetUses records what a post that format 1 made is made from. It queues nothing.
func (j *Job) SetUses(uses []string, revision string) {
	j.want.Uses, j.want.UsesKnown, j.want.Revision = uses, true, revision
}

// Revise records that the post which is wanted now goes by another revision. It queues nothing.
func (j *Job) Revise(revision string) { j.want.Revision = revision }

// Unhold takes the flag away, if that is what it was for.
func (j *Job) Unhold(code Code) {
	if j.turn.Held.Code == code {
		j.turn.Held = Reason{}
	}
}

// Reject records that the content which basis identifies cannot be posted. It
// reports whether this is news; other words about the same content are not.
func (j *Job) Reject(now time.Time, basis, why string) bool {
	news := j.State() != Rejected || j.standing.Basis != basis
	j.stand(Rejected, Reason{Code: Refused, Detail: why})
	if news {
		j.endClaim()
		j.standing.Basis, j.turn.Blocked, j.turn.Since = basis, Reason{}, time.Time{}
		j.Note(now, "rejected: "+why)
	}
	return news
}

// disown lets go of what the job did on a remote account that its name no longer stands for.
func (j *Job) disown() {
	if j.Exists() {
		j.claim, j.post.Adoption, j.post.Imprints = Claim{}, Adoption{Digest: Unsure}, nil
		j.Skip(Reason{})
		j.retraction.Asked = ""
	} else if !j.InDoubt() {
		j.post.Handle = nil
	}
}

// Merge gives the file of an item that was held as a lookalike back to the item that it turns out to be.
func (tx *Tx) Merge(double Item, id string) Item {
	original, _ := tx.Item(id)
	original.Source, original.Title, original.Digest, original.Gone, original.Written = double.Source, double.Title, double.Digest, false, ""
	tx.PutItem(original)
	for _, member := range tx.Family(double) {
		tx.PutItem(Item{ID: member.ID, Kind: member.Kind, Parent: member.Parent, Seen: member.Seen, Gone: true, Announced: true})
		for job := range tx.JobsOf(member.ID) {
			job.Dismiss(Reason{Code: Merged, Detail: original.ID})
			tx.PutJob(job)
		}
	}
	return original
}

// Distinguish records that an item which was held as a lookalike is a post of its own.
// It displaces the articles that it resembles, or one text could be announced under both names.
func (tx *Tx) Distinguish(id string) {
	item, _ := tx.Item(id)
	if len(item.Resembles) == 0 {
		return
	}
	for _, resembled := range item.Resembles {
		if other, _ := tx.Item(resembled); other.Kind == Article {
			other.Displaced = true
			tx.PutItem(other)
		}
	}
	item.Distinct = true
	tx.PutItem(item)
	tx.SetResembles(id, nil)
}

// SetResembles replaces the items that one may be a copy of. With none left, its holds end.
func (tx *Tx) SetResembles(id string, others []string) {
	item, _ := tx.Item(id)
	if slices.Equal(item.Resembles, others) {
		return
	}
	item.Resembles = slices.Concat(others) // Nil if empty, as it will be read back.
	if tx.PutItem(item); len(others) > 0 {
		return
	}
	for job := range tx.JobsOf(id) {
		job.Unhold(Lookalike)
		job.Unhold(Copy)
		tx.PutJob(job)
	}
}
