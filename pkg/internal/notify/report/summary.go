package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

const (
	// maxRemarks, maxNews and maxStuck are how many of a sort get a line each.
	maxRemarks = 20
	maxNews    = 20
	maxStuck   = 3
	// The runner refuses a summary over 1 MiB.
	maxDrafts = 100
	maxTable  = 500 << 10
)

// Digest puts the run's rows into words.
func (r *Run) Digest(rows []Row) ledger.Digest {
	if r.State != nil && r.State.Idle() != nil {
		return r.State.Idle().Digest
	}
	return ledger.Digest{Tally: r.Tally(rows), Log: r.Log(rows), Table: table(rows)}
}

// Summary returns the job summary.
func (r *Run) Summary(d ledger.Digest) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## omni-publish %s: %s\n\n%s", r.Command, d.Tally, r.remarks())
	if r.IssueURL != "" {
		b.WriteString("- " + gfm.Link("The watchdog issue", r.IssueURL) + " says what needs you.\n")
	}
	for _, draft := range r.Drafts[:min(len(r.Drafts), maxDrafts)] {
		fmt.Fprintf(&b, "\n### Draft for %s: %s\n\n%s\n%s\n", draft.Channel, gfm.Text(draft.About), gfm.Block(draft.Text), gfm.Link("Post it", draft.ShareURL))
	}
	return b.String() + d.Table
}

func table(rows []Row) string {
	var b strings.Builder
	if len(rows) > 0 {
		b.WriteString("\n" + gfm.Header("Job", "Source", "Result", "Details"))
	}
	grouped := false
	for _, g := range Groups(rows) {
		singles := 0
		if g[0].news() {
			singles = min(len(g), maxNews)
		} else if g.NeedsPerson() && len(g) <= maxStuck {
			singles = len(g)
		}
		for i := 0; i < singles && b.Len() < maxTable; i++ {
			b.WriteString(g[i : i+1].markdown())
		}
		if rest := g[singles:]; len(rest) > 0 && b.Len() < maxTable {
			b.WriteString(rest.markdown())
			grouped = grouped || len(rest) > 1
		}
	}
	if grouped || b.Len() >= maxTable {
		b.WriteString("\n`omni-publish status --json` lists every job.\n")
	}
	return b.String()
}

// markdown returns the group as one row of the table.
func (g Group) markdown() string {
	job, details := gfm.Code(g[0].Job), gfm.Text(g.Detail())
	if len(g) > 1 {
		job = gfm.Text(g.Count())
	} else if url := g[0].URL; url != "" {
		details = strings.TrimSpace(gfm.Link(url, url) + " " + details)
	}
	return gfm.Row(job, some(g.distinct(func(r Row) string { return gfm.Code(r.Source) }), maxNamed), g[0].Result, details)
}

// remarks lists them, the gravest first. What is said of several files is said once.
func (r *Run) remarks() string {
	levels := []runner.Level{runner.Error, runner.Warning, runner.Notice}
	alike := gather(r.Remarks, func(a runner.Annotation) string { return string(a.Level) + a.Message })
	slices.SortStableFunc(alike, func(a, b []runner.Annotation) int {
		// Within a level, a word about the whole run comes before those about files.
		return 2*(slices.Index(levels, a[0].Level)-slices.Index(levels, b[0].Level)) + min(len(a[0].File), 1) - min(len(b[0].File), 1)
	})
	var b strings.Builder
	for _, remarks := range alike[:min(len(alike), maxRemarks)] {
		var places []string
		for _, remark := range remarks {
			if remark.File != "" {
				places = append(places, gfm.Code(fmt.Sprintf("%s:%d", remark.File, max(remark.Line, 1))))
			}
		}
		fmt.Fprintf(&b, "- **%s** %s\n", remarks[0].Level, strings.TrimSpace(some(places, maxNamed)+" "+gfm.Text(remarks[0].Message)))
	}
	if more := len(alike) - maxRemarks; more > 0 {
		fmt.Fprintf(&b, "- And %d more, which are in the log.\n", more)
	}
	return b.String()
}

// Log returns a line for each group of jobs that the run's progress has not mentioned.
func (r *Run) Log(rows []Row) (lines []string) {
	for _, g := range Groups(rows) {
		fate, most := g[0].Result, maxNamed
		if fate == Unchanged || !r.DryRun && g[0].news() {
			continue
		}
		if r.DryRun && g[0].acted {
			fate = "would be " + fate
		}
		if g[0].news() {
			most = len(g) // It is what a dry run is asked for.
		}
		if detail := g.Detail(); detail != "" {
			fate += " (" + detail + ")"
		}
		lines = append(lines, some(g.distinct(func(r Row) string { return r.Job }), most)+": "+fate)
	}
	return lines
}
