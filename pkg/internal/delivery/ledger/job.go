package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A JobID names one item on one account.
type JobID struct{ Account, Item string }

func (id JobID) String() string { return id.Account + "/" + id.Item }

// ParseJobID reads "account/item".
func ParseJobID(text string) JobID {
	account, item, _ := strings.Cut(text, "/")
	return JobID{account, item}
}

// JobState is where a job stands. One that the ledger does not have has none.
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

// A Job is the record of one item on one account. Only this package's methods
// change its parts, and its state follows from them: it is Unknown because it has
// a claim, and Published because it has a post.
type Job struct {
	ID JobID
	parts
}

type parts struct {
	want       Want
	post       Post
	claim      Claim
	standing   Standing
	turn       Turn
	retraction Retraction
	ruling     ruling
	history    []Event
	extra      Extra
}

// A Want is the post that the account should have.
type Want struct {
	Fingerprint string `json:"fingerprint,omitempty"`
	// Revision identifies the inputs from which it was worked out.
	Revision string `json:"revision,omitempty"`
	// Draft reports that it is to be saved as a draft and no more.
	Draft bool `json:"draft,omitzero"`
	// Images maps each file that it shows to the hash that the file first went out with.
	Images map[string]string `json:"images,omitempty"`
	// Uses are the other files and pages that it is made from. UsesKnown reports that
	// they have been worked out, which format 1 did not do.
	Uses      []string `json:"uses,omitempty"`
	UsesKnown bool     `json:"uses_known,omitzero"`
	// Correction is what an announcement that has gone out is to say instead.
	Correction *Teaser `json:"correction,omitempty"`
	// Mail says that making the post is to mail it, or why not. It is empty if the account mails nothing.
	Mail Reason `json:"mail,omitzero"`

	Extra Extra `json:",embed"`
}

// A Post is what the platform is known to have: nothing, a draft, or a public post.
type Post struct {
	// Fingerprint is that of its text, or Unsure.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Handle is the client's name for it before it is public.
	Handle jsontext.Value `json:"handle,omitzero"`
	Remote Remote         `json:",embed"`
	// Public is when it was recorded as public.
	Public time.Time `json:"public,omitzero"`
	// EditAfter is until when an earlier request may still overwrite an edit.
	EditAfter time.Time `json:"edit_after,omitzero"`
	// Imprints stand for the texts of ours that an article's post may have: one, unless
	// a write went unanswered. Theirs is the other text that a hold keeps from being replaced.
	Imprints []string `json:"imprints,omitempty"`
	Theirs   string   `json:"theirs,omitempty"`
	// Written is when the last request to change it had left, at the latest.
	Written time.Time `json:"written,omitzero"`
	// Adoption is set for a post that someone else made.
	Adoption Adoption `json:"adoption,omitzero"`

	Extra Extra `json:",embed"`
}

// Unsure is the fingerprint of a post whose text nobody knows.
const Unsure = "unsure"

// Remote names a public post. Either field is empty if the platform withholds it.
type Remote struct {
	ID  string `json:"id,omitempty"`
	URL string `json:"url,omitempty"`
	// Receipt stands in the author's file for a post that has no address, and cannot be looked for.
	Receipt string `json:"receipt,omitempty"`
}

// Mark returns what the author's file says of the post, if anything.
func (r Remote) Mark() string { return cmp.Or(r.URL, r.Receipt) }

// An Adoption records how a post was recognised.
type Adoption struct {
	// Digest is the file as it was then.
	Digest string `json:"digest"`
	// Follows reports that the file named the post, so edits go to it.
	Follows bool `json:"follows,omitzero"`

	Extra Extra `json:",embed"`
}

// An Operation is what a claim gives the right to do.
type Operation string

// The operations.
const (
	Create    Operation = "create"
	Update    Operation = "update"
	SaveDraft Operation = "save_draft"
	Remove    Operation = "remove"
	Restore   Operation = "restore"
)

// A Claim is one process's right to send one request.
type Claim struct {
	Operation Operation `json:"operation"`
	// ID is random, and new for each request.
	ID          string    `json:"id"`
	Fingerprint string    `json:"fingerprint"`
	Began       time.Time `json:"began"`
	// Nothing is sent after Deadline, and nothing takes effect after Settles.
	Deadline time.Time `json:"deadline"`
	Settles  time.Time `json:"settles"`
	// Repeat reports that an earlier request of this send went unanswered.
	Repeat bool   `json:"repeat,omitzero"`
	Sought Sought `json:",embed"`

	Extra Extra `json:",embed"`
}

