package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Claim makes the attempt the job's own. The caller has checked that the job
// is free, or that it holds the previous attempt itself.
func (j *Job) Claim(now time.Time, a Attempt) {
	if !j.InDoubt() {
		j.Note(now, "claimed")
	}
	j.State, j.Attempt = Unknown, a
	j.Reason, j.Held, j.Blocked = "", "", ""
}

// Release records proof that the attempt made nothing public.
func (j *Job) Release(now time.Time, why string) {
	j.endAttempt()
	j.State, j.Reason = Retryable, why
	j.Note(now, "not sent: "+why)
	if j.Dismissed {
		j.Skip(ReasonDismissed)
	}
}

// ReasonDismissed is why a job that triage skipped is not sent.
const ReasonDismissed = "it was skipped in triage"

// ReleaseUnanswered is Release for a request that got no answer. No post came
// of it, but a draft or an existing post may have taken its text.
func (j *Job) ReleaseUnanswered(now time.Time, handle platform.Handle, why string) {
	j.Handle, j.Sent = handle, Unsure
	j.Release(now, why)
}

// Reject records that the content with this fingerprint cannot be posted.
func (j *Job) Reject(now time.Time, fingerprint, why string) {
	if j.State == Rejected && j.Refused == fingerprint && j.Reason == why {
		return
	}
	j.endAttempt()
	j.State, j.Reason, j.Refused = Rejected, why, fingerprint
	j.Blocked, j.Due = "", time.Time{}
	j.Note(now, "rejected: "+why)
}

// Hold flags the job for a person.
func (j *Job) Hold(now time.Time, evidence string) {
	if j.Held == "" {
		j.Note(now, "held: "+evidence)
	}
	j.Held = evidence
}

// Skip sets the job aside. A post that exists stays published, less any edit.
func (j *Job) Skip(why string) {
	j.Held, j.Blocked, j.Due = "", "", time.Time{}
	j.State, j.Reason = Skipped, why
	if j.Exists() {
		j.State, j.Reason, j.Want, j.Revision = Published, "", j.Sent, ""
	}
}

// Enqueue puts a job that was set aside, or is new, in line.
func (j *Job) Enqueue(now time.Time) {
	if !j.Waiting() {
		j.State, j.Reason = Pending, ""
	}
	if j.Due.IsZero() {
		j.Due = Stamp(now)
	}
	j.Survey = false
}

// Drafted records that the attempt's draft is saved.
func (j *Job) Drafted(now time.Time) {
	j.Sent = j.Attempt.Fingerprint
	if j.Attempt.Repeat {
		j.Quiet = j.Attempt.Settles // The unanswered request may yet land.
	}
	j.endAttempt()
	j.State, j.Reason = Pending, ""
	if j.Dismissed {
		j.Skip(ReasonDismissed)
	} else if j.Draft && j.Sent == j.Want {
		j.Skip(ReasonDraftUploaded)
	}
	j.Note(now, "draft saved")
}

// ReasonDraftUploaded is why a job whose draft is up to date has nothing to do.
const ReasonDraftUploaded = "it is a draft, and is saved as one on the platform"

// Updated records that the attempt's edit is in place.
func (j *Job) Updated(now time.Time, remote platform.Remote) {
	j.succeed(j.Attempt.Fingerprint, remote)
	j.Note(now, "updated")
}

func (j *Job) endAttempt() {
	j.Attempt, j.Held = Attempt{}, ""
	if !j.Exists() {
		j.Slot = time.Time{}
	}
}

func (j *Job) succeed(fingerprint string, remote platform.Remote) {
	j.Sent = fingerprint
	if j.InDoubt() && (j.Attempt.Repeat || j.Attempt.Fingerprint != fingerprint) {
		// Another request is still under way, and may land after this one.
		j.Quiet = j.Attempt.Settles
		if j.Attempt.Fingerprint != fingerprint {
			j.Sent = Unsure
		}
	}
	if remote != (platform.Remote{}) {
		j.Remote = remote
	}
	j.endAttempt()
	j.State, j.Reason, j.Refused, j.Blocked = Published, "", "", ""
	j.Setbacks, j.Survey, j.Draft = 0, false, false
	if j.Want == "" || j.Dismissed {
		j.Want = j.Sent
	}
	if j.Want == j.Sent {
		j.Due = time.Time{}
	}
}

// Unsure is Job.Sent when nobody knows which text the post has.
const Unsure = "unsure"

// Publish records a post that we made, and queues its announcements. It is the
// one transition that holds whichever attempt the job is on: a post that
// exists is never forgotten. It reports whether this was news.
func (tx *Tx) Publish(now time.Time, id JobID, fingerprint string, remote platform.Remote) bool {
	job, ok := tx.Job(id)
	if !ok || job.Exists() {
		return false
	}
	item, _ := tx.Item(id.Item)
	job.Posted = Stamp(now)
	if job.Slot.IsZero() && item.Automatic() {
		job.Slot = job.Posted
	}
	account, _ := tx.Account(id.Account)
	if account.Social {
		job.Want = "" // An announcement is never edited.
	}
	job.succeed(fingerprint, remote)
	job.Note(now, "published")
	tx.PutJob(job)
	if !account.Social && item.Copy == "" {
		item.Copy = remote.URL
		tx.PutItem(item)
		tx.Announce(now, item.ID)
	}
	return true
}

// Announce queues the item's announcements, unless it has had its round.
func (tx *Tx) Announce(now time.Time, itemID string) {
	item, _ := tx.Item(itemID)
	if item.Announced || item.Pitch.Postponed() {
		return
	}
	item.Announced, item.DraftsDue = true, item.Pitch.Manual
	tx.PutItem(item)
	for _, account := range slices.Sorted(maps.Keys(item.Pitch.Audience)) {
		job := Job{ID: JobID{account, item.ID}}
		if _, ok := tx.Job(job.ID); !ok {
			job.Enqueue(now)
			tx.PutJob(job)
		}
	}
}

// ReasonAdopted is why an article that was already on a platform is not announced.
const ReasonAdopted = "the article had been published before, so it is not announced"

// Adopt records a post that someone else made. It is left as it is, and an
// article found this way is not announced.
func (tx *Tx) Adopt(now time.Time, id JobID, remote platform.Remote, follows bool) {
	job, _ := tx.Job(id)
	item, _ := tx.Item(id.Item)
	job.Posted, job.Adoption = Stamp(now), Adoption{Digest: item.Digest, Follows: follows}
	job.Want, job.Revision = "", ""
	job.succeed(Unsure, remote)
	job.Note(now, "adopted")
	tx.PutJob(job)

	if account, _ := tx.Account(id.Account); account.Social || item.Kind != Article {
		return
	}
	for name := range item.Pitch.Audience {
		if waiting, ok := tx.Job(JobID{name, item.ID}); ok && waiting.State == Pending {
			waiting.Dismissed = true
			waiting.Skip(ReasonAdopted)
			tx.PutJob(waiting)
		}
	}
	item.Announced, item.DraftsDue = true, false
	tx.PutItem(item)
}

// Retire sets an account aside until a run has its secret, which is then its
// first run again: what came out meanwhile is backlog.
func (tx *Tx) Retire(account Account) {
	account.Retired, account.Since, account.Fault, account.Streak = true, time.Time{}, Fault{}, 0
	tx.PutAccount(account)
	for job := range tx.JobsOn(account.Name) {
		if job.Waiting() || job.State == Rejected || job.InDoubt() && !job.Exists() {
			job.Dismissed = !job.Exists()
			job.Skip("its account was retired")
			tx.PutJob(job)
		}
	}
}
