package publish

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/delivery/writeback"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/report"
	"github.com/org/omni-publish/pkg/internal/notify/watchdog"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// A run that leaves nothing waiting tries the next run's plan, at the start and at the end of a span of
// time. If neither finds anything to do, a run in between with the same settings, checkout, branch and ledger
// reads neither articles nor items. What rests on the accounts alone, that run still does for itself.

const (
	longestIdle  = 256 * 24 * time.Hour
	shortestIdle = 6 * time.Hour
	// maxSkew is how far the next run's clock may be behind.
	maxSkew = time.Minute
)

// basis identifies what an idle run cannot know before it has read the branch and the accounts.
func basis(tip *store.Tree, e *engine.Engine) string {
	h := sha256.New()
	fmt.Fprint(h, tip.Ref, tip.Files, tip.Pointers)
	for _, a := range e.Accounts {
		fmt.Fprintln(h, a.Name)
	}
	return fmt.Sprintf("%.16x", h.Sum(nil))
}

// StaysIdle reports whether the finding with which the run's ledger was opened holds for the run.
func StaysIdle(r *run.Run, e *engine.Engine, tip *store.Tree) bool {
	idle, tx := r.Ledger.State().Idle(), r.Ledger.State().Edit()
	run.Enrol(r, e, tx)
	return tip != nil && tip.Commit == r.Job.Commit && !OffBranch(r, tip) && idle.Basis == basis(tip, e) &&
		r.Started.After(idle.From.Add(-maxSkew)) && r.Clock.Now().Before(idle.Until) && !tx.Changed() && !e.NeedsUpkeep()
}

// publishIdly is the rest of Publish for a run that StaysIdle.
func publishIdly(r *run.Run, e *engine.Engine, idle *ledger.Idle) {
	work(r, e, plan.Scope{Mode: plan.SendAll})
	nameMissingSecrets(r)
	for _, notice := range idle.Notices {
		r.Noticef("%s", notice)
	}
}

// Foresee finds out for how long the runs after this one will be idle; nil if they may not be. It comes
// last, since it leaves the articles as those runs find them: with what has been written back.
func (pl *Planner) Foresee(written writeback.Result) *ledger.Idle {
	r := pl.Run
	if pl.steps == nil || !isSettled(r.Ledger.State()) || r.LacksSchedule() {
		return nil
	}
	view := pl.nextView(written)
	if view == nil {
		return nil
	}
	now := ledger.Stamp(r.Clock.Now())
	idle := pl.rehearse(view, r.Clock.Now())
	for span := longestSpan(r.Ledger.State(), now); idle != nil && span >= shortestIdle; span /= 4 {
		if reflect.DeepEqual(pl.rehearse(view, now.Add(span)), idle) {
			idle.Commit, idle.Basis, idle.From, idle.Until = view.Commit, basis(view.Tip, pl.Engine), now, now.Add(span)
			return idle
		}
	}
	return nil
}

// longestSpan ends before the next date of an item. What that allows can lapse again, and so not show at a later time.
func longestSpan(s *ledger.State, now time.Time) time.Duration {
	span := longestIdle
	for item := range s.Items() {
		if item.Date.After(now) {
			span = min(span, item.Date.Sub(now)-time.Second)
		}
	}
	return span
}

// isSettled reports that no job or draft waits, for whatever reason.
func isSettled(s *ledger.State) bool {
	for item := range s.Items() {
		if item.DraftsDue {
			return false
		}
		for job := range s.JobsOf(item.ID) {
			if job.Waiting() || job.Blocked() || job.Held() || job.InDoubt() || job.Standing().Search {
				return false
			}
		}
	}
	return s.Meta().Pull == 0
}

// nextView returns the checkout and the branch after the write-back; nil unless the run had all of the tip.
func (pl *Planner) nextView(written writeback.Result) *checkout.View {
	r, view := pl.Run, pl.Content.plan.View
	here, tip := view.Checkout, view.Tip
	if !view.AtTip() || here.Fill != nil || written.Base != nil && written.Base.Commit != tip.Commit {
		return nil
	}
	pl.Locator = pl.Locator.Afresh()
	for path, text := range written.Files {
		if e := here.Site.ByPath(path); e != nil && (e.Blob != view.Tip.Files[path] || !here.Site.Replace(e, text)) {
			return nil
		}
		tip, here.Commit = written.Tip, written.Tip.Commit
	}
	next, _ := here.Compare(r.Recording, pl.Branch.Store, tip, plan.Paths(r.Ledger.State(), r.Config)) // It is nil after an error.
	return next
}

// rehearse returns what a run at that time would say; nil if it would change, send or ask anything.
func (pl *Planner) rehearse(view *checkout.View, at time.Time) *ledger.Idle {
	r, s := *pl.Run, pl.Run.Ledger.State()
	watch := watchdog.Watch{Now: at, Location: r.Config.Location, Threshold: r.Config.QueueThreshold, Ref: r.Config.StateRef}
	if len(watch.Problems(s)) > 0 || !view.Site.SameAt(at) {
		return nil
	}
	silent := runner.New(nil, io.Discard)
	silent.Actions, silent.Scrubber = r.Runner.Actions, r.Runner.Scrubber
	r.Log, r.Started = run.NewLog(silent, report.Run{State: s, Now: at, Location: r.Config.Location}), at

	content := &Content{Checkout: view.Checkout, Config: r.Config, Scrubber: silent.Scrubber}
	content.RawURL = func(string) (string, error) { return "", errors.ErrUnsupported }
	p := pl.blank(content, s.Edit(), at)
	p.View, content.plan = view, p
	pl.Locator.Now = func() time.Time { return at }
	pl.Locator.Recall(s)
	pl.steps(p)
	plan.AnnounceAhead(p.Tx, nil, at, r.Config.Location)
	if logFindings(r.Log, p); p.Tx.Changed() || len(r.Report.Remarks) > 0 || content.raw.known || pl.Locator.WouldAsk(p) {
		return nil
	}
	advise(&r, p)
	rows := r.Report.Rows()
	if slices.ContainsFunc(rows, report.Row.Open) {
		return nil
	}
	idle := &ledger.Idle{Digest: r.Report.Digest(rows)}
	for _, remark := range r.Report.Remarks {
		if remark.Level != runner.Notice || remark.File != "" {
			return nil
		}
		idle.Notices = append(idle.Notices, remark.Message)
	}
	return idle
}
