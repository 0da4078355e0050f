package simulation

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

// signalGrace is how long a runner lets a cancelled step live.
const signalGrace = 7500 * time.Millisecond

type command func(*app.App, context.Context) bool

// A job is what a workflow is asked to do. Running it again changes none of this.
type job struct {
	title    string
	command  command
	checkout *commit
	event    runner.Event
	// text and only are the inputs of those names.
	text, only string
	// build is that of the program, if it is not the usual one.
	build string
	// orders are the retries among its commands.
	orders []*order
}

// A machine is the runner that a job gets.
type machine struct {
	fate fate
	skew time.Duration
	// cancel, if set, is when the job is told to stop.
	cancel time.Duration
	// vanishes reports that no post step follows a death.
	vanishes bool
	// log, if set, gets what the program says.
	log *strings.Builder
}

func (s *stage) publishJob() job {
	return job{title: "publish", command: (*app.App).Publish, checkout: s.origin.tip()}
}

// run runs the job's main step and, if that does not finish, its post step.
func (s *stage) run(j job, m machine) {
	s.jobs = append(s.jobs, j)
	inputs := maps.Clone(s.inputs)
	inputs["text"], inputs["only"] = j.text, j.only
	main := &process{stage: s, Clock: s.clock, machine: m, name: fmt.Sprint("run ", len(s.jobs))}
	post := &process{stage: s, Clock: s.clock, machine: m, name: fmt.Sprint("post ", len(s.jobs))}
	s.say(main.name, "START %s, on commit %d, clock %v off", j.title, j.checkout.number, m.skew)

	hear := func(until time.Time) {
		for _, o := range j.orders {
			o.heard = until
		}
	}
	began := s.clock.Now()
	hear(began.Add(day))

	signal, cancel := context.WithCancel(context.Background())
	defer cancel()
	s.clock.Parallel(
		func() { main.exec(signal, j, inputs) },
		func() {
			if m.cancel > 0 && !main.endsWithin(m.cancel) {
				s.say(main.name, "CANCELLED")
				if cancel(); !main.endsWithin(signalGrace) {
					main.kill()
				}
			}
			_ = s.clock.Await(context.Background(), main.over)
			if (main.dead || signal.Err() != nil) && !m.vanishes {
				j.command = (*app.App).PostStep
				post.exec(context.Background(), j, inputs)
			}
		},
	)
	if hear(s.clock.Now()); main.dead || main.cutOff {
		s.mute = append(s.mute, span{began.Add(m.skew), s.clock.Now().Add(m.skew)})
	}
	s.watchAll()
}

// A process is the program's way to the world: its clock, log, transport and store.
type process struct {
	clock.Clock
	machine
	stage      *stage
	name       string
	dead, done bool
	// cutOff reports that a call to git has failed.
	cutOff  bool
	glances int
}

func (p *process) exec(signal context.Context, j job, inputs map[string]string) {
	s := p.stage
	a := &app.App{
		Config: must(loadConfig(inputs, j.checkout.files)), Runner: runner.New([]string{"GITHUB_ACTIONS=true"}, p),
		Job:   runner.Job{Ref: branch, Commit: j.checkout.id, Repository: fakegithub.Repo, ServerURL: "https://github.com", Event: j.event},
		Files: j.checkout.files, Store: p, Clock: p, Rand: s.random, Transport: p, Build: j.build,
	}
	if s.Tamper != nil {
		s.Tamper(a)
	}
	a.Forge = must(forge.New(forge.Options{
		APIURL: s.world.URL(sandbox.GitHub), Token: a.Config.GitHubToken, Repository: fakegithub.Repo,
		HTTP: a.HTTP(), RetryDelays: a.Config.RetryDelays, Scrubber: a.Runner.Scrubber,
	}))
	var err error
	if j.checkout.partial {
		err = a.CompleteSettings(signal, func(files fs.FS) error {
			c, err := loadConfig(inputs, files)
			a.Config = cmp.Or(c, a.Config)
			return err
		}, nil)
	}
	green := err == nil && j.command(a, signal)
	p.done = true
	s.say(p.name, "END, green: %v", green)
}

func (p *process) over() bool { return p.dead || p.done }

func (p *process) endsWithin(d time.Duration) bool {
	ctx, cancel := p.WithTimeout(context.Background(), d)
	defer cancel()
	_ = p.Await(ctx, p.over)
	return p.over()
}

func (p *process) kill() {
	if !p.dead {
		p.stage.say(p.name, "KILLED")
	}
	p.dead = true
}

// live ends the calling task if the process is dead. Each way to the world passes here.
func (p *process) live() {
	if p.dead {
		runtime.Goexit()
	}
}

// maxGlances is more looks at the clock than any run needs. One that takes more is in a loop.
const maxGlances = 200_000

func (p *process) Now() time.Time {
	if p.glances++; p.glances == maxGlances {
		p.stage.breach(Stuck, "%s never ends: %s", p.name, debug.Stack())
		p.kill()
	}
	if p.glances >= maxGlances {
		p.live()
	}
	return p.Clock.Now().Add(p.skew)
}

func (p *process) Sleep(ctx context.Context, d time.Duration) error {
	err := p.Clock.Sleep(ctx, d)
	p.live()
	return err
}

func (p *process) Parallel(tasks ...func()) {
	p.Clock.Parallel(tasks...)
	p.live()
}

// Write is the log, in which the program owns up to a panic that it has survived.
func (p *process) Write(line []byte) (int, error) {
	p.live()
	if bytes.Contains(line, []byte("a bug in omni-publish")) {
		p.stage.breach(Panic, "%s: %s", p.name, line)
	}
	if p.log != nil {
		p.log.Write(line)
	}
	p.stage.say(p.name, "| %s", bytes.TrimSpace(line))
	return len(line), nil
}

func (p *process) RoundTrip(r *http.Request) (resp *http.Response, err error) {
	p.live()
	var m mishap
	answered := func(int, error) {}
	// The sandbox asks its hook before any other task can run.
	p.stage.world.Hook(func(r sandbox.Request) sandbox.Fault {
		m = p.decide(call{r.Service, r.Op, r.Writes})
		answered = p.stage.judgeRequest(r)
		return m.fault().Then(func() {
			if r.Writes {
				p.stage.watch(r.Service)
			}
			if m.fatal {
				p.kill()
			}
		})
	})
	resp, err = p.stage.world.Transport().RoundTrip(r)
	if timeout := p.Sleep(r.Context(), m.back); err == nil && timeout != nil {
		return nil, timeout
	}
	if err != nil {
		answered(0, err)
		return nil, err
	}
	answered(resp.StatusCode, nil)
	return resp, nil
}

func (p *process) decide(c call) mishap {
	m := p.fate(c)
	p.stage.say(p.name, "%s %s: %v", c.service, c.op, m)
	return m
}
