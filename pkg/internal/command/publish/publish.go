// Package publish has the commands that post: publish, queue and announce. Each
// plans, and then lets the engine send. Package finish follows any of them.
package publish

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// Publish does everything that is due.
func Publish(r *run.Run, planner *Planner, roster run.Roster) error {
	steps := func(p *plan.Plan) {
		p.Articles()
		p.NoteSettings()
		p.Posts()
	}
	if lacksAccounts(r) {
		return nil
	}
	if planned, err := planner.Plan(steps); !planned {
		return err
	}
	sendAndReplan(r, planner, plan.Scope{Mode: plan.SendAll}, steps)
	nameMissingSecrets(r.Log, roster)
	explainIdleness(r, planner.Content.plan)
	return nil
}

// Queue sends one announcement per account, after a wait of random length.
func Queue(r *run.Run, planner *Planner) error {
	scope := plan.Scope{Mode: plan.SendQueue}
	steps := func(p *plan.Plan) {
		p.Announcements()
		p.Posts()
	}
	if lacksAccounts(r) {
		return nil
	}
	if planned, err := planner.Plan(steps); !planned {
		return err
	}
	waited, err := delay(r, planner.Engine, scope)
	if err != nil || r.Working.Err() != nil {
		return err
	}
	if waited {
		if planned, err := planner.Plan(steps); !planned {
			return err
		}
	}
	sendAndReplan(r, planner, scope, steps)
	return nil
}

// Announce posts the release that the run is about, or else the text setting.
func Announce(r *run.Run, planner *Planner) error {
	if why := whyNotRelease(r.Job.Event, r.Config.ReleaseInclude, r.Started); why != "" {
		r.Passive = true
		r.Noticef("%s is not announced: %s.", r.Job.Event.Release.Tag, why)
		return nil
	}
	if lacksAccounts(r) {
		return nil
	}
	scope := plan.Scope{Mode: plan.SendItem}
	planned, err := planner.Plan(func(p *plan.Plan) {
		if r.Job.Event.Release.Tag == "" {
			scope.Item = p.Text(r.Config.Text)
		} else {
			scope.Item = p.Release(releaseOf(r.Job))
		}
	})
	if !planned {
		return err
	}
	send(r, planner, scope)
	if len(slices.Collect(r.State().JobsOf(scope.Item))) == 0 && len(r.Config.Manual) == 0 {
		r.Warnf("Nothing is announced, because this run has no social account. Add one or, for a release's notes, name an article account in release-articles.")
	}
	return nil
}

// Reconcile sends nothing new, and only looks into the claims that are open.
func Reconcile(r *run.Run, e *engine.Engine) {
	if !r.Config.DryRun {
		work(r, e, plan.Scope{Mode: plan.SendNothing})
	}
}
