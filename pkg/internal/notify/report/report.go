// Package report says what a run did and how the ledger stands: in the log, as a
// job summary, and as outputs.
package report

import (
	"cmp"
	"encoding/json"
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
	Mailed bool            `json:"mailed,omitzero"`
	// acted reports that this run did something with the job, or tried to.
	acted bool
	code  ledger.Code
}

// The results of a job that this run did nothing with.
const (
	held      = "held"
	Waiting   = "waiting"
	Skipped   = "skipped"
	Unchanged = "unchanged"
)

// order puts first what a reader most wants to see.
var order = []string{string(engine.Rejected), held, string(engine.Published), string(engine.Updated), string(engine.Removed),
	string(engine.Restored), string(engine.Adopted), string(engine.Drafted), string(engine.Deferred), Waiting, Skipped, Unchanged}

func rank(result string) int { return slices.Index(order, result) }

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
			rows = append(rows, standing.after(result))
		}
	}
	for _, result := range r.Results { // A dry run foresees announcements that have no job yet.
		if _, known := r.State.Job(result.Job); !known {
			item, _ := r.State.Item(result.Job.Item)
			row := Row{Job: result.Job.String(), Account: result.Job.Account, Source: item.Label(), Result: Waiting, State: ledger.Pending}
			rows = append(rows, row.after(result))
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return rank(a.Result) - rank(b.Result) })
	return rows
}

// Open reports a job that is neither done nor set aside.
func (r Row) Open() bool { return r.Result != Unchanged && r.Result != Skipped }

// after returns the row with what the run did.
func (r Row) after(result engine.Result) Row {
	if r.acted = true; result.Fate != engine.Deferred || r.Result == Waiting {
		r.Result, r.URL, r.code = string(result.Fate), cmp.Or(result.URL, r.URL), result.Reason.Code
		r.Mailed = r.code == ledger.Mails
		if result.Receipt != "" {
			result.Reason = ledger.Reason{Code: plan.NoAddress, Detail: result.Receipt}
		}
		r.Detail = strings.TrimSpace(why.Text(result.Reason) + " " + strings.Join(result.Notes, " "))
	}
	return r
}

// RowOf says how a job stands.
func RowOf(d plan.Decision) Row {
	job := d.Job
	row := Row{Job: job.ID.String(), Account: job.ID.Account, Source: d.Item.Label(), State: job.State(), URL: job.Post().Remote.URL, Detail: why.Text(d.Reason), code: d.Reason.Code}
	switch {
	case d.Action == plan.Hold:
		row.Result = held
	case d.Action == plan.Reject:
		row.Result = string(engine.Rejected)
	case d.Action != plan.Leave:
		row.Result = Waiting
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
		if !row.acted && row.Result != held && row.Result != Waiting {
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
