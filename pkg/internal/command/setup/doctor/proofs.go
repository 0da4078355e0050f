package doctor

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/match"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// mostPages is how many pages of a site are looked at for their records, the newest first.
const mostPages = 3

// A home is an article's page on the author's site, and the address of its record, if it has one.
type home struct {
	post.Post
	record string
}

// checkProofs asks each site for what makes an account's records count.
func (x *examination) checkProofs(ctx context.Context) {
	for _, a := range x.connected {
		prover, ok := a.Client.(platform.Prover)
		if x.subject = a.Name; !ok {
			continue
		} else if x.locator == nil {
			x.add(Warning, "", "what the site has to serve was not checked, since there is no site to ask")
			continue
		}
		sites, err := x.homes(ctx, a)
		if err == nil && len(sites) == 0 {
			x.add(Warning, "Set site-url, if it is not set.", "it gets nothing, because none of its articles has a page on your site")
		}
		for _, homes := range sites {
			var proofs platform.Proofs
			if proofs, err = prover.Proofs(ctx, homes[0].Post); err != nil {
				break
			}
			x.checkProofFile(ctx, proofs)
			x.checkProofLinks(ctx, a, proofs.Rel, homes)
		}
		if err != nil {
			x.add(Warning, "Try again later.", "what the site has to serve was not checked: %s", platform.AsError(err).Message)
		}
	}
}

// homes returns the account's articles site by site, the newest of each first.
func (x *examination) homes(ctx context.Context, a engine.Account) (sites [][]home, _ error) {
	records, err := setup.Ask(ctx, x.HTTP.Clock, x.Config.RetryDelays, func(ctx context.Context) ([]platform.Existing, error) {
		return a.Client.(platform.Client).List(ctx, time.Time{})
	})
	if err != nil {
		return nil, err
	}
	known := x.postsOn(a)
	for _, e := range setup.Newest(x.locator.Site, func(e *site.Entry) bool { return x.locator.IsOut(e) && plan.Addressed(e, a.Name, a.Platform.Name) }) {
		var h home
		h.CanonicalURL, h.Site = e.Home()
		i := slices.IndexFunc(records, func(r platform.Existing) bool { return r.URL == known[e.Path] })
		if i < 0 && h.Site != "" {
			i = slices.IndexFunc(records, func(r platform.Existing) bool {
				return match.Address(r.Post.CanonicalURL) == match.Address(h.CanonicalURL)
			})
		}
		if i >= 0 && livesite.New(nil, e.SiteURL).Has(records[i].Post.CanonicalURL) { // It has the address that the site gave, and not a prediction.
			h.record, h.CanonicalURL, h.Site = records[i].URL, records[i].Post.CanonicalURL, cmp.Or(h.Site, e.SiteURL)
		}
		if i = slices.IndexFunc(sites, func(homes []home) bool { return homes[0].Site == h.Site }); i >= 0 {
			sites[i] = append(sites[i], h)
		} else if h.Site != "" {
			sites = append(sites, []home{h})
		}
	}
	for i, homes := range sites {
		if recorded := slices.DeleteFunc(slices.Clone(homes), func(h home) bool { return h.record == "" }); len(recorded) > 0 {
			sites[i] = recorded
		}
	}
	return sites, nil
}

func (x *examination) checkProofFile(ctx context.Context, proofs platform.Proofs) {
	file, _ := url.Parse(proofs.File) // The client has made it of an address.
	data, err := livesite.New(x.locator.Origin, file.Scheme+"://"+file.Host).File(ctx, proofs.File)
	verdict, fix := Warning, "Have your site serve a file at that address whose only text is "+proofs.Text+" (some generators skip a folder whose name begins with a dot)."
	if proofs.Due {
		verdict = Failure
	}
	switch {
	case err != nil:
		x.add(Warning, fix, "%s was not checked: %v", proofs.File, err)
	case data == nil:
		x.add(verdict, fix, "%s is missing, so indexers do not take the records for your site's", proofs.File)
	case strings.TrimSpace(string(data)) != proofs.Text:
		x.add(verdict, fix, "%s has another text, so indexers do not take the records for your site's", proofs.File)
	default:
		x.ok("%s names the publication", proofs.File)
	}
}

// checkProofLinks fails only if no page has its link. The newest may be waiting for a deploy.
func (x *examination) checkProofLinks(ctx context.Context, a engine.Account, rel string, homes []home) {
	fix := func(href string) string {
		return fmt.Sprintf(`Have the template put <link rel="%s" href="%s"> in the page's head, from the article's key %s, and deploy the site after that key is written.`,
			rel, href, a.Platform.Companion.AddressKey)
	}
	if homes[0].record == "" {
		x.add(Warning, fix("…"), "no article on %s has a record yet, so no page was checked for its link", homes[0].Site)
		return
	}
	s, verdict := livesite.New(x.locator.Origin, homes[0].Site), Failure
	var lacking []home
	for _, h := range homes[:min(len(homes), mostPages)] {
		switch page, err := s.File(ctx, h.CanonicalURL); {
		case err != nil:
			x.add(Warning, "Try again later.", "%s was not checked for its link: %v", h.CanonicalURL, err)
		case !slices.Contains(livesite.Related(page, rel), h.record):
			lacking = append(lacking, h)
		case verdict == Failure:
			verdict = Warning
			x.ok("%s links to its record", h.CanonicalURL)
		}
	}
	if len(lacking) > 0 {
		x.add(verdict, fix(lacking[0].record), "%s has no link to its record", lacking[0].CanonicalURL)
	}
}
