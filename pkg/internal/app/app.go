// Package app builds a command's parts from the settings, and runs it. The outside
// world is passed in, so that a rehearsal or a simulation runs the same code.
package app

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/command/publish"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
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
	// Forge is nil if the repository is not on GitHub.
	Forge *forge.Client

	Clock     clock.Clock
	Rand      io.Reader
	Transport http.RoundTripper
}

// Publish does everything that is due.
func (a *App) Publish(ctx context.Context) bool {
	return a.execute(ctx, run.Publish, func(p parts) error { return publish.Publish(p.run, p.planner, p.roster) })
}

// Queue sends one announcement per account, after a random wait.
func (a *App) Queue(ctx context.Context) bool {
	return a.execute(ctx, run.Queue, func(p parts) error { return publish.Queue(p.run, p.planner) })
}

// Announce posts the release that the run is about, or else the text setting.
func (a *App) Announce(ctx context.Context) bool {
	return a.execute(ctx, run.Announce, func(p parts) error { return publish.Announce(p.run, p.planner) })
}

// Finish sends nothing new: it reconciles, writes back and reports.
func (a *App) Finish(ctx context.Context) bool {
	return a.execute(ctx, run.Finish, func(p parts) error {
		if err := run.NoteSecrets(p.run, p.engine); err != nil {
			return err
		}
		publish.Reconcile(p.run, p.engine)
		return nil
	})
}

// postStepBudget leaves room inside the 5 minutes that a cancelled job has.
const postStepBudget = 3 * time.Minute

// PostStep finishes for a main step that was killed. It has that step's secrets,
// which may have been replaced since, so it notes none.
func (a *App) PostStep(ctx context.Context) bool {
	a.Config.TimeBudget = min(a.Config.TimeBudget, postStepBudget)
	return a.execute(ctx, run.Finish, func(p parts) error {
		p.run.QueueRun = a.Runner.State(publish.QueueRunState)
		publish.Reconcile(p.run, p.engine)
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
	return a.execute(ctx, run.Triage, func(p parts) error { return triage.Comment(p.run, p.engine, a.Forge, commands) })
}

// Decide carries out one command from a person at a terminal.
func (a *App) Decide(ctx context.Context, c triage.Command) bool {
	return a.execute(ctx, run.Triage, func(p parts) error { return triage.Terminal(p.run, p.engine, c) })
}

// Fail reports a mistake in the settings, which keeps the run from starting.
func (a *App) Fail(ctx context.Context, command string, cause error) {
	r, release := a.begin(ctx, command)
	defer release()
	r.Fail(cause)
	a.finish(r, nil)
}

// execute runs a command, and finishes it however it ends.
func (a *App) execute(ctx context.Context, command string, steps func(parts) error) bool {
	r, release := a.begin(ctx, command)
	defer release()
	var p parts
	r.Fail(engine.Guard(func() (err error) {
		if p, err = a.open(r); err != nil {
			return err
		}
		return steps(p)
	}))
	a.finish(r, p.site)
	return r.Green(a.Config.FailOn)
}
