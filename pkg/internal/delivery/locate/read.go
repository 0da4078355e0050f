package locate

import (
	"context"
	"fmt"
	"regexp"

	"github.com/org/omni-publish/pkg/internal/content/extract"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/livesite"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// read takes the article's body from its page, unless that has yet to show an edit.
func (l *Locator) read(ctx context.Context, e *site.Entry, found *look, f livesite.Finding, st standing) {
	source, _, _ := l.Site.Body(e) // Rendering reports a file that cannot be read.
	var body extract.Result
	page, err := l.siteOf(e).HTML(ctx, f.URL)
	if err == nil {
		body, err = extract.Article(extract.Input{Page: page, URL: f.URL, Title: e.Title, Source: source, Selector: e.Selector()})
	}
	if err != nil {
		found.sighting.Awaits, found.sighting.Stuck = fmt.Sprintf("its body cannot be taken from %s: %v", f.URL, err), true
		return
	}
	was := st.record.Read
	now := ledger.Reading{Source: l.shownSource(e), Text: hash(body.Markdown), Unseen: f.Unseen, Extra: was.Extra}
	// A page that has changed and lacks more words may show an earlier edit, or the new words may be hidden code.
	doubtful := now.Unseen > was.Unseen && (st.record.Awaited.IsZero() || st.record.Deploying(l.Now()))
	if was.Source != "" && was.Source != now.Source && !st.retried && (was.Text == now.Text || doubtful) {
		found.sighting.Awaits = f.URL + " does not show the latest edit yet; check that the site has been deployed or, if the edit does not show there, retry"
		return
	}
	found.record.Read, found.sighting.Body, found.sighting.Warnings = now, body.Markdown, body.Warnings
}

var unshown = regexp.MustCompile(`(?s)<!--.*?-->|\{/\*.*?\*/\}|\s+`)

// shownSource identifies the file's body without its comments and spacing, which no deploy is awaited for.
func (l *Locator) shownSource(e *site.Entry) string {
	source, _, _ := l.Site.Body(e)
	return hash(unshown.ReplaceAllString(source, ""))
}
