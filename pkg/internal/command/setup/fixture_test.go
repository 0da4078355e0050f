package setup_test

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/command/setup/scaffold"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

const (
	branch   = "refs/heads/main"
	stateRef = "refs/omni-publish/state"
	day      = 24 * time.Hour
)

type values = map[string]string

// A fixture is a folder, its repository in memory, and the stand-ins.
type fixture struct {
	*testing.T
	root  *os.Root
	clock *clock.Virtual
	world *sandbox.World
	store *store.Memory
	given values
	env   values
	log   strings.Builder
}

func newFixture(t *testing.T, files values, accounts ...sandbox.Service) *fixture {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	f := &fixture{T: t, root: root, clock: clock.NewVirtual(time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)), store: store.NewMemory(), env: values{}}
	f.world, f.given = sandbox.New(f.clock), values{"branch": "main", "daily-limit": "0"}
	secrets := map[sandbox.Service]string{sandbox.DevTo: "api-key", sandbox.Bluesky: "app-password"}
	for _, service := range accounts {
		field, special := secrets[service]
		if !special {
			field = "token"
		}
		f.given[string(service)+"-"+field], f.given[string(service)+"-url"] = f.world.Platform(service).Secret(""), f.world.URL(service)
		if service == sandbox.Bluesky {
			f.given["bluesky-handle"] = "writer.bsky.test"
		}
	}
	for name, text := range files {
		f.write(name, text)
	}
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(name, text string) {
	f.Helper()
	f.must(f.root.MkdirAll(path.Dir(name), 0o777))
	f.must(f.root.WriteFile(name, []byte(text), 0o666))
}

func (f *fixture) read(name string) string {
	f.Helper()
	data, err := f.root.ReadFile(name)
	f.must(err)
	return string(data)
}

func (f *fixture) edit(name, old, with string) {
	f.Helper()
	text := f.read(name)
	if !strings.Contains(text, old) {
		f.Fatalf("%s has no %q:\n%s", name, old, text)
	}
	f.write(name, strings.Replace(text, old, with, 1))
}

func (f *fixture) files() map[string][]byte {
	files := map[string][]byte{}
	f.must(fs.WalkDir(f.root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[name] = []byte(f.read(name))
		}
		return err
	}))
	return files
}

func (f *fixture) app() *app.App {
	f.Helper()
	c, err := config.Load(config.Sources{Platforms: all.Profiles, Given: f.given, Getenv: func(name string) string { return f.env[name] }, Files: f.root.FS()})
	f.must(err)
	a := &app.App{
		Config: c, Runner: runner.New(nil, &f.log), Files: f.root.FS(), Store: f.store, Clock: f.clock, Rand: rand.Reader, Transport: f.world.Transport(),
		Job: runner.Job{Ref: branch, Repository: fakegithub.Repo, ServerURL: "https://github.com"},
	}
	a.Forge, err = forge.New(forge.Options{APIURL: f.world.URL(sandbox.GitHub), Token: fakegithub.Token, Repository: fakegithub.Repo, HTTP: a.HTTP(), Scrubber: a.Runner.Scrubber})
	f.must(err)
	return a
}

func accountsOf(a *app.App) []engine.Account {
	var accounts []engine.Account
	for _, account := range a.Config.Accounts {
		if account.On() {
			accounts = append(accounts, a.Connect(account))
		}
	}
	return accounts
}

func (f *fixture) tip(ref string) string {
	tree, err := f.store.Read(f.Context(), ref)
	f.must(err)
	return tree.Commit
}

// publish pushes the folder, and runs the real command on it.
func (f *fixture) publish() {
	f.Helper()
	a := f.app()
	a.Job.Commit = f.store.Push(branch, f.files()).Commit
	if !a.Publish(f.Context()) {
		f.Fatalf("publish failed:\n%s", &f.log)
	}
	f.clock.Advance(time.Hour)
}

func (f *fixture) init(flags values) string {
	f.Helper()
	var out strings.Builder
	f.must(scaffold.Init{Root: f.root, Platforms: all.Profiles, Given: flags, Now: f.clock.Now(), Out: &out}.Run(f.Context()))
	return out.String()
}

// writes counts the requests to change something on a platform.
func (f *fixture) writes() int {
	return f.world.Count("", sandbox.Writes) - f.world.Count(sandbox.GitHub, sandbox.Writes)
}

// expect checks text against patterns. One that begins with "!" must not match.
func (f *fixture) expect(text string, patterns ...string) {
	f.Helper()
	for _, given := range patterns {
		pattern, absent := strings.CutPrefix(given, "!")
		if regexp.MustCompile("(?m)"+pattern).MatchString(text) == absent {
			f.Errorf("want %s in:\n%s", given, text)
		}
	}
}

func article(title, date string) string {
	return "---\ntitle: " + title + "\ndate: " + date + "\n---\n\nSome text about " + title + ".\n"
}
