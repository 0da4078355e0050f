// Package workflow reads the repository's workflow files, for what the runner
// does not tell a step: how long it may take, what it may do, when it runs, and
// what other jobs hold.
package workflow

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// A File is one workflow.
type File struct {
	Path        string         `yaml:"-"`
	Name        string         `yaml:"name"`
	On          Triggers       `yaml:"on"`
	Permissions Permissions    `yaml:"permissions"`
	Env         Values         `yaml:"env"`
	Jobs        map[string]Job `yaml:"jobs"`
}

// A Job is one of a workflow's jobs.
type Job struct {
	If             string      `yaml:"if"`
	Needs          Words       `yaml:"needs"`
	Permissions    Permissions `yaml:"permissions"`
	TimeoutMinutes string      `yaml:"timeout-minutes"`
	Env            Values      `yaml:"env"`
	Steps          []Step      `yaml:"steps"`
	// Uses is the workflow that the job runs in place of steps, and Secrets what it gives to that.
	Uses    string    `yaml:"uses"`
	Secrets yaml.Node `yaml:"secrets"`
}

// A Step is one of a job's steps.
type Step struct {
	If             string `yaml:"if"`
	Uses           string `yaml:"uses"`
	Run            string `yaml:"run"`
	TimeoutMinutes string `yaml:"timeout-minutes"`
	With           Values `yaml:"with"`
	Env            Values `yaml:"env"`
}

// Read returns the workflow at path.
func Read(files fs.FS, path string) (File, error) {
	data, err := fs.ReadFile(files, path)
	if err != nil {
		return File{Path: path}, err
	}
	return Parse(path, data)
}

// Parse is Read for a file's text.
func Parse(path string, data []byte) (File, error) {
	f := File{Path: path}
	if err := yaml.Unmarshal(data, &f); err != nil {
		return f, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

var (
	ourAction = regexp.MustCompile(`(?i)/omni-publish(?:[@:/]|$)`)
	// ourCommand leaves out scripts that only mention the name, as in a message.
	ourCommand = regexp.MustCompile(`(?m)(?:^|[;&|(]|\bgo run|\bthen|\bdo)[ \t]*(?:\w+=\S*[ \t]+)*(?:\S*/)?omni-publish(?:@\S+|\.exe)?"?[ \t]+([a-z]+)`)
)

// Ours reports whether the step runs omni-publish, as the Action or from a script.
func (s Step) Ours() bool { return ourAction.MatchString(s.Uses) || ourCommand.MatchString(s.Run) }

// Command returns the command that our step names. It is empty if the event decides.
func (s Step) Command() string {
	if m := ourCommand.FindStringSubmatch(s.Run); m != nil {
		return m[1]
	}
	if command := s.With["command"]; !IsExpression(command) {
		return strings.ToLower(strings.TrimSpace(command))
	}
	return ""
}

// IsExpression reports whether a value is only known once the workflow runs.
func IsExpression(value string) bool { return strings.Contains(value, "${{") }

// Timeout returns the tighter of the job's limit and that of our step in it.
// It is zero if there is none, or if it is an expression.
func (j Job) Timeout() time.Duration {
	limit := minutes(j.TimeoutMinutes)
	for _, step := range j.Steps {
		if own := minutes(step.TimeoutMinutes); step.Ours() && own > 0 && (limit == 0 || own < limit) {
			limit = own
		}
	}
	return limit
}

func minutes(text string) time.Duration {
	n, _ := strconv.ParseFloat(text, 64)
	return time.Duration(max(n, 0) * float64(time.Minute))
}

// Variable returns an environment variable as a job's step has it.
func (f File) Variable(job string, step Step, name string) string {
	return cmp.Or(step.Env[name], f.Jobs[job].Env[name], f.Env[name])
}

// Passes reports whether the job gives omni-publish the input, or the variable.
func (f File) Passes(job, input, variable string) bool {
	return slices.ContainsFunc(f.Jobs[job].Steps, func(step Step) bool {
		return step.Ours() && step.With[input]+f.Variable(job, step, variable) != ""
	})
}

// Words are one word, or a list of them.
type Words []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = Words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// Values are inputs or variables. An expression in place of the map leaves it empty.
type Values map[string]string

// UnmarshalYAML implements yaml.Unmarshaler.
func (v *Values) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return nil
	}
	return node.Decode((*map[string]string)(v))
}

// Triggers are the events that start a workflow.
type Triggers map[string]Filter

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *Triggers) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		return node.Decode((*map[string]Filter)(t))
	}
	var events Words
	err := node.Decode(&events)
	*t = Triggers{}
	for _, event := range events {
		(*t)[event] = Filter{}
	}
	return err
}

// Has reports whether the event starts the workflow.
func (t Triggers) Has(event string) bool {
	_, ok := t[event]
	return ok
}

// A Filter narrows an event.
type Filter struct {
	Branches       Words `yaml:"branches"`
	BranchesIgnore Words `yaml:"branches-ignore"`
	Tags           Words `yaml:"tags"`
	// Crons are a schedule's times.
	Crons []string `yaml:"-"`
}

// UnmarshalYAML implements yaml.Unmarshaler. Only a schedule is a list.
func (f *Filter) UnmarshalYAML(node *yaml.Node) error {
	var times []struct{ Cron string }
	if node.Kind == yaml.SequenceNode && node.Decode(&times) == nil {
		for _, t := range times {
			f.Crons = append(f.Crons, t.Cron)
		}
	}
	if node.Kind != yaml.MappingNode {
		return nil
	}
	type plain Filter
	return node.Decode((*plain)(f))
}

