package site

import (
	"path"
	"slices"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// layoutOf returns the conventions of a repository in a platform's own format.
func layoutOf(p *platform.Profile) conventions {
	c := conventions{generator: Generator(p.Name), native: p, aliases: p.Layout.Aliases, packages: p.Layout.Packages, content: []string{"content"}}
	if file := p.Layout.Manifest.File; file != "" {
		c.markers = []string{file}
	}
	return c
}

func hasLayout(p *platform.Profile) bool { return p.Layout != nil }

// readManifests notes the ids that other tools keep in dir, outside the articles.
func (r *repository) readManifests(dir string) {
	for _, p := range r.layouts {
		m := p.Layout.Manifest
		for _, item := range r.config(manifestPath(dir, p)).data.Items() {
			file := path.Join(dir, item.Get(m.PathKey).String())
			r.listed[file] = slices.DeleteFunc(r.listed[file], func(h article.Hint) bool { return h.Platform == p.Name })
			if id := item.Get(m.IDKey).String(); id != "" {
				r.listed[file] = append(r.listed[file], article.Hint{Platform: p.Name, Key: m.File, ID: id})
			}
		}
	}
}

// manifestPath returns the path of the platform's manifest in dir. For a platform
// that has none it is the folder's own, which reads as an empty file.
func manifestPath(dir string, p *platform.Profile) string {
	return path.Join(dir, p.Layout.Manifest.File)
}

// recognize returns the platform whose own format the file is in, or nil.
func (p *page) recognize() (native *platform.Profile) {
	file := platform.File{Name: p.fullName, Slug: p.Slug, Front: p.Front}
	for _, hint := range p.Hints {
		file.PostKeys = append(file.PostKeys, hint.Key)
	}
	best := platform.Unlike
	for _, candidate := range p.project.repo.layouts {
		if judge := candidate.Layout.Recognize; judge != nil && judge(file) > best {
			native, best = candidate, judge(file)
		}
	}
	return native
}

// markBackupDrafts finds the drafts in a platform's backup, which lack only a
// date. One is known by its name, or by its slug and its neighbours.
func markBackupDrafts(entries []*Entry, p *platform.Profile) {
	backup := p.Layout.Backup
	if backup == nil {
		return
	}
	hasID := func(e *Entry) bool {
		return slices.ContainsFunc(e.Hints, func(h article.Hint) bool { return h.Key == backup.IDKey })
	}
	folders := map[string]bool{}
	for _, e := range entries {
		if e.Native == p && hasID(e) {
			folders[path.Dir(e.Path)] = true
		}
	}
	for _, e := range entries {
		exported := backup.FileName.MatchString(stem(e.Path)) || folders[path.Dir(e.Path)] && (e.Slug != "" || hasID(e))
		if exported && !e.HasSite() && e.Date.IsZero() && !hasError(e.Problems) {
			e.MarkDraft("it is in a " + p.Title + " backup and has no " + backup.DateKey)
		}
	}
}
