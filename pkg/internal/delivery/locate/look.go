package locate

import (
	"cmp"
	"context"
	"time"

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
	// retried reports that a person has said to send it, whatever the site says.
	retried bool
}

func standingOf(s *ledger.State, item ledger.Item) standing {
	return standing{
		record: item.Page, digest: item.Digest, posted: posted(s, item),
		edited:  hasJob(s, item, func(job ledger.Job) bool { return job.Exists() && isOwed(job) }),
		retried: hasJob(s, item, ledger.Job.Retried),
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
	if a.Hints = append(a.Hints, old.URL, e.Predicted.URL); old.Basis == basis(e) && old.Recheck.IsZero() && !old.Unsure {
		a.Expected, a.Seen = cmp.Or(old.URL, a.Expected), true
	}
	f := l.siteOf(e).Find(ctx, a)
	if ctx.Err() != nil {
		return // A request that was cut off says nothing of the site.
	}
	record := l.revise(e, st, why, f)
	found := &look{record: record, sighting: sightingOf(record), why: why, shown: f.Images}
	addressed := cmp.Or(record.URL, e.Predicted.Link()) != ""
	elsewhere := e.Predicted.Canonical != "" && !l.OnSite(e, e.Predicted.Canonical)
	switch mustBeUp := (!st.posted || hasMoved(e, old)) && !st.retried && !elsewhere; {
	case why == toLink:
	case why == toRead && f.Verdict == livesite.Found:
		l.read(ctx, e, found, f, st)
	case f.Verdict == livesite.Found:
	case why == toRead, !addressed, f.Verdict != livesite.NoSign && mustBeUp:
		found.sighting.Awaits, found.sighting.Stuck = obstacle(f, why), f.Verdict != livesite.Missing
		if st.posted {
			found.record = old
		} else if e.FromSite() && found.record.Read.Source == "" {
			found.record.Read.Source = l.shownSource(e) // The deploy that is awaited may be overtaken by an edit.
		}
	}
	if f.Canonical != "" && e.Predicted.Canonical == "" && !l.OnSite(e, f.Canonical) {
		found.sighting.Warnings = append(found.sighting.Warnings,
			"its page names "+f.Canonical+", on another site, as its canonical URL; if that is wrong, correct the page or set canonical_url")
	}
	l.keep(e, found, old)
}

// hasMoved reports a change, since the site was last asked, in what the article's address depends on.
func hasMoved(e *site.Entry, old ledger.Page) bool { return old.Basis != "" && old.Basis != basis(e) }

// revise returns the article's record after a search. Only a page that was found replaces
// an address that was found before.
func (l *Locator) revise(e *site.Entry, st standing, why occasion, f livesite.Finding) ledger.Page {
	old, record := st.record, st.record
	record.Basis, record.Recheck, record.Awaited = basis(e), time.Time{}, time.Time{}
	moved, later := hasMoved(e, old), ledger.Stamp(l.Now().Add(ledger.DeployWindow))
	switch {
	case f.Verdict == livesite.Found && f.Address() == e.Predicted.URL && f.URL == e.Predicted.URL:
		record.URL, record.Canonical = "", ""
	case f.Verdict == livesite.Found:
		// Until a change is deployed, the site shows the old address.
		if record.URL, record.Canonical = f.URL, f.Canonical; st.posted && (moved || st.edited && old.Basis == "") {
			record.Recheck = later
		}
	case moved && (!st.posted || st.retried && e.Predicted.URL != "" || !l.OnSite(e, old.URL)):
		record.URL, record.Canonical = "", ""
	case f.Verdict == livesite.NoSign && (moved || !old.Recheck.IsZero()):
		record.Recheck = later
	}
	record.Unsure = f.Verdict != livesite.Found && !f.Answers && record.URL == ""
	if record.URL != old.URL || record.Canonical != old.Canonical {
		record.Quiet = !moved && old.Recheck.IsZero() && (why == toLink || why == toSend && st.posted && !st.edited)
	}
	return record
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
	l.Site.Sight(e, found.sighting)
}
