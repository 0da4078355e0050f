package generator

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// docusaurus looks in the configuration's code only for the few literals that
// would make the default address wrong.
type docusaurus struct {
	coded
	blogRoute, docsRoute, ending string
	defaultLocale                string
}

const translatedBlog = "docusaurus-plugin-content-blog"

var (
	docusaurusBase   = regexp.MustCompile(`\bbaseUrl\s*:\s*["']([^"']+)["']`)
	docusaurusRoute  = regexp.MustCompile(`\brouteBasePath\s*:\s*["']([^"']*)["']`)
	docusaurusSlash  = regexp.MustCompile(`\btrailingSlash\s*:\s*true`)
	docusaurusLocale = regexp.MustCompile(`\bdefaultLocale\s*:\s*["']([\w-]+)["']`)
	translatedPost   = regexp.MustCompile(`^i18n/([^/]+)/` + translatedBlog + `/(.*)`)
	docusaurusName   = regexp.MustCompile(`^(.*)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)$`)
	// A number orders the docs, unless it begins a date or a version.
	docusaurusOrder = regexp.MustCompile(`^\d+\s*[-_.]+\s*([^-_.\s\d].*)$`)
)

func newDocusaurus(p *Project) dialect {
	d, script := &docusaurus{}, p.script()
	p.base = literal(script, docusaurusBase)
	d.defaultLocale = cmp.Or(literal(script, docusaurusLocale), "en")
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
	prefix := ""
	if parts := translatedPost.FindStringSubmatch(name); !inBlog && parts != nil {
		if name, inBlog = parts[2], true; parts[1] != d.defaultLocale {
			prefix = "/" + parts[1]
		}
	}
	if !inBlog || d.blogRoute == "" {
		return "", ErrNoPattern
	}
	if parts := docusaurusName.FindStringSubmatch(name); parts != nil {
		name = path.Join(parts[2], parts[3], parts[4], parts[1]+parts[5])
	}
	return prefix + d.blogRoute + cmp.Or(p.Slug, name) + d.ending, nil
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

type eleventy struct {
	coded
	// scripted says that code may set any page's address.
	scripted bool
	// ignored are the globs of .eleventyignore files, from the repository's root.
	ignored []string
}

var (
	eleventyInput  = regexp.MustCompile(`(?:\binput["']?\s*:\s*["']|setInputDirectory\(\s*["']|--input[= ]\\?["']?)([\w./-]+)`)
	eleventyPrefix = regexp.MustCompile(`\bpathPrefix\s*:\s*["']([^"']+)["']`)
	// A plugin for headings has an option of this name too.
	eleventyPermalink = regexp.MustCompile(`addGlobalData\(\s*["'](permalink|eleventyComputed)`)
)

func newEleventy(p *Project) dialect {
	script := p.script() + p.repo.Config(path.Join(p.Root, "package.json")).Text
	e := &eleventy{scripted: eleventyPermalink.MatchString(script)}
	if input := eleventyInput.FindStringSubmatch(script); input != nil {
		p.content = p.paths(input[1])
	} else if script != "" && !strings.Contains(script, "input") {
		p.content = []string{p.Root}
	}
	p.base = literal(script, eleventyPrefix)
	for _, dir := range append([]string{p.Root}, p.content...) {
		global := p.repo.Config(p.repo.First(path.Join(dir, "_data"), scripts("eleventyComputed")...)).Text
		e.scripted = e.scripted || strings.Contains(global, "permalink") || p.repo.First(path.Join(dir, "_data"), scripts("permalink")...) != ""
		for line := range strings.Lines(p.config(path.Join(dir, ".eleventyignore")).Text) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				e.ignored = append(e.ignored, path.Join(dir, line))
			}
		}
	}
	return e
}

func eleventyDataFiles(p *Place) []string {
	stems := each(p.ancestors(), func(dir string) string { return path.Join(dir, path.Base(dir)) })
	return fileNames(append(stems, strings.TrimSuffix(p.path, path.Ext(p.path))), eleventyDataSuffixes...)
}

var eleventyDataSuffixes = append([]string{".json", ".yaml", ".yml", ".11tydata.json", ".11tydata.yaml"}, scripts(".11tydata")...)

func (*eleventy) defaults(p *Page) []*tree.Node {
	return each(p.data, func(file *listing.Config) *tree.Node { return file.Data })
}

func (e *eleventy) adjust(p *Page) {
	permalink, _ := e.permalink(p)
	p.draftIf(permalink.False(), "permalink: false")
	p.draftIf(p.Front.Get("eleventyExcludeFromCollections").True(), "eleventyExcludeFromCollections: true")
	p.draftIf(listing.Within(p.path, e.ignored...), ".eleventyignore leaves it out")
	// These tags only put a page in the blog's collection.
	isCollection := func(tag string) bool { return tag == "post" || tag == "posts" }
	p.Tags, p.Written.Tags = slices.DeleteFunc(p.Tags, isCollection), slices.DeleteFunc(p.Written.Tags, isCollection)
	// Eleventy takes the date off first, and then names an index after its folder.
	if p.name == "index" && len(p.folders) > 0 {
		p.name = undated(p.folders[len(p.folders)-1])
	}
}

