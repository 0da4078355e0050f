package ledger

import "time"

// A Retraction is what the author has asked to become of a public post, and what has.
// It is apart from the post's text, which changes only where a restoration writes the post anew.
type Retraction struct {
	// Asked is Remove, Restore or nothing. Waived reports that a person has dropped the request.
	Asked    Operation `json:"asked,omitempty"`
	Waived   bool      `json:"waived,omitzero"`
	Presence Presence  `json:"presence,omitempty"`

	Extra Extra `json:",embed"`
}

// Presence says whether readers can see a post that has been public.
type Presence string

// The presences. A post is MaybeDown after a request that went unanswered.
const (
	InView    Presence = ""
	TakenDown Presence = "taken_down"
	MaybeDown Presence = "maybe_down"
)

// Retracts reports whether the operation takes a post back, or undoes that.
func (o Operation) Retracts() bool { return o == Remove || o == Restore }

// Retraction returns whether the post is, or is to be, taken back.
func (p parts) Retraction() Retraction { return p.retraction }

// Live reports a post that readers can see, as far as we know.
func (p parts) Live() bool { return p.Exists() && p.retraction.Presence == InView }

// Retracted reports a post that is, may be, or is to be out of view. It takes no edit.
func (p parts) Retracted() bool {
	return p.retraction.Asked == Remove || p.retraction.Presence != InView || p.claim.Operation == Remove
}

// owed returns the operation that would bring the post to where it is asked to be, if any.
func (p parts) owed() Operation {
	switch r := p.retraction; {
	case r.Waived:
	case r.Asked == Remove && r.Presence != TakenDown, r.Asked == Restore && r.Presence != InView:
		return r.Asked
	}
	return ""
}

// Ask records that the post is to be removed or restored or, with no operation, left
// where it is. An edit that was waiting is dropped, to be worked out anew.
func (j *Job) Ask(now time.Time, o Operation) {
	if j.retraction.Asked == o {
		return
	}
	j.Skip(Reason{})
	j.retraction.Asked, j.retraction.Waived = o, false
	if j.owed() != "" || j.InDoubt() {
		j.turn.Since = Stamp(now)
	}
}

// Shifted records that the claim's Remove or Restore has taken effect.
func (j *Job) Shifted(now time.Time, remote Remote) {
	presence, event := InView, "restored"
	if j.claim.Operation == Remove {
		presence, event = TakenDown, "removed"
	}
	if j.claim.Repeat {
		j.post.EditAfter = j.claim.Settles // The unanswered request may yet land.
	}
	if remote.URL != "" {
		j.post.Remote = remote
	}
	j.retraction.Presence = presence
	j.endClaim()
	j.standing, j.turn.Unanswered = Standing{}, 0
	j.dropVoidRequest()
	j.Note(now, event)
}

// dropVoidRequest takes the job out of line if the author has changed their mind meanwhile.
func (j *Job) dropVoidRequest() {
	if j.owed() == "" {
		j.standing, j.turn.Since = Standing{}, time.Time{}
		j.want.Fingerprint, j.want.Revision = j.post.Fingerprint, ""
	}
}

// MayHaveShifted records that the claim's Remove or Restore, if it is for one, may have taken effect.
func (j *Job) MayHaveShifted() {
	if j.claim.Operation.Retracts() {
		j.retraction.Presence = MaybeDown
	}
}
