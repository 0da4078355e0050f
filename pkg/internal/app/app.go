// Package app builds a command's parts from the settings, and runs it. The outside
// world is passed in, so that a rehearsal or a simulation runs the same code.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/command/finish"
	"github.com/org/omni-publish/pkg/internal/command/publish"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/locate"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// An App is one process: its settings, its repository and its world.
//
// Each of its commands stops sending when its context ends, then finishes, and
// reports whether the run is green.
type App struct {
	Config *config.Config
	Runner *runner.Runner
	// Job says where the run comes from. Outside a workflow, the clone does.
	Job   runner.Job
	Files fs.FS
	Store store.Store
	// Forge is nil if no API is known for the repository's host.
	Forge *forge.Client
	// TokenFix says how to get a token that Store takes. It is empty in the Action.
	TokenFix string

	Clock     clock.Clock
	Rand      io.Reader
	Transport http.RoundTripper
	// Live replaces the way to the author's site, and Built is site-dir. Either may be nil.
	Live  livesite.Origin
	Built fs.FS
	// Build tells this program from its other versions.
	Build string

	// partial and settingsBlob are what CompleteSettings found.
	partial      bool
	settingsBlob string
	// inventory is nil unless the run may be idle, or foresee that the next will be.
	inventory checkout.Inventory
	// lapsed reports that the run would have been idle, had it come earlier.
	lapsed bool
}

// Publish does everything that is due.
func (a *App) Publish(ctx context.Context) bool { return a.execute(ctx, run.Publish, publish.Publish) }

// Queue sends one announcement per account, after a random wait.
func (a *App) Queue(ctx context.Context) bool { return a.execute(ctx, run.Queue, publish.Queue) }

// Announce posts the release that the run is about, or else the text setting.
func (a *App) Announce(ctx context.Context) bool {
	return a.execute(ctx, run.Announce, publish.Announce)
}

// Finish sends nothing new: it reconciles, writes back and reports.
func (a *App) Finish(ctx context.Context) bool {
	return a.execute(ctx, run.Finish, func(r *run.Run, p *publish.Planner) error {
		if err := run.NoteSecrets(r, p.Engine); err != nil {
			return err
		}
		publish.Reconcile(r, p.Engine)
		return nil
	})
}

// postStepBudget leaves room inside the 5 minutes that a cancelled job has.
const postStepBudget = 3 * time.Minute

// PostStep finishes for a main step that was killed. It has that step's secrets,
// which may have been replaced since, so it notes none.
func (a *App) PostStep(ctx context.Context) bool {
	a.Config.TimeBudget = min(a.Config.TimeBudget, postStepBudget)
	return a.execute(ctx, run.Finish, func(r *run.Run, p *publish.Planner) error {
		r.QueueRun = a.Runner.State(publish.QueueRunState)
		publish.Reconcile(r, p.Engine)
		return nil
	})
}

// Triage carries out the commands in the comment that started the run.
func (a *App) Triage(ctx context.Context) bool {
	commands := triage.FromEvent(a.Job.Event)
	if len(commands) == 0 {
		a.Runner.Logf("This is not a new comment that starts with %s, so there is nothing to do.", triage.Prefix)
		return true
	}
	return a.execute(ctx, run.Triage, func(r *run.Run, p *publish.Planner) error { return triage.Comment(r, p.Engine, a.Forge, commands) })
}

// Decide carries out one command from a person at a terminal.
func (a *App) Decide(ctx context.Context, c triage.Command) bool {
	return a.execute(ctx, run.Triage, func(r *run.Run, p *publish.Planner) error { return triage.Terminal(r, p.Engine, c) })
}

// Fail reports a mistake in the settings, which keeps the run from starting.
func (a *App) Fail(ctx context.Context, command string, cause error) {
	r, release := a.begin(ctx, command)
	defer release()
	r.Fail(cause)
	a.finish(r, nil, nil)
}

// execute runs a command, and finishes it however it ends.
func (a *App) execute(ctx context.Context, command string, steps func(*run.Run, *publish.Planner) error) bool {
	r, release := a.begin(ctx, command)
	defer release()
	var planner *publish.Planner
	var articles *site.Site
	r.Fail(engine.Guard(func() (err error) { planner, articles, err = a.open(r); return err }))
	proceed := func() {
		if planner != nil {
			r.Fail(engine.Guard(func() error { return steps(r, planner) }))
		}
		a.finish(r, planner, articles)
	}
	if r.Ledger == nil {
		proceed()
	} else {
		r.Ledger.Tend(r.Signal, r.Recording, proceed)
	}
	return r.Green(a.Config.FailOn)
}

