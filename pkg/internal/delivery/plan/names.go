package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// NameProblems returns what is wrong with the names in an article's omni_publish.
func (p *Plan) NameProblems(e *site.Entry) []post.Problem {
	o := e.Options
	if len(o.Accounts)+len(o.Except)+len(o.For) == 0 {
		return nil
	}
	platformOf, retired := map[string]string{}, map[string]bool{}
	known := p.Config.AccountNames()
	for _, account := range p.Tx.Accounts() {
		known, platformOf[account.Name], retired[account.Name] = append(known, account.Name), account.Platform, account.Retired
	}
	for _, account := range p.Config.Accounts {
		platformOf[account.Name], retired[account.Name] = account.Platform.Name, false
	}
	problems := e.CheckAccounts(known)
	report := func(severity post.Severity, format string, args ...any) {
		problems = append(problems, post.Problem{Line: e.Lines.Options, Severity: severity, Message: "omni_publish: " + fmt.Sprintf(format, args...)})
	}
	for _, platform := range p.Config.Platforms.Names() {
		// unnamed are the platform's other accounts that get the article without being named.
		var unnamed []string
		for name, its := range platformOf {
			if its == platform && name != platform && !retired[name] && !slices.Contains(o.Accounts, name) && Addressed(e, name, platform) {
				unnamed = append(unnamed, name)
			}
		}
		slices.Sort(unnamed)
		others := strings.Join(unnamed, ", ")
		switch isAccount, excepted := platformOf[platform] != "", slices.Contains(o.Except, platform); {
		case others == "":
		case excepted && !isAccount:
			report(post.Error, `except names accounts, and no account is named %s; write "except: [%s]", or "%[1]s: false" for the whole platform`, platform, others)
		case isAccount && !excepted && slices.Contains(o.Accounts, platform):
			report(post.Warning, `%s is an account and also a platform, so the article also goes to %s; add "except: [%[2]s]" to prevent that, or add %[2]s to accounts`, platform, others)
		}
	}
	return problems
}
