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
	"github.com/org/omni-publish/pkg/internal/content/manual"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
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
	// Lines are those of the queue file.
	Lines []Article
	// Platforms are those that the program knows.
	Platforms platform.List

	forecast *forecast
	// single reports that one file was asked for.
	single bool
}

// An Article is one file, or one line of the queue file, and all that is made of it.
type Article struct {
	*site.Entry
	// Line is a queue line's number, and id its id. Its Entry has only a path, a title and a date.
	Line int
	id   string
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
	// faulty reports a mistake that fails a run, whether or not anything goes out.
	faulty bool
}

// Build previews every article.
func Build(in Input) Preview {
	f := newForecast(in, shownAccounts(in.Config, cmp.Or(in.Ledger, ledger.NewState())))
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
	lines := f.judge(articles)
	return Preview{Articles: articles, Lines: lines, Platforms: in.Config.Platforms, forecast: f}
}

// shownAccounts returns the accounts to preview. A run without secrets cannot
// tell which platforms are in use, so it shows the likely ones, and those that the ledger has.
func shownAccounts(c *config.Config, s *ledger.State) []config.Account {
	var used []string
	for _, a := range s.Accounts() {
		if !a.Retired && a.Name == a.Platform {
			used = append(used, a.Name)
		}
	}
	hasSecrets := slices.ContainsFunc(c.Accounts, config.Account.On)
	return slices.DeleteFunc(c.Likely(used...), func(a config.Account) bool {
		_, configured := c.Account(a.Name)
		return !c.Sends(a.Name) || hasSecrets && !configured && !a.Platform.Optional
	})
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
	voice, problems := plan.ArticleVoice(f.Site, e, f.Config.Render), slices.Concat(own, e.Options.Faults)
	a.faulty = len(e.Options.Faults) > 0 && !e.OptOut && (!e.Draft || f.Config.UploadDrafts)
	a.Teaser = plan.Teaser(ledger.Item{Announcement: voice.Announcement(nil, 0), FirstURL: firstURL}.TeaserFor(""))
	for _, account := range f.accounts {
		if !plan.Addressed(e, account.Name, account.Platform.Name) && !plan.Retracts(e, account.Name, account.Platform.Name) || e.Note && account.Platform.TakesArticles() {
			continue
		}
		c, social := Copy{Account: account.Name, Platform: account.Platform}, e.Options.Social(account.Name, account.Platform.Name)
		if account.Platform.Announces() {
			if f.announce(&c, voice, account, social, firstURL); e.Options.Announce.Off && len(social.Reshare) == 0 {
				c.problems = nil
			}
		} else {
			c.social.Retract = social.Retract
			c.Post, c.problems = render.Article(f.Site, e, render.Target{Account: account.Name, Platform: account.Platform}, f.Config.Render)
			c.problems = append(c.problems, f.plan.SharedCanonical(e, render.Target{Account: account.Name, Platform: account.Platform})...)
		}
		// What follows from a file that cannot be read would only hide the cause.
		if unreadable := e.Title == "" && slices.ContainsFunc(own, post.Problem.Rejects); unreadable || e.OptOut || social.Retract {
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
	a.addProblems(slices.Concat(problems[:len(own)], voice.Problems, problems[len(own):]))
	return a
}

func (a *Article) addProblems(problems []post.Problem) {
	known := map[post.Problem]bool{}
	a.Problems = slices.DeleteFunc(append(a.Problems, problems...), func(p post.Problem) bool {
		defer func() { known[p] = true }()
		return known[p] // Another copy may have it too.
	})
	slices.SortStableFunc(a.Problems, func(a, b post.Problem) int { return cmp.Compare(a.Line, b.Line) })
}

// Fails reports whether an error keeps the article from an account that it
// would otherwise go to.
func (a Article) Fails() bool {
	return a.faulty || slices.ContainsFunc(a.Copies, func(c Copy) bool {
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
	// Parts are an announcement's Post and its replies.
	Parts    []Part
	Reshares []Reshare
	Changes  []Change
	// MailedTo names the list to which publishing it would mail it.
	MailedTo string
	Verdict

	problems []post.Problem
	social   article.Social
	// unused reports an account that publish does not have.
	unused bool
}

// Label names the copy's account for people.
func (c Copy) Label() string {
	if c.Account == c.Platform.Name {
		return c.Platform.Title
	}
	return c.Account + " on " + c.Platform.Title
}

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
