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
	plan.Reject: "rejected", plan.Wait: "waiting", plan.Create: "to create", plan.Update: "to update",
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
	if len(outcomes) == 0 {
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

// Tally counts the articles by Action: "3 articles: 1 to create, 2 left alone".
func (p Preview) Tally() string {
	var counts [len(tallies)]int
	for _, a := range p.Articles {
		counts[a.Action()]++
	}
	var parts []string
	for action, n := range counts {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, tallies[action]))
		}
	}
	return strings.TrimSuffix(phrase.Count(len(p.Articles), "article")+": "+strings.Join(parts, ", "), ": ")
}
