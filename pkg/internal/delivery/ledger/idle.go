package ledger

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

// A seal is a hash of some words and of the ledger's other files, so any later change to the ledger breaks
// it. Its blob id shows whether it holds, before any file is fetched. One is of a run's key, and one of its commit.
const (
	idleFile   = "idle.json"
	keySeal    = "idle.seal"
	commitSeal = "commit.seal"
)

// An Idle is a run's finding that there is nothing to do, for the runs with the same key.
type Idle struct {
	// Commit is the branch's that it was found for, and Basis identifies what else it rests on.
	Commit string    `json:"commit"`
	Basis  string    `json:"basis"`
	From   time.Time `json:"from"`
	Until  time.Time `json:"until"`
	// Began is State.Began, which the items may decide.
	Began time.Time `json:"began"`
	// Notices and Digest are what such a run has to say.
	Notices []string `json:"notices,omitempty"`
	Digest  Digest   `json:"digest"`
}

// A Digest is how the jobs stand, in words.
type Digest struct {
	Tally string   `json:"tally"`
	Log   []string `json:"log,omitempty"`
	Table string   `json:"table,omitempty"`
}

func seal(key string, files map[string]string) []byte {
	others := maps.Clone(files)
	delete(others, keySeal)
	delete(others, commitSeal)
	return fmt.Appendf(nil, "%x\n", sha256.Sum256(fmt.Append(nil, key, others)))
}

// IsSealed reports whether the ledger is as SaveIdle left it with that key.
func IsSealed(tree *store.Tree, key string) bool {
	return tree.Files[keySeal] == store.BlobID(seal(key, tree.Files))
}

// Foreseen reports whether the remote ledger is as SaveIdle left it for that commit, with whatever key.
func (l *Ledger) Foreseen(commit string) bool {
	l.turn.Lock()
	defer l.turn.Unlock()
	return l.tree.Files[commitSeal] == store.BlobID(seal(commit, l.tree.Files))
}

// SaveIdle is Save with what foresee finds of State, which stays as it is meanwhile.
// That is left out if it is nil, or if another run gets in first.
func (l *Ledger) SaveIdle(ctx context.Context, foresee func() (key string, idle *Idle)) error {
	l.turn.Lock()
	defer l.turn.Unlock()
	tx := l.State().Edit()
	if key, idle := foresee(); idle != nil {
		idle.Began = tx.Began()
		text, _ := json.Marshal(idle, jsonOptions) // Strings and times cannot fail.
		tx.dirty[idleFile] = true
		tx.sign = func(c store.Change) {
			c.Files[idleFile] = append(text, '\n')
			files := c.Result("").Files
			c.Files[keySeal], c.Files[commitSeal] = seal(key, files), seal(idle.Commit, files)
		}
	}
	return l.commit(ctx, tx, nil)
}

// OpenIdle opens a ledger that IsSealed without its items. It reads them before it changes anything.
func OpenIdle(ctx context.Context, s store.Store, tree *store.Tree, c clock.Clock, rand io.Reader) (*Ledger, error) {
	headID, idleID := tree.Files[headFile], tree.Files[idleFile]
	blobs, err := s.Blobs(ctx, []string{headID, idleID})
	if err != nil {
		return nil, err
	}
	f, err := decodeFile(Format, headFile, blobs[headID])
	if err != nil {
		return nil, err
	}
	f.head.Items = 0
	state, err := assemble(map[string]*file{headFile: f})
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(blobs[idleID], &state.idle, jsonOptions); err != nil {
		return nil, damaged("%s: %v", idleFile, err)
	}
	l := unread(s, tree.Ref, c, rand)
	l.state.Store(state)
	return l, nil
}

// Idle returns the finding that stands in for the items, or nil if those have been read.
func (s *State) Idle() *Idle { return s.idle }
