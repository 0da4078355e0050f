package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// setRecord makes the draft a companion's record of the article's page. Nobody reads the
// article there, so a fault in its text or cover costs the record that part and no more.
func (d *draft) setRecord(r *resolver, meta article.Meta, input normalize.Input) {
	limits := d.platform.Companion
	input.Site = withoutFiles{r}
	body := d.setBodyOf(r.entry, input)
	d.Body, d.Images, d.problems = "", nil, nil
	if page, err := markdown.Tree(markdown.NewText(body.Body, input.FirstLine)); err == nil {
		text := (&wordsWriter{wordsOnly: true}).blocks(page)
		d.Body = strings.ToValidUTF8(text[:min(len(text), limits.MaxText)], "")
	}

	d.setCover(r, meta.Cover, meta.Lines.Cover)
	for i := range d.problems {
		d.problems[i].Severity, d.problems[i].Waits = post.Warning, false
	}
	if meta.Title != "" || !slices.ContainsFunc(r.entry.Problems, post.Problem.Rejects) {
		d.setTitle(meta.Title, meta.Lines.Title)
	}
	description := []rune(plain.OneLine(cmp.Or(meta.Description, meta.Subtitle, body.Summary)))
	d.Description = string(description[:min(len(description), limits.MaxDescription)])
	d.setTags(meta.Tags, meta.Lines.Tags)
	page, site := r.entry.Home()
	d.setCanonical(page, meta.Lines.Canonical)
	d.Site, d.Date = site, meta.Date
	d.Uses = slices.Compact(slices.Sorted(slices.Values(r.uses)))
}
