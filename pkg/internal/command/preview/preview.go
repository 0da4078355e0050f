// Package preview works out what each account would get, and what publish would
// do with it, without a secret or a request.
package preview

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/manual"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/notify/why"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

// Input is what a preview is made from.
type Input struct {
	Config *config.Config
	Site   *site.Site
	// Ledger is nil where it cannot be read.
	Ledger *ledger.State
	// Start stands in for it. It is nil where no workflow publishes.
	Start *checkout.Start
	Now   time.Time
}

// A Preview is a site's articles, in order of path.
type Preview struct {
	Articles []Article
	// Platforms are those that the program knows.
	Platforms platform.List

	forecast *forecast
	// single reports that one file was asked for.
	single bool
}

// An Article is one file, and all that is made of it.
type Article struct {
	*site.Entry
	// Skipped says why it goes to no account, or is "".
	Skipped string
	// Copies has one for each account that it is addressed to.
	Copies []Copy
	// Teaser is what its page is likely to say of it, whatever an account is sent.
	Teaser post.Teaser
	// Drafts are those that would be shown for the channels that a person posts to.
	Drafts []manual.Draft
	// Problems are the entry's and every copy's, each once, in order of line.
	Problems []post.Problem

	// backlog reports that this is why it is Skipped.
	backlog bool
}

// Build previews every article.
func Build(in Input) Preview {
	f := newForecast(in, shownAccounts(in.Config))
	articles := make([]Article, len(in.Site.Entries))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	items := f.recorded()
	for i, e := range in.Site.Entries {
		workers.Go(func() error {
			articles[i] = f.article(e, items[e.Path].FirstURL)
			return nil
		})
	}
	_ = workers.Wait() // An article's faults are among its Problems.
	f.judge(articles)
	return Preview{Articles: articles, Platforms: in.Config.Platforms, forecast: f}
}

// shownAccounts returns the accounts to preview. A run without secrets cannot
// tell which platforms are in use, so it shows them all.
func shownAccounts(c *config.Config) []config.Account {
	hasSecrets := slices.ContainsFunc(c.Accounts, config.Account.On)
	var accounts []config.Account
	for _, name := range c.AccountNames() {
		account, configured := c.Account(name)
		if !configured {
			profile, _ := c.Platforms.Named(name)
			account = config.Account{Name: name, Platform: profile, Template: c.Template, DailyLimit: c.DailyLimit}
		}
		if (configured || !hasSecrets) && c.Sends(name) {
			accounts = append(accounts, account)
		}
	}
	return accounts
}

// recorded returns the ledger's articles, by path.
func (f *forecast) recorded() map[string]ledger.Item {
	items := map[string]ledger.Item{}
	for item := range f.plan.Tx.Items() {
		if item.Kind == ledger.Article {
			items[item.Source] = item
		}
	}
	return items
}

