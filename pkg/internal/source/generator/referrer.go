package generator

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A Referrer is a page whose links and images are being looked up.
type Referrer struct {
	*Place
	// SiteURL and URL are empty if they are not known.
	SiteURL, URL string
}

// spellings returns a reference as written, and without its query and escapes.
func spellings(ref string) []string {
	if ref = strings.TrimSpace(ref); ref == "" || strings.Contains(ref, "://") || strings.HasPrefix(ref, "//") {
		return nil
	}
	bare, _, _ := strings.Cut(ref, "?")
	bare, _, _ = strings.Cut(bare, "#")
	return slices.Compact([]string{ref, cmp.Or(unescape(bare), ref)})
}

var pageEndings = []string{"", ".md", ".mdx", ".markdown", ".qmd", ".Rmd", "/index.md", "/index.mdx", "/index.qmd", "/index.Rmd", "/_index.md"}

// FindPage returns the Markdown file that ref names by its path or its name, or "".
// In Hugo, "?lang=fr" after it asks for the page in that language and no other.
func (r Referrer) FindPage(ref string) string {
	h, isHugo := r.dialect.(*hugo)
	if !isHugo {
		return r.findPage(spellings(ref), func(string) bool { return true })
	}
	language := h.language(r.Place)
	ref, asked, isAsked := strings.Cut(ref, "?lang=")
	if isAsked {
		language, ref = strings.ToLower(asked), cmp.Or(ref, "./"+r.stem)
		r.Place = h.translate(r.Place, language)
	}
	refs := spellings(ref)
	if len(refs) > 0 {
		// Hugo looks in one language first: from tea.fr.md, "milk" is milk.fr.md.
		name := strings.TrimRight(strings.TrimSuffix(refs[len(refs)-1], ".md"), "/")
		if suffix := path.Ext(name); isAsked && r.languages[strings.TrimPrefix(suffix, ".")] {
			name = strings.TrimSuffix(name, suffix)
			refs = append(refs, name)
		}
		refs = append(fileNames([]string{name, name + "/index", name + "/_index"}, "."+language), refs...)
	}
	return r.findPage(refs, func(file string) bool { return !isAsked || h.language(r.locate(file)) == language })
}

func (r Referrer) findPage(refs []string, suits func(file string) bool) string {
	isPage := func(file string) bool { return listing.IsMarkdown(file) && r.repo.IsFile(file) && suits(file) }
	for _, ref := range refs {
		for _, file := range fileNames(r.meanings(ref), pageEndings...) {
			if file = path.Clean(file); isPage(file) {
				return r.repo.Knitted(file)
			}
		}
		if file := r.findByName(ref); isPage(file) {
			return r.repo.Knitted(file)
		}
	}
	return ""
}

// meanings returns the paths that ref may stand for, the likeliest first.
func (r Referrer) meanings(ref string) []string {
	source := path.Join(r.Root, "src")
	switch alias, rest, _ := strings.Cut(ref, "/"); {
	case alias == "" && r.Generator == MkDocs:
		return under(ref, r.dialect.(*mkdocs).docs, r.contentDir, r.Root, ".")
	case alias == "":
		return under(ref, r.contentDir, r.Root, ".")
	case alias == "@site":
		return under(rest, r.Root)
	case alias == "@" || alias == "~":
		return under(rest, source, r.contentDir, r.Root)
	case alias[0] == '@' || alias[0] == '~':
		return under(ref[1:], source, r.Root)
	case alias[0] == '.' && r.Generator != Obsidian:
		return under(ref, path.Dir(r.path))
	}
	return under(ref, path.Dir(r.path), r.contentDir, r.Root)
}

// under returns the path that name would have in each folder.
func under(name string, dirs ...string) []string {
	return each(dirs, func(dir string) string { return path.Join(dir, name) })
}

// findByName finds a file anywhere in the site by the end of its path, for the
// generators that do so.
func (r Referrer) findByName(ref string) string {
	if r.Generator != Obsidian && (strings.HasPrefix(ref, ".") || strings.HasPrefix(ref, "/")) {
		return ""
	}
	return r.repo.Nearest(r.Root, r.path, ref)
}

// Page returns the place of another file, which is no article, and what that
// has to show for the site to make a page of it. It is nil if the site never does.
func (r Referrer) Page(file string) (*Place, Evidence) {
	at := r.locate(file)
	if !r.holds(file) || at.isPartial() || strings.EqualFold(listing.Stem(file), "readme") {
		return nil, Never
	}
	if vault, ok := r.dialect.(*obsidian); ok {
		return at, vault.needs(at)
	}
	return at, NoEvidence
}

// IsBeside reports whether other is an ordinary page of the same section.
func (p *Place) IsBeside(other *Place) bool {
	return !other.isIndex() && listing.Inside(other.contentDir, p.path) &&
		listing.SharedFolders(other.path, p.path) > listing.SharedFolders(other.contentDir+"/", other.path)
}

