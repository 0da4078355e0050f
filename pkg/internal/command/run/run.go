// Package run is what the commands that change the ledger have in common: a
// time budget, a log, the accounts that they answer for, and the ledger itself.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
)

// The commands, as the ledger and the summary name them.
const (
	Publish  = "publish"
	Queue    = "queue"
	Announce = "announce"
	Finish   = "finish"
	Triage   = "triage"
)

// A Run is one command in progress.
type Run struct {
	Command string
	Config  *config.Config
	// Job says where the run comes from.
	Job runner.Job
	// Files has the repository's workflows.
	Files fs.FS
	// TokenFix replaces PermissionFix, outside the Action.
	TokenFix string
	Clock    clock.Clock
	Budget
	*Log
	// Ledger is nil if it could not be read.
	Ledger *ledger.Ledger
	// Passive marks a run that has no business with the ledger or the watchdog issue.
	Passive bool
	// QueueRun is the id of the note that the run left before its wait, if it did.
	QueueRun string
}

// Sends reports whether the command is one that can post.
func (r *Run) Sends() bool { return r.Command != Finish && r.Command != Triage }

// Workflow returns the file that has the run's step, and so its inputs.
func (r *Run) Workflow() string { return workflow.Holding(r.Files, r.Job.Workflow, r.Job.ID) }

// State returns the ledger as this run leaves it, or would; nil if it could not be read.
func (r *Run) State() *ledger.State {
	if r.Report.State != nil || r.Ledger == nil {
		return r.Report.State
	}
	return r.Ledger.State()
}

// Update changes the ledger or, in a dry run, a copy that goes nowhere.
func (r *Run) Update(message string, apply func(*ledger.Tx)) error {
	if r.Config.DryRun {
		apply(r.Ledger.State().Edit())
		return nil
	}
	return r.Explain(r.Ledger.Update(r.Recording, message, apply))
}

// Note changes the ledger after the sending is over, when failing to is no danger.
// It reports whether it could.
func (r *Run) Note(message string, apply func(*ledger.Tx)) bool {
	if r.Ledger == nil {
		return false
	}
	err := r.Ledger.Update(r.Recording, message, apply)
	if err != nil && !r.Failed {
		r.Warnf("The ledger could not take a note (%s), which a later run makes up for: %v", message, err)
	}
	return err == nil
}

// Fail records a failure of the run itself, or several joined. Nil is none.
func (r *Run) Fail(err error) {
	if err == nil {
		return
	}
	if _, unrecordable := errors.AsType[engine.RecordError](err); unrecordable {
		err = r.Explain(err)
	}
	r.Failed = true
	for _, a := range Annotations(err) {
		r.Remark(a)
	}
	if len(r.Problems) == 0 && !r.Stopped() {
		r.Problems = append(r.Problems, watchdog.FailedRun(r.Brief(err.Error())))
	}
}

// Explain adds the fix to a failure to read or write the ledger.
func (r *Run) Explain(err error) error {
	return ExplainLedger(err, r.Config.StateRef, r.TokenFix)
}

// PermissionFix is for a workflow whose token may not push.
const PermissionFix = `give the workflow the permission "contents: write"`

// ExplainLedger is Explain for the ledger on ref.
func ExplainLedger(err error, ref, tokenFix string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrDenied):
		return fmt.Errorf("nothing is sent without the ledger on %s: %s (%w)", ref, cmp.Or(tokenFix, PermissionFix), err)
	case errors.Is(err, store.ErrRefused):
		return fmt.Errorf("nothing is sent without the ledger: let the token push to %s, past any rule of the repository; "+
			"on a host that takes only branches, set state-ref to one (%w)", ref, err)
	case errors.Is(err, ledger.ErrUnreadable):
		return fmt.Errorf("%s is left as it is, and nothing is sent: %w", ref, err)
	}
	return fmt.Errorf("nothing is sent while the ledger on %s cannot be reached: %w", ref, err)
}