// article renders e for each account. firstURL is that of its first published copy, if any.
func (f *forecast) article(e *site.Entry, firstURL string) Article {
	a := Article{Entry: e}
	own := slices.Concat(e.Problems, f.plan.NameProblems(e))
	item, problems := f.announced(e)
	item.FirstURL, problems = firstURL, slices.Concat(own, problems)
	a.Teaser = plan.Teaser(item.TeaserFor(""))
	for _, account := range f.accounts {
		if !plan.Addressed(e, account.Name, account.Platform.Name) {
			continue
		}
		c := Copy{Account: account.Name, Platform: account.Platform}
		if account.Platform.Announces() {
			c.announce(e, item, account)
		} else {
			c.Post, c.problems = render.Article(f.Site, e, render.Target{Account: account.Name, Platform: account.Platform}, f.Config.Render)
			c.problems = append(c.problems, f.plan.SharedCanonical(e, render.Target{Account: account.Name, Platform: account.Platform})...)
		}
		// What follows from a file that cannot be read would only hide the cause.
		if unreadable := e.Title == "" && slices.ContainsFunc(own, post.Problem.Rejects); unreadable || e.OptOut {
			c.problems = nil
		}
		problems = append(problems, c.problems...)
		c.problems = slices.Concat(own, c.problems)
		a.Copies = append(a.Copies, c)
	}
	if !e.Options.Announce.Off {
		for _, channel := range f.Config.Manual {
			a.Drafts = append(a.Drafts, manual.For(channel, a.Teaser))
		}
	}
	known := map[post.Problem]bool{}
	for _, p := range problems {
		if !known[p] { // Another copy may have it too.
			known[p] = true
			a.Problems = append(a.Problems, p)
		}
	}
	slices.SortStableFunc(a.Problems, func(a, b post.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return a
}

// Fails reports whether an error keeps the article from an account that it
// would otherwise go to.
func (a Article) Fails() bool {
	return slices.ContainsFunc(a.Copies, func(c Copy) bool {
		return (c.Action == plan.Reject || c.Action == plan.Wait) && slices.ContainsFunc(c.problems, isError)
	})
}

// Count says how many of the article's problems have that severity, as in
// "2 warnings". It returns "" for none.
func (a Article) Count(severity post.Severity) string {
	n := len(slices.DeleteFunc(slices.Clone(a.Problems), func(p post.Problem) bool { return p.Severity != severity }))
	if n == 0 {
		return ""
	}
	return phrase.Count(n, string(severity))
}

func isError(p post.Problem) bool { return p.Severity == post.Error }

// A Copy is an article, or its announcement, as one account would get it.
type Copy struct {
	Account  string
	Platform *platform.Profile
	Post     post.Post
	// Cuts are what an announcement has lost to its platform's limit.
	Cuts []compose.Cut
	Verdict

	problems []post.Problem
}

// Label names the copy's account for people.
func (c Copy) Label() string {
	if c.Account == c.Platform.Name {
		return c.Platform.Title
	}
	return c.Account + " on " + c.Platform.Title
}

// Length is that of an announcement, as its platform counts.
func (c Copy) Length() int { return c.Platform.Announcements.Measure.Count(c.Post.Body) }

// A Field is a part of a post other than its body.
type Field struct{ Name, Value string }

// Fields returns those that are not empty.
func (c Copy) Fields() []Field {
	p := c.Post
	return slices.DeleteFunc([]Field{
		{"Title", p.Title}, {"Subtitle", p.Subtitle}, {"Description", p.Description}, {"Tags", strings.Join(p.Tags, ", ")},
		{"Canonical URL", p.CanonicalURL}, {"Cover", p.Cover}, {"Series", p.Series}, {"Slug", p.Slug}, {"AI disclosure", p.AIDisclosure},
	}, func(f Field) bool { return f.Value == "" })
}

// A forecast is publish's own plan, made on a scratch copy of the ledger as if
// these files were the tip of the branch.
type forecast struct {
	Input
	accounts []config.Account
	plan     plan.Plan
}

func newForecast(in Input, accounts []config.Account) *forecast {
	tx := cmp.Or(in.Ledger, ledger.NewState()).Edit()
	f := &forecast{Input: in, accounts: accounts}
	f.plan = plan.Plan{Tx: tx, Config: in.Config, Now: in.Now, View: asTip(in.Site, tx.State)}
	hasRun := len(tx.Accounts()) > 0
	for _, account := range accounts {
		record, known := tx.Account(account.Name)
		if _, configured := in.Config.Account(account.Name); !configured && hasRun && (!known || record.Retired) {
			continue
		}
		record.Platform, record.Role, record.Retired = account.Platform.Name, plan.RoleOf(account.Platform), false
		in.recall(tx, &record)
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
	for _, account := range state.Accounts() {
		for path, blob := range state.Baseline(account.Name) {
			if _, err := fs.Stat(s.Files(), path); err == nil {
				files[path] = blob
			}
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

// judgeArticle gives each of an article's copies its verdict, from the plan's outlook.
func (f *forecast) judgeArticle(a *Article, item ledger.Item, outlook plan.Outlook) {
	var targets []render.Target
	for _, c := range a.Copies {
		targets = append(targets, render.Target{Account: c.Account, Platform: c.Platform})
	}
	published := false
	decisions := outlook.Article(a.Entry, item, targets)
	for i, d := range decisions {
		a.Copies[i].Verdict = f.verdict(a.Copies[i], d)
		published = published || outlook.Published(a.Entry, d.Job)
	}
	adopted := published && item.FirstURL == ""
	stuck := a.Action() <= plan.Wait && !item.Announced && !slices.ContainsFunc(a.Copies, func(c Copy) bool { return c.Action == plan.Create })
	if !item.Announcement.Manual || adopted || stuck {
		a.Drafts = nil
	}
	used := slices.IndexFunc(decisions, func(d plan.Decision) bool { return d.Reason.Code != plan.AccountUnused })
	switch reason, withheld := plan.Withheld(a.Entry, f.Now); {
	case a.Action() != plan.Leave:
	case withheld:
		a.Skipped = why.Text(reason)
	case published:
	case used < 0:
		a.Skipped = "it is addressed to none of these accounts"
	default:
		code := decisions[used].Reason.Code
		a.Skipped, a.backlog = a.Copies[used].Why, code == ledger.Backlog || code == ledger.OldBacklog
	}
}

// verdict puts a decision into words. The copy has been rendered, so where an
// error of its own is what stops it, or would, that is named.
func (f *forecast) verdict(c Copy, d plan.Decision) Verdict {
	v := Verdict{d.Action, why.Text(d.Reason)}
	switch code := d.Reason.Code; {
	case d.Action == plan.Hold:
		return Verdict{plan.Wait, "held: " + v.Why}
	case code == plan.Unconfirmed:
		return Verdict{plan.Wait, "an earlier attempt is yet to be confirmed"}
	case code == plan.AlreadyPublished && f.Ledger == nil:
		v.Why += "; any edit would be sent"
	case code == plan.AccountPaused, code == plan.PausedByHand, d.Action == plan.Leave:
		return v
	case code == plan.AfterArticle && c.Post.Link == "":
		v.Why += ", with that post's address added"
	case code != plan.AfterArticle && d.Action.Sends():
		v.Why = occasions[d.Action]
	}
	return cmp.Or(c.obstacle(), v)
}

var occasions = map[plan.Action]string{
	plan.Create: "it is new", plan.Update: "it has changed since it was sent", plan.SaveDraft: "drafts are uploaded", plan.Announce: "it is out",
}

// obstacle returns the verdict that the copy's errors call for, if it has any.
func (c Copy) obstacle() Verdict {
	if i := slices.IndexFunc(c.problems, post.Problem.Rejects); i >= 0 {
		return Verdict{plan.Reject, fmt.Sprintf("there is an error at line %d", c.problems[i].Line)}
	}
	if i := slices.IndexFunc(c.problems, isError); i >= 0 {
		return Verdict{plan.Wait, clauseEnd.Split(c.problems[i].Message, 2)[0]}
	}
	return Verdict{}
}

// clauseEnd ends the cause with which a message opens.
var clauseEnd = regexp.MustCompile(`[,:;] `)
