package render

import (
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// OwnTeaser returns e's Teaser with an account's own fields, if it has any that a
// teaser shows. The link stays, since an announcement is recognised by it.
func OwnTeaser(s *site.Site, e *site.Entry, fields article.Override, o Options) (teaser post.Teaser, differs bool) {
	if fields.Title+fields.Subtitle+fields.Description+fields.Cover == "" && fields.Tags == nil {
		return teaser, false
	}
	own := *e
	fields.Canonical = ""
	own.Meta = overridden(e.Meta, fields)
	teaser, _ = Teaser(s, &own, o) // Its problems are those of the shared one.
	if len(teaser.Tags) == 0 {
		teaser.Tags = nil // As it is read back from the ledger.
	}
	return teaser, true
}
