package generator

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/source/listing"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

var (
	// ErrNoPattern means that only the permalink setting can give the address.
	ErrNoPattern = errors.New("no pattern is known")
	errUndated   = errors.New(`it holds the date, and the article has none; add "date:" to the front matter`)
)

var (
	token = regexp.MustCompile(`:[a-z]+`)
	// namingTokens are those that tell one article from another.
	namingTokens = []string{":slug", ":name", ":title", ":path"}
	userTokens   = append([]string{":year", ":month", ":day", ":section", ":categories"}, namingTokens...)
	dateLayouts  = map[string]string{":year": "2006", ":month": "01", ":day": "02"}
)

// CheckPattern checks the permalink setting.
func CheckPattern(pattern string) error {
	if strings.Contains(pattern, "://") {
		return fmt.Errorf("%q is a whole address; put the host in site-url, and only the rest here, as in /blog/:slug/", pattern)
	}
	tokens := token.FindAllString(pattern, -1)
	for _, t := range tokens {
		if !slices.Contains(userTokens, t) {
			return suggest.Unknown("token", t, userTokens)
		}
	}
	if !slices.ContainsFunc(tokens, func(t string) bool { return slices.Contains(namingTokens, t) }) {
		return fmt.Errorf("%q would give many articles one address; add one of %s", pattern, strings.Join(namingTokens, ", "))
	}
	return nil
}

// Route returns the page's address from the site's URL. What the page says of
// itself comes first, then the user's pattern, then the generator's.
func (p *Page) Route(pattern string) (string, error) {
	if route := p.dialect.ownRoute(p); route != "" {
		return route, nil
	}
	if pattern == "" {
		return p.dialect.route(p)
	}
	if p.Generator == Docusaurus && p.Slug != "" && strings.Contains(pattern, ":year") {
		// There a slug takes the place of the date as well as the name.
		pattern = pattern[:strings.IndexByte(pattern, ':')] + ":slug" + pattern[len(strings.TrimRight(pattern, "/")):]
	}
	fixed, _, _ := strings.Cut(pattern, ":")
	return expand(pattern, token, func(t string) (string, error) {
		value, err := p.tokenValue(t)
		if (t == ":path" || t == ":slug") && strings.Contains(pattern, fixed+t) {
			// /blog/:path means the same as /:path for a file in blog/.
			value = strings.TrimPrefix(strings.TrimPrefix(value, "/"), path.Base(fixed)+"/")
		}
		return value, err
	})
}

func (p *Page) tokenValue(t string) (string, error) {
	slugify := p.dialect.slugify
	switch t {
	case ":slug":
		return cmp.Or(p.slugKey(), slugify(p.name)), nil
	case ":name":
		return slugify(p.name), nil
	case ":path":
		return eachPart(p.folder()+p.fullName, slugify), nil
	case ":section":
		return slugify(p.section()), nil
	case ":categories":
		return eachPart(strings.ToLower(strings.Join(p.Categories, "/")), slugify), nil
	case ":title":
		switch p.Generator {
		case Jekyll:
			return slugify(cmp.Or(p.Slug, p.name)), nil
		case Hugo:
			return slugify(p.Title), nil
		}
		return hyphenate(unaccent(p.Title)), nil
	}
	return formatDate(p.Dated, dateLayouts[t])
}

// slugKey returns the slug key as it appears in an address.
func (p *Page) slugKey() string {
	if g := p.Generator; g == Hugo || g == Zola || g == Jekyll {
		return eachPart(p.Slug, p.dialect.slugify)
	}
	return strings.Trim(p.Slug, "/")
}

// LikelyPattern is an example for a message. It is never used for an address.
func (p *Page) LikelyPattern() string {
	if section := strings.TrimPrefix(p.section(), "_"); section != "" {
		return "/" + section + "/:slug/"
	}
	return "/blog/:slug/"
}

// expand replaces each token in pattern with its value.
func expand(pattern string, tokens *regexp.Regexp, value func(token string) (string, error)) (route string, err error) {
	route = tokens.ReplaceAllStringFunc(pattern, func(t string) string {
		text, fault := value(t)
		err = cmp.Or(err, fault)
		return text
	})
	if err != nil {
		return "", err
	}
	return route, nil
}

func formatDate(date time.Time, layout string) (string, error) {
	if date.IsZero() {
		return "", errUndated
	}
	return date.Format(layout), nil
}

// Join returns the address of a route, which may be escaped already.
func Join(siteURL, route string) string {
	if route = "/" + unescape(route); strings.HasSuffix(route, "/index.html") {
		route = strings.TrimSuffix(route, "index.html")
	}
	clean := path.Clean(route)
	if strings.HasSuffix(route, "/") && clean != "/" {
		clean += "/"
	}
	return siteURL + (&url.URL{Path: clean}).EscapedPath()
}

// unescape undoes a path's escapes, if they are well formed.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// eachPart applies slugify to each part of a path.
func eachPart(route string, slugify func(string) string) string {
	return strings.Join(each(strings.Split(route, "/"), slugify), "/")
}

// hyphenate joins the words of text with hyphens, in lower case.
func hyphenate(text string) string { return strings.ToLower(joinWords(text, "")) }

// joinWords puts a hyphen for each run of anything but letters, digits and keep.
func joinWords(text, keep string) string { return strings.Join(words(text, keep), "-") }

// only drops everything but letters, digits and keep.
func only(text, keep string) string { return strings.Join(words(text, keep), "") }

func words(text, keep string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) && !strings.ContainsRune(keep, r)
	})
}

func without(text string, drop func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(text, drop), "")
}

// unaccent turns é into e.
func unaccent(text string) string {
	return norm.NFC.String(without(norm.NFD.String(text), func(r rune) bool { return r >= 0x300 && r <= 0x36f }))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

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

var pageEndings = []string{"", ".md", ".mdx", ".markdown", "/index.md", "/index.mdx", "/_index.md"}

// FindPage returns the Markdown file that ref names by its path or its name, or "".
func (r Referrer) FindPage(ref string) string {
	refs := spellings(ref)
	if h, isHugo := r.dialect.(*hugo); isHugo && len(refs) > 0 {
		// Hugo looks in the page's own language first: from tea.fr.md, "milk" is milk.fr.md.
		name := strings.TrimRight(strings.TrimSuffix(refs[len(refs)-1], ".md"), "/")
		refs = append(fileNames([]string{name, name + "/index", name + "/_index"}, "."+h.language(r.Place)), refs...)
	}
	for _, ref := range refs {
		for _, file := range fileNames(r.meanings(ref), pageEndings...) {
			if file = path.Clean(file); listing.IsMarkdown(file) && r.repo.IsFile(file) {
				return file
			}
		}
		if file := r.findByName(ref); listing.IsMarkdown(file) {
			return file
		}
	}
	return ""
}

// meanings returns the paths that ref may stand for, the likeliest first.
func (r Referrer) meanings(ref string) []string {
	source := path.Join(r.Root, "src")
	switch alias, rest, _ := strings.Cut(ref, "/"); {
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

// assetURL returns the address of the site's copy of a file, if it has one.
func (r Referrer) assetURL(file *Place, ref string, pageURL func(file string) string) string {
	if r.SiteURL == "" {
		return ""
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
	case g == Jekyll && !strings.Contains("/"+file.rest, "/_"):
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
