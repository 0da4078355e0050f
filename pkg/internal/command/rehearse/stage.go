package rehearse

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
	"github.com/org/omni-publish/pkg/internal/sandbox/faketelegram"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

const (
	branch = "refs/heads/main"
	// noBudget is longer than any rate limit takes to pass.
	noBudget = 10 * 365 * 24 * time.Hour
)

// A stage is a copy of a blog in a repository in memory, among stand-ins.
type stage struct {
	Rehearsal
	ctx      context.Context
	clock    *clock.Virtual
	world    *sandbox.World
	store    *store.Memory
	rand     io.Reader
	original map[string][]byte
	// leftOut are the accounts whose platform has no stand-in.
	leftOut []config.Account
	// subject is the platform that the story happens to, if any.
	subject *platform.Profile

	// current is the run in progress.
	current *process
	// protected makes the branch refuse pushes. fatal kills a run once it has made that change.
	protected bool
	fatal     func(store.Change) bool
	runs      int
	green     bool
}

func newStage(ctx context.Context, r Rehearsal) (*stage, error) {
	s := &stage{Rehearsal: r, ctx: ctx, clock: clock.NewVirtual(r.Start), store: store.NewMemory(), rand: rand.NewChaCha8([32]byte{}), original: map[string][]byte{}}
	s.world = sandbox.New(s.clock)
	blog, err := site.Open(r.Files, r.Config.Site.At(r.Start))
	if err != nil {
		return nil, err
	}
	paths := []string{r.Config.QueueFile}
	for _, e := range blog.Entries {
		paths = append(paths, e.Path)
	}
	for _, path := range paths {
		if text, err := fs.ReadFile(r.Files, path); err == nil {
			s.original[path] = text // The run itself reports a file that cannot be read.
		}
	}
	s.store.Push(branch, s.original)
	return s, s.replaceSettings()
}

// replaceSettings puts the stand-ins in the place of everything real. With no
// secret set, every platform takes part.
func (s *stage) replaceSettings() (err error) {
	c := *s.Config
	c.Accounts = slices.Clone(c.Accounts)
	if !slices.ContainsFunc(c.Accounts, config.Account.On) {
		for _, a := range c.EveryAccount() {
			if _, described := c.Account(a.Name); !described {
				c.Accounts = append(c.Accounts, a)
			}
		}
	}
	c.Accounts = slices.DeleteFunc(c.Accounts, func(a config.Account) bool {
		if c.Sends(a.Name) && !s.hasStandIn(a.Platform) {
			s.leftOut = append(s.leftOut, a)
		}
		return !c.Sends(a.Name) || !s.hasStandIn(a.Platform)
	})
	for i := range c.Accounts {
		s.standIn(&c.Accounts[i])
	}
	c.Telegram = config.Telegram{Token: faketelegram.Token, ChatID: faketelegram.ChatID, URL: s.world.URL(sandbox.Telegram)}
	c.Branch, c.GitHubToken, c.TimeBudget, c.DryRun = branch, fakegithub.Token, noBudget, false
	c.StateKey, err = secret.ParseKey(secret.NewKey())
	s.Config = &c
	return err
}

func (s *stage) standIn(a *config.Account) {
	service := serviceOf(a.Platform)
	if a.Err, a.Secret = nil, s.world.Platform(service).Secret(""); a.Name != a.Platform.Name {
		a.Secret = s.world.Platform(service).AddUser(a.Name)
	}
	a.Fields = map[string]string{}
	for _, f := range a.Platform.Fields {
		a.Fields[f.Name] = f.Default
	}
	maps.Copy(a.Fields, s.world.Platform(service).Fields(userOf(*a)))
}

func serviceOf(p *platform.Profile) sandbox.Service { return sandbox.Service(p.Name) }

func (s *stage) hasStandIn(p *platform.Profile) bool {
	return slices.Contains(s.world.Services(), serviceOf(p))
}

func userOf(a config.Account) string {
	if a.Name == a.Platform.Name {
		return sandbox.DefaultUser
	}
	return a.Name
}

// replaceSecret gives the subject's own account a new secret.
func (s *stage) replaceSecret() {
	for i, a := range s.Config.Accounts {
		if a.Name == s.subject.Name {
			s.Config.Accounts[i].Secret = s.world.Platform(serviceOf(s.subject)).Replace("")
		}
	}
}

// exec runs a command as a process of its own, which logs to log.
func (s *stage) exec(command func(*app.App, context.Context) bool, log io.Writer) {
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	p := &process{Store: s.store, stage: s, log: log, cancel: cancel}
	s.current = p
	tip, _ := s.store.Read(ctx, branch)
	a := &app.App{
		Config: s.Config, Runner: runner.New(nil, p), Files: s.Files, Store: p, Clock: s.clock, Rand: s.rand, Transport: p,
		Job: runner.Job{Ref: branch, Commit: tip.Commit, Repository: fakegithub.Repo, ServerURL: "https://github.com"},
	}
	a.Runner.Colour = s.Colour
	// The stand-in's address is a valid one.
	a.Forge, _ = forge.New(forge.Options{APIURL: s.world.URL(sandbox.GitHub), Token: fakegithub.Token, Repository: fakegithub.Repo, HTTP: a.HTTP(), Scrubber: a.Runner.Scrubber})
	s.green = command(a, ctx)
}

// A process is one run's way to the world. Once it is killed, nothing gets out.
type process struct {
	store.Store
	stage  *stage
	log    io.Writer
	cancel func()
	dead   bool
}

var errKilled = errors.Join(errors.New("the process was killed"), store.ErrDenied)

func (p *process) kill() {
	_, _ = io.WriteString(p, "(the process is killed here)\n")
	p.dead = true
	p.cancel()
}

func (p *process) Write(text []byte) (int, error) {
	if p.dead {
		return len(text), nil
	}
	return p.log.Write(text)
}

func (p *process) RoundTrip(r *http.Request) (*http.Response, error) {
	if p.dead {
		return nil, errKilled
	}
	return p.stage.world.Transport().RoundTrip(r)
}

func (p *process) Swap(ctx context.Context, c store.Change) (*store.Tree, error) {
	switch {
	case p.dead:
		return nil, errKilled
	case p.stage.protected && c.Old.Ref == branch:
		return nil, store.ErrRefused
	}
	tree, err := p.Store.Swap(ctx, c)
	if p.stage.fatal != nil && p.stage.fatal(c) {
		p.kill()
	}
	return tree, err
}
