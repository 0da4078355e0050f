package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/platform"
)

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
	var refusal error
	if err := w.record(w.account.Name+": check credential", func(tx *ledger.Tx) { refusal = w.pin(tx, identity) }); err != nil {
		return err
	}
	if refusal != nil {
		return refusal
	}
	w.identity = identity
	w.Logf("%s: connected as %s with credential version %d", w.account.Name, identity.Name, w.version)
	return nil
}

func (w *worker) pin(tx *ledger.Tx, identity platform.Identity) error {
	name, remoteID := w.account.Name, w.account.RemoteID(identity)
	account, ok := tx.Account(name)
	if !ok {
		return errOvertaken
	}
	if account.RemoteID != "" && account.RemoteID != remoteID {
		w.newOwner = remoteID
		return platform.Errorf(platform.Dead, "its secret now belongs to %s, but its posts were made as %s", identity.Name, account.RemoteName).
			WithFix("Put back a secret for %s. To post as %s from now on, resume the account.", account.RemoteName, identity.Name)
	}
	for _, other := range tx.Accounts() {
		if other.RemoteID != remoteID || other.Name == name {
			continue
		}
		if slices.Contains(w.Names, other.Name) {
			w.outcome.Err = fmt.Errorf("%s and %s are two names for the account %s; remove %s from the settings", other.Name, name, identity.Name, name)
			return platform.Errorf(platform.Dead, "it is the same account as %s, so everything would be posted twice", other.Name).
				WithFix("Remove it from the settings, or give it another account's secret.")
		}
		tx.RenameAccount(other.Name, name)
		account, _ = tx.Account(name)
		w.outcome.Renamed = true
	}
	account.RemoteID, account.RemoteName = remoteID, w.Scrubber.Brief(identity.Name)
	account.Credential.Checked = account.Credential.Checked || account.Credential.Tag == w.account.Tag
	tx.PutAccount(account)
	return nil
}
