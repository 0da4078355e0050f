package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/org/omni-publish/pkg/internal/git/store"
)

const (
	// maxRaces bounds how often one update may lose to other runs.
	maxRaces = 50
	// keptSwaps is how many commits back a run can recognise its own.
	keptSwaps = 32
	// linger is the longest that a rider waits for a swap to carry it.
	linger = 3 * time.Second
)

// Update applies a change and makes it durable. If another run gets in first,
// apply is called again on that run's result, so it must decide from tx alone
// and start afresh each time. A change that alters nothing costs nothing.
//
// Updates that arrive while a push is under way share the next one, so that
// accounts do not queue behind each other.
func (l *Ledger) Update(ctx context.Context, message string, apply func(tx *Tx)) error {
	return l.Submit(message, apply).Wait(ctx)
}

// A Ticket is an update in line for the next swap, whoever starts that.
type Ticket struct {
	ledger  *Ledger
	message string
	apply   func(*Tx)
	taken   atomic.Bool
	// err is guarded by the ledger's turn.
	err error
}

// Submit is the first half of Update. The caller has to Wait for the ticket.
func (l *Ledger) Submit(message string, apply func(tx *Tx)) *Ticket {
	t := &Ticket{ledger: l, message: message, apply: apply}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue = append(l.queue, t)
	return t
}

// Taken reports that the update has left the line.
func (t *Ticket) Taken() bool { return t.taken.Load() }

// Wait returns once the update is durable. It starts a swap, unless one has taken the update along.
func (t *Ticket) Wait(ctx context.Context) error {
	l := t.ledger
	l.turn.Lock()
	defer l.turn.Unlock()
	if t.Taken() {
		return t.err
	}
	batch := l.take(func(other *Ticket) bool { return other == t })

	// Should an update panic, the others must not take silence for success.
	err := errors.New("the ledger update was interrupted")
	defer func() {
		for _, t := range batch {
			t.err = err
		}
	}()
	tx := l.State().Edit()
	if t.apply(tx); !tx.Changed() {
		return nil
	}
	batch = append(batch, l.take(func(*Ticket) bool { return true })...)
	for _, other := range batch[1:] {
		other.apply(tx)
	}
	err = l.commit(ctx, tx, batch)
	return err
}

func (l *Ledger) take(wanted func(*Ticket) bool) (batch []*Ticket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.queue {
		if wanted(t) {
			t.taken.Store(true)
			batch = append(batch, t)
		}
	}
	l.queue = slices.DeleteFunc(l.queue, (*Ticket).Taken)
	return batch
}

// A rider is a change that State shows, and that the next swap carries.
type rider struct {
	message string
	// again is nil for one that is dropped if another run gets in first.
	again func(*Tx)
	dirty map[string]bool
	// marks are those of the swaps that have carried it, one of which may have landed unanswered.
	marks []string
}

// Later is Update for a record that no request waits on. State shows it at once, and it becomes
// durable with the next swap. apply may be called again at any time, and from any task.
func (l *Ledger) Later(message string, apply func(tx *Tx)) {
	l.ride(&rider{message: message, again: apply}, apply)
}

// Tentatively is Later for a change that any later run would make just as well. apply
// is called once, and its work is dropped if another run gets in first.
func (l *Ledger) Tentatively(message string, apply func(tx *Tx)) {
	l.ride(&rider{message: message}, apply)
}

func (l *Ledger) ride(r *rider, apply func(*Tx)) {
	l.turn.Lock()
	defer l.turn.Unlock()
	tx := l.State().Edit()
	if apply(tx); tx.Changed() {
		r.dirty = tx.dirty
		l.riders = append(l.riders, r)
		l.state.Store(tx.State)
		l.waiting.CompareAndSwap(nil, r)
	}
}

// rebase makes State that of the remote ledger, with the riders that this still lacks.
func (l *Ledger) rebase(remote *State) {
	l.riders = slices.DeleteFunc(l.riders, func(r *rider) bool {
		if r.again == nil || slices.ContainsFunc(r.marks, remote.hasSwap) {
			return true
		}
		tx := remote.Edit()
		r.again(tx)
		remote, r.dirty = tx.State, tx.dirty
		return !tx.Changed()
	})
	l.state.Store(remote)
}

