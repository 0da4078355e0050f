// Package engine carries plan's decisions out: it claims, sends and reconciles.
// It knows no platform by name, no git and no HTTP.
//
// Everything rests on one order: the ledger says "outcome unknown" before a
// request leaves, and says anything else only on evidence.
package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

// An Engine does one run's work.
type Engine struct {
	Ledger   *ledger.Ledger
	Content  Content
	Clock    clock.Clock
	Rand     io.Reader
	Scrubber *secret.Scrubber
	// Key seals renewed credentials. Without one, none is stored.
	Key *secret.Key
	// Logf reports progress. It is called from several goroutines.
	Logf func(format string, args ...any)

	// Accounts are those that this run may use. Names are all that the
	// settings have, so that a second name is not mistaken for a new one.
	Accounts []Account
	Names    []string

	RetryDelays []time.Duration
	ClaimLife   time.Duration
	// SiteWait is how long an announcement waits for the page that it links to.
	SiteWait time.Duration
	// Overwrite lets an update undo an edit that was made on the platform.
	Overwrite bool
	// Location is where a day, for the daily limit, begins.
	Location *time.Location
	// Deadline is when the last request may start.
	Deadline time.Time
	// Recording outlasts the context that work is done under, so that what has
	// happened is written down even as the run is being stopped.
	Recording context.Context

	// publishing counts the accounts that take copies and are still at work.
	publishing atomic.Int32
	logins     map[string]*login
}

// An Account is a client and its settings.
type Account struct {
	Name     string
	Platform *platform.Profile
	// Client is nil if the settings are Broken, and a platform.Client unless the platform is SendOnly.
	Client platform.Sender
	Broken error
	// Tag and Settings tell this secret, and the other fields, from the next.
	Tag, Settings string
	Pace          ledger.Pace
	Settle        time.Duration
}

// Fits reports whether identity may stand for a name that is pinned to that RemoteID, or to none.
// One that nobody has vouched for may be any account, on its own platform.
func (a Account) Fits(identity platform.Identity, pinned string) bool {
	return pinned == "" || pinned == a.RemoteID(identity) || identity.Unchecked && strings.HasPrefix(pinned, a.RemoteID(platform.Identity{}))
}

// RemoteID names the account behind a credential, whichever platform it is on.
func (a Account) RemoteID(identity platform.Identity) string {
	return a.Platform.Name + ":" + identity.ID
}

// Content is where posts come from. It is safe for concurrent use.
type Content interface {
	// Has reports whether this run has the item as it now is on the branch.
	Has(item ledger.Item, a ledger.Account) bool
	// Post fits the item to the account. An error rejects the job.
	Post(item ledger.Item, a Account, m post.Measure) (post.Post, error)
	// Clues says how to recognise the item among the account's posts.
	Clues(item ledger.Item, a Account) match.Clues
	// Answers reports whether a page of the author's site is up.
	Answers(ctx context.Context, url string) bool
}

// A Fate is what a run did with a job.
type Fate string

// The fates.
const (
	Published Fate = "published"
	Updated   Fate = "updated"
	Removed   Fate = "removed"
	Restored  Fate = "restored"
	Adopted   Fate = "adopted"
	Drafted   Fate = "drafted"
	Rejected  Fate = "rejected"
	Deferred  Fate = "deferred"
)

// A Result is what became of one job in this run.
type Result struct {
	Job  ledger.JobID
	Fate Fate
	// URL is the post's address, even if the ledger could not be told.
	URL string
	// Receipt is as in ledger.Remote.
	Receipt string
	// Reason says why it was rejected or deferred, or whether it was mailed as it was published.
	Reason ledger.Reason
	// Line is that of the fault for which it was rejected, if that is known.
	Line  int
	Notes []string
}

// An Outcome is what became of one account in this run.
type Outcome struct {
	Account string
	Results []Result
	// Fault is what blocked the account's work, if anything did.
	Fault ledger.Fault
	// Err is a failure of the run itself: a bug, settings that contradict each
	// other, or a ledger that cannot be written.
	Err error
	// Cut reports that the run's end came while a request was waiting for its answer.
	Cut bool
	// Renamed reports that the account took over another name's jobs.
	Renamed bool
}

