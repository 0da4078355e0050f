//go:build linux

package main

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/loopback"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/gitremote"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakedevto"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

const (
	branch   = "refs/heads/main"
	stateRef = "refs/omni-publish/state"
)

// A scene is a blog whose articles are all published and written back: its
// repository, a checkout, and the services.
type scene struct {
	dir      string
	accounts platform.List
	inputs   map[string]string
	clock    worldClock
	world    *sandbox.World
	git      *gittest.Server
	repo     *gittest.Repo
	// tips are where the refs stand between runs.
	tips map[string]string
	// written counts the articles, new ones included.
	written int
}

// worldClock is the real one, except while the blog's past is played.
type worldClock struct {
	clock.Real
	past atomic.Pointer[clock.Virtual]
}

func (c *worldClock) Now() time.Time {
	if past := c.past.Load(); past != nil {
		return past.Now()
	}
	return time.Now()
}

// onScene runs use on a blog of that many articles and megabytes of images.
func onScene(articles, megabytes int, accounts platform.List, use func(*scene)) {
	s := &scene{dir: must(os.MkdirTemp("", "omni-publish-scene")), accounts: accounts, written: articles}
	defer os.RemoveAll(s.dir)
	s.world = sandbox.New(&s.clock)
	defer loopback.Serve(s.world)()
	// Runs follow each other closely. Within one, a client keeps its own pace.
	s.world.DevTo.Set(func(sw *fakedevto.Switches) { sw.NoRateLimits = true })
	s.inputs = s.settings()

	s.git = must(gittest.Start())
	defer s.git.Close()
	s.git.Accept(fakegithub.Token, true)
	s.repo = must(s.git.Create(fakegithub.Repo))
	s.playPast(articles, megabytes)
	s.checkOut()
	use(s)
}

func (s *scene) workspace() string { return filepath.Join(s.dir, "workspace") }

func (s *scene) settings() map[string]string {
	inputs := map[string]string{"github-token": fakegithub.Token, "since": "all", "daily-limit": "0"}
	for _, profile := range s.accounts {
		if profile.Companion != nil {
			inputs[profile.Name] = "true"
			continue
		}
		standIn := s.world.Platform(sandbox.Service(profile.Name))
		inputs[profile.Name+"-"+profile.Secret.Name] = standIn.Secret("")
		for field, value := range standIn.Fields("") {
			inputs[profile.Name+"-"+field] = value
		}
	}
	return inputs
}

// step measures one step of the Action, which is to make that many posts. It
// gets what a runner gives it on a push, with fresh files to write.
func (s *scene) step(program string, posts int) sample {
	files := must(os.MkdirTemp(s.dir, "step"))
	env := []string{
		"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=push", "GITHUB_REF=" + branch, "GITHUB_SHA=" + s.repo.Tip(branch),
		"GITHUB_REPOSITORY=" + fakegithub.Repo, "GITHUB_SERVER_URL=" + s.git.URL, "GITHUB_API_URL=" + s.world.URL(sandbox.GitHub),
		"GITHUB_WORKSPACE=" + s.workspace(), "GITHUB_STATE=" + files + "/state", "GITHUB_OUTPUT=" + files + "/outputs",
		"GITHUB_STEP_SUMMARY=" + files + "/summary.md",
	}
	for name, value := range s.inputs {
		env = append(env, "INPUT_"+strings.ToUpper(name)+"="+value)
	}
	return s.measure(posts, s.workspace(), env, program)
}

// withNewArticle pushes an article for the length of run, and then puts the
// repository and the platforms back as they were.
func (s *scene) withNewArticle(run func() error) error {
	a := s.nextArticle()
	must(s.repo.Commit("main", map[string]string{a.path(): a.text("")}))
	file := a.write(s.workspace(), "")
	defer s.resetRefs()
	defer s.deletePosts(a)
	return errors.Join(run(), os.Remove(file))
}

