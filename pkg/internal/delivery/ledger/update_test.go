package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

// A server counts pushes, and can lose the answer to one, or panic at one.
type server struct {
	*store.Memory
	t          *testing.T
	clock      *clock.Virtual
	pushes     int
	loseAnswer bool
	panics     bool
}

func newServer(t *testing.T) *server {
	return &server{Memory: store.NewMemory(), t: t, clock: clock.NewVirtual(time.Unix(0, 0))}
}

func (s *server) Swap(ctx context.Context, c store.Change) (*store.Tree, error) {
	if s.pushes++; s.panics {
		s.panics = false
		panic("a bug")
	}
	tree, err := s.Memory.Swap(ctx, c)
	if s.loseAnswer {
		s.loseAnswer = false
		return nil, errors.New("no answer")
	}
	return tree, err
}

func (s *server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *server) open() *Ledger {
	l, err := Open(s.t.Context(), s, fixtureRef, s.clock, rand.Reader)
	s.check(err)
	return l
}

func (s *server) tree() *store.Tree {
	tree, err := s.Read(s.t.Context(), fixtureRef)
	s.check(err)
	return tree
}

// expect checks the ids of the items that are durable, and the pushes so far.
func (s *server) expect(want string, pushes int) {
	s.t.Helper()
	got := ""
	for item := range s.open().State().Items() {
		got += item.ID
	}
	if got != want || s.pushes != pushes {
		s.t.Errorf("the ledger has %q after %d pushes, want %q after %d", got, s.pushes, want, pushes)
	}
}

func add(id string) func(*Tx) { return func(tx *Tx) { tx.AddItem(Item{ID: id, Kind: Text}) } }

func TestARiderGoesWithTheNextSwap(t *testing.T) {
	s := newServer(t)
	l := s.open()
	l.Later("a", add("a"))
	l.Tentatively("b", add("b"))
	s.check(l.Update(t.Context(), "nothing", func(*Tx) {}))
	s.expect("", 0)
	s.check(l.Update(t.Context(), "c", add("c")))
	s.check(l.Save(t.Context()))
	s.expect("abc", 1)
}

func TestOnlyATentativeRiderIsLostInARace(t *testing.T) {
	s := newServer(t)
	l := s.open()
	l.Later("a", add("a"))
	l.Tentatively("b", add("b"))
	s.check(s.open().Update(t.Context(), "rival", add("r")))
	s.check(l.Save(t.Context()))
	s.expect("ra", 3)
}

func TestARiderThatLandedUnansweredIsNotAppliedAgain(t *testing.T) {
	s := newServer(t)
	l := s.open()
	l.Later("a", add("a"))
	if s.loseAnswer = true; l.Save(t.Context()) == nil {
		t.Fatal("a push with no answer passed for saved")
	}
	s.check(l.Save(t.Context()))
	s.expect("a", 2)
}

func TestARiderOutlastsNeitherAWaitNorASignal(t *testing.T) {
	s := newServer(t)
	l := s.open()
	signal, stop := context.WithCancel(t.Context())
	defer stop()
	l.Tend(signal, t.Context(), func() {
		l.Later("a", add("a"))
		s.clock.Advance(linger - time.Millisecond)
		s.expect("", 0)
		s.clock.Advance(2 * time.Millisecond)
		s.expect("a", 1)

		l.Later("b", add("b"))
		stop()
		s.clock.Advance(time.Millisecond)
		s.expect("ab", 2)
	})
}

func TestAPanicInASaveBesideTheWorkLosesNothing(t *testing.T) {
	s := newServer(t)
	l := s.open()
	l.Tend(t.Context(), t.Context(), func() {
		s.panics = true
		l.Later("a", add("a"))
		s.clock.Advance(2 * linger)
	})
	s.check(l.Save(t.Context()))
	s.expect("a", 2)
}

func TestAnyChangeBreaksTheSeal(t *testing.T) {
	s := newServer(t)
	l := s.open()
	l.Later("a", add("a"))
	s.check(l.SaveIdle(t.Context(), func() (string, *Idle) { return "key", new(Idle) }))
	if !IsSealed(s.tree(), "key") || IsSealed(s.tree(), "another key") {
		t.Fatal("the seal is not for its key alone")
	}

	idle, err := OpenIdle(t.Context(), s, s.tree(), s.clock, rand.Reader)
	s.check(err)
	if idle.State().Len() != 0 {
		t.Error("the items have been read")
	}
	s.check(idle.Update(t.Context(), "b", add("b")))
	if s.expect("ab", 2); IsSealed(s.tree(), "key") {
		t.Error("the seal has outlasted a change")
	}

	s.check(l.SaveIdle(t.Context(), func() (string, *Idle) { return "key", new(Idle) }))
	if IsSealed(s.tree(), "key") {
		t.Error("a run has sealed a ledger that it had not seen")
	}
}
