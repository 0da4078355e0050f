// Package ledger is the durable record of what has been posted: JSON files on
// a ref in the user's repository, changed only by compare-and-swap.
package ledger

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

const (
	// maxRaces bounds how often one update may lose to other runs.
	maxRaces = 50
	// keptSwaps is how many commits back a run can recognise its own.
	keptSwaps = 32
)

// A Ledger is one run's connection to the record. It is safe for concurrent use.
type Ledger struct {
	store store.Store
	ref   string
	clock clock.Clock
	rand  io.Reader

	state atomic.Pointer[State]

	// turn is held while talking to the store, and guards tree and decoded.
	turn    sync.Locker
	tree    *store.Tree
	decoded map[string]*file // by blob id

	mu    sync.Mutex
	queue []*update
}

type update struct {
	message string
	apply   func(*Tx)
	done    bool
	err     error
}

// Open reads the ledger on ref. One that does not exist yet is empty.
func Open(ctx context.Context, s store.Store, ref string, c clock.Clock, rand io.Reader) (*Ledger, error) {
	tree, err := s.Read(ctx, ref)
	if err != nil {
		return nil, err
	}
	return OpenAt(ctx, s, tree, c, rand)
}

// OpenAt is Open for a caller that has read the ref.
func OpenAt(ctx context.Context, s store.Store, tree *store.Tree, c clock.Clock, rand io.Reader) (*Ledger, error) {
	l := &Ledger{store: s, ref: tree.Ref, clock: c, rand: rand, turn: c.NewMutex(), tree: &store.Tree{Ref: tree.Ref}}
	l.state.Store(NewState())
	if err := l.load(ctx, tree); err != nil {
		return nil, err
	}
	return l, nil
}

// State returns the ledger as last read or written.
func (l *Ledger) State() *State { return l.state.Load() }

// Refresh picks up what other runs have recorded.
func (l *Ledger) Refresh(ctx context.Context) error {
	l.turn.Lock()
	defer l.turn.Unlock()
	return l.read(ctx)
}

// Update applies a change and makes it durable. If another run gets in first,
// apply is called again on that run's result, so it must decide from tx alone
// and start afresh each time. A change that alters nothing costs nothing.
//
// Updates that arrive while a push is under way share the next one, so that
// accounts do not queue behind each other.
func (l *Ledger) Update(ctx context.Context, message string, apply func(tx *Tx)) error {
	u := &update{message: message, apply: apply}
	l.mu.Lock()
	l.queue = append(l.queue, u)
	l.mu.Unlock()

	l.turn.Lock()
	defer l.turn.Unlock()
	if u.done {
		return u.err
	}
	l.mu.Lock()
	batch := l.queue
	l.queue = nil
	l.mu.Unlock()

	// Should an update panic, the others must not take silence for success.
	err := errors.New("the ledger update was interrupted")
	defer func() {
		for _, u := range batch {
			u.done, u.err = true, err
		}
	}()
	err = l.commit(ctx, batch)
	return err
}

func (l *Ledger) commit(ctx context.Context, batch []*update) error {
	for race := range maxRaces {
		tx := l.State().Edit()
		var messages []string
		for _, u := range batch {
			u.apply(tx)
			messages = append(messages, u.message)
		}
		if len(tx.dirty) == 0 {
			return nil
		}
		mark := NewID(l.rand)
		tx.swaps = appendLatest(tx.swaps, mark, keptSwaps)
		err := l.swap(ctx, tx, strings.Join(messages, "; "))
		if !errors.Is(err, store.ErrMoved) {
			return err
		}
		if err := l.backOff(ctx, race); err != nil {
			return err
		}
		if err := l.read(ctx); err != nil || slices.Contains(l.State().swaps, mark) {
			return err
		}
	}
	return fmt.Errorf("other runs got in first %d times in a row", maxRaces)
}

func (l *Ledger) swap(ctx context.Context, tx *Tx, message string) error {
	files, err := tx.encode()
	if err != nil {
		return err
	}
	tree, err := l.store.Swap(ctx, store.Change{
		Old: l.tree, Parent: l.tree, Files: files,
		// The prefix keeps hosts from building a ledger that lives on a branch.
		Message: "[skip ci] " + message, Author: store.Bot, When: l.clock.Now(),
	})
	if err != nil {
		return err
	}
	l.tree = tree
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

func (l *Ledger) read(ctx context.Context) error {
	tree, err := l.store.Read(ctx, l.ref)
	if err != nil {
		return err
	}
	return l.load(ctx, tree)
}

func (l *Ledger) load(ctx context.Context, tree *store.Tree) error {
	switch {
	case tree.Commit == l.tree.Commit:
		return nil
	case tree.Commit == "":
		return errors.New("the ledger was deleted during this run")
	case tree.Files[headFile] == "":
		return fmt.Errorf("%w: the ref holds no %s, so it is damaged or is in use for something else", ErrUnreadable, headFile)
	}
	files, err := l.decode(ctx, tree)
	if err != nil {
		return err
	}
	state, err := assemble(files)
	if err != nil {
		return err
	}
	l.tree = tree
	l.state.Store(state)
	return nil
}

// decode returns the tree's files by name, fetching those it has not seen.
func (l *Ledger) decode(ctx context.Context, tree *store.Tree) (map[string]*file, error) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(tree.Files)), func(name string) bool { return !isLedgerFile(name) })
	var missing []string
	for _, name := range names {
		if id := tree.Files[name]; l.decoded[id] == nil {
			missing = append(missing, id)
		}
	}
	blobs, err := l.store.Blobs(ctx, missing)
	if err != nil {
		return nil, err
	}
	var format int
	if known := l.decoded[tree.Files[headFile]]; known != nil {
		format = known.head.Format
	} else if format, err = formatOf(blobs[tree.Files[headFile]]); err != nil {
		return nil, err
	}
	files, decoded := map[string]*file{}, map[string]*file{}
	for _, name := range names {
		id := tree.Files[name]
		f := l.decoded[id]
		if f == nil {
			if f, err = decodeFile(format, name, blobs[id]); err != nil {
				return nil, err
			}
		}
		files[name], decoded[id] = f, f
	}
	l.decoded = decoded
	return files, nil
}

// NewID returns a random id that no other run will choose.
func NewID(rand io.Reader) string {
	var id [8]byte
	_, _ = io.ReadFull(rand, id[:]) // The sources in use never fail.
	return hex.EncodeToString(id[:])
}
