//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/devto"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
	"github.com/org/omni-publish/pkg/internal/wording/gfm"
)

var cases = map[string]func(*table){
	"pushes": pushes, "thousand": thousand, "sizes": bySize, "images": withImages, "accounts": everyAccount, "growth": growth,
}

// fewRuns is enough for a case that is mostly waiting, and so hardly varies.
const fewRuns = 3

// devtoOnly is the one platform that the rival tool posts to.
var devtoOnly = platform.List{devto.Profile}

// bySize measures a small blog and a very large one.
func bySize(t *table) {
	t.compare(100, true)
	t.compare(10000, true)
}

// thousand measures the usual large blog.
func thousand(t *table) {
	t.compare(1000, true)
	t.compare(1000, false)
}

// compare runs both tools with nothing changed, and then with one new article. A host packs its
// repositories in time, and then serves the deltas that it has; until then it works them out for each fetch.
func (t *table) compare(articles int, packed bool) {
	name := strconv.Itoa(articles)
	if !packed {
		name += " unpacked"
	}
	log.Print(name)
	onScene(articles-1, 0, devtoOnly, func(s *scene) {
		if s.publishForGood(t.program); packed {
			must(s.repo.Git("repack", "-adq"))
		}
		other := s.addRival(articles)
		idle := t.race(t.runs,
			contender{name + ", nothing changed", func() sample { return s.step(t.program, 0) }},
			contender{"devto-cli", func() sample { return other.push(0) }},
		)
		fresh := t.race(min(t.runs, fewRuns),
			contender{name + ", one new", func() sample { return s.publishNew(t.program) }},
			contender{"devto-cli", other.pushNew},
		)
		t.notef("%s: with nothing changed, %.1f times as fast as devto-cli in %.2f of its memory. One new article takes %.2f times its time. A claim pushes %d bytes.",
			name, ratio(idle[1].Wall, idle[0].Wall), float64(idle[0].PeakKiB)/float64(idle[1].PeakKiB), ratio(fresh[0].Wall, fresh[1].Wall), must(s.claimPush()))
	})
}

// raceNew returns the program's time for one new article.
func (t *table) raceNew(s *scene, name string) time.Duration {
	return t.race(min(t.runs, fewRuns), contender{name, func() sample { return s.publishNew(t.program) }})[0].Wall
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
		for _, profile := range fiveAccounts {
			alone := t.slowly(profile.Name+" alone"+git.remark, git.latency, profile)
			slowest, sum = max(slowest, alone), sum+alone
		}
		name := "All together" + git.remark
		together := t.slowly(name, git.latency, fiveAccounts...)
		t.notef("%s: %.2f times the slowest alone, and %.2f of the sum.", name, ratio(together, slowest), ratio(together, sum))
	}
}

func (t *table) slowly(name string, gitLatency time.Duration, accounts ...*platform.Profile) (took time.Duration) {
	log.Print(name)
	onScene(100, 0, accounts, func(s *scene) {
		s.slowDown(latency, gitLatency)
		took = t.raceNew(s, name)
	})
	return took
}

// A table is one case's results.
type table struct {
	program string
	runs    int

	rows, notes []string
}

// A contender is one row, and how to take a sample for it.
type contender struct {
	name string
	run  func() sample
}

// race runs the contenders in turns, so that all meet the same load, adds their
// rows and returns their medians. The first round only warms the caches.
func (t *table) race(runs int, contenders ...contender) []sample {
	samples := make([][]sample, len(contenders))
	for range runs + 1 {
		for i, c := range contenders {
			if err := try(func() { samples[i] = append(samples[i], c.run()) }); err != nil {
				failf("%s: %w", c.name, err)
			}
		}
	}
	medians := make([]sample, len(contenders))
	for i, c := range contenders {
		medians[i] = t.add(c.name, samples[i][1:])
	}
	return medians
}

