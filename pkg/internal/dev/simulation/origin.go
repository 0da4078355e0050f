package simulation

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/git/store"
)

const (
	branch   = "refs/heads/main"
	stateRef = "refs/omni-publish/state"
	// gitTimeout is how long a process waits for a git server that is silent.
	gitTimeout = 30 * time.Second
)

// The origin is the repository as it truly is.
type origin struct {
	stage *stage
	store store.Store
	// replace makes the branch hold exactly these files.
	replace func(files map[string][]byte)
	// drop deletes a ref.
	drop func(ref string)
	// protected makes the branch refuse the program's pushes.
	protected bool
	late      []latePush
	newest    *commit
	// ledger is kept open, so that only what has changed is decoded.
	ledger *ledger.Ledger
}

type latePush struct {
	due    time.Time
	change store.Change
}

// A commit is one state of the branch.
type commit struct {
	number int
	id     string
	files  fstest.MapFS
	// partial reports that these are only some of its files.
	partial bool
}

func newOrigin(s *stage) *origin {
	memory := store.NewMemory()
	return &origin{stage: s, store: memory, newest: &commit{}, replace: func(files map[string][]byte) { memory.Push(branch, files) }, drop: memory.Delete}
}

// now returns the store, once the late pushes that are due have had their try.
func (o *origin) now() store.Store {
	for len(o.late) > 0 && !o.late[0].due.After(o.stage.clock.Now()) {
		change := o.late[0].change
		o.late = o.late[1:]
		if _, err := o.swap(change); err == nil {
			o.stage.say("git", "a late push has landed: %s", change.Message)
		}
	}
	return o.store
}

func (o *origin) swap(c store.Change) (*store.Tree, error) {
	if c.Old.Ref != branch {
		return o.store.Swap(context.Background(), c)
	} else if o.protected {
		return nil, store.ErrRefused
	}
	before := o.read()
	tree, err := o.store.Swap(context.Background(), c)
	if err == nil {
		o.stage.judgeWriteBack(before, o.read())
	}
	return tree, err
}

func (o *origin) swapLate(c store.Change, delay time.Duration) {
	o.late = append(o.late, latePush{o.stage.clock.Now().Add(delay), c})
	slices.SortStableFunc(o.late, func(a, b latePush) int { return a.due.Compare(b.due) })
}

func (o *origin) tip() *commit {
	o.now()
	return o.read()
}

func (o *origin) read() *commit {
	tree := must(o.store.Read(context.Background(), branch))
	if tree.Commit != o.newest.id {
		blobs := must(o.store.Blobs(context.Background(), slices.Collect(maps.Values(tree.Files))))
		o.newest = &commit{number: o.newest.number + 1, id: tree.Commit, files: fstest.MapFS{}}
		for path, id := range tree.Files {
			o.newest.files[path] = &fstest.MapFile{Data: blobs[id]}
		}
	}
	return o.newest
}

func (o *origin) lose() {
	o.drop(stateRef)
	o.ledger = nil
}

// state returns the ledger as a new run would find it.
func (o *origin) state() *ledger.State {
	var err error
	if s := o.now(); o.ledger == nil {
		o.ledger, err = ledger.Open(context.Background(), s, stateRef, o.stage.clock, nil)
	} else {
		err = o.ledger.Refresh(context.Background())
	}
	if err != nil {
		o.stage.breach(Unrecorded, "%v", err)
		return ledger.NewState()
	}
	return o.ledger.State()
}

func (p *process) Read(ctx context.Context, ref string) (tree *store.Tree, err error) {
	err = p.reach(ctx, call{git, "fetch " + ref, false}, func(mishap) (err error) {
		tree, err = p.stage.origin.now().Read(ctx, ref)
		return err
	})
	return tree, err
}

func (p *process) Blobs(ctx context.Context, ids []string) (blobs map[string][]byte, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	err = p.reach(ctx, call{git, "fetch files", false}, func(mishap) (err error) {
		blobs, err = p.stage.origin.now().Blobs(ctx, ids)
		return err
	})
	return blobs, err
}

// Swap looks at the ref afterwards, as the real client does: a push that another
// has followed at once passes for one that lost.
func (p *process) Swap(ctx context.Context, c store.Change) (tree *store.Tree, err error) {
	o := p.stage.origin
	err = p.reach(ctx, call{git, "push " + c.Message, true}, func(m mishap) (err error) {
		if o.now(); m.late > 0 {
			o.swapLate(c, m.late)
		} else if tree, err = o.swap(c); err != nil {
			p.stage.say(p.name, "git: %v", err)
		}
		return err
	})
	if err == nil && must(o.now().Read(context.Background(), c.Old.Ref)).Commit != tree.Commit {
		return nil, store.ErrMoved
	}
	return tree, err
}

// reach takes a call to git through its mishap.
func (p *process) reach(ctx context.Context, c call, effect func(mishap) error) (err error) {
	p.live()
	m := p.decide(c)
	defer func() {
		p.cutOff = p.cutOff || err != nil && !errors.Is(err, store.ErrMoved) && !errors.Is(err, store.ErrRefused)
	}()
	if err := p.Sleep(ctx, m.outward); err != nil {
		return err
	}
	if m.answer == "" || m.lands {
		err = effect(m)
	}
	if m.fatal {
		p.kill()
	}
	if m.answer != "" {
		err = errors.New("git: " + string(m.answer))
	}
	if m.answer == silence {
		m.back = gitTimeout
	}
	if timeout := p.Sleep(ctx, m.back); timeout != nil {
		return timeout
	}
	return err
}
