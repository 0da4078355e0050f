package publish

import (
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// planWithSite tries the steps until the site has nothing to add, and keeps that try.
func (pl *Planner) planWithSite(p *plan.Plan, steps func(*plan.Plan)) error {
	blank, tx := *p, p.Tx
	pl.Locator.Recall(tx.State)
	for kept := false; !kept; {
		if err := pl.gather(&blank, steps); err != nil {
			return err
		}
		kept = tx.Try(func(trial *ledger.Tx) bool {
			*p = blank
			p.Tx, p.Accounts = trial, slices.Clone(blank.Accounts)
			steps(p)
			return !p.HasArticles() || !pl.Locator.Ask(pl.Run.Working, p, tx.State, pl.sends(p))
		})
		if !kept {
			pl.Content.forget()
		}
	}
	p.Tx = tx
	pl.Locator.Record(tx)
	return nil
}

// sends returns the jobs whose turn it is in this run. For each article that the site has stopped it adds
// one more in line, so that a whole backlog is stopped in few tries.
func (pl *Planner) sends(p *plan.Plan) (jobs []ledger.JobID) {
	unread := map[ledger.JobID]bool{}
	for _, id := range p.Unread {
		unread[id] = true
	}
	has := func(item ledger.Item, a ledger.Account) bool {
		return unread[ledger.JobID{Account: a.Name, Item: item.ID}] || p.Has(item, a)
	}
	stopped, added := pl.Locator.Stopped(), map[string]int{}
	for _, result := range pl.Engine.Forecast(p.Tx.State, pl.Scope, has) {
		code := result.Reason.Code
		next := (code == plan.DailyLimit || code == plan.BacklogLimit) && added[result.Job.Account] < stopped
		if next {
			added[result.Job.Account]++
		}
		if next || result.Fate == engine.Published || result.Fate == engine.Updated {
			jobs = append(jobs, result.Job)
		}
	}
	return jobs
}

const slowestPoll = 15 * time.Second

// awaitDeploy comes after all that could be sent. It sends the articles whose pages appear within site-wait.
func awaitDeploy(r *run.Run, planner *Planner, steps func(*plan.Plan)) error {
	_, live := planner.Locator.Origin.(livesite.Web)
	now := r.Clock.Now()
	// Half of what is left stays for sending.
	until := now.Add(min(r.Config.SiteWait, r.Deadline().Sub(now)/2))
	patience := 24 * time.Hour
	if r.Job.EventName == "schedule" {
		patience = ledger.DeployWindow // No deploy follows a schedule.
	}
	for interval := time.Second; live && !r.Config.DryRun && !r.Failed; interval = min(2*interval, slowestPoll) {
		awaited, left := planner.Locator.Awaited(patience), until.Sub(r.Clock.Now())
		if len(awaited) == 0 || left <= 0 {
			return nil
		}
		if interval == time.Second {
			r.Logf("%s: %s", awaited[0].Path, awaited[0].Sighting.Awaits)
			r.Logf("waiting up to %v for the site", left.Round(time.Second))
		}
		if r.Clock.Sleep(r.Working, min(interval, left)) != nil {
			return nil //nolint:nilerr // Being stopped is not a failure; finishing reports it.
		}
		planner.Locator.Forget(awaited)
		planner.Content.forget()
		if planned, err := planner.Plan(steps); !planned {
			return err
		}
		if slices.ContainsFunc(awaited, func(e *site.Entry) bool { return e.Sighting.Awaits == "" }) {
			if sendAndReplan(r, planner, steps); planner.Scope.Mode == plan.SendQueue {
				return nil // It sends one.
			}
		}
	}
	return nil
}

// mostNamed is how many waiting articles get a warning each.
const mostNamed = 10

// reportSite says what could not be read of the site, and which articles are left waiting for it.
func reportSite(r *run.Run, planner *Planner) {
	if r.Working.Err() != nil {
		return
	}
	for _, trouble := range planner.Locator.Troubles() {
		r.Remark(runner.Annotation{Level: runner.Warning, Message: trouble})
	}
	waiting := slices.DeleteFunc(slices.Clone(planner.Locator.Site.Entries), func(e *site.Entry) bool { return e.Sighting.Awaits == "" })
	for _, e := range waiting[:min(len(waiting), mostNamed)] {
		r.Troubled = true
		r.Remark(runner.Annotation{Level: runner.Warning, File: e.Path, Message: e.Path + " is left for the next run: " + e.Sighting.Awaits})
	}
	if more := len(waiting) - mostNamed; more > 0 {
		r.Warnf("The site is also awaited by %s.", phrase.Count(more, "more article"))
	}
}
