package publish

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/source/checkout"
)

// gather fetches what a plan needs and the checkout lacks, by trying the plan on a
// copy of the ledger. So no failed fetch can leave its mark on the real one.
func (pl *Planner) gather(p *plan.Plan, steps func(*plan.Plan)) error {
	fill := pl.Content.Checkout.Fill
	if fill == nil {
		return nil
	}
	return fill.Gather(isImage, func() {
		trial := *p
		trial.Tx, trial.Render, trial.Accounts = p.Tx.Edit(), pl.Content.render, slices.Clone(p.Accounts)
		steps(&trial)
		for item := range trial.Tx.Items() {
			for account := range item.Announcement.Audience {
				teaser := item.TeaserFor(account)
				for _, picture := range append(slices.Clip(teaser.Pictures), ledger.Picture{Path: teaser.CoverPath}) {
					if fill.Lacks(picture.Path) {
						_, _ = fs.Stat(fill, picture.Path) // A client is going to read it.
					}
				}
			}
		}
	})
}

// isImage chooses what can be put off: the site remembers a page that it could not read.
func isImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg"}, strings.ToLower(path.Ext(name)))
}

// nameOutsiders says which articles the checkout leaves out, unless they are going nowhere anyway.
func nameOutsiders(r *run.Run, view *checkout.View) {
	var paths []string
	for _, e := range view.Site.Entries {
		if view.Outside(e.Path) && view.Current(e) && !e.Draft && !e.OptOut {
			paths = append(paths, e.Path)
		}
	}
	if len(paths) > 0 {
		r.Noticef("%s is left alone: it is on %s, but outside this checkout. To send it, check it out; otherwise leave it out of the articles setting.",
			checkout.Some(paths), checkout.ShortName(view.Tip.Ref))
	}
}
