// Package simulation tests the promise that nothing is posted twice. It plays
// histories of the real program among the sandbox's stand-ins, on a virtual
// clock, and judges each by what the stand-ins hold.
//
// A history has an author who edits a blog, runs that meet mishaps, and an
// operator who answers the watchdog truthfully. One task runs at a time and all
// chance comes from one seed, so a history can be played again exactly.
package simulation

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/dev/standins"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

const (
	day      = 24 * time.Hour
	stateKey = "c2ltdWxhdGlvbnNpbXVsYXRpb25zaW11bGF0aW9uISE="
)

var opening = time.Date(2030, time.March, 4, 9, 0, 0, 0, time.UTC)

// Options change how a history is played.
type Options struct {
	// Platforms, if set, are those from which the seed chooses accounts.
	Platforms []sandbox.Service
	// Journal, if set, is told everything that happens.
	Journal io.Writer
	// Tamper, if set, may replace parts of each process before it starts.
	Tamper func(*app.App)
}

// A stage is everything that outlasts a process.
type stage struct {
	Options
	clock  *clock.Virtual
	random *rand.ChaCha8
	dice   *rand.Rand
	world  *sandbox.World
	origin *origin

	accounts   []account
	dailyLimit int
	// inputs are the workflow's, secrets included. A job has them as they were at its start.
	inputs map[string]string

	// ventures and habits are the acts and the changes that this history favours.
	ventures, habits []move

	// folder has the articles, each of one of the lengths. configured reports that the config file names it.
	folder                  string
	lengths                 []int
	configured, illustrated bool
	// sparse reports that some jobs check out only a part.
	sparse bool
	// talkative reports that the author words announcements, and retracts.
	talkative bool

	works []*work
	// note is a work of the backlog that began outside the folder.
	note *work
	// serial numbers texts, file names and comments, in the order of their making.
	serial int
	// jobs are those that have started, any of which can be run again.
	jobs []job

	// superseded are the sightings that were posted again through no fault of the program.
	sightings, superseded []*sighting
	// removals counts those that have been judged.
	removals map[sandbox.Service]int
	// mails counts them for each post that has been public, by its id.
	mails map[string]int
	// rivals counts the publications that another tool has made while a run may have been making one.
	rivals int

	// dispatches are in the order of their leaving. orders are those not yet spent.
	dispatches []*dispatch
	orders     []*order
	// mute are the lives of the processes that died, or failed to reach git.
	mute []span
	// replaced is when each secret last was.
	replaced map[sandbox.Service]time.Time

	verdict Verdict
}

func newStage(seed uint64, o Options) *stage {
	var key [32]byte
	binary.BigEndian.PutUint64(key[:], seed)
	s := &stage{Options: o, clock: clock.NewVirtual(opening), random: rand.NewChaCha8(key), folder: "posts", lengths: []int{0}}
	s.removals, s.mails, s.replaced = map[sandbox.Service]int{}, map[string]int{}, map[sandbox.Service]time.Time{}
	s.dice, s.world, s.origin = rand.New(s.random), standins.New(s.clock), newOrigin(s)
	s.inputs = map[string]string{
		"articles": "posts/*.md", "site-url": s.world.URL(sandbox.Site), "permalink": "/:slug/", "since": "all",
		"queue-file": queueFile, "github-token": fakegithub.Token, "state-key": stateKey,
	}
	s.limit(0)
	return s
}

func (s *stage) limit(posts int) { s.dailyLimit, s.inputs["daily-limit"] = posts, fmt.Sprint(posts) }

func (s *stage) next() int {
	s.serial++
	return s.serial
}

// say writes a line of the journal.
func (s *stage) say(who, format string, args ...any) {
	if s.Journal != nil {
		fmt.Fprintf(s.Journal, "%s  %-8s %s\n", s.clock.Now().Format("Jan 02 15:04:05.000"), who, fmt.Sprintf(format, args...))
	}
}

// chance reports true once in n times.
func (s *stage) chance(n int) bool { return s.dice.IntN(n) == 0 }

// upTo returns a whole number of milliseconds, from zero to d.
func (s *stage) upTo(d time.Duration) time.Duration {
	return time.Duration(s.dice.Int64N(d.Milliseconds()+1)) * time.Millisecond
}

func pick[T any](s *stage, from ...T) T { return from[s.dice.IntN(len(from))] }

// must is for steps that only a mistake in this package can make fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic("simulation: " + err.Error())
	}
	return value
}

// configs remembers the settings that have been loaded, since most runs of most histories have the same.
var configs sync.Map

func loadConfig(inputs map[string]string, files fs.FS) (*config.Config, error) {
	load := func() (*config.Config, error) {
		return config.Load(config.Sources{Platforms: all.Profiles, Given: inputs, Getenv: func(string) string { return "" }, Files: files})
	}
	_, err := fs.Stat(files, configFile)
	if !errors.Is(err, fs.ErrNotExist) || inputs["text"] != "" {
		return load()
	}
	key := ""
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		key += name + "=" + inputs[name] + "\n"
	}
	known, ok := configs.Load(key)
	if !ok {
		known, _ = configs.LoadOrStore(key, must(load()))
	}
	own := *known.(*config.Config)
	own.Accounts = slices.Clone(own.Accounts)
	return &own, nil
}