func (s *State) hasSwap(mark string) bool { return slices.Contains(s.swaps, mark) }

// Unsaved reports whether State has changes that are not durable yet.
func (l *Ledger) Unsaved() bool {
	l.turn.Lock()
	defer l.turn.Unlock()
	return len(l.riders) > 0
}

// Save makes all that State shows durable.
func (l *Ledger) Save(ctx context.Context) error {
	l.turn.Lock()
	defer l.turn.Unlock()
	return l.commit(ctx, l.State().Edit(), nil)
}

// Tend runs work, and meanwhile saves the riders that have lingered; once signal has
// ended, it saves them at once. Any that are left when work returns are the caller's to Save.
func (l *Ledger) Tend(signal, ctx context.Context, work func()) {
	working, stop := context.WithCancel(context.Background())
	l.clock.Parallel(
		func() { defer stop(); work() },
		func() {
			for l.clock.Await(working, func() bool { return l.waiting.Load() != nil }) == nil {
				first := l.waiting.Load()
				carried := func() bool { return first == nil || l.waiting.Load() != first }
				patience, cancel := l.clock.WithTimeout(working, linger)
				_ = l.clock.Await(patience, func() bool { return carried() || signal.Err() != nil })
				if cancel(); working.Err() == nil && !carried() {
					l.trySave(ctx)
				}
			}
		},
	)
}

// trySave leaves the riders in place after an error or a panic, for the next swap to report.
func (l *Ledger) trySave(ctx context.Context) {
	defer func() { _ = recover() }()
	_ = l.Save(ctx)
}

// commit swaps tx in. It is State with the batch applied.
func (l *Ledger) commit(ctx context.Context, tx *Tx, batch []*Ticket) error {
	l.waiting.Store(nil)
	for race := range maxRaces {
		if !tx.Changed() && len(l.riders) == 0 {
			return nil
		}
		mark := NewID(l.rand)
		tx.swaps = appendLatest(tx.swaps, mark, keptSwaps)
		var messages []string
		for _, r := range l.riders {
			maps.Copy(tx.dirty, r.dirty)
			r.marks, messages = append(r.marks, mark), append(messages, r.message)
		}
		for _, t := range batch {
			messages = append(messages, t.message)
		}
		err := l.swap(ctx, tx, strings.Join(messages, "; "))
		if !errors.Is(err, store.ErrMoved) {
			return err
		}
		if err := l.backOff(ctx, race); err != nil {
			return err
		}
		if err := l.read(ctx); err != nil || l.State().hasSwap(mark) {
			return err
		}
		tx = l.State().Edit()
		for _, t := range batch {
			t.apply(tx)
		}
	}
	return fmt.Errorf("other runs got in first %d times in a row", maxRaces)
}

func (l *Ledger) swap(ctx context.Context, tx *Tx, message string) error {
	if tx.idle != nil {
		return store.ErrMoved // As after a lost race, all is read and the changes are made again.
	}
	files, err := tx.encode()
	if err != nil {
		return err
	}
	change := store.Change{
		Old: l.tree, Parent: l.tree, Files: files,
		// The prefix keeps hosts from building a ledger that lives on a branch.
		Message: "[skip ci] " + cmp.Or(message, "nothing is due"), Author: store.Bot, When: l.clock.Now(),
	}
	if tx.sign != nil {
		tx.sign(change)
	}
	tree, err := l.store.Swap(ctx, change)
	if err != nil {
		return err
	}
	l.tree, l.riders = tree, nil
	l.state.Store(tx.State)
	return nil
}

// backOff waits a random moment, longer after each lost race, so that rivals
// fall out of step.
func (l *Ledger) backOff(ctx context.Context, race int) error {
	var jitter [1]byte
	_, _ = io.ReadFull(l.rand, jitter[:])
	return l.clock.Sleep(ctx, time.Duration(min(race, 8)*int(jitter[0]))*time.Millisecond/2)
}
