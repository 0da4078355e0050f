package status

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/report"
)

const (
	// maxListed is how many jobs with one reason get a line each, if the screen has room.
	maxListed = 5
	screen    = 30
)

// overview returns what needs a person, the accounts, the jobs that wait, and the rest by reason.
func (s Status) overview() string {
	if len(s.Accounts) == 0 {
		return "The ledger is empty: no run has had an account yet.\n"
	}
	var rows []report.Row
	due := dueTimes{}
	for _, job := range s.Jobs {
		if !job.Due.IsZero() {
			due[job.ID] = job.Due
			job.row.Result = report.Waiting // So is an article that is dated in the future.
		}
		rows = append(rows, job.row)
	}
	groups := report.Groups(rows)
	for _, g := range groups {
		slices.SortStableFunc(g, due.compare)
	}
	slices.SortStableFunc(groups, func(a, b report.Group) int { return due.compare(a[0], b[0]) })
	for most := maxListed; ; most-- {
		if text := s.tables(groups, due, most); most == 1 || strings.Count(text, "\n") < screen {
			return text
		}
	}
}

// dueTimes has the jobs that have a time, by id.
type dueTimes map[string]time.Time

func (d dueTimes) compare(a, b report.Row) int { return d[a.Job].Compare(d[b.Job]) }

// text returns the row's time after prefix, or nothing.
func (d dueTimes) text(prefix string, row report.Row) string {
	if at, known := d[row.Job]; known {
		return prefix + at.Format(plan.TimeLayout)
	}
	return ""
}

// tables returns the overview with so many jobs of each group.
func (s Status) tables(groups []report.Group, due dueTimes, most int) string {
	var stuck, waiting, skipped []report.Group
	counts := map[string]int{}
	for _, g := range groups {
		switch counts[g[0].Result] += len(g); {
		case g.NeedsPerson():
			stuck = append(stuck, g)
		case g[0].Result == report.Skipped:
			skipped = append(skipped, g)
		case g[0].Result != report.Unchanged:
			waiting = append(waiting, g)
		}
	}

	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, a := range s.Accounts {
		if a.Error != "" {
			fmt.Fprintf(table, "%s\n\n", strings.TrimSpace(fmt.Sprintf("%s is %s: %s\n%s", a.Name, a.State, a.Error, a.Fix)))
		} else if a.PausedBy != "" {
			fmt.Fprintf(table, "%s gets nothing until resume %[1]s: it was %s.\n\n", a.Name, a.pause)
		}
	}
	listJobs(table, stuck, due, most)
	fmt.Fprintln(table, "ACCOUNT\tPLATFORM\tSTATE\tFAILURES\tWAITING")
	for _, a := range s.Accounts {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d (%d in all)\t%d\n", a.Name, a.Platform, a.State, a.Failures, a.TotalFailures, a.QueueDepth)
	}
	fmt.Fprintln(table)
	listJobs(table, waiting, due, most)
	for _, warning := range s.Warnings {
		fmt.Fprintf(table, "Warning: %s\n\n", warning)
	}
	for _, g := range skipped {
		fmt.Fprintf(table, "%s: skipped (%s)\n", g.Count(), plain.OneLine(g.Detail()))
	}
	fmt.Fprintf(table, "%d published, %d skipped. status JOB shows one job's history; --json lists them all.\n", counts[report.Unchanged], counts[report.Skipped])
	_ = table.Flush() // A builder cannot fail.
	return b.String()
}

// listJobs writes a table with the first few of each group, and when the last is due.
func listJobs(table io.Writer, groups []report.Group, due dueTimes, most int) {
	if len(groups) == 0 {
		return
	}
	fmt.Fprintln(table, "JOB\tSOURCE\tSTATE\tDUE\tDETAILS")
	for _, g := range groups {
		listed := most
		if len(g) <= most+1 { // "and 1 more" would save no line.
			listed = len(g)
		}
		for _, row := range g[:listed] {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", row.Job, plain.OneLine(row.Source), row.Result, due.text("", row), plain.OneLine(row.Detail))
		}
		if rest := g[listed:]; len(rest) > 0 {
			fmt.Fprintf(table, "and %d more\t\t%s\t%s\t%s\n", len(rest), g[0].Result, due.text("by ", g[len(g)-1]), plain.OneLine(rest.Detail()))
		}
	}
	fmt.Fprintln(table)
}
