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

var cases = map[string]func(*table) error{"sizes": bySize, "loose": looseLedger, "images": withImages, "accounts": everyAccount}

// fewRuns is enough for a case that is mostly waiting, and so hardly varies.
const fewRuns = 3

// devtoOnly is the one platform that the rival tool posts to.
var devtoOnly = platform.List{devto.Profile}

// bySize measures blogs of three sizes.
func bySize(t *table) error {
	idle := map[int]time.Duration{}
	for _, articles := range []int{100, 1000, 10000} {
		log.Printf("%d articles", articles)
		err := withScene(articles, 0, devtoOnly, func(s *scene) (err error) {
			// A host packs its repositories, and then serves the deltas that it has.
			if _, err = s.repo.Git("repack", "-adq"); err == nil {
				idle[articles], err = t.compare(s, articles)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	t.notef("With nothing changed, 10000 articles take %.1f times as long as 1000.", ratio(idle[10000], idle[1000]))
	return nil
}

// looseLedger has the server work out the ledger's deltas for each fetch: git
// leaves an import of fewer than 100 objects unpacked.
func looseLedger(t *table) error {
	const articles = 1000
	log.Printf("%d articles, with the ledger unpacked", articles)
	return withScene(articles, 0, devtoOnly, func(s *scene) error {
		_, err := t.compare(s, articles)
		return err
	})
}

// compare runs both tools with nothing changed, and then with one new article.
func (t *table) compare(s *scene, articles int) (idle time.Duration, err error) {
	other, err := s.addRival(articles)
	if err != nil {
		return 0, err
	}
	m, err := t.race(t.runs,
		contender{fmt.Sprintf("%d, nothing changed", articles), func() (sample, error) { return s.step(t.program, 0) }},
		contender{"devto-cli", func() (sample, error) { return other.push(0) }},
	)
	if err != nil {
		return 0, err
	}
	_, err = t.race(min(t.runs, fewRuns),
		contender{fmt.Sprintf("%d, one new", articles), func() (sample, error) { return s.publishNew(t.program) }},
		contender{"devto-cli", other.pushNew},
	)
	if err != nil {
		return 0, err
	}
	push, err := s.claimPush()
	t.notef("%d articles: with nothing changed, %.1f times as fast as devto-cli in %d%% of its memory. A claim pushes %d bytes.",
		articles, ratio(m[1].Wall, m[0].Wall), 100*m[0].PeakKiB/m[1].PeakKiB, push)
	return m[0].Wall, err
}

// withImages shows whether write-back downloads a repository's images.
func withImages(t *table) error {
	for _, megabytes := range []int{0, 300} {
		log.Printf("One new article among 100, beside %d MB of images", megabytes)
		err := withScene(100, megabytes, devtoOnly, func(s *scene) error {
			_, err := t.race(min(t.runs, fewRuns), contender{fmt.Sprintf("%d MB of images", megabytes), func() (sample, error) { return s.publishNew(t.program) }})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

const latency = 200 * time.Millisecond

// everyAccount sends one article to slow platforms, to each alone and then to all.
func everyAccount(t *table) error {
	for _, slowGit := range []bool{false, true} {
		var slowest, sum time.Duration
		for _, profile := range all.Profiles {
			alone, err := t.slowly(profile.Name+" alone", slowGit, profile)
			if err != nil {
				return err
			}
			slowest, sum = max(slowest, alone), sum+alone
		}
		together, err := t.slowly("All together", slowGit, all.Profiles...)
		if err != nil {
			return err
		}
		t.notef("%s: %.2f times the slowest alone, and %.2f of the sum.", withGit("All together", slowGit), ratio(together, slowest), ratio(together, sum))
	}
	return nil
}

func withGit(name string, slow bool) string {
	if slow {
		return name + ", git slow too"
	}
	return name
}

func (t *table) slowly(name string, slowGit bool, accounts ...*platform.Profile) (took time.Duration, err error) {
	name = withGit(name, slowGit)
	log.Print(name)
	err = withScene(100, 0, accounts, func(s *scene) error {
		s.world.Hook(func(sandbox.Request) sandbox.Fault { return sandbox.Pass().Slow(latency) })
		if slowGit {
			s.git.Hook(func(gittest.Request) gittest.Fault { time.Sleep(latency); return gittest.Pass() })
		}
		m, err := t.race(min(t.runs, fewRuns), contender{name, func() (sample, error) { return s.publishNew(t.program) }})
		if err == nil {
			took = m[0].Wall
		}
		return err
	})
	return took, err
}
