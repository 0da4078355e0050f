package render

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

func (r *resolver) URL() string { return cmp.Or(r.entry.URL, r.entry.Canonical) }

func (r *resolver) Page(ref string) (string, bool) { return r.site.Resolve(r.entry, ref) }

func (r *resolver) Link(ref string) (string, *post.Problem) {
	if normalize.IsMedia(ref) {
		ref = r.entry.Media(ref)
	}
	if remote.MatchString(ref) {
		return ref, nil
	}
	name, suffix := plain.CutQuery(ref)
	extension := strings.ToLower(path.Ext(name))
	isSource := slices.Contains([]string{".md", ".mdx", ".markdown"}, extension) || strings.HasPrefix(name, "@/")
	if isSource || r.entry.Generator == generator.Obsidian || r.entry.SiteURL == "" {
		if address, ok := r.Page(name); ok {
			return address + suffix, nil
		}
	}
	if asset, ok := r.site.Asset(r.entry, name); ok && !isSource && extension != ".html" {
		if address := r.publicCopy(asset); address != "" {
			return address + suffix, nil
		}
	}
	switch address := r.onSite(ref); {
	case isSource && r.site.IsUnrouted(r.entry, name):
		return "", post.Warningf("the address of %q is known only when the site is built, so the link to it becomes plain text; link to its address", name)
	case isSource:
		return "", post.Warningf("%q is not a published page, so the link to it becomes plain text; publish that page, or link to its address", name)
	case strings.HasPrefix(ref, "www."):
		return "https://" + ref, nil
	case address != "":
		return address, nil
	case syntaxOf(r.entry.Native).Origin != "" && strings.HasPrefix(ref, "/"):
		return syntaxOf(r.entry.Native).Origin + ref, nil
	}
	return "", post.Warningf("the link to %q is relative and there is no site, so it becomes plain text; write the whole address, or set site-url", ref)
}

// onSite returns the address that a browser on the article's page makes of ref,
// or "".
func (r *resolver) onSite(ref string) string {
	e := r.entry
	if !strings.HasPrefix(ref, "/") {
		return resolve(e.URL, ref)
	}
	// These generators put the base path before a link from the root.
	_, base := splitOrigin(e.SiteURL)
	if slices.Contains([]generator.Name{generator.Docusaurus, generator.Gatsby, generator.Next, generator.Obsidian}, e.Generator) && !strings.HasPrefix(ref+"/", base+"/") {
		ref = base + ref
	}
	return resolve(e.SiteURL, ref)
}

// resolve returns ref from base, or "" if base is no address.
func resolve(base, ref string) string {
	from, err := url.Parse(base)
	if err != nil || from.Host == "" {
		return ""
	}
	to, err := url.Parse(ref)
	if err != nil { // A browser takes a stray percent sign or colon as part of the path.
		name, suffix := plain.CutQuery(ref)
		return from.ResolveReference(&url.URL{Path: name}).String() + suffix
	}
	return from.ResolveReference(to).String()
}

// publicCopy returns where anyone can fetch a file of the repository, or "".
func (r *resolver) publicCopy(asset site.Asset) string {
	if asset.URL != "" || r.rawURL() == "" {
		return asset.URL
	}
	return strings.TrimSuffix(r.rawURL(), "/") + "/" + escapePath(asset.Path)
}

func escapePath(name string) string { return (&url.URL{Path: "/" + name}).EscapedPath()[len("/"):] }

// A webPage is the normalize.Site of a text that has an address and no repository.
type webPage struct{ url, base string }

func (p webPage) URL() string                  { return p.url }
func (webPage) Page(string) (string, bool)     { return "", false }
func (webPage) Variable(string) (string, bool) { return "", false }

func (p webPage) Link(ref string) (string, *post.Problem) {
	if address := resolve(cmp.Or(p.base, p.url), ref); address != "" {
		return address, nil
	}
	return "", post.Warningf("%q is relative, so it is left out; write the whole address", ref)
}

func (p webPage) Image(ref string) (post.Image, *post.Problem) {
	if remote.MatchString(ref) {
		return post.Image{URL: plain.WithScheme(ref)}, nil
	}
	address, problem := p.Link(ref)
	// On GitHub, /blob/ is a page about the file, and /raw/ the file.
	return post.Image{URL: strings.Replace(address, "/blob/", "/raw/", 1)}, problem
}

func (webPage) File(ref string) (string, *post.Problem) {
	return "", post.Warningf("%q is not at hand, so it is left out", ref)
}
