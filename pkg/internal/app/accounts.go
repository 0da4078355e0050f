package app

import (
	"maps"
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/forge/workflow"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

func (r *run) newEngine() *engine.Engine {
	c := r.Config
	e := &engine.Engine{
		Ledger: r.ledger, Content: r.content, Clock: r.Clock, Rand: r.Rand, Scrubber: r.Runner.Scrubber, Key: c.StateKey, Logf: r.Runner.Logf,
		RetryDelays: c.RetryDelays, ClaimLife: c.RequestTimeout, Location: c.Location,
		Deadline: r.ends.Add(-r.reserve()), Recording: r.recording,
	}
	for _, account := range c.Accounts {
		e.Names = append(e.Names, account.Name)
		if c.Sends(account.Name) && (account.On() || !r.heldElsewhere(account)) {
			e.Accounts = append(e.Accounts, r.Connect(account))
		}
	}
	return e
}

// Connect makes the account's client, and no request. If it cannot, the result is Broken.
func (a *App) Connect(settings config.Account) engine.Account {
	account := engine.Account{Name: settings.Name, Platform: settings.Platform, DailyLimit: settings.DailyLimit, Settle: settings.Platform.Settle, Broken: settings.Err}
	if a.Config.SettleTime != nil {
		account.Settle = *a.Config.SettleTime
	}
	if !settings.On() {
		account.Broken = settings.MissingSecret()
	}
	if account.Broken != nil {
		return account
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(settings.Fields)) {
		if value := settings.Fields[name]; value != "" {
			fields = append(fields, name, value)
		}
	}
	account.Tag, account.Settings = secret.Tag(settings.Secret), secret.Tag(fields...)
	account.Client, account.Broken = settings.Platform.New(settings.Account, platform.Env{
		HTTP: a.HTTP(), Clock: a.Clock, Rand: a.Rand, Files: a.Files, Settle: account.Settle, Conceal: a.Runner.Scrubber.Add,
	})
	return account
}

// heldElsewhere reports that the secret which this run lacks is another
// workflow's to hold, so that lacking it is no fault.
func (r *run) heldElsewhere(account config.Account) bool {
	known, _ := r.ledger.State().Account(account.Name)
	byAnother := known.Credential.Version > 0 && slices.ContainsFunc(known.Credential.Commands, func(c string) bool { return c != r.command })
	return account.Shared || !r.sends() || byAnother || r.passedElsewhere(account)
}

// passedElsewhere reports that another job in the workflow files is given the secret.
func (r *run) passedElsewhere(account config.Account) bool {
	for _, path := range workflow.Paths(r.Files) {
		file, _ := workflow.Read(r.Files, path) // One that cannot be read holds nothing.
		for job := range file.Jobs {
			ours := path == r.Job.Workflow && job == r.Job.ID
			if !ours && r.Job.Workflow != "" && file.Passes(job, account.Name+"-"+account.Platform.Secret.Name, account.SecretName) {
				return true
			}
		}
	}
	return false
}

// sends reports whether the command is one that can post.
func (r *run) sends() bool { return r.command != Finish && r.command != Triage }

// enrol enters this run's accounts in the ledger, and those that it only knows
// of, so that work is queued for the workflow that has them.
func (r *run) enrol(tx *ledger.Tx) {
	command := r.command
	if !r.sends() {
		command = ""
	}
	r.engine.Register(tx, command)
	for _, a := range r.Config.Accounts {
		if _, known := tx.Account(a.Name); !known && r.sends() && (a.On() || a.Platform.Announces()) {
			tx.PutAccount(ledger.Account{Name: a.Name, Platform: a.Platform.Name, Social: a.Platform.Announces()})
		}
	}
}

// register takes note of new secrets, for a command that plans nothing. It
// starts no ledger.
func (r *run) register() error {
	if r.Config.DryRun || len(r.ledger.State().Accounts()) == 0 {
		return nil
	}
	return r.explain(r.ledger.Update(r.recording, r.command, r.enrol))
}

func (r *run) accountNames() []string {
	var names []string
	for _, account := range r.engine.Accounts {
		names = append(names, account.Name)
	}
	return names
}
