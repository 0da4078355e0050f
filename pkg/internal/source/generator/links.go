package generator

import (
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A Referrer is a page whose links and images are being looked up.
type Referrer struct {
	Project *Project
	// Path is the page's file. SiteURL and URL are empty if they are not known.
	Path, SiteURL, URL string
}

// Translations puts before refs the files that Hugo takes them for in r's
// language: from tea.fr.md, "milk" is milk.fr.md.
func (r Referrer) Translations(refs []string) []string {
	h, isHugo := r.Project.dialect.(*hugo)
	if !isHugo || len(refs) == 0 {
		return refs
	}
	name := strings.TrimRight(strings.TrimSuffix(refs[len(refs)-1], ".md"), "/")
	language := "." + h.language(r.Project.newPage(r.Path, time.UTC))
	return append([]string{name + language, name + "/index" + language, name + "/_index" + language}, refs...)
}

// Places returns the paths that ref may stand for, the likeliest first.
func (r Referrer) Places(ref string) []string {
	p := r.Project
	content, _ := p.contentOf(r.Path)
	source := path.Join(p.Root, "src")
	bases := []string{path.Dir(r.Path), content, p.Root}
	switch alias, rest, _ := strings.Cut(ref, "/"); {
	case alias == "":
		bases = []string{content, p.Root, "."}
	case alias == "@site":
		bases, ref = []string{p.Root}, rest
	case alias == "@" || alias == "~":
		bases, ref = []string{source, content, p.Root}, rest
	case alias[0] == '@' || alias[0] == '~':
		bases, ref = []string{source, p.Root}, ref[1:]
	case alias[0] == '.' && p.Name != Obsidian:
		bases = bases[:1]
	}
	for i, base := range bases {
		bases[i] = path.Join(base, ref)
	}
	return bases
}

// FindByName finds a file anywhere in the site by the end of its path, for the
// generators that do so.
func (r Referrer) FindByName(ref string) string {
	p := r.Project
	if p.Name != Obsidian && (strings.HasPrefix(ref, ".") || strings.HasPrefix(ref, "/")) {
		return ""
	}
	return p.repo.Nearest(p.Root, r.Path, ref)
}

// Builds reports whether the site may make a page of file, which is no article,
// and what the file has to show for that.
func (p *Project) Builds(file string) (needs Evidence, ok bool) {
	if _, served := p.contentOf(file); !served && !listing.Inside(p.Root, file) || p.isPartial(file) || strings.EqualFold(listing.Stem(file), "readme") {
		return Never, false
	}
	if vault, ok := p.dialect.(*obsidian); ok {
		return vault.needs(file), true
	}
	return NoEvidence, true
}

// IsBeside reports whether file is an ordinary page of the same section as the referrer.
func (r Referrer) IsBeside(file string) bool {
	content, _ := r.Project.contentOf(file)
	return !r.Project.isIndex(file) && listing.Inside(content, r.Path) && listing.SharedFolders(file, r.Path) > listing.SharedFolders(content+"/", file)
}

// WithoutBase takes the site's base path from the start of a root reference.
func (r Referrer) WithoutBase(ref string) string {
	if u, err := url.Parse(r.SiteURL); err == nil && strings.HasPrefix(ref, u.Path+"/") {
		return ref[len(u.Path):]
	}
	return ref
}
