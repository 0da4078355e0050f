package runner_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/forge/runner"
)

const inActions = "GITHUB_ACTIONS=true"

func want(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	want(t, err, nil)
	return string(data)
}

// commands returns the lines of a log that a runner obeys. It ends a line at a
// carriage return too.
func commands(log string) (found []string) {
	for line := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			found = append(found, line)
		}
	}
	return found
}

// outputs reads a file of outputs as a runner does.
func outputs(file string) map[string]string {
	values := map[string]string{}
	for file != "" {
		var line string
		line, file, _ = strings.Cut(file, "\n")
		if name, delimiter, ok := strings.Cut(line, "<<"); ok && !strings.Contains(name, "=") {
			values[name], file, _ = strings.Cut(file, "\n"+delimiter+"\n")
		} else {
			name, value, _ := strings.Cut(line, "=")
			values[name] = value
		}
	}
	return values
}

var hostile = []string{
	"::", ":", "error", "::stop-commands::x", "##[", "#", "[", "\n", "\r", "\r\n", " ", "\t", "\u00a0", "\u0085", "\u2028",
	"\x00", "\x1b[2J", "\xff", "%0A", "%", ",", ",title=x", "=", "<<", "EOF", "other=1",
}

func checkStaysText(t *testing.T, text string) {
	t.Helper()
	var log strings.Builder
	r := runner.New([]string{inActions}, &log)
	r.Logf("%s", text)
	r.Logf(":%s", text)
	if found := commands(log.String()); found != nil || strings.Contains(log.String(), "\x1b") {
		t.Fatalf("%q was logged as %q", text, log.String())
	}

	log.Reset()
	r.Annotate(runner.Annotation{Level: runner.Warning, Message: text, File: "a" + text, Line: 3})
	line := strings.TrimSuffix(log.String(), "\n")
	properties, _, _ := strings.Cut(strings.TrimPrefix(line, "::warning "), "::")
	if _, rest, _ := strings.Cut(properties, ","); rest != "line=3" || strings.ContainsAny(line, "\r\n") || strings.Contains(line, "##[") {
		t.Fatalf("%q was annotated as %q", text, line)
	}
}

// hostileTexts joins those pieces at random, the same way each time.
func hostileTexts(n int) []string {
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range texts {
		for range random.IntN(7) {
			texts[i] += hostile[random.IntN(len(hostile))]
		}
	}
	return texts
}

func TestTextCannotIssueACommand(t *testing.T) {
	for _, text := range hostileTexts(5000) {
		checkStaysText(t, text)
	}
}

func FuzzTextCannotIssueACommand(f *testing.F) {
	for _, piece := range hostile {
		f.Add(piece)
	}
	f.Fuzz(checkStaysText)
}

func TestValueCannotSetAnotherOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	r, values := runner.New([]string{"GITHUB_OUTPUT=" + path}, nil), map[string]string{}
	for i, text := range hostileTexts(300) {
		name := strings.Repeat("n", i+1)
		values[name] = text
		want(t, r.SetOutput(name, text), nil)
	}
	want(t, outputs(read(t, path)), values)
}

func TestAnnotations(t *testing.T) {
	placed := runner.Annotation{Level: runner.Error, Message: "100% wrong\nFix it", File: "posts/a,b:c.md"}
	for _, c := range []struct {
		actions, colour bool
		annotation      runner.Annotation
		want            string
	}{
		{true, false, placed, "::error file=posts/a%2Cb%3Ac.md,line=1::100%25 wrong%0AFix it\n"},
		{true, false, runner.Annotation{Level: runner.Notice, Message: "std::vector"}, "::notice::std::vector\n"},
		{false, false, placed, "posts/a,b:c.md:1: error: 100% wrong\nFix it\n"},
		{false, true, runner.Annotation{Level: runner.Warning, Message: "Late"}, "\x1b[1;33mwarning\x1b[0m: Late\n"},
	} {
		var log strings.Builder
		r := runner.New(nil, &log)
		r.Actions, r.Colour = c.actions, c.colour
		r.Annotate(c.annotation)
		want(t, log.String(), c.want)
	}
}

func TestEveryWayOutIsScrubbed(t *testing.T) {
	const key = "key:with,100%-of-the-escapes"
	path := filepath.Join(t.TempDir(), "all")
	var log strings.Builder
	r := runner.New([]string{inActions, "GITHUB_OUTPUT=" + path, "GITHUB_STATE=" + path, "GITHUB_STEP_SUMMARY=" + path}, &log)
	r.Scrubber.Add(key)
	r.Logf("seen %s", key)
	r.Annotate(runner.Annotation{Level: runner.Error, Message: "seen " + key, File: key})
	want(t, []error{r.SetOutput("seen", key), r.SaveState("seen", key), r.AddSummary("seen " + key)}, make([]error, 3))
	if all := log.String() + read(t, path); strings.Contains(all, "escapes") || strings.Count(all, "seen") != 5 {
		t.Errorf("got %q", all)
	}
}

func TestFilesThatAreAbsentOrUnwritable(t *testing.T) {
	want(t, runner.New(nil, nil).SetOutput("a", "b"), nil)
	if runner.New([]string{"GITHUB_OUTPUT=" + t.TempDir()}, nil).SetOutput("a", "b") == nil {
		t.Error("an output was lost without an error")
	}
}

func TestInputsAndState(t *testing.T) {
	r := runner.New([]string{inActions, "INPUT_DEVTO-API-KEY= a=b\n", "STATE_ran=yes", "HOME=/home"}, nil)
	want(t, r.Inputs(), map[string]string{"devto-api-key": "a=b"})
	want(t, []any{r.Actions, r.State("ran"), r.Getenv("HOME")}, []any{true, "yes", "/home"})
}

func TestJob(t *testing.T) {
	path := filepath.Join(t.TempDir(), "event.json")
	r := runner.New([]string{
		"GITHUB_EVENT_PATH=" + path, "GITHUB_REPOSITORY=org/.github", "GITHUB_RUN_ID=7", "GITHUB_SERVER_URL=https://git.test/",
		"GITHUB_WORKFLOW_REF=org/.github/.github/workflows/queue.yml@refs/heads/a@b",
	}, nil)
	if _, err := r.Job(); err == nil {
		t.Error("a missing event gave no error")
	}
	want(t, os.WriteFile(path, []byte(`{"repository":{"private":true},"release":{"tag_name":"v1","body":null}}`), 0o644), nil)
	job, err := r.Job()
	want(t, []any{err, job.Workflow, job.RunURL, job.Event.Release.Tag, *job.Event.Repository.Private},
		[]any{nil, ".github/workflows/queue.yml", "https://git.test/org/.github/actions/runs/7", "v1", true})

	for event, unmerged := range map[string]bool{"push": false, "pull_request": true, "pull_request_target": true, "merge_group": true} {
		want(t, runner.Job{EventName: event}.PullRequest(), unmerged)
	}
}
