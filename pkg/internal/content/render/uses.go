package render

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/site"
)

// Each of a post's Uses is one of these, and then the reference as the article has it.
const (
	usesFile = "file "
	usesPage = "page "
)

// Use looks one of a post's Uses up again, without rendering the article. It returns
// the file that it now leads to, if any, and for a link that file's address.
func Use(s *site.Site, e *site.Entry, use string) (path, address string, included bool) {
	if ref, ok := strings.CutPrefix(use, usesFile); ok {
		asset, _ := s.Asset(e, ref)
		return asset.Path, "", true
	}
	ref := strings.TrimPrefix(use, usesPage)
	return s.FindPage(e, ref), s.ResolveSteady(e, ref), false
}
