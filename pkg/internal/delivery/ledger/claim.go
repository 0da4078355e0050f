package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Take makes the claim the job's own. The caller has checked that the job is free,
// or that it holds the previous claim itself. A new post of an automatic item
// takes its place in the daily limit with it.
func (j *Job) Take(now time.Time, c Claim, item Item) {
	if !j.InDoubt() {
		j.Note(now, "claimed")
	}
	j.claim, j.standing = c, Standing{}
	j.turn.Held, j.turn.Blocked = Reason{}, Reason{}
	if c.Operation == Create {
		j.takeSlot(now, item)
	}
	if c.Sought.Body == "" { // An announcement is never read back.
		j.post.Written = c.Deadline
	}
}

func (j *Job) takeSlot(now time.Time, item Item) {
	if item.Automatic() && j.turn.Slot.IsZero() {
		j.turn.Slot = Stamp(now)
	}
}

// SetHandle records the client's name for the post. Nil means that the old one is provably dead.
func (j *Job) SetHandle(handle []byte) { j.post.Handle = handle }

// maxImprints bounds a record whose every write goes unanswered.
const maxImprints = 6

// AddImprint notes one more text that the post may have. The first, which is the last
// that it was known to have, is always kept. "" is none.
func (j *Job) AddImprint(imprint string) {
	switch all := j.post.Imprints; {
	case imprint == "" || slices.Contains(all, imprint):
	case len(all) == 0:
		j.post.Imprints = []string{imprint}
	default:
		j.post.Imprints = slices.Concat(all[:1], appendLatest(all[1:], imprint, maxImprints-1))
	}
}

// MayHaveText notes that the post may come to have another text, other than by an edit. One then has to follow.
func (j *Job) MayHaveText(imprint string) {
	j.AddImprint(imprint)
	j.post.Fingerprint = Unsure
}

// SetImprint records the one text that the post has.
func (j *Job) SetImprint(imprint string) { j.post.Imprints, j.post.Theirs = []string{imprint}, "" }

// NoAnswer records that the claim's request went unanswered. The claim stays open.
func (j *Job) NoAnswer(now time.Time, why string) {
	j.turn.Unanswered++
	j.Note(now, "outcome unknown: "+why)
}

// Release records proof that the claim made nothing public.
func (j *Job) Release(now time.Time, why string) {
	retracts := j.claim.Operation.Retracts()
	j.endClaim()
	j.stand(Retryable, Reason{Code: NotSent, Detail: why})
	j.Note(now, "not sent: "+why)
	if retracts || j.Retracted() {
		j.dropVoidRequest()
	}
	if j.Dismissed() {
		j.Skip(Reason{Code: SkippedInTriage})
	}
}

// ReleaseUnanswered is Release for a request that got no answer. No post came
// of it, but a draft or an existing post may have taken its text.
func (j *Job) ReleaseUnanswered(now time.Time, handle []byte, why string) {
	if j.MayHaveShifted(); !j.claim.Operation.Retracts() {
		j.post.Handle, j.post.Fingerprint = handle, Unsure
	}
	j.Release(now, cmp.Or(why, "the post was not made"))
}

// Refuse records that the platform turned the text with that fingerprint down.
func (j *Job) Refuse(now time.Time, fingerprint, why string) {
	operation := cmp.Or(j.claim.Operation, j.Operation())
	if j.Exists() && operation != j.Operation() {
		j.Release(now, why) // What was refused is no longer what is asked.
	} else {
		j.Reject(now, fingerprint, why)
	}
	if j.Exists() && !operation.Retracts() {
		j.post.Fingerprint = Unsure // A refusal can come after the text was saved.
	}
}

// Drafted records that the claim's draft is saved.
func (j *Job) Drafted(now time.Time) {
	j.post.Fingerprint = j.claim.Fingerprint
	if j.claim.Repeat {
		j.post.EditAfter = j.claim.Settles // The unanswered request may yet land.
	}
	j.endClaim()
	switch {
	case j.Dismissed():
		j.Skip(Reason{Code: SkippedInTriage})
	case j.want.Draft && j.UpToDate():
		j.Skip(Reason{Code: DraftSaved})
	default:
		j.stand(Pending, Reason{})
	}
	j.Note(now, "draft saved")
}

// Updated records that the claim's edit is in place.
func (j *Job) Updated(now time.Time, remote Remote) {
	j.succeed(j.claim.Fingerprint, remote)
	j.Note(now, "updated")
}

func (j *Job) endClaim() {
	j.claim, j.turn.Held = Claim{}, Reason{}
	if !j.Exists() {
		j.turn.Slot = time.Time{}
	}
}

