package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// planAndWork brings the ledger into line with the branch, and sends what is due.
func (r *run) planAndWork(scope engine.Scope, steps func(*plan.Plan)) error {
	if r.lacksAccounts() {
		return nil
	}
	if planned, err := r.plan(steps); !planned {
		return err
	}
	if scope.Mode == engine.Queue {
		if slept, err := r.delay(scope); err != nil || r.working.Err() != nil {
			return err
		} else if slept {
			if planned, err := r.plan(steps); !planned {
				return err
			}
		}
	}
	before := r.ledger.State()
	again := r.work(scope)
	if r.ledger.State() != before && r.working.Err() == nil && !r.failed {
		// What has happened changes what is owed, and the next run should find nothing to do.
		if planned, err := r.plan(steps); err != nil {
			r.warnf("The last of the bookkeeping is left to the next run: %v", errors.Unwrap(err))
		} else if planned {
			r.engine.Accounts = again
			r.work(scope)
		}
	}
	r.advise()
	return nil
}

// plan runs the steps in one swap, and reports whether the run may go on. Each
// try reads the branch anew, after the ledger that it is to change.
func (r *run) plan(steps func(*plan.Plan)) (planned bool, err error) {
	var p *plan.Plan
	var refusal error
	apply := func(tx *ledger.Tx) {
		p = &plan.Plan{Tx: tx, Config: r.Config, Now: r.Clock.Now(), Accounts: r.accountNames(), Render: r.content.articles.renderAndKeep}
		if r.command != Announce {
			if p.View, refusal = r.compare(tx.State); refusal != nil || !r.entitled(p.View) {
				p = nil
				return
			}
		}
		r.content.plan = p
		r.enrol(tx)
		steps(p)
	}
	if r.Config.DryRun {
		apply(r.ledger.State().Edit())
	} else if err := r.ledger.Update(r.recording, "plan", apply); err != nil {
		return false, r.explain(err)
	}
	if p == nil {
		return false, refusal
	}
	r.tell(p)
	return true, nil
}

func (r *run) branch() string { return cmp.Or(r.Config.Branch, store.DefaultBranch) }

// A tipRead is what came of reading the branch.
type tipRead struct {
	tree *store.Tree
	err  error
}

func (r *run) readTip() *tipRead {
	var tip tipRead
	tip.err = engine.Guard(func() (err error) { tip.tree, err = r.retrying().Read(r.recording, r.branch()); return err })
	return &tip
}

func (r *run) compare(s *ledger.State) (view *checkout.View, err error) {
	tip := r.firstTip
	if r.firstTip = nil; tip == nil {
		tip = r.readTip()
	}
	if err = tip.err; err == nil {
		here := checkout.Checkout{Files: r.Files, Commit: r.Job.Commit, Site: r.site}
		view, err = here.Compare(r.recording, r.retrying(), tip.tree, plan.Paths(s, r.Config))
	}
	if err != nil {
		return nil, fmt.Errorf("nothing is sent, because the branch cannot be read: %w", err)
	}
	return view, nil
}

// catchUp is the fix for a person whose clone differs from the branch.
const catchUp = " Commit and push your changes, or pull."

// entitled reports whether this run speaks for the branch, and says so if not.
func (r *run) entitled(view *checkout.View) bool {
	branch := checkout.ShortName(view.Tip.Ref)
	// A schedule always runs on the default branch, whichever it checks out.
	if ref := r.Job.Ref; ref != "" && ref != view.Tip.Ref && r.Job.EventName != "schedule" && !r.Config.DryRun {
		r.aside = true
		r.noticef("Nothing is sent from %s: only %s publishes. The branch setting changes that.", checkout.ShortName(ref), branch)
		return false
	}
	settings := append([]string{r.Config.File}, r.site.ConfigFiles()...)
	if file := view.Outdated(append(settings, r.Job.Workflow)); file != "" {
		fix := catchUp
		if r.Runner.Actions {
			fix = " If this is a re-run, start a new run; otherwise check that the job has a checkout step."
		}
		r.noticef("Nothing is sent from this checkout, because %s is not as on %s.%s", file, branch, fix)
		return false
	}
	return true
}

// tell reports what planning was the first to find.
func (r *run) tell(p *plan.Plan) {
	for _, f := range p.Findings {
		level := runner.Warning
		if f.Severity == post.Error {
			level, r.rejected = runner.Error, true
		}
		r.remark(runner.Annotation{Level: level, File: f.Path, Line: f.Line, Message: f.Message})
	}
	for _, id := range p.Rejected {
		job, _ := p.Tx.Job(id)
		r.report.Results = append(r.report.Results, engine.Result{Job: id, Action: engine.Rejected, Detail: job.Reason})
	}
	if outdated := slices.Compact(p.Outdated); len(outdated) > 0 {
		more := ""
		if len(outdated) > 1 {
			more = fmt.Sprintf(" (and %d more)", len(outdated)-1)
		}
		fix := ""
		if !r.Runner.Actions {
			fix = catchUp
		}
		r.noticef("%s%s is left alone: this checkout differs from %s as it is now.%s", outdated[0], more, checkout.ShortName(p.View.Tip.Ref), fix)
	}
}

// work lets the engine run. It returns the accounts that found out something
// which planning did not know.
func (r *run) work(scope engine.Scope) (again []engine.Account) {
	if r.Config.DryRun {
		if p := r.content.plan; p != nil {
			r.report.State = p.Tx.State
			r.report.Results = append(r.report.Results, r.engine.Forecast(p.Tx.State, scope)...)
		}
		return nil
	}
	for i, outcome := range r.engine.Work(r.working, scope) {
		r.fail(outcome.Err)
		if health := outcome.Fault.Health; health == ledger.Limited {
			r.troubled = true
			r.Runner.Logf("%s is rate-limited: %s", outcome.Account, outcome.Fault.Message)
		} else if health != "" {
			r.warnf("%s", watchdog.FaultOf(outcome.Account, outcome.Fault))
		} else if outcome.Cut && r.signal.Err() == nil {
			r.warnf("%s had not answered when the time-budget ran out, so its work waits for the next run.", outcome.Account)
		}
		learnt := outcome.Renamed
		for _, result := range outcome.Results {
			r.collect(result)
			learnt = learnt || result.Action == engine.Adopted
		}
		if learnt && outcome.Err == nil && outcome.Fault.Health == "" {
			again = append(again, r.engine.Accounts[i])
		}
	}
	return again
}

func (r *run) collect(result engine.Result) {
	if result.Action == engine.Deferred && slices.ContainsFunc(r.report.Results, func(old engine.Result) bool { return old.Job == result.Job }) {
		return
	}
	r.report.Results = append(r.report.Results, result)
	a := runner.Annotation{Level: runner.Notice}
	if item, _ := r.ledger.State().Item(result.Job.Item); item.Kind == ledger.Article {
		a.File = item.Source
	}
	for _, note := range result.Notes {
		a.Message = result.Job.Account + ": " + note
		r.remark(a)
	}
	if job, _ := r.ledger.State().Job(result.Job); result.Action == engine.Deferred && job.Blocked != "" && job.Blocked == result.Detail {
		a.Message = fmt.Sprintf("%s stays queued: %s", result.Job, job.Blocked)
		r.remark(a)
	}
	if result.Action == engine.Rejected {
		r.rejected = true
		a.Level, a.Message = runner.Error, fmt.Sprintf("%s is rejected: %s", result.Job, result.Detail)
		r.remark(a)
	}
}
