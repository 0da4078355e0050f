package engine

import (
	"context"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// Accounts wait for each other, so that their claims can share a swap.
const (
	// slow is how long a call to a platform may take before the others go on without that account.
	slow = 1500 * time.Millisecond
	// patience is how long an account waits in all.
	patience = 3 * time.Second
)

// recordTogether is record for a step that the other accounts are likely to reach in a moment too.
func (w *worker) recordTogether(message string, apply func(tx *ledger.Tx)) error {
	ticket, began := w.Ledger.Submit(message, apply), w.Clock.Now()
	defer w.stepAside(func() bool { return !ticket.Taken() })()

	ready := func() bool { return ticket.Taken() || !slices.ContainsFunc(w.company, (*worker).expected) }
	if !ready() {
		ctx, cancel := w.Clock.WithTimeout(w.Recording, patience-w.waited)
		_ = w.Clock.Await(ctx, ready) // It goes without the others.
		cancel()
		w.waited += w.Clock.Now().Sub(began)
	}
	if err := ticket.Wait(w.Recording); err != nil {
		return RecordError{err}
	}
	return nil
}

// expected reports that the worker may be on its way to a claim.
func (w *worker) expected() bool {
	aside := w.aside.Load()
	return aside == nil || !(*aside)()
}

// stepAside has the others not wait for the worker while a condition holds, until it is back.
func (w *worker) stepAside(while func() bool) (back func()) {
	before := w.aside.Swap(&while)
	return func() { w.aside.Store(before) }
}

// exchange makes a call to the platform, for which the others wait only until it is slow.
func (w *worker) exchange(call func() error) error {
	brisk, cancel := w.Clock.WithTimeout(context.Background(), slow)
	defer cancel()
	defer w.stepAside(func() bool { return brisk.Err() != nil })()
	return call()
}

func always() bool { return true }
