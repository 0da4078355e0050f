//go:build linux

package main

import (
	"fmt"
	"log"
	"time"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

var cases = map[string]func(*table){"sizes": bySize, "loose": looseLedger, "images": withImages, "accounts": everyAccount}

// fewRuns is enough for a case that is mostly waiting, and so hardly varies.
const fewRuns = 3

// devtoOnly is the one platform that the rival tool posts to.
var devtoOnly = platform.List{devto.Profile}

// bySize measures blogs of three sizes.
func bySize(t *table) {
	idle := map[int]time.Duration{}
	for _, articles := range []int{100, 1000, 10000} {
		log.Printf("%d articles", articles)
		onScene(articles, 0, devtoOnly, func(s *scene) {
			// A host packs its repositories, and then serves the deltas that it has.
			must(s.repo.Git("repack", "-adq"))
			idle[articles] = t.compare(s, articles)
		})
	}
	t.notef("With nothing changed, 10000 articles take %.1f times as long as 1000.", ratio(idle[10000], idle[1000]))
}

// looseLedger has the server work out the ledger's deltas for each fetch: git
// leaves an import of fewer than 100 objects unpacked.
func looseLedger(t *table) {
	const articles = 1000
	log.Printf("%d articles, with the ledger unpacked", articles)
	onScene(articles, 0, devtoOnly, func(s *scene) { t.compare(s, articles) })
}

// compare runs both tools with nothing changed, and then with one new article.
func (t *table) compare(s *scene, articles int) (idle time.Duration) {
	other := s.addRival(articles)
	m := t.race(t.runs,
		contender{fmt.Sprintf("%d, nothing changed", articles), func() sample { return s.step(t.program, 0) }},
		contender{"devto-cli", func() sample { return other.push(0) }},
	)
	t.raceNew(s, fmt.Sprintf("%d, one new", articles), contender{"devto-cli", other.pushNew})
	t.notef("%d articles: with nothing changed, %.1f times as fast as devto-cli in %d%% of its memory. A claim pushes %d bytes.",
		articles, ratio(m[1].Wall, m[0].Wall), 100*m[0].PeakKiB/m[1].PeakKiB, must(s.claimPush()))
	return m[0].Wall
}

// raceNew returns the program's time for one new article, taking turns with any others.
func (t *table) raceNew(s *scene, name string, others ...contender) time.Duration {
	ours := contender{name, func() sample { return s.publishNew(t.program) }}
	return t.race(min(t.runs, fewRuns), append([]contender{ours}, others...)...)[0].Wall
}

// withImages shows whether write-back downloads a repository's images.
func withImages(t *table) {
	for _, megabytes := range []int{0, 300} {
		log.Printf("One new article among 100, beside %d MB of images", megabytes)
		onScene(100, megabytes, devtoOnly, func(s *scene) { t.raceNew(s, fmt.Sprintf("%d MB of images", megabytes)) })
	}
}

const latency = 200 * time.Millisecond

// everyAccount sends one article to slow platforms, to each alone and then to all.
func everyAccount(t *table) {
	for _, git := range []struct {
		remark  string
		latency time.Duration
	}{{"", 0}, {", git slow too", latency}} {
		var slowest, sum time.Duration
		for _, profile := range all.Profiles {
			alone := t.slowly(profile.Name+" alone"+git.remark, git.latency, profile)
			slowest, sum = max(slowest, alone), sum+alone
		}
		name := "All together" + git.remark
		together := t.slowly(name, git.latency, all.Profiles...)
		t.notef("%s: %.2f times the slowest alone, and %.2f of the sum.", name, ratio(together, slowest), ratio(together, sum))
	}
}

func (t *table) slowly(name string, gitLatency time.Duration, accounts ...*platform.Profile) (took time.Duration) {
	log.Print(name)
	onScene(100, 0, accounts, func(s *scene) {
		s.world.Hook(func(sandbox.Request) sandbox.Fault { return sandbox.Pass().Slow(latency) })
		s.git.Hook(func(gittest.Request) gittest.Fault { time.Sleep(gitLatency); return gittest.Pass() })
		took = t.raceNew(s, name)
	})
	return took
}
