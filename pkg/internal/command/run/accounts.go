package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
)

// Accounts returns the accounts that the run answers for: it has their secrets, or should have.
func (r *Run) Accounts() []config.Account {
	return slices.DeleteFunc(slices.Clone(r.Config.Accounts), func(a config.Account) bool {
		return !r.Config.Sends(a.Name) || !a.On() && r.heldElsewhere(a)
	})
}

// Unheld returns the accounts in the config file whose secret no run has had, and
// no other workflow is seen to hold.
func (r *Run) Unheld() []config.Account {
	return slices.DeleteFunc(slices.Clone(r.Config.Accounts), func(a config.Account) bool {
		return !a.Shared || a.On() || !r.Config.Sends(a.Name) || r.credential(a).Version > 0 || r.passedElsewhere(a)
	})
}

func (r *Run) credential(a config.Account) ledger.Credential {
	known, _ := r.Ledger.State().Account(a.Name)
	return known.Credential
}

// heldElsewhere reports that the secret which this run lacks is another
// workflow's to hold, so that lacking it is no fault.
func (r *Run) heldElsewhere(a config.Account) bool {
	known := r.credential(a)
	byAnother := known.Version > 0 && slices.ContainsFunc(known.Commands, func(c string) bool { return c != r.Command })
	return a.Shared || !r.Sends() || byAnother || r.passedElsewhere(a)
}

// passedElsewhere reports that another job in the workflow files is given the secret.
func (r *Run) passedElsewhere(a config.Account) bool {
	return r.Job.Workflow != "" && r.otherJobHas(cmp.Or(a.Host(), a.Name)+"-"+a.Platform.Secret.Name, a.SecretName)
}

// otherJobHas reports that another job in the workflow files is given the input, or the variable.
func (r *Run) otherJobHas(input, variable string) bool {
	own := r.Workflow()
	for _, path := range workflow.Paths(r.Files) {
		file, _ := workflow.Read(r.Files, path) // One that cannot be read holds nothing.
		for job := range file.Jobs {
			ours := path == own && job == r.Job.ID
			if !ours && file.Passes(job, input, variable) {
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
	tx.EditMeta(r.noteSchedules)
	for _, a := range r.Config.Accounts {
		if _, known := tx.Account(a.Name); !known && (a.On() || a.Platform.Announces()) {
			tx.PutAccount(plan.Enter(tx.State, a.Name, a.Platform))
		}
		r.noteSettings(tx, a)
		if companion, ok := tx.Companion(a.Name); ok && a.On() && r.turnedOff(companion) {
			r.Logf("%s is turned off; its records stay", companion.Name)
			tx.Retire(companion)
		}
	}
}

// turnedOff reports a companion that this command once had, and that neither it nor another workflow now asks for.
func (r *Run) turnedOff(companion ledger.Account) bool {
	_, asked := r.Config.Account(companion.Name)
	setting, settable := r.Config.Settings.Named(companion.Name)
	return !asked && slices.Contains(companion.Credential.Commands, r.Command) && (!settable || !r.otherJobHas(setting.Name, setting.Env[0]))
}

// noteSettings records the account's pace and mailing list, if this run's settings are the best evidence of them.
func (r *Run) noteSettings(tx *ledger.Tx, a config.Account) {
	account, known := tx.Account(a.Name)
	// What waits is left to publish and queue.
	others := slices.ContainsFunc(account.Credential.Commands, func(c string) bool { return c != Announce })
	if known && (!others || r.Command != Announce && a.On() && r.Config.Sends(a.Name)) {
		pace := plan.PaceOf(a)
		if r.Config.Location != time.UTC {
			pace.Timezone = r.Config.Location.String()
		}
		account.SetPace(pace)
		account.MailingList = a.MailingList()
		tx.PutAccount(account)
	}
}

// NoteSecrets takes note of new secrets, for a command that plans nothing. It starts no ledger.
func NoteSecrets(r *Run, e *engine.Engine) error {
	if len(r.Ledger.State().Accounts()) == 0 {
		return nil
	}
	return r.Update(r.Command, func(tx *ledger.Tx) { Enrol(r, e, tx) })
}
