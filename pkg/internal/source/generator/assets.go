package generator

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// AssetPlaces returns the files that an image's reference may stand for, the likeliest first.
func (r Referrer) AssetPlaces(ref string) []string {
	p := r.Project
	var served []string
	if route := r.routeOf(ref); route != "" {
		for _, dir := range slices.Concat(p.static, p.content, p.paths([]string{"assets", "src"})) {
			served = append(served, path.Join(dir, route))
		}
	}
	if strings.HasPrefix(ref, "/") {
		return slices.Concat(served, r.Places(r.WithoutBase(ref)), r.Places(ref))
	}
	// Themes take a cover's path from these, without a leading slash.
	for _, dir := range append(p.paths([]string{"assets"}), p.static...) {
		served = append(served, path.Join(dir, ref))
	}
	if p.Name == Eleventy { // Its image plugin starts from the project.
		served = append(served, path.Join(p.Root, ref))
	}
	return append(r.Places(ref), served...)
}

// routeOf returns the path from the site's URL that a browser would ask for.
func (r Referrer) routeOf(ref string) string {
	if strings.HasPrefix(ref, "/") {
		return path.Clean(r.WithoutBase(ref))
	}
	if r.URL == "" || strings.ContainsAny(ref[:1], "@~") {
		return ""
	}
	page, _ := url.PathUnescape(strings.TrimPrefix(r.URL, r.SiteURL))
	return path.Join(path.Dir(page), ref)
}

// ServedAt returns where the site would serve a file that is not in the
// repository. Generators that bundle images have no such address for a
// relative one.
func (r Referrer) ServedAt(ref string) string {
	g := r.Project.Name
	bundles := g == Astro || g == Gatsby || g == Docusaurus || g == Next
	if route := r.routeOf(ref); route != "" && r.SiteURL != "" && (!bundles || strings.HasPrefix(ref, "/")) {
		if g == Obsidian {
			route = eachPart(route, r.Project.dialect.slugify)
		}
		return Join(r.SiteURL, route)
	}
	return ""
}

// AssetURL returns the address of the site's copy of file, if it has one.
// pageURL gives the address of a page, or "" for one that is not public.
func (r Referrer) AssetURL(file, ref string, pageURL func(file string) string) string {
	p := r.Project
	if r.SiteURL == "" {
		return ""
	}
	for _, dir := range p.static {
		if rest, ok := listing.Relative(dir, file); ok && p.Name != Eleventy {
			return Join(r.SiteURL, rest)
		}
	}
	content, served := p.contentOf(file)
	rest, _ := listing.Relative(content, file)
	switch g := p.Name; {
	case (g == Eleventy || !p.HasSite()) && strings.HasPrefix(ref, "/"):
		return r.ServedAt(ref) // What is copied is up to code, but the page relies on it.
	case !served || listing.IsHidden(rest):
	case g == Hugo || g == Zola:
		return r.bundledURL(file, rest, pageURL)
	case g == Jekyll && !strings.Contains("/"+rest, "/_"):
		return Join(r.SiteURL, rest)
	case g == Obsidian && p.dialect.(*obsidian).quartz:
		return Join(r.SiteURL, eachPart(rest, p.dialect.slugify))
	}
	return ""
}

// bundledURL returns the address of a file among Hugo's or Zola's content,
// which moves with the page whose bundle it is in.
func (r Referrer) bundledURL(file, rest string, pageURL func(file string) string) string {
	owner := r.Path
	if _, isBundle := r.Project.bundleName(r.Path); !isBundle || !listing.Inside(path.Dir(r.Path), file) {
		if owner = r.Project.bundleAround(file); owner == "" {
			return Join(r.SiteURL, rest)
		}
	}
	address, isFolder := strings.CutSuffix(pageURL(owner), "/")
	if !isFolder {
		return ""
	}
	rest, _ = listing.Relative(path.Dir(owner), file)
	return Join(address, rest)
}
