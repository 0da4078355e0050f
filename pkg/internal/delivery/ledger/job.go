package ledger

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A JobID names one item on one account.
type JobID struct{ Account, Item string }

func (id JobID) String() string { return id.Account + "/" + id.Item }

// ParseJobID reads "account/item".
func ParseJobID(text string) JobID {
	account, item, _ := strings.Cut(text, "/")
	return JobID{account, item}
}

// JobState is where a job stands.
type JobState string

// The states of a job.
const (
	Pending   JobState = "pending"
	Unknown   JobState = "outcome_unknown"
	Retryable JobState = "retryable"
	Published JobState = "published"
	Rejected  JobState = "rejected"
	Skipped   JobState = "skipped"
)

// A Job is the record of one item on one account.
type Job struct {
	ID    JobID    `json:"-"`
	State JobState `json:"state"`
	// Reason says why it was skipped or rejected, or is to be retried.
	Reason string `json:"reason,omitempty"`
	// Held is the evidence that a person has to judge; empty if not held.
	Held string `json:"held,omitempty"`
	// Blocked says what it waits for, when that is something of its own.
	Blocked string `json:"blocked,omitempty"`
	// Due is since when it could have gone; zero if it is never late.
	Due time.Time `json:"due,omitzero"`
	// Slot is when it took its place in the daily limit.
	Slot time.Time `json:"slot,omitzero"`
	// Setbacks counts the attempts that came to nothing.
	Setbacks int `json:"setbacks,omitempty"`

	// Revision identifies the inputs from which Want was worked out. Want, Sent
	// and Refused are the fingerprints of the post that should be on the
	// platform, that is known to be there, and that the platform turned down.
	Revision string `json:"revision,omitempty"`
	Want     string `json:"want,omitempty"`
	Sent     string `json:"sent,omitempty"`
	Refused  string `json:"refused,omitempty"`
	// Images maps each file that the post shows to the hash it first went out with.
	Images map[string]string `json:"images,omitempty"`
	// Draft reports that Want is to be saved as a draft and no more.
	Draft bool `json:"draft,omitempty"`

	Handle  platform.Handle `json:"handle,omitempty"`
	Attempt Attempt         `json:"attempt,omitzero"`
	Remote  platform.Remote `json:"remote,omitzero"`
	// Posted is when the post was recorded as public.
	Posted time.Time `json:"posted,omitzero"`
	// Quiet is until when an earlier request may still overwrite an edit.
	Quiet time.Time `json:"quiet,omitzero"`

	// Adoption is set for a post that someone else made.
	Adoption Adoption `json:"adoption,omitzero"`
	// Survey reports that a backlog article has yet to be looked for.
	Survey bool `json:"survey,omitempty"`
	// Dismissed and Cleared are triage's word: leave it alone; send it whatever
	// resembles it.
	Dismissed bool `json:"dismissed,omitempty"`
	Cleared   bool `json:"cleared,omitempty"`

	History []Event `json:"history,omitempty"`
}

// An Adoption records how a post was recognised.
type Adoption struct {
	// Digest is the file as it was then.
	Digest string `json:"digest"`
	// Follows reports that the file named the post, so edits go to it.
	Follows bool `json:"follows,omitempty"`
}

// An Attempt is a claim: one process's right to send one request.
type Attempt struct {
	// ID is random, and new for each request.
	ID          string    `json:"id"`
	Fingerprint string    `json:"fingerprint"`
	Began       time.Time `json:"began"`
	// Nothing is sent after Deadline, and nothing takes effect after Settles.
	Deadline time.Time `json:"deadline"`
	Settles  time.Time `json:"settles"`
	// Repeat reports that an earlier request of this send went unanswered.
	Repeat bool `json:"repeat,omitempty"`
	// Post is what is needed to find the post.
	Post post.Post `json:"post,omitzero"`
}

// An Event is a line of a job's history.
type Event struct {
	At   time.Time `json:"at"`
	What string    `json:"what"`
}

// maxHistory bounds a record's size; the ref's commits hold the rest.
const maxHistory = 10

// Note adds a line to the history.
func (j *Job) Note(now time.Time, what string) {
	j.History = appendLatest(j.History, Event{Stamp(now), what}, maxHistory)
}

// appendLatest returns the last limit entries of list and entry. It leaves list as
// it is, since older states share it.
func appendLatest[T any](list []T, entry T, limit int) []T {
	return slices.Concat(list[max(0, len(list)-limit+1):], []T{entry})
}

// Stamp rounds a time for the ledger, to the whole second.
func Stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// Exists reports whether the post has been public.
func (j Job) Exists() bool { return !j.Posted.IsZero() }

// HasHandle reports whether h is the job's handle, however it is indented.
func (j Job) HasHandle(h platform.Handle) bool {
	var mine, theirs bytes.Buffer
	_, _ = json.Compact(&mine, j.Handle), json.Compact(&theirs, h) // No handle compacts to nothing.
	return bytes.Equal(mine.Bytes(), theirs.Bytes())
}

// Waiting reports whether the job has something to send.
func (j Job) Waiting() bool {
	return j.State == Pending || j.State == Retryable || j.State == Published && j.Want != j.Sent
}

// InDoubt reports whether an attempt's outcome is still open. Triage can skip
// such a job, but that settles nothing.
func (j Job) InDoubt() bool { return j.Attempt.ID != "" }
