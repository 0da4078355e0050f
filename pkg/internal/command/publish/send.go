package publish

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/notify/why"
)

// sendAndReplan sends what is due. What happens then changes what is owed, so it
// plans once more, and the next run finds nothing to do.
func sendAndReplan(r *run.Run, planner *Planner, steps func(*plan.Plan)) {
	before := r.Ledger.State()
	again := send(r, planner, planner.Scope)
	if r.Ledger.State() == before || r.Working.Err() != nil || r.Failed {
		return
	}
	replan := planner.Plan
	if len(again) == 0 {
		replan = planner.tidy
	}
	if planned, err := replan(steps); err != nil {
		r.Warnf("The last of the bookkeeping is left to the next run: %v", errors.Unwrap(err))
	} else if planned {
		all := planner.Engine.Accounts
		planner.Engine.Accounts = again
		send(r, planner, planner.Scope)
		planner.Engine.Accounts = all
	}
}

// send carries the latest plan out or, in a dry run, reports what that would do.
func send(r *run.Run, planner *Planner, scope plan.Scope) (again []engine.Account) {
	if !r.Config.DryRun {
		return work(r, planner.Engine, scope)
	}
	r.Report.State = planner.Content.plan.Tx.State
	r.Report.Results = append(r.Report.Results, planner.Engine.Forecast(r.Report.State, scope, planner.Content.Has)...)
	return nil
}

// work lets the engine run. It returns the accounts that found out something
// which planning did not know.
func work(r *run.Run, e *engine.Engine, scope plan.Scope) (again []engine.Account) {
	before := r.Ledger.State()
	for i, outcome := range e.Work(r.Working, scope) {
		r.Fail(outcome.Err)
		switch health := outcome.Fault.Health; {
		case health == ledger.Limited:
			r.Troubled = true
			r.Logf("%s is rate-limited: %s", outcome.Account, outcome.Fault.Message)
		case health != "":
			r.Warnf("%s", watchdog.FaultOf(outcome.Account, outcome.Fault))
		case outcome.Cut && !r.Stopped():
			r.Warnf("%s had not answered when the time-budget ran out, so its work waits for the next run.", outcome.Account)
		}
		learnt := outcome.Renamed
		for _, result := range outcome.Results {
			logResult(r.Log, r.Ledger.State(), result)
			learnt = learnt || result.Fate == engine.Adopted || result.Fate == engine.Restored
		}
		if note := e.Accounts[i].Platform.CanonicalNote(); note != "" && !before.HasPosted(outcome.Account) && r.Ledger.State().HasPosted(outcome.Account) {
			r.Noticef("%s: %s", outcome.Account, note)
		}
		if learnt && outcome.Err == nil && outcome.Fault.Health == "" {
			again = append(again, e.Accounts[i])
		}
	}
	return again
}

func logResult(log *run.Log, s *ledger.State, result engine.Result) {
	if result.Fate == engine.Deferred && slices.ContainsFunc(log.Report.Results, func(old engine.Result) bool { return old.Job == result.Job }) {
		return
	}
	log.Report.Results = append(log.Report.Results, result)
	remark := func(level runner.Level, format string, args ...any) {
		a := runner.Annotation{Level: level, Message: fmt.Sprintf(format, args...)}
		item, _ := s.Item(result.Job.Item)
		if origin := s.Origin(item); origin.Kind == ledger.Article {
			a.File, a.Line = origin.Source, result.Line
		} else if origin.Kind == ledger.Line && result.Line > 0 {
			a.File, a.Line = origin.Source[:strings.LastIndex(origin.Source, "#")], result.Line
		}
		log.Remark(a)
	}
	for _, note := range result.Notes {
		remark(runner.Notice, "%s: %s", result.Job.Account, note)
	}
	switch job, _ := s.Job(result.Job); {
	case result.Reason.Code == plan.NoMailSeen:
		remark(runner.Warning, "%s: %s", result.Job, why.Text(result.Reason))
	case result.Fate == engine.Published && result.Reason.Code != "":
		log.Logf("%s: %s", result.Job, why.Text(result.Reason))
	case job.Blocked() && job.Turn().Blocked.Code == result.Reason.Code:
		remark(runner.Notice, "%s stays queued: %s", result.Job, why.Text(result.Reason))
	case result.Reason.Code == ledger.NotSent:
		remark(runner.Warning, "%s stays queued: %s", result.Job, why.Text(result.Reason))
	case result.Fate == engine.Rejected:
		log.Rejected = true
		remark(runner.Error, "%s is rejected: %s", result.Job, why.Text(result.Reason))
	}
}
