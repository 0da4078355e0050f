package generator

import (
	"path"
	"slices"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// layoutOf returns the conventions of a repository in a platform's own format.
func layoutOf(p *platform.Profile) conventions {
	c := conventions{Name: Name(p.Name), Native: p, aliases: p.Layout.Aliases, packages: p.Layout.Packages, content: []string{"content"}}
	if file := p.Layout.Manifest.File; file != "" {
		c.markers = []string{file}
	}
	return c
}

func hasLayout(p *platform.Profile) bool { return p.Layout != nil }

// readManifests notes the ids that other tools keep in dir, outside the articles.
func (r *Repository) readManifests(dir string) {
	for _, p := range r.layouts {
		m := p.Layout.Manifest
		for _, item := range r.Config(manifestPath(dir, p)).Data.Items() {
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

// Recognize returns the platform whose own format the file is in, or nil.
func (p *Page) Recognize() (native *platform.Profile) {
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
