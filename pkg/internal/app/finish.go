package app

import (
	"errors"
	"net/http"
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
)

// finish records and reports. Each step runs whatever became of those before it.
func (r *run) finish() {
	var steps []func() error
	if !r.Config.DryRun && !r.aside {
		steps = []func() error{r.writeBack, r.closeSleepers, r.updateIssue, r.alert, r.offerDrafts}
	}
	for _, step := range append(steps, r.warnOfProblems, r.summarise, r.setOutputs) {
		r.fail(engine.Guard(step))
	}
}

// state returns the ledger as this run leaves it; nil if it could not be read.
func (r *run) state() *ledger.State {
	if r.report.State != nil || r.ledger == nil {
		return r.report.State
	}
	return r.ledger.State()
}

// note changes the ledger after the sending is over, when failing to is no danger.
func (r *run) note(message string, apply func(*ledger.Tx)) bool {
	if r.ledger == nil {
		return false
	}
	err := r.ledger.Update(r.recording, message, apply)
	if err != nil && !r.failed {
		r.warnf("The ledger could not take a note (%s), which a later run makes up for: %v", message, err)
	}
	return err == nil
}

func (r *run) closeSleepers() error {
	r.note("queue: finished", func(tx *ledger.Tx) { tx.EditMeta(r.reviewSleepers) })
	return nil
}

func (r *run) keeper() watchdog.Keeper {
	watch := watchdog.Watch{Now: r.Clock.Now(), Location: r.Config.Location, Threshold: r.Config.QueueThreshold}
	return watchdog.Keeper{Watch: watch, Forge: r.Forge, Ledger: r.ledger, Own: r.own}
}

func (r *run) updateIssue() (err error) {
	keeper := r.keeper()
	// A person at a terminal has seen their own run fail.
	if !r.Runner.Actions {
		keeper.Own = nil
	}
	// With no ledger and nothing to add, the issue cannot be judged.
	if r.Forge == nil || r.Config.GitHubToken == "" || r.ledger == nil && len(keeper.Own) == 0 {
		return nil
	}
	r.report.IssueURL, err = keeper.Update(r.recording)
	switch status := forge.Status(err); {
	case status == http.StatusGone:
		r.warnf("The watchdog issue cannot be kept: turn issues on in the repository's settings.")
	case status == http.StatusForbidden || status == http.StatusNotFound:
		r.warnf("The watchdog issue cannot be kept: give the workflow the permission \"issues: write\" (%v).", err)
	case err != nil:
		r.warnf("The watchdog issue could not be updated: %v", err)
	}
	return nil
}

// maxWarnings is how many a runner shows of a step's.
const maxWarnings = 10

// warnOfProblems repeats in the log what the issue says, less what the run has
// said already and what was an error once.
func (r *run) warnOfProblems() error {
	if r.state() == nil || r.aside {
		return nil
	}
	problems := slices.DeleteFunc(r.keeper().Problems(r.state()), func(p watchdog.Problem) bool {
		return p.Sort == watchdog.Fault || p.Sort == watchdog.Rejected || p.Sort == watchdog.Unsaved
	})
	for _, p := range problems[:min(len(problems), maxWarnings)] {
		r.warnf("%s", p)
	}
	return nil
}

func (r *run) rows() []report.Row {
	r.report.State, r.report.Now = r.state(), r.Clock.Now()
	return r.report.Rows()
}

func (r *run) summarise() error {
	rows := r.rows()
	if r.sends() {
		for _, line := range r.report.Log(rows) {
			r.Runner.Logf("%s", line)
		}
	}
	if r.command != Triage && r.state() != nil && !r.aside {
		r.Runner.Logf("%s: %s", r.command, r.report.Tally(rows))
	}
	if !r.Runner.Actions {
		return nil
	}
	if err := r.Runner.AddSummary(r.report.Summary(rows)); err != nil {
		r.warnf("The job summary could not be written: %v", err)
	}
	return nil
}

func (r *run) setOutputs() (err error) {
	for _, output := range r.report.Outputs(r.rows()) {
		err = errors.Join(err, r.Runner.SetOutput(output.Name, output.Value))
	}
	return err
}
