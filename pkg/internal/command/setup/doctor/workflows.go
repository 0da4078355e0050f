package doctor

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

// checkWorkflows judges each step that runs omni-publish, and then all together.
func (d *Doctor) checkWorkflows(repo *repository) []Check {
	f := &findings{subject: "workflows"}
	files, errs := workflow.ReadAll(d.Files)
	for _, err := range errs {
		f.add(Warning, "Correct it: GitHub does not run it either.", "%v", err)
	}
	uses := workflow.Uses(files)
	if len(uses) == 0 {
		f.add(Failure, "`omni-publish init` writes them.", "none in %s runs omni-publish", workflow.Dir)
		return f.checks
	}
	var checks []Check
	var steps []*step
	for _, use := range uses {
		s := d.newStep(use)
		s.check(repo)
		steps, checks = append(steps, s), append(checks, s.checks...)
	}
	checkSchedule(f, steps)
	checkStateKey(f, steps)
	if !slices.ContainsFunc(steps, func(s *step) bool { return s.RunsOn("issue_comment", "triage") }) {
		f.add(Warning, "`omni-publish init` adds one.", "none runs triage on issue_comment, so the watchdog issue's commands go unanswered")
	}
	for _, file := range files {
		for _, rival := range file.Rivals(d.Config.Platforms) {
			f.add(Warning, "Remove that step.", "%s also runs %s, and with two tools an article can be posted twice", file.Path, rival)
		}
	}
	return append(checks, f.checks...)
}

// checkSchedule looks for an account whose deferred work nothing comes back for.
func checkSchedule(f *findings, steps []*step) {
	var stranded []string
	for _, s := range steps {
		for _, a := range s.config.Sending() {
			collects := func(other *step) bool {
				return (other.RunsOn("schedule", "publish") || a.Platform.Announces() && other.RunsOn("schedule", "queue")) &&
					slices.ContainsFunc(other.config.Sending(), func(b config.Account) bool { return b.Name == a.Name })
			}
			if s.Runs(sending...) && !slices.ContainsFunc(steps, collects) && !slices.Contains(stranded, a.Name) {
				stranded = append(stranded, a.Name)
				f.add(Failure, "Add `schedule: [{cron: \"23 7 * * *\"}]` to the triggers of a workflow that runs publish with its secret.",
					"no schedule picks up what %s defers for %s, as over the daily limit or in an outage", s.File.Path, a.Name)
			}
		}
	}
	if len(stranded) == 0 && slices.ContainsFunc(steps, func(s *step) bool { return s.RunsOn("schedule", "publish", "queue") }) {
		f.ok("a schedule picks up deferred work")
	}
}

// checkStateKey looks for a step that cannot open the tokens that another renews.
func checkStateKey(f *findings, steps []*step) {
	keyed := slices.IndexFunc(steps, func(s *step) bool { return s.config.StateKey != nil })
	for _, s := range steps {
		renews := slices.ContainsFunc(s.config.Sending(), func(a config.Account) bool { return a.Platform.Renews })
		if keyed >= 0 && renews && s.config.StateKey == nil && s.Runs(recording...) {
			f.add(Failure, "Pass it the same state-key.", "%s has no state-key, so it cannot open the tokens that %s renews", s.File.Path, steps[keyed].File.Path)
		}
	}
}