func (j *Job) succeed(fingerprint string, remote Remote) {
	j.post.Fingerprint = fingerprint
	if j.InDoubt() && (j.claim.Repeat || j.claim.Fingerprint != fingerprint) {
		// Another request is still under way, and may land after this one.
		j.post.EditAfter = j.claim.Settles
		if j.claim.Fingerprint != fingerprint {
			j.post.Fingerprint = Unsure
		}
	}
	j.post.Remote = cmp.Or(remote, j.post.Remote)
	j.endClaim()
	j.standing, j.turn.Blocked, j.turn.Unanswered, j.want.Draft = Standing{}, Reason{}, 0, false
	if j.want.Fingerprint == "" || j.Dismissed() {
		j.want.Fingerprint = j.post.Fingerprint
	}
	if j.UpToDate() && j.owed() == "" {
		j.turn.Since, j.want.Correction = time.Time{}, nil
	}
}

// Publish records a post that we made, and queues its announcements. It is the
// one transition that holds whichever claim the job is on: a post that exists
// is never forgotten. It reports whether this was news.
func (tx *Tx) Publish(now time.Time, id JobID, fingerprint string, remote Remote) bool {
	job, ok := tx.Job(id)
	if !ok || job.Exists() {
		return false
	}
	item, _ := tx.Item(id.Item)
	account, _ := tx.Account(id.Account)
	job.post.Public = Stamp(now)
	job.takeSlot(now, item)
	if account.Role == Announcements {
		job.want.Fingerprint = "" // Planning compares the author's wording with what went out.
	}
	job.succeed(fingerprint, remote)
	job.Note(now, "published")
	tx.PutJob(job)
	tx.continueThread(now, item, id.Account)
	if account.TakesCopies() && item.FirstURL == "" {
		item.FirstURL = remote.URL
		tx.PutItem(item)
		tx.Announce(now, item.ID)
	}
	return true
}

// Announce queues the item's announcements, unless it has had its round.
func (tx *Tx) Announce(now time.Time, itemID string) {
	item, _ := tx.Item(itemID)
	if item.Announced || item.Announcement.postponed() {
		return
	}
	item.Announced, item.DraftsDue = true, item.Announcement.Manual
	tx.PutItem(item)
	tx.EnqueueAudience(now, item.ID, item.Announcement)
}

// EnqueueAudience gives each account in the audience a job for the item, if it has none.
func (tx *Tx) EnqueueAudience(now time.Time, item string, a Announcement) {
	for account := range a.Audience {
		if job, known := tx.Job(JobID{account, item}); !known {
			job.Enqueue(now)
			tx.PutJob(job)
		}
	}
}

// Adopt records a post that someone else made. It is left as it is, and an
// article found this way is not announced.
func (tx *Tx) Adopt(now time.Time, id JobID, remote Remote, follows bool) {
	job, _ := tx.Job(id)
	item, _ := tx.Item(id.Item)
	job.post.Public, job.post.Adoption = Stamp(now), Adoption{Digest: cmp.Or(item.Digest, Unsure), Follows: follows}
	job.want.Fingerprint, job.want.Revision = "", ""
	job.succeed(Unsure, remote)
	job.Note(now, "adopted")
	tx.PutJob(job)

	if account, _ := tx.Account(id.Account); !account.TakesCopies() || item.Kind != Article {
		return
	}
	for name := range item.Announcement.Audience {
		if waiting, _ := tx.Job(JobID{name, item.ID}); waiting.State() == Pending {
			waiting.Dismiss(Reason{Code: ArticleAdopted})
			tx.PutJob(waiting)
		}
	}
	item.Announced, item.DraftsDue = true, false
	tx.PutItem(item)
}

// Confirm records a person's word that the job's post is at url.
func (tx *Tx) Confirm(now time.Time, job Job, url string) {
	job.ruling, job.post.Remote.URL = "", url
	// The address takes the place of the file's receipt, which no copy of the file may then inherit.
	if item, _ := tx.Item(job.ID.Item); !job.Exists() && !strings.Contains(item.Named[job.ID.Account], "://") {
		job.post.Remote.Receipt = item.Named[job.ID.Account]
	}
	tx.PutJob(job)
	if job.InDoubt() {
		tx.Publish(now, job.ID, job.claim.Fingerprint, job.post.Remote)
	} else if !job.Exists() {
		tx.Adopt(now, job.ID, job.post.Remote, true)
		tx.Distinguish(job.ID.Item)
	}
}
