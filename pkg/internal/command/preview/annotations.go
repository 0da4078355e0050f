package preview

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

// maxIdle keeps the problems of a long backlog from burying those that matter.
const maxIdle = 20

// Annotations returns the problems for a log, those of the articles that would
// go out first. An error that stops nothing is only a warning.
func (p Preview) Annotations() []runner.Annotation {
	var annotations, idleErrors, idleWarnings []runner.Annotation
	for _, a := range p.Ranked() {
		for _, problem := range a.Problems {
			annotation := runner.Annotation{Level: runner.Warning, File: a.Path, Line: problem.Line, Message: problem.Message}
			if isError(problem) && a.Fails() {
				annotation.Level = runner.Error
			}
			switch {
			case a.Action() != plan.Leave:
				annotations = append(annotations, annotation)
			case isError(problem):
				idleErrors = append(idleErrors, annotation)
			default:
				idleWarnings = append(idleWarnings, annotation)
			}
		}
	}
	idle := slices.Concat(idleErrors, idleWarnings)
	if more := len(idle) - maxIdle; more > 0 {
		idle = append(idle[:maxIdle], runner.Annotation{Level: runner.Notice,
			Message: "The articles that are left alone have " + plural.Count(more, "more problem") + "; preview --html DIR and --json show them all."})
	}
	return append(annotations, idle...)
}
