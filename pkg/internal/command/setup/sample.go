package setup

import (
	"context"

	"github.com/org/omni-publish/pkg/internal/delivery/locate"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// A Sample is what the site says of some of a blog's articles.
type Sample struct {
	// Entries are the latest first, with their Findings.
	Entries  []*site.Entry
	Findings []livesite.Finding
	// Found counts those that have a page.
	Found int
	// Permalink gives each of those its address. It may be "".
	Permalink string
}

const (
	// fewArticles allows for the newest not being deployed yet.
	fewArticles = 10
	// mostArticles is how many are looked up to infer a pattern. A blog that has more gets none.
	mostArticles = 1000
)

// TakeSample looks up the blog's newest articles. If they are not where they were predicted,
// it looks up the rest too, since a pattern has to be right for all.
func TakeSample(ctx context.Context, l *locate.Locator, blog site.Blog) (s Sample) {
	out := Newest(l.Site, func(e *site.Entry) bool { return blog.Has(e) && l.IsOut(e) && !e.OptOut })
	found := map[string]string{}
	for i, e := range out {
		if i == fewArticles && (s.Foreseen() || len(out) > mostArticles) {
			return s
		}
		f := l.Find(ctx, e)
		if s.Entries, s.Findings = append(s.Entries, e), append(s.Findings, f); f.Verdict != livesite.Found {
			continue
		}
		if s.Found, found[e.Path] = s.Found+1, f.URL; l.OnSite(e, f.Canonical) {
			found[e.Path] = f.Canonical
		}
	}
	if s.Found > 0 {
		s.Permalink = l.Site.InferPermalink(found)
	}
	return s
}

// Foreseen reports that every page which was found is where it was predicted.
func (s Sample) Foreseen() bool {
	for i, f := range s.Findings {
		if f.Verdict == livesite.Found && f.Address() != s.Entries[i].Predicted.URL {
			return false
		}
	}
	return true
}
