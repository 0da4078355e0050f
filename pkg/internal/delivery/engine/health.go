package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// probeEvery is under a day, so that a daily schedule that starts a little
// early still gets its probe.
const probeEvery = 23 * time.Hour

// Register enters the accounts in the ledger. A new secret or setting ends a
// pause. command is empty if it is not one that sends. An account that never had
// more than half of its settings is retired once those are removed.
func (e *Engine) Register(tx *ledger.Tx, command string) {
	for _, a := range e.Accounts {
		account := plan.Enter(tx.State, a.Name, a.Platform)
		if a.Broken == nil {
			e.noteCredential(&account, a, command)
		} else if account.Credential.Version == 0 {
			noteCommand(&account.Credential, command)
		}
		tx.PutAccount(account)
	}
	for _, account := range slices.Clone(tx.Accounts()) {
		c := account.Credential
		if c.Version == 0 && slices.Equal(c.Commands, []string{command}) && !slices.Contains(e.Names, account.Name) {
			account.Credential = ledger.Credential{}
			tx.Retire(account)
		}
	}
}

func noteCommand(c *ledger.Credential, command string) {
	if command != "" && !slices.Contains(c.Commands, command) {
		c.Commands = append(slices.Clip(c.Commands), command)
	}
}

func (e *Engine) noteCredential(account *ledger.Account, a Account, command string) {
	c := &account.Credential
	if c.Version == 0 {
		c.Commands = nil // None of them had the whole of it.
	}
	noteCommand(c, command)
	if c.Tag == a.Tag && c.Settings == a.Settings {
		return
	}
	// A refreshed token outlives a change of settings: it may be the only one left.
	if c.Tag != a.Tag || a.Platform.RefreshEvery == 0 && !c.ByHand {
		*c = ledger.Credential{Version: c.Version, Commands: c.Commands}
		if a.Platform.TokenLife > 0 {
			c.Expires, c.ByHand = ledger.Stamp(e.Clock.Now().Add(a.Platform.TokenLife)), !a.Platform.Renews
		}
	}
	c.Version++
	c.Tag, c.Settings, c.Checked = a.Tag, a.Settings, false
	account.Fault.Until = time.Time{}
}

// admit lets the worker start, unless the account is to be left alone.
func (w *worker) admit(ctx context.Context) error {
	account, _ := w.Ledger.State().Account(w.account.Name)
	credential := w.login.credential(w.Ledger.State())
	w.version = credential.Version
	if account.Pause.On() {
		return errPaused
	}
	if w.account.Broken != nil {
		return w.account.Broken
	}
	if account.Credential.Tag != w.account.Tag {
		return errOvertaken // A run with another secret has the account.
	}
	if wait := account.Fault.Until.Sub(w.Clock.Now()); wait > 0 {
		if plan.OffLimits(account, w.Clock.Now(), w.Deadline) || !w.hasWork(w.Ledger.State()) || w.pause(ctx, wait) != nil {
			return asEarlier(account.Fault)
		}
	}
	w.resume(credential)
	return nil
}

// An earlierFault is one that an earlier run found, and this run respects.
type earlierFault struct{ fault *platform.Error }

func (e earlierFault) Error() string { return e.fault.Message }
func (e earlierFault) Unwrap() error { return e.fault }

func asEarlier(f ledger.Fault) error {
	fault := &platform.Error{Class: platform.RateLimited, Message: f.Message, Fix: f.Fix}
	if f.Health == ledger.Paused {
		fault.Class = platform.Dead
	}
	return earlierFault{fault}
}

func (w *worker) hasWork(s *ledger.State) bool {
	if len(w.queue(s)) > 0 {
		return true
	}
	for job := range s.JobsOn(w.account.Name) {
		if job.State() == ledger.Unknown {
			return true
		}
	}
	return false
}

// upkeep makes the requests that are due even with nothing to post: checking a
// new secret, probing after a fault, and refreshing a token.
func (w *worker) upkeep(ctx context.Context) error {
	if w.run.Mode == plan.SendNothing {
		return nil
	}
	check, refresh := w.upkeepDue(w.account)
	if !check && !refresh {
		return nil
	}
	if err := w.connect(ctx); err != nil || !refresh {
		return err
	}
	return w.refresh(ctx)
}

func (e *Engine) upkeepDue(a Account) (check, refresh bool) {
	account, _ := e.Ledger.State().Account(a.Name)
	return !account.Credential.Checked || account.Health() != ledger.Healthy,
		a.Platform.RefreshEvery > 0 && e.Key != nil && !e.Clock.Now().Before(account.Credential.Refresh)
}

// NeedsUpkeep reports whether an account has a request due even with nothing to post.
func (e *Engine) NeedsUpkeep() bool {
	return slices.ContainsFunc(e.Accounts, func(a Account) bool {
		check, refresh := e.upkeepDue(a)
		return check || refresh
	})
}

