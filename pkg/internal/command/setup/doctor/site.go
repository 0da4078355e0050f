package doctor

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/site"
	"github.com/org/omni-publish/pkg/internal/wording/plural"
)

// pagesTried allows for the newest articles not being deployed yet.
const pagesTried = 3

func (x *examination) checkSite(ctx context.Context) {
	x.subject = "articles"
	s, err := site.Open(x.Files, x.Config.Site.At(x.HTTP.Clock.Now()))
	switch {
	case err != nil:
		x.add(Failure, "", "%v", err)
	case slices.Equal(x.Config.Site.Articles, []string{site.None}):
		x.ok("there are none, as the settings say")
	case len(s.Entries) == 0:
		x.add(Warning, "Set articles to a glob such as posts/**/*.md, or to none.", "none was found")
	default:
		x.checkArticles(s)
		x.subject = "site"
		x.checkAddresses(ctx, s)
	}
}

func (x *examination) checkArticles(s *site.Site) {
	x.ok("found %s", plural.Count(len(s.Entries), "article"))
	for _, blog := range s.Blogs() {
		if len(blog.Missing) > 0 {
			x.add(Failure, "Set "+strings.Join(blog.Missing, " and ")+" in "+x.Config.File+".", "those in %s wait, since their own address is not known", strings.Join(blog.Articles, ", "))
		}
	}
	faulty := setup.Newest(s, func(e *site.Entry) bool {
		return slices.ContainsFunc(e.Problems, post.Problem.Rejects)
	})
	if len(faulty) > 0 {
		x.add(Warning, "`omni-publish preview` shows each error.", "%s cannot be posted, such as %s", plural.Count(len(faulty), "article"), faulty[0].Path)
	}
}

// checkAddresses asks each site for its newest articles, until one answers.
func (x *examination) checkAddresses(ctx context.Context, s *site.Site) {
	var asked []string
	for _, blog := range s.Blogs() {
		if slices.Contains(asked, blog.SiteURL) {
			continue
		}
		asked = append(asked, blog.SiteURL)
		out := setup.Newest(s, func(e *site.Entry) bool {
			_, withheld := plan.Withheld(e, x.HTTP.Clock.Now())
			return e.SiteURL == blog.SiteURL && e.URL != "" && !withheld
		})
		if len(out) > 0 {
			x.checkAddress(ctx, out[:min(len(out), pagesTried)])
		}
	}
}

func (x *examination) checkAddress(ctx context.Context, entries []*site.Entry) {
	const fix = "Compare it with the address in your browser, and correct site-url or permalink."
	for _, e := range entries {
		resp, err := x.HTTP.Do(ctx, platform.Request{Method: http.MethodGet, URL: e.URL})
		switch {
		case err != nil:
			x.add(Warning, "Check site-url, or try again later.", "%s was not reached: %v", e.URL, err)
		case resp.Status == http.StatusNotFound || resp.Status == http.StatusGone:
			continue
		case resp.Status/100 == 2:
			x.ok("%s answers at %s", e.Path, e.URL)
		case resp.Status/100 == 3:
			x.add(Warning, fix, "%s redirects to %s, and a canonical URL should be the final address", e.URL, resp.Header.Get("Location"))
		default:
			x.add(Warning, "Try again later: announcements may wait until the page answers.", "%s answers %d", e.URL, resp.Status)
		}
		return
	}
	x.add(Failure, fix, "the site has no page for %s at %s", entries[0].Path, entries[0].URL)
}
