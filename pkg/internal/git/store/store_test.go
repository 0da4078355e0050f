package store_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

func TestBlobIDIsGits(t *testing.T) {
	if got := store.BlobID([]byte("hello\n")); got != "ce013625030ba8dba906f756967f9e9ca394464a" {
		t.Errorf("got %s", got)
	}
}

func TestMemorySwapsOnlyFromTheTip(t *testing.T) {
	m := store.NewMemory()
	old := m.Push(store.DefaultBranch, map[string][]byte{"a": []byte("1")})
	change := store.Change{Old: old, Parent: old, Files: map[string][]byte{"b": []byte("2")}}
	if _, err := m.Swap(t.Context(), change); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Swap(t.Context(), change); !errors.Is(err, store.ErrMoved) {
		t.Errorf("a stale swap gave %v", err)
	}
	tree, _ := m.Read(t.Context(), "refs/heads/main")
	blobs, err := m.Blobs(t.Context(), []string{tree.Files["a"], tree.Files["b"]})
	if got := string(blobs[tree.Files["a"]]) + string(blobs[tree.Files["b"]]); err != nil || got != "12" || len(old.Files) != 1 {
		t.Errorf("got %q, %v; the old tree is now %v", got, err, old.Files)
	}
}

type failing struct {
	store.Store
	err error
}

func (f failing) Swap(context.Context, store.Change) (*store.Tree, error) { return nil, f.err }

func TestOnlyPassingFailuresAreRetried(t *testing.T) {
	for cause, want := range map[error]time.Duration{
		errors.New("reset"): 31 * time.Second, store.ErrMaybeRefused: 6 * time.Second, store.ErrMoved: 0, store.ErrDenied: 0, store.ErrRefused: 0,
	} {
		virtual := clock.NewVirtual(time.Time{})
		s := store.Retrying{Store: failing{err: fmt.Errorf("pushing: %w", cause)}, Clock: virtual, Delays: []time.Duration{time.Second, 5 * time.Second, 25 * time.Second}}
		_, err := s.Swap(t.Context(), store.Change{})
		if waited := virtual.Now().Sub(time.Time{}); waited != want || !errors.Is(err, cause) {
			t.Errorf("%v: got %v after %v, want a wait of %v", cause, err, waited, want)
		}
	}
}
