package watchdog

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge"
)

const (
	title = "omni-publish needs your attention"
	label = "omni-publish"
	// leaseLife covers a creation whose answer was lost becoming visible.
	leaseLife = 2 * time.Minute
)

// A Keeper maintains the issue.
type Keeper struct {
	Watch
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
func (k Keeper) Current() []Problem {
	problems := slices.Clone(k.Own)
	if k.Ledger == nil {
		return problems
	}
	for _, p := range k.Problems(k.state()) {
		if !slices.ContainsFunc(k.Own, func(own Problem) bool { return own.Key() == p.Key() }) {
			problems = append(problems, p)
		}
	}
	return problems
}

// Update brings the issue up to date, and returns its address if it is open.
// With nothing to change, that takes one request.
func (k Keeper) Update(ctx context.Context) (url string, err error) {
	problems := k.Current()
	issue, err := k.find(ctx, len(problems) > 0)
	if err != nil || k.upToDate(issue, problems) {
		return openURL(issue), err
	}
	if k.Ledger != nil && k.Ledger.Refresh(ctx) == nil {
		problems = k.Current() // Another run may know better.
	}
	if len(problems) > 0 && (issue.Number == 0 || len(unreported(issue.Body, problems)) > 0) {
		return k.announce(ctx)
	}
	if issue.Number == 0 {
		return "", nil
	}
	issue.Open = len(problems) > 0
	return openURL(issue), k.Forge.EditIssue(ctx, issue.Number, k.body(issue, problems), issue.Open)
}

// body returns the issue's next text. A run without the ledger cannot tell that a
// problem is over, so it must not make one look new to the run after it.
func (k Keeper) body(issue forge.Issue, problems []Problem) string {
	body := k.Body(k.state(), problems)
	if k.Ledger == nil && len(problems) > 0 {
		return keepMarks(body, issue.Body) + "\nThis run did not have the ledger, so any other problem is shown again by the next one that does.\n"
	}
	return body
}

func openURL(issue forge.Issue) string {
	if issue.Open {
		return issue.URL
	}
	return ""
}

func (k Keeper) upToDate(issue forge.Issue, problems []Problem) bool {
	if len(problems) == 0 {
		firstLine, _, _ := strings.Cut(issue.Body, "\n")
		return issue.Number == 0 || !issue.Open && strings.HasPrefix(firstLine, Marker+" -->")
	}
	return issue.Open && strings.TrimSpace(issue.Body) == strings.TrimSpace(k.body(issue, problems))
}

// find returns the issue. A closed one is searched for only if it is needed.
func (k Keeper) find(ctx context.Context, closedToo bool) (forge.Issue, error) {
	if s := k.state(); s != nil && s.Meta().Issue != 0 {
		issue, err := k.Forge.Issue(ctx, s.Meta().Issue)
		if !slices.Contains([]int{http.StatusMovedPermanently, http.StatusNotFound, http.StatusGone}, forge.Status(err)) {
			return issue, err
		}
		k.note(ctx, func(m *ledger.Meta) { m.Issue = 0 }) // It was moved or deleted.
	}
	return k.Forge.FindIssue(ctx, forge.Search{Marker: Marker, OpenOnly: !closedToo})
}

// announce creates the issue or comments on it. Neither can be undone, so runs
// take turns by a lease. If the ledger cannot be written, speaking up comes first.
func (k Keeper) announce(ctx context.Context) (url string, err error) {
	taken := false
	written := k.note(ctx, func(m *ledger.Meta) {
		if taken = k.Now.Before(m.IssueLease); !taken {
			m.IssueLease = ledger.Stamp(k.Now.Add(leaseLife))
		}
	})
	if written && taken {
		return "", nil
	}
	problems := k.Current()
	issue, err := k.find(ctx, true)
	body := k.body(issue, problems)
	switch fresh := unreported(issue.Body, problems); {
	case err != nil || issue.Number == 0 && len(problems) == 0:
	case issue.Number == 0:
		issue, err = k.Forge.CreateIssue(ctx, title, body, label)
		if status := forge.Status(err); err != nil && (status == 0 || status >= http.StatusInternalServerError) {
			return "", err // It may exist, so the lease stays.
		}
	default:
		// If the run dies between these two, a second comment is better than none.
		if len(fresh) > 0 {
			err = k.Forge.AddComment(ctx, issue.Number, notice(fresh))
		}
		if issue.Open = len(problems) > 0; err == nil {
			err = k.Forge.EditIssue(ctx, issue.Number, body, issue.Open)
		}
	}
	if written {
		k.note(ctx, func(m *ledger.Meta) { m.Issue, m.IssueLease = max(m.Issue, issue.Number), time.Time{} })
	}
	return openURL(issue), err
}

// note changes the ledger if it can, and reports whether it could. The issue
// does not depend on it: it is where a broken ledger is reported.
func (k Keeper) note(ctx context.Context, change func(*ledger.Meta)) bool {
	return k.Ledger != nil && k.Ledger.Update(ctx, "watchdog", func(tx *ledger.Tx) { tx.EditMeta(change) }) == nil
}
