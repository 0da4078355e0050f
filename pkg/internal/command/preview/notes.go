package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// Notes say what the verdicts rest on, and what to set.
func (p Preview) Notes() []string {
	f := p.forecast
	if len(f.Site.Entries) == 0 {
		return []string{`No article was found. Say where they are with a line such as articles: "posts/**/*.md" in ` + f.Config.File + "."}
	}
	if len(p.Articles) == 0 {
		return []string{"This pull request changes no article."}
	}
	var notes []string
	if !slices.ContainsFunc(f.Config.Accounts, config.Account.On) {
		notes = append(notes, "No account's secret is set here, so every platform is shown.")
	}
	if f.Ledger == nil {
		notes = append(notes, "The ledger was not read, so this is judged from published_urls and dates. "+
			"An account's first run also leaves alone what is already out, unless there is only one article.")
	}
	created, backlog := map[string]int{}, false
	for _, a := range p.Articles {
		backlog = backlog || a.backlog
		for _, c := range a.Copies {
			if c.Action == plan.Create || c.Action == plan.Announce {
				created[c.Account]++
			}
		}
	}
	if backlog {
		notes = append(notes, "To publish the backlog, set since to a date or to all; for one article, add omni_publish: {backfill: true}.")
	}
	var limited []string
	for _, account := range f.accounts {
		if limit := account.DailyLimit; limit > 0 && created[account.Name] > limit {
			limited = append(limited, fmt.Sprintf("%s (%d)", account.Name, limit))
		}
	}
	if len(limited) > 0 {
		notes = append(notes, "The daily limit spreads new posts over several days, oldest first, on "+strings.Join(limited, ", ")+".")
	}
	return notes
}
