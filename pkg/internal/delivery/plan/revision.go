package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/delivery/imprint"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// revision identifies what a post is made from. No commit id is in it, so a
// commit that touches other files changes nothing.
func (p *Plan) revision(e *site.Entry, images map[string]string, uses []string) string {
	o := p.Config.Render
	parts := []string{e.Digest, e.Path, e.Steady().URL, e.Steady().Canonical, e.Written.Title, e.Written.Description, e.Cover, e.Series, strings.Join(e.Written.Tags, ","), o.Footer, o.AIDisclosure}
	if e.FromSite() {
		parts = append(parts, article.BodySite, e.Selector())
	}
	for _, name := range slices.Sorted(maps.Keys(o.Components)) {
		parts = append(parts, name, o.Components[name])
	}
	for _, path := range slices.Sorted(maps.Keys(images)) {
		parts = append(parts, p.View.Tip.Files[path])
	}
	for _, use := range uses {
		path, address, included := render.Use(p.View.Site, e, use)
		if included {
			address = p.View.Tip.Files[path]
		}
		parts = append(parts, address)
	}
	return hash(parts...)
}

// hasUses reports whether the checkout has what a post uses as the tip has it. A
// reference that leads nowhere here may lead to a file that only the tip has.
func (p *Plan) hasUses(e *site.Entry, uses []string) bool {
	return !slices.ContainsFunc(uses, func(use string) bool {
		path, _, _ := render.Use(p.View.Site, e, use)
		return !p.View.Has(path)
	})
}

// complete fills in the record of a post from format 1, which said neither what the post uses nor
// what it says. The post stays as it is: an upgrade is no reason for an edit.
func (p *Plan) complete(e *site.Entry, job ledger.Job, target render.Target) {
	made, problems := p.Render(e, target)
	if slices.ContainsFunc(problems, waits) || !p.hasUses(e, made.Uses) {
		return
	}
	job.SetUses(made.Uses, p.revision(e, job.Want().Images, made.Uses))
	noteText(&job, made)
	p.Tx.PutJob(job)
}

// noteText gives a post that has no imprint that of made, if that is what it was sent.
func noteText(job *ledger.Job, made post.Post) {
	if known := job.Post(); job.Exists() && len(known.Imprints) == 0 && known.Fingerprint == made.Fingerprint() {
		job.SetImprint(imprint.Sent(made))
	}
}
