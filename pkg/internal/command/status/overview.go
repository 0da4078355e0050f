package status

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/report"
)

// maxListed is how many jobs with one reason get a line each.
const maxListed = 5

// overview returns what needs a person, the accounts, the jobs that wait, and the rest by reason.
func (s Status) overview() string {
	if len(s.Accounts) == 0 {
		return "The ledger is empty: no run has had an account yet.\n"
	}
	var rows []report.Row
	due := map[string]string{}
	for _, job := range slices.SortedStableFunc(slices.Values(s.Jobs), func(a, b Job) int { return a.Due.Compare(b.Due) }) {
		if !job.Due.IsZero() {
			due[job.ID] = job.Due.Format(plan.TimeLayout)
			job.row.Result = report.Waiting // So is an article that is dated in the future.
		}
		rows = append(rows, job.row)
	}
	var stuck, waiting, skipped []report.Group
	counts := map[string]int{}
	for _, g := range report.Groups(rows) {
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
	listJobs(table, stuck, due)
	fmt.Fprintln(table, "ACCOUNT\tPLATFORM\tSTATE\tFAILURES\tWAITING")
	for _, a := range s.Accounts {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d (%d in all)\t%d\n", a.Name, a.Platform, a.State, a.Failures, a.TotalFailures, a.QueueDepth)
	}
	fmt.Fprintln(table)
	listJobs(table, waiting, due)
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
func listJobs(table io.Writer, groups []report.Group, due map[string]string) {
	if len(groups) == 0 {
		return
	}
	fmt.Fprintln(table, "JOB\tSOURCE\tSTATE\tDUE\tDETAILS")
	for _, g := range groups {
		for _, row := range g[:min(len(g), maxListed)] {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", row.Job, plain.OneLine(row.Source), row.Result, due[row.Job], plain.OneLine(row.Detail))
		}
		if len(g) > maxListed {
			last := due[g[len(g)-1].Job]
			if last != "" {
				last = "by " + last
			}
			fmt.Fprintf(table, "and %d more\t\t%s\t%s\t%s\n", len(g)-maxListed, g[0].Result, last, plain.OneLine(g[maxListed:].Detail()))
		}
	}
	fmt.Fprintln(table)
}
