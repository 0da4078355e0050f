package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/forge"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
)

// postsOf returns the step that plans what is not an article, with the release that the setting names.
// Failing to find that stops nothing else.
func postsOf(r *run.Run, repository *forge.Client) func(*plan.Plan) {
	var release plan.Release
	if r.Config.Release != "" {
		var err error
		release, _, err = releaseOf(r, repository)
		r.Fail(err)
	} else if placeholder := compose.NeedsRelease(r.Config.Text); placeholder != "" {
		r.Noticef("text is not posted by this run: it has %s, so it is the wording of a release.", placeholder)
	}
	return func(p *plan.Plan) {
		if p.Posts(); release.Tag != "" {
			p.Release(release)
		}
	}
}

// releaseOf returns the release that the setting names, or else the event's. It has no Tag
// if there is none, or if it is skipped, which the log is told.
func releaseOf(r *run.Run, repository *forge.Client) (_ plan.Release, skipped bool, err error) {
	event := r.Job.Event
	if tag := r.Config.Release; tag != "" && tag != event.Release.Tag {
		if event, err = eventFor(r.Working, repository, tag); err != nil {
			return plan.Release{}, false, fmt.Errorf("release: %s is not announced: %w", tag, err)
		}
	}
	release := event.Release
	if why := whyNotRelease(event, r.Config.ReleaseInclude, r.Started); why != "" {
		r.Noticef("%s is not announced: %s.", release.Tag, why)
		return plan.Release{}, true, nil
	}
	return plan.Release{Tag: release.Tag, Title: titleOf(release, r.Job.Repository), Notes: release.Body, URL: release.URL, Date: release.Published}, false, nil
}

// eventFor asks the forge for what the event of the tag's release would have said.
func eventFor(ctx context.Context, repository *forge.Client, tag string) (event runner.Event, err error) {
	if repository == nil {
		return event, errors.New("no API is known for this repository's host; announce it with text")
	}
	switch event.Release, err = repository.Release(ctx, tag); {
	case forge.Status(err) == http.StatusNotFound:
		return event, errors.New("GitHub shows no published release with that tag; check its spelling, and that the release is made first and is no draft")
	case err == nil && event.Release.Tag == "":
		err = errors.New("GitHub's answer names no tag")
	case err == nil:
		var about forge.Repository
		about, err = repository.Repository(ctx)
		event.Repository.Private = &about.Private
	}
	if err != nil {
		return event, fmt.Errorf("%w; run the job again", err)
	}
	return event, nil
}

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
	case (event.Action == "edited" || event.Action == "updated") && left(config.EditedReleases):
		return "it was only edited; to act on edits, add release-include: " + config.EditedReleases
	case event.Repository.Private != nil && *event.Repository.Private && left(config.PrivateReleases):
		return "the repository is private; to announce it all the same, add release-include: " + config.PrivateReleases
	case plan.TooOld(release.Published, now):
		return "it is over 60 days old"
	}
	return ""
}

// titleOf returns a title that names the project and the version.
func titleOf(release runner.Release, repository string) string {
	title := cmp.Or(strings.TrimSpace(release.Name), release.Tag)
	if !strings.Contains(title, strings.TrimPrefix(release.Tag, "v")) {
		title = release.Tag + ": " + title
	}
	if project := path.Base(repository); repository != "" && !strings.Contains(strings.ToLower(title), strings.ToLower(project)) {
		title = project + " " + title
	}
	return title
}
