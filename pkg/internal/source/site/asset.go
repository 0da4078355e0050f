package site

import (
	"net/url"
	"path"
	"slices"
	"strings"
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
	refs := spellings(ref)
	for _, ref := range refs {
		for _, file := range from.assetPlaces(ref) {
			if s.repo.isFile(file) {
				return Asset{file, s.assetURL(from, file, ref)}, true
			}
		}
	}
	for _, ref := range refs {
		if file := s.findByName(from, ref); file != "" && !isMarkdown(file) && from.findsByName() {
			return Asset{file, s.assetURL(from, file, ref)}, true
		}
	}
	if len(refs) == 0 {
		return Asset{}, false
	}
	return Asset{URL: from.servedAt(refs[len(refs)-1])}, false
}

// findsByName reports whether an image may be named without its folder, as in
// a vault. A repository without a generator may be one.
func (e *Entry) findsByName() bool { return e.Generator == Obsidian || e.Generator == Plain }

func (e *Entry) assetPlaces(ref string) []string {
	p := e.project
	var served []string
	if route := e.routeOf(ref); route != "" {
		for _, dir := range slices.Concat(p.static, p.content, p.paths([]string{"assets", "src"})) {
			served = append(served, path.Join(dir, route))
		}
	}
	if strings.HasPrefix(ref, "/") {
		return slices.Concat(served, e.places(e.withoutBase(ref)), e.places(ref))
	}
	// Themes take a cover's path from these, without a leading slash.
	for _, dir := range append(p.paths([]string{"assets"}), p.static...) {
		served = append(served, path.Join(dir, ref))
	}
	if p.generator == Eleventy { // Its image plugin starts from the project.
		served = append(served, path.Join(p.root, ref))
	}
	return append(e.places(ref), served...)
}

// routeOf returns the path from the site's URL that a browser would ask for.
func (e *Entry) routeOf(ref string) string {
	if strings.HasPrefix(ref, "/") {
		return path.Clean(e.withoutBase(ref))
	}
	if e.URL == "" || strings.ContainsAny(ref[:1], "@~") {
		return ""
	}
	page, _ := url.PathUnescape(strings.TrimPrefix(e.URL, e.SiteURL))
	return path.Join(path.Dir(page), ref)
}

// servedAt returns where the site would serve a file that is not in the
// repository. Generators that bundle images have no such address for a
// relative one.
func (e *Entry) servedAt(ref string) string {
	g := e.project.generator
	bundles := g == Astro || g == Gatsby || g == Docusaurus || g == Next
	if route := e.routeOf(ref); route != "" && e.SiteURL != "" && (!bundles || strings.HasPrefix(ref, "/")) {
		if g == Obsidian {
			route = eachPart(route, e.project.slugify)
		}
		return join(e.SiteURL, route)
	}
	return ""
}

// assetURL returns the address of the site's copy of file, if it has one.
func (s *Site) assetURL(from *Entry, file, ref string) string {
	p := from.project
	if from.SiteURL == "" {
		return ""
	}
	for _, dir := range p.static {
		if rest, ok := relative(dir, file); ok && p.generator != Eleventy {
			return join(from.SiteURL, rest)
		}
	}
	content, served := p.contentOf(file)
	rest, _ := relative(content, file)
	switch g := p.generator; {
	case (g == Eleventy || !p.hasSite()) && strings.HasPrefix(ref, "/"):
		return from.servedAt(ref) // What is copied is up to code, but the page relies on it.
	case !served || isHidden(rest):
	case g == Hugo || g == Zola:
		return s.bundledURL(from, file, rest)
	case g == Jekyll && !strings.Contains("/"+rest, "/_"):
		return join(from.SiteURL, rest)
	case g == Obsidian && p.dialect.(*obsidian).quartz:
		return join(from.SiteURL, eachPart(rest, p.slugify))
	}
	return ""
}

// bundledURL returns the address of a file among Hugo's or Zola's content,
// which moves with the page whose bundle it is in.
func (s *Site) bundledURL(from *Entry, file, rest string) string {
	owner := from
	if _, isBundle := from.project.bundleName(from.Path); !isBundle || !inside(path.Dir(from.Path), file) {
		bundle := from.project.bundleAround(file)
		if bundle == "" {
			return join(from.SiteURL, rest)
		}
		owner = s.page(from, bundle)
	}
	if owner == nil || owner.Draft || !strings.HasSuffix(owner.URL, "/") {
		return ""
	}
	rest, _ = relative(path.Dir(owner.Path), file)
	return join(strings.TrimSuffix(owner.URL, "/"), rest)
}
