package site

import (
	"bytes"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
)

// InferPermalink returns the simplest permalink setting that gives each article
// exactly the address under its path in found, or "" if none does.
func (s *Site) InferPermalink(found map[string]string) string {
	var examples []generator.Example
	for _, e := range s.Entries {
		address, isFound := found[e.Path]
		if !isFound {
			continue
		}
		route, onSite := strings.CutPrefix(address, e.SiteURL+"/")
		file, err := s.files.Read(e.Path, new(bytes.Buffer))
		page := e.place.Read(file, article.Context{Platforms: s.platforms, Keys: e.source.Keys, Location: s.location}, s.now)
		if !onSite || err != nil || page.Front == nil {
			return ""
		}
		examples = append(examples, generator.Example{Page: page, Route: route})
	}
	return generator.InferPattern(examples)
}
