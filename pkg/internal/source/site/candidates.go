package site

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A candidate is a file that is an article if it shows what is needed.
type candidate struct {
	path   string
	place  *generator.Place
	source *source
	needs  generator.Evidence
}

// candidate reports whether the source may take the file.
func (s *source) candidate(r *generator.Repository, file string) (candidate, bool) {
	glob := match(s.include, file)
	if glob == "" && s.include != nil || match(s.exclude, file) != "" {
		return candidate{}, false
	}
	c := candidate{path: file, place: r.Locate(file, s.generator), source: s}
	c.needs = c.place.Needs(glob)
	return c, c.needs != generator.Never
}

// candidates returns the files that the sources take, sorted by path.
func candidates(r *generator.Repository, sources []*source) []candidate {
	hasBlogFolder := map[*generator.Project]bool{}
	var all []candidate
	for _, file := range r.Markdown {
		for _, s := range sources {
			c, ok := s.candidate(r, file)
			if !ok {
				continue
			}
			if c.needs == generator.NoEvidence {
				hasBlogFolder[c.place.Project] = true
			}
			all = append(all, c)
			break
		}
	}
	for i, c := range all {
		if c.needs == generator.DateAndTitle && hasBlogFolder[c.place.Project] && c.source.include == nil && !c.place.InBlogFolder() {
			all[i].needs = generator.Mark
		}
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.needs == generator.Mark && !c.place.TakesMarks() })
	return withoutKnitted(r.Listing, all)
}

// withoutKnitted drops a file such as an .Rmd if what it was knitted to is a
// candidate too. That one has the results of the code.
func withoutKnitted(files *listing.Listing, all []candidate) []candidate {
	taken := make(map[string]bool, len(all))
	for _, c := range all {
		taken[c.path] = true
	}
	return slices.DeleteFunc(all, func(c candidate) bool {
		knitted := files.Knitted(c.path)
		return knitted != c.path && taken[knitted]
	})
}

// match returns the first of globs that matches file, or "". Wildcards do not
// reach into hidden folders.
func match(globs []string, file string) string {
	for _, glob := range globs {
		if (glob == file || doublestar.MatchUnvalidated(glob, file)) && (!listing.IsHidden(file) || listing.IsHidden(glob)) {
			return glob
		}
	}
	return ""
}
