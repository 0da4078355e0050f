package watchdog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

const (
	// Marker begins the body. The rest of its line holds a mark for each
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

// reported returns the marks that the body has for the problems, less a run's own failure.
func reported(body string, problems []Problem) string {
	firstLine, _, _ := strings.Cut(body, "\n")
	var marks []string
	for _, p := range problems[:min(len(problems), maxMarks)] {
		if p.Sort != Run && strings.Contains(firstLine, mark(p)) {
			marks = append(marks, mark(p))
		}
	}
	return strings.Join(marks, " ")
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

// Body returns the text. It holds nothing that changes by itself, so a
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
