// Package cli is omni-publish as a GitHub Action and as a command line.
package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

// The exit codes.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// Run runs omni-publish with the arguments, less the program's name, and returns
// its exit code. With none, in a workflow job, it is the Action.
func Run(args []string) int { return machine().run(args) }

// A system is everything outside the program.
type system struct {
	// program is the name by which it was started.
	program        string
	environ        []string
	stdout, stderr io.Writer
	// terminal reports that a person is reading stderr.
	terminal  bool
	clock     clock.Clock
	rand      io.Reader
	transport http.RoundTripper
	platforms platform.List
}

func machine() system {
	return system{
		program: filepath.Base(os.Args[0]), environ: os.Environ(), stdout: os.Stdout, stderr: os.Stderr, terminal: term.IsTerminal(int(os.Stderr.Fd())),
		clock: clock.Real{}, rand: rand.Reader, transport: http.DefaultTransport, platforms: all.Profiles,
	}
}

func (s system) run(args []string) int {
	// A second signal changes nothing: the run is already finishing.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	in := &invocation{system: s}
	in.App = app.App{Build: build(), Runner: runner.New(s.environ, s.stderr), Clock: s.clock, Rand: s.rand, Transport: agentTransport{s.transport, userAgent()}}
	defer in.close()
	var err error
	if s.program == postProgram || len(args) == 0 && in.Runner.Actions {
		in.Runner, in.action = runner.New(s.environ, s.stdout), true
		err = in.runAction(ctx)
	} else {
		in.Runner.Colour = s.terminal && in.Runner.Getenv("NO_COLOR") == "" && in.Runner.Getenv("TERM") != "dumb"
		err = in.runCommandLine(ctx, args)
	}
	return in.exit(err)
}

// errReported is a failure that has been explained already.
var errReported = errors.New("failed")

// green turns a run's verdict into an error.
func green(ok bool) error {
	if ok {
		return nil
	}
	return errReported
}

func (in *invocation) exit(err error) int {
	if err == nil {
		return exitOK
	}
	if !errors.Is(err, errReported) {
		for _, a := range run.Annotations(err) {
			in.Runner.Annotate(a)
		}
	}
	if _, usage := errors.AsType[config.UsageError](err); usage {
		return exitUsage
	}
	return exitFailed
}

// version is set by the release build.
var version string

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return cmp.Or(version, "(devel)")
}

// build adds the program's size to its version, which is the same for all that are built from source.
func build() string {
	path, _ := os.Executable()
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(currentVersion(), " ", info.Size())
	}
	return currentVersion()
}

// userAgent is a product and a bare version, such as omni-publish/1.2.3, because
// some platforms' firewalls refuse an agent that reads as prose.
func userAgent() string {
	return "omni-publish/" + strings.TrimPrefix(strings.Trim(currentVersion(), "()"), "v")
}

// An agentTransport sets the User-Agent of every request that does not name us in a form of its own.
type agentTransport struct {
	next  http.RoundTripper
	agent string
}

func (t agentTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if !strings.Contains(r.UserAgent(), "omni-publish") {
		r.Header.Set("User-Agent", t.agent)
	}
	return t.next.RoundTrip(r)
}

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
