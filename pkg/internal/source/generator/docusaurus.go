package generator

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// docusaurus looks in the configuration's code only for the few literals that
// would make the default address wrong.
type docusaurus struct {
	coded
	blogRoute, docsRoute, ending string
}

var (
	docusaurusBase  = regexp.MustCompile(`\bbaseUrl\s*:\s*["']([^"']+)["']`)
	docusaurusRoute = regexp.MustCompile(`\brouteBasePath\s*:\s*["']([^"']*)["']`)
	docusaurusSlash = regexp.MustCompile(`\btrailingSlash\s*:\s*true`)
	docusaurusName  = regexp.MustCompile(`^(.*)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)$`)
	// A number orders the docs, unless it begins a date or a version.
	docusaurusOrder = regexp.MustCompile(`^\d+\s*[-_.]+\s*([^-_.\s\d].*)$`)
)

func newDocusaurus(p *Project) dialect {
	d, script := &docusaurus{}, p.script()
	p.base = literal(script, docusaurusBase)
	if docusaurusSlash.MatchString(script) {
		d.ending = "/"
	}
	d.blogRoute, d.docsRoute = pluginRoute(script, "blog"), pluginRoute(script, "docs")
	if p.repo.IsFile(path.Join(p.Root, "versions.json")) { // Which version docs/ is, is up to code.
		d.docsRoute = ""
	}
	return d
}

// pluginRoute returns the path under which the blog or the docs are served, or
// "" if the configuration moves them other than by a literal.
func pluginRoute(script, plugin string) string {
	options := ""
	if at := regexp.MustCompile(`\b` + plugin + `\s*:\s*\{`).FindStringIndex(script); at != nil {
		options = untilClosed(script[at[1]:])
	}
	if route := docusaurusRoute.FindStringSubmatch(options); route != nil {
		return "/" + route[1] + "/"
	}
	if strings.Contains(options, "routeBasePath") || strings.Contains(script, "plugin-content-"+plugin) && strings.Contains(script, "routeBasePath") {
		return ""
	}
	return "/" + plugin + "/"
}

// untilClosed returns the code up to the brace that closes one already opened.
func untilClosed(code string) string {
	depth := 1
	for i, c := range code {
		switch c {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return code[:i]
			}
		}
	}
	return code
}

func (*docusaurus) adjust(p *Page) {
	if !p.nameDate.IsZero() {
		p.Dated = p.nameDate // The address has the name's date, whatever the date key says.
	}
}

func (d *docusaurus) route(p *Page) (string, error) {
	if file, inDocs := strings.CutPrefix(p.rest, "docs/"); inDocs && d.docsRoute != "" {
		return d.docsRoute + docRoute(p, file) + d.ending, nil
	}
	name, inBlog := strings.CutPrefix(p.folder()+p.fullName, "blog/")
	if !inBlog || d.blogRoute == "" {
		return "", ErrNoPattern
	}
	if parts := docusaurusName.FindStringSubmatch(name); parts != nil {
		name = path.Join(parts[2], parts[3], parts[4], parts[1]+parts[5])
	}
	return d.blogRoute + cmp.Or(p.Slug, name) + d.ending, nil
}

// docRoute returns the address, among the docs, of a file in their folder.
func docRoute(p *Page, file string) string {
	unnumbered := func(name string) string { return docusaurusOrder.ReplaceAllString(name, "$1") }
	folder, name := eachPart(path.Dir(file), unnumbered), listing.Stem(file)
	switch {
	case strings.HasPrefix(p.Slug, "/"):
		return p.Slug
	case p.Slug != "":
		return path.Join(folder, p.Slug)
	case strings.EqualFold(name, "index"), strings.EqualFold(name, "readme"), strings.EqualFold(name, path.Base(path.Dir(file))):
		return folder + "/"
	}
	return path.Join(folder, cmp.Or(p.text("id"), unnumbered(name)))
}
