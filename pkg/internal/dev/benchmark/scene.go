//go:build linux

package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/loopback"
	"github.com/org/omni-publish/pkg/internal/platform"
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

// withScene runs use on a blog of that many articles and megabytes of images.
func withScene(articles, megabytes int, accounts platform.List, use func(*scene) error) (err error) {
	s := &scene{accounts: accounts, written: articles}
	if s.dir, err = os.MkdirTemp("", "omni-publish-scene"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	s.world = sandbox.New(&s.clock)
	defer loopback.Serve(s.world)()
	// Runs follow each other closely. Within one, a client keeps its own pace.
	s.world.DevTo.Set(func(sw *fakedevto.Switches) { sw.NoRateLimits = true })
	s.inputs = s.settings()

	if s.git, err = gittest.Start(); err != nil {
		return err
	}
	defer s.git.Close()
	s.git.Accept(fakegithub.Token, true)
	if s.repo, err = s.git.Create(fakegithub.Repo); err != nil {
		return err
	}
	if err := s.playPast(articles, megabytes); err != nil {
		return err
	}
	s.tips = map[string]string{branch: s.repo.Tip(branch), stateRef: s.repo.Tip(stateRef)}
	if err := s.repo.Checkout(s.workspace(), "main"); err != nil {
		return err
	}
	return use(s)
}

func (s *scene) workspace() string { return filepath.Join(s.dir, "workspace") }

func (s *scene) settings() map[string]string {
	inputs := map[string]string{"github-token": fakegithub.Token, "since": "all", "daily-limit": "0"}
	for _, profile := range s.accounts {
		standIn := s.world.Platform(sandbox.Service(profile.Name))
		inputs[profile.Name+"-"+profile.Secret.Name] = standIn.Secret("")
		for field, value := range standIn.Fields("") {
			inputs[profile.Name+"-"+field] = value
		}
	}
	return inputs
}

// environment is what a runner gives the Action on a push, with fresh files for
// it to write.
func (s *scene) environment() ([]string, error) {
	files, err := os.MkdirTemp(s.dir, "step")
	env := []string{
		"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=push", "GITHUB_REF=" + branch, "GITHUB_SHA=" + s.repo.Tip(branch),
		"GITHUB_REPOSITORY=" + fakegithub.Repo, "GITHUB_SERVER_URL=" + s.git.URL, "GITHUB_API_URL=" + s.world.URL(sandbox.GitHub),
		"GITHUB_WORKSPACE=" + s.workspace(), "GITHUB_STATE=" + files + "/state", "GITHUB_OUTPUT=" + files + "/outputs",
		"GITHUB_STEP_SUMMARY=" + files + "/summary.md",
	}
	for name, value := range s.inputs {
		env = append(env, "INPUT_"+strings.ToUpper(name)+"="+value)
	}
	return env, err
}

// step measures one step of the Action, which is to make that many posts.
func (s *scene) step(program string, posts int, state ...string) (sample, error) {
	env, err := s.environment()
	if err != nil {
		return sample{}, err
	}
	return s.measure(posts, s.workspace(), append(env, state...), program)
}

// withNewArticle pushes an article for the length of run, and then puts the
// repository and the platforms back as they were.
func (s *scene) withNewArticle(run func() error) error {
	a := s.nextArticle()
	file := filepath.Join(s.workspace(), a.path())
	if _, err := s.repo.Commit("main", map[string]string{a.path(): a.text("")}); err != nil {
		return err
	}
	if err := os.WriteFile(file, []byte(a.text("")), 0o644); err != nil {
		return err
	}
	defer s.deletePosts(a)
	errs := []error{run(), os.Remove(file)}
	for ref, commit := range s.tips {
		_, err := s.repo.Git("update-ref", ref, commit)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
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
func (s *scene) publishNew(program string) (m sample, err error) {
	err = s.withNewArticle(func() (err error) {
		before := s.repo.Tip(branch)
		if m, err = s.step(program, len(s.accounts)); err == nil && s.keepsURLs() && s.repo.Tip(branch) == before {
			err = errors.New("the run wrote no URL back")
		}
		return err
	})
	return m, err
}

// keepsURLs reports whether a run writes back: only an article's copies are noted in its file.
func (s *scene) keepsURLs() bool {
	return slices.ContainsFunc(s.accounts, (*platform.Profile).TakesArticles)
}
