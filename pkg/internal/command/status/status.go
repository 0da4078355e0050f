// Package status says how the accounts and the jobs stand.
package status

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/report"
)

// Status is the ledger as status --json gives it.
type Status struct {
	Accounts []Account `json:"accounts"`
	Jobs     []Job     `json:"jobs"`
}

// An Account is how one account stands. Failures are in a row.
type Account struct {
	Name          string `json:"name"`
	Platform      string `json:"platform"`
	State         string `json:"state"`
	Failures      int    `json:"failures"`
	TotalFailures int    `json:"total_failures"`
	QueueDepth    int    `json:"queue_depth"`
	Error         string `json:"error,omitempty"`
	Fix           string `json:"fix,omitempty"`
}

// A Job is how one job stands.
type Job struct {
	ID       string          `json:"id"`
	Account  string          `json:"account"`
	Source   string          `json:"source"`
	State    ledger.JobState `json:"state"`
	Held     bool            `json:"held"`
	URL      string          `json:"url"`
	RemoteID string          `json:"remote_id,omitempty"`
	Detail   string          `json:"detail,omitempty"`
	History  []Event         `json:"history,omitempty"`
	result   string
}

// An Event is a line of a job's history.
type Event struct {
	At   time.Time `json:"at"`
	What string    `json:"what"`
}

// Of describes every account and job, or else the one job with its history.
func Of(s *ledger.State, now time.Time, location *time.Location, only ledger.JobID) Status {
	status := Status{Accounts: []Account{}, Jobs: []Job{}}
	everything := only == ledger.JobID{}
	for _, a := range s.Accounts() {
		state := string(a.Health())
		if a.Retired {
			state = "retired"
		}
		if everything || a.Name == only.Account {
			status.Accounts = append(status.Accounts, Account{a.Name, a.Platform, state, a.Streak, a.Failures, s.Depth(a.Name, now), a.Fault.Message, a.Fault.Fix})
		}
	}
	for d := range plan.Decisions(s, now, location) {
		job := d.Job
		if !everything && job.ID != only {
			continue
		}
		row := report.RowOf(d)
		one := Job{row.Job, row.Account, row.Source, job.State(), job.Held(), row.URL, job.Post().Remote.ID, row.Detail, nil, row.Result}
		if !everything {
			for _, event := range job.History() {
				one.History = append(one.History, Event{event.At, event.What})
			}
		}
		status.Jobs = append(status.Jobs, one)
	}
	return status
}

// Overview returns the accounts, and the jobs that wait or are stuck.
func (s Status) Overview() string {
	if len(s.Accounts) == 0 {
		return "The ledger is empty: no run has had an account yet.\n"
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ACCOUNT\tPLATFORM\tSTATE\tFAILURES\tWAITING")
	for _, a := range s.Accounts {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d (%d in all)\t%d\n", a.Name, a.Platform, a.State, a.Failures, a.TotalFailures, a.QueueDepth)
	}
	for _, a := range s.Accounts {
		if a.Error != "" {
			fmt.Fprintf(table, "\n%s: %s\n%s\n", a.Name, a.Error, a.Fix)
		}
	}
	counts, heading := map[string]int{}, "\nJOB\tSOURCE\tSTATE\tDETAILS\n"
	for _, job := range s.Jobs {
		if counts[job.result]++; !slices.Contains([]string{report.Unchanged, report.Skipped}, job.result) {
			fmt.Fprintf(table, "%s%s\t%s\t%s\t%s\n", heading, job.ID, job.Source, job.result, job.Detail)
			heading = ""
		}
	}
	fmt.Fprintf(table, "\n%d published, %d skipped. status JOB shows one job's history; --json lists them all.\n", counts[report.Unchanged], counts[report.Skipped])
	_ = table.Flush() // A builder cannot fail.
	return b.String()
}

func (j Job) String() string {
	text := fmt.Sprintf("%s (%s): %s\n", j.ID, j.Source, j.State)
	if j.Held {
		text += "held: "
	}
	for _, line := range []string{j.Detail, j.URL} {
		if line != "" {
			text += line + "\n"
		}
	}
	for _, event := range j.History {
		text += fmt.Sprintf("  %s UTC  %s\n", event.At.Format(time.DateTime), event.What)
	}
	return text
}
