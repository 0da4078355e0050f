// Package report says what a run did and how the ledger stands: in the log, as a
// job summary, and as outputs.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/manual"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/notify/why"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

// A Run is all that there is to say about one run.
type Run struct {
	Command  string
	DryRun   bool
	Now      time.Time
	Location *time.Location
	// State is nil if the ledger could not be read.
	State   *ledger.State
	Results []engine.Result
	// Remarks are about the run as a whole, or a file.
	Remarks  []runner.Annotation
	Drafts   []Draft
	IssueURL string
}

// A Draft is a post for a person to send, and what it is about.
type Draft struct {
	About string
	manual.Draft
}

// A Row is one job, and what became of it.
type Row struct {
	Job     string `json:"job"`
	Account string `json:"account"`
	Source  string `json:"source"`
	// Result is an engine.Fate, or else says how the job was left.
	Result string          `json:"result"`
	State  ledger.JobState `json:"state"`
	URL    string          `json:"url,omitempty"`
	Detail string          `json:"detail,omitempty"`
	// acted reports that this run did something with the job, or tried to.
	acted bool
}

// The results of a job that this run did nothing with.
const (
	held      = "held"
	waiting   = "waiting"
	Skipped   = "skipped"
	Unchanged = "unchanged"
)

// order puts first what a reader most wants to see.
var order = []string{string(engine.Rejected), held, string(engine.Published), string(engine.Updated), string(engine.Adopted),
	string(engine.Drafted), string(engine.Deferred), waiting, Skipped, Unchanged}

// Rows returns a row for each job.
func (r *Run) Rows() []Row {
	if r.State == nil {
		return nil
	}
	results := map[ledger.JobID][]engine.Result{}
	for _, result := range r.Results {
		results[result.Job] = append(results[result.Job], result)
	}
	var rows []Row
	for d := range plan.Decisions(r.State, r.Now, r.Location) {
		item, job := d.Item, d.Job
		if item.Source == "" || item.Gone && d.Action != plan.Hold && len(results[job.ID]) == 0 {
			continue
		}
		standing := RowOf(d)
		if len(results[job.ID]) == 0 {
			rows = append(rows, standing)
		}
		for _, result := range results[job.ID] {
			row := standing
			if row.acted = true; result.Fate != engine.Deferred || row.Result == waiting {
				row.Result, row.URL = string(result.Fate), cmp.Or(result.URL, row.URL)
				row.Detail = strings.TrimSpace(why.Text(result.Reason) + " " + strings.Join(result.Notes, " "))
			}
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return slices.Index(order, a.Result) - slices.Index(order, b.Result) })
	return rows
}

// RowOf says how a job stands.
func RowOf(d plan.Decision) Row {
	job := d.Job
	row := Row{Job: job.ID.String(), Account: job.ID.Account, Source: d.Item.Label(), State: job.State(), URL: job.Post().Remote.URL, Detail: why.Text(d.Reason)}
	switch {
	case d.Action == plan.Hold:
		row.Result = held
	case d.Action == plan.Reject:
		row.Result = string(engine.Rejected)
	case d.Action != plan.Leave:
		row.Result = waiting
	case job.Exists():
		row.Result = Unchanged
	default:
		row.Result = Skipped
	}
	return row
}

// An Output is one of the Action's outputs.
type Output struct{ Name, Value string }

// maxResults keeps the results output under the runner's 1 MB.
const maxResults = 800 << 10

// Outputs returns the Action's outputs, given the run's rows.
func (r *Run) Outputs(rows []Row) []Output {
	counts, size, depth := map[string]int{}, 0, 0
	results := []json.RawMessage{}
	for _, row := range rows {
		if row.Result == string(engine.Rejected) && !row.acted {
			continue // It failed in an earlier run.
		}
		counts[row.Result]++
		if !row.acted && row.Result != held && row.Result != waiting {
			continue
		}
		data, _ := json.Marshal(row) // Strings cannot fail.
		if size += len(data); size < maxResults {
			results = append(results, data)
		}
	}
	if r.State != nil {
		for _, account := range r.State.Accounts() {
			depth += r.State.Depth(account.Name, r.Now)
		}
	}
	data, _ := json.Marshal(results)
	return []Output{
		{"published", strconv.Itoa(counts[string(engine.Published)])},
		{"updated", strconv.Itoa(counts[string(engine.Updated)])},
		{"deferred", strconv.Itoa(counts[string(engine.Deferred)])},
		{"failed", strconv.Itoa(counts[string(engine.Rejected)])},
		{"held", strconv.Itoa(counts[held])},
		{"queue-depth", strconv.Itoa(depth)},
		{"results", string(data)},
	}
}

// Tally counts the rows in one line, such as "2 published, 14 unchanged".
func (r *Run) Tally(rows []Row) string {
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.Result]++
	}
	var parts []string
	for _, result := range order {
		if counts[result] > 0 {
			parts = append(parts, strconv.Itoa(counts[result])+" "+result)
		}
	}
	tally := cmp.Or(strings.Join(parts, ", "), "no jobs")
	if r.DryRun {
		return "dry run, so nothing was sent or recorded; otherwise: " + tally
	}
	return tally
}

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
	jobs, planned := map[string][]string{}, map[string]bool{}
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
		jobs[fate], planned[fate] = append(jobs[fate], row.Job), r.DryRun && row.acted
	}
	var lines []string
	for _, fate := range fates[:min(len(fates), maxRemarks)] {
		names := jobs[fate]
		if len(names) > maxLines && !planned[fate] {
			names = append(names[:maxLines], fmt.Sprintf("and %d more", len(names)-maxLines))
		}
		lines = append(lines, strings.Join(names, ", ")+": "+fate)
	}
	return lines
}
