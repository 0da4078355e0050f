package doctor

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/secret"
)

// checkWorkflows judges each step that runs omni-publish, and then all together.
func (x *examination) checkWorkflows() {
	x.subject = "workflows"
	files, errs := workflow.ReadAll(x.Files)
	var steps []*step
	for _, use := range workflow.Uses(files) {
		s := x.newStep(use)
		s.check(x)
		steps, x.checks = append(steps, s), append(x.checks, s.checks...)
	}
	for _, err := range errs {
		x.add(Warning, "Correct it: GitHub does not run it either.", "%v", err)
	}
	switch dir := x.home.Workflows; {
	case len(steps) == 0 && x.gitOnly:
		x.add(Warning, "Have a scheduler run `omni-publish publish` after each push, and once a day.", "none runs omni-publish")
		return
	case len(steps) == 0:
		x.add(Failure, "`omni-publish init` writes them.", "none in %s runs omni-publish", dir)
		return
	case !slices.ContainsFunc(steps, func(s *step) bool { return path.Dir(s.File.Path) == dir }):
		x.add(Failure, "Move ours there.", "the forge runs those in %s, and so not %s", dir, steps[0].File.Path)
	}
	for _, file := range workflow.Starters(workflow.Uses(files)) {
		if problem, fix := file.Fragile(); problem != "" {
			x.add(Warning, fix, "%s", problem)
		}
	}
	x.checkSchedule(steps)
	x.checkStateKey(steps)
	if !slices.ContainsFunc(steps, func(s *step) bool { return s.RunsOn("issue_comment", "triage") }) {
		x.add(Warning, "`omni-publish init` adds one.", "none runs triage on issue_comment, so the watchdog issue's commands go unanswered")
	}
	for _, file := range files {
		for _, rival := range file.Rivals(x.Config.Platforms) {
			x.add(Warning, "Remove that step.", "%s also runs %s, and with two tools an article can be posted twice", file.Path, rival)
		}
	}
}

// checkSchedule looks for an account whose deferred work nothing comes back for.
func (x *examination) checkSchedule(steps []*step) {
	var stranded []string
	for _, s := range steps {
		for _, a := range s.config.Sending() {
			collects := func(other *step) bool {
				return (other.RunsOn("schedule", "publish") || a.Platform.Announces() && other.RunsOn("schedule", "queue")) &&
					slices.ContainsFunc(other.config.Sending(), func(b config.Account) bool { return b.Name == a.Name })
			}
			if s.Runs(sending...) && !slices.ContainsFunc(steps, collects) && !slices.Contains(stranded, a.Name) {
				stranded = append(stranded, a.Name)
				x.add(Failure, workflow.AddSchedule,
					"no schedule picks up what %s defers for %s, as over the daily limit or in an outage", s.File.Path, a.Name)
			}
		}
	}
	stopped := watchdog.Watch{Now: x.HTTP.Clock.Now()}.StoppedSchedules(x.state)
	for _, p := range stopped {
		x.add(Warning, p.Fix, "%s seems to have stopped: %s", p.Subject, p.Evidence)
	}
	if len(stranded)+len(stopped) == 0 && slices.ContainsFunc(steps, func(s *step) bool { return s.RunsOn("schedule", "publish", "queue") }) {
		x.ok("a schedule picks up deferred work")
	}
}

// checkStateKey looks for a step that cannot open the tokens that another renews.
func (x *examination) checkStateKey(steps []*step) {
	keyed := slices.IndexFunc(steps, func(s *step) bool { return s.config.StateKey != nil })
	for _, s := range steps {
		renews := slices.ContainsFunc(s.config.Sending(), func(a config.Account) bool { return a.Platform.Renews })
		if keyed >= 0 && renews && s.config.StateKey == nil && s.Runs(recording...) {
			x.add(Failure, "Pass it the same state-key.", "%s has no state-key, so it cannot open the tokens that %s renews", s.File.Path, steps[keyed].File.Path)
		}
	}
}

