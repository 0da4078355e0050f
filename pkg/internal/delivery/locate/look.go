package locate

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/extract"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// An occasion is why the site is asked about an article.
type occasion int

const (
	// toSend needs its address and, for a first post, its page to be up.
	toSend occasion = iota
	// toRead needs the page's body too.
	toRead
	// toLink needs only its address, for another article, and waits for nothing.
	toLink
)

// A standing is what the ledger says of an article.
type standing struct {
	record ledger.Page
	digest string
	// posted reports that it is, or may be, on a platform; edited, that a change to that is due.
	posted, edited bool
	// cleared reports that a person has said to send it, whatever the site says.
	cleared bool
}

func standingOf(s *ledger.State, item ledger.Item) standing {
	return standing{
		record: item.Page, digest: item.Digest, posted: posted(s, item),
		edited:  hasJob(s, item, func(job ledger.Job) bool { return job.Exists() && isOwed(job) }),
		cleared: hasJob(s, item, ledger.Job.Cleared),
	}
}

// Find searches the site for an article's page, and changes nothing.
func (l *Locator) Find(ctx context.Context, e *site.Entry) livesite.Finding {
	return l.siteOf(e).Find(ctx, l.describe(e))
}

// look asks the site about an article, and gives the entry the answer.
func (l *Locator) look(ctx context.Context, e *site.Entry, st standing, why occasion) {
	if l.Origin == nil {
		const awaits = "its body is to come from the site, which is not asked; turn site-check on, or set site-dir"
		l.keep(e, &look{record: st.record, sighting: site.Sighting{Address: e.Sighting.Address, Awaits: awaits, Stuck: true}, why: why}, st.record)
		return
	}
	a, old := l.describe(e), st.record
	recheck := !old.Recheck.IsZero()
	known := old.Basis == basis(e) && !recheck
	if known {
		a.Expected, a.Seen = cmp.Or(old.URL, a.Expected), true
		a.Hints = append(a.Hints, e.Predicted.URL)
	}
	f := l.siteOf(e).Find(ctx, a)
	if ctx.Err() != nil {
		return // A request that was cut off says nothing of the site.
	}

	record := old
	record.Basis, record.Recheck, record.Awaited = basis(e), time.Time{}, time.Time{}
	if old.Basis != record.Basis {
		record.Quiet = old.Basis == "" && (why == toLink || why == toSend && st.posted && !st.edited)
	}
	switch agrees := f.URL == e.Predicted.URL && f.Canonical == ""; {
	case f.Verdict == livesite.Found && !agrees:
		record.URL, record.Canonical = f.URL, f.Canonical
	case f.Verdict == livesite.Found, old.Basis != record.Basis && (e.Predicted.URL != "" || !st.posted):
		record.URL, record.Canonical = "", ""
	}
	// After a move, the site shows the old address until it is deployed.
	if old.Basis != record.Basis && st.posted && !record.Quiet && f.Verdict != livesite.NoSign && (f.URL == "" || f.URL != e.Predicted.URL) {
		record.Recheck = ledger.Stamp(l.Now().Add(ledger.DeployWindow))
	}

	found := &look{record: record, sighting: sightingOf(record), why: why, shown: f.Images}
	addressed := cmp.Or(record.URL, e.Predicted.Link()) != ""
	elsewhere := e.Predicted.Canonical != "" && !l.OnSite(e, e.Predicted.Canonical)
	switch {
	case why == toLink:
	case why == toRead && f.Verdict == livesite.Found:
		l.read(ctx, e, found, f, a, st)
	case f.Verdict == livesite.Found:
	case why == toRead, !addressed, f.Verdict != livesite.NoSign && !st.posted && !st.cleared && !elsewhere:
		found.sighting.Awaits, found.sighting.Stuck = obstacle(f, why), f.Verdict != livesite.Missing
	}
	l.keep(e, found, old)
}

// obstacle says why an article waits after a search that did not find it, and what would end that.
func obstacle(f livesite.Finding, why occasion) string {
	switch {
	case f.Verdict == livesite.Missing:
		return f.Why + "; if the site has been deployed, check site-url and permalink"
	case f.Verdict == livesite.Ambiguous:
		return f.Why + "; say which with canonical_url in its front matter, or set permalink"
	case why == toRead:
		return "its body is to come from the site, but " + f.Why + "; set site-dir to the built site, or body to source"
	}
	return "its own address is not known, and " + f.Why + "; set permalink, or site-dir to the built site"
}

// keep makes found what the run knows of the article. old is its record in the ledger.
func (l *Locator) keep(e *site.Entry, found *look, old ledger.Page) {
	if found.sighting.Awaits != "" && !found.sighting.Stuck {
		found.record.Awaited = cmp.Or(old.Awaited, ledger.Stamp(l.Now()))
	}
	if l.looks == nil {
		l.looks = map[string]*look{}
	}
	l.looks[e.Path] = found
	e.Sight(found.sighting)
}

// read takes the article's body from its page, unless that has yet to show an edit.
func (l *Locator) read(ctx context.Context, e *site.Entry, found *look, f livesite.Finding, a livesite.Article, st standing) {
	source, _, _ := l.Site.Body(e)
	var body extract.Result
	page, err := l.siteOf(e).HTML(ctx, f.URL)
	if err == nil {
		body, err = extract.Article(extract.Input{Page: page, URL: f.URL, Title: e.Title, Source: source, Selector: e.Selector()})
	}
	if err != nil {
		found.sighting.Awaits, found.sighting.Stuck = fmt.Sprintf("its body cannot be taken from %s: %v", f.URL, err), true
		return
	}
	was, now := st.record.Read, ledger.Reading{Source: e.BodyHash, Words: hash(a.Text), Text: hash(body.Markdown), Unseen: f.Unseen}
	if was.Source != "" && was.Source != now.Source && !st.cleared {
		// An edit need not show, as in a comment. Only new words on an unchanged page are proof.
		stale := was.Text == now.Text && was.Words != now.Words && now.Unseen > was.Unseen
		doubtful := was.Text == now.Text || now.Unseen > was.Unseen
		if stale || doubtful && (st.record.Awaited.IsZero() || st.record.Deploying(l.Now())) {
			found.sighting.Awaits = f.URL + " does not show the latest edit yet; check that the site has been deployed"
			return
		}
	}
	now.Extra = was.Extra
	found.record.Read, found.sighting.Body, found.sighting.Warnings = now, body.Markdown, body.Warnings
}
