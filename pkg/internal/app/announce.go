package app

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
)

// Announce posts the release that the run is about, or else the text setting.
func (a *App) Announce(ctx context.Context) bool {
	return a.execute(ctx, Announce, func(r *run) error {
		release := a.Job.Event.Release
		if why := r.whyNotRelease(); why != "" {
			r.aside = true
			r.noticef("%s is not announced: %s.", release.Tag, why)
			return nil
		}
		if r.lacksAccounts() {
			return nil
		}
		var id string
		planned, err := r.plan(func(p *plan.Plan) {
			if release.Tag == "" {
				id = p.Text(a.Config.Text)
			} else {
				id = p.Release(plan.Release{Tag: release.Tag, Title: r.releaseTitle(), Notes: release.Body, URL: release.URL, Date: release.Published})
			}
		})
		if !planned {
			return err
		}
		r.work(engine.Scope{Mode: engine.Announce, Items: []string{id}})
		if len(slices.Collect(r.state().JobsOf(id))) == 0 && len(a.Config.Manual) == 0 {
			r.warnf("Nothing is announced, because this run has no social account. Add one or, for a release's notes, name an article account in release-articles.")
		}
		return nil
	})
}

// whyNotRelease says why the event's release is skipped, or returns "".
func (r *run) whyNotRelease() string {
	event := r.Job.Event
	left := func(sort string) bool { return !slices.Contains(r.Config.ReleaseInclude, sort) }
	switch release := event.Release; {
	case release.Tag == "":
		return ""
	case release.Draft || event.Action == "deleted" || event.Action == "unpublished":
		return "it is not public"
	case release.Prerelease && left(config.Prereleases):
		return "it is a prerelease; to announce those, add release-include: " + config.Prereleases
	case event.Action == "edited" && left(config.EditedReleases):
		return "it was only edited; to act on edits, add release-include: " + config.EditedReleases
	case event.Repository.Private != nil && *event.Repository.Private && left(config.PrivateReleases):
		return "the repository is private; to announce it all the same, add release-include: " + config.PrivateReleases
	case plan.TooOld(ledger.Item{Date: release.Published}, r.started):
		return "it is over 60 days old"
	}
	return ""
}

// releaseTitle names the project and the version, unless the release's name does.
func (r *run) releaseTitle() string {
	release := r.Job.Event.Release
	title := cmp.Or(strings.TrimSpace(release.Name), release.Tag)
	if !strings.Contains(title, strings.TrimPrefix(release.Tag, "v")) {
		title = release.Tag + ": " + title
	}
	if project := path.Base(r.Job.Repository); r.Job.Repository != "" && !strings.Contains(strings.ToLower(title), strings.ToLower(project)) {
		title = project + " " + title
	}
	return title
}
