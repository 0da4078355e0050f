// Package status says how the accounts and the jobs stand.
package status

import (
	"fmt"
	"io/fs"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
)

// Status is the ledger as status --json gives it.
type Status struct {
	Accounts []Account `json:"accounts"`
	Jobs     []Job     `json:"jobs"`
	Warnings []string  `json:"warnings,omitempty"`
	// single reports that one job was asked for.
	single bool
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
	// PausedBy tells a person's pause from a dead credential's.
	PausedBy string `json:"paused_by,omitempty"`
	pause    ledger.Pause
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
	Due      time.Time       `json:"due,omitzero"`
	History  []Event         `json:"history,omitempty"`
	row      report.Row
}

// An Event is a line of a job's history.
type Event struct {
	At   time.Time `json:"at"`
	What string    `json:"what"`
}

// Read describes every account and job or, if one is named, that job with its history. files has the workflows.
func Read(s *ledger.State, name string, c *config.Config, files fs.FS, now time.Time) (status Status, err error) {
	var job ledger.Job
	if name != "" {
		if job, err = s.FindJob(name); err != nil {
			return status, err
		}
	}
	status = of(s, now, c.Location, job.ID)
	if warning := run.Unscheduled(files, c, plan.TimetableOf(s, now, c.Location), now); warning != "" {
		status.Warnings = append(status.Warnings, warning)
	}
	for _, stopped := range (watchdog.Watch{Now: now}).StoppedSchedules(s) {
		status.Warnings = append(status.Warnings, stopped.String())
	}
	return status, nil
}

func (s Status) String() string {
	if s.single {
		return s.Jobs[0].String()
	}
	return s.overview()
}

func of(s *ledger.State, now time.Time, location *time.Location, only ledger.JobID) Status {
	status := Status{Accounts: []Account{}, Jobs: []Job{}}
	everything := only == ledger.JobID{}
	status.single = !everything
	for _, a := range s.Accounts() {
		state := string(a.Health())
		if a.Retired {
			state = "retired"
		}
		if everything || a.Name == only.Account {
			status.Accounts = append(status.Accounts, Account{a.Name, a.Platform, state, a.Streak, a.Failures, s.Depth(a.Name, now), a.Fault.Message, a.Fault.Fix, a.Pause.By, a.Pause})
		}
	}
	times := plan.TimetableOf(s, now, location)
	for d := range plan.Decisions(s, now, location) {
		job := d.Job
		if !everything && job.ID != only {
			continue
		}
		row := report.RowOf(d)
		one := Job{row.Job, row.Account, row.Source, job.State(), job.Held(), row.URL, job.Post().Remote.ID, row.Detail, times[job.ID], nil, row}
		if !everything {
			for _, event := range job.History() {
				one.History = append(one.History, Event{event.At, event.What})
			}
		}
		status.Jobs = append(status.Jobs, one)
	}
	return status
}

func (j Job) String() string {
	text := fmt.Sprintf("%s (%s): %s\n", j.ID, j.Source, j.State)
	if !j.Due.IsZero() {
		text += "due: " + j.Due.Format(plan.TimeLayout) + "\n"
	}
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