// Takes reports whether a push to the branch passes the filter.
func (f Filter) Takes(branch string) bool {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branch) }
	if f.Branches == nil {
		return !slices.ContainsFunc(f.BranchesIgnore, matches) && (f.Tags == nil || f.BranchesIgnore != nil)
	}
	taken := false
	for _, pattern := range f.Branches {
		if pattern, negated := strings.CutPrefix(pattern, "!"); matches(pattern) {
			taken = !negated // The last match wins.
		}
	}
	return taken
}

// Permissions are what the workflow's token may do, by scope. They are nil where
// the repository's settings decide.
type Permissions map[string]string

// EveryScope stands for the scopes of read-all and write-all.
const EveryScope = "*"

// UnmarshalYAML implements yaml.Unmarshaler.
func (p *Permissions) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*p = Permissions{EveryScope: node.Value}
		return nil
	}
	return node.Decode((*map[string]string)(p))
}

// Writes reports whether the token may write in the scope.
func (p Permissions) Writes(scope string) bool {
	return p[scope] == "write" || p[EveryScope] == "write-all"
}

// Granted returns a job's permissions. Its own replace the workflow's whole.
func (f File) Granted(job string) Permissions {
	if own := f.Jobs[job].Permissions; own != nil {
		return own
	}
	return f.Permissions
}

const (
	// startUp is for what a job does before our step: fetching the image and
	// checking out. The runner does not say how long that took.
	startUp = 90 * time.Second
	// work is kept clear of the queue's delay.
	work = 2 * time.Minute
)

// Budget returns how long a run may take in a job with that timeout.
func Budget(timeBudget, timeout time.Duration) time.Duration {
	if timeout == 0 {
		return timeBudget
	}
	return min(timeBudget, timeout-min(startUp, timeout/3))
}

// LongestDelay returns how much of a budget can be slept away.
func LongestDelay(budget time.Duration) time.Duration { return budget - min(work, budget/2) }

// TimeoutFor returns the shortest timeout-minutes that leaves a delay uncut.
func TimeoutFor(delay time.Duration) int {
	return int((delay + startUp + work + time.Minute - 1) / time.Minute)
}

// A Use is a step that runs omni-publish, in its place.
type Use struct {
	File File
	// Job is the job's key, and Index the step's position in it.
	Job   string
	Index int
	Step
	// Calls are the jobs that run its workflow.
	Calls []Call
}

// ReadAll returns the repository's workflows, and an error for each that it cannot read.
func ReadAll(files fs.FS) (all []File, errs []error) {
	for _, path := range Paths(files) {
		if f, err := Read(files, path); err == nil {
			all = append(all, f)
		} else {
			errs = append(errs, err)
		}
	}
	return all, errs
}

// Uses returns the steps that run omni-publish.
func Uses(all []File) []Use {
	var uses []Use
	for _, f := range all {
		for _, job := range slices.Sorted(maps.Keys(f.Jobs)) {
			for i, step := range f.Jobs[job].Steps {
				if step.Ours() {
					uses = append(uses, Use{f, job, i, step, callsOf(f, all)})
				}
			}
		}
	}
	return uses
}

// DefaultCommand returns what the Action does on an event, unless it is told.
func DefaultCommand(event string) string {
	switch {
	case event == "release":
		return "announce"
	case event == "issue_comment":
		return "triage"
	case strings.HasPrefix(event, "pull_request") || event == "merge_group":
		return "preview"
	}
	return "publish"
}

// RunsOn reports whether the event makes the step run one of the commands.
func (u Use) RunsOn(event string, commands ...string) bool {
	implied := DefaultCommand(event)
	// One of the workflow's own inputs is empty unless a person or a caller gives it.
	if tag := u.With["release"]; tag != "" && (!strings.Contains(tag, "inputs.") || strings.HasPrefix(event, "workflow_")) {
		implied = DefaultCommand("release")
	}
	starts := func(f File) bool { return f.On.Has(event) }
	return slices.ContainsFunc(u.Starters(), starts) && slices.Contains(commands, cmp.Or(u.Command(), implied))
}

// Runs reports whether any event makes the step run one of the commands.
func (u Use) Runs(commands ...string) bool {
	var events []string
	for _, f := range u.Starters() {
		events = slices.AppendSeq(events, maps.Keys(f.On))
	}
	// A workflow that is called takes its caller's event.
	if len(events) > 1 {
		events = slices.DeleteFunc(events, func(event string) bool { return event == "workflow_call" })
	}
	return slices.ContainsFunc(events, func(event string) bool { return u.RunsOn(event, commands...) })
}

var crossPoster = regexp.MustCompile(`(?i)cross-?post`)

// Rivals names the workflow's other tools that post articles to the platforms.
func (f File) Rivals(platforms platform.List) []string {
	var rivals []string
	for _, job := range f.Jobs {
		for _, step := range job.Steps {
			if name := step.rival(platforms); name != "" && !step.Ours() {
				rivals = append(rivals, name)
			}
		}
	}
	slices.Sort(rivals)
	return slices.Compact(rivals)
}

func (s Step) rival(platforms platform.List) string {
	action, _, _ := strings.Cut(s.Uses, "@")
	if crossPoster.MatchString(action) {
		return action
	}
	for _, p := range platforms {
		if p.Tools.Action != nil && p.Tools.Action.MatchString(action) {
			return action
		}
		if p.Tools.Command != nil && p.Tools.Command.MatchString(s.Run) {
			return p.Tools.Command.FindString(s.Run)
		}
	}
	return ""
}
