package publish

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/secret"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// Content gives the engine its posts, from the checkout and the ledger. Planning
// changes it, and the accounts, which work side by side afterwards, only read it.
type Content struct {
	Checkout checkout.Checkout
	Config   *config.Config
	// Web is nil if the author's site is not to be asked.
	Web      livesite.Origin
	Scrubber *secret.Scrubber
	// RawURL returns the prefix of the branch's raw files, or "" if they are not public.
	RawURL func(branch string) (string, error)

	// plan is the latest, and nil until there is one.
	plan     *plan.Plan
	kept     map[target]rendered
	keptSize int
	// raw is looked up when planning first needs it.
	raw struct {
		known bool
		url   string
		err   error
	}
}

var _ engine.Content = (*Content)(nil)

// Has implements engine.Content.
func (c *Content) Has(item ledger.Item, a ledger.Account) bool {
	return c.plan != nil && c.plan.Has(item, a)
}

// Post implements engine.Content.
func (c *Content) Post(item ledger.Item, a engine.Account, m post.Measure) (post.Post, error) {
	if a.Platform.Announces() {
		settings, _ := c.Config.Account(a.Name)
		made, err := compose.Post(plan.Teaser(item.TeaserFor(a.Name)), settings.Template, m)
		if err != nil {
			err = post.Problem{Line: c.plan.PlaceOf(ledger.JobID{Account: a.Name, Item: item.ID}).Line, Severity: post.Error, Message: err.Error()}
		}
		return made, err
	}
	var made post.Post
	var problems []post.Problem
	if target := (render.Target{Account: a.Name, Platform: a.Platform}); item.Kind == ledger.Release {
		made, problems = plan.Notes(item, target, c.Config.Platforms)
	} else {
		made, problems = c.render(c.Checkout.Site.ByPath(item.Source), target)
	}
	if i := slices.IndexFunc(problems, func(p post.Problem) bool { return p.Severity == post.Error }); i >= 0 {
		return made, problems[i]
	}
	return made, nil
}

// Clues implements engine.Content.
func (c *Content) Clues(item ledger.Item, a engine.Account) match.Clues {
	switch {
	case a.Platform.Announces():
		return c.announcementClues(item, a)
	case item.Kind == ledger.Release:
		return match.Clues{Canonical: item.TeaserFor(a.Name).Link, Title: item.Title}
	}
	e := c.Checkout.Site.ByPath(item.Source)
	own := e.Options.Override(a.Name, a.Platform.Name)
	clues := match.Clues{Recorded: e.URLOn(a.Name, a.Platform.Name), Canonical: cmp.Or(own.Canonical, e.Canonical, e.URL), Title: cmp.Or(own.Title, e.Title)}
	clues.Words = sketch.Parse(item.Sketch)
	if a.Platform.Articles.KnownBySlug {
		clues.Slug = render.SlugFor(cmp.Or(own.Slug, e.Slug), e.Path)
	}
	if clues.Record = a.Platform.Companion != nil; clues.Record {
		clues.Canonical, _ = e.Home()
	}
	for _, hint := range e.Hints {
		if hint.Platform == "" || hint.Platform == a.Platform.Name {
			clues.IDs, clues.URLs, clues.Slugs = append(clues.IDs, hint.ID), append(clues.URLs, hint.URL), append(clues.Slugs, hint.Slug)
		}
		// Of ids, only the key that bears the platform's name cannot mean something else.
		if hint.Platform == a.Platform.Name && (hint.URL != "" || hint.Key == a.Platform.IDKey()) {
			clues.Claims = append(clues.Claims, cmp.Or(hint.URL, hint.ID))
		}
	}
	// The account may have had another name when its URL was written.
	clues.URLs = append(clues.URLs, slices.Sorted(maps.Values(e.PublishedURLs))...)
	return clues
}

