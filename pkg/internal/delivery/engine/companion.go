package engine

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A login is what an account shares with its companion in a run, so that one sign-in serves both.
// The ledger has their session under the holder's name.
type login struct {
	holder Account
	// renewing is held by the one that renews, and latest is what came of that.
	renewing atomic.Bool
	latest   atomic.Pointer[renewal]
	// recording reports that the companion is at work.
	recording atomic.Bool
}

type renewal struct {
	session platform.Session
	version int
	by      string
	err     error
}

// RidesOn reports whether the account is host's companion.
func (a Account) RidesOn(host Account) bool { return a.Platform.HostOf(a.Name) == host.Name }

// loginOf returns the host's login for a companion, if the run has the host.
func (e *Engine) loginOf(a Account) *login {
	if e.logins == nil {
		e.logins = map[string]*login{}
	}
	if e.logins[a.Name] == nil {
		e.logins[a.Name] = &login{holder: a}
		if i := slices.IndexFunc(e.Accounts, a.RidesOn); i >= 0 {
			e.logins[a.Name] = e.loginOf(e.Accounts[i])
		}
	}
	return e.logins[a.Name]
}

// credential returns the holder's, as the ledger has it in s.
func (l *login) credential(s *ledger.State) ledger.Credential {
	holder, _ := s.Account(l.holder.Name)
	return holder.Credential
}

// share runs renew, unless the other account has renewed since this one last did. Then what
// came of that holds for both: a refused password is not tried twice.
func (w *worker) share(ctx context.Context, renewer platform.Renewer, renew func() (platform.Session, error)) error {
	l := w.login
	for !l.renewing.CompareAndSwap(false, true) {
		if w.awaitOther(ctx, l.renewing.Load) != nil {
			return errOutOfTime
		}
	}
	defer l.renewing.Store(false)
	if latest := l.latest.Load(); latest != w.renewal && latest.by != w.account.Name {
		if w.renewal, w.version = latest, latest.version; latest.err != nil {
			return latest.err
		}
		return renewer.Resume(latest.session)
	}
	session, err := renew()
	if _, refused := asFault(err); refused || session.Secret != nil {
		w.renewal = &renewal{session, w.version, w.account.Name, err}
		l.latest.Store(w.renewal)
	}
	return err
}

// outdated reports that another run has replaced the credential which this one holds.
func (w *worker) outdated(s *ledger.State) bool {
	version := w.version
	if latest := w.login.latest.Load(); latest != nil {
		version = max(version, latest.version)
	}
	return w.login.credential(s).Version != version
}

// awaitRecord lets the companion finish with the record that an announcement is to refer to.
// Half of the run's time stays for going on without it. It returns the decision as it then is.
func (w *worker) awaitRecord(ctx context.Context, d plan.Decision) plan.Decision {
	busy := func() bool {
		record := w.Ledger.State().Record(d.Item, w.account.Name)
		return w.login.recording.Load() && (record.Waiting() && !record.Blocked() || record.InDoubt())
	}
	if d.Reason.Code != plan.AfterRecord && (d.Action != plan.Announce || !busy()) {
		return d
	}
	ctx, cancel := w.Clock.WithTimeout(ctx, w.Deadline.Sub(w.Clock.Now())/2)
	defer cancel()
	_ = w.awaitOther(ctx, busy) // The next decision says what follows.
	return w.decide(w.Ledger.State(), d.Job.ID)
}

// awaitOther waits while the other account is busy, which meanwhile is not to wait for this one.
func (w *worker) awaitOther(ctx context.Context, busy func() bool) error {
	defer w.stepAside(busy)()
	return w.Clock.Await(ctx, func() bool { return !busy() })
}

// recordAddress returns the address of the record that the announcement refers to, if there is one.
func (s *send) recordAddress() string {
	if record := s.Ledger.State().Record(s.Item, s.account.Name); record.Live() {
		return record.Post().Remote.URL
	}
	return ""
}
