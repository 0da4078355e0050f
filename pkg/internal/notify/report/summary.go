package report

import (
	"fmt"
	"strings"

	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

// The runner refuses a summary over 1 MiB.
const (
	maxRemarks = 100
	maxDrafts  = 100
	maxTable   = 800 << 10
)

// Summary returns the job summary, given the run's rows.
func (r *Run) Summary(rows []Row) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## omni-publish %s: %s\n\n", r.Command, r.Tally(rows))
	for _, remark := range r.Remarks[:min(len(r.Remarks), maxRemarks)] {
		place := ""
		if remark.File != "" {
			place = gfm.Code(fmt.Sprintf("%s:%d", remark.File, max(remark.Line, 1))) + " "
		}
		fmt.Fprintf(&b, "- **%s** %s%s\n", remark.Level, place, gfm.Text(remark.Message))
	}
	if r.IssueURL != "" {
		b.WriteString("- " + gfm.Link("The watchdog issue", r.IssueURL) + " says what needs you.\n")
	}
	for _, draft := range r.Drafts[:min(len(r.Drafts), maxDrafts)] {
		fmt.Fprintf(&b, "\n### Draft for %s: %s\n\n%s\n%s\n", draft.Channel, gfm.Text(draft.About), gfm.Block(draft.Text), gfm.Link("Post it", draft.ShareURL))
	}
	if len(rows) > 0 {
		b.WriteString("\n" + gfm.Header("Job", "Source", "Result", "Details"))
	}
	for i, row := range rows {
		if b.Len() > maxTable {
			fmt.Fprintf(&b, "\nAnd %d more; `omni-publish status` lists them all.\n", len(rows)-i)
			break
		}
		details := gfm.Text(row.Detail)
		if row.URL != "" {
			details = strings.TrimSpace(gfm.Link(row.URL, row.URL) + " " + details)
		}
		b.WriteString(gfm.Row(gfm.Code(row.Job), gfm.Code(row.Source), row.Result, details))
	}
	return b.String()
}

// maxLines is how many jobs with the same fate the log names.
const maxLines = 5

// Log returns lines about the jobs that the run's progress has not mentioned.
func (r *Run) Log(rows []Row) []string {
	var fates []string
	jobs := map[string][]string{}
	for _, row := range rows {
		if row.Result == Unchanged || !r.DryRun && row.acted && row.Result != string(engine.Deferred) {
			continue
		}
		fate := row.Result
		if r.DryRun && row.acted {
			fate = "would be " + fate
		}
		if row.Detail != "" {
			fate += " (" + row.Detail + ")"
		}
		if jobs[fate] == nil {
			fates = append(fates, fate)
		}
		jobs[fate] = append(jobs[fate], row.Job)
	}
	var lines []string
	for _, fate := range fates[:min(len(fates), maxRemarks)] {
		names := jobs[fate]
		if len(names) > maxLines && !strings.HasPrefix(fate, "would") {
			names = append(names[:maxLines], fmt.Sprintf("and %d more", len(names)-maxLines))
		}
		lines = append(lines, strings.Join(names, ", ")+": "+fate)
	}
	return lines
}
