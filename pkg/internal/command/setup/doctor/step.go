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
	"github.com/org/omni-publish/pkg/internal/secret"
)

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

func (d *Doctor) newStep(use workflow.Use) *step {
	s := &step{Use: use, findings: findings{subject: path.Base(use.File.Path)}}
	if len(use.File.Jobs) > 1 {
		s.subject += ", job " + use.Job
	}
	settings, given := d.Config.Settings, map[string]string{}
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
	s.config, err = config.Load(config.Sources{Platforms: d.Config.Platforms, Given: given, Getenv: getenv, Files: d.Files})
	for _, mistake := range each(err) {
		if !slices.Contains(each(d.Mistakes), mistake) {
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

func (s *step) check(repo *repository) {
	if s.Runs(recording...) {
		s.checkTimeout()
		s.checkCommitSteps()
	}
	s.checkPermissions(repo)
	s.checkCheckout()
	if push := s.File.On["push"]; s.RunsOn("push", "publish") && repo.branch != "" && !push.Takes(repo.branch) {
		s.add(Failure, "Add it to on.push.branches, or correct the branch setting.", "a push to %s, the branch that publishes, does not start it", repo.branch)
	}
	if s.Runs(sending...) && len(s.config.Sending()) == 0 && len(s.config.Manual) == 0 {
		example := s.config.Platforms.Simplest()
		s.add(Warning, fmt.Sprintf("Add an input such as `%s: ${{ secrets.%s }}`.", example.SecretInput(), config.SecretVariable(example)), "it passes no account's secret")
	}
	if len(s.checks) == 0 {
		s.ok("its inputs, permissions and timeout are in order")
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

func (s *step) checkPermissions(repo *repository) {
	if token := s.config.GitHubToken; token != "" && !workflowToken.MatchString(token) {
		return // The workflow's permissions do not bind a token of the user's own.
	}
	verdict, scopes := Failure, []string{"contents", "issues"}
	switch {
	case !s.Runs(recording...):
		verdict, scopes = Warning, nil
	case s.Runs("publish") && (repo.protected || s.config.WriteBack == config.WriteBackPullRequest):
		scopes = append(scopes, "pull-requests")
	}
	if s.RunsOn("pull_request", "preview") && !slices.Contains(scopes, "pull-requests") {
		scopes = append(scopes, "pull-requests")
	}
	granted := s.File.Granted(s.Job)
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

func (s *step) checkCheckout() {
	before := s.File.Jobs[s.Job].Steps[:s.Index]
	if !slices.ContainsFunc(before, func(b workflow.Step) bool { return checksOut.MatchString(b.Uses + " " + b.Run) }) && s.Runs("publish", "preview") {
		s.add(Failure, "Add `- uses: actions/checkout@v5` before it.", "nothing checks the repository out, so it sees no article")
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
