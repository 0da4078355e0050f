package watchdog

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// StoppedSchedule is for a scheduled workflow that no longer runs.
const StoppedSchedule Sort = "schedule"

// StoppedSchedules returns an entry for each schedule that has not shown itself when it should have.
func (w Watch) StoppedSchedules(s *ledger.State) (problems []Problem) {
	notes := s.Meta().Schedules
	for _, path := range slices.Sorted(maps.Keys(notes)) {
		if note := notes[path]; !note.Expected.IsZero() && w.Now.After(note.Expected) {
			problems = append(problems, Problem{
				Sort: StoppedSchedule, Subject: path, Title: "The schedule in " + path + " seems to have stopped", Alert: true,
				Evidence: "it is set to " + strings.Join(note.Cron, " and ") + ", but no run of it has been recorded since " + note.Seen.Format(time.DateOnly),
				Fix: "What has to wait is not sent until something else starts a run. GitHub disables a schedule after 60 quiet days in a public repository: " +
					"open that workflow under Actions, and enable it or see why it fails. If you do not want it, delete the schedule.",
			})
		}
	}
	return problems
}

// schedules returns the stopped schedules if work is waiting for them.
func (w Watch) schedules(s *ledger.State) []Problem {
	if stopped := w.StoppedSchedules(s); len(stopped) > 0 && len(plan.TimetableOf(s, w.Now, w.Location)) > 0 {
		return stopped
	}
	return nil
}
