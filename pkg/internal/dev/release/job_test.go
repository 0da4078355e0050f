package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/loopback"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakedevto"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakegithub"
)

// cancelLimit is under the 7.5 seconds that a runner allows after SIGINT.
const cancelLimit = 7 * time.Second

func testPublishing(t *testing.T, image builtImage) {
	j := newJob(t, image)
	j.succeeds(j.start(image.entrypoint))
	contains(t, read(t, j.github, "file_commands/output"), "published=1\n")
	contains(t, read(t, j.github, "file_commands/summary"), "devto/hello")
	j.wantRecorded()

	requests := j.world.Count("", nil)
	j.succeeds(j.startPost())
	if more := j.world.Count("", nil) - requests; more > 0 {
		t.Errorf("with nothing left to do, the post step made %d requests", more)
	}
}

// testCancelling interrupts the run when dev.to has the post and has not said so.
func testCancelling(t *testing.T, image builtImage) {
	j, stored := newJob(t, image), make(chan struct{})
	j.world.Inject(sandbox.Rule{Service: sandbox.DevTo, Match: sandbox.Publishes, Times: 1,
		Fault: sandbox.Hang().AfterEffect().Then(func() { close(stored) })})
	main := j.start(image.entrypoint)
	select {
	case <-stored:
	case <-main.ended:
		t.Fatalf("the step ended without publishing:\n%s", &main.log)
	}
	interrupted := time.Now()
	check(t, main.process.Signal(os.Interrupt))
	<-main.ended
	took := time.Since(interrupted)
	t.Logf("the step ended %v after SIGINT:\n%s", took, &main.log)
	if took > cancelLimit {
		t.Errorf("the limit is %v", cancelLimit)
	}
	contains(t, read(t, j.github, "file_commands/output"), "queue-depth=")

	j.succeeds(j.startPost())
	j.wantRecorded()
}

// A job runs action.yml on a push of one article, as a runner would.
type job struct {
	*testing.T
	image builtImage
	world *sandbox.World
	repo  *gittest.Repo
	// github is the folder that is mounted as /github.
	github, post string
	env          map[string]string
}

func newJob(t *testing.T, image builtImage) *job {
	j := &job{T: t, image: image, world: sandbox.New(clock.Real{}), github: t.TempDir()}
	t.Cleanup(loopback.Serve(j.world))
	devto, err := url.Parse(j.world.URL(sandbox.DevTo))
	check(t, err)
	secure := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(devto))
	t.Cleanup(secure.Close)

	server, err := gittest.Start()
	check(t, err)
	t.Cleanup(server.Close)
	server.Accept(fakegithub.Token, true)
	j.repo, err = server.Create(fakegithub.Repo)
	check(t, err)
	commit, err := j.repo.Commit("main", map[string]string{"posts/hello.md": "---\ntitle: Hello\n---\nFirst words.\n"})
	check(t, err)
	check(t, j.repo.Checkout(j.github+"/workspace", "main"))

	write(t, j.github+"/workflow/event.json", `{"repository": {"default_branch": "main"}}`)
	check(t, os.Mkdir(j.github+"/home", 0o755))
	for _, name := range []string{"output", "state", "summary"} {
		write(t, j.github+"/file_commands/"+name, "")
	}
	j.env = map[string]string{
		"HOME": "/github/home", "GITHUB_WORKSPACE": "/github/workspace", "GITHUB_EVENT_PATH": "/github/workflow/event.json",
		"GITHUB_OUTPUT": "/github/file_commands/output", "GITHUB_STATE": "/github/file_commands/state", "GITHUB_STEP_SUMMARY": "/github/file_commands/summary",
		"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/heads/main", "GITHUB_SHA": commit, "GITHUB_RUN_ID": "1",
		"GITHUB_REPOSITORY": fakegithub.Repo, "GITHUB_SERVER_URL": server.URL, "GITHUB_API_URL": j.world.URL(sandbox.GitHub),
	}
	// The time zone has to come from the binary: the image has no files for it.
	j.uses(map[string]string{"devto-api-key": fakedevto.Key, "devto-url": secure.URL, "site-url": "none", "timezone": "Asia/Tokyo"})
	return j
}

// uses passes every input that action.yml declares, and only those.
func (j *job) uses(with map[string]string) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Post string `yaml:"post-entrypoint"`
		}
	}
	check(j.T, yaml.Unmarshal([]byte(read(j.T, top, "action.yml")), &action))
	j.post = action.Runs.Post
	for name, input := range action.Inputs {
		j.env["INPUT_"+strings.ToUpper(name)] = cmp.Or(with[name], strings.ReplaceAll(input.Default, "${{ github.token }}", fakegithub.Token))
	}
}

// A step is the program, as PID 1 among the image's files.
type step struct {
	bwrap   *exec.Cmd
	process *os.Process
	log     bytes.Buffer
	ended   chan struct{}
}

func (j *job) start(entrypoint []string) *step {
	args := []string{"bwrap", "--unshare-pid", "--as-pid-1", "--die-with-parent", "--info-fd", "3", "--clearenv",
		"--bind", j.image.root, "/", "--dev", "/dev", "--proc", "/proc", "--bind", j.github, "/github", "--chdir", "/github/workspace"}
	for name, value := range j.env {
		args = append(args, "--setenv", name, value)
	}
	info, infoEnd, err := os.Pipe()
	check(j.T, err)
	defer info.Close()
	s := &step{bwrap: command(j.T, "", nil, append(args, entrypoint...)...), ended: make(chan struct{})}
	s.bwrap.Stdout, s.bwrap.Stderr, s.bwrap.ExtraFiles = &s.log, &s.log, []*os.File{infoEnd}
	check(j.T, s.bwrap.Start())
	infoEnd.Close()
	go func() {
		_ = s.bwrap.Wait() // The exit code says it all.
		close(s.ended)
	}()

	var child struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(info).Decode(&child); err != nil {
		<-s.ended
		j.Fatalf("the step did not start: %v\n%s", err, &s.log)
	}
	s.process, err = os.FindProcess(child.PID)
	check(j.T, err)
	return s
}

func (j *job) startPost() *step {
	for line := range strings.Lines(read(j.T, j.github, "file_commands/state")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.env["STATE_"+name] = value
	}
	return j.start([]string{j.post})
}

func (j *job) succeeds(s *step) {
	j.Helper()
	<-s.ended
	if !s.bwrap.ProcessState.Success() {
		j.Fatalf("%v\n%s", s.bwrap.ProcessState, &s.log)
	}
	j.Log(&s.log)
}

func (j *job) wantRecorded() {
	j.Helper()
	posts := j.world.Posts(sandbox.DevTo)
	if len(posts) != 1 || !posts[0].Public {
		j.Fatalf("want one public post, got %+v", posts)
	}
	contains(j.T, git(j.T, j.repo.Dir, "show", "main:posts/hello.md"), "devto: "+posts[0].URL)
}
