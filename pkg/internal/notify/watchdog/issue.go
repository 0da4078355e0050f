package watchdog

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge"
)

const (
	title = "omni-publish needs your attention"
	label = "omni-publish"
	// leaseLife covers a creation whose answer was lost becoming visible.
	leaseLife = 2 * time.Minute
	// longestPause is the last between the looks at another run's lease.
	longestPause = 8 * time.Second
)

// A Keeper maintains the issue.
type Keeper struct {
	Watch
	Clock clock.Clock
	Forge *forge.Client
	// Ledger is nil if it could not be read.
	Ledger *ledger.Ledger
	// Own are the problems of this run, which the ledger may not know.
	Own []Problem
}

func (k Keeper) state() *ledger.State {
	if k.Ledger == nil {
		return nil
	}
	return k.Ledger.State()
}

// Current returns the run's problems and the ledger's.
func (k Keeper) Current() []Problem { return k.problemsIn(k.state()) }

func (k Keeper) problemsIn(s *ledger.State) []Problem {
	if s == nil {
		return slices.Clone(k.Own)
	}
	return slices.Concat(k.Own, slices.DeleteFunc(k.Problems(s), k.owns))
}

func (k Keeper) owns(p Problem) bool {
	return slices.ContainsFunc(k.Own, func(own Problem) bool { return own.Key() == p.Key() })
}

// An Outcome says how far the issue has got the problems to a person.
type Outcome struct {
	// URL is the issue's address, if it is open.
	URL string
	// Missed are the problems that it does not show.
	Missed []Problem
}

// Update brings the issue up to date. With nothing to change, that takes one request.
// The outcome is valid even with an error.
func (k Keeper) Update(ctx context.Context) (Outcome, error) {
	v := &visit{Keeper: k, problems: k.Current()}
	if s := k.state(); s != nil {
		v.shown = s.Meta().Reported
	}
	err := v.update(ctx)
	outcome := Outcome{Missed: unreported(v.shown, v.problems)}
	if v.issue.Open {
		outcome.URL = v.issue.URL
	}
	k.note(ctx, func(m *ledger.Meta) {
		if m.Reported = reported(v.shown, v.problems); v.leased {
			m.Issue, m.IssueLease = max(m.Issue, v.issue.Number), time.Time{}
		}
	})
	return outcome, err
}

// A visit is one run's dealings with the issue.
type visit struct {
	Keeper
	problems []Problem
	issue    forge.Issue
	// shown has the marks of what a person has been shown. In an outage, that is as the ledger remembers it.
	shown string
	// leased reports that the lease is this run's to give back.
	leased bool
}

func (v *visit) update(ctx context.Context) error {
	if err := v.find(ctx, len(v.problems) > 0); err != nil || v.upToDate() {
		return err
	}
	if v.Ledger != nil && v.Ledger.Refresh(ctx) == nil {
		v.problems = v.Current() // Another run may know better.
	}
	if len(v.problems) > 0 && (v.issue.Locked || len(unreported(v.issue.Body, v.problems)) > 0) {
		return v.announce(ctx)
	}
	return v.amend(ctx)
}

func (v *visit) see(issue forge.Issue) {
	if v.issue, v.shown = issue, ""; issue.Open {
		v.shown = issue.Body
	}
}

// find looks for the issue. A closed one is searched for only if it is needed.
func (v *visit) find(ctx context.Context, closedToo bool) (err error) {
	var issue forge.Issue
	if s := v.state(); s != nil && s.Meta().Issue != 0 {
		issue, err = v.Forge.Issue(ctx, s.Meta().Issue)
		if err == nil && issue.Title != title && !strings.Contains(issue.Body, Marker) {
			issue = forge.Issue{}
			v.note(ctx, func(m *ledger.Meta) { m.Issue = 0 })
		}
	}
	if err == nil && issue.Number == 0 {
		issue, err = v.Forge.FindIssue(ctx, forge.Search{Marker: Marker, OpenOnly: !closedToo})
	}
	if !forge.Passing(err) {
		v.see(issue)
	}
	return err
}

