package publish

import (
	"fmt"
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

// outsiders returns the articles that the checkout leaves out, unless they are going nowhere anyway.
func outsiders(view *checkout.View) (paths []string) {
	for _, e := range view.Site.Entries {
		if view.Outside(e.Path) && view.Current(e) && !e.Draft && !e.OptOut {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// nameOutsiders is for a sparse checkout, which its author may have meant to leave them out.
func nameOutsiders(r *run.Run, view *checkout.View) {
	if paths := outsiders(view); len(paths) > 0 && !view.Fill.LacksAll() {
		r.Noticef("%s is left alone: it is on %s, but outside this checkout. To send it, check it out; otherwise leave it out of the articles setting.",
			checkout.Some(paths), checkout.ShortName(view.Tip.Ref))
	}
}

// noteUnreached tells the watchdog of articles that no run like this one will ever publish.
// It goes by the ledger, so that a run of another command does not take them for mended.
func noteUnreached(p *plan.Plan) {
	view := p.View
	if !view.AtTip() && !view.Complete() {
		return
	}
	var places []ledger.Unreached
	if paths := outsiders(view); len(paths) > 0 && view.Fill.LacksAll() {
		places = append(places, ledger.Unreached{
			Path: checkout.Some(paths), Why: "the job has no checkout of this repository", Fix: "Add the step `- uses: actions/checkout@v5` before omni-publish.",
		})
	}
	unreached := view.Site.Unreached(view.Tip.Pointers)
	for _, u := range unreached[:min(len(unreached), mostNamed)] {
		places = append(places, ledger.Unreached{Path: u.Path, Why: u.Why, Fix: u.Fix})
	}
	if more := len(unreached) - mostNamed; more > 0 {
		places[len(places)-1].Why += fmt.Sprintf("; `omni-publish preview` names %d more links or submodules", more)
	}
	p.Tx.EditMeta(func(m *ledger.Meta) { m.Unreached = places })
}
