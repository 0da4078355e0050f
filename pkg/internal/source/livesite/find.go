package livesite

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/sketch"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// An Article is what its page can be known by.
type Article struct {
	Path, Title, Slug, Language string
	Date                        time.Time
	Text                        sketch.Runs
	// Expected is where the settings or the generator put it, if they say.
	// Seen reports that it has been found there before.
	Expected string
	Seen     bool
	// Hints are other addresses on the site that it may have.
	Hints []string
	// Rivals are the other articles that share one of its Names.
	Rivals []Article
	// Taken reports whether a name is among another article's Names. It may be nil.
	Taken func(name string) bool
}

// A Verdict is what the site says of an article.
type Verdict int

// The verdicts.
const (
	// NoSign is from a site that cannot be reached, keeps robots out, or shows nothing to go by.
	NoSign Verdict = iota
	Found
	Missing
	Ambiguous
)

// A Finding is the outcome of a search.
type Finding struct {
	Verdict Verdict
	// URL is where the page is served, and Canonical the address that it names as its own, if another.
	URL, Canonical string
	// Unseen counts the article's runs of words that the page lacks.
	Unseen int
	// Images are the addresses of those that the page shows.
	Images []string
	// Answers reports a page at the expected address that shows nothing to go by.
	Answers bool
	// Why gives the evidence for any verdict but Found.
	Why string
}

// Address returns the page's canonical address, or "" if it was not found.
func (f Finding) Address() string { return cmp.Or(f.Canonical, f.URL) }

// A fit is how well a page stands for an article.
type fit int

const (
	another fit = iota
	unknown
	// titled is the article's title, and no text that says otherwise.
	titled
	// proven is the article's text too.
	proven
)

// A match is a page that may be the article's.
type match struct {
	*page
	candidate candidate
	fit       fit
	// shared counts the article's runs of words that the page has.
	shared int
	// contested reports that it could be a rival's just as well.
	contested bool
}

// A search is one article's, through ever less likely addresses.
type search struct {
	*Site
	article Article
	tried   map[string]bool
	matches []match
}

// Find looks for an article's page.
func (s *Site) Find(ctx context.Context, a Article) Finding {
	s.left = s.origin.allowance()
	q := &search{Site: s, article: a, tried: map[string]bool{}}
	expected := q.tryExpected(ctx)
	if expected.fit == proven {
		return q.found(expected)
	}
	s.readSitemaps(ctx)
	steps := []func(Article) []candidate{
		s.hinted,
		s.named,
		func(a Article) []candidate { s.readFeeds(ctx); return s.named(a) },
		s.similar,
		s.beside,
	}
	if a.Expected == "" {
		steps = append(steps, s.nearInTime)
	}
	for _, step := range steps {
		if q.try(ctx, step(a)); slices.ContainsFunc(q.matches, func(m match) bool { return m.fit == proven }) {
			break
		}
	}
	return q.conclude(expected)
}

// tryExpected tries the expected address, in the sitemap's spelling: a server answers to several.
func (q *search) tryExpected(ctx context.Context) match {
	u, err := url.Parse(q.article.Expected)
	if err != nil || u.Host == "" {
		return match{}
	}
	if !q.article.Seen {
		q.readSitemaps(ctx)
		if l := q.index.byKey[key(u)]; l != nil && !q.page(ctx, l.url).absent {
			u = l.url
		}
	}
	q.tried[u.String()] = true
	m := q.examine(ctx, candidate{url: u, named: true}, true)
	if m.fit == titled {
		q.matches = append(q.matches, m)
	}
	return m
}

// try examines candidates until one is proven, and then those that rank as well as that.
func (q *search) try(ctx context.Context, candidates []candidate) {
	var best *candidate
	for _, c := range candidates {
		if best != nil && c.rank > best.rank {
			return
		}
		// The last request is kept for the page that a feed may name.
		spent := q.pages[c.url.String()] == nil && (q.left == 0 || !q.index.feedsRead && q.left <= 4)
		if q.tried[c.url.String()] || spent {
			continue
		}
		q.tried[c.url.String()] = true
		if m := q.examine(ctx, c, false); m.fit >= titled {
			if q.matches = append(q.matches, m); m.fit == proven {
				best = &c
			}
		}
	}
}

