package workflow

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// AddSchedule is the fix for having none.
const AddSchedule = "Give the workflow that runs publish with the account's secret the trigger `workflow_call:`, and run `omni-publish init`, which adds a schedule that calls it."

// Fragile says which of the workflow's triggers would be lost with its schedule, and the fix.
// It returns "" if none would: whoever starts a workflow by hand sees that it is off.
func (f File) Fragile() (problem, fix string) {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(f.On)), func(event string) bool { return event == "schedule" || event == "workflow_dispatch" })
	if !f.On.Has("schedule") || len(others) == 0 || slices.Contains([]string{GiteaDir, ForgejoDir}, path.Dir(f.Path)) {
		return "", ""
	}
	problem = fmt.Sprintf("%s has its schedule beside %s, and after 60 quiet days in a public repository GitHub disables the whole workflow", f.Path, phrase.List(others, "and"))
	return problem, "Replace its `schedule` with `workflow_call:`, and run `omni-publish init`, which puts the schedule in a file of its own."
}

// NextRun returns the first time after t that one of the cron expressions names, or zero if none can be read.
func NextRun(crons []string, t time.Time) (first time.Time) {
	for _, expression := range crons {
		if strings.ContainsAny(expression, "=@") { // The library's own extensions, which no forge need share.
			continue
		}
		if schedule, err := cron.ParseStandard(expression); err == nil {
			if next := schedule.Next(t.UTC()); !next.IsZero() && (first.IsZero() || next.Before(first)) {
				first = next
			}
		}
	}
	return first
}
