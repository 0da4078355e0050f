package app

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// lacksAccounts reports a run with nowhere to post, and says what to add.
func (r *run) lacksAccounts() bool {
	if len(r.Config.Accounts) > 0 || len(r.Config.Manual) > 0 && r.command != Queue {
		return false
	}
	input := "devto-api-key"
	if r.command != Publish {
		input = "mastodon-token"
	}
	if r.Runner.Actions {
		r.warnf("No account is set up, so nothing is sent. Add one under the step's \"with:\", such as %s: ${{ secrets.%s }}, and check that the repository has that secret.", input, config.EnvName(input))
	} else {
		r.warnf("No account is set up, so nothing is sent. Set an account's secret in the environment, such as %s.", config.EnvName(input))
	}
	// Accounts that the ledger knows are still owed their jobs, which then show as overdue.
	return len(r.ledger.State().Accounts()) == 0
}

// nameMissingSecrets speaks of each account in the config file whose secret no
// run has had, and no other workflow is seen to hold.
func (r *run) nameMissingSecrets() {
	for _, a := range r.Config.Accounts {
		known, _ := r.ledger.State().Account(a.Name)
		if a.Shared && !a.On() && r.Config.Sends(a.Name) && known.Credential.Version == 0 && !r.passedElsewhere(a) {
			r.noticef("%s gets nothing from this run, because %s is not set. Set it, unless another workflow is to post there.", a.Name, a.SecretName)
		}
	}
}

// advise speaks up when publishing has nothing to work on.
func (r *run) advise() {
	if r.command != Publish {
		return
	}
	r.nameMissingSecrets()
	if len(r.site.Entries) == 0 {
		if !slices.Contains(r.Config.Site.Articles, site.None) && r.Config.QueueFile == "" {
			r.noticef("No article was found. Say where they are with a line such as articles: posts/**/*.md, and check that the job has a checkout step.")
		}
		return
	}
	if n := r.onlyBacklog(); n > 0 {
		r.noticef("Nothing is published: no article is new, and the backlog (%d) is left alone. To publish the backlog, add the line since: all, or a date such as since: %s. For one article, add omni_publish: {backfill: true} to its front matter.",
			n, r.started.Format("2006")+"-01-01")
	}
}

// onlyBacklog counts the articles in the backlog, if no other has gone or will go anywhere.
func (r *run) onlyBacklog() (n int) {
	s := r.state()
	for item := range s.Items() {
		e := r.site.ByPath(item.Source)
		if e == nil || plan.Withheld(e, r.started) != "" {
			continue
		}
		backlog, adopted := false, false
		for _, account := range s.Accounts() {
			job, _ := s.Job(ledger.JobID{Account: account.Name, Item: item.ID})
			if job.Adoption != (ledger.Adoption{}) {
				adopted = true
			} else if job.State != "" && job.State != ledger.Skipped {
				return 0
			}
			backlog = backlog || plan.Backlog(e, item, account.Name, r.Config.Since) != ""
		}
		if backlog && !adopted {
			n++
		}
	}
	return n
}