// Sought is the part of a post by which it can be found again.
type Sought struct {
	Title        string `json:"title,omitempty"`
	Slug         string `json:"slug,omitempty"`
	CanonicalURL string `json:"canonical_url,omitempty"`
	Link         string `json:"link,omitempty"`
	// Body and Warning are kept for announcements alone.
	Body    string `json:"body,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// A Standing says that a job is in line or set aside, and why. A job that is being
// sent has none, and nor has one whose post is in place.
type Standing struct {
	// State is Pending, Retryable, Rejected or Skipped.
	State  JobState `json:"state"`
	Reason Reason   `json:"reason,omitzero"`
	// Basis identifies the content that was rejected or, in the backlog, what the
	// article could be recognised by.
	Basis string `json:"basis,omitempty"`
	// Search reports that an article in the backlog has yet to be looked for.
	Search bool `json:"search,omitzero"`

	Extra Extra `json:",embed"`
}

// A Turn is a job's place in its account's queue, and what keeps it there.
type Turn struct {
	// Since is when it joined the queue; zero if it is not in it.
	Since time.Time `json:"since,omitzero"`
	// Slot is when it took its place in the daily limit.
	Slot time.Time `json:"slot,omitzero"`
	// Unanswered counts its sends that got no answer.
	Unanswered int `json:"unanswered,omitzero"`
	// LookedBack reports that the account's whole past has been searched for its post.
	LookedBack bool `json:"looked_back,omitzero"`
	// Blocked is what it waits for, and Held the evidence that a person has to judge.
	Blocked Reason `json:"blocked,omitzero"`
	Held    Reason `json:"held,omitzero"`

	Extra Extra `json:",embed"`
}

// A ruling is a decision about a job that planning does not undo.
type ruling string

const (
	dismissed ruling = "dismissed"
	retried   ruling = "retried"
	cleared   ruling = "cleared"
)

// An Event is a line of a job's history. It is for people, and nothing depends on it.
type Event struct {
	At   time.Time `json:"at"`
	What string    `json:"what"`

	Extra Extra `json:",embed"`
}

// Want returns the post that the account should have.
func (p parts) Want() Want { return p.want }

// Post returns what the platform is known to have.
func (p parts) Post() Post { return p.post }

// Claim returns the open claim, which is zero unless the job is InDoubt.
func (p parts) Claim() Claim { return p.claim }

// Standing returns whether and why the job is in line or set aside.
func (p parts) Standing() Standing { return p.standing }

// Turn returns the job's place in the queue.
func (p parts) Turn() Turn { return p.turn }

// History returns the job's latest events.
func (p parts) History() []Event { return p.history }

// State sums the job up in a word.
func (p parts) State() JobState {
	switch {
	case p.standing.State != "":
		return p.standing.State
	case p.InDoubt():
		return Unknown
	case p.Exists():
		return Published
	}
	return ""
}

// Exists reports whether the post has been public.
func (p parts) Exists() bool { return !p.post.Public.IsZero() }

// Adopted reports whether someone else made the post.
func (p parts) Adopted() bool { return p.post.Adoption != Adoption{} }

// Ours reports a post that we made, or that the file named when it was adopted.
func (p parts) Ours() bool { return p.Exists() && (!p.Adopted() || p.post.Adoption.Follows) }

// InDoubt reports whether a claim's outcome is still open. Triage can skip
// such a job, but that settles nothing.
func (p parts) InDoubt() bool { return p.claim.ID != "" }

// UpToDate reports whether the platform has the text that is wanted.
func (p parts) UpToDate() bool { return p.want.Fingerprint == p.post.Fingerprint }

// Waiting reports whether the job has something to send.
func (p parts) Waiting() bool {
	state := p.State()
	if inLine := state == Pending || state == Retryable; p.Retracted() {
		return p.owed() != "" && (inLine || state == Published)
	} else if inLine {
		return true
	}
	return state == Published && !p.UpToDate()
}

// Operation returns what sending the job would do.
func (p parts) Operation() Operation {
	switch {
	case p.Exists():
		return cmp.Or(p.owed(), Update)
	case p.want.Draft:
		return SaveDraft
	}
	return Create
}

// Held reports whether a person has to judge the job.
func (p parts) Held() bool { return p.turn.Held.Code != "" }

// Blocked reports whether the job waits for something of its own.
func (p parts) Blocked() bool { return p.turn.Blocked.Code != "" }

// Dismissed reports that the job is left alone until a person retries it.
func (p parts) Dismissed() bool { return p.ruling == dismissed }

// Retried reports that a person has said to send it.
func (p parts) Retried() bool { return p.ruling == retried || p.ruling == cleared }

// Cleared reports that a person has said to send it, whatever resembles it.
func (p parts) Cleared() bool { return p.ruling == cleared }

// HasHandle reports whether h is the job's handle, however it is indented.
func (p parts) HasHandle(h []byte) bool {
	mine, theirs := p.post.Handle.Clone(), jsontext.Value(h).Clone()
	_, _ = mine.Compact(), theirs.Compact() // No handle stays none.
	return bytes.Equal(mine, theirs)
}

// check finds what no transition leaves behind, and so is damage or a bug.
func (p parts) check() error {
	switch standing := p.standing.State; {
	case p.State() == "" || !slices.Contains([]JobState{"", Pending, Retryable, Rejected, Skipped}, standing):
		return errors.New("has no known state")
	case p.InDoubt() && standing != "" && standing != Skipped:
		return errors.New("is " + string(standing) + " although it has a claim")
	case !p.InDoubt() && p.claim != Claim{}:
		return errors.New("has a claim without an id")
	case p.standing.Search && standing != Skipped:
		return errors.New("is in the backlog although it is " + string(standing))
	case p.Exists() && standing == Skipped:
		return errors.New("is skipped although it has a post")
	case !p.Exists() && p.Retracted():
		return errors.New("is retracted although it has no post")
	}
	return nil
}
