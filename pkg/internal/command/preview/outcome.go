package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// tallies has the words for the number of articles with each action.
var tallies = [...]string{
	plan.Reject: "rejected", plan.Wait: "waiting", plan.Remove: "to take back", plan.Restore: "to restore", plan.Create: "to create", plan.Update: "to update",
	plan.SaveDraft: "to save as a draft", plan.Announce: "to announce", plan.Leave: "left alone",
}

// A Verdict is a decision in words. A held copy is among those that wait.
type Verdict struct {
	Action plan.Action
	Why    string
}

// An Outcome is a verdict and the accounts that share it.
type Outcome struct {
	Verdict
	Accounts []string
	// everyone reports that the article is left alone on all of several.
	everyone bool
}

// Audience names the outcome's accounts.
func (o Outcome) Audience() string {
	if o.everyone {
		return "all"
	}
	return strings.Join(o.Accounts, ", ")
}

// Outcomes returns the article's verdicts, the weightiest first. There is
// always one.
func (a Article) Outcomes() []Outcome {
	var outcomes []Outcome
	for _, c := range a.Copies {
		i := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Verdict == c.Verdict })
		if i < 0 {
			i, outcomes = len(outcomes), append(outcomes, Outcome{Verdict: c.Verdict})
		}
		outcomes[i].Accounts = append(outcomes[i].Accounts, c.Account)
	}
	if len(outcomes) == 0 && a.Line > 0 && a.faulty {
		return []Outcome{{Verdict: Verdict{plan.Reject, "the line has an error"}, everyone: true}}
	} else if len(outcomes) == 0 {
		return []Outcome{{Verdict: Verdict{plan.Leave, a.Skipped}, everyone: true}}
	}
	outcomes[0].everyone = len(outcomes) == 1 && len(a.Copies) > 1 && outcomes[0].Action == plan.Leave
	slices.SortStableFunc(outcomes, func(a, b Outcome) int { return int(a.Action - b.Action) })
	return outcomes
}

// Action returns the weightiest thing that would happen to the article.
func (a Article) Action() plan.Action { return a.Outcomes()[0].Action }

// Ranked returns the articles by Action, and then the newest first.
func (p Preview) Ranked() []Article {
	return slices.SortedStableFunc(slices.Values(p.Articles), func(a, b Article) int {
		return cmp.Or(cmp.Compare(a.Action(), b.Action()), b.Date.Compare(a.Date))
	})
}

// Entries returns Ranked, and then the queue file's lines: in their order, those that are left alone last.
func (p Preview) Entries() []Article {
	idle := func(a Article) int { return int(a.Action() / plan.Leave) }
	return append(p.Ranked(), slices.SortedStableFunc(slices.Values(p.Lines), func(a, b Article) int { return idle(a) - idle(b) })...)
}

// Shown is Entries less the lines that are over and done with, of which there may be years' worth.
func (p Preview) Shown() []Article {
	return slices.DeleteFunc(p.Entries(), func(a Article) bool { return a.Line > 0 && a.Idle() && len(a.Problems) == 0 })
}

// Idle reports that nothing is to go out of the article, now or on a later date, and that it fails no run.
func (a Article) Idle() bool {
	return a.Action() == plan.Leave && !a.faulty && !slices.ContainsFunc(a.Copies, Copy.resharing)
}

// Fails reports whether an article or a line does.
func (p Preview) Fails() bool {
	return slices.ContainsFunc(p.Articles, Article.Fails) || slices.ContainsFunc(p.Lines, Article.Fails)
}

// Tally counts the articles, and any lines, by Action: "3 articles: 1 to create, 2 left alone".
func (p Preview) Tally() string {
	switch articles, lines := tally(p.Articles, "article"), tally(p.Lines, "queue line"); {
	case len(p.Lines) == 0:
		return articles
	case len(p.Articles) == 0:
		return lines
	default:
		return articles + "; " + lines
	}
}

func tally(articles []Article, noun string) string {
	var counts [len(tallies)]int
	for _, a := range articles {
		counts[a.Action()]++
	}
	var parts []string
	for action, n := range counts {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, tallies[action]))
		}
	}
	return strings.TrimSuffix(phrase.Count(len(articles), noun)+": "+strings.Join(parts, ", "), ": ")
}
