package simulation

import (
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
)

// lagPastSettling has a publish land late on a Threads whose reads lag further still.
func lagPastSettling(t *testing.T, s *stage, lands bool) {
	s.unforgiving()
	s.world.Threads.Set(func(w *fakethreads.Switches) { w.StatusLag, w.ListingLag = time.Hour, time.Hour })
	s.write()
	s.publish(suffer(t, "threads_publish", mishap{answer: dropped, lands: lands, late: 15 * time.Minute}))
	s.clock.Advance(20 * time.Minute)
	s.publish(fair)
}

// This is the risk that the guarantees state. If it goes away, so should their paragraph.
func TestThreadsCanPostTwiceIfItLagsPastTheSettleTime(t *testing.T) {
	s := newStage(1, Options{})
	s.connect(sandbox.Threads)
	lagPastSettling(t, s, true)
	if len(s.verdict) != 1 || s.verdict[0].Offence != Duplicate {
		t.Errorf("the verdict is %v", s.verdict)
	}
}

func TestHoldingUntilTheContainerExpiresClosesThatRisk(t *testing.T) {
	for _, lands := range []bool{true, false} {
		scene(t, func(s *stage) {
			s.inputs["settle-time"] = "24h"
			lagPastSettling(t, s, lands)
			if s.watchdog() == "" {
				t.Error("the post is not shown as held")
			}
			s.clock.Advance(day)
		}, sandbox.Threads)
	}
}
