package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/locate"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/why"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// A Planner brings the ledger into line with the branch.
type Planner struct {
	Run     *run.Run
	Engine  *engine.Engine
	Content *Content
	// Forge is nil if the repository is not on GitHub.
	Forge *forge.Client
	// Branch is nil for a command that has no use for files.
	Branch *Branch
	// Locator is nil with Branch. Scope is what the run sends, and so what the site is asked about.
	Locator *locate.Locator
	Scope   plan.Scope
	// EarlierLedger is the evidence that there has been one, if the run found none.
	EarlierLedger string

	// steps are those of a publish that has got to its end.
	steps func(*plan.Plan)
}

// Plan runs the steps in one swap, and reports whether the run may go on. Each
// try reads the branch anew, after the ledger that it is to change.
func (pl *Planner) Plan(steps func(*plan.Plan)) (planned bool, err error) {
	return pl.planBy(pl.Run.Update, steps)
}

// tidy is Plan when nothing more is to be sent, and so needs no swap of its own.
func (pl *Planner) tidy(steps func(*plan.Plan)) (planned bool, err error) {
	return pl.planBy(func(message string, apply func(*ledger.Tx)) error {
		pl.Run.Ledger.Tentatively(message, apply)
		return nil
	}, steps)
}

func (pl *Planner) blank(content *Content, tx *ledger.Tx, now time.Time) *plan.Plan {
	p := &plan.Plan{Tx: tx, Config: pl.Run.Config, Now: now, Render: content.renderAndKeep, RawURL: content.rawURL}
	p.ReadsPages = pl.Branch != nil && (pl.Locator.Origin != nil || !p.Config.Trial)
	for _, account := range pl.Engine.Accounts {
		p.Accounts = append(p.Accounts, account.Name)
	}
	return p
}

func (pl *Planner) planBy(update func(string, func(*ledger.Tx)) error, steps func(*plan.Plan)) (planned bool, err error) {
	r := pl.Run
	var p *plan.Plan
	var unread error
	err = update("plan", func(tx *ledger.Tx) {
		p = pl.blank(pl.Content, tx, r.Clock.Now())
		if pl.Branch != nil {
			p.View, unread = pl.Branch.compare(r.Recording, pl.Content.Checkout, plan.Paths(tx.State, r.Config))
			if unread != nil || !speaksForBranch(r, p.View) {
				p = nil
				return
			}
		}
		pl.Content.plan = p
		if p.AfterLoss = pl.EarlierLedger != "" && tx.Began().IsZero(); p.AfterLoss {
			tx.EditMeta(func(m *ledger.Meta) { m.NoteLoss(p.Now, pl.EarlierLedger) })
		}
		run.Enrol(r, pl.Engine, tx)
		if pl.Branch == nil {
			steps(p)
		} else if unread = pl.planWithSite(p, steps); unread != nil {
			p = nil
		}
	})
	if err != nil || p == nil {
		return false, cmp.Or(err, unread)
	}
	logFindings(r.Log, p)
	return true, nil
}

// A Branch is the one that publishes.
type Branch struct {
	Store store.Store
	Name  string

	// tip and err have been read ahead, and serve one try at a plan.
	tip *store.Tree
	err error
}

// ReadAhead reads the tip for the first plan, while the caller does something else.
func (b *Branch) ReadAhead(ctx context.Context) {
	b.err = engine.Guard(func() (err error) { b.tip, err = b.Store.Read(ctx, b.Name); return err })
}

// Tip returns what has been read ahead, or nil if that failed.
func (b *Branch) Tip() *store.Tree { return b.tip }

// OffBranch reports a run on another branch than the one that publishes.
func OffBranch(r *run.Run, tip *store.Tree) bool {
	// A schedule always runs on the default branch, whichever it checks out.
	return r.Job.Ref != "" && r.Job.Ref != tip.Ref && r.Job.EventName != "schedule" && !r.Config.DryRun
}

