package cli

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/loopback"
	"github.com/org/omni-publish/pkg/internal/dev/standins"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

var epoch = time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)

// A scene is one script's world: stand-ins, a git server, and a clock.
type scene struct {
	clock.Real
	file   clockFile
	offset atomic.Pointer[time.Duration] // set while time is real

	world *sandbox.World
	git   *gittest.Server
	repo  *gittest.Repo

	mu      sync.Mutex
	running []*exec.Cmd
	// commits are those that the runs had, and said all that they wrote.
	commits []string
	said    strings.Builder
	secrets map[string]bool
	// since is the last request before the latest run.
	since int
}

func (s *scene) Now() time.Time {
	if offset := s.offset.Load(); offset != nil {
		return time.Now().Add(*offset)
	}
	return s.file.read()
}

type sceneKey struct{}

func sceneOf(ts *testscript.TestScript) *scene { return ts.Value(sceneKey{}).(*scene) }

func setUp(env *testscript.Env) (err error) {
	s := &scene{file: clockFile(filepath.Join(env.WorkDir, ".clock")), secrets: map[string]bool{fakegithub.Token: true}}
	s.file.write(epoch)
	s.world = standins.New(s)
	env.Defer(loopback.Serve(s.world))
	if s.git, err = gittest.Start(); err != nil {
		return err
	}
	env.Defer(s.git.Close)
	s.git.Accept(fakegithub.Token, true)
	if s.repo, err = s.git.Create(fakegithub.Repo); err != nil {
		return err
	}
	env.Values[sceneKey{}] = s
	for name, value := range map[string]string{
		"TEST_CLOCK": string(s.file), "TEST_SITE": s.world.URL(sandbox.Site), "GORACE": "atexit_sleep_ms=0",
		"GITHUB_TOKEN": fakegithub.Token, "GITHUB_API_URL": s.world.URL(sandbox.GitHub), "GITHUB_SERVER_URL": s.git.URL,
		"REMOTE": s.repo.Dir,
	} {
		env.Setenv(name, value)
	}
	return os.MkdirAll(filepath.Join(env.WorkDir, "blog"), 0o755)
}

// scriptCommands is the scripts' vocabulary. Other test files add to it in init.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){}

// define adds commands that cannot be negated.
func define(commands map[string]func(*testscript.TestScript, *scene, []string)) {
	for name, run := range commands {
		scriptCommands[name] = func(ts *testscript.TestScript, neg bool, args []string) {
			if neg {
				ts.Fatalf("%s cannot be negated", name)
			}
			run(ts, sceneOf(ts), args)
		}
	}
}

func init() {
	define(map[string]func(*testscript.TestScript, *scene, []string){"push": cmdPush, "pull": cmdPull, "advance": cmdAdvance, "no-secrets": cmdNoSecrets})
}

func (s *scene) blogGit(ts *testscript.TestScript, args ...string) {
	_, err := gittest.Git(ts.MkAbs(ts.Getenv("WORK")+"/blog"), append([]string{"-c", "user.name=Writer", "-c", "user.email=writer@example.com"}, args...)...)
	ts.Check(err)
}

// cmdPush commits blog/ and puts it on main, past any protection.
func cmdPush(ts *testscript.TestScript, s *scene, _ []string) {
	blog := ts.Getenv("WORK") + "/blog"
	if _, err := os.Stat(blog + "/.git"); err != nil {
		s.blogGit(ts, "init", "--quiet", "--initial-branch=main")
		s.blogGit(ts, "remote", "add", "origin", s.repo.URL)
	}
	s.blogGit(ts, "add", "--all")
	s.blogGit(ts, "commit", "--quiet", "--allow-empty", "--message=Write")
	if s.repo.Tip("refs/heads/main") != "" {
		cmdPull(ts, s, nil)
	}
	_, err := s.repo.Git("fetch", "--quiet", blog, "HEAD:main")
	ts.Check(err)
}

func cmdPull(ts *testscript.TestScript, s *scene, _ []string) {
	s.blogGit(ts, "pull", "--quiet", "--rebase", s.repo.Dir, "main")
}

func cmdAdvance(ts *testscript.TestScript, s *scene, args []string) {
	s.file.write(s.file.read().Add(duration(ts, args[0])))
}

func duration(ts *testscript.TestScript, text string) time.Duration {
	unit := time.Duration(1)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		text, unit = days+"h", 24
	}
	d, err := time.ParseDuration(text)
	ts.Check(err)
	return d * unit
}

// cmdNoSecrets looks for every secret that has been issued in everything that
// has been written, git's objects included.
func cmdNoSecrets(ts *testscript.TestScript, s *scene, _ []string) {
	objects, err := s.repo.Git("cat-file", "--batch-all-objects", "--batch")
	ts.Check(err)
	places := map[string]string{"the runs' output": s.said.String(), "git": objects, "GitHub": s.describeIssues(s.world.GitHub.Issues()), "Telegram": fmt.Sprint(s.world.Telegram.Messages())}
	secrets := maps.Clone(s.secrets)
	for _, token := range append(s.world.Bluesky.Tokens(), s.world.Threads.Secret("")) {
		secrets[token] = true
	}
	for secret := range secrets {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(secret))
		for place, text := range places {
			for _, form := range []string{secret, url.QueryEscape(secret), encoded[:len(encoded)-1]} {
				if strings.Contains(text, form) {
					ts.Fatalf("%s holds the secret %s", place, form)
				}
			}
		}
	}
}
