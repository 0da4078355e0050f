// Package rehearse runs the real commands on a copy of a blog, against the
// sandbox's stand-ins and on a virtual clock, and shows what came of it.
package rehearse

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
	"github.com/org/omni-publish/pkg/internal/sandbox/faketelegram"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

//go:embed all:sample
var sample embed.FS

// Sample returns the bundled blog.
func Sample() fs.FS {
	blog, _ := fs.Sub(sample, "sample") // The name is a valid one.
	return blog
}

// A Rehearsal is a blog and its settings. Files is only read.
type Rehearsal struct {
	Files  fs.FS
	Config *config.Config
	Start  time.Time
	Out    io.Writer
	Colour bool
	// Live and Built are the author's own site, as for app.App. Without them it is a stand-in.
	Live  livesite.Origin
	Built fs.FS
}

// Play publishes the blog, through the named fault if any, and reports whether
// the last run was green.
func (r Rehearsal) Play(ctx context.Context, fault string) (bool, error) {
	s, err := newStage(ctx, r)
	if err != nil {
		return false, err
	}
	story := stories[fault]
	account, ok := s.Config.Account(string(story.subject))
	if s.subject = account.Platform; story.subject != "" && !ok {
		return false, config.Usagef("the fault %s needs the %s account, which these settings leave out", fault, story.subject)
	}
	s.say("This is a rehearsal: the real program, with stand-ins for the platforms, git and GitHub.")
	for _, a := range s.leftOut {
		s.say("%s has no stand-in, so the account %s is left out.", a.Platform.Title, a.Name)
	}
	story.play(s)
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	s.showPosts()
	s.showChanges()
	s.showMessages()
	s.showIssue()
	if s.Live != nil {
		s.say("\nOnly your site was asked anything, and none of your files was changed.")
	} else {
		s.say("\nNothing left this machine, and none of your files was changed.")
	}
	return s.green, nil
}

func (s *stage) say(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Out, runner.Inert(fmt.Sprintf(format, args...)))
}

func (s *stage) heading(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if s.Colour {
		text = "\x1b[1m" + text + "\x1b[0m"
	}
	_, _ = fmt.Fprintln(s.Out, "\n== "+text)
}

// publish plays one run of publish, with its log.
func (s *stage) publish(circumstance string) { s.run((*app.App).Publish, circumstance) }

func (s *stage) run(command func(*app.App, context.Context) bool, circumstance string) {
	s.runs++
	s.heading("Run %d: %s", s.runs, circumstance)
	s.exec(command, s.Out)
}

func (s *stage) showPosts() {
	s.heading("The posts")
	for _, a := range s.Config.Accounts {
		posts := slices.DeleteFunc(s.world.Posts(serviceOf(a.Platform)), func(p sandbox.Post) bool { return p.Owner != userOf(a) })
		s.say("%s has %d", a.Name, len(posts))
		for _, p := range posts {
			switch {
			case a.Platform.Announces():
				s.say("  %s\n%s", p.URL, indent(p.Body, "    | "))
			case p.Public:
				s.say("  %s\n    %s [%s]", p.URL, p.Title, strings.Join(p.Tags, ", "))
			default:
				s.say("  (draft) %s", p.Title)
			}
		}
	}
}

func (s *stage) showChanges() {
	ref, where := branch, "The commit to your files"
	if pulls := s.world.GitHub.Pulls(); len(pulls) > 0 {
		ref, where = "refs/heads/"+writeback.PullBranch, fmt.Sprintf("The pull request (%d opened)", len(pulls))
	}
	s.heading("%s", where)
	tip, _ := s.store.Read(s.ctx, ref)
	blobs, _ := s.store.Blobs(s.ctx, slices.Collect(maps.Values(tip.Files))) // Memory has all that it names.
	changed := false
	for _, path := range slices.Sorted(maps.Keys(s.original)) {
		if before, after := string(s.original[path]), string(blobs[tip.Files[path]]); before != after {
			changed = true
			s.say("%s\n%s", path, difference(before, after))
		}
	}
	if !changed {
		s.say("There is none.")
	}
}

// difference returns the lines between those that the texts begin and end with.
func difference(before, after string) string {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return strings.Trim(indent(strings.Join(old, ""), "- ")+"\n"+indent(strings.Join(now, ""), "+ "), "\n")
}

func (s *stage) showMessages() {
	messages := s.world.Telegram.Messages()
	if len(messages) > 0 {
		s.heading("Telegram")
	}
	for _, m := range messages {
		s.say("%s\n", indent(m.Text, "  | "))
	}
}

func (s *stage) showIssue() {
	s.heading("The watchdog issue")
	issues := s.world.GitHub.Issues()
	if len(issues) == 0 {
		s.say("There is none: nothing needs you.")
	}
	for _, issue := range issues {
		_, body, _ := strings.Cut(issue.Body, "\n") // The first line is hidden on GitHub.
		s.say("#%d %s (%s, %d comments)\n%s", issue.Number, issue.Title, issue.State(), len(s.world.GitHub.Comments(issue.Number)), indent(body, "  "))
	}
}

func indent(text, prefix string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(prefix+line, " \r\n"))
	}
	return strings.Join(lines, "\n")
}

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
// secret set for one of them, every likely account takes part.
func (s *stage) replaceSettings() (err error) {
	c := *s.Config
	c.Accounts = slices.Clone(c.Accounts)
	if !slices.ContainsFunc(c.Accounts, func(a config.Account) bool { return a.On() && s.hasStandIn(a.Platform) }) {
		for _, a := range c.Likely() {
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
	c.SiteWait = 0 // Virtual time brings no deploy.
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
	return !p.Optional && slices.Contains(s.world.Services(), serviceOf(p))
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
		Config: s.Config, Runner: runner.New(nil, p), Files: s.Files, Store: p, Clock: s.clock, Rand: s.rand, Transport: p, Live: s.Live, Built: s.Built,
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
