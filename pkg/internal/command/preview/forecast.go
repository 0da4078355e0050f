package preview

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A forecast is publish's own plan, made on a scratch copy of the ledger as if
// these files were the tip of the branch.
type forecast struct {
	Input
	accounts []config.Account
	// names are the accounts that an article may name.
	names []string
	plan  plan.Plan
}

func newForecast(in Input, accounts []config.Account) *forecast {
	tx := cmp.Or(in.Ledger, ledger.NewState()).Edit()
	f := &forecast{Input: in, accounts: accounts, names: in.Config.AccountNames()}
	f.plan = plan.Plan{Tx: tx, Config: in.Config, Now: in.Now, View: asTip(in.Site, tx.State)}
	for _, account := range tx.Accounts() {
		f.names = append(f.names, account.Name)
	}
	hasRun := len(tx.Accounts()) > 0
	for _, account := range accounts {
		record, known := tx.Account(account.Name)
		if _, configured := in.Config.Account(account.Name); !configured && hasRun && (!known || record.Retired) {
			continue
		}
		record.Platform, record.Role, record.Retired = account.Platform.Name, plan.RoleOf(account.Platform), false
		if in.Ledger == nil {
			record.Since = in.Now // To take this for a first run could hide a post that goes out.
		}
		tx.PutAccount(record)
		f.plan.Accounts = append(f.plan.Accounts, account.Name)
	}
	return f
}

// asTip returns a view in which the branch has the same files as the checkout.
func asTip(s *site.Site, state *ledger.State) *checkout.View {
	files := map[string]string{}
	for item := range state.Items() {
		if _, err := fs.Stat(s.Files(), item.Source); err == nil {
			files[item.Source] = item.Digest
		}
	}
	for _, e := range s.Entries {
		files[e.Path] = e.Blob
	}
	return &checkout.View{Checkout: checkout.Checkout{Files: s.Files(), Site: s}, Tip: &store.Tree{Files: files}}
}

// judge gives every copy its verdict.
func (f *forecast) judge(articles []Article) {
	byPath := map[string]*Article{}
	for i := range articles {
		byPath[articles[i].Path] = &articles[i]
	}
	f.plan.Render = func(e *site.Entry, target render.Target) (post.Post, []post.Problem) {
		copies := byPath[e.Path].Copies
		c := copies[slices.IndexFunc(copies, func(c Copy) bool { return c.Account == target.Account })]
		return c.Post, c.problems
	}
	f.plan.Articles()
	outlook := f.plan.Outlook()
	for item := range f.plan.Tx.Items() {
		if a := byPath[item.Source]; a != nil && item.Kind == ledger.Article {
			f.judgeArticle(a, item, outlook)
		}
	}
}