// tally updates the account's state and counts, and returns the fault that
// blocked this run, if any.
func (w *worker) tally(tx *ledger.Tx, end error) ledger.Fault {
	account, ok := tx.Account(w.account.Name)
	fault, blamed := asFault(end)
	switch {
	case !ok || w.outdated(tx.State):
		// What we learnt was about a credential that has since been replaced.
		return ledger.Fault{}
	case account.Pause.On():
		return ledger.Fault{}
	case !blamed:
		if end == nil && w.identity.ID != "" {
			account.Fault, account.Streak = ledger.Fault{}, 0
			tx.PutAccount(account)
		}
		return ledger.Fault{}
	}

	_, known := end.(earlierFault) //nolint:errorlint // It is never wrapped.
	if !known {
		next := w.describe(fault)
		if next.Health == account.Fault.Health {
			known = w.account.Broken != nil
			next.Since, next.Extra = account.Fault.Since, account.Fault.Extra
		}
		account.Fault, account.Credential.Lease = next, time.Time{}
	}
	if !known || w.hasWork(tx.State) {
		account.Streak++
		account.Failures++
	}
	tx.PutAccount(account)
	return account.Fault
}

func (w *worker) describe(e *platform.Error) ledger.Fault {
	now := ledger.Stamp(w.Clock.Now())
	fault := ledger.Fault{Health: ledger.Failing, Message: w.Scrubber.Brief(e.Message), Fix: w.Scrubber.Brief(e.Fix), Since: now}
	switch {
	case w.account.Broken != nil:
		fault.Health = ledger.Paused
	case e.Class == platform.Dead && w.lockedOut:
		// Pausing would stop the workflows that do have the key.
		fault.Fix = "The ledger holds a renewed token that this run cannot open. Give this workflow the same state-key as the others. If that key is lost: " + fault.Fix
	case e.Class == platform.Dead:
		fault.Health, fault.Until, fault.NewOwner = ledger.Paused, now.Add(probeEvery), w.newOwner
	case e.Class == platform.RateLimited:
		fault.Health, fault.Until = ledger.Limited, now.Add(min(e.RetryAfter, probeEvery))
	}
	return fault
}

// connect learns whose the credential is, once a run, and goes on only if it
// is the account that the name is pinned to.
func (w *worker) connect(ctx context.Context) error {
	if w.identity.ID != "" {
		return nil
	}
	var identity platform.Identity
	err := w.call(ctx, func() (err error) {
		identity, err = w.account.Client.Identify(ctx)
		return err
	})
	if err != nil {
		return err
	}
	// A name's first identity can ride with its first claim, which checks it again.
	w.Ledger.Later(w.account.Name+": check credential", func(tx *ledger.Tx) {
		if w.unpinned(tx.State, identity) {
			_ = w.pin(tx, identity) // The next step meets any refusal again.
		}
	})
	var refusal error
	if err := w.record(w.account.Name+": check credential", func(tx *ledger.Tx) { refusal = w.pin(tx, identity) }); err != nil {
		return err
	}
	if refusal != nil {
		return refusal
	}
	w.identity = identity
	if !identity.Unchecked {
		w.Logf("%s: connected as %s with credential version %d", w.account.Name, identity.Name, w.version)
	}
	return nil
}

// unpinned reports that neither the account's name nor the identity is tied to anything yet.
func (w *worker) unpinned(s *ledger.State, identity platform.Identity) bool {
	return !slices.ContainsFunc(s.Accounts(), func(a ledger.Account) bool {
		return a.RemoteID == w.account.RemoteID(identity) || a.Name == w.account.Name && a.RemoteID != ""
	})
}

// pinned reports that the account's name stands for whoever the worker has connected as.
func (w *worker) pinned(s *ledger.State) bool {
	account, _ := s.Account(w.account.Name)
	return account.RemoteID == w.account.RemoteID(w.identity)
}

func (w *worker) pin(tx *ledger.Tx, identity platform.Identity) error {
	name, remoteID := w.account.Name, w.account.RemoteID(identity)
	account, ok := tx.Account(name)
	if !ok {
		return errOvertaken
	}
	if !w.account.Fits(identity, account.RemoteID) {
		w.newOwner = remoteID
		return platform.Errorf(platform.Dead, "its secret now belongs to %s, but its posts were made as %s", identity.Name, account.RemoteName).
			WithFix("Put back a secret for %s. To post as %s from now on, resume the account.", account.RemoteName, identity.Name)
	}
	for _, other := range tx.Accounts() {
		if other.RemoteID != remoteID || other.Name == name {
			continue
		}
		inUse := slices.Contains(w.Names, other.Name)
		if identity.Unchecked && (inUse && !other.Credential.Checked || !inUse && account.RemoteID != "") {
			continue // The secret has passed from one account to another.
		}
		if inUse {
			w.outcome.Err = fmt.Errorf("%s and %s are two names for the account %s; remove %s from the settings", other.Name, name, identity.Name, name)
			return platform.Errorf(platform.Dead, "it is the same account as %s, so everything would be posted twice", other.Name).
				WithFix("Remove it from the settings, or give it another account's secret.")
		}
		tx.RenameAccount(other.Name, name)
		account, _ = tx.Account(name)
		w.outcome.Renamed = true
	}
	account.RemoteID, account.RemoteName, account.Where = remoteID, w.Scrubber.Brief(identity.Name), w.Scrubber.Brief(identity.Where)
	account.Credential.Checked = account.Credential.Checked || account.Credential.Tag == w.account.Tag
	tx.PutAccount(account)
	return nil
}
