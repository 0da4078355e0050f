package rehearse

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// A Series is a rehearsal of many pushes, between which the ledger and the posts last.
type Series struct {
	stage  *stage
	ledger *ledger.Ledger
}

// Series sets the stage, and runs nothing yet.
func (r Rehearsal) Series(ctx context.Context) (*Series, error) {
	s, err := newStage(ctx, r)
	if err != nil {
		return nil, err
	}
	l, err := ledger.Open(ctx, s.store, s.Config.StateRef, s.clock, s.rand)
	return &Series{s, l}, err
}

// Push makes the files the branch, and publishes from their checkout at that time, or
// now if it has passed. It returns the files that the run changed.
func (s *Series) Push(at time.Time, files map[string][]byte, checkout fs.FS) (map[string][]byte, error) {
	st := s.stage
	st.clock.Advance(max(0, at.Sub(st.clock.Now())))
	st.Files = checkout
	pushed := st.store.Push(branch, files)
	st.exec((*app.App).Publish, st.Out)

	tip, err := st.store.Read(st.ctx, branch)
	if err != nil {
		return nil, err
	}
	ids := maps.Clone(tip.Files)
	maps.DeleteFunc(ids, func(path, id string) bool { return pushed.Files[path] == id })
	blobs, err := st.store.Blobs(st.ctx, slices.Collect(maps.Values(ids)))
	if err != nil {
		return nil, err
	}
	changed := map[string][]byte{}
	for path, id := range ids {
		changed[path] = blobs[id]
	}
	return changed, s.ledger.Refresh(st.ctx)
}

// SetArticles changes that setting for the runs to come.
func (s *Series) SetArticles(globs []string) { s.stage.Config.Site.Articles = globs }

// State returns the ledger as the last run left it.
func (s *Series) State() *ledger.State { return s.ledger.State() }

// Articles returns the public posts of each account that takes articles.
func (s *Series) Articles() map[string][]sandbox.Post {
	posts := map[string][]sandbox.Post{}
	for _, a := range s.stage.Config.Accounts {
		if !a.Platform.Announces() {
			posts[a.Name] = slices.DeleteFunc(s.stage.world.Posts(serviceOf(a.Platform)), func(p sandbox.Post) bool { return p.Owner != userOf(a) || !p.Public })
		}
	}
	return posts
}
