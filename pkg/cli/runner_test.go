package cli

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

func init() { scriptCommands["action"] = cmdAction }

// A job is one workflow job: a checkout, the main step and the post step.
type job struct {
	dir    string
	env    []string
	output bytes.Buffer
	exit   int
}

// cmdAction runs the Action as a runner would.
func cmdAction(ts *testscript.TestScript, neg bool, args []string) {
	s := sceneOf(ts)
	flags := flag.NewFlagSet("action", flag.ContinueOnError)
	event, payload := flags.String("event", "push", ""), flags.String("payload", "", "")
	ref, workflow := flags.String("ref", "refs/heads/main", ""), flags.String("workflow", "publish.yml", "")
	rerun, parallel, exit := flags.Int("rerun", 0, ""), flags.Int("parallel", 1, ""), flags.Int("exit", 1, "")
	noPost, realTime := flags.Bool("no-post", false, ""), flags.Bool("real-time", false, "")
	var with checkoutInputs
	flags.StringVar(&with.sparse, "sparse", "", "")
	flags.StringVar(&with.path, "path", "", "")
	flags.BoolVar(&with.submodules, "submodules", false, "")
	flags.BoolVar(&with.none, "no-checkout", false, "")
	ts.Check(flags.Parse(args))

	commit := s.repo.Tip("refs/heads/main")
	if *rerun > 0 {
		commit = s.commits[*rerun-1]
	}
	s.commits, s.since = append(s.commits, commit), s.world.Count("", nil)
	env := append(s.environment(ts, flags.Args()),
		"GITHUB_EVENT_NAME="+*event, "GITHUB_REF="+*ref, "GITHUB_SHA="+commit, "GITHUB_JOB=job", "GITHUB_RUN_ID="+strconv.Itoa(len(s.commits)),
		"GITHUB_WORKFLOW_REF="+fakegithub.Repo+"/.github/workflows/"+*workflow+"@"+*ref)
	if *payload != "" {
		env = append(env, "GITHUB_EVENT_PATH="+ts.MkAbs(*payload))
	}
	if *realTime || *parallel > 1 {
		offset := time.Until(s.file.read())
		s.offset.Store(&offset)
		defer func() { s.file.write(s.Now()); s.offset.Store(nil) }()
		env = append(env, "TEST_CLOCK_OFFSET="+offset.String())
	}
	jobs := make([]*job, *parallel)
	for i := range jobs {
		jobs[i] = s.newJob(ts, commit, with, env)
	}
	s.git.ResetStats()
	var wg sync.WaitGroup
	for _, j := range jobs {
		wg.Go(func() { s.runJob(ts, j, !*noPost) })
	}
	wg.Wait()
	s.file.write(s.Now().Add(time.Second))

	for _, j := range jobs {
		s.collect(ts, j)
		if neg && j.exit != *exit || !neg && j.exit != 0 {
			ts.Fatalf("the main step's exit code is %d", j.exit)
		}
	}
}

// environment passes the script's secrets as inputs, and its other variables as they are.
func (s *scene) environment(ts *testscript.TestScript, inputs []string) []string {
	env := []string{"GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=" + fakegithub.Repo}
	for _, name := range append(strings.Fields(ts.Getenv("PASS")), "TEST_CLOCK", "TEST_SITE", "GORACE", "GOCOVERDIR", "GITHUB_API_URL", "GITHUB_SERVER_URL") {
		env = append(env, name+"="+ts.Getenv(name))
	}
	for _, setting := range config.SettingsFor(all.Profiles) {
		value := ""
		for _, name := range setting.Env {
			value += ts.Getenv(name)
		}
		env = append(env, "INPUT_"+strings.ToUpper(setting.Name)+"="+value)
	}
	for _, input := range inputs {
		name, value, _ := strings.Cut(input, "=")
		env = append(env, "INPUT_"+strings.ToUpper(name)+"="+value)
	}
	return env
}

// checkoutInputs are those of actions/checkout.
type checkoutInputs struct {
	sparse, path     string
	submodules, none bool
}

func (s *scene) newJob(ts *testscript.TestScript, commit string, with checkoutInputs, env []string) *job {
	dir, err := os.MkdirTemp(ts.Getenv("TMPDIR"), "job")
	ts.Check(err)
	workspace := filepath.Join(dir, "workspace")
	ts.Check(os.MkdirAll(filepath.Join(workspace, with.path), 0o755))
	steps := [][]string{{"init", "--quiet"}, {"fetch", "--quiet", "--depth=1", "file://" + s.repo.Dir, commit}, {"checkout", "--quiet", "FETCH_HEAD"}}
	if sparse := with.sparse; sparse != "" {
		mode := "--cone"
		if strings.HasPrefix(sparse, "/") {
			mode = "--no-cone"
		}
		steps = append(steps, append([]string{"sparse-checkout", "set", mode}, strings.Split(sparse, ",")...))
	}
	if with.submodules {
		steps = append(steps, []string{"-c", "protocol.file.allow=always", "submodule", "--quiet", "update", "--init"})
	}
	if with.none {
		steps = nil
	}
	for _, args := range steps {
		_, err := gittest.Git(filepath.Join(workspace, with.path), args...)
		ts.Check(err)
	}
	files := []string{"GITHUB_WORKSPACE=" + workspace, "GITHUB_STATE=" + dir + "/state", "GITHUB_OUTPUT=" + dir + "/outputs", "GITHUB_STEP_SUMMARY=" + dir + "/summary.md"}
	return &job{dir: dir, env: append(files, env...)}
}

func (s *scene) runJob(ts *testscript.TestScript, j *job, post bool) {
	j.exit = s.step(ts, j, "omni-publish", j.env)
	state, _ := os.ReadFile(j.dir + "/state")
	if env := j.env; post {
		for line := range strings.Lines(string(state)) {
			env = append(env, "STATE_"+strings.TrimSpace(line))
		}
		if exit := s.step(ts, j, postProgram, env); exit != 0 {
			fmt.Fprintf(&j.output, "the post step's exit code is %d\n", exit)
			j.exit = max(j.exit, exit)
		}
	}
}

// step runs the program, and returns its exit code: -1 if it was killed.
func (s *scene) step(ts *testscript.TestScript, j *job, program string, env []string) int {
	dir, _, _ := strings.Cut(ts.Getenv("PATH"), string(os.PathListSeparator))
	if _, err := exec.LookPath(filepath.Join(dir, program)); err != nil {
		program = "omni-publish" // The released one has a single entry point.
	}
	cmd := exec.Command(filepath.Join(dir, program))
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.dir+"/workspace", env, &j.output, &j.output
	s.mu.Lock()
	must(cmd.Start())
	s.running = append(s.running, cmd)
	s.mu.Unlock()
	_ = cmd.Wait() // The exit code says it all.
	return cmd.ProcessState.ExitCode()
}

// signal reaches the step that started last.
func (s *scene) signal(sig os.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.running[len(s.running)-1].Process.Signal(sig) // It may have ended.
}

// collect shows the script the job's log, and leaves it summary.md and outputs.
func (s *scene) collect(ts *testscript.TestScript, j *job) {
	_, _ = io.MultiWriter(ts.Stdout(), &s.said).Write(j.output.Bytes())
	for _, name := range []string{"summary.md", "outputs"} {
		text, _ := os.ReadFile(filepath.Join(j.dir, name)) // A step that was killed leaves none.
		s.said.Write(text)
		ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), name), text, 0o600))
	}
}
