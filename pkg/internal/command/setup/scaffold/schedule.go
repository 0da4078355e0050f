package scaffold

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

// scheduleRole calls the workflow that sends, so that the two cannot differ in a setting or a secret.
var scheduleRole = role{template: "schedule", file: "omni-publish-schedule.yml"}

// scheduleData is what its template shows.
type scheduleData struct {
	Called string
	// Permissions are all that the called workflow asks for, since it can have no more than its caller.
	Permissions string
}

// writeSchedule adds a schedule unless there is one, and points out any that endangers other triggers.
func (i Init) writeSchedule(p *project, uses []workflow.Use, dryRun bool) error {
	for _, f := range workflow.Starters(uses) {
		if problem, fix := f.Fragile(); problem != "" {
			fmt.Fprintf(i.Out, "  %s. %s\n", problem, fix)
		}
	}
	if slices.ContainsFunc(uses, func(u workflow.Use) bool { return u.RunsOn("schedule", "publish") }) {
		return nil
	}
	at := slices.IndexFunc(uses, func(u workflow.Use) bool { return u.RunsOn("workflow_call", "publish") })
	if at < 0 {
		fmt.Fprintf(i.Out, "  No schedule picks up what has to wait. %s\n", workflow.AddSchedule)
		return nil
	}
	text, err := fill(scheduleRole, scheduleData{Called: quote("./" + uses[at].File.Path), Permissions: permissionsOf(uses[at].File)})
	if err != nil {
		return err
	}
	_, err = i.write(p.path(scheduleRole), text, dryRun)
	return err
}

// permissionsOf returns, as YAML that follows the key, the most that any of f's jobs may do.
func permissionsOf(f workflow.File) (text string) {
	most := workflow.Permissions{}
	for job := range f.Jobs {
		for scope, level := range f.Granted(job) {
			most[scope] = max(most[scope], level) // They sort as none, read, write.
		}
	}
	switch all := most[workflow.EveryScope]; {
	case all != "" && len(most) == 1:
		return " " + quote(all)
	case all != "":
		return " write-all"
	}
	for _, scope := range slices.Sorted(maps.Keys(most)) {
		text += fmt.Sprintf("\n  %s: %s", quote(scope), quote(most[scope]))
	}
	return text
}
