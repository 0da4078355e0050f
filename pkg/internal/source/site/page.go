package site

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

// A page is a Markdown file while it is being read.
type page struct {
	article.File
	project *project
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

func (p *project) newPage(file string, location *time.Location) *page {
	pg := &page{project: p, path: file}
	content, served := p.contentOf(file)
	pg.rest, _ = relative(content, file)
	pg.served, pg.dirs = served, folders(pg.rest)
	pg.fullName, pg.suffix = p.splitLanguage(stem(file))
	if name, isBundle := p.bundleName(file); isBundle && len(pg.dirs) > 0 {
		pg.fullName, pg.dirs = name, pg.dirs[:len(pg.dirs)-1]
	}
	if p.generator == Next {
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

func (p *project) splitLanguage(stem string) (name, language string) {
	if suffix := path.Ext(stem); suffix != "" && p.languages[strings.ToLower(suffix[1:])] {
		return strings.TrimSuffix(stem, suffix), suffix[1:]
	}
	return stem, ""
}

// bundleName returns the name of file's folder, if file stands for that folder.
func (p *project) bundleName(file string) (name string, ok bool) {
	name, _ = p.splitLanguage(stem(file))
	ok = name == "index" || name == "_index" || name == "page" && p.generator == Next || name == "README"
	return path.Base(path.Dir(file)), ok
}

// pageName returns the name of the file, or of its bundle.
func (p *project) pageName(file string) string {
	if name, ok := p.bundleName(file); ok {
		return name
	}
	return stem(file)
}

// isHome reports whether the page is the index of the content folder itself.
func (p *page) isHome() bool {
	return !strings.Contains(p.rest, "/") && strings.TrimPrefix(p.fullName, "_") == "index"
}

func (p *page) isSection() bool { return strings.HasPrefix(path.Base(p.path), "_index.") }

func (p *page) section() string {
	if len(p.dirs) == 0 {
		return ""
	}
	return p.dirs[0]
}

// folder returns dirs as a path that is empty or ends in a slash.
func (p *page) folder() string {
	return strings.TrimPrefix(strings.Join(p.dirs, "/")+"/", "/")
}

// text returns a top-level value of the front matter.
func (p *page) text(key string) string { return p.Front.Get(key).String() }

// sections returns the front matter of each _index.md above the page, the
// outermost first, and why one of them cannot be read.
func (p *page) sections() (fronts []*tree.Node, err error) {
	for _, dir := range p.ancestors() {
		section := p.project.repo.config(path.Join(dir, "_index.md"))
		fronts, err = append(fronts, section.data), cmp.Or(err, section.err)
	}
	return fronts, err
}

// ancestors returns the folders from the content folder down to the page's own.
func (p *page) ancestors() []string {
	dir, _ := p.project.contentOf(p.path)
	dirs := []string{dir}
	for _, name := range folders(p.rest) {
		dir = path.Join(dir, name)
		dirs = append(dirs, dir)
	}
	return dirs
}
