package app

import (
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/command/finish"
	"github.com/org/omni-publish/pkg/internal/command/publish"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// manyItems is from where on an idle run saves more time than a push takes.
const manyItems = 200

// mayIdle reports a run that has articles to spare itself, and depends on nothing but the repository.
func (a *App) mayIdle(r *run.Run) bool {
	c := a.Config
	return r.Command == run.Publish && !c.DryRun && c.Release == "" && !slices.Contains(c.Site.Articles, site.None)
}

// idleKey identifies all that a run brings along.
func (a *App) idleKey(inventory checkout.Inventory) string {
	return fmt.Sprintln(a.Build, ledger.Format, a.Runner.Actions, a.Config.Digest, inventory.Sum())
}

// openIdle is open for a run that an earlier one has foreseen to be idle. For any other it returns nil.
func (a *App) openIdle(r *run.Run, tree *store.Tree, branch *publish.Branch) *publish.Planner {
	if a.inventory == nil || !ledger.IsSealed(tree, a.idleKey(a.inventory)) {
		return nil
	}
	if _, err := a.Origin(); err != nil {
		return nil // A full run warns of it.
	}
	err := a.openLedger(r, ledger.OpenIdle, tree, branch)
	if err == nil {
		content := new(publish.Content)
		if e := a.newEngine(r, content); publish.StaysIdle(r, e, branch.Tip()) {
			return &publish.Planner{Run: r, Engine: e, Content: content, Forge: a.Forge}
		}
		a.lapsed = !a.Clock.Now().Before(r.Ledger.State().Idle().Until)
	}
	r.Ledger = nil
	return nil
}

// save makes the last swap of a run, and lets that say whether the next will be idle.
// written is nil if some URLs have yet to be written back.
func (a *App) save(r *run.Run, planner *publish.Planner, written *writeback.Result) error {
	l := r.Ledger
	foresee := func() (key string, idle *ledger.Idle) {
		r.Fail(engine.Guard(func() error { idle = planner.Foresee(*written); return nil }))
		if idle == nil || finish.Owes(r, planner.Content.Checkout.Site) { // Another run may have recorded a post just now.
			return "", nil
		}
		for path, text := range written.Files {
			a.inventory.Put(path, text)
		}
		return a.idleKey(a.inventory), idle
	}
	switch {
	case a.inventory == nil || planner == nil || written == nil || r.Failed || r.Working.Err() != nil:
		return l.Save(r.Recording)
	case l.Unsaved():
		return l.SaveIdle(r.Recording, foresee)
	case a.deservesSwap(r):
		if err := l.SaveIdle(r.Recording, foresee); err != nil {
			r.Logf("the ledger could not take the note that nothing is due, so the next run finds that out again: %v", err)
		}
	}
	return nil
}

// deservesSwap reports that being idle is worth recording by itself. That is done once
// a commit, or workflows with different settings would take turns for ever.
func (a *App) deservesSwap(r *run.Run) bool {
	return r.Ledger.State().Len() >= manyItems && (a.lapsed || !r.Ledger.Foreseen(r.Job.Commit))
}