// Work runs the accounts side by side until each has nothing more to do.
func (e *Engine) Work(ctx context.Context, scope plan.Scope) []Outcome {
	outcomes := make([]Outcome, len(e.Accounts))
	tasks := make([]func(), len(e.Accounts))
	company := make([]*worker, len(e.Accounts))
	var outlets []*worker
	var finished atomic.Int32
	var aheadErr error
	for i, account := range e.Accounts {
		w := e.newWorker(account, scope)
		company[i], w.company = w, company
		tasks[i] = func() { outcomes[i] = w.start(ctx) }
		if account.Platform.Companion != nil {
			w.login.recording.Store(true)
			tasks[i] = func() {
				defer w.login.recording.Store(false)
				outcomes[i] = w.start(ctx)
			}
		} else if account.Platform.TakesArticles() {
			e.publishing.Add(1)
			outlets = append(outlets, w)
			tasks[i] = func() {
				defer e.publishing.Add(-1)
				if outcomes[i] = w.start(ctx); int(finished.Add(1)) == len(outlets) {
					aheadErr = Guard(func() error { return e.announceAhead(scope, outlets) })
				}
			}
		}
	}
	if outlets == nil {
		aheadErr = e.announceAhead(scope, nil)
	}
	e.Clock.Parallel(tasks...)
	if aheadErr != nil {
		outcomes[0].Err = cmp.Or(outcomes[0].Err, aheadErr)
	}
	return outcomes
}

// Forecast returns what Work would do with the jobs in s if every request
// succeeded and no post turned out to exist. It makes no request.
func (e *Engine) Forecast(s *ledger.State, scope plan.Scope, has func(ledger.Item, ledger.Account) bool) []Result {
	now := e.Clock.Now()
	var runs []plan.Run
	for _, a := range e.Accounts {
		run := e.runOf(a, scope)
		run.Has = has
		if account, _ := s.Account(a.Name); a.Broken != nil {
			run.Fault = a.Broken.Error()
		} else if plan.OffLimits(account, now, e.Deadline) {
			run.Fault = account.Fault.Message
		}
		runs = append(runs, run)
	}
	var results []Result
	for _, d := range plan.Forecast(s, runs, now, e.Location) {
		if fate, sent := fates[d.Action]; sent {
			results = append(results, Result{Job: d.Job.ID, Fate: fate, Reason: d.Mail()})
		} else {
			results = append(results, Result{Job: d.Job.ID, Fate: Deferred, Reason: d.Reason})
		}
	}
	return results
}

var fates = map[plan.Action]Fate{
	plan.Create: Published, plan.Announce: Published, plan.Update: Updated, plan.SaveDraft: Drafted,
	plan.Remove: Removed, plan.Restore: Restored,
}

func (e *Engine) runOf(a Account, scope plan.Scope) plan.Run {
	return plan.Run{Scope: scope, Account: a.Name, Has: e.Content.Has, Pace: a.Pace}
}

// HasDue reports whether Work would send anything.
func (e *Engine) HasDue(scope plan.Scope) bool {
	return slices.ContainsFunc(e.Forecast(e.Ledger.State(), scope, e.Content.Has), func(r Result) bool { return r.Fate != Deferred })
}

// A RecordError means that the ledger could not be read or written.
type RecordError struct{ error }

func (e RecordError) Unwrap() error { return e.error }

var (
	errOutOfTime = errors.New("the run ran out of time, or was stopped")
	errPaused    = errors.New("the account is paused")
	errOvertaken = errors.New("another run is dealing with it")
)

func (e *Engine) record(message string, apply func(tx *ledger.Tx)) error {
	if err := e.Ledger.Update(e.Recording, message, apply); err != nil {
		return RecordError{err}
	}
	return nil
}

// flush pushes the records that wait for a swap. If it cannot, the run still knows of them.
func (e *Engine) flush() error {
	if err := e.Ledger.Save(e.Recording); err != nil {
		return RecordError{err}
	}
	return nil
}

// fits reports whether the run can wait until t and still act.
func (e *Engine) fits(t time.Time) bool { return t.Before(e.Deadline) }

// pause waits for d, if the run has that long.
func (w *worker) pause(ctx context.Context, d time.Duration) error {
	defer w.stepAside(always)()
	if !w.fits(w.Clock.Now().Add(d)) || w.Clock.Sleep(ctx, d) != nil {
		return errOutOfTime
	}
	return nil
}

// pauseAndRefresh waits for d, and then sees what other runs have done.
func (w *worker) pauseAndRefresh(ctx context.Context, d time.Duration) error {
	if err := w.pause(ctx, d); err != nil {
		return err
	}
	if err := w.Ledger.Refresh(w.Recording); err != nil {
		return RecordError{err}
	}
	return nil
}
