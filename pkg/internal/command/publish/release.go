package publish

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
)

// whyNotRelease says why the event's release is skipped, or returns "".
func whyNotRelease(event runner.Event, include []string, now time.Time) string {
	left := func(sort string) bool { return !slices.Contains(include, sort) }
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
	case plan.TooOld(release.Published, now):
		return "it is over 60 days old"
	}
	return ""
}

// releaseOf returns the job's release, with a title that names the project and the version.
func releaseOf(job runner.Job) plan.Release {
	release := job.Event.Release
	title := cmp.Or(strings.TrimSpace(release.Name), release.Tag)
	if !strings.Contains(title, strings.TrimPrefix(release.Tag, "v")) {
		title = release.Tag + ": " + title
	}
	if project := path.Base(job.Repository); job.Repository != "" && !strings.Contains(strings.ToLower(title), strings.ToLower(project)) {
		title = project + " " + title
	}
	return plan.Release{Tag: release.Tag, Title: title, Notes: release.Body, URL: release.URL, Date: release.Published}
}
