package site

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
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
	if file == "" || s.ByPath(file) != nil || from.SiteURL == "" || from.Generator == Obsidian {
		return false
	}
	target := s.page(from, file)
	return target != nil && !target.Draft && target.URL == ""
}

// isAnnouncement tells an announcement's address from that of a copy of the article.
func (s *Site) isAnnouncement(address string) bool {
	u, _ := url.Parse(address)
	return slices.ContainsFunc(s.platforms, func(p *platform.Profile) bool {
		return p.Announces() && p.Announcements.PostPath != "" && strings.HasPrefix(u.Path, p.Announcements.PostPath)
	})
}

var pageEndings = []string{"", ".md", ".mdx", ".markdown", "/index.md", "/index.mdx", "/_index.md"}

func (s *Site) findPage(from *Entry, ref string) string {
	for _, ref := range from.translations(spellings(ref)) {
		for _, place := range from.places(ref) {
			for _, ending := range pageEndings {
				if file := path.Clean(place + ending); isMarkdown(file) && s.repo.isFile(file) {
					return file
				}
			}
		}
		if file := s.findByName(from, ref); isMarkdown(file) {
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

// translations puts before refs the files that Hugo takes them for in e's
// language: from tea.fr.md, "milk" is milk.fr.md.
func (e *Entry) translations(refs []string) []string {
	h, isHugo := e.project.dialect.(*hugo)
	if !isHugo || len(refs) == 0 {
		return refs
	}
	name := strings.TrimRight(strings.TrimSuffix(refs[len(refs)-1], ".md"), "/")
	language := "." + h.language(e.project.newPage(e.Path, time.UTC))
	return append([]string{name + language, name + "/index" + language, name + "/_index" + language}, refs...)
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

// places returns the paths that ref may stand for, the likeliest first.
func (e *Entry) places(ref string) []string {
	p := e.project
	content, _ := p.contentOf(e.Path)
	source := path.Join(p.root, "src")
	bases := []string{path.Dir(e.Path), content, p.root}
	switch alias, rest, _ := strings.Cut(ref, "/"); {
	case alias == "":
		bases = []string{content, p.root, "."}
	case alias == "@site":
		bases, ref = []string{p.root}, rest
	case alias == "@" || alias == "~":
		bases, ref = []string{source, content, p.root}, rest
	case alias[0] == '@' || alias[0] == '~':
		bases, ref = []string{source, p.root}, ref[1:]
	case alias[0] == '.' && p.generator != Obsidian:
		bases = bases[:1]
	}
	for i, base := range bases {
		bases[i] = path.Join(base, ref)
	}
	return bases
}

// findByName finds a file anywhere in the site by the end of its path, for the
// generators that do so. Of several, it takes the nearest to from.
func (s *Site) findByName(from *Entry, ref string) string {
	p := from.project
	if p.generator != Obsidian && (strings.HasPrefix(ref, ".") || strings.HasPrefix(ref, "/")) {
		return ""
	}
	want := nameKey("/" + strings.Trim(ref, "./"))
	best, bestShared := "", -1
	for _, file := range s.repo.filesNamed(path.Base(want)) {
		if !inside(p.root, file) || isHidden(file) || !strings.HasSuffix(nameKey("/"+file), want) {
			continue
		}
		if shared := sharedFolders(file, from.Path); shared > bestShared {
			best, bestShared = file, shared
		}
	}
	return best
}

// nameKey is the form in which paths are compared: a page's has no extension,
// and a bundle's is its folder's.
func nameKey(file string) string {
	file = strings.ReplaceAll(strings.ToLower(norm.NFC.String(file)), " ", "-")
	if isMarkdown(file) {
		file = strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/index")
	}
	return file
}

// filesNamed returns the files whose nameKey ends in name, sorted.
func (r *repository) filesNamed(name string) []string {
	r.namedOnce.Do(func() {
		r.named = map[string][]string{}
		for _, file := range slices.Sorted(maps.Keys(r.types)) {
			if key := path.Base(nameKey(file)); r.isFile(file) {
				r.named[key] = append(r.named[key], file)
			}
		}
	})
	return r.named[name]
}

func sharedFolders(a, b string) int {
	as, bs := folders(a), folders(b)
	n := 0
	for n < len(as) && n < len(bs) && as[n] == bs[n] {
		n++
	}
	return n
}

// page returns the entry of an article, or reads another page of from's site.
func (s *Site) page(from *Entry, file string) *Entry {
	if e := s.ByPath(file); e != nil {
		return e
	}
	p := from.project
	if _, served := p.contentOf(file); !served && !inside(p.root, file) || p.isPartial(file) || strings.EqualFold(stem(file), "readme") {
		return nil
	}
	c := candidate{path: file, project: p, source: from.source}
	if p.generator == Obsidian {
		c.needs = p.dialect.(*obsidian).needs(file)
	}
	// The user's pattern is for articles, and says nothing of other pages.
	type key struct {
		candidate
		beside bool
	}
	k := key{c, !p.isIndex(file) && p.sameSection(file, from.Path)}
	if cached, ok := s.pages.Load(k); ok {
		return cached.(*Entry)
	}
	if !k.beside {
		own := *c.source
		own.Permalink, c.source = "", &own
	}
	e := s.read(c, new(readBuffer))
	s.pages.Store(k, e)
	return e
}

func (p *project) sameSection(a, b string) bool {
	content, _ := p.contentOf(a)
	return inside(content, b) && sharedFolders(a, b) > sharedFolders(content+"/", a)
}
