package plan

import (
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// lookAhead is how many jobs beyond the day's allowance are rendered in each run, in case
// those before them turn out to be posted already.
const lookAhead = 50

// distantJobs returns the new posts that are too far down their queues for today's runs.
// Those that this checkout cannot send hold no place.
func (p *Plan) distantJobs() map[ledger.JobID]bool {
	distant := map[ledger.JobID]bool{}
	for _, name := range p.Accounts {
		a := AgendaOf(p.Tx.State, name, p.Now, p.Config.Location)
		var queue []Decision
		for item, job := range a.waiting() {
			if d := a.Decide(item, job); d.Action == Create && item.Automatic() && p.View.Has(item.Source) && !p.View.Outside(item.Source) {
				queue = append(queue, d)
			}
		}
		a.sort(queue)
		var place [lanes]int
		for _, d := range queue {
			l := a.lane(d.Item)
			allowance, limited := a.allowance(l)
			place[l]++
			distant[d.Job.ID] = limited && place[l] > allowance+lookAhead
		}
	}
	return distant
}

// keepsItsPlace reports a distant job whose post is made from the same inputs as before. It is
// rendered again when its turn comes near, so a long backlog costs a run little.
func (p *Plan) keepsItsPlace(e *site.Entry, job ledger.Job) bool {
	old := job.Want()
	return p.distant[job.ID] && old.UsesKnown && old.Revision == p.revision(e, old.Images, old.Uses) && p.hasUses(e, old.Uses) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(old.Images)), func(path string) bool { return !p.View.Has(path) })
}
