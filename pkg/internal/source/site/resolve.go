package site

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
)

// Resolve returns the public address of the page that a reference in from's
// source names: by path ("../milk/index.md", "@/blog/milk.md") or by name (a
// wiki link, Hugo's ref, Jekyll's post_url). ref has no #fragment. ok is false
// for a draft, and for a page that is unknown or has no known address.
func (s *Site) Resolve(from *Entry, ref string) (address string, ok bool) {
	return s.link(s.page(from, s.FindPage(from, ref)), false)
}

// ResolveSteady is Resolve, less what the site has said that is no reason for an edit.
func (s *Site) ResolveSteady(from *Entry, ref string) string {
	address, _ := s.link(s.page(from, s.FindPage(from, ref)), true)
	return address
}

func (s *Site) link(target *Entry, steady bool) (address string, ok bool) {
	if target == nil {
		return "", false
	}
	if !steady || !target.Sighting.Quiet {
		address = cmp.Or(target.Sighting.Canonical, target.Sighting.URL)
	}
	if address = cmp.Or(address, target.Predicted.Link()); address != "" {
		return address, true
	}
	for _, name := range slices.Sorted(maps.Keys(target.PublishedURLs)) {
		if address := target.PublishedURLs[name]; article.IsWebURL(address) && !slices.Contains(s.social, name) && !s.isAnnouncement(address) {
			return address, true
		}
	}
	return "", false
}

// IsUnrouted reports whether ref names a page of the site that is no article,
// and whose address only the site's code knows.
func (s *Site) IsUnrouted(from *Entry, ref string) bool {
	file := s.FindPage(from, ref)
	// A vault's other notes are not known to be on the site at all.
	if s.ByPath(file) != nil || from.SiteURL == "" || from.Generator == generator.Obsidian {
		return false
	}
	target := s.page(from, file)
	return target != nil && target.URL == ""
}

// isAnnouncement tells an announcement's address from that of a copy of the article.
func (s *Site) isAnnouncement(address string) bool {
	u, _ := url.Parse(address)
	return slices.ContainsFunc(s.platforms.List, func(p *platform.Profile) bool {
		return p.Announces() && p.Announcements.PostPath != "" && strings.HasPrefix(u.Path, p.Announcements.PostPath)
	})
}

// FindPage returns the file that a reference to a page means, or "".
func (s *Site) FindPage(from *Entry, ref string) string {
	if file := from.referrer().FindPage(ref); file != "" {
		return file
	}
	for _, e := range s.Entries {
		if e.place.Project == from.place.Project && slices.ContainsFunc(e.aliases, func(alias string) bool { return strings.EqualFold(alias, ref) }) {
			return e.Path
		}
	}
	return ""
}

// page returns the entry of an article or of another page of from's site, or
// nil if that is not public.
func (s *Site) page(from *Entry, file string) *Entry {
	e := s.ByPath(file)
	if e == nil && file != "" {
		e = s.readPage(from, file)
	}
	if e == nil || e.Draft {
		return nil
	}
	return e
}

func (s *Site) readPage(from *Entry, file string) *Entry {
	place, needs := from.referrer().Page(file)
	if place == nil {
		return nil
	}
	source := *from.source
	if !from.place.IsBeside(place) {
		source.Permalink = "" // The user's pattern is for articles, and says nothing of other pages.
	}
	key := [...]any{file, place.Project, from.source, source.Permalink}
	cached, ok := s.pages.Load(key)
	if !ok {
		cached = s.read(candidate{file, place, &source, needs}, new(bytes.Buffer))
		s.pages.Store(key, cached)
	}
	return cached.(*Entry)
}

func (e *Entry) referrer() generator.Referrer {
	return generator.Referrer{Place: e.place, SiteURL: e.SiteURL, URL: e.URL}
}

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
	// In a vault an image may be named without its folder. A repository without a generator may be one.
	byName := from.Generator == generator.Obsidian || from.Generator == generator.Plain
	a.Path, a.URL = from.referrer().FindAsset(ref, byName, func(file string) string {
		if page := s.page(from, file); page != nil {
			return page.URL
		}
		return ""
	})
	return a, a.Path != ""
}

// Media returns the reference to an image or a video as the site's theme
// completes it.
func (e *Entry) Media(ref string) string {
	if e.mediaBase == "" || strings.Contains(ref, ":") || strings.HasPrefix(ref, "//") {
		return ref
	}
	return strings.TrimRight(e.mediaBase, "/") + "/" + strings.TrimPrefix(strings.TrimPrefix(ref, "./"), "/")
}

// OneOfEachBlog returns the first article of each blog, from which to look for its files.
func (s *Site) OneOfEachBlog() []*Entry {
	seen := map[blogKey]bool{}
	return slices.DeleteFunc(slices.Clone(s.Entries), func(e *Entry) bool {
		key := blogKey{e.place.Project, e.source}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// Served returns the address at which one of the sites is known to serve a file, or "".
func (s *Site) Served(file string) string {
	for _, e := range s.OneOfEachBlog() {
		// A path from the root would be taken on trust.
		ref := "./" + strings.Repeat("../", strings.Count(e.Path, "/")) + file
		if asset, _ := s.Asset(e, ref); asset.Path == file && asset.URL != "" {
			return asset.URL
		}
	}
	return ""
}
