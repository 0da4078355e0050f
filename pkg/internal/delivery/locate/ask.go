package locate

import (
	"context"
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// Ask asks the site what a trial of the plan needs to know, given the ledger before it and
// the jobs that the run would then send. It reports whether the plan has to be tried again.
func (l *Locator) Ask(ctx context.Context, p *plan.Plan, before *ledger.State, sends []ledger.JobID) (again bool) {
	s := p.Tx.State
	asked := func(item ledger.Item, why occasion) {
		e, found := l.Site.ByPath(item.Source), l.looks[item.Source]
		settled := found != nil && (why != toRead || found.why == toRead)
		if !settled && ctx.Err() == nil && l.IsOut(e) && p.View.Current(e) && (l.Origin != nil || why == toRead) {
			l.look(ctx, e, standingOf(s, item), why)
			again = true
		}
	}
	for _, id := range p.Unread {
		if job, _ := s.Job(id); job.Exists() || job.InDoubt() || slices.Contains(sends, id) {
			item, _ := s.Item(id.Item)
			asked(item, toRead)
		}
	}
	if l.Origin == nil {
		return again
	}
	// A first post may have waited for its turn since the page was found.
	linked := map[string]bool{}
	for _, id := range sends {
		item, _ := s.Item(id.Item)
		if item.Kind == ledger.Reshare {
			item = s.Origin(item)
		}
		if item.Kind == ledger.Article {
			if !posted(s, item) || !l.knows(item) || item.Page.Unsure {
				asked(item, toSend)
			}
			l.noteLinks(s, item, linked)
		}
	}
	for item := range s.Items() {
		switch {
		case item.Kind != ledger.Article || len(item.Resembles) > 0:
		case l.isDue(s, item):
			if linked[item.Source] || l.Now().Before(l.Until) {
				asked(item, toSend)
			}
		case linked[item.Source] && (item.Page.Unsure || !l.knows(item)):
			asked(item, toLink)
		}
	}
	return again || l.askImages(ctx, p, before, sends)
}

// WouldAsk reports whether Ask may have a question about a plan that sends nothing.
func (l *Locator) WouldAsk(p *plan.Plan) bool {
	for item := range p.Tx.Items() {
		if l.Origin != nil && item.Kind == ledger.Article && l.IsOut(l.Site.ByPath(item.Source)) && l.isDue(p.Tx.State, item) {
			return true
		}
	}
	return len(p.Unread) > 0
}

// isDue reports that the item's address is needed, and is not on record or may have changed.
func (l *Locator) isDue(s *ledger.State, item ledger.Item) bool {
	if recheck := item.Page.Recheck; !recheck.IsZero() && !recheck.After(l.Now()) {
		return true
	}
	needs := func(job ledger.Job) bool {
		return isOwed(job) || job.Exists() && item.Page.URL != "" || job.State() == ledger.Rejected && l.lacksOnlyAddress(item)
	}
	return (item.DraftsDue || hasJob(s, item, needs)) && !l.knows(item)
}

// isOwed reports a job that has a public post to send.
func isOwed(job ledger.Job) bool {
	return (job.Waiting() || job.Blocked()) && !job.Want().Draft && !job.Retracted()
}

func (l *Locator) lacksOnlyAddress(item ledger.Item) bool {
	e := l.Site.ByPath(item.Source)
	return e != nil && e.LacksOnlyAddress()
}

// knows reports whether the item's record still holds.
func (l *Locator) knows(item ledger.Item) bool {
	e := l.Site.ByPath(item.Source)
	return e != nil && item.Page.Basis == basis(e) && !e.Unaddressed() && item.Page.Awaited.IsZero()
}

// noteLinks adds the articles that the item's posts link to.
func (l *Locator) noteLinks(s *ledger.State, item ledger.Item, linked map[string]bool) {
	e := l.Site.ByPath(item.Source)
	for job := range s.JobsOf(item.ID) {
		if e == nil || !isOwed(job) {
			continue
		}
		for _, use := range job.Want().Uses {
			if path, _, included := render.Use(l.Site, e, use); !included && l.Site.ByPath(path) != nil {
				linked[path] = true
			}
		}
	}
}

// All asks about every article that is out, for a preview. s may be nil.
func (l *Locator) All(ctx context.Context, s *ledger.State, c *config.Config) {
	standings := map[string]standing{}
	if s != nil {
		l.Recall(s)
		for item := range s.Items() {
			standings[item.Source] = standingOf(s, item)
		}
	}
	var fresh []*site.Entry
	for _, e := range l.Site.Entries {
		st := standings[e.Path]
		switch st.edited = st.digest != e.Digest; {
		case l.Origin == nil || !l.IsOut(e) || e.OptOut:
		case e.FromSite():
			l.look(ctx, e, st, toRead)
		case !st.posted || st.edited && st.record.Basis != basis(e):
			l.look(ctx, e, st, toSend)
		}
		if found := l.looks[e.Path]; found != nil && !st.posted && found.sighting.Awaits == "" {
			fresh = append(fresh, e)
		}
	}
	for _, e := range fresh {
		var shown []string
		for _, a := range c.Likely() {
			if a.Platform.TakesArticles() && c.Sends(a.Name) && plan.Addressed(e, a.Name, a.Platform.Name) {
				made, _ := render.Article(l.Site, e, render.Target{Account: a.Name, Platform: a.Platform}, c.Render)
				shown = append(shown, made.Hotlinks...)
			}
		}
		l.lookAtImages(ctx, e, ledger.Page{}, shown)
	}
}