// body returns the issue's next text. A run without the ledger cannot tell that a
// problem is over, so it must not make one look new to the run after it.
func (v *visit) body() string {
	body := v.Body(v.state(), v.problems)
	if v.Ledger == nil && len(v.problems) > 0 {
		return keepMarks(body, v.issue.Body) + "\nThis run did not have the ledger, so any other problem is shown again by the next one that does.\n"
	}
	return body
}

func (v *visit) upToDate() bool {
	if len(v.problems) == 0 && v.issue.Number == 0 {
		return true
	}
	return v.issue.Open == (len(v.problems) > 0) && strings.TrimSpace(v.issue.Body) == strings.TrimSpace(v.body())
}

// announce creates the issue or comments on it. Neither can be undone, so runs
// take turns by a lease. If the ledger cannot be written, speaking up comes first.
func (v *visit) announce(ctx context.Context) error {
	v.await(ctx, func(m ledger.Meta) bool { return v.live(m.IssueLease) })
	taken := false
	written := v.note(ctx, func(m *ledger.Meta) {
		if taken = v.live(m.IssueLease); !taken {
			m.IssueLease = v.lease()
		}
	})
	v.leased, v.problems = written && !taken, v.Current()
	if err := v.find(ctx, true); err != nil || written && taken {
		return err
	}
	if v.issue.Number == 0 && len(v.problems) > 0 {
		return v.create(ctx)
	}
	old := v.issue
	err := v.amend(ctx)
	if err == nil || forge.Passing(err) || !old.Locked || len(v.problems) == 0 {
		return err
	}
	if err = v.create(ctx); err == nil {
		// The lock may forbid this too, and a stale issue does no harm.
		_ = v.Forge.EditIssue(ctx, old.Number, fmt.Sprintf("This issue is locked, so omni-publish goes on in #%d.", v.issue.Number), false)
	}
	return err
}

func (v *visit) create(ctx context.Context) error {
	issue, err := v.Forge.CreateIssue(ctx, title, v.body(), label)
	if err == nil {
		v.see(issue)
	} else if before := v.issue.Number; forge.Passing(err) && !forge.HasStatus(err, http.StatusTooManyRequests) {
		// It may have been made all the same. Until that shows, the lease stays.
		if made, _ := v.Forge.FindIssue(ctx, forge.Search{Marker: Marker, OpenOnly: true}); made.Number > before {
			v.see(made)
			return nil
		}
		v.leased = false
	}
	return err
}

// amend comments on the problems that are new, and edits the issue.
func (v *visit) amend(ctx context.Context) error {
	if v.upToDate() {
		return nil
	}
	if v.issue.Locked {
		_ = v.Forge.Unlock(ctx, v.issue.Number) // A token that may not can often write past the lock.
	}
	next := v.issue
	next.Body, next.Open = v.body(), len(v.problems) > 0
	// If the run dies between these two, a second comment is better than none.
	if fresh := unreported(v.issue.Body, v.problems); len(fresh) > 0 {
		if err := v.Forge.AddComment(ctx, next.Number, notice(fresh)); err != nil {
			return err
		}
		v.shown = next.Body
	}
	err := v.Forge.EditIssue(ctx, next.Number, next.Body, next.Open)
	if err == nil {
		v.see(next)
	}
	return err
}

// note changes the ledger if it can, and reports whether it could. The issue
// does not depend on it: it is where a broken ledger is reported.
func (k Keeper) note(ctx context.Context, change func(*ledger.Meta)) bool {
	return k.Ledger != nil && k.Ledger.Update(ctx, "watchdog", func(tx *ledger.Tx) { tx.EditMeta(change) }) == nil
}

func (k Keeper) lease() time.Time { return ledger.Stamp(k.Clock.Now().Add(leaseLife)) }

func (k Keeper) live(lease time.Time) bool { return k.Clock.Now().Before(lease) }

// await gives another run that is busy telling of a problem some seconds to finish.
func (k Keeper) await(ctx context.Context, busy func(ledger.Meta) bool) {
	for wait := time.Second; wait <= longestPause && k.Ledger != nil && busy(k.state().Meta()); wait *= 2 {
		if k.Clock.Sleep(ctx, wait) != nil || k.Ledger.Refresh(ctx) != nil {
			return
		}
	}
}
