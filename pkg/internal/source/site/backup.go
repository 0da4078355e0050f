package site

import (
	"path"
	"slices"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// markBackupDrafts finds the drafts in a platform's backup, which lack only a
// date. One is known by its name, or by its slug and its neighbours.
func markBackupDrafts(entries []*Entry, p *platform.Profile) {
	if p.Layout == nil || p.Layout.Backup == nil {
		return
	}
	backup := p.Layout.Backup
	hasID := func(e *Entry) bool {
		return slices.ContainsFunc(e.Hints, func(h article.Hint) bool { return h.Key == backup.IDKey })
	}
	dirs := map[string]bool{}
	for _, e := range entries {
		if e.Native == p && hasID(e) {
			dirs[path.Dir(e.Path)] = true
		}
	}
	for _, e := range entries {
		exported := backup.FileName.MatchString(listing.Stem(e.Path)) || dirs[path.Dir(e.Path)] && (e.Slug != "" || hasID(e))
		if exported && !e.HasSite() && e.Date.IsZero() && !hasError(e.Problems) {
			e.MarkDraft("it is in a " + p.Title + " backup and has no " + backup.DateKey)
		}
	}
}
