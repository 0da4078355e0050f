//go:build linux

package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/dev/gittest"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
)

// A runner takes a repository's jobs from Gitea, as its own runner does, and has act run them.
type runner struct {
	*server
	act, action string
	identity    http.Header
}

// A task is the context of one job.
type task struct {
	EventName string          `json:"event_name"`
	Event     json.RawMessage `json:"event"`
	Workflow  string          `json:"workflow"`
	Ref       string          `json:"ref"`
	Token     string          `json:"token"`
	ServerURL string          `json:"server_url"`
	APIURL    string          `json:"api_url"`
}

const runnerService = "/api/actions/runner.v1.RunnerService/"

// launcher stands where the container does, since act cannot start one without an engine.
const launcher = `// @ts-check
process.exit(require("node:child_process").spawnSync(%q, {stdio: "inherit"}).status ?? 1);
`

func newRunner(s *server, act string) *runner {
	var registration struct{ Token string }
	s.api(owner, http.MethodPost, repo+"/actions/runners/registration-token", "", &registration)
	var registered struct{ Runner struct{ UUID, Token string } }
	s.call(http.Header{}, http.MethodPost, runnerService+"Register",
		fmt.Sprintf(`{"name": "test", "version": "1", "labels": ["ubuntu-latest"], "token": %q}`, registration.Token), &registered)
	r := &runner{server: s, act: act, action: s.TempDir(), identity: http.Header{"X-Runner-Uuid": {registered.Runner.UUID}, "X-Runner-Token": {registered.Runner.Token}}}

	bin := s.TempDir()
	program, post := filepath.Join(bin, "omni-publish"), filepath.Join(bin, "omni-publish-post")
	s.output(exec.Command("go", "build", "-C", testfiles.Path("."), "-o", program, "."))
	check(os.Symlink(program, post))
	metadata, _, _ := strings.Cut(readFile("action.yml"), "\nruns:")
	check(os.CopyFS(r.action, fstest.MapFS{
		"action.yml": {Data: []byte(metadata + "\nruns: {using: node20, main: main.js, post: post.js}\n")},
		"main.js":    {Data: fmt.Appendf(nil, launcher, program)},
		"post.js":    {Data: fmt.Appendf(nil, launcher, post)},
	}))
	return r
}

func readFile(name string) string { return string(must(os.ReadFile(testfiles.Path(name)))) }

// printed returns the first workflow on a page of the manual that has the trigger.
func printed(page, trigger string) string {
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readFile(page), -1) {
		if triggers, _, isWorkflow := strings.Cut(block[1], "\njobs:"); isWorkflow && regexp.MustCompile(`(?m)^(on:|  ) ?`+trigger+`\b`).MatchString(triggers) {
			return block[1]
		}
	}
	panic(page + " has no workflow that runs on " + trigger)
}

// next returns the next job for that event whose payload has the text. It drops any that come before.
func (r *runner) next(event, text string) task {
	r.Helper()
	var t task
	r.await("a job for "+event+" with "+text, func() bool {
		var fetched struct{ Task struct{ Context task } }
		r.call(r.identity, http.MethodPost, runnerService+"FetchTask", "{}", &fetched)
		t = fetched.Task.Context
		return t.EventName == event && strings.Contains(string(t.Event), text)
	})
	return t
}

// run runs the task's workflow in a shallow clone. It returns the log, and whether the job passed.
func (r *runner) run(t task, args ...string) (log string, green bool) {
	dir := r.TempDir()
	clone, event := filepath.Join(dir, "clone"), filepath.Join(dir, "event.json")
	check(os.WriteFile(event, t.Event, 0o600))
	must(gittest.Git(dir, "init", "--quiet", "--initial-branch=main", clone))
	must(gittest.Git(clone, "fetch", "--quiet", "--depth=1", r.remote(), t.Ref))
	must(gittest.Git(clone, "reset", "--quiet", "--hard", "FETCH_HEAD"))
	cmd := exec.CommandContext(r.Context(), r.act, append([]string{
		t.EventName, "--directory", clone, "--workflows", filepath.Join(clone, workflows, t.Workflow), "--eventpath", event,
		"--platform", "ubuntu-latest=-self-hosted", "--pull=false", "--action-offline-mode", "--container-daemon-socket", "-",
		"--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1",
		"--local-repository", t.ServerURL + "/org/omni-publish@v1=" + r.action, "--secret", "GITHUB_TOKEN=" + t.Token,
		"--env", "GITHUB_SERVER_URL=" + t.ServerURL, "--env", "GITHUB_API_URL=" + t.APIURL, "--env", "GITHUB_REPOSITORY=" + repository,
	}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "ACT_DISABLE_VERSION_CHECK=1", "DOCKER_HOST=unix://" + dir + "/none.sock"}
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

// remote is the repository's address, with its owner's token.
func (s *server) remote() string {
	return strings.Replace(s.url, "//", "//"+owner+":"+s.tokens[owner]+"@", 1) + "/" + repository
}