func (a *App) begin(ctx context.Context, command string) (r *run.Run, release func()) {
	var timeout time.Duration
	if file, err := workflow.Read(a.Files, workflow.Holding(a.Files, a.Job.Workflow, a.Job.ID)); err == nil {
		timeout = file.Jobs[a.Job.ID].Timeout()
	}
	log := run.NewLog(a.Runner, report.Run{Command: command, DryRun: a.Config.DryRun, Location: a.Config.Location})
	budget, release := run.StartBudget(ctx, a.Clock, a.Config.TimeBudget, timeout)
	return &run.Run{Command: command, Config: a.Config, Job: a.Job, Files: a.Files, TokenFix: a.TokenFix, Clock: a.Clock, Budget: budget, Log: log}, release
}

// open reads the ledger and the articles, side by side, and builds the rest on them.
// It returns the site whenever that could be read.
func (a *App) open(r *run.Run) (_ *publish.Planner, s *site.Site, _ error) {
	var branch *publish.Branch
	if r.Command == run.Publish || r.Command == run.Queue {
		branch = &publish.Branch{Store: a.retrying(), Name: a.branch()}
	}
	tree, ledgerErr := a.survey(r)
	if ledgerErr != nil {
		return nil, nil, r.Explain(ledgerErr)
	}
	if planner := a.openIdle(r, tree, branch); planner != nil {
		return planner, nil, nil
	}
	var siteErr error
	a.Clock.Parallel(
		func() { ledgerErr = r.Explain(a.openLedger(r, ledger.OpenAt, tree, branch)) },
		func() {
			siteErr = engine.Guard(func() (err error) { s, err = site.Open(a.Files, a.Config.Site.At(r.Started)); return err })
		},
	)
	if err := errors.Join(ledgerErr, siteErr); err != nil {
		return nil, s, err
	}
	var here checkout.Checkout
	if branch == nil {
		here.Site = a.siteToWriteBack(r, s)
	} else if here, siteErr = a.fillIn(r, s, branch); siteErr != nil {
		return nil, nil, siteErr
	}
	content := &publish.Content{
		Checkout: here, Config: a.Config, Web: a.Web(), Scrubber: a.Runner.Scrubber,
		RawURL: func(branch string) (string, error) { return a.RawURL(r.Working, branch) },
	}
	planner := &publish.Planner{Run: r, Engine: a.newEngine(r, content), Content: content, Forge: a.Forge, Branch: branch}
	if branch != nil {
		origin, err := a.Origin()
		if err != nil {
			r.Warnf("%v. This run does without it.", err)
		}
		planner.Locator = &locate.Locator{Site: here.Site, Origin: origin, Now: a.Clock.Now, Until: r.Started.Add(r.Deadline().Sub(r.Started) / 3)}
	}
	if r.Sends() && r.Ledger.State().Began().IsZero() && a.Forge != nil && len(a.Config.Accounts) > 0 {
		planner.EarlierLedger = watchdog.EarlierLedger(r.Working, a.Forge, a.Config.StateRef, r.Started)
	}
	return planner, here.Site, nil
}

// survey reads the ledger's ref, and takes stock of the checkout meanwhile.
func (a *App) survey(r *run.Run) (tree *store.Tree, err error) {
	a.inventory, a.lapsed = nil, false
	a.Clock.Parallel(
		func() {
			err = engine.Guard(func() (err error) { tree, err = a.retrying().Read(r.Recording, a.Config.StateRef); return err })
		},
		func() {
			if !a.mayIdle(r) {
				return
			}
			if inventory, err := checkout.TakeInventory(a.Files); err == nil { // Opening the site reports what matters.
				a.inventory = inventory
			}
		},
	)
	return tree, err
}

type opener func(context.Context, store.Store, *store.Tree, clock.Clock, io.Reader) (*ledger.Ledger, error)

// openLedger fetches the ledger's files and the branch, if there is one, meanwhile. The branch
// is read after the ledger's ref, so it is at least as new as any that the ledger has heard of.
func (a *App) openLedger(r *run.Run, open opener, tree *store.Tree, branch *publish.Branch) (err error) {
	tasks := []func(){func() {
		err = engine.Guard(func() (err error) {
			r.Ledger, err = open(r.Recording, a.retrying(), tree, a.Clock, a.Rand)
			return err
		})
	}}
	if branch != nil && branch.Tip() == nil {
		tasks = append(tasks, func() { branch.ReadAhead(r.Recording) })
	}
	a.Clock.Parallel(tasks...)
	return err
}