// The commands that make posts, and those that write to the ledger.
var (
	sending   = []string{"publish", "queue", "announce"}
	recording = append([]string{"finish", "triage"}, sending...)
)

// A step is one use of omni-publish in a workflow, with the settings that it gets.
type step struct {
	workflow.Use
	findings
	config *config.Config
}

func (x *examination) newStep(use workflow.Use) *step {
	s := &step{Use: use, findings: findings{subject: path.Base(use.File.Path)}}
	if len(use.File.Jobs) > 1 {
		s.subject += ", job " + use.Job
	}
	settings, given := x.Config.Settings, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(use.With)) {
		if input := strings.ToLower(name); input != "command" {
			setting, _ := settings.Named(input)
			given[input] = s.evaluate(setting, use.With[name])
		}
	}
	getenv := func(variable string) string {
		value := use.File.Variable(use.Job, use.Step, variable)
		if i := slices.IndexFunc(settings, func(s config.Setting) bool { return slices.Contains(s.Env, variable) }); i >= 0 {
			return s.evaluate(settings[i], value)
		}
		return value
	}
	var err error
	s.config, err = config.Load(config.Sources{Platforms: x.Config.Platforms, Given: given, Getenv: getenv, Files: x.Files})
	for _, mistake := range each(err) {
		if !slices.Contains(each(x.Mistakes), mistake) {
			s.add(Failure, "", "%s", mistake)
		}
	}
	return s
}

// evaluate returns a value to stand for what a setting gets when the workflow
// runs. A secret is taken to be set, and any other expression to be the default.
func (s *step) evaluate(setting config.Setting, value string) string {
	switch expression := workflow.IsExpression(value); {
	case setting.Name == "" || value == "":
	case setting.Secret && !expression:
		s.add(Failure, "Revoke it, and pass a new one from a repository secret.", "%s is written out in the file", setting.Name)
	case setting.Name == "state-key":
		return secret.NewKey()
	case expression && !setting.Secret:
		return ""
	}
	return value
}

func (s *step) check(x *examination) {
	if s.Runs(recording...) {
		s.checkTimeout()
		s.checkCommitSteps()
	}
	s.checkPermissions(x.protected)
	s.checkCalls()
	before := s.File.Jobs[s.Job].Steps[:s.Index]
	if s.Runs("publish", "preview") && !slices.ContainsFunc(before, func(b workflow.Step) bool { return checksOut.MatchString(b.Uses + " " + b.Run) }) {
		s.add(Failure, "Add `- uses: actions/checkout@v5` before it.", "nothing checks the repository out, so it sees no article")
	}
	if push := s.File.On["push"]; s.RunsOn("push", "publish") && x.branch != "" && !push.Takes(x.branch) {
		s.add(Failure, "Add it to on.push.branches, or correct the branch setting.", "a push to %s, the branch that publishes, does not start it", x.branch)
	}
	if s.Runs(sending...) && len(s.config.Sending()) == 0 && len(s.config.Manual) == 0 {
		example := s.config.Platforms.Simplest()
		s.add(Warning, fmt.Sprintf("Add an input such as `%s: ${{ secrets.%s }}`.", example.SecretInput(), config.SecretVariable(example)), "it passes no account's secret")
	}
	if len(s.checks) == 0 {
		s.ok("its inputs, permissions and timeout are in order")
	}
}

// checkCalls looks for a caller that keeps from the step what its own workflow would give it.
func (s *step) checkCalls() {
	for _, call := range s.Calls {
		if call.File.Jobs[call.Job].Secrets.Kind == 0 && s.Runs(sending...) {
			s.add(Failure, "Add `secrets: inherit` to that job.", "%s calls it with no secret", call.File.Path)
		}
		granted := call.File.Granted(call.Job)
		for _, scope := range slices.Sorted(maps.Keys(s.File.Granted(s.Job))) {
			if s.File.Granted(s.Job).Writes(scope) && scope != workflow.EveryScope && !granted.Writes(scope) {
				s.add(Failure, "Add `"+scope+": write` to the caller's permissions.", "it asks to write %s, and %s, which calls it, may not", scope, call.File.Path)
			}
		}
	}
}