// WithoutBase takes the site's base path from the start of a root reference.
func (r Referrer) WithoutBase(ref string) string {
	if u, err := url.Parse(r.SiteURL); err == nil && strings.HasPrefix(ref, u.Path+"/") {
		return ref[len(u.Path):]
	}
	return ref
}

// FindAsset returns the file that an image's reference means, and the address of
// the site's copy. Either may be "". byName lets ref leave the folder out, and
// pageURL gives the address of a page, or "" for one that is not public.
func (r Referrer) FindAsset(ref string, byName bool, pageURL func(file string) string) (file, address string) {
	refs := spellings(ref)
	if len(refs) == 0 {
		return "", ""
	}
	for _, ref := range refs {
		files := r.assetMeanings(ref)
		if i := slices.IndexFunc(files, r.repo.IsFile); i >= 0 {
			return files[i], r.assetURL(r.locate(files[i]), ref, pageURL)
		}
	}
	for _, ref := range refs {
		if file := r.findByName(ref); byName && file != "" && !listing.IsMarkdown(file) {
			return file, r.assetURL(r.locate(file), ref, pageURL)
		}
	}
	return "", r.servedAt(refs[len(refs)-1])
}

// assetMeanings returns the files that an image's reference may stand for, the likeliest first.
func (r Referrer) assetMeanings(ref string) []string {
	var served []string
	if route := r.routeOf(ref); route != "" {
		served = under(route, slices.Concat(r.static, r.content, r.paths("assets", "src"))...)
	}
	if strings.HasPrefix(ref, "/") {
		return slices.Concat(served, r.meanings(r.WithoutBase(ref)), r.meanings(ref))
	}
	// Themes take a cover's path from these, without a leading slash.
	dirs := append(r.paths("assets"), r.static...)
	if r.Generator == Eleventy { // Its image plugin starts from the project.
		dirs = append(dirs, r.Root)
	}
	if r.Generator == Hexo { // A post's files may be in a folder of its name.
		served = append(under(ref, withExtension(r.path, "")), served...)
	}
	return slices.Concat(r.meanings(ref), served, under(ref, dirs...))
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

// servedAt returns where the site would serve a file that is not in the
// repository. Generators that bundle images have no such address for a
// relative one.
func (r Referrer) servedAt(ref string) string {
	route, bundles := r.routeOf(ref), slices.Contains([]Name{Astro, Gatsby, Docusaurus, Next}, r.Generator)
	if route == "" || r.SiteURL == "" || bundles && !strings.HasPrefix(ref, "/") {
		return ""
	}
	if r.Generator == Obsidian {
		route = eachPart(route, r.dialect.slugify)
	}
	return Join(r.SiteURL, route)
}

// A mover is the dialect of a generator that serves some of its static files
// elsewhere, or not at all.
type mover interface {
	assetURL(r Referrer, file *Place, pageURL func(file string) string) (address string, decided bool)
}

// assetURL returns the address of the site's copy of a file, if it has one.
func (r Referrer) assetURL(file *Place, ref string, pageURL func(file string) string) string {
	if r.SiteURL == "" {
		return ""
	}
	if m, ok := r.dialect.(mover); ok {
		if address, decided := m.assetURL(r, file, pageURL); decided {
			return address
		}
	}
	for _, dir := range r.static {
		if rest, ok := listing.Relative(dir, file.path); ok && r.Generator != Eleventy {
			return Join(r.SiteURL, rest)
		}
	}
	switch g := r.Generator; {
	case (g == Eleventy || !r.HasSite()) && strings.HasPrefix(ref, "/"):
		return r.servedAt(ref) // What is copied is up to code, but the page relies on it.
	case !file.served || listing.IsHidden(file.rest):
	case g == Hugo || g == Zola:
		return r.bundledURL(file, pageURL)
	case g == Jekyll && !hasUnderscored(file.rest):
		return Join(r.SiteURL, file.rest)
	case g == Obsidian && r.dialect.(*obsidian).quartz:
		return Join(r.SiteURL, eachPart(file.rest, r.dialect.slugify))
	}
	return ""
}

// bundledURL returns the address of a file among Hugo's or Zola's content,
// which moves with the page whose bundle it is in.
func (r Referrer) bundledURL(file *Place, pageURL func(file string) string) string {
	owner := r.path
	if !r.isBundle() || !listing.Inside(path.Dir(r.path), file.path) {
		if owner = file.bundleAround(); owner == "" {
			return Join(r.SiteURL, file.rest)
		}
	}
	address, isFolder := strings.CutSuffix(pageURL(owner), "/")
	if !isFolder {
		return ""
	}
	rest, _ := listing.Relative(path.Dir(owner), file.path)
	return Join(address, rest)
}
