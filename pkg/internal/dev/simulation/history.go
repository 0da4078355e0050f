package simulation

import (
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/dev/standins/fakelinkedin"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakewordpress"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
)

// Play plays the history that the seed stands for, lets the faults stop, and
// returns the promises that were broken.
func Play(seed uint64, o Options) Verdict {
	s := newStage(seed, o)
	s.furnish()
	s.habits, s.ventures = s.favour(changes), s.favour(acts)
	if s.talkative = seed%3 == 2; s.talkative {
		s.habits = append(s.habits[:min(len(s.habits), 3)], socialChanges...)
	}
	if s.chance(4) {
		s.configure()
		s.habits = append(s.habits, (*stage).repoint)
	}
	if slices.Max(s.lengths) > 0 && s.chance(8) {
		s.leaveBacklog()
	}
	interludes := []move{nil, nil}
	if s.chance(4) {
		interludes = append(interludes, (*stage).editByHand, (*stage).editByHand)
	}
	if s.chance(10) {
		interludes = append(interludes, (*stage).loseLedger)
	}
	if s.inputs["drafts"] != "" && !s.chance(3) {
		s.writeDraft()
		s.habits = append(s.habits, onArticle((*stage).toggleDraft, nil))
	} else {
		s.write()
	}
	if s.has(ghost) && s.chance(3) {
		s.write() // Two make a backlog, which is not mailed.
	}
	for scene := range 2 + s.dice.IntN(3) {
		var tasks []func()
		for range 1 + s.dice.IntN(3) {
			delay := s.upTo(pick(s, time.Second, 5*time.Second, time.Minute, 3*time.Minute))
			tasks = append(tasks, func() {
				s.clock.Advance(delay)
				pick(s, s.ventures...)(s)
			})
		}
		if scene == 0 {
			tasks[0] = func() { s.start(s.publishJob()) }
		}
		s.clock.Parallel(tasks...)
		if s.judgeHolds(s.origin.state()); len(s.verdict) > 0 {
			return s.verdict
		}
		if interlude := pick(s, interludes...); interlude != nil {
			interlude(s)
		}
		untilMidnight := day - s.clock.Now().Sub(s.clock.Now().Truncate(day))
		s.clock.Advance(pick(s, 0, s.upTo(3*time.Minute), s.upTo(20*time.Minute), s.upTo(3*time.Hour), untilMidnight-s.upTo(time.Minute), day, 8*day))
	}
	if s.recover(); len(s.verdict) == 0 && s.chance(4) {
		s.drowse()
		s.recover()
	}
	return s.verdict
}

// furnish chooses the accounts, the settings, and how each platform behaves
// where that varies or is not known.
func (s *stage) furnish() {
	pool := s.Platforms
	if pool == nil {
		pool = platforms
	}
	for _, i := range s.dice.Perm(len(pool))[:min(len(pool), pick(s, 1, 1, 1, 1, 2, 2, 2, 2, 3, 5))] {
		s.connect(pool[i])
	}
	s.limit(pick(s, 0, 0, 1, 1, 2))
	if s.chance(4) {
		delete(s.inputs, "state-key")
	}
	if s.chance(3) {
		s.inputs["drafts"] = "upload"
	}
	if s.chance(3) {
		s.inputs["time-budget"] = pick(s, "1m", "4m")
	}
	s.origin.protected, s.sparse, s.illustrated = s.chance(6), s.chance(6), s.chance(6)
	s.lengths = pick(s, []int{0}, []int{80}, []int{80}, []int{80, 160}, []int{0, 80})
	s.world.Hashnode.Set(func(w *fakehashnode.Switches) { w.KeepDrafts = s.chance(2) })
	s.world.Mastodon.Set(func(w *fakemastodon.Switches) {
		w.Keys = pick(s, fakemastodon.KeysIgnored, fakemastodon.KeysIgnored, fakemastodon.KeysHonoured, fakemastodon.KeysRacy, fakemastodon.KeysBroken, fakemastodon.KeysReplayed)
	})
	s.world.Threads.Set(func(w *fakethreads.Switches) {
		w.Republish, w.RefreshRevokes = fakethreads.RepublishDuplicates, s.chance(2)
		w.StatusLag, w.ListingLag = pick(s, 0, s.upTo(maxLag), maxLag), pick(s, 0, s.upTo(maxLag), maxLag)
		w.Processing, w.NotFoundFor = pick(s, 0, 0, 10*time.Second), pick(s, 0, 0, 0, 40*time.Second)
	})
	if s.has(ghost) && s.chance(4) {
		delete(s.inputs, "ghost-newsletter")
	}
	if s.has(wordPress) {
		sandbox.StandIn[*fakewordpress.Server](s.world, wordPress).Set(func(w *fakewordpress.Switches) { w.PlainPermalinks = s.chance(3) })
	}
	if s.has(linkedIn) && s.chance(2) {
		sandbox.StandIn[*fakelinkedin.Server](s.world, linkedIn).Set(func(w *fakelinkedin.Switches) { w.Guard = fakelinkedin.Off })
	}
	s.say("setting", "daily-limit %d, drafts %q, time-budget %q, state-key %v, branch protected %v",
		s.dailyLimit, s.inputs["drafts"], s.inputs["time-budget"], s.inputs["state-key"] != "", s.origin.protected)
}

// favour returns some of the moves, a few of them twice. A history that keeps to
// a few sorts of move goes deeper into them than one that mixes them all.
func (s *stage) favour(moves []move) []move {
	favoured := []move{moves[0]}
	for range 2 + s.dice.IntN(4) {
		favoured = append(favoured, pick(s, moves...))
	}
	return favoured
}

// start runs a job on a machine that is chosen by chance.
func (s *stage) start(j job) {
	m := machine{fate: s.weather(), skew: pick(s, 0, -maxSkew, maxSkew, s.upTo(2*maxSkew)-maxSkew), vanishes: s.chance(3)}
	if s.chance(10) {
		m.cancel = s.upTo(pick(s, 5*time.Second, time.Minute))
	}
	if s.sparse && !j.checkout.partial && s.chance(2) {
		j.checkout, j.title = s.thin(j.checkout), j.title+", sparse"
	}
	s.clock.Advance(s.upTo(pick(s, 0, time.Second, 30*time.Second))) // The checkout ages in the queue.
	s.run(j, m)
}
