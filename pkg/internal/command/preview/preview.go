// Package preview works out what each account would get, and what publish would
// do with it, without a secret or a request.
package preview

import (
	"cmp"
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
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

// Input is what a preview is made from.
type Input struct {
	Config *config.Config
	Site   *site.Site
	// Ledger is nil where it cannot be read.
	Ledger *ledger.State
	Now    time.Time
}

// A Preview is a site's articles, in order of path.
type Preview struct {
	Articles []Article
	// Platforms are those that the program knows.
	Platforms platform.List

	forecast *forecast
}

// An Article is one file, and all that is made of it.
type Article struct {
	*site.Entry
	// Skipped says why it goes to no account, or is "".
	Skipped string
	// Copies has one for each account that it is addressed to.
	Copies []Copy
	// Drafts are for the channels that a person posts to.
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
	for i, e := range in.Site.Entries {
		workers.Go(func() error {
			articles[i] = f.article(e)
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

// article renders e for each account.
func (f *forecast) article(e *site.Entry) Article {
	a := Article{Entry: e}
	own := slices.Concat(e.Problems, e.CheckAccounts(f.names))
	teaser, problems := render.Teaser(f.Site, e, f.Config.Render)
	problems = slices.Concat(own, problems)
	for _, account := range f.accounts {
		if !plan.Addressed(e, account.Name, account.Platform.Name) {
			continue
		}
		c := Copy{Account: account.Name, Platform: account.Platform}
		if account.Platform.Announces() {
			c.Post, c.problems = announcement(e, teaser, account)
		} else {
			c.Post, c.problems = render.Article(f.Site, e, render.Target{Account: account.Name, Platform: account.Platform}, f.Config.Render)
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
			a.Drafts = append(a.Drafts, manual.For(channel, teaser))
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

func announcement(e *site.Entry, teaser post.Teaser, account config.Account) (post.Post, []post.Problem) {
	teaser.Text = cmp.Or(e.Options.Override(account.Name, account.Platform.Name).Text, teaser.Text)
	p, err := compose.Post(teaser, account.Template, account.Platform.Announcements.Measure)
	if err != nil && !e.Options.Announce.Off {
		message := "it cannot be announced on " + account.Platform.Title + ": " + err.Error()
		return p, []post.Problem{{Line: max(e.Lines.Options, 1), Severity: post.Error, Message: message}}
	}
	return p, nil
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
	return plural.Count(n, string(severity))
}

func isError(p post.Problem) bool { return p.Severity == post.Error }

// A Copy is an article, or its announcement, as one account would get it.
type Copy struct {
	Account  string
	Platform *platform.Profile
	Post     post.Post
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
