package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

// postProgram is the name under which the program is the Action's post step, and nothing else.
const postProgram = "omni-publish-post"

// The main step leaves its phase for the post step.
const (
	phase    = "omni_publish_phase"
	started  = "started"
	finished = "finished"
)

func (in *invocation) runAction(ctx context.Context) error {
	in.dir, in.given = cmp.Or(in.Runner.Getenv("GITHUB_WORKSPACE"), "."), in.Runner.Inputs()
	name := strings.ToLower(in.given["command"])
	delete(in.given, "command")
	if name == "" && strings.TrimSpace(in.given["release"]+in.Runner.Getenv("OMNI_PUBLISH_RELEASE")) != "" {
		name = run.Announce
	}

	if in.isPostStep() {
		return in.runPostStep(ctx, name)
	}
	if err := in.Runner.SaveState(phase, started); err != nil {
		return err
	}
	err := in.runMainStep(ctx, name)
	if ctx.Err() != nil {
		return err // The post step has minutes for what this one had seconds for.
	}
	return errors.Join(err, in.Runner.SaveState(phase, finished))
}

// isPostStep goes by the program's name. Only where the binary is installed alone, and so has to
// serve as both steps, does the main step's state tell them apart. That is a guess, so the log has it.
func (in *invocation) isPostStep() bool {
	if in.program == postProgram {
		return true
	}
	self, _ := os.Executable() // If that is unknown, it counts as alone.
	if in.Runner.State(phase) == "" || exists(filepath.Dir(self), postProgram) {
		return false
	}
	in.Runner.Logf("This is taken for the post step, since STATE_%s is set and no %s stands beside the program.", phase, postProgram)
	return true
}

func (in *invocation) runMainStep(ctx context.Context, name string) (err error) {
	if in.Job, err = in.Runner.Job(); err != nil {
		return err
	}
	in.enterCheckout()
	c, err := in.commandNamed(cmp.Or(name, workflow.DefaultCommand(in.Job.EventName)))
	if err != nil {
		return err
	}
	if c.local {
		return config.Usagef("command: %s writes files for you to look at, so run it on your own machine", c.name)
	}
	return in.start(ctx, c)
}

func (in *invocation) runPostStep(ctx context.Context, name string) (err error) {
	if in.Runner.State(phase) == finished {
		return nil
	}
	if in.Job, err = in.Runner.Job(); err != nil {
		return err
	}
	c, _ := in.commandNamed(cmp.Or(name, workflow.DefaultCommand(in.Job.EventName)))
	if !c.records || in.Job.PullRequest() {
		return nil
	}
	in.enterCheckout()
	in.Runner.Logf("The main step did not finish, so this step does it.")
	return in.start(ctx, command{name: run.Finish, records: true, run: withApp((*app.App).PostStep)})
}
