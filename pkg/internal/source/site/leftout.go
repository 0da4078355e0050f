package site

import (
	"bytes"
	"slices"

	"github.com/org/omni-publish/pkg/internal/source/generator"
)

// A Section is files that look like articles, and that detection left out because
// their site has a folder that is named as a blog.
type Section struct {
	// Glob is what the articles setting needs in order to take them.
	Glob  string
	Files []string
}

// LeftOut returns the sections with dated pages beside a detected blog. It reads
// their files, so it is for the commands that show what was found.
func (s *Site) LeftOut() []Section {
	type detection struct {
		project *generator.Project
		source  *source
	}
	var sections []Section
	var buffer bytes.Buffer
	done := map[detection]bool{}
	for _, e := range s.Entries {
		d := detection{e.place.Project, e.source}
		if done[d] || d.source.include != nil || !e.HasSite() {
			continue
		}
		done[d] = true
		for file, place := range d.project.Undecided() {
			if s.ByPath(file) != nil || match(d.source.exclude, file) != "" {
				continue
			}
			if page := s.read(candidate{file, place, d.source, generator.DateAndTitle}, &buffer); page == nil || page.Title == "" || page.Draft || page.OptOut {
				continue
			}
			i := slices.IndexFunc(sections, func(section Section) bool { return section.Glob == place.Glob() })
			if i < 0 {
				i, sections = len(sections), append(sections, Section{Glob: place.Glob()})
			}
			sections[i].Files = append(sections[i].Files, file)
		}
	}
	return sections
}
