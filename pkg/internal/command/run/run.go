// Package run is what the commands that change the ledger have in common: a
// time budget, a log, the accounts that they answer for, and the ledger itself.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/secret"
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

const (
	// recordingGrace is within the 7.5 s after its first signal at which a runner kills a step.
	recordingGrace = 6500 * time.Millisecond
	// finishing is the end of a budget, in which no request to a platform starts.
	finishing = 45 * time.Second
	// Overtime is how far past its budget a run may go to record what it did.
	Overtime = 20 * time.Second
)

// A Budget is the time that a run has.
type Budget struct {
	// Signal ends when the run is told to stop. Working ends then too, or near the
	// end of the budget; Recording lasts a little longer than either.
	Signal, Working, Recording context.Context
	Started, Ends              time.Time
	// JobTimeout is the job's timeout-minutes; zero if unknown.
	JobTimeout time.Duration

	clock clock.Clock
}

// StartBudget starts a budget of the length wanted, or of what the job's timeout allows.
func StartBudget(signal context.Context, c clock.Clock, wanted, jobTimeout time.Duration) (b Budget, release func()) {
	length := workflow.Budget(wanted, jobTimeout)
	b = Budget{Signal: signal, Started: c.Now(), JobTimeout: jobTimeout, clock: c}
	b.Ends = b.Started.Add(length)
	var stopWorking, stopRecording context.CancelFunc
	b.Working, stopWorking = c.WithTimeout(signal, length-b.reserve()/3)
	b.Recording, stopRecording = b.Outlast(recordingGrace, length+Overtime)
	return b, func() { stopWorking(); stopRecording() }
}

// Stopped reports whether the run has been told to stop.
func (b Budget) Stopped() bool { return b.Signal.Err() != nil }

// Deadline is when the last request to a platform may start.
func (b Budget) Deadline() time.Time { return b.Ends.Add(-b.reserve()) }

func (b Budget) reserve() time.Duration { return min(finishing, b.Ends.Sub(b.Started)/5) }

// Outlast returns a context that ends after limit, or a grace after the signal.
func (b Budget) Outlast(grace, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(b.Signal))
	// The runner's patience is in real time, whichever clock the run is on.
	unhook := context.AfterFunc(b.Signal, func() { time.AfterFunc(grace, cancel) })
	ctx, stop := b.clock.WithTimeout(ctx, limit)
	return ctx, func() { unhook(); stop(); cancel() }
}

// maxRemark keeps what a remark quotes from filling the summary.
const maxRemark = 2000

// A Log is what a run has to say, and so how it ends.
type Log struct {
	Runner *runner.Runner
	Report report.Run
	// Problems are those for the watchdog that the ledger may know nothing of.
	Problems []watchdog.Problem
	// Failed reports a failure of the run; Rejected, a newly rejected job;
	// Untold, a problem that has reached nobody; Troubled, any other fault.
	Failed, Rejected, Untold, Troubled bool

	remarked map[runner.Annotation]bool
}

// NewLog returns a log that has nothing but the report's heading.
func NewLog(to *runner.Runner, heading report.Run) *Log {
	return &Log{Runner: to, Report: heading, remarked: map[runner.Annotation]bool{}}
}

// Logf writes a line of progress.
func (l *Log) Logf(format string, args ...any) { l.Runner.Logf(format, args...) }

// Brief makes someone else's words fit to keep: short, and without a secret.
func (l *Log) Brief(text string) string { return l.Runner.Scrubber.Brief(text) }

// Remark tells the log and the summary, once. It scrubs the message, since a
// secret is no longer recognised once Markdown's escapes are in it.
func (l *Log) Remark(a runner.Annotation) {
	a.Message = secret.Shorten(l.Runner.Scrubber.Scrub(a.Message), maxRemark)
	if !l.remarked[a] {
		l.remarked[a] = true
		l.Report.Remarks = append(l.Report.Remarks, a)
		l.Runner.Annotate(a)
	}
}

// Noticef remarks on something that is no fault.
func (l *Log) Noticef(format string, args ...any) {
	l.Remark(runner.Annotation{Level: runner.Notice, Message: fmt.Sprintf(format, args...)})
}

// Warnf remarks on a fault that does not fail the run.
func (l *Log) Warnf(format string, args ...any) {
	l.Troubled = true
	l.Remark(runner.Annotation{Level: runner.Warning, Message: fmt.Sprintf(format, args...)})
}

