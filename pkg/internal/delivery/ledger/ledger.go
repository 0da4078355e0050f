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
	"sync"
	"sync/atomic"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

// A Ledger is one run's connection to the record. It is safe for concurrent use.
type Ledger struct {
	store store.Store
	ref   string
	clock clock.Clock
	rand  io.Reader

	state atomic.Pointer[State]
	// waiting is the earliest rider that no swap has tried to carry.
	waiting atomic.Pointer[rider]

	// turn is held while talking to the store, and guards tree, decoded and riders.
	turn    sync.Locker
	tree    *store.Tree
	decoded map[string]*file // by blob id
	riders  []*rider

	mu    sync.Mutex
	queue []*Ticket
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
	l := unread(s, tree.Ref, c, rand)
	if err := l.load(ctx, tree); err != nil {
		return nil, err
	}
	return l, nil
}

func unread(s store.Store, ref string, c clock.Clock, rand io.Reader) *Ledger {
	l := &Ledger{store: s, ref: ref, clock: c, rand: rand, turn: c.NewMutex(), tree: &store.Tree{Ref: ref}}
	l.state.Store(NewState())
	return l
}

// State returns the ledger as last read or written, with the changes that wait for a swap.
func (l *Ledger) State() *State { return l.state.Load() }

// Refresh picks up what other runs have recorded.
func (l *Ledger) Refresh(ctx context.Context) error {
	l.turn.Lock()
	defer l.turn.Unlock()
	return l.read(ctx)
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
	case tree.Commit == l.tree.Commit && l.State().idle == nil:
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
	l.rebase(state)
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
