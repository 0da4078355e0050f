package run

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

const (
	day = 24 * time.Hour
	// heartbeat is how old a schedule's note has to be for its runs to renew it, so that most idle runs push nothing.
	heartbeat = 5 * day
)

// scheduleAt returns the note of a schedule that is seen now. GitHub delays runs and drops
// some, so it has stopped only once it has missed two in a row, and two days.
func scheduleAt(now time.Time, crons []string) ledger.Schedule {
	s := ledger.Schedule{Cron: crons, Seen: ledger.Stamp(now)}
	if first := workflow.NextRun(crons, now.Add(heartbeat)); !first.IsZero() {
		s.Expected = workflow.NextRun(crons, first.Add(day-time.Second)).Add(day)
	}
	return s
}

// noteSchedules keeps a note of each schedule that the workflows have for sending.
func (r *Run) noteSchedules(m *ledger.Meta) {
	if !r.Runner.Actions { // A person's clone may have workflows that were never pushed.
		return
	}
	var notes map[string]ledger.Schedule
	if r.Command == Announce { // It has a tag's workflows, or none, so it only adds.
		notes = maps.Clone(m.Schedules)
	}
	all, _ := workflow.ReadAll(r.Files) // GitHub does not run one that cannot be read.
	for _, use := range workflow.Uses(all) {
		otherForge := r.Job.Workflow != "" && path.Dir(use.File.Path) != path.Dir(r.Job.Workflow)
		if !use.RunsOn("schedule", Publish, Queue) || isDry(use) || otherForge {
			continue
		}
		for _, f := range use.Starters() {
			crons := f.On["schedule"].Crons
			if _, noted := notes[f.Path]; noted || len(crons) == 0 {
				continue
			}
			if notes == nil {
				notes = map[string]ledger.Schedule{}
			}
			if notes[f.Path] = m.Schedules[f.Path]; !slices.Equal(notes[f.Path].Cron, crons) {
				notes[f.Path] = scheduleAt(r.Started, crons)
			}
		}
	}
	m.Schedules = notes
	r.renewSchedule(m)
}

func isDry(use workflow.Use) bool { return strings.EqualFold(use.With["dry-run"], "true") }

// Beat shows that the schedule which started the run is alive. It reads no file.
func (r *Run) Beat() {
	r.Note("schedule: running", func(tx *ledger.Tx) { tx.EditMeta(r.renewSchedule) })
}

func (r *Run) renewSchedule(m *ledger.Meta) {
	if r.Job.EventName != "schedule" {
		return
	}
	_, named := m.Schedules[r.Job.Workflow] // If the runner does not say which it is, it may be any.
	notes := maps.Clone(m.Schedules)
	for file, s := range notes {
		if (file == r.Job.Workflow || !named) && r.Started.Sub(s.Seen) >= heartbeat {
			notes[file] = scheduleAt(r.Started, s.Cron)
		}
	}
	m.Schedules = notes
}
