package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/locate"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
)

func (x *examination) checkSite(ctx context.Context) {
	x.subject = "articles"
	s, err := site.Open(x.Files, x.Config.Site.At(x.HTTP.Clock.Now()))
	if err != nil {
		x.add(Failure, "", "%v", err)
		return
	}
	for _, u := range s.Unreached(s.Submodules()) {
		x.add(Warning, u.Fix, "%s is not published: %s", u.Path, u.Why)
	}
	switch {
	case slices.Equal(x.Config.Site.Articles, []string{site.None}):
		x.ok("there are none, as the settings say")
	case len(s.Entries) == 0:
		x.add(Warning, "Set articles to a glob such as posts/**/*.md, or to none.", "none was found")
	default:
		x.checkArticles(s)
		x.checkBlogs(ctx, s)
	}
}

func (x *examination) checkArticles(s *site.Site) {
	x.ok("found %s", phrase.Count(len(s.Entries), "article"))
	faulty := setup.Newest(s, func(e *site.Entry) bool {
		return slices.ContainsFunc(e.Problems, post.Problem.Rejects)
	})
	if len(faulty) > 0 {
		x.add(Warning, "`omni-publish preview` shows each error.", "%s cannot be posted, such as %s", phrase.Count(len(faulty), "article"), faulty[0].Path)
	}
	for _, section := range s.LeftOut() {
		x.add(Warning, "If it is one, set articles to your blog's folders and "+section.Glob, "%s is dated, but is not taken for an article", checkout.Some(section.Files))
	}
}

func (x *examination) checkBlogs(ctx context.Context, s *site.Site) {
	origin, err := x.Origin()
	if x.subject = "site"; err != nil {
		x.add(Warning, "", "%v", err)
	}
	if origin != nil {
		x.locator = &locate.Locator{Site: s, Origin: origin, Now: x.HTTP.Clock.Now}
	}
	for _, blog := range s.Blogs() {
		var sample setup.Sample
		if x.subject = "site"; x.locator != nil {
			sample = setup.TakeSample(ctx, x.locator, blog)
			x.compareAddresses(sample)
		}
		if x.subject = "articles"; len(blog.Missing) > 0 && sample.Found == 0 {
			x.add(Failure, "Set "+strings.Join(blog.Missing, " and ")+" in "+x.Config.File+".", "those in %s wait, since their own address is not known", strings.Join(blog.Articles, ", "))
		}
	}
	if x.subject = "site"; x.locator != nil {
		for _, trouble := range x.locator.Troubles() {
			x.add(Warning, "", "%s", trouble)
		}
	}
}

// compareAddresses sets what the site says of a blog's articles beside what is predicted.
func (x *examination) compareAddresses(sample setup.Sample) {
	var wrong []int
	up := -1
	for i, f := range sample.Findings {
		e, found := sample.Entries[i], f.Address()
		switch {
		case f.Verdict == livesite.Ambiguous:
			x.add(Warning, "Say which with canonical_url in its front matter.", "for %s, %s", e.Path, f.Why)
		case f.Verdict == livesite.Found && e.Predicted.URL != "" && found != e.Predicted.URL:
			wrong = append(wrong, i)
		case up < 0 && (f.Verdict == livesite.Found || f.Answers):
			up = i
		}
	}
	switch {
	case len(wrong) > 0:
		fix := "New posts get the site's address. Where it cannot be asked they would not, so correct site-url or permalink."
		if sample.Permalink != "" {
			fix = "New posts get the site's address. For previews to have it too, set permalink: " + sample.Permalink
		}
		e, f := sample.Entries[wrong[0]], sample.Findings[wrong[0]]
		x.add(Warning, fix, "%s is at %s, and was predicted at %s; the prediction is wrong for %d of the %s tried",
			e.Path, f.Address(), e.Predicted.URL, len(wrong), phrase.Count(len(sample.Entries), "article"))
	case up >= 0:
		x.ok("%s answers at %s", sample.Entries[up].Path, cmp.Or(sample.Findings[up].URL, sample.Entries[up].URL))
	case len(sample.Entries) == 0:
	case sample.Findings[0].Verdict == livesite.NoSign:
		x.add(Warning, "Check site-url, or try again later.", "addresses were not checked: %s", sample.Findings[0].Why)
	case sample.Findings[0].Verdict == livesite.Missing:
		x.add(Failure, "Compare it with the address in your browser, and correct site-url or permalink.",
			"the site has no page for %s: %s", sample.Entries[0].Path, sample.Findings[0].Why)
	}
}

// mostPosts is how many of an account's posts are compared with the site, the newest first.
const mostPosts = 500

// checkCanonicals lists the live posts whose canonical URL is not their article's.
func (x *examination) checkCanonicals(ctx context.Context) {
	for _, a := range x.connected {
		if x.subject = a.Name; x.locator == nil || !a.Platform.TakesCopies() || a.Platform.SendOnly() || a.Platform.Articles.NoCanonical {
			continue
		}
		urls := x.postsOn(a)
		entries := setup.Newest(x.locator.Site, func(e *site.Entry) bool { return urls[e.Path] != "" && x.locator.IsOut(e) })
		if len(entries) == 0 {
			continue
		}
		posts, err := setup.Ask(ctx, x.HTTP.Clock, x.Config.RetryDelays, func(ctx context.Context) ([]platform.Existing, error) {
			return a.Client.(platform.Client).List(ctx, time.Time{})
		})
		if err != nil {
			x.add(Warning, "Try again later.", "its posts' canonical URLs were not checked: %s", platform.AsError(err).Message)
			continue
		}
		live := map[string]platform.Existing{}
		for _, p := range posts {
			live[match.Address(p.URL)] = p
		}
		right := 0
		for _, e := range entries[:min(len(entries), mostPosts)] {
			if p, listed := live[match.Address(urls[e.Path])]; listed && x.checkCanonical(ctx, a, e, p) {
				right++
			}
		}
		if right > 0 {
			x.ok("the canonical URL is right on %d of %s", right, phrase.Count(len(entries), "post"))
		}
	}
}

// postsOn returns the address of each article's post on the account, by path.
func (x *examination) postsOn(a engine.Account) map[string]string {
	urls := map[string]string{}
	for _, e := range x.locator.Site.Entries {
		urls[e.Path] = e.PublishedURLs[a.Name]
	}
	for item, job := range x.state.Jobs() {
		if job.ID.Account == a.Name && job.Live() {
			urls[item.Source] = job.Post().Remote.URL
		}
	}
	return urls
}

// checkCanonical reports whether the post is known to name its article's address.
func (x *examination) checkCanonical(ctx context.Context, a engine.Account, e *site.Entry, p platform.Existing) bool {
	address := cmp.Or(e.Options.Override(a.Name, a.Platform.Name).Canonical, e.Predicted.Canonical)
	if address == "" {
		f := x.locator.Find(ctx, e)
		address = f.Address()
	}
	if address != "" && plain.UnescapeURL(address) != plain.UnescapeURL(p.Post.CanonicalURL) {
		x.add(Warning, "Add canonical_url: "+address+" to "+e.Path+", which updates the post.",
			"%s has the canonical URL %s, but its article is at %s", p.URL, cmp.Or(p.Post.CanonicalURL, "(none)"), address)
		return false
	}
	return address != ""
}
