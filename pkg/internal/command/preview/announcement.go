package preview

import (
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// announced returns e's item as the ledger would hold it if every account were
// to announce it, so that a preview is made from what a post is made from.
func (f *forecast) announced(e *site.Entry) (ledger.Item, []post.Problem) {
	var audience []ledger.Account
	for _, account := range f.accounts {
		if account.Platform.Announces() {
			audience = append(audience, ledger.Account{Name: account.Name, Platform: account.Platform.Name})
		}
	}
	voice := plan.ArticleVoice(f.Site, e, f.Config.Render)
	announcement := voice.Announcement(audience, 0)
	return ledger.Item{Announcement: announcement}, voice.Problems
}

// announce makes c the item's announcement on the account.
func (c *Copy) announce(e *site.Entry, item ledger.Item, account config.Account) {
	line := max(e.Lines.Options, 1)
	made, problems, err := plan.Compose(item.TeaserFor(account.Name), account, line)
	if err != nil {
		problems = []post.Problem{{Line: line, Severity: post.Error, Message: "it cannot be announced on " + account.Platform.Title + ": " + err.Error()}}
	}
	if c.Post, c.Cuts = made.Post, made.Cuts; !e.Options.Announce.Off {
		c.problems = problems
	}
}