func (b *Branch) compare(ctx context.Context, here checkout.Checkout, paths []string) (view *checkout.View, err error) {
	if b.tip == nil && b.err == nil {
		b.ReadAhead(ctx)
	}
	if err = b.err; err == nil {
		view, err = here.Compare(ctx, b.Store, b.tip, paths)
	}
	if b.tip, b.err = nil, nil; err != nil {
		return nil, fmt.Errorf("nothing is sent, because the branch cannot be read: %w", err)
	}
	return view, nil
}

// catchUp is the fix for a person whose clone differs from the branch.
const catchUp = " Commit and push your changes, or pull."

// speaksForBranch reports whether the run has the branch's settings, and says so if not.
func speaksForBranch(r *run.Run, view *checkout.View) bool {
	branch := checkout.ShortName(view.Tip.Ref)
	if OffBranch(r, view.Tip) {
		r.Passive = true
		r.Noticef("Nothing is sent from %s: only %s publishes. The branch setting changes that.", checkout.ShortName(r.Job.Ref), branch)
		return false
	}
	if file := view.OutdatedSettings(r.Config.File, r.Workflow()); file != "" {
		fix := catchUp
		if r.Runner.Actions {
			fix = " If this is a re-run, start a new run; otherwise check that the job has a checkout step that includes that file."
		}
		r.Noticef("Nothing is sent from this checkout, because %s is not as on %s.%s", file, branch, fix)
		return false
	}
	return true
}

// logFindings reports what planning was the first to find.
func logFindings(log *run.Log, p *plan.Plan) {
	for _, f := range p.Findings {
		level := runner.Warning
		if f.Severity == post.Error {
			level, log.Rejected = runner.Error, true
		}
		log.Remark(runner.Annotation{Level: level, File: f.Path, Line: f.Line, Message: f.Message})
	}
	for _, job := range p.Rejected {
		log.Report.Results = append(log.Report.Results, engine.Result{Job: job.ID, Fate: engine.Rejected, Reason: job.Standing().Reason})
	}
	logLeftovers(log, p.Leftovers)
	if len(p.OldNotes) > 0 {
		log.Noticef("%s is backlog: its text was on the branch at the first run. To publish it, add omni_publish: {backfill: true}, or today's date.", checkout.Some(p.OldNotes))
	}
	if len(p.NewlyRead) > 0 {
		log.Noticef("%s is backlog: only this version of omni-publish reads it. To publish it, add omni_publish: {backfill: true}.", checkout.Some(p.NewlyRead))
	}
	logOutdated(log, p)
}

// logOutdated names the articles that are not as on the branch.
func logOutdated(log *run.Log, p *plan.Plan) {
	var outdated, uncommitted []string
	for _, path := range slices.Compact(p.Outdated) {
		if log.Runner.Actions && p.View.AtTip() && !p.View.OnBranch(path) {
			uncommitted = append(uncommitted, path)
		} else {
			outdated = append(outdated, path)
		}
	}
	if len(uncommitted) > 0 {
		log.Warnf("%s is not published: it is in the workspace, but is not committed to %s. If a step makes or fetches it, commit it; otherwise leave it out of the articles setting.",
			checkout.Some(uncommitted), checkout.ShortName(p.View.Tip.Ref))
	}
	if len(outdated) > 0 {
		var fix string
		if !log.Runner.Actions {
			fix = catchUp
		}
		log.Noticef("%s is left alone: this checkout differs from %s as it is now.%s", checkout.Some(outdated), checkout.ShortName(p.View.Tip.Ref), fix)
	}
}

// logLeftovers lists the posts of articles that have just been withdrawn.
func logLeftovers(log *run.Log, leftovers []plan.Leftover) {
	for _, left := range leftovers[:min(len(leftovers), mostNamed)] {
		fix := "add"
		if left.Why.Code == ledger.Removed {
			fix = "bring the file back with"
		}
		log.Noticef("%s: %s, but its posts are still live: %s. To take them back, %s omni_publish: {retract: true}.", left.Path, why.Text(left.Why), strings.Join(left.URLs, ", "), fix)
	}
	for _, left := range leftovers[min(len(leftovers), mostNamed):] {
		log.Logf("%s: still live: %s", left.Path, strings.Join(left.URLs, ", "))
	}
}
