package site

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// An Asset is a file in the repository that an article shows.
type Asset struct {
	Path string
	// URL is the site's own copy. It is "" where the generator renames the file
	// or does not serve it.
	URL string
}

// Asset returns the file that an image reference in from means. It is always a
// regular file inside the repository. When there is none, URL may still be
// where the site would serve it.
func (s *Site) Asset(from *Entry, ref string) (a Asset, ok bool) {
	refs, referrer := spellings(ref), from.referrer()
	pageURL := func(file string) string {
		if page := s.page(from, file); page != nil && !page.Draft {
			return page.URL
		}
		return ""
	}
	for _, ref := range refs {
		for _, file := range referrer.AssetPlaces(ref) {
			if s.files.IsFile(file) {
				return Asset{file, referrer.AssetURL(file, ref, pageURL)}, true
			}
		}
	}
	for _, ref := range refs {
		if file := referrer.FindByName(ref); file != "" && !listing.IsMarkdown(file) && from.findsByName() {
			return Asset{file, referrer.AssetURL(file, ref, pageURL)}, true
		}
	}
	if len(refs) == 0 {
		return Asset{}, false
	}
	return Asset{URL: referrer.ServedAt(refs[len(refs)-1])}, false
}

// findsByName reports whether an image may be named without its folder, as in
// a vault. A repository without a generator may be one.
func (e *Entry) findsByName() bool {
	return e.Generator == generator.Obsidian || e.Generator == generator.Plain
}

// Media returns the reference to an image or a video as the site's theme
// completes it.
func (e *Entry) Media(ref string) string {
	if e.mediaBase == "" || strings.Contains(ref, ":") || strings.HasPrefix(ref, "//") {
		return ref
	}
	return strings.TrimRight(e.mediaBase, "/") + "/" + strings.TrimPrefix(strings.TrimPrefix(ref, "./"), "/")
}
