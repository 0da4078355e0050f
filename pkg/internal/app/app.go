// Package app is each command that works on the ledger, as a short sequence of
// steps. The outside world is passed in, so that a rehearsal or a simulation
// runs the same code.
package app

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// An App is one process: its settings, its repository and its world.
type App struct {
	Config *config.Config
	Runner *runner.Runner
	// Job says where the run comes from. Outside a workflow, the clone does.
	Job   runner.Job
	Files fs.FS
	Store store.Store
	// Forge is nil if the repository is not on GitHub.
	Forge *forge.Client

	Clock     clock.Clock
	Rand      io.Reader
	Transport http.RoundTripper
}

// The commands, as the ledger and the summary name them.
const (
	Publish  = "publish"
	Queue    = "queue"
	Announce = "announce"
	Finish   = "finish"
	Triage   = "triage"
)

// HTTP returns the client for platforms and for GitHub's API.
func (a *App) HTTP() *platform.HTTP {
	return &platform.HTTP{Transport: a.Transport, Clock: a.Clock, Timeout: a.Config.RequestTimeout}
}

// OpenLedger reads the ledger.
func (a *App) OpenLedger(ctx context.Context) (*ledger.Ledger, error) {
	l, err := ledger.Open(ctx, a.retrying(), a.Config.StateRef, a.Clock, a.Rand)
	return l, a.explain(err)
}

func (a *App) retrying() store.Store {
	return store.Retrying{Store: a.Store, Clock: a.Clock, Delays: a.Config.RetryDelays}
}

// Publish does everything that is due. Like each command, it stops sending when
// ctx ends, then finishes, and reports whether the run is green.
func (a *App) Publish(ctx context.Context) bool {
	return a.execute(ctx, Publish, func(r *run) error {
		return r.planAndWork(engine.Scope{Mode: engine.Publish}, func(p *plan.Plan) {
			p.Articles()
			p.Tx.EditMeta(func(m *ledger.Meta) { m.Site = plan.Settings(a.Config) })
			r.planPosts(p)
		})
	})
}

// Queue sends one announcement per account, after a random wait.
func (a *App) Queue(ctx context.Context) bool {
	return a.execute(ctx, Queue, func(r *run) error {
		return r.planAndWork(engine.Scope{Mode: engine.Queue}, func(p *plan.Plan) {
			p.Accounts = slices.DeleteFunc(p.Accounts, func(name string) bool {
				account, _ := p.Tx.Account(name)
				return !account.Social
			})
			// With other settings than publish has, the articles would have other addresses.
			if site := p.Tx.Meta().Site; site == "" || site == plan.Settings(a.Config) {
				p.Articles()
			} else {
				p.Welcome()
			}
			r.planPosts(p)
		})
	})
}

// planPosts plans what is not an article.
func (r *run) planPosts(p *plan.Plan) {
	p.Lines()
	p.Releases()
	p.Expire()
	if r.Config.Text != "" {
		p.Text(r.Config.Text)
	}
}

// Finish sends nothing new: it reconciles, writes back and reports.
func (a *App) Finish(ctx context.Context) bool {
	return a.execute(ctx, Finish, func(r *run) error {
		if err := r.register(); err != nil {
			return err
		}
		r.work(engine.Scope{Mode: engine.Finish})
		return nil
	})
}

// postStepBudget leaves room inside the 5 minutes that a cancelled job has.
const postStepBudget = 3 * time.Minute

// PostStep finishes for a main step that was killed. It has that step's secrets,
// which may have been replaced since, so it registers none.
func (a *App) PostStep(ctx context.Context) bool {
	a.Config.TimeBudget = min(a.Config.TimeBudget, postStepBudget)
	return a.execute(ctx, Finish, func(r *run) error {
		r.sleeper = a.Runner.State(sleeperState)
		r.work(engine.Scope{Mode: engine.Finish})
		return nil
	})
}

// Fail reports a mistake in the settings, which keeps the run from starting.
func (a *App) Fail(ctx context.Context, command string, cause error) {
	r := a.begin(ctx, command)
	defer r.release()
	r.fail(cause)
	r.finish()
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
	default:
		return a.Job.ServerURL + path + "raw/" + checkout.ShortName(branch) + "/", nil
	}
}