func (a *App) newEngine(r *run.Run, content engine.Content) *engine.Engine {
	c := a.Config
	e := &engine.Engine{
		Ledger: r.Ledger, Content: content, Clock: a.Clock, Rand: a.Rand, Scrubber: a.Runner.Scrubber, Key: c.StateKey, Logf: a.Runner.Logf,
		Overwrite: c.Overwrite, RetryDelays: c.RetryDelays, ClaimLife: c.RequestTimeout, Location: c.Location, SiteWait: c.SiteWait, Deadline: r.Deadline(), Recording: r.Recording,
	}
	for _, account := range c.Accounts {
		e.Names = append(e.Names, account.Name)
	}
	for _, account := range r.Accounts() {
		e.Accounts = append(e.Accounts, a.Connect(account))
	}
	return e
}

// finish is given no planner or site if the run failed before it had one.
func (a *App) finish(r *run.Run, planner *publish.Planner, s *site.Site) {
	c := a.Config
	save := func(written *writeback.Result) error { return a.save(r, planner, written) }
	finish.Run(r, s, a.HTTP(), save, writeback.Writer{
		Store: a.retrying(), Files: a.Files, Forge: a.Forge, Clock: a.Clock, Branch: a.branch(),
		Author: c.CommitAuthor, Message: c.CommitMessage, AlwaysPull: c.WriteBack == config.WriteBackPullRequest,
	})
}

func (a *App) branch() string { return cmp.Or(a.Config.Branch, store.DefaultBranch) }

// Connect makes the account's client, and no request. If it cannot, the result is Broken.
func (a *App) Connect(settings config.Account) engine.Account {
	account := engine.Account{Name: settings.Name, Platform: settings.Platform, Pace: plan.PaceOf(settings), Settle: settings.Platform.Settle, Broken: settings.Err}
	if a.Config.SettleTime != nil {
		account.Settle = *a.Config.SettleTime
	}
	if !settings.On() {
		account.Broken = settings.MissingSecret()
	}
	if account.Broken != nil {
		return account
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(settings.Fields)) {
		if value := settings.Fields[name]; value != "" {
			fields = append(fields, name, value)
		}
	}
	account.Tag, account.Settings = secret.Tag(settings.Secret), secret.Tag(fields...)
	account.Client, account.Broken = settings.Platform.Connect(settings.Account, platform.Env{
		HTTP: a.HTTP(), Clock: a.Clock, Rand: a.Rand, Files: a.Files, Settle: account.Settle, Conceal: a.Runner.Scrubber.Add,
	})
	return account
}

// HTTP returns the client for platforms and for GitHub's API.
func (a *App) HTTP() *platform.HTTP {
	return &platform.HTTP{Transport: a.Transport, Clock: a.Clock, Timeout: a.Config.RequestTimeout}
}

// Web returns the way to the author's live site, or nil if that is not to be asked.
func (a *App) Web() livesite.Origin {
	if !a.Config.SiteCheck {
		return nil
	} else if a.Live != nil {
		return a.Live
	}
	return livesite.Web{Transport: a.Transport, Clock: a.Clock, Timeout: a.Config.RequestTimeout}
}

// Origin returns what is asked about articles: the built site, or else Web. That is
// also returned with the error for a site-dir that cannot be read.
func (a *App) Origin() (livesite.Origin, error) {
	if a.Built == nil {
		return a.Web(), nil
	}
	if files, err := fs.ReadDir(a.Built, "."); err != nil || len(files) == 0 {
		return a.Web(), fmt.Errorf("site-dir: %s is not a folder with a built site; build the site in an earlier step, or correct the setting", a.Config.SiteDir)
	}
	return livesite.Dir{Files: a.Built}, nil
}

// OpenLedger reads the ledger.
func (a *App) OpenLedger(ctx context.Context) (*ledger.Ledger, error) {
	l, err := ledger.Open(ctx, a.retrying(), a.Config.StateRef, a.Clock, a.Rand)
	return l, run.ExplainLedger(err, a.Config.StateRef, a.TokenFix)
}

func (a *App) retrying() store.Store {
	return store.Retrying{Store: a.Store, Clock: a.Clock, Delays: a.Config.RetryDelays}
}

// RawURL returns the prefix of the branch's raw files, or "" if they are not public.
func (a *App) RawURL(ctx context.Context, branch string) (string, error) {
	private := a.Job.Event.Repository.Private
	if private == nil && a.Forge != nil {
		repository, err := a.Forge.Repository(ctx)
		if err != nil {
			return "", err
		}
		private = &repository.Private
	}
	switch path := "/" + a.Job.Repository + "/"; {
	case private == nil || *private:
		return "", nil
	case strings.EqualFold(a.Job.ServerURL, "https://github.com"):
		return "https://raw.githubusercontent.com" + path + checkout.ShortName(branch) + "/", nil
	case forge.IsGitea(a.Job.APIURL):
		return a.Job.ServerURL + path + "raw/branch/" + checkout.ShortName(branch) + "/", nil
	default:
		return a.Job.ServerURL + path + "raw/" + checkout.ShortName(branch) + "/", nil
	}
}
