package run

import (
	"io/fs"
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

// A Roster says which accounts are a run's, and which another workflow's.
type Roster struct {
	Run *Run
	// Files has the repository's workflows.
	Files fs.FS
}

// Accounts returns those that the run answers for: it has their secrets, or should have.
func (ro Roster) Accounts() []config.Account {
	return slices.DeleteFunc(slices.Clone(ro.Run.Config.Accounts), func(a config.Account) bool {
		return !ro.Run.Config.Sends(a.Name) || !a.On() && ro.heldElsewhere(a)
	})
}

// Unheld returns the accounts in the config file whose secret no run has had, and
// no other workflow is seen to hold.
func (ro Roster) Unheld() []config.Account {
	return slices.DeleteFunc(slices.Clone(ro.Run.Config.Accounts), func(a config.Account) bool {
		return !a.Shared || a.On() || !ro.Run.Config.Sends(a.Name) || ro.credential(a).Version > 0 || ro.passedElsewhere(a)
	})
}

func (ro Roster) credential(a config.Account) ledger.Credential {
	known, _ := ro.Run.Ledger.State().Account(a.Name)
	return known.Credential
}

// heldElsewhere reports that the secret which this run lacks is another
// workflow's to hold, so that lacking it is no fault.
func (ro Roster) heldElsewhere(a config.Account) bool {
	known := ro.credential(a)
	byAnother := known.Version > 0 && slices.ContainsFunc(known.Commands, func(c string) bool { return c != ro.Run.Command })
	return a.Shared || !ro.Run.Sends() || byAnother || ro.passedElsewhere(a)
}

// passedElsewhere reports that another job in the workflow files is given the secret.
func (ro Roster) passedElsewhere(a config.Account) bool {
	here := ro.Run.Job
	for _, path := range workflow.Paths(ro.Files) {
		file, _ := workflow.Read(ro.Files, path) // One that cannot be read holds nothing.
		for job := range file.Jobs {
			ours := path == here.Workflow && job == here.ID
			if !ours && here.Workflow != "" && file.Passes(job, a.Name+"-"+a.Platform.Secret.Name, a.SecretName) {
				return true
			}
		}
	}
	return false
}

// Enrol enters the engine's accounts in the ledger, and those that the run only
// knows of, so that work is queued for the workflow that has them.
func Enrol(r *Run, e *engine.Engine, tx *ledger.Tx) {
	if !r.Sends() {
		e.Register(tx, "")
		return
	}
	e.Register(tx, r.Command)
	for _, a := range r.Config.Accounts {
		if _, known := tx.Account(a.Name); !known && (a.On() || a.Platform.Announces()) {
			tx.PutAccount(ledger.Account{Name: a.Name, Platform: a.Platform.Name, Role: plan.RoleOf(a.Platform)})
		}
	}
}

// NoteSecrets takes note of new secrets, for a command that plans nothing. It starts no ledger.
func NoteSecrets(r *Run, e *engine.Engine) error {
	if len(r.Ledger.State().Accounts()) == 0 {
		return nil
	}
	return r.Update(r.Command, func(tx *ledger.Tx) { Enrol(r, e, tx) })
}