// The shares of an article's text that its page shows. Components, comments and
// hidden code make it less than all.
const (
	someText = 0.2
	mostText = 0.5
	allText  = 0.8
	// leastRuns is how many it takes for their absence to mean anything.
	leastRuns = 8
)

func share(shared int, a Article) float64 { return float64(shared) / float64(max(len(a.Text), 1)) }

func (q *search) examine(ctx context.Context, c candidate, expected bool) match {
	a, p := q.article, q.page(ctx, c.url)
	m := match{page: p, candidate: c, shared: a.Text.In(p.text)}
	text, hasTitle := share(m.shared, a), p.isTitled(a.Title)
	// A site may answer any address with its home page, which shows the latest articles.
	if !hasTitle && (p.hasHeading(a.Title) || c.named && text >= allText && len(a.Text) >= leastRuns) {
		hasTitle = !slices.Equal(p.text, q.home(ctx).text)
	}
	// A short page that leads to other pages of the site lists them, as for a series.
	lists := len(p.text) < fewRuns && slices.ContainsFunc(p.links, func(l link) bool { return q.leadsOn(p, l) })
	silent := !lists && (len(a.Text) < leastRuns || len(p.text) < fewRuns) || expected && len(p.text) < fewRuns
	switch {
	case p.err != nil:
		if m.fit = unknown; expected {
			q.trouble(p.err)
		}
	case p.absent, key(p.url) == key(q.root) && key(c.url) != key(q.root):
	case !hasTitle && (p.blank() || p.sparse() && p.scripted && !lists && slices.Equal(p.text, q.home(ctx).text)):
		// Only a feed can vouch for a page that a script fills in.
		if l := q.index.byKey[key(c.url)]; l != nil && l.title != "" && l.title == squash(a.Title) {
			m.fit = titled
		} else {
			m.fit = unknown
		}
	case !hasTitle, text < allText && !expected && inOtherLanguage(p, a):
	case text >= mostText || text >= someText && expected:
		m.fit = proven
	case c.named && (text >= someText || silent):
		m.fit = titled
	}
	if m.fit >= titled {
		q.weighRivals(&m, expected)
	}
	return m
}

// leadsOn reports a link to another article, and not one of a menu or to a tag.
func (q *search) leadsOn(p *page, l link) bool {
	u, err := p.url.Parse(l.address)
	if err != nil || !q.has(u) || key(u) == key(p.url) || listingAddress.MatchString(key(u)) {
		return false
	}
	return strings.Count(strings.TrimPrefix(key(u), q.root.Path), "/") > 1 || q.article.Taken != nil && q.article.Taken(squash(l.title))
}

func inOtherLanguage(p *page, a Article) bool {
	primary := func(tag string) string { return append(wordsOf(tag), "")[0] }
	return p.language != "" && a.Language != "" && primary(p.language) != primary(a.Language)
}

// weighRivals gives a page up to another article that it fits better: by its text or,
// where that does not tell, by its address.
func (q *search) weighRivals(m *match, expected bool) {
	a := q.article
	for _, rival := range a.Rivals {
		if squash(rival.Title) != squash(a.Title) && (m.isTitled(a.Title) || !m.isTitled(rival.Title)) {
			continue
		}
		its, _ := url.Parse(rival.Expected)
		theirs, ours := rival.misfit(m.url), a.misfit(m.url)
		switch shared := rival.Text.In(m.text); {
		case shared > m.shared && share(shared, rival) > share(m.shared, a)-0.05:
			m.fit = another
		case shared != m.shared, expected:
		case its != nil && key(its) == key(m.url), theirs < ours:
			m.fit = another
		case theirs == ours:
			m.contested = true
		}
	}
}