func (c *Content) announcementClues(item ledger.Item, a engine.Account) (clues match.Clues) {
	teaser := item.TeaserFor(a.Name)
	var e *site.Entry
	if item.Kind == ledger.Article && c.Checkout.Site != nil {
		e = c.Checkout.Site.ByPath(item.Source)
	}
	if e != nil {
		if clues.Recorded = e.PublishedURLs[a.Name]; !item.Announcement.Includes(a.Name) { // It is sought to be taken back.
			teaser.Link = cmp.Or(teaser.Link, clues.Recorded)
		}
		if a.Platform.SendOnly() && clues.Recorded != "" {
			clues.Sharer = c.sharer(e, a.Name)
		}
	}
	if teaser.Verbatim || teaser.Link == "" || item.Kind == ledger.Reply {
		clues.Text = teaser.Text
	} else if clues.Link = teaser.Link; e != nil {
		clues.Copies, clues.Marks = slices.Sorted(maps.Values(e.PublishedURLs)), marksOf(teaser)
	}
	return clues
}

// sharer returns the path of another article that names the same post on the account, if any does.
func (c *Content) sharer(e *site.Entry, account string) string {
	for _, other := range c.Checkout.Site.Entries {
		if other.Path != e.Path && other.PublishedURLs[account] == e.PublishedURLs[account] {
			return other.Path
		}
	}
	return ""
}

// marksOf returns the title and the first words of the description, which may have been cut short.
func marksOf(teaser ledger.Teaser) []string {
	const enough = 6
	if words := strings.Fields(teaser.Description); len(words) > 0 {
		return []string{teaser.Title, strings.Join(words[:min(len(words), enough)], " ")}
	}
	return nil
}

// Answers implements engine.Content.
func (c *Content) Answers(ctx context.Context, address string) bool {
	s := livesite.New(c.Web, address)
	// An article that has no site is taken to be on that of its canonical URL.
	own := slices.ContainsFunc(c.Checkout.Site.Entries, func(e *site.Entry) bool { return s.Has(cmp.Or(e.SiteURL, e.Canonical)) })
	unknown := len(c.Checkout.Site.Sharing(address)) == 0 // Another workflow, with other settings, has queued it.
	return c.Web == nil || !own && !unknown || !s.Lacks(ctx, address)
}

// maxKept bounds the memory that saves a post from being rendered again.
const maxKept = 32 << 20

type target struct {
	path string
	render.Target
}

type rendered struct {
	post     post.Post
	problems []post.Problem
}

// forget drops the posts that were made before the site was asked.
func (c *Content) forget() { c.kept, c.keptSize = nil, 0 }

func (c *Content) renderAndKeep(e *site.Entry, t render.Target) (post.Post, []post.Problem) {
	made, problems := c.render(e, t)
	if c.kept == nil {
		c.kept = map[target]rendered{}
	}
	if _, ok := c.kept[target{e.Path, t}]; !ok && c.keptSize < maxKept {
		c.kept[target{e.Path, t}] = rendered{made, problems}
		c.keptSize += len(made.Body)
	}
	return made, problems
}

// render makes an article's post. One that needs to know whether the repository
// is public waits if GitHub will not say: a guess could edit every image's address.
func (c *Content) render(e *site.Entry, t render.Target) (post.Post, []post.Problem) {
	if r, ok := c.kept[target{e.Path, t}]; ok {
		return r.post, r.problems
	}
	options, asked := c.Config.Render, false
	options.RawURL = func() string {
		asked = true
		return c.rawURL()
	}
	made, problems := render.Article(c.Checkout.Site, e, t, options)
	if asked && c.raw.err != nil {
		message := "its images need the repository to be public, and GitHub would not say whether it is: " + c.raw.err.Error()
		return made, []post.Problem{{Line: 1, Severity: post.Error, Waits: true, Message: c.Scrubber.Brief(message)}}
	}
	return made, problems
}

func (c *Content) rawURL() string {
	if !c.raw.known {
		c.raw.url, c.raw.err = c.RawURL(c.plan.View.Tip.Ref)
		c.raw.known = true
	}
	return c.raw.url
}
