package run

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// Unscheduled returns a warning if something is due after now on an account for which no
// workflow runs on a schedule, and else "".
func Unscheduled(files fs.FS, c *config.Config, times plan.Timetable, now time.Time) string {
	later := map[string][]time.Time{}
	for job, at := range times {
		if at.After(now) {
			later[job.Account] = append(later[job.Account], at)
		}
	}
	if len(later) == 0 {
		return ""
	}
	all, _ := workflow.ReadAll(files) // GitHub does not run one that cannot be read.
	uses := workflow.Uses(all)
	var accounts []string
	var stranded []time.Time
	for _, a := range c.EveryAccount() {
		if len(later[a.Name]) > 0 && !slices.ContainsFunc(uses, func(use workflow.Use) bool { return comesBackFor(use, a) }) {
			accounts, stranded = append(accounts, a.Name), append(stranded, later[a.Name]...)
		}
	}
	if len(accounts) == 0 {
		return ""
	}
	return fmt.Sprintf("No scheduled workflow would send what is due later on %s: %s, from %s. %s",
		phrase.List(accounts, "and"), phrase.Count(len(stranded), "job"), slices.MinFunc(stranded, time.Time.Compare).Format(plan.TimeLayout), workflow.AddSchedule)
}

// comesBackFor reports whether a schedule may run the step so that it sends to the account.
func comesBackFor(use workflow.Use, a config.Account) bool {
	commands := []string{Publish}
	if a.Platform.Announces() {
		commands = append(commands, Queue)
	}
	only := strings.ToLower(use.With["only"])
	sends := only == "" || workflow.IsExpression(only) || slices.Contains(strings.Fields(strings.ReplaceAll(only, ",", " ")), a.Name)
	variables := []string{a.SecretName}
	if a.Name == a.Platform.Name {
		variables = append(variables, a.Platform.Secret.Aliases...)
	}
	return use.RunsOn("schedule", commands...) && sends && !isDry(use) && (use.With[a.Name+"-"+a.Platform.Secret.Name] != "" ||
		slices.ContainsFunc(variables, func(name string) bool { return use.File.Variable(use.Job, use.Step, name) != "" }))
}

// LacksSchedule reports that WarnOfSchedule would warn a run that no schedule has started.
func (r *Run) LacksSchedule() bool {
	all, _ := workflow.ReadAll(r.Files)
	now := r.Clock.Now()
	return len(workflow.Uses(all)) > 0 && Unscheduled(r.Files, r.Config, plan.TimetableOf(r.State(), now, r.Config.Location), now) != ""
}

// WarnOfSchedule says so if nothing would come back for what the run leaves. It keeps quiet where
// the checkout does not show how omni-publish is run, and is no fault for fail-on.
func (r *Run) WarnOfSchedule() {
	if r.State() == nil || r.Passive || !r.Sends() {
		return
	}
	all, _ := workflow.ReadAll(r.Files)
	uses := workflow.Uses(all)
	if len(uses) == 0 {
		return
	}
	if private := r.Job.Event.Repository.Private; private != nil && !*private && strings.EqualFold(r.Job.ServerURL, "https://github.com") {
		for _, f := range workflow.Starters(uses) {
			if problem, fix := f.Fragile(); problem != "" {
				r.Noticef("%s. %s", problem, fix)
			}
		}
	}
	now := r.Clock.Now()
	times := plan.TimetableOf(r.State(), now, r.Config.Location)
	if r.Job.EventName == "schedule" && r.Command != Announce && !r.Config.DryRun { // This run is the proof, however it came by its secrets.
		sending := r.Config.Sending()
		maps.DeleteFunc(times, func(job ledger.JobID, _ time.Time) bool {
			return slices.ContainsFunc(sending, func(a config.Account) bool { return a.Name == job.Account })
		})
	}
	if warning := Unscheduled(r.Files, r.Config, times, now); warning != "" {
		r.Remark(runner.Annotation{Level: runner.Warning, Message: warning})
	}
}
