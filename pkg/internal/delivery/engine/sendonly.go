package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

// On a platform that is SendOnly, the author's file is the only evidence of a post
// beside the ledger. What neither settles is for a person, who can look.

// A hold has room for so much of its cause, and of the post's text.
const (
	maxCause = 200
	maxQuote = 600
)

// unverifiable reports a claim that may have made a post which cannot be looked for.
func (w *worker) unverifiable(job ledger.Job) bool {
	return w.account.Platform.SendOnly() && job.Claim().Operation == ledger.Create
}

func (w *worker) holdUnverifiable(s *ledger.State, job *ledger.Job, cause string) {
	if claim := job.Claim(); !job.Held() {
		job.Hold(w.Clock.Now(), ledger.Unverifiable, fmt.Sprintf("%s, so it may have been posted at %s UTC. %s",
			secret.Shorten(w.Scrubber.Brief(cause), maxCause), claim.Began.Format(time.DateTime), w.whereToLook(s, claim.Sought.Body)))
	}
}

func (w *worker) whereToLook(s *ledger.State, text string) string {
	account, _ := s.Account(w.account.Name)
	text = secret.Shorten(strings.Join(strings.Fields(w.Scrubber.Scrub(text)), " "), maxQuote)
	return fmt.Sprintf("Look in %s for: %s", cmp.Or(account.Where, w.account.Platform.Title), text)
}

// letGo ends the claim on a request that was turned away. Were the run to die while it
// waits to try again, an open claim would be held.
func (s *send) letGo(fault *platform.Error) error {
	if !s.account.Platform.SendOnly() || s.Job.Exists() || s.doubt || !platform.Transient(fault) {
		return nil
	}
	err := s.amend("released", func(job *ledger.Job) { job.Release(s.Clock.Now(), s.Scrubber.Brief(fault.Message)) })
	s.claim = ledger.Claim{}
	return err
}

// receipt names a post that has no address. Like an address, it is no other post's.
func receipt(c ledger.Claim) string {
	return fmt.Sprintf("sent %s, ref %.6s", c.Began.Format(time.DateOnly), c.ID)
}

// named returns the post that the file names, unless that is another job's.
func (w *worker) named(s *ledger.State, c match.Clues) (platform.Remote, bool) {
	if c.Recorded == "" || slices.ContainsFunc(w.remotes(s), func(r platform.Remote) bool {
		return match.Address(r.URL) == match.Address(c.Recorded) || r.Receipt == c.Recorded
	}) {
		return platform.Remote{}, false
	}
	if strings.Contains(c.Recorded, "://") {
		return platform.Remote{URL: c.Recorded}, true
	}
	return platform.Remote{Receipt: c.Recorded}, true
}

// sharer returns another file that names the same post. That one has gone does not say whose the post is.
func (w *worker) sharer(s *ledger.State, item ledger.Item, c match.Clues) string {
	if c.Sharer != "" {
		return c.Sharer
	}
	for other := range s.Items() {
		if other.Gone && other.ID != item.ID && other.Named[w.account.Name] == c.Recorded && !slices.Contains(other.Resembles, item.ID) {
			return other.Label() + ", which has gone,"
		}
	}
	return ""
}

// findInFile settles a claim whose run could tell the file of its post, but not the ledger.
func (w *worker) findInFile(job ledger.Job) platform.Finding {
	s := w.Ledger.State()
	item, _ := s.Item(job.ID.Item)
	clues := w.Content.Clues(item, w.account)
	if remote, ok := w.named(s, clues); ok && w.sharer(s, item, clues) == "" {
		return platform.Finding{Verdict: platform.Found, Remote: remote}
	}
	return platform.Finding{Evidence: w.account.Platform.Title + " cannot be read"}
}

// matchUnseen does without a listing.
func (w *worker) matchUnseen(s *ledger.State, quarries []quarry) []match.Match {
	matches := make([]match.Match, len(quarries))
	for i, q := range quarries {
		item, _ := s.Item(q.ID.Item)
		var doubt string
		_, reported := w.named(s, match.Clues{Recorded: item.Named[w.account.Name]})
		switch remote, named := w.named(s, q.clues); {
		case named && w.sharer(s, item, q.clues) == "":
			matches[i] = match.Match{Post: &platform.Existing{Remote: remote}, Named: true}
		case named:
			doubt = fmt.Sprintf("the file says that it is announced (%s), but %s names the same post", q.clues.Recorded, w.sharer(s, item, q.clues))
		case reported:
			doubt = fmt.Sprintf("its file, which this run does not have, says that it is announced (%s)", item.Named[w.account.Name])
		case plan.PredatesLoss(s, item, q.Job):
			doubt = "it may have been posted before the ledger was lost"
		}
		if doubt != "" {
			made, _ := w.Content.Post(plan.Material(s, item, q.Job), w.account, w.measure()) // An error is reported if it is sent.
			matches[i].Lookalike = doubt + ". " + w.whereToLook(s, cmp.Or(made.Body, item.Title))
		}
	}
	return matches
}