// add reports the run of median time, with the median CPU time and memory.
func (t *table) add(name string, samples []sample) sample {
	cpu := median(samples, func(m sample) int64 { return int64(m.CPU) }).CPU
	peak := median(samples, func(m sample) int64 { return m.PeakKiB }).PeakKiB
	m := median(samples, func(m sample) int64 { return int64(m.Wall) })
	m.CPU, m.PeakKiB = cpu, peak
	t.rows = append(t.rows, gfm.Row(name,
		fmt.Sprintf("%d ms (%d to %d)", m.Wall.Milliseconds(), samples[0].Wall.Milliseconds(), samples[len(samples)-1].Wall.Milliseconds()),
		fmt.Sprintf("%d ms", m.CPU.Milliseconds()), fmt.Sprintf("%d MiB", m.PeakKiB>>10),
		strconv.Itoa(m.platform), strconv.Itoa(m.github), fmt.Sprintf("%d (%d)", m.git.Requests, m.git.Pushes),
		fmt.Sprintf("%d / %d kB", m.git.BytesOut/1000, m.git.BytesIn/1000),
	))
	return m
}

// median leaves the samples sorted by the key.
func median(samples []sample, key func(sample) int64) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(key(a), key(b)) })
	return samples[len(samples)/2]
}

func (t *table) notef(format string, args ...any) {
	t.notes = append(t.notes, "- "+fmt.Sprintf(format, args...)+"\n")
}

func (t *table) String() string {
	header := gfm.Header("Run", "Time (range)", "CPU", "Peak memory", "Platform requests", "GitHub API", "Git (pushes)", "Git down / up")
	return header + strings.Join(t.rows, "") + "\n" + strings.Join(t.notes, "")
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

const (
	rivalName    = "@sinedied/devto-cli"
	rivalVersion = "1.4.0"
	rivalUser    = "rival"
)

// installRival returns the tool's script, in a copy that takes dev.to's address
// from the environment.
func installRival() (script string) {
	prefix := filepath.Join(must(os.UserCacheDir()), "omni-publish", "devto-cli-"+rivalVersion)
	home := filepath.Join(prefix, "node_modules", rivalName)
	api := filepath.Join(home, "lib", "api.js")
	if _, err := os.Stat(api); err != nil {
		npm := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", rivalName+"@"+rivalVersion)
		if output, err := npm.CombinedOutput(); err != nil {
			failf("npm install: %w\n%s", err, output)
		}
	}
	const redirected = "process.env.STAND_IN_API"
	source := bytes.ReplaceAll(must(os.ReadFile(api)), []byte("'https://dev.to/api'"), []byte(redirected))
	if !bytes.Contains(source, []byte(redirected)) {
		failf("%s cannot be pointed at the stand-in; delete %s and run again", api, prefix)
	}
	check(os.WriteFile(api, source, 0o644))
	return filepath.Join(home, "bin", "devto.js")
}

// A rival is that tool, with the scene's articles in a folder and a dev.to
// account of its own, both as it would have left them.
type rival struct {
	*scene
	script, folder, key string
}

func (s *scene) addRival(articles int) rival {
	r := rival{scene: s, script: installRival(), folder: filepath.Join(s.dir, "rival"), key: s.world.DevTo.AddUser(rivalUser)}
	check(os.MkdirAll(filepath.Join(r.folder, "content", "posts"), 0o755))
	for i := range articles {
		a := oldArticle(i)
		p := s.world.DevTo.Seed(sandbox.Post{Owner: rivalUser, Title: a.title(), Body: a.text(""), Tags: []string{"go", "testing"}, Public: true})
		a.write(r.folder, "id: "+p.ID+"\n")
	}
	return r
}

// push measures a run that is to make that many posts, and to edit none.
func (r rival) push(posts int) sample {
	env := []string{"PATH=" + os.Getenv("PATH"), "STAND_IN_API=" + r.world.URL(sandbox.DevTo) + "/api"}
	before := r.world.Count(sandbox.DevTo, sandbox.Writes)
	m := r.measure(posts, r.folder, env, "node", r.script,
		"push", "content/posts/*.md", "--token", r.key, "--repo", fakegithub.Repo, "--branch", "main", "--skip-check-images")
	if writes := r.world.Count(sandbox.DevTo, sandbox.Writes) - before; writes != posts {
		failf("%s made %d writes for %d posts", rivalName, writes, posts)
	}
	return m
}

func (r rival) pushNew() sample {
	a := r.nextArticle()
	defer r.deletePosts(a)
	file := a.write(r.folder, "")
	defer os.Remove(file)
	return r.push(1)
}
