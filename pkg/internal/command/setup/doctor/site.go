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

func (d *Doctor) checkSite(ctx context.Context) []Check {
	f := &findings{subject: "articles"}
	s, err := site.Open(d.Files, d.Config.Site.At(d.HTTP.Clock.Now()))
	switch {
	case err != nil:
		f.add(Failure, "", "%v", err)
	case slices.Equal(d.Config.Site.Articles, []string{site.None}):
		f.ok("there are none, as the settings say")
	case len(s.Entries) == 0:
		f.add(Warning, "Set articles to a glob such as posts/**/*.md, or to none.", "none was found")
	default:
		d.checkArticles(f, s)
		f.subject = "site"
		d.checkAddresses(ctx, f, s)
	}
	return f.checks
}

func (d *Doctor) checkArticles(f *findings, s *site.Site) {
	f.ok("found %s", plural.Count(len(s.Entries), "article"))
	for _, blog := range s.Blogs() {
		if len(blog.Missing) > 0 {
			f.add(Failure, "Set "+strings.Join(blog.Missing, " and ")+" in "+d.Config.File+".", "those in %s wait, since their own address is not known", strings.Join(blog.Articles, ", "))
		}
	}
	faulty := setup.Newest(s, func(e *site.Entry) bool {
		return slices.ContainsFunc(e.Problems, post.Problem.Rejects)
	})
	if len(faulty) > 0 {
		f.add(Warning, "`omni-publish preview` shows each error.", "%s cannot be posted, such as %s", plural.Count(len(faulty), "article"), faulty[0].Path)
	}
}

// checkAddresses asks each site for its newest articles, until one answers.
func (d *Doctor) checkAddresses(ctx context.Context, f *findings, s *site.Site) {
	var asked []string
	for _, blog := range s.Blogs() {
		if slices.Contains(asked, blog.SiteURL) {
			continue
		}
		asked = append(asked, blog.SiteURL)
		out := setup.Newest(s, func(e *site.Entry) bool {
			_, withheld := plan.Withheld(e, d.HTTP.Clock.Now())
			return e.SiteURL == blog.SiteURL && e.URL != "" && !withheld
		})
		if len(out) > 0 {
			d.checkAddress(ctx, f, out[:min(len(out), pagesTried)])
		}
	}
}

func (d *Doctor) checkAddress(ctx context.Context, f *findings, entries []*site.Entry) {
	const fix = "Compare it with the address in your browser, and correct site-url or permalink."
	for _, e := range entries {
		resp, err := d.HTTP.Do(ctx, platform.Request{Method: http.MethodGet, URL: e.URL})
		switch {
		case err != nil:
			f.add(Warning, "Check site-url, or try again later.", "%s was not reached: %v", e.URL, err)
		case resp.Status == http.StatusNotFound || resp.Status == http.StatusGone:
			continue
		case resp.Status/100 == 2:
			f.ok("%s answers at %s", e.Path, e.URL)
		case resp.Status/100 == 3:
			f.add(Warning, fix, "%s redirects to %s, and a canonical URL should be the final address", e.URL, resp.Header.Get("Location"))
		default:
			f.add(Warning, "Try again later: announcements may wait until the page answers.", "%s answers %d", e.URL, resp.Status)
		}
		return
	}
	f.add(Failure, fix, "the site has no page for %s at %s", entries[0].Path, entries[0].URL)
}
