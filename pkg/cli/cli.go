// Package cli is omni-publish as a GitHub Action and as a command line.
package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/term"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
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
