package workflow

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// A Call is a job that runs another of the repository's workflows.
type Call struct {
	File File
	Job  string
}

// calls reports whether the job runs the workflow at path.
func (j Job) calls(path string) bool {
	called, _, _ := strings.Cut(j.Uses, "@")
	return strings.HasSuffix(called, "/"+path)
}

// callsOf returns the jobs that run f, directly or through other workflows.
func callsOf(f File, all []File) (calls []Call) {
	seen := map[string]bool{f.Path: true}
	for called := []File{f}; len(called) > 0; called = called[1:] {
		for _, caller := range all {
			for _, job := range slices.Sorted(maps.Keys(caller.Jobs)) {
				if !called[0].On.Has("workflow_call") || !caller.Jobs[job].calls(called[0].Path) {
					continue
				}
				if calls = append(calls, Call{caller, job}); !seen[caller.Path] {
					seen[caller.Path], called = true, append(called, caller)
				}
			}
		}
	}
	return calls
}

// Starters returns the workflows whose events can run the step: its own, and those that call it.
func (u Use) Starters() []File {
	files := []File{u.File}
	for _, call := range u.Calls {
		files = append(files, call.File)
	}
	return files
}

// Starters returns the workflows whose events can run any of the steps, each once.
func Starters(uses []Use) (files []File) {
	for _, use := range uses {
		files = append(files, use.Starters()...)
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path })
}

// Holding returns the workflow that has the job's steps. A runner names only the one that
// the event started, which may have called it.
func Holding(files fs.FS, started, job string) string {
	if f, err := Read(files, started); err != nil || len(f.Jobs[job].Steps) > 0 {
		return started
	}
	all, _ := ReadAll(files) // One that cannot be read is not running.
	for _, use := range Uses(all) {
		if use.Job == job && slices.ContainsFunc(use.Calls, func(c Call) bool { return c.File.Path == started }) {
			return use.File.Path
		}
	}
	return started
}
