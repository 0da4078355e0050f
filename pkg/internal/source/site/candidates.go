package site

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A candidate is a file that is an article if it shows what is needed.
type candidate struct {
	path    string
	project *generator.Project
	source  *source
	needs   generator.Evidence
}

// candidates returns the files that the sources take, sorted by path.
func candidates(r *generator.Repository, sources []*source) []candidate {
	hasBlogFolder := map[*generator.Project]bool{}
	var all []candidate
	for _, file := range r.Markdown {
		for _, s := range sources {
			glob := match(s.include, file)
			if glob == "" && s.include != nil || match(s.exclude, file) != "" {
				continue
			}
			c := candidate{path: file, project: r.ProjectOf(file, s.generator), source: s}
			if c.needs = c.project.Needs(file, glob); c.needs == generator.Never {
				continue
			}
			if c.needs == generator.NoEvidence {
				hasBlogFolder[c.project] = true
			}
			all = append(all, c)
			break
		}
	}
	for i, c := range all {
		if c.needs == generator.DateAndTitle && hasBlogFolder[c.project] && c.source.include == nil && !c.project.InBlogFolder(c.path) {
			all[i].needs = generator.Mark
		}
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return c.needs == generator.Mark && !c.project.TakesMarks() })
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
