package simulation

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/sandbox"
)

var (
	histories = flag.Uint64("histories", 50, "how many histories to play")
	firstSeed = flag.Uint64("from", 1, "the first history's seed")
	replay    = flag.Uint64("seed", 0, "play this history alone, and print it")
	among     = flag.String("platforms", "", "the platforms to choose accounts from, with commas between; by default all")
)

// A history makes much garbage and keeps little.
func TestMain(m *testing.M) {
	debug.SetGCPercent(800)
	m.Run()
}

func journalOf(seed uint64, pool []sandbox.Service) (string, Verdict) {
	var journal strings.Builder
	verdict := Play(seed, Options{Platforms: pool, Journal: &journal})
	return journal.String(), verdict
}

func TestHistories(t *testing.T) {
	var pool []sandbox.Service
	for name := range strings.FieldsFuncSeq(*among, func(r rune) bool { return r == ',' }) {
		if pool = append(pool, sandbox.Service(name)); !slices.Contains(platforms, sandbox.Service(name)) {
			t.Fatalf("%s is not one of %v", name, platforms)
		}
	}
	if *replay != 0 {
		journal, verdict := journalOf(*replay, pool)
		fmt.Print(journal)
		if len(verdict) > 0 {
			t.Error(verdict)
		}
		return
	}
	var started, failed atomic.Uint64
	var players sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for n := started.Add(1); n <= *histories; n = started.Add(1) {
				seed := *firstSeed + n - 1
				if verdict := Play(seed, Options{Platforms: pool}); len(verdict) > 0 {
					if failed.Add(1) == 1 {
						journal, _ := journalOf(seed, pool)
						t.Logf("the history of seed %d:\n%s", seed, journal)
					}
					t.Errorf("-seed %d: %s: %s", seed, verdict[0].Offence, verdict[0].Evidence)
				}
			}
		})
	}
	players.Wait()
	t.Logf("%d histories from seed %d, of which %d broke a promise", *histories, *firstSeed, failed.Load())
}

var firstFive, lastSeven = platforms[:5], platforms[5:]

// These seeds once broke a promise. A change to what a seed chooses gives them other
// histories, so each fault also has a scene or a transcript of its own.
func TestPinnedSeeds(t *testing.T) {
	t.Parallel()
	play := func(pool []sandbox.Service, seeds ...uint64) {
		for _, seed := range seeds {
			if journal, verdict := journalOf(seed, pool); len(verdict) > 0 {
				t.Errorf("seed %d among %v: %v\n%s", seed, pool, verdict, journal)
			}
		}
	}
	play(firstFive, 21, 537, 698, 773, 966, 1134, 1718, 2123, 3438, 4544, 4722, 4728, 4871, 5057, 5141, 5209, 6060, 6355, 7326, 8681, 9477, 9834, 10396, 10624, 10694, 11893, 12650, 13249, 16580, 23404, 28313, 34131, 34973, 40033, 44382, 48475, 49645, 55319, 55468, 80050, 90656, 91374, 108732, 195389, 390698, 401827, 425125, 715012, 772902)
	play(lastSeven, 1934, 4583, 4611, 5757, 22929)
	play(nil, 23, 1782, 3860, 7614, 21290, 44801, 47015, 60687, 65506, 71935, 75060, 109569, 122572, 125157, 167489, 181640, 185338, 195736, 196873, 197349)
}

func TestASeedReplaysExactly(t *testing.T) {
	t.Parallel()
	journals := map[string]bool{}
	for seed := range uint64(10) {
		first, _ := journalOf(seed, nil)
		second, _ := journalOf(seed, nil)
		if diff := cmp.Diff(first, second); diff != "" {
			t.Fatalf("seed %d went two ways:\n%s", seed, diff)
		}
		if journals[first] {
			t.Errorf("seed %d repeats another's history", seed)
		}
		journals[first] = true
	}
}