// Green reports whether the run passes under that fail-on setting.
func (l *Log) Green(failOn config.FailOn) bool {
	switch failOn {
	case config.FailOnNever:
		return !l.Failed
	case config.FailOnAny:
		return !l.Failed && !l.Rejected && !l.Untold && !l.Troubled
	default:
		return !l.Failed && !l.Rejected && !l.Untold
	}
}

// Annotations returns an error for each of the mistakes in err, at its line if it has one.
func Annotations(err error) []runner.Annotation {
	var annotations []runner.Annotation
	if joined, ok := err.(interface{ Unwrap() []error }); ok && errors.Join(joined.Unwrap()...).Error() == err.Error() {
		for _, err := range joined.Unwrap() {
			annotations = append(annotations, Annotations(err)...)
		}
		return annotations
	}
	if e, ok := errors.AsType[config.FileError](err); ok {
		return []runner.Annotation{{Level: runner.Error, File: e.File, Line: e.Line, Message: e.Err.Error()}}
	}
	return []runner.Annotation{{Level: runner.Error, Message: err.Error()}}
}

// Accounts returns the accounts that the run answers for: it has their secrets, or should have.
func (r *Run) Accounts() []config.Account {
	return slices.DeleteFunc(slices.Clone(r.Config.Accounts), func(a config.Account) bool {
		return !r.Config.Sends(a.Name) || !a.On() && r.heldElsewhere(a)
	})
}

// Unheld returns the accounts in the config file whose secret no run has had, and
// no other workflow is seen to hold.
func (r *Run) Unheld() []config.Account {
	return slices.DeleteFunc(slices.Clone(r.Config.Accounts), func(a config.Account) bool {
		return !a.Shared || a.On() || !r.Config.Sends(a.Name) || r.credential(a).Version > 0 || r.passedElsewhere(a)
	})
}

func (r *Run) credential(a config.Account) ledger.Credential {
	known, _ := r.Ledger.State().Account(a.Name)
	return known.Credential
}

// heldElsewhere reports that the secret which this run lacks is another
// workflow's to hold, so that lacking it is no fault.
func (r *Run) heldElsewhere(a config.Account) bool {
	known := r.credential(a)
	byAnother := known.Version > 0 && slices.ContainsFunc(known.Commands, func(c string) bool { return c != r.Command })
	return a.Shared || !r.Sends() || byAnother || r.passedElsewhere(a)
}

// passedElsewhere reports that another job in the workflow files is given the secret.
func (r *Run) passedElsewhere(a config.Account) bool {
	own := r.Workflow()
	for _, path := range workflow.Paths(r.Files) {
		file, _ := workflow.Read(r.Files, path) // One that cannot be read holds nothing.
		for job := range file.Jobs {
			ours := path == own && job == r.Job.ID
			if !ours && r.Job.Workflow != "" && file.Passes(job, cmp.Or(a.Host(), a.Name)+"-"+a.Platform.Secret.Name, a.SecretName) {
				return true
			}
		}
	}
	return false
}

// Enrol enters the engine's accounts in the ledger, and those that the run only
// knows of, so that work is queued for the workflow that has them.
func Enrol(r *Run, e *engine.Engine, tx *ledger.Tx) {
	if !r.Sends() {
		e.Register(tx, "")
		return
	}
	e.Register(tx, r.Command)
	tx.EditMeta(r.noteSchedules)
	for _, a := range r.Config.Accounts {
		if _, known := tx.Account(a.Name); !known && (a.On() || a.Platform.Announces()) {
			tx.PutAccount(plan.Enter(tx.State, a.Name, a.Platform))
		}
		r.noteSettings(tx, a)
	}
}

// noteSettings records the account's pace and mailing list, if this run's settings are the best evidence of them.
func (r *Run) noteSettings(tx *ledger.Tx, a config.Account) {
	account, known := tx.Account(a.Name)
	// What waits is left to publish and queue.
	others := slices.ContainsFunc(account.Credential.Commands, func(c string) bool { return c != Announce })
	if known && (!others || r.Command != Announce && a.On() && r.Config.Sends(a.Name)) {
		pace := plan.PaceOf(a)
		if r.Config.Location != time.UTC {
			pace.Timezone = r.Config.Location.String()
		}
		account.SetPace(pace)
		account.MailingList = a.MailingList()
		tx.PutAccount(account)
	}
}

// NoteSecrets takes note of new secrets, for a command that plans nothing. It starts no ledger.
func NoteSecrets(r *Run, e *engine.Engine) error {
	if len(r.Ledger.State().Accounts()) == 0 {
		return nil
	}
	return r.Update(r.Command, func(tx *ledger.Tx) { Enrol(r, e, tx) })
}
