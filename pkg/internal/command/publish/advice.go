package publish

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// lacksAccounts reports a run with nowhere to post, and says what to add.
func lacksAccounts(r *run.Run) bool {
	if len(r.Config.Accounts) > 0 || len(r.Config.Manual) > 0 && r.Command != run.Queue {
		return false
	}
	input := r.Config.ExampleInput((*platform.Profile).Announces)
	if r.Command == run.Publish {
		input = r.Config.ExampleInput((*platform.Profile).TakesArticles)
	}
	if r.Runner.Actions {
		r.Warnf("No account is set up, so nothing is sent. Add one under the step's \"with:\", such as %s: ${{ secrets.%s }}, and check that the repository has that secret.", input, config.EnvName(input))
	} else {
		r.Warnf("No account is set up, so nothing is sent. Set an account's secret in the environment, such as %s.", config.EnvName(input))
	}
	// Accounts that the ledger knows are still owed their jobs, which then show as overdue.
	return len(r.Ledger.State().Accounts()) == 0
}

func nameMissingSecrets(r *run.Run) {
	for _, a := range r.Unheld() {
		r.Noticef("%s gets nothing from this run, because %s is not set. Set it, unless another workflow is to post there.", a.Name, a.SecretName)
	}
}

// explainIdleness speaks up when publishing has nothing to work on.
func explainIdleness(r *run.Run, p *plan.Plan) {
	if len(p.View.Site.Entries) == 0 {
		if !slices.Contains(r.Config.Site.Articles, site.None) && r.Config.QueueFile == "" && len(r.State().Meta().Unreached) == 0 {
			r.Noticef("No article was found. Say where they are with a line such as articles: posts/**/*.md, and check that the job has a checkout step.")
		}
	} else if n := p.OnlyBacklog(r.State()); n > 0 {
		r.Noticef("Nothing is published: no article is new, and the backlog (%d) is left alone. To publish the backlog, add the line since: all, or a date such as since: %s. For one article, add omni_publish: {backfill: true} to its front matter.",
			n, r.Started.Format("2006")+"-01-01")
	}
}
