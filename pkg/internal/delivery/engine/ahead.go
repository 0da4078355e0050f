package engine

import (
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// announceAhead queues the announcements that no copy has, now that the article accounts' workers have finished.
func (e *Engine) announceAhead(scope plan.Scope, finished []*worker) error {
	if scope.Mode != plan.SendAll || len(e.Accounts) == 0 {
		return nil
	}
	looked := map[ledger.JobID]bool{}
	for _, w := range finished {
		for id, p := range w.jobs {
			looked[id] = p.looked
		}
	}
	return e.record("announce", func(tx *ledger.Tx) { plan.AnnounceAhead(tx, looked, e.Clock.Now(), e.Location) })
}
