package finish

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/platform"
)

func keeperOf(r *run.Run) watchdog.Keeper {
	watch := watchdog.Watch{Now: r.Clock.Now(), Location: r.Config.Location, Threshold: r.Config.QueueThreshold, Ref: r.Config.StateRef}
	return watchdog.Keeper{Watch: watch, Clock: r.Clock, Ledger: r.Ledger, Own: r.Problems}
}

// typed reports a command that no scheduler gives, so that a person has seen how it went.
func typed(r *run.Run) bool { return r.Command == run.Triage && !r.Runner.Actions }

func updateIssue(r *run.Run, repository *forge.Client) (issue watchdog.Outcome) {
	keeper := keeperOf(r)
	keeper.Forge = repository
	// The issue is for the repository's own runs. A failure on someone's machine is left to Telegram.
	var elsewhere []watchdog.Problem
	if !r.Runner.Actions {
		elsewhere, keeper.Own = keeper.Own, nil
	}
	// With no ledger and nothing to add, the issue cannot be judged.
	if repository == nil || repository.Anonymous() || r.Ledger == nil && len(keeper.Own) == 0 {
		issue.Missed = keeper.Current()
	} else {
		issue = keepIssue(r, keeper)
	}
	if !typed(r) {
		issue.Missed = slices.Concat(elsewhere, issue.Missed)
	}
	return issue
}

func keepIssue(r *run.Run, keeper watchdog.Keeper) watchdog.Outcome {
	keeper.Witness(r.Recording)
	issue, err := keeper.Update(r.Recording)
	r.Report.IssueURL = issue.URL
	switch refused := forge.HasStatus(err, http.StatusForbidden, http.StatusNotFound); {
	case forge.HasStatus(err, http.StatusGone) || refused && issuesAreOff(r, keeper.Forge):
		if len(issue.Missed) > 0 {
			r.Warnf("The watchdog issue cannot be kept: turn issues on in the repository's settings.")
		}
	case refused:
		r.Warnf("The watchdog issue cannot be kept: give the workflow the permission \"issues: write\" (%v).", err)
	case err != nil:
		r.Warnf("The watchdog issue could not be updated: %v", err)
	}
	return issue
}

// issuesAreOff asks, because Gitea then answers as it does to a token without the permission.
func issuesAreOff(r *run.Run, repository *forge.Client) bool {
	about, err := repository.Repository(r.Recording)
	return err == nil && !about.HasIssues
}

// alert returns the problems that neither the issue nor Telegram has told of.
func alert(r *run.Run, web *platform.HTTP, issue watchdog.Outcome) []watchdog.Problem {
	untold, err := keeperOf(r).Alert(r.Recording, r.Job.Repository, issue, telegramOf(r, web))
	// A run that has failed has said what is wrong with the ledger.
	if _, unsent := errors.AsType[*platform.Error](err); unsent || err != nil && !r.Failed {
		warnTelegram(r, err)
	}
	return untold
}

// failIfUntold leaves it to the exit code to get a problem to a person, unless one has typed the command.
func failIfUntold(r *run.Run, untold []watchdog.Problem) {
	if len(untold) == 0 || r.Failed || typed(r) {
		return
	}
	what := untold[0].Title
	if len(untold) > 1 {
		what += fmt.Sprintf(", and %d more", len(untold)-1)
	}
	level, remedy := runner.Error, " Runs fail until it is mended or one of them works, unless fail-on is never."
	if r.Config.FailOn == config.FailOnNever {
		level, remedy = runner.Warning, ""
	}
	r.Untold = true
	r.Remark(runner.Annotation{Level: level, Message: "Neither the watchdog issue nor Telegram has told anyone of this: " + what + "." + remedy})
}

// maxWarnings is how many a runner shows of a step's.
const maxWarnings = 10

// warnOfProblems repeats in the log what the issue says, less what the run has
// said already and what was an error once, if that has reached a person.
func warnOfProblems(r *run.Run, untold []watchdog.Problem) {
	if r.State() == nil || r.Passive {
		return
	}
	problems := slices.DeleteFunc(watchdog.Fold(keeperOf(r).Problems(r.State())), func(p watchdog.Problem) bool {
		said := p.Sort == watchdog.Fault || p.Sort == watchdog.Rejected || p.Sort == watchdog.WriteBack
		return said && !slices.ContainsFunc(untold, func(u watchdog.Problem) bool { return u.Sort == p.Sort && u.Subject == p.Subject })
	})
	for _, p := range problems[:min(len(problems), maxWarnings)] {
		r.Warnf("%s", p)
	}
	// With nothing waiting, these are not in the issue, and are no fault.
	for _, p := range keeperOf(r).StoppedSchedules(r.State()) {
		r.Remark(runner.Annotation{Level: runner.Warning, Message: p.String()})
	}
	for _, a := range r.State().Accounts() {
		if a.Pause.On() && !a.Retired && r.Sends() {
			r.Noticef("%s gets nothing until %s resume %[1]s: it was %[3]s.", a.Name, watchdog.CommandPrefix, a.Pause)
		}
	}
}
