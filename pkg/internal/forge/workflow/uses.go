package workflow

import (
	"cmp"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// A Use is a step that runs omni-publish, in its place.
type Use struct {
	File File
	// Job is the job's key, and Index the step's position in it.
	Job   string
	Index int
	Step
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
					uses = append(uses, Use{f, job, i, step})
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
	return u.File.On.Has(event) && slices.Contains(commands, cmp.Or(u.Command(), DefaultCommand(event)))
}

// Runs reports whether any event makes the step run one of the commands.
func (u Use) Runs(commands ...string) bool {
	events := slices.Collect(maps.Keys(u.File.On))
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
