package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

// The main step leaves its phase for the post step, which is otherwise started
// in just the same way.
const (
	phase    = "omni_publish_phase"
	started  = "started"
	finished = "finished"
)

func (in *invocation) runAction(ctx context.Context) error {
	in.dir, in.given = cmp.Or(in.runner.Getenv("GITHUB_WORKSPACE"), "."), in.runner.Inputs()
	name := strings.ToLower(in.given["command"])
	delete(in.given, "command")

	if in.runner.State(phase) != "" {
		return in.runPostStep(ctx, name)
	}
	// Without this note, the post step would take itself for the main one.
	if err := in.runner.SaveState(phase, started); err != nil {
		return err
	}
	err := in.runMainStep(ctx, name)
	if ctx.Err() != nil {
		return err // The post step has minutes for what this one had seconds for.
	}
	return errors.Join(err, in.runner.SaveState(phase, finished))
}

func (in *invocation) runMainStep(ctx context.Context, name string) (err error) {
	if in.job, err = in.runner.Job(); err != nil {
		return err
	}
	c, err := in.commandNamed(cmp.Or(name, workflow.DefaultCommand(in.job.EventName)))
	if err != nil {
		return err
	}
	if c.local {
		return config.Usagef("command: %s writes files for you to look at, so run it on your own machine", c.name)
	}
	return in.start(ctx, c)
}

func (in *invocation) runPostStep(ctx context.Context, name string) (err error) {
	if in.runner.State(phase) == finished {
		return nil
	}
	if in.job, err = in.runner.Job(); err != nil {
		return err
	}
	c, _ := in.commandNamed(cmp.Or(name, workflow.DefaultCommand(in.job.EventName)))
	if !c.records || in.job.PullRequest() {
		return nil
	}
	in.runner.Logf("The main step did not finish, so this step does it.")
	return in.start(ctx, command{name: run.Finish, records: true, run: withApp((*app.App).PostStep)})
}
