package workflow

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform/all"
)

func read(t *testing.T, text string) File {
	t.Helper()
	f, err := Read(fstest.MapFS{"w.yml": {Data: []byte(text)}}, "w.yml")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestTriggersInEverySpelling(t *testing.T) {
	for _, text := range []string{
		"on: push",
		"on: [push, release]",
		"on:\n  push:\n",
		"\ufeff\"on\":\r\n  push: {branches: main}\r\n  schedule: [{cron: '1 2 * * *'}]\r\n",
		"on:\n  workflow_dispatch: {inputs: {a: {type: choice, options: [b]}}}\n  push: {paths: ['**.md']}",
	} {
		if on := read(t, text).On; !on.Has("push") || on.Has("issue_comment") || !on["push"].Takes("main") {
			t.Errorf("%q gives %v", text, on)
		}
	}
}

func TestBranchFilters(t *testing.T) {
	for filter, want := range map[string]bool{
		"{branches: [master]}":              false,
		"{branches: ['ma*']}":               true,
		"{branches: ['**', '!main']}":       false,
		"{branches: ['!main', main]}":       true,
		"{branches-ignore: [main]}":         false,
		"{branches-ignore: [a], tags: [b]}": true,
		"{tags: ['v*']}":                    false,
	} {
		if got := read(t, "on:\n  push: "+filter).On["push"].Takes("main"); got != want {
			t.Errorf("%s takes main: %v", filter, got)
		}
	}
}

func TestAJobsPermissionsReplaceTheWorkflows(t *testing.T) {
	f := read(t, `
permissions: {contents: write, issues: write}
jobs:
  inherits: {}
  own: {permissions: {issues: write, contents: read}}
  none: {permissions: {}}
  reads: {permissions: read-all}
  writes: {permissions: write-all}
`)
	for job, want := range map[string]bool{"inherits": true, "own": false, "none": false, "reads": false, "writes": true} {
		if granted := f.Granted(job); granted == nil || granted.Writes("contents") != want {
			t.Errorf("%s is granted %v", job, granted)
		}
	}
	if granted := read(t, "jobs: {a: {}}").Granted("a"); granted != nil {
		t.Errorf("with none named, granted %v", granted)
	}
}

func TestOurSteps(t *testing.T) {
	for _, c := range []struct {
		step    Step
		ours    bool
		command string
	}{
		{Step{Uses: "org/omni-publish@v1"}, true, ""},
		{Step{Uses: "Fork/Omni-Publish@main", With: Values{"command": "Queue "}}, true, "queue"},
		{Step{Uses: "docker://ghcr.io/org/omni-publish:1", With: Values{"command": "${{ inputs.command }}"}}, true, ""},
		{Step{Uses: "./.github/actions/omni-publish"}, true, ""},
		{Step{Run: "set -e\n./bin/omni-publish queue --only bluesky"}, true, "queue"},
		{Step{Run: "cd blog && TZ=UTC omni-publish publish"}, true, "publish"},
		{Step{Run: "go run github.com/org/omni-publish@v1 finish"}, true, "finish"},
		{Step{Run: `git commit -m "omni-publish wrote these"`}, false, ""},
		{Step{Run: "cat .github/omni-publish.yml"}, false, ""},
		{Step{Uses: "other/omni-publish-badge@v1"}, false, ""},
	} {
		if c.step.Ours() != c.ours || c.step.Command() != c.command {
			t.Errorf("%+v: ours %v, command %q", c.step, c.step.Ours(), c.step.Command())
		}
	}
}

func TestTimeoutIsTheTighterOfJobAndStep(t *testing.T) {
	f := read(t, `
jobs:
  job: {timeout-minutes: 5, steps: [{uses: org/omni-publish@v1, timeout-minutes: 9}, {run: make, timeout-minutes: 1}]}
  step: {timeout-minutes: 5, steps: [{uses: org/omni-publish@v1, timeout-minutes: 2.5}]}
  expression: {timeout-minutes: "${{ vars.T }}", env: "${{ fromJSON(vars.E) }}"}
`)
	for job, want := range map[string]time.Duration{"job": 5 * time.Minute, "step": 150 * time.Second, "expression": 0, "absent": 0} {
		if got := f.Jobs[job].Timeout(); got != want {
			t.Errorf("%s: %v, want %v", job, got, want)
		}
	}
}

func TestPasses(t *testing.T) {
	f := read(t, `
jobs:
  input: {steps: [{uses: org/omni-publish@v1, with: {devto-api-key: x, dry-run: true}}]}
  variable: {env: {DEVTO_API_KEY: x}, steps: [{uses: org/omni-publish@v1}]}
  another: {steps: [{uses: org/omni-publish@v1}, {run: make, env: {DEVTO_API_KEY: x}}]}
`)
	for job, want := range map[string]bool{"input": true, "variable": true, "another": false} {
		if got := f.Passes(job, "devto-api-key", "DEVTO_API_KEY"); got != want {
			t.Errorf("%s: %v", job, got)
		}
	}
}

func TestPathsAndUnreadableFiles(t *testing.T) {
	files := fstest.MapFS{Dir + "/a.yml": {Data: []byte("jobs: [")}, Dir + "/b.yaml": {}, Dir + "/notes.md": {}, Dir + "/old/c.yml": {}}
	if got := Paths(files); !slices.Equal(got, []string{Dir + "/a.yml", Dir + "/b.yaml"}) {
		t.Errorf("paths %q", got)
	}
	if _, err := Read(files, Dir+"/a.yml"); err == nil || !strings.HasPrefix(err.Error(), Dir+"/a.yml: ") {
		t.Errorf("error %v", err)
	}
}

func TestTimeoutForLeavesTheDelayUncut(t *testing.T) {
	const ample = 6 * time.Hour
	longest := func(minutes int) time.Duration {
		return LongestDelay(Budget(ample, time.Duration(minutes)*time.Minute))
	}
	for delay := time.Duration(0); delay <= time.Hour; delay += 10 * time.Second {
		minutes := TimeoutFor(delay)
		if longest(minutes) < delay {
			t.Fatalf("%d minutes cut a delay of %v to %v", minutes, delay, longest(minutes))
		}
		if delay >= work && longest(minutes-1) >= delay {
			t.Fatalf("%d minutes would do for a delay of %v", minutes-1, delay)
		}
	}
}

func TestBudgetEndsBeforeTheJobDoes(t *testing.T) {
	for _, c := range []struct{ timeout, want time.Duration }{
		{0, 10 * time.Minute}, {time.Hour, 10 * time.Minute}, {5 * time.Minute, 210 * time.Second}, {time.Minute, 40 * time.Second},
	} {
		if got := Budget(10*time.Minute, c.timeout); got != c.want {
			t.Errorf("under %v: %v, want %v", c.timeout, got, c.want)
		}
	}
}

func TestWhatAStepRuns(t *testing.T) {
	uses := Uses([]File{read(t, `
on: [push, issue_comment]
jobs:
  a: {steps: [{uses: actions/checkout@v5}, {uses: org/omni-publish@v1}]}
  b: {steps: [{uses: org/omni-publish@v1, with: {command: queue}}]}
`)})
	if len(uses) != 2 || uses[0].Job != "a" || uses[0].Index != 1 {
		t.Fatalf("uses: %+v", uses)
	}
	if a := uses[0]; !a.RunsOn("push", "publish") || !a.Runs("triage") || a.Runs("preview", "queue") || a.RunsOn("schedule", "publish") {
		t.Error("the events do not decide for a step that names no command")
	}
	if b := uses[1]; !b.RunsOn("issue_comment", "queue") || b.Runs("publish", "triage") {
		t.Error("the command does not beat the events")
	}
}

func TestRivals(t *testing.T) {
	f := read(t, `
jobs:
  a: {steps: [{uses: someone/publish-devto@v2}, {run: npx dev-to-git}, {uses: org/omni-publish@v1}]}
  b: {steps: [{uses: someone/setup-devtools@v1}, {run: echo dev.to}, {uses: someone/publish-devto@v1}]}
`)
	if got := f.Rivals(all.Profiles); !slices.Equal(got, []string{"dev-to-git", "someone/publish-devto"}) {
		t.Errorf("rivals %q", got)
	}
}
