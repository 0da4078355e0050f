// Package locate decides which articles the author's site has to be asked about, gives
// them what it says, and records that. Planning makes no request: it is tried, the site is
// asked about what it would send, and it is tried again.
package locate

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A Locator is one run's dealings with the site. It changes Site's entries, so it is
// used while nothing else reads them.
type Locator struct {
	Site *site.Site
	// Origin is nil if the site is not to be asked.
	Origin livesite.Origin
	Now    func() time.Time
	// Until is when to stop asking about articles that this run is not going to send.
	Until time.Time

	sites map[string]*livesite.Site
	// looks has this run's results, by path.
	looks map[string]*look
	// namesakes has the articles that are out, under each of their names.
	namesakes map[string][]*site.Entry
	troubles  []string
}

// A look is what this run has found out about one article.
type look struct {
	record   ledger.Page
	sighting site.Sighting
	// why is the occasion, and images reports that those have been asked for too.
	why    occasion
	images bool
	// shown are the images on its page.
	shown []string
}

// Recall gives each article the address that the ledger has for it, unless this run knows better.
func (l *Locator) Recall(s *ledger.State) {
	for item := range s.Items() {
		if item.Page.URL == "" && item.Page.Images == nil || l.looks[item.Source] != nil {
			continue
		}
		e := l.Site.ByPath(item.Source)
		if e == nil || e.SiteURL == "" {
			continue
		}
		// A post keeps an address that may be out of date until the site, or else a prediction, gives another.
		if item.Page.Basis == basis(e) || posted(s, item) && l.OnSite(e, item.Page.URL) && (l.Origin != nil || e.Predicted.URL == "") {
			l.Site.Sight(e, sightingOf(item.Page))
		}
	}
}

func sightingOf(p ledger.Page) site.Sighting {
	return site.Sighting{Address: site.Address{URL: p.URL, Canonical: p.Canonical}, Quiet: p.Quiet, Images: p.Images}
}

// Record puts what this run has found into the ledger.
func (l *Locator) Record(tx *ledger.Tx) {
	if len(l.looks) == 0 {
		return
	}
	for item := range tx.Items() {
		if found := l.looks[item.Source]; found != nil && item.Kind == ledger.Article {
			item.Page = found.record
			tx.PutItem(item)
		}
	}
}

// basis leaves the title out: few addresses depend on it, and the prediction has those that are known to.
func basis(e *site.Entry) string {
	return hash(e.SiteURL, e.Predicted.URL, e.Path, e.Slug, e.Date.Format(time.DateOnly))
}

func hash(parts ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

func posted(s *ledger.State, item ledger.Item) bool {
	return hasJob(s, item, func(job ledger.Job) bool { return job.Exists() || job.InDoubt() })
}

func hasJob(s *ledger.State, item ledger.Item, is func(ledger.Job) bool) bool {
	for job := range s.JobsOf(item.ID) {
		if is(job) {
			return true
		}
	}
	return false
}

// mostAwaited is how many articles a run asks about again and again.
const mostAwaited = 20

// Awaited returns the articles that a deploy would let go, and that have waited for less than patience.
func (l *Locator) Awaited(patience time.Duration) (entries []*site.Entry) {
	for _, e := range l.Site.Entries {
		if found := l.looks[e.Path]; found != nil && l.Now().Sub(found.record.Awaited) < patience {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b *site.Entry) int {
		return l.looks[b.Path].record.Awaited.Compare(l.looks[a.Path].record.Awaited)
	})
	return entries[:min(len(entries), mostAwaited)]
}

// Stopped counts the articles that the site keeps waiting.
func (l *Locator) Stopped() (n int) {
	for _, found := range l.looks {
		if found.sighting.Awaits != "" {
			n++
		}
	}
	return n
}

// Forget makes the next plan ask about these articles again, on the site as it then is.
func (l *Locator) Forget(entries []*site.Entry) {
	l.troubles, l.sites = l.Troubles(), nil
	for _, e := range entries {
		delete(l.looks, e.Path)
		l.Site.Sight(e, site.Sighting{})
	}
}

// Afresh takes back what this run has found, and returns the Locator of a run that has yet to ask.
func (l *Locator) Afresh() *Locator {
	for path := range l.looks {
		l.Site.Sight(l.Site.ByPath(path), site.Sighting{})
	}
	return &Locator{Site: l.Site, Origin: l.Origin, Now: l.Now}
}

// Troubles name what could not be read of the sites, and why.
func (l *Locator) Troubles() []string {
	troubles := slices.Clone(l.troubles)
	for _, s := range l.sites {
		for _, cause := range s.Troubles {
			troubles = append(troubles, cause+". Where the site cannot say, an address is predicted from the settings and the generator.")
		}
	}
	slices.Sort(troubles)
	return slices.Compact(troubles)
}

func (l *Locator) siteOf(e *site.Entry) *livesite.Site {
	if l.sites == nil {
		l.sites = map[string]*livesite.Site{}
	}
	if l.sites[e.SiteURL] == nil {
		l.sites[e.SiteURL] = livesite.New(l.Origin, e.SiteURL)
	}
	return l.sites[e.SiteURL]
}

// OnSite reports whether address is on the article's own site.
func (l *Locator) OnSite(e *site.Entry, address string) bool { return l.siteOf(e).Has(address) }

// IsOut reports whether the article should have a page on a site by now.
func (l *Locator) IsOut(e *site.Entry) bool {
	return e != nil && e.SiteURL != "" && e.Title != "" && !e.Draft && !e.Date.After(l.Now())
}

// mostRivals bounds the work for a blog whose posts all have one title.
const mostRivals = 200

// describe returns what the article's page can be known by, among the other articles.
func (l *Locator) describe(e *site.Entry) livesite.Article {
	if l.namesakes == nil {
		l.namesakes = map[string][]*site.Entry{}
		for _, other := range l.Site.Entries {
			if l.IsOut(other) {
				for _, name := range outline(other).Names() {
					l.namesakes[name] = append(l.namesakes[name], other)
				}
			}
		}
	}
	a, known := l.withText(e), []*site.Entry{e}
	for _, name := range a.Names() {
		for _, rival := range l.namesakes[name] {
			if !slices.Contains(known, rival) && len(known) <= mostRivals {
				a.Rivals, known = append(a.Rivals, l.withText(rival)), append(known, rival)
			}
		}
	}
	a.Taken = func(name string) bool { return len(l.namesakes[name]) > 0 }
	if own := e.Predicted.Canonical; a.Expected == "" && l.OnSite(e, own) {
		a.Expected = own
	} else {
		a.Hints = []string{own}
	}
	return a
}

func outline(e *site.Entry) livesite.Article {
	return livesite.Article{Path: e.Path, Title: e.Title, Slug: e.Slug, Language: e.Language, Date: e.Date, Expected: e.Predicted.URL}
}

func (l *Locator) withText(e *site.Entry) livesite.Article {
	a := outline(e)
	body, _, _ := l.Site.Body(e) // Rendering reports a file that cannot be read.
	a.Text = sketch.RunsOf(body)
	return a
}