// publishForGood adds the blog's last article as its author would, so that the program itself has had the last word.
func (s *scene) publishForGood(program string) {
	a := s.nextArticle()
	s.push(map[string]string{a.path(): a.text("")})
	s.step(program, len(s.accounts))
	s.checkOut()
	for ref := range s.tips {
		s.tips[ref] = s.repo.Tip(ref)
	}
}

func (s *scene) checkOut() {
	check(os.RemoveAll(s.workspace()))
	check(s.repo.Checkout(s.workspace(), "main"))
}

func (s *scene) resetRefs() {
	for ref, commit := range s.tips {
		must(s.repo.Git("update-ref", ref, commit))
	}
}

func (s *scene) nextArticle() article {
	s.written++
	return article{s.written, time.Now().UTC().Add(-time.Minute)}
}

func (s *scene) deletePosts(a article) {
	for _, profile := range s.accounts {
		standIn := s.world.Platform(sandbox.Service(profile.Name))
		for _, p := range standIn.Posts() {
			if p.Title == a.title() || strings.Contains(p.Body, a.title()) {
				standIn.Delete(p.ID)
			}
		}
	}
}

// publishNew measures the run that a new article starts.
func (s *scene) publishNew(program string) (m sample) {
	check(s.withNewArticle(func() error {
		before := s.repo.Tip(branch)
		m = s.step(program, len(s.accounts))
		// Only an article's copies are noted in its file.
		if slices.ContainsFunc(s.accounts, (*platform.Profile).TakesArticles) && s.repo.Tip(branch) == before {
			return errors.New("the run wrote no URL back")
		}
		return nil
	}))
	return m
}

const articleSize = 7000

var vocabulary = strings.Fields(`a retry is safe only when the request cannot take effect twice so we write down what
	is about to happen before it does and look for evidence afterwards while clocks drift queues fill caches expire
	servers answer late or never and the reader still expects one post — no more no less at the café`)

// An article is the same text for the same number, and like no other's.
type article struct {
	number int
	date   time.Time
}

// oldArticle was written too long ago to be announced.
func oldArticle(number int) article {
	return article{number, time.Date(2020, 1, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(number) * time.Hour)}
}

func (a article) path() string  { return fmt.Sprintf("content/posts/notes-%05d.md", a.number) }
func (a article) title() string { return fmt.Sprintf("Notes on retries, part %d", a.number) }

