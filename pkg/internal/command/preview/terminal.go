package preview

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

// maxNamed is how many articles that are left for the same reason the table
// names. More are counted.
const maxNamed = 5

// Table returns the preview for a terminal.
func (p Preview) Table() string {
	ranked := p.Ranked()
	alike := map[string]int{}
	for _, a := range ranked {
		if a.Action() == plan.Leave {
			alike[a.rows("")]++
		}
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if len(ranked) > 0 {
		fmt.Fprintln(table, "ARTICLE\tACTION\tACCOUNTS\tWHY")
	}
	counted := map[string]bool{}
	for _, a := range ranked {
		switch fate := a.rows(""); {
		case alike[fate] <= maxNamed:
			fmt.Fprint(table, a.rows(a.Path))
		case !counted[fate]:
			counted[fate] = true
			fmt.Fprint(table, a.rows("("+plural.Count(alike[fate], "article")+")"))
		}
	}
	_ = table.Flush() // A builder cannot fail.
	lines := append([]string{out.String(), p.Tally() + "."}, p.Notes()...)
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// rows returns the article's lines of the table, under the name given.
func (a Article) rows(name string) string {
	var rows strings.Builder
	for _, o := range a.Outcomes() {
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\n", cell(name), o.Action, o.Audience(), cell(o.Why))
		name = ""
	}
	return rows.String()
}

func cell(text string) string { return plain.OneLine(strings.ToValidUTF8(text, "\uFFFD")) }

// maxIdle keeps the problems of a long backlog from burying those that matter.
const maxIdle = 20

// Annotations returns the problems for a log, those of the articles that would
// go out first. An error that stops nothing is only a warning.
func (p Preview) Annotations() []runner.Annotation {
	var annotations, idleErrors, idleWarnings []runner.Annotation
	for _, a := range p.Ranked() {
		for _, problem := range a.Problems {
			annotation := runner.Annotation{Level: runner.Warning, File: a.Path, Line: problem.Line, Message: problem.Message}
			if isError(problem) && a.Fails() {
				annotation.Level = runner.Error
			}
			switch {
			case a.Action() != plan.Leave:
				annotations = append(annotations, annotation)
			case isError(problem):
				idleErrors = append(idleErrors, annotation)
			default:
				idleWarnings = append(idleWarnings, annotation)
			}
		}
	}
	idle := slices.Concat(idleErrors, idleWarnings)
	if more := len(idle) - maxIdle; more > 0 {
		idle = append(idle[:maxIdle], runner.Annotation{Level: runner.Notice,
			Message: "The articles that are left alone have " + plural.Count(more, "more problem") + "; preview --html DIR and --json show them all."})
	}
	return append(annotations, idle...)
}

// Notes say what the verdicts rest on, and what to set.
func (p Preview) Notes() []string {
	f := p.forecast
	if len(f.Site.Entries) == 0 {
		return []string{`No article was found. Say where they are with a line such as articles: "posts/**/*.md" in ` + f.Config.File + "."}
	}
	if len(p.Articles) == 0 {
		return []string{"This pull request changes no article."}
	}
	var notes []string
	if !slices.ContainsFunc(f.Config.Accounts, config.Account.On) {
		notes = append(notes, "No account's secret is set here, so every platform is shown.")
	}
	if f.Ledger == nil {
		notes = append(notes, "The ledger was not read, so this is judged from published_urls and dates. "+
			"An account's first run also leaves alone what is already out, unless there is only one article.")
	}
	created, backlog := map[string]int{}, false
	for _, a := range p.Articles {
		backlog = backlog || a.backlog
		for _, c := range a.Copies {
			if c.Action == plan.Create || c.Action == plan.Announce {
				created[c.Account]++
			}
		}
	}
	if backlog {
		notes = append(notes, "To publish the backlog, set since to a date or to all; for one article, add omni_publish: {backfill: true}.")
	}
	var limited []string
	for _, account := range f.accounts {
		if limit := account.DailyLimit; limit > 0 && created[account.Name] > limit {
			limited = append(limited, fmt.Sprintf("%s (%d)", account.Name, limit))
		}
	}
	if len(limited) > 0 {
		notes = append(notes, "The daily limit spreads new posts over several days, oldest first, on "+strings.Join(limited, ", ")+".")
	}
	return notes
}
