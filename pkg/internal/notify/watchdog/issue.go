package watchdog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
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
	if len(problems) == 0 && issue.Number == 0 {
		return true
	}
	return issue.Open == (len(problems) > 0) && strings.TrimSpace(issue.Body) == strings.TrimSpace(k.body(issue, problems))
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

const (
	// Marker begins the issue's body. The rest of its line holds a mark for each
	// problem, by which the next run tells a new one from one already reported.
	Marker = "<!-- omni-publish:watchdog"
	// GitHub takes 65,536 characters.
	maxEntries = 28_000
	maxMarks   = 1_500
	maxListed  = 10
)

var markShape = regexp.MustCompile(`\b[0-9a-f]{8}\b`)

func mark(p Problem) string {
	sum := sha256.Sum256([]byte(p.Key()))
	return hex.EncodeToString(sum[:4])
}

// unreported returns the problems that the body has no mark for.
func unreported(body string, problems []Problem) []Problem {
	firstLine, _, _ := strings.Cut(body, "\n")
	return slices.DeleteFunc(slices.Clone(problems[:min(len(problems), maxMarks)]), func(p Problem) bool { return strings.Contains(firstLine, mark(p)) })
}

// keepMarks adds the old body's marks to the new one's.
func keepMarks(body, old string) string {
	marks := func(body string) []string {
		firstLine, _, _ := strings.Cut(body, "\n")
		return markShape.FindAllString(firstLine, maxMarks)
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(marks(body), marks(old)...))))
	_, rest, _ := strings.Cut(body, "\n")
	return Marker + " " + strings.Join(all, " ") + " -->\n" + rest
}

// Body returns the issue's text. It holds nothing that changes by itself, so a
// run that finds nothing new has nothing to edit. s is nil if the ledger cannot be read.
func (w Watch) Body(s *ledger.State, problems []Problem) string {
	var b strings.Builder
	b.WriteString(Marker)
	for _, p := range problems[:min(len(problems), maxMarks)] {
		b.WriteString(" " + mark(p))
	}
	b.WriteString(" -->\n")
	if len(problems) == 0 {
		return b.String() + "All is well. This issue reopens if something needs you.\n" + pauses(s)
	}
	b.WriteString("omni-publish needs you. It keeps this issue up to date, and closes it when all is well.\n")
	entries := Fold(problems)
	for i, p := range entries {
		if b.Len() > maxEntries {
			fmt.Fprintf(&b, "\nAnd %d more; `omni-publish status --json` lists them all.\n", len(entries)-i)
			break
		}
		b.WriteString(entry(p))
	}
	if s != nil && len(s.Accounts()) > 0 {
		b.WriteString("\n### Accounts\n\n" + w.accounts(s) + pauses(s))
	}
	return b.String() + "\nComment " + gfm.Code(CommandPrefix+" help") + " for all that you can do from here.\n"
}

// pauses has a paragraph for each account that a person has paused.
func pauses(s *ledger.State) (text string) {
	if s == nil {
		return ""
	}
	for _, a := range s.Accounts() {
		if a.Pause.On() && !a.Retired {
			text += fmt.Sprintf("\n%s gets nothing until %s: it was %s.\n", gfm.Text(a.Name), gfm.Code(CommandPrefix+" resume "+a.Name), gfm.Text(a.Pause.String()))
		}
	}
	return text
}

func (w Watch) accounts(s *ledger.State) string {
	table := gfm.Header("Account", "Platform", "State", "Since", "Failures in a row", "In total", "Waiting")
	for _, a := range s.Accounts() {
		if a.Retired {
			continue
		}
		since := ""
		if a.Pause.On() {
			since = stamp(a.Pause.At)
		} else if !a.Fault.Since.IsZero() {
			since = stamp(a.Fault.Since)
		}
		pile := plan.AgendaOf(s, a.Name, w.Now, w.Location).Pile()
		waiting := fmt.Sprintf("%d (threshold %d)", pile, w.Threshold)
		if planned := s.Depth(a.Name, w.Now) - pile; planned > 0 {
			waiting += fmt.Sprintf(", and %d as planned", planned)
		}
		table += gfm.Row(gfm.Text(a.Name), gfm.Text(a.Platform), string(a.Health()), since, strconv.Itoa(a.Streak), strconv.Itoa(a.Failures), waiting)
	}
	return table
}

func entry(p Problem) string {
	text := "\n### " + gfm.Text(p.Title) + "\n"
	if p.Evidence != "" {
		text += "\n" + gfm.Code(p.Evidence) + "\n"
	}
	if p.Fix != "" {
		text += "\n" + gfm.Text(p.Fix) + "\n"
	}
	if p.Sort == Fault && len(p.Commands) > 0 {
		text += "\nA new secret ends the pause, and it is tried once a day. Comment to have the next run try it or, if you have stopped using the account, to retire it:\n"
	}
	for _, command := range p.Commands {
		text += "\n" + gfm.Block(CommandPrefix+" "+command)
	}
	return text + others(p)
}

// notice is the comment that tells subscribers of new problems.
func notice(problems []Problem) string {
	text := "New, with the details at the top of this issue:\n\n"
	problems = Fold(problems)
	for _, p := range problems[:min(len(problems), maxListed)] {
		text += "- " + gfm.Text(p.Title) + "\n"
	}
	if len(problems) > maxListed {
		text += fmt.Sprintf("- and %d more\n", len(problems)-maxListed)
	}
	return text
}