// conclude picks the best match, unless another is as good.
func (q *search) conclude(expected match) Finding {
	order := func(a, b match) int {
		return cmp.Or(cmp.Compare(b.fit, a.fit), cmp.Compare(b.shared, a.shared), cmp.Compare(q.misfit(a, expected), q.misfit(b, expected)))
	}
	slices.SortStableFunc(q.matches, order)
	if len(q.matches) == 0 {
		return q.notFound(expected)
	}
	var addresses []string
	for _, m := range q.matches {
		if f := q.found(m); order(m, q.matches[0]) == 0 && !slices.Contains(addresses, f.Address()) {
			addresses = append(addresses, f.Address())
		}
	}
	switch {
	case len(addresses) > 1:
		return Finding{Verdict: Ambiguous, Why: "its page could be " + strings.Join(addresses[:min(len(addresses), 5)], " or ")}
	case q.matches[0].contested:
		return Finding{Verdict: Ambiguous, Why: addresses[0] + " could be its page, or that of another article with this title"}
	}
	return q.found(q.matches[0])
}

func (q *search) misfit(m, expected match) float64 {
	if m.page == expected.page {
		return -1000
	}
	return q.article.misfit(m.url)
}

func (q *search) notFound(expected match) Finding {
	switch p := expected.page; {
	case p == nil && q.down != nil:
		return Finding{Why: q.down.Error()}
	case p == nil && len(q.index.all) == 0:
		return Finding{Why: fmt.Sprintf("%s has no sitemap or feed that can be read", q.root)}
	case p == nil:
		return Finding{Verdict: Missing, Why: fmt.Sprintf("no page of %s has its title and text", q.root)}
	case p.err != nil:
		return Finding{Why: p.err.Error()}
	case expected.fit == unknown:
		return Finding{Answers: true, Why: fmt.Sprintf("%s shows nothing to know it by", q.article.Expected)}
	case p.absent:
		return Finding{Verdict: Missing, Why: fmt.Sprintf("%s does not answer yet", q.article.Expected)}
	default:
		return Finding{Verdict: Missing, Why: fmt.Sprintf("%s shows another page, %.80q", q.article.Expected, p.name())}
	}
}

func (q *search) found(m match) Finding {
	f := Finding{Verdict: Found, URL: m.url.String(), Unseen: len(q.article.Text) - m.shared}
	for _, ref := range m.images {
		if u, err := m.url.Parse(ref); err == nil && (u.Scheme == "https" || u.Scheme == "http") {
			f.Images = append(f.Images, u.String())
		}
	}
	if expected, err := url.Parse(q.article.Expected); err == nil && expected.Host == m.url.Host && expected.Path == m.url.Path && expected.RawQuery == m.url.RawQuery {
		f.URL = q.article.Expected // Escapes can be spelt in several ways.
	}
	if u, err := m.url.Parse(m.canonical); err == nil && q.believable(u, m.page) {
		if u.Fragment, u.RawFragment = "", ""; u.Scheme != m.url.Scheme || u.Host != m.url.Host || u.Path != m.url.Path || u.RawQuery != m.url.RawQuery {
			f.Canonical = u.String()
		}
	}
	return f
}

// believable rules out the canonical addresses that themes get wrong: a home page, a
// folder above the page, a placeholder, and the machine that built it.
func (s *Site) believable(u *url.URL, p *page) bool {
	above := u.RawQuery == "" && (key(u) == "" || strings.HasPrefix(key(p.url), key(u)+"/"))
	local := !s.has(u) && (platform.Loopback(u.Hostname()) || slices.Contains([]string{"0.0.0.0", "example.org", "example.com"}, strings.TrimPrefix(u.Hostname(), "www.")))
	return (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && u.User == nil && !above && !local
}

// HTML returns the page at an address that Find gave.
func (s *Site) HTML(ctx context.Context, address string) ([]byte, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if s.last == nil || s.last.url.Path != u.Path || s.last.url.RawQuery != u.RawQuery {
		s.left = s.origin.allowance()
		if p := s.fetchPage(ctx, u); p.html == nil {
			return nil, cmp.Or(p.err, fmt.Errorf("%s does not answer", u))
		}
	}
	return s.last.html, nil
}
