package finish

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
)

// lostFor is how long a stopped run is reported, unless a later one completes.
const lostFor = 24 * time.Hour

func closeQueueRun(r *run.Run) {
	r.Note("queue: finished", func(tx *ledger.Tx) { tx.EditMeta(func(m *ledger.Meta) { reviewQueueRuns(r, m) }) })
}

// reviewQueueRuns takes this run's note away, and marks those of runs that were stopped.
func reviewQueueRuns(r *run.Run, m *ledger.Meta) {
	now, completed := r.Clock.Now(), r.Command == run.Queue && !r.Stopped()
	var kept []ledger.QueueRun
	for _, s := range m.QueueRuns {
		switch {
		case s.ID == r.QueueRun && completed:
			continue
		case !s.Lost.IsZero():
			if now.Sub(s.Lost) > lostFor || completed && s.Lost.Before(r.Started) {
				continue
			}
		case s.ID == r.QueueRun || now.After(s.Ends) || completed && !s.Started.After(r.Started):
			// If it is in fact still running, it takes the note away when it ends.
			s.Lost = now.UTC()
		}
		kept = append(kept, s)
	}
	if len(m.QueueRuns) > 0 {
		m.QueueRuns = kept
	}
}
