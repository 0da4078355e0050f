package run

import (
	"errors"
	"fmt"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/secret"
)

// maxRemark keeps what a remark quotes from filling the summary.
const maxRemark = 2000

// A Log is what a run has to say, and so how it ends.
type Log struct {
	Runner *runner.Runner
	Report report.Run
	// Problems are those for the watchdog that the ledger may know nothing of.
	Problems []watchdog.Problem
	// Failed reports a failure of the run; Rejected, a newly rejected job;
	// Untold, a problem that has reached nobody; Troubled, any other fault.
	Failed, Rejected, Untold, Troubled bool

	remarked map[runner.Annotation]bool
}

// NewLog returns a log that has nothing but the report's heading.
func NewLog(to *runner.Runner, heading report.Run) *Log {
	return &Log{Runner: to, Report: heading, remarked: map[runner.Annotation]bool{}}
}

// Logf writes a line of progress.
func (l *Log) Logf(format string, args ...any) { l.Runner.Logf(format, args...) }

// Brief makes someone else's words fit to keep: short, and without a secret.
func (l *Log) Brief(text string) string { return l.Runner.Scrubber.Brief(text) }

// Remark tells the log and the summary, once. It scrubs the message, since a
// secret is no longer recognised once Markdown's escapes are in it.
func (l *Log) Remark(a runner.Annotation) {
	a.Message = secret.Shorten(l.Runner.Scrubber.Scrub(a.Message), maxRemark)
	if !l.remarked[a] {
		l.remarked[a] = true
		l.Report.Remarks = append(l.Report.Remarks, a)
		l.Runner.Annotate(a)
	}
}

// Noticef remarks on something that is no fault.
func (l *Log) Noticef(format string, args ...any) {
	l.Remark(runner.Annotation{Level: runner.Notice, Message: fmt.Sprintf(format, args...)})
}

// Warnf remarks on a fault that does not fail the run.
func (l *Log) Warnf(format string, args ...any) {
	l.Troubled = true
	l.Remark(runner.Annotation{Level: runner.Warning, Message: fmt.Sprintf(format, args...)})
}

// Green reports whether the run passes under that fail-on setting.
func (l *Log) Green(failOn config.FailOn) bool {
	switch failOn {
	case config.FailOnNever:
		return !l.Failed
	case config.FailOnAny:
		return !l.Failed && !l.Rejected && !l.Untold && !l.Troubled
	default:
		return !l.Failed && !l.Rejected && !l.Untold
	}
}

// Annotations returns an error for each of the mistakes in err, at its line if it has one.
func Annotations(err error) []runner.Annotation {
	var annotations []runner.Annotation
	if joined, ok := err.(interface{ Unwrap() []error }); ok && errors.Join(joined.Unwrap()...).Error() == err.Error() {
		for _, err := range joined.Unwrap() {
			annotations = append(annotations, Annotations(err)...)
		}
		return annotations
	}
	if e, ok := errors.AsType[config.FileError](err); ok {
		return []runner.Annotation{{Level: runner.Error, File: e.File, Line: e.Line, Message: e.Err.Error()}}
	}
	return []runner.Annotation{{Level: runner.Error, Message: err.Error()}}
}
