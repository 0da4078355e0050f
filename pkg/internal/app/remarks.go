package app

import (
	"errors"
	"fmt"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/secret"
)

// maxRemark keeps what a remark quotes from filling the summary.
const maxRemark = 2000

// remark tells the log and the summary, once. It scrubs the message, since a
// secret is no longer recognised once Markdown's escapes are in it.
func (r *run) remark(a runner.Annotation) {
	a.Message = secret.Shorten(r.Runner.Scrubber.Scrub(a.Message), maxRemark)
	if !r.remarked[a] {
		r.remarked[a] = true
		r.report.Remarks = append(r.report.Remarks, a)
		r.Runner.Annotate(a)
	}
}

func (r *run) noticef(format string, args ...any) {
	r.remark(runner.Annotation{Level: runner.Notice, Message: fmt.Sprintf(format, args...)})
}

func (r *run) warnf(format string, args ...any) {
	r.troubled = true
	r.remark(runner.Annotation{Level: runner.Warning, Message: fmt.Sprintf(format, args...)})
}

// fail records a failure of the run itself, or several joined.
func (r *run) fail(err error) {
	if err == nil {
		return
	}
	if _, unrecordable := errors.AsType[engine.RecordError](err); unrecordable {
		err = r.explain(err)
	}
	r.failed = true
	for _, a := range Annotations(err) {
		r.remark(a)
	}
	if len(r.own) == 0 && !r.stopped() {
		r.own = append(r.own, watchdog.Problem{Sort: watchdog.Run, Title: "The last run failed", Evidence: r.Runner.Scrubber.Brief(err.Error()), Fix: "Its log has the details."})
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

// explain adds the fix to a failure to read or write the ledger.
func (a *App) explain(err error) error {
	ref := a.Config.StateRef
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrDenied) && a.Runner.Actions:
		return fmt.Errorf("nothing is sent without the ledger on %s: give the workflow the permission \"contents: write\" (%w)", ref, err)
	case errors.Is(err, store.ErrDenied):
		return fmt.Errorf("the ledger on %s is out of reach: set GITHUB_TOKEN to a token with the permission \"contents: write\" (%w)", ref, err)
	case errors.Is(err, store.ErrRefused):
		return fmt.Errorf("nothing is sent without the ledger: let the token push to %s, with the permission \"contents: write\" and past any rule of the repository (%w)", ref, err)
	case errors.Is(err, ledger.ErrUnreadable):
		return fmt.Errorf("%s is left as it is, and nothing is sent: %w", ref, err)
	}
	return fmt.Errorf("nothing is sent while the ledger on %s cannot be reached: %w", ref, err)
}
