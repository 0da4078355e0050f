package engine

import (
	"context"
	"errors"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

const (
	// maxRenewals allows for signing in, and for that session expiring.
	maxRenewals = 2
	leasePoll   = 500 * time.Millisecond
)

// purpose ties a sealed token to the secret that it replaces.
func (a Account) purpose() string {
	if companion := a.Platform.Companion; companion != nil {
		return companion.Host.Name + " " + a.Tag
	}
	return a.Platform.Name + " " + a.Tag
}

// Resume hands the client c's renewed token, and reports whether key opened it.
func (a Account) Resume(c ledger.Credential, key *secret.Key) bool {
	renewer, ok := a.Client.(platform.Renewer)
	if !ok || key == nil {
		return false
	}
	plain, err := key.Open(c.Sealed, a.purpose())
	return err == nil && renewer.Resume(platform.Session{Secret: plain, Expires: c.Expires}) == nil
}

// resume hands the client the renewed token, if the ledger has one that this
// run can open.
func (w *worker) resume(c ledger.Credential) bool {
	if c.Sealed == "" {
		return false
	}
	resumed := w.account.Resume(c, w.Key)
	// Only a token that cannot be had again from the secret is worth missing.
	w.lockedOut = !resumed && w.account.Platform.RefreshEvery > 0
	return resumed
}

// renew replaces the client's credential. Renewing can end the previous token,
// so one run does it under a lease and the others use what it saves.
func (w *worker) renew(ctx context.Context) error {
	renewer, ok := w.account.Client.(platform.Renewer)
	if w.renewals++; !ok || w.renewals > maxRenewals {
		return platform.Errorf(platform.Down, "%s refuses a credential that it has just issued", w.account.Platform.Title)
	}
	return w.share(ctx, renewer, func() (platform.Session, error) { return w.obtain(ctx, renewer) })
}

// obtain returns no session if the client has got another run's.
func (w *worker) obtain(ctx context.Context, renewer platform.Renewer) (session platform.Session, err error) {
	if w.Key != nil {
		if leased, err := w.lease(ctx); !leased {
			return session, err
		}
	}
	for r := (retrier{worker: w, renewed: true}); ; {
		if err = w.exchange(func() (err error) { session, err = renewer.Renew(ctx); return err }); err == nil {
			break
		}
		// The lease ends when the fault is recorded, so no other run tries in between.
		if err := r.again(ctx, platform.AsError(err)); err != nil {
			return session, err
		}
	}
	if w.Key == nil {
		return session, nil
	}
	return session, w.save(session)
}

// lease waits for the right to renew. It returns false and no error if another
// run has renewed meanwhile, and the client now has that run's token.
func (w *worker) lease(ctx context.Context) (leased bool, err error) {
	for {
		var account ledger.Account
		err := w.recordTogether(w.account.Name+": renewing", func(tx *ledger.Tx) {
			now := w.Clock.Now()
			account, _ = tx.Account(w.login.holder.Name)
			leased = account.Credential.Version == w.version && !now.Before(account.Credential.Lease) && !now.Before(account.Fault.Until)
			if leased {
				account.Credential.Lease = now.Add(2 * w.ClaimLife).UTC()
				tx.PutAccount(account)
			}
		})
		switch c := account.Credential; {
		case err != nil || leased:
			return err == nil, err
		case c.Tag != w.account.Tag:
			return false, errOvertaken
		case c.Version != w.version:
			if w.version = c.Version; w.resume(c) {
				return false, nil
			}
		case w.Clock.Now().Before(account.Fault.Until):
			return false, asEarlier(account.Fault)
		default:
			if err := w.pauseAndRefresh(ctx, leasePoll); err != nil {
				return false, err
			}
		}
	}
}

func (w *worker) save(session platform.Session) error {
	saved := false
	err := w.recordTogether(w.account.Name+": renewed", func(tx *ledger.Tx) {
		account, _ := tx.Account(w.login.holder.Name)
		c := &account.Credential
		if saved = c.Version == w.version; !saved {
			return
		}
		c.Version++
		c.Sealed, c.Expires, c.Lease = w.Key.Seal(session.Secret, w.account.purpose()), ledger.Stamp(session.Expires), time.Time{}
		if every := w.account.Platform.RefreshEvery; every > 0 {
			c.Refresh = ledger.Stamp(w.Clock.Now().Add(every))
		}
		tx.PutAccount(account)
	})
	if err == nil && saved {
		w.version++
		w.lockedOut = false
		w.Logf("%s: renewed, now credential version %d", w.account.Name, w.version)
	}
	return err
}

// refresh renews a token that still works. If that fails the account carries
// on, and the watchdog speaks up when the token nears its end.
func (w *worker) refresh(ctx context.Context) error {
	err := w.renew(ctx)
	fault, blamed := asFault(err)
	if !blamed || fault.Class == platform.Dead || errors.As(err, new(earlierFault)) {
		return err
	}
	w.Logf("%s: the refresh is put off until tomorrow: %s", w.account.Name, w.Scrubber.Brief(fault.Message))
	return w.recordTogether(w.account.Name+": refresh put off", func(tx *ledger.Tx) {
		if account, _ := tx.Account(w.account.Name); account.Credential.Version == w.version {
			account.Credential.Lease, account.Credential.Refresh = time.Time{}, ledger.Stamp(w.Clock.Now().Add(probeEvery))
			tx.PutAccount(account)
		}
	})
}