// text returns the file, with any further lines in its front matter.
func (a article) text(keys string) string {
	random := rand.New(rand.NewPCG(uint64(a.number), 0))
	words := func(n int) string {
		chosen := make([]string, n)
		for i := range chosen {
			chosen[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		return strings.Join(chosen, " ")
	}
	var b strings.Builder
	fmt.Fprintf(&b, "---\ntitle: %q\ndescription: On %s.\ntags: go, testing\npublished: true\ndate: %s\n%s---\n",
		a.title(), words(12), a.date.Format(time.RFC3339), keys)
	for b.Len() < articleSize-400 {
		fmt.Fprintf(&b, "\n## On %s\n\nSo %s **%s** and [%s](https://example.com/%d) %s.\n\n- %s\n- %s\n\n```go\nlog.Print(%q)\n```\n\nThen %s.\n",
			words(3), words(40), words(2), words(2), random.IntN(1000), words(20), words(6), words(6), words(4), words(30))
	}
	return b.String()
}

// write puts the article in the blog at dir, and returns its file.
func (a article) write(dir, keys string) string {
	file := filepath.Join(dir, a.path())
	check(os.WriteFile(file, []byte(a.text(keys)), 0o644))
	return file
}

// blog returns a Hugo site's files.
func blog(articles int) map[string]string {
	files := map[string]string{"hugo.toml": "baseURL = 'http://blog.test/'\n"}
	for i := range articles {
		files[oldArticle(i).path()] = oldArticle(i).text("")
	}
	return files
}

// images returns files that, like photographs, do not compress.
func images(megabytes int) map[string]string {
	files, noise, image := map[string]string{}, rand.NewChaCha8([32]byte{}), make([]byte, 1e6)
	for i := range megabytes {
		_, _ = noise.Read(image) // It never fails.
		files[fmt.Sprintf("static/images/photo-%03d.jpg", i)] = string(image)
	}
	return files
}

// backlogTime is enough for 10,000 articles at dev.to's pace.
const backlogTime = 12 * time.Hour

// playPast has the real publish send the whole blog, on a virtual clock and with
// git in memory, and commits the ledger and the files that it leaves.
func (s *scene) playPast(articles, megabytes int) {
	files, contents, memory := fstest.MapFS{}, map[string][]byte{}, store.NewMemory()
	for path, text := range blog(articles) {
		contents[path] = []byte(text)
		files[path] = &fstest.MapFile{Data: contents[path]}
	}
	memory.Push(branch, contents)
	past := clock.NewVirtual(time.Now().Add(-backlogTime))
	s.clock.past.Store(past)
	defer s.clock.past.Store(nil)
	check(s.publishInProcess(files, memory, past))

	tree := filesOn(memory, branch)
	maps.Copy(tree, images(megabytes))
	s.tips = map[string]string{
		stateRef: must(s.repo.Commit("ledger", filesOn(memory, stateRef))),
		branch:   must(s.repo.Commit("main", tree)),
	}
	s.resetRefs()
	must(s.repo.Git("update-ref", "-d", "refs/heads/ledger"))
}

func filesOn(memory *store.Memory, ref string) map[string]string {
	tree := must(memory.Read(context.Background(), ref))
	blobs := must(memory.Blobs(context.Background(), slices.Collect(maps.Values(tree.Files))))
	files := map[string]string{}
	for path, id := range tree.Files {
		files[path] = string(blobs[id])
	}
	return files
}

// publishInProcess is the program's publish, with nothing to wait for.
func (s *scene) publishInProcess(files fs.FS, repository store.Store, c *clock.Virtual) error {
	var log bytes.Buffer
	settings := must(config.Load(config.Sources{Platforms: all.Profiles, Given: s.inputs, Getenv: func(string) string { return "" }, Files: files}))
	settings.TimeBudget, settings.FailOn = backlogTime, config.FailOnAny
	a := &app.App{
		Config: settings, Runner: runner.New(nil, &log), Files: files, Store: repository, Clock: c, Rand: cryptorand.Reader,
		Transport: s.world.Transport(), Job: runner.Job{Ref: branch, Repository: fakegithub.Repo},
	}
	a.Forge = must(forge.New(forge.Options{
		APIURL: s.world.URL(sandbox.GitHub), Token: fakegithub.Token, Repository: fakegithub.Repo, HTTP: a.HTTP(), Scrubber: a.Runner.Scrubber,
	}))
	if !a.Publish(context.Background()) {
		return fmt.Errorf("publishing failed:\n%s", &log)
	}
	return nil
}

func (s *scene) remote() (*gitremote.Remote, error) {
	return gitremote.New(s.repo.URL, fakegithub.Token, http.DefaultTransport, time.Minute)
}

// editLedger makes one update, and returns the bytes that its push sent.
func (s *scene) editLedger(apply func(*ledger.Tx)) (int64, error) {
	remote := must(s.remote())
	defer remote.Close()
	l := must(ledger.Open(context.Background(), remote, stateRef, clock.Real{}, cryptorand.Reader))
	seen, err := s.watch(func() error { return l.Update(context.Background(), "claim", apply) })
	return seen.git.BytesIn, err
}

// claimPush claims the first article's job, whose page of the ledger is full, and
// returns the size of the push. The job stays claimed.
func (s *scene) claimPush() (int64, error) {
	return s.editLedger(func(tx *ledger.Tx) {
		job, now := slices.Collect(tx.JobsOn(string(sandbox.DevTo)))[0], time.Now().UTC()
		job.Take(now, ledger.Claim{Operation: job.Operation(), ID: ledger.NewID(cryptorand.Reader), Fingerprint: job.Want().Fingerprint, Began: now, Deadline: now, Settles: now}, ledger.Item{})
		tx.PutJob(job)
	})
}
