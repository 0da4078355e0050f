package simulation

import (
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// Where a platform cannot be read, a repeat is an offence even if the first request came
// to nothing. So the judge goes by the requests there, as well as by the posts.

// A target is one work on one account.
type target struct {
	account string
	work    *work
}

// A dispatch is a request for a post, which may have made one for all that its sender can know.
type dispatch struct {
	target
	at time.Time
	// asked reports a repeat that the operator has ordered.
	asked bool
}

// An order is a retry by an operator who has looked, and seen no post. It is good for one request.
type order struct {
	target
	// heard is the latest that a run can have obeyed it.
	heard time.Time
}

// A span is a time on a runner's clock.
type span struct{ from, to time.Time }

func (s *stage) dispatchesTo(t target) []*dispatch {
	return slices.DeleteFunc(slices.Clone(s.dispatches), func(d *dispatch) bool { return d.target != t })
}

// orderAfter returns the index of the order that answers the dispatch, or -1.
func (s *stage) orderAfter(d *dispatch) int {
	return slices.IndexFunc(s.orders, func(o *order) bool { return o.target == d.target && !o.heard.Before(d.at) })
}

// judgeRequest judges a request as it leaves. What it returns is to be told the answer.
func (s *stage) judgeRequest(r sandbox.Request) (answered func(status int, err error)) {
	a := accountOn(r.Service)
	if !r.Publishes || !s.has(r.Service) || !a.SendOnly() {
		return func(int, error) {}
	}
	d := &dispatch{target: target{a.Name, s.workIn(string(r.Body))}, at: r.At}
	var spent *order
	if earlier := s.dispatchesTo(d.target); len(earlier) > 0 {
		last, first := earlier[len(earlier)-1], s.sighting(a.Name, d.work)
		if i := s.orderAfter(last); i >= 0 {
			spent, d.asked = s.orders[i], true
			s.orders = slices.Delete(s.orders, i, i+1)
		} else if !d.work.lost || first != nil && !s.beyondRecall(first) {
			s.breach(Resent, "%s may have reached %s at %v", d.work.name, a.Name, last.at)
		}
	}
	s.dispatches = append(s.dispatches, d)
	return func(status int, err error) {
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" || status/100 == 4 {
			if s.dispatches = slices.DeleteFunc(s.dispatches, func(o *dispatch) bool { return o == d }); spent != nil {
				s.orders = append(s.orders, spent)
			}
		}
	}
}

// askedAgain reports that the operator has ordered each post of the work but the first.
func (s *stage) askedAgain(p *sighting) bool {
	repeats := 1
	for _, old := range s.superseded {
		if old.account == p.account && old.work == p.work {
			repeats++
		}
	}
	return repeats <= len(slices.DeleteFunc(s.dispatchesTo(target{p.account, p.work}), func(d *dispatch) bool { return !d.asked }))
}

// judgeDoubts checks that each request that may have made a post is recorded, or is before the operator.
func (s *stage) judgeDoubts(state *ledger.State) {
	if len(s.dispatches) == 0 {
		return
	}
	settled, issue := map[target]bool{}, s.watchdog()
	for item, job := range state.Jobs() {
		if job.Exists() || job.Held() && shows(issue, job) {
			settled[target{job.ID.Account, s.workOf(item)}] = true
		}
	}
	for _, d := range slices.Backward(s.dispatches) {
		if !settled[d.target] && !d.work.waived[d.account] && s.orderAfter(d) < 0 {
			s.breach(Unheld, "%s may have reached %s at %v", d.work.name, d.account, d.at)
		}
		settled[d.target] = true
	}
}

func shows(issue string, job ledger.Job) bool {
	return strings.Contains(issue, "skip "+job.ID.String()+"\n")
}

// mayHaveLeft reports that a request has been made on the job's claim, or that its owner could not say otherwise.
func (s *stage) mayHaveLeft(job ledger.Job, w *work) bool {
	began := job.Claim().Began
	return slices.ContainsFunc(s.dispatchesTo(target{job.ID.Account, w}), func(d *dispatch) bool { return d.at.After(began.Add(-maxSkew - time.Second)) }) ||
		slices.ContainsFunc(s.mute, func(m span) bool { return !began.Before(m.from) && !began.After(m.to) })
}

// beyondReach reports that only a person can now change or remove the post.
func (s *stage) beyondReach(a account, p *sighting) bool {
	return a.Announces() && a.Announcements.Permanent ||
		a.service == sandbox.Telegram && s.clock.Now().Sub(p.Published) > 2*day ||
		a.service == discord && !p.Published.After(s.replaced[a.service].Add(timeBudget))
}

// misleads reports that the file of w may name the post of the older work that it was made from, and that
// neither the ledger nor that one's file is left to say so. Where nothing can be read, a file is believed.
func (s *stage) misleads(account string, w, older *work) bool {
	for w = w.template; w != nil && w != older; {
		w = w.template
	}
	return w != nil && w.lost && (w.vanished || w.disguised || w.everRetracted()) && s.sighting(account, w) != nil && accountOn(sandbox.Service(account)).SendOnly()
}

func (s *stage) misled(account string, w *work) bool {
	return w != nil && slices.ContainsFunc(s.works, func(older *work) bool { return s.misleads(account, w, older) })
}

func (s *stage) hasHeir(account string, older *work) bool {
	return slices.ContainsFunc(s.works, func(w *work) bool { return s.misleads(account, w, older) })
}
