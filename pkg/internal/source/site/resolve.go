package site

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// Resolve returns the public address of the page that a reference in from's
// source names: by path ("../milk/index.md", "@/blog/milk.md") or by name (a
// wiki link, Hugo's ref, Jekyll's post_url). ref has no #fragment. ok is false
// for a draft, and for a page that is unknown or has no known address.
func (s *Site) Resolve(from *Entry, ref string) (address string, ok bool) {
	file := s.findPage(from, ref)
	if file == "" {
		return "", false
	}
	target := s.page(from, file)
	if target == nil || target.Draft {
		return "", false
	}
	if address = cmp.Or(target.URL, target.Canonical); address != "" {
		return address, true
	}
	for _, name := range slices.Sorted(maps.Keys(target.PublishedURLs)) {
		if address := target.PublishedURLs[name]; article.IsWebURL(address) && !s.isAnnouncement(address) {
			return address, true
		}
	}
	return "", false
}

// IsUnrouted reports whether ref names a page of the site that is no article,
// and whose address only the site's code knows.
func (s *Site) IsUnrouted(from *Entry, ref string) bool {
	file := s.findPage(from, ref)
	// A vault's other notes are not known to be on the site at all.
	if file == "" || s.ByPath(file) != nil || from.SiteURL == "" || from.Generator == generator.Obsidian {
		return false
	}
	target := s.page(from, file)
	return target != nil && !target.Draft && target.URL == ""
}

// isAnnouncement tells an announcement's address from that of a copy of the article.
func (s *Site) isAnnouncement(address string) bool {
	u, _ := url.Parse(address)
	return slices.ContainsFunc(s.platforms.List, func(p *platform.Profile) bool {
		return p.Announces() && p.Announcements.PostPath != "" && strings.HasPrefix(u.Path, p.Announcements.PostPath)
	})
}

var pageEndings = []string{"", ".md", ".mdx", ".markdown", "/index.md", "/index.mdx", "/_index.md"}

func (s *Site) findPage(from *Entry, ref string) string {
	for _, ref := range from.referrer().Translations(spellings(ref)) {
		for _, place := range from.referrer().Places(ref) {
			for _, ending := range pageEndings {
				if file := path.Clean(place + ending); listing.IsMarkdown(file) && s.files.IsFile(file) {
					return file
				}
			}
		}
		if file := from.referrer().FindByName(ref); listing.IsMarkdown(file) {
			return file
		}
	}
	for _, e := range s.Entries {
		if e.project == from.project && slices.ContainsFunc(e.aliases, func(alias string) bool { return strings.EqualFold(alias, ref) }) {
			return e.Path
		}
	}
	return ""
}

// spellings returns a reference as written, and without its query and escapes.
func spellings(ref string) []string {
	if ref = strings.TrimSpace(ref); ref == "" || strings.Contains(ref, "://") || strings.HasPrefix(ref, "//") {
		return nil
	}
	bare, _, _ := strings.Cut(ref, "?")
	bare, _, _ = strings.Cut(bare, "#")
	if plain, err := url.PathUnescape(bare); err == nil {
		bare = plain
	}
	return slices.Compact([]string{ref, cmp.Or(bare, ref)})
}

// page returns the entry of an article, or reads another page of from's site.
func (s *Site) page(from *Entry, file string) *Entry {
	if e := s.ByPath(file); e != nil {
		return e
	}
	needs, built := from.project.Builds(file)
	if !built {
		return nil
	}
	c := candidate{path: file, project: from.project, source: from.source, needs: needs}
	// The user's pattern is for articles, and says nothing of other pages.
	type key struct {
		candidate
		beside bool
	}
	k := key{c, from.referrer().IsBeside(file)}
	if cached, ok := s.pages.Load(k); ok {
		return cached.(*Entry)
	}
	if !k.beside {
		own := *c.source
		own.Permalink, c.source = "", &own
	}
	e := s.read(c, new(listing.Buffer))
	s.pages.Store(k, e)
	return e
}

func (e *Entry) referrer() generator.Referrer {
	return generator.Referrer{Project: e.project, Path: e.Path, SiteURL: e.SiteURL, URL: e.URL}
}