// permalink returns the template for p's address, if any, unless code sets it.
func (e *eleventy) permalink(p *Page) (template *tree.Node, known bool) {
	known = !e.scripted
	for _, file := range p.data {
		if value := cmp.Or(file.Data.Get("eleventyComputed", "permalink"), file.Data.Get("permalink")); value != nil {
			template, known = value, true
		} else if file.Data == nil && strings.Contains(file.Text, "permalink") {
			template, known = nil, false
		}
	}
	if own := p.Front.Get("permalink"); !own.Empty() {
		return own, true
	}
	return template, known
}

func (e *eleventy) ownRoute(p *Page) string {
	route, _ := e.render(p, p.text("permalink"))
	return route
}

func (e *eleventy) route(p *Page) (string, error) {
	template, known := e.permalink(p)
	switch {
	case !known || template != nil && template.String() == "":
		return "", ErrNoPattern
	case template != nil:
		return e.render(p, template.String())
	case p.isHome() || p.fullName == path.Base(p.folder()):
		return p.folder(), nil
	}
	return p.folder() + p.fullName + "/", nil
}

var (
	templateTag = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}`)
	liquidDate  = regexp.MustCompile(`^date:\s*["']((?:%[Ymd]|[/-])+)["']$`)
	strftime    = strings.NewReplacer("%Y", "2006", "%m", "01", "%d", "02")
	// A title of these characters has the same slug in every version of Eleventy.
	simpleTitle = regexp.MustCompile(`^[\p{Latin}\d ,?-]*$`)
)

// render evaluates the few template expressions that permalinks usually hold.
func (*eleventy) render(p *Page, template string) (string, error) {
	return expand(template, templateTag, func(tag string) (string, error) {
		variable, filter, _ := strings.Cut(strings.Trim(tag, "{}- "), "|")
		variable, filter = strings.TrimSpace(variable), strings.TrimSpace(filter)
		if date := liquidDate.FindStringSubmatch(filter); date != nil && (variable == "page.date" || variable == "date") {
			return formatDate(p.Dated.UTC(), strftime.Replace(date[1]))
		}
		value := cmp.Or(map[string]string{"page.fileSlug": p.name, "page.filePathStem": filePathStem(p)}[variable], p.text(variable))
		switch {
		case value == "":
		case filter == "":
			return value, nil
		case filter == "slugify":
			return eleventySlug(value)
		case filter == "slug" && simpleTitle.MatchString(value):
			return hyphenate(unaccent(value)), nil
		}
		return "", ErrNoPattern
	})
}

func filePathStem(p *Page) string {
	return path.Join("/", path.Dir(p.rest), undated(p.stem))
}

// undated returns a name less the date that begins it.
func undated(name string) string {
	if match := datePrefix.FindStringSubmatch(name); match != nil {
		return cmp.Or(match[2], name)
	}
	return name
}

var eleventyWords = strings.NewReplacer("&", " and ", "'s ", "s ", "'t ", "t ", "’s ", "s ", "’t ", "t ", "ä", "ae", "ö", "oe", "ü", "ue", "Ä", "Ae", "Ö", "Oe", "Ü", "Ue", "ß", "ss")

func eleventySlug(text string) (string, error) {
	if slug := hyphenate(unaccent(eleventyWords.Replace(text + " "))); isASCII(slug) {
		return slug, nil
	}
	return "", ErrNoPattern
}

// obsidian is a vault, which Quartz may build into a site.
type obsidian struct {
	coded
	quartz bool
	// explicit says that Quartz builds only the notes with "publish: true".
	explicit bool
	ignored  []string
}

var quartzIgnored = regexp.MustCompile(`ignorePatterns\s*:\s*\[([^]]*)\]`)

func newObsidian(p *Project) dialect {
	script := p.script()
	isVault := p.repo.IsDir(path.Join(p.Root, ".obsidian"))
	o := &obsidian{ignored: []string{"private", "templates"}, explicit: strings.Contains(script, "ExplicitPublish")}
	if o.quartz = script != "" || !isVault && p.repo.IsDir(p.content[0]); !o.quartz {
		p.content = []string{p.Root}
	}
	if list := quartzIgnored.FindStringSubmatch(script); list != nil {
		o.ignored = each(strings.Split(list[1], ","), func(glob string) string { return strings.Trim(glob, "\"'` \t\r\n") })
	}
	return o
}

// needs keeps the notes of a vault private, unless Quartz shows them already.
func (o *obsidian) needs(p *Place) Evidence {
	switch {
	case !p.served:
		return Never
	case o.quartz:
		return NoEvidence
	}
	return Mark
}

func (o *obsidian) adjust(p *Page) {
	p.Entitle(cmp.Or(p.Heading, p.name))
	p.Aliases = texts(p.Front.Get("aliases"))
	p.draftIf(o.explicit && !p.Front.Get("publish").True(), `Quartz builds only the notes with "publish: true"`)
	p.draftIf(listing.Within(p.rest, o.ignored...), "it is in a folder that is kept private")
}

func (o *obsidian) route(p *Page) (string, error) {
	if !o.quartz || !p.served {
		return "", ErrNoPattern
	}
	route := eachPart(strings.TrimSuffix(p.rest, path.Ext(p.rest)), o.slugify)
	if path.Base(route) == "index" {
		return strings.TrimSuffix(route, "index"), nil
	}
	return route, nil
}

var quartzSlug = strings.NewReplacer(" ", "-", "&", "-and-", "%", "-percent", "?", "", "#", "")

func (*obsidian) slugify(name string) string { return quartzSlug.Replace(name) }
