package generator

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A Page is a Markdown file while it is being read.
type Page struct {
	article.File
	// Aliases are other names by which a wiki link finds the page.
	Aliases []string
	// MediaBase is what the theme puts before the path of an image or a video.
	MediaBase string
	// Fault is why a file of the site's that bears on the page cannot be read.
	Fault error

	project *Project
	// path is from the repository's root, and rest from the content folder.
	path, rest string
	// served says that the file is in one of the generator's content folders.
	served bool
	// dirs are the folders from the content folder to the file or its bundle.
	dirs []string
	// fullName is the file's or bundle's name, and name is that less its date.
	fullName, name string
	// suffix is the language code in a name such as tea.fr.md.
	suffix   string
	nameDate time.Time
}

var (
	datePrefix = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)(?:T\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d))?(?:\s*(?:---|[-_ ])\s*(.+))?$`)
	datedPath  = regexp.MustCompile(`(?:^|/)(\d{4}[-/]\d\d[-/]\d\d)(?:[-_/]|$)`)
)

// Read parses one of the project's files, and applies the generator's rules as
// of now. The context's Location gives way to the site's own.
func (p *Project) Read(file string, text []byte, c article.Context, now time.Time) *Page {
	c.Location = cmp.Or(p.location, c.Location, time.UTC)
	pg := p.newPage(file, c.Location)
	inherited, fault := p.dialect.inherited(pg)
	c.NameDate, c.Inherited, pg.Fault = pg.nameDate, inherited, cmp.Or(p.fault, fault)
	if pg.File = article.Parse(text, c); pg.Front == nil {
		return pg
	}
	pg.complete(c.Location)
	if p.Name == Hugo {
		pg.expire(now, c.Location)
	}
	return pg
}

func (p *Project) newPage(file string, location *time.Location) *Page {
	pg := &Page{project: p, path: file}
	content, served := p.contentOf(file)
	pg.rest, _ = listing.Relative(content, file)
	pg.served, pg.dirs = served, listing.Folders(pg.rest)
	pg.fullName, pg.suffix = p.splitLanguage(listing.Stem(file))
	if name, isBundle := p.bundleName(file); isBundle && len(pg.dirs) > 0 {
		pg.fullName, pg.dirs = name, pg.dirs[:len(pg.dirs)-1]
	}
	if p.Name == Next {
		pg.dirs = slices.DeleteFunc(pg.dirs, func(dir string) bool { return strings.HasPrefix(dir, "(") }) // Route groups.
	}
	pg.name = pg.fullName
	if match := datePrefix.FindStringSubmatch(pg.fullName); match != nil {
		pg.nameDate, _ = article.ParseDate(match[1], location)
		if match[2] != "" {
			pg.name = match[2]
		}
	} else {
		pg.nameDate = dateIn(pg.rest, location)
	}
	return pg
}

// dateIn returns the date in a path such as 2024/03/09/tea, or else zero.
func dateIn(route string, location *time.Location) (date time.Time) {
	if match := datedPath.FindStringSubmatch(route); match != nil {
		date, _ = article.ParseDate(match[1], location)
	}
	return date
}

func (p *Project) splitLanguage(stem string) (name, language string) {
	if suffix := path.Ext(stem); suffix != "" && p.languages[strings.ToLower(suffix[1:])] {
		return strings.TrimSuffix(stem, suffix), suffix[1:]
	}
	return stem, ""
}

// bundleName returns the name of file's folder, if file stands for that folder.
func (p *Project) bundleName(file string) (name string, ok bool) {
	name, _ = p.splitLanguage(listing.Stem(file))
	ok = name == "index" || name == "_index" || name == "page" && p.Name == Next || name == "README"
	return path.Base(path.Dir(file)), ok
}

// pageName returns the name of the file, or of its bundle.
func (p *Project) pageName(file string) string {
	if name, ok := p.bundleName(file); ok {
		return name
	}
	return listing.Stem(file)
}

// isHome reports whether the page is the index of the content folder itself.
func (p *Page) isHome() bool {
	return !strings.Contains(p.rest, "/") && strings.TrimPrefix(p.fullName, "_") == "index"
}

func (p *Page) isSection() bool { return strings.HasPrefix(path.Base(p.path), "_index.") }

func (p *Page) section() string {
	if len(p.dirs) == 0 {
		return ""
	}
	return p.dirs[0]
}

// folder returns dirs as a path that is empty or ends in a slash.
func (p *Page) folder() string {
	return strings.TrimPrefix(strings.Join(p.dirs, "/")+"/", "/")
}

// text returns a top-level value of the front matter.
func (p *Page) text(key string) string { return p.Front.Get(key).String() }

// sections returns the front matter of each _index.md above the page, the
// outermost first, and why one of them cannot be read.
func (p *Page) sections() (fronts []*tree.Node, err error) {
	for _, dir := range p.ancestors() {
		section := p.project.repo.Config(path.Join(dir, "_index.md"))
		fronts, err = append(fronts, section.Data), cmp.Or(err, section.Err)
	}
	return fronts, err
}

// ancestors returns the folders from the content folder down to the page's own.
func (p *Page) ancestors() []string {
	dir, _ := p.project.contentOf(p.path)
	dirs := []string{dir}
	for _, name := range listing.Folders(p.rest) {
		dir = path.Join(dir, name)
		dirs = append(dirs, dir)
	}
	return dirs
}

// complete adds what the page's place and its generator say about it.
func (p *Page) complete(location *time.Location) {
	p.project.dialect.adjust(p)
	p.Title = cmp.Or(p.Title, p.Heading)
	p.Language = cmp.Or(p.Language, p.suffix)
	if p.Dated.IsZero() {
		p.Dated = dateIn(p.project.dialect.ownRoute(p), location)
	}
	if p.Date.IsZero() {
		p.Date = p.Dated
	}
	if i := slices.IndexFunc(listing.Folders(p.rest), isDraftsFolder); i >= 0 {
		p.MarkDraft("it is in " + listing.Folders(p.rest)[i])
	}
	if native := p.project.Native; native != nil {
		p.HintSlug(native)
	}
	p.Hints = append(p.Hints, p.project.repo.listed[p.path]...)
}

func isDraftsFolder(name string) bool {
	name = strings.TrimPrefix(strings.ToLower(name), "_")
	return name == "drafts" || name == "draft"
}

// Shows reports whether the page has the evidence.
func (p *Page) Shows(needs Evidence) bool {
	if needs == NoEvidence {
		return true
	}
	marked := p.Front.Get("omni_publish") != nil || len(p.PublishedURLs) > 0 || p.Front.Get("publish").True()
	if !p.project.HasSite() {
		_, hasSwitch := p.Front.Get("published").Bool()
		marked = marked || p.Recognize() != nil || p.text("title") != "" && (hasSwitch || len(p.Hints) > 0)
	}
	dated := !p.Date.IsZero() || p.DateKey != ""
	return marked || needs == DateAndTitle && dated && len(p.Front.Children) > 0
}
