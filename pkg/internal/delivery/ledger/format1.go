package ledger

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// These types read format 1. Where a record has kept a field, they use the record's own.

type head1 struct {
	head
	Accounts []struct {
		Account
		Social bool `json:"social"`
		Fault  struct {
			Fault
			Stranger string `json:"stranger"`
		} `json:"fault"`
	} `json:"accounts"`
	Sleepers []QueueRun `json:"sleepers"`
}

func (h head1) migrate() head {
	for _, a := range h.Accounts {
		a.Role, a.Fault.NewOwner = Articles, a.Fault.Stranger
		if a.Social {
			a.Role = Announcements
		}
		a.Account.Fault = a.Fault.Fault
		h.head.Accounts = append(h.head.Accounts, a.Account)
	}
	h.QueueRuns = h.Sleepers
	return h.head
}

type item1 struct {
	Item
	Predates []string `json:"predates"`
	Doubt    []string `json:"doubt"`
	Copy     string   `json:"copy"`
	Pitch    struct {
		Teaser   Teaser            `json:"teaser"`
		Audience map[string]string `json:"audience"`
		Manual   bool              `json:"manual"`
	} `json:"pitch"`
	Jobs map[string]job1 `json:"jobs"`
}

func (i item1) migrate() storedItem {
	i.BacklogOn, i.Resembles, i.FirstURL = i.Predates, i.Doubt, i.Copy
	i.Announcement = Announcement{Teaser: i.Pitch.Teaser, Audience: i.Pitch.Audience, Manual: i.Pitch.Manual}
	item := storedItem{Item: i.Item, Jobs: make(map[string]storedJob, len(i.Jobs))}
	for account, job := range i.Jobs {
		item.Jobs[account] = job.migrate()
	}
	return item
}

type job1 struct {
	State    JobState          `json:"state"`
	Reason   string            `json:"reason"`
	Held     string            `json:"held"`
	Blocked  string            `json:"blocked"`
	Due      time.Time         `json:"due"`
	Slot     time.Time         `json:"slot"`
	Setbacks int               `json:"setbacks"`
	Revision string            `json:"revision"`
	Want     string            `json:"want"`
	Sent     string            `json:"sent"`
	Refused  string            `json:"refused"`
	Images   map[string]string `json:"images"`
	Draft    bool              `json:"draft"`
	Handle   jsontext.Value    `json:"handle"`
	Attempt  struct {
		Claim
		Post Sought `json:"post"`
	} `json:"attempt"`
	Remote    Remote    `json:"remote"`
	Posted    time.Time `json:"posted"`
	Quiet     time.Time `json:"quiet"`
	Adoption  Adoption  `json:"adoption"`
	Survey    bool      `json:"survey"`
	Dismissed bool      `json:"dismissed"`
	Cleared   bool      `json:"cleared"`
	History   []Event   `json:"history"`
}

func (j job1) migrate() storedJob {
	job := storedJob{
		Want:    Want{Fingerprint: j.Want, Revision: j.Revision, Draft: j.Draft, Images: j.Images},
		Post:    Post{Fingerprint: j.Sent, Handle: j.Handle, Remote: j.Remote, Public: j.Posted, EditAfter: j.Quiet, Adoption: j.Adoption},
		Turn:    Turn{Since: j.Due, Slot: j.Slot, Unanswered: j.Setbacks, Blocked: reason1(j.Blocked, Obstacle), Held: reason1(j.Held, Lookalike)},
		History: j.History,
	}
	if j.Attempt.ID != "" {
		job.Claim, job.Turn.Held = j.Attempt.Claim, reason1(j.Held, Unanswered)
		job.Claim.Operation, job.Claim.Sought = parts{want: job.Want, post: job.Post}.Operation(), j.Attempt.Post
	}
	if j.State != job.parts().State() && (j.Attempt.ID == "" || j.State == Skipped) {
		job.Standing = j.standing()
	}
	if j.Dismissed {
		job.Ruling = dismissed
	} else if j.Cleared {
		job.Ruling = cleared
	}
	return job
}

func (j job1) standing() Standing {
	s := Standing{State: j.State}
	switch j.State {
	case Rejected:
		s.Reason, s.Basis = Reason{Code: Refused, Detail: j.Reason}, j.Refused
	case Retryable:
		s.Reason = Reason{Code: NotSent, Detail: j.Reason}
	case Skipped:
		s.Reason, s.Search = reason1(j.Reason, Obstacle), j.Survey
		if s.Reason.Code == Backlog || s.Reason.Code == OldBacklog {
			s.Basis = j.Revision // There it held the clues.
		}
	}
	return s
}

// sentences1 are the reasons as format 1 stored them. A star stands for the detail.
var sentences1 = []struct {
	code Code
	text string
}{
	{Backlog, "backlog: it was already out at this account's first run"},
	{OldBacklog, "backlog: it is dated over 60 days before it was first seen"},
	{OptedOut, "it opts out of publishing"},
	{IsDraft, "it is a draft (*)"},
	{Future, "it is dated in the future: *"},
	{LeftOut, "this account is not among the article's accounts"},
	{DraftSaved, "it is a draft, and is saved as one on the platform"},
	{Removed, "it is no longer on the branch"},
	{Unlisted, "it is no longer among the articles"},
	{LineRemoved, "its line is no longer in the queue file"},
	{LinePosted, "its line has posted_at"},
	{HasError, "the article has an error"},
	{AnnounceOff, "the article asks not to be announced"},
	{TooOldToAnnounce, "it is dated over 60 days ago, so it is not announced"},
	{ArticleAdopted, "the article had been published before, so it is not announced"},
	{SkippedInTriage, "it was skipped in triage"},
	{AccountRetired, "its account was retired"},
	{Merged, "it turned out to be *"},
	{NoLink, "the article has no address to link to; set site-url, or give it a canonical_url"},
	{PageDown, "* does not answer yet; if the site has been deployed, check site-url and permalink"},
}

// reason1 returns the reason that a sentence stood for. Any other is kept whole, as evidence.
func reason1(sentence string, otherwise Code) Reason {
	if sentence == "" {
		return Reason{}
	}
	for _, known := range sentences1 {
		before, after, blank := strings.Cut(known.text, "*")
		rest, begins := strings.CutPrefix(sentence, before)
		if detail, ends := strings.CutSuffix(rest, after); begins && ends && (blank || detail == "") {
			return Reason{Code: known.code, Detail: detail}
		}
	}
	return Reason{Code: otherwise, Detail: sentence}
}