func (s *step) checkTimeout() {
	var delay time.Duration
	if s.Runs("queue") {
		delay = s.config.MaxDelay
	}
	timeout, needed := s.File.Jobs[s.Job].Timeout(), workflow.TimeoutFor(delay)
	fix := fmt.Sprintf("Set timeout-minutes: %d or more.", needed)
	switch short := timeout > 0 && timeout < time.Duration(needed)*time.Minute; {
	case short && delay > 0:
		s.add(Failure, fix, "timeout-minutes: %g is shorter than the delay of up to %v plus the work", timeout.Minutes(), delay)
	case short:
		s.add(Warning, fix, "timeout-minutes: %g leaves little time to start and to work", timeout.Minutes())
	case workflow.LongestDelay(s.config.TimeBudget) < delay:
		s.add(Warning, fmt.Sprintf("Set time-budget: %dm or more.", needed), "time-budget: %v is shorter than the delay of up to %v plus the work", s.config.TimeBudget, delay)
	}
}

func (s *step) checkPermissions(protectedBranch bool) {
	if token := s.config.GitHubToken; token != "" && !workflowToken.MatchString(token) {
		return // The workflow's permissions do not bind a token of the user's own.
	}
	verdict, scopes := Failure, []string{"contents", "issues"}
	switch {
	case !s.Runs(recording...):
		verdict, scopes = Warning, nil
	case s.Runs("publish") && (protectedBranch || s.config.WriteBack == config.WriteBackPullRequest):
		scopes = append(scopes, "pull-requests")
	}
	if s.RunsOn("pull_request", "preview") && !slices.Contains(scopes, "pull-requests") {
		scopes = append(scopes, "pull-requests")
	}
	granted := s.File.Granted(s.Job)
	if granted == nil && len(s.Calls) > 0 && len(s.File.On) == 1 { // It is only ever called, and has its caller's.
		granted = s.Calls[0].File.Granted(s.Calls[0].Job)
	}
	lacking := slices.DeleteFunc(scopes, granted.Writes)
	if len(lacking) == 0 {
		return
	}
	wanted := strings.Join(lacking, ": write, ") + ": write"
	if granted == nil {
		s.add(Warning, "Add `permissions: {"+wanted+"}`.", "it names no permissions, and a repository's default is usually read-only")
	} else {
		s.add(verdict, "Add `"+wanted+"` to its permissions.", "its token may not write %s", strings.Join(lacking, " or "))
	}
}

var (
	workflowToken = regexp.MustCompile(`(?i)\b(?:github\.token|secrets\.GITHUB_TOKEN)\b`)
	checksOut     = regexp.MustCompile(`checkout|\bclone\b|download-artifact`)
	commits       = regexp.MustCompile(`\bgit\b.*\s(?:commit|push)\b|git-auto-commit-action|add-and-commit|github-push-action|create-pull-request`)
	// Without one of these functions, GitHub adds success() to a condition.
	evenOnFailure = regexp.MustCompile(`always\(\)|!\s*cancelled\(\)|failure\(\)`)
)

// checkCommitSteps looks for a later step that saves what was published, but
// only if nothing failed: the run that most needs it then loses its record.
func (s *step) checkCommitSteps() {
	for _, id := range slices.Sorted(maps.Keys(s.File.Jobs)) {
		job := s.File.Jobs[id]
		for i, later := range job.Steps {
			skipped := id == s.Job && i > s.Index && !evenOnFailure.MatchString(later.If) ||
				slices.Contains(job.Needs, s.Job) && !evenOnFailure.MatchString(job.If)
			if skipped && commits.MatchString(later.Uses+" "+later.Run) {
				s.add(Warning, "Remove it, since omni-publish commits the URLs itself, or else add `if: always()`.",
					"step %d of job %s commits only on success, so after a partial failure what went out is not saved", i+1, id)
			}
		}
	}
}
