package generator

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

// A Page is a Markdown file while it is being read.
type Page struct {
	*Place
	article.File
	// Aliases are other names by which a wiki link finds the page.
	Aliases []string
	// MediaBase is what the theme puts before the path of an image or a video.
	MediaBase string
	// Fault is why a file of the site's that bears on the page cannot be read.
	Fault error
	// Turns are the times past which the same file is read otherwise.
	Turns []time.Time

	// data are those of the generator's dataFiles that exist.
	data []*listing.Config
	// name is fullName less its date.
	name     string
	nameDate time.Time
	// zone is that of a date that names none.
	zone *time.Location
}

var (
	datePrefix = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)(?:T\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d))?(?:\s*(?:---|[-_ ])\s*(.+))?$`)
	datedPath  = regexp.MustCompile(`(?:^|/)(\d{4}[-/]\d\d[-/]\d\d)(?:[-_/]|$)`)
)

// Read parses the file, and applies the generator's rules as of now. The
// context's Location gives way to the site's own.
func (p *Place) Read(text []byte, c article.Context, now time.Time) *Page {
	c.Location = cmp.Or(p.location, c.Location, time.UTC)
	page := &Page{Place: p, Fault: p.fault, name: p.fullName}
	if match := datePrefix.FindStringSubmatch(p.fullName); match != nil {
		page.name = cmp.Or(match[2], p.fullName)
		page.nameDate, _ = article.ParseDate(match[1], c.Location)
	} else {
		page.nameDate = dateIn(p.rest, c.Location)
	}
	if p.dataFiles != nil {
		for _, name := range slices.DeleteFunc(p.dataFiles(p), func(name string) bool { return !p.repo.HasConfig(name) }) {
			file := p.repo.Config(name)
			page.data, page.Fault = append(page.data, file), cmp.Or(page.Fault, file.Err) // It may hold the page back.
		}
	}
	c.NameDate, c.Inherited = page.nameDate, inheritable(p.dialect.defaults(page))
	c.MonthFirst, page.zone = p.Generator == Quarto, c.Location
	page.File = article.Parse(text, c)
	if page.Unfenced != nil && !p.allowsUnfenced() {
		page.File = article.File{Digest: page.Digest, Problems: []post.Problem{*page.Unfenced}}
	}
	if page.Front != nil {
		page.complete(now, c.Location)
	}
	page.NewlyRead = page.NewlyRead || p.isNewlyFound()
	return page
}

// allowsUnfenced reports whether front matter needs no line that opens it.
func (p *Project) allowsUnfenced() bool {
	return p.Generator == Hexo || p.Generator == Other && p.repo.HasConfig(path.Join(p.Root, "pelicanconf.py"))
}

// complete adds what the page's place and its generator say about it.
func (p *Page) complete(now time.Time, location *time.Location) {
	p.dialect.adjust(p)
	p.Entitle(p.Heading)
	p.Language = cmp.Or(p.Language, p.suffix)
	if p.Dated.IsZero() {
		p.Dated = dateIn(p.dialect.ownRoute(p), location)
	}
	if p.Date.IsZero() {
		p.Date = p.Dated
	}
	if i := slices.IndexFunc(p.folders, isDraftsFolder); i >= 0 {
		p.MarkDraft("it is in " + p.folders[i])
	}
	if p.Generator == Hugo {
		p.expire(now, location)
	}
	if p.Native != nil {
		p.HintSlug(p.Native)
	}
	p.Hints = append(p.Hints, p.repo.listed[p.path]...)
}

// dateIn returns the date in a path such as 2024/03/09/tea, or else zero.
func dateIn(route string, location *time.Location) (date time.Time) {
	if match := datedPath.FindStringSubmatch(route); match != nil {
		date, _ = article.ParseDate(match[1], location)
	}
	return date
}

// builtDate returns Dated for a generator that moves a date with an offset into
// the site's zone or, without one, the machine's. A runner's is UTC.
func (p *Page) builtDate() time.Time {
	if p.Dated.IsZero() || p.Dated.Location() == p.zone {
		return p.Dated
	}
	return p.Dated.In(cmp.Or(p.location, time.UTC))
}

// text returns a top-level value of the front matter.
func (p *Page) text(key string) string { return p.Front.Get(key).String() }

// draftIf applies one of the rules by which a generator keeps a page off its site.
func (p *Page) draftIf(applies bool, reason string) {
	if applies {
		p.MarkDraft(reason)
	}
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
	if !p.HasSite() {
		_, hasSwitch := p.Front.Get("published").Bool()
		marked = marked || p.Recognize() != nil || p.text("title") != "" && (hasSwitch || len(p.Hints) > 0)
	}
	dated := !p.Date.IsZero() || p.DateKey != ""
	return marked || needs == DateAndTitle && dated && len(p.Front.Children) > 0
}

// Recognize returns the platform whose own format the file is in, or nil.
func (p *Page) Recognize() (native *platform.Profile) {
	file := platform.File{Name: p.fullName, Slug: p.Slug, Front: p.Front}
	for _, hint := range p.Hints {
		file.PostKeys = append(file.PostKeys, hint.Key)
	}
	best := platform.Unlike
	for _, candidate := range p.repo.layouts {
		if judge := candidate.Layout.Recognize; judge != nil && judge(file) > best {
			native, best = candidate, judge(file)
		}
	}
	return native
}

// A Place is where a file lies in its site.
type Place struct {
	*Project
	// path is from the repository's root, and rest from contentDir, the folder
	// that the address is counted from.
	path, contentDir, rest string
	// served says that the file is in one of the generator's content folders.
	served bool
	// folders are those of rest, and dirs those above the file's bundle if it has one.
	folders, dirs []string
	// stem is the file's name less its extension and suffix, which is the language
	// code in a name such as tea.fr.md. fullName is that, or the bundle's name.
	stem, suffix, fullName string
}

func (p *Project) locate(file string) *Place {
	at := &Place{Project: p, path: file, contentDir: p.Root, stem: listing.Stem(file)}
	if i := slices.IndexFunc(p.content, func(dir string) bool { return listing.Inside(dir, file) }); i >= 0 {
		at.contentDir, at.served = p.content[i], true
	}
	at.rest, _ = listing.Relative(at.contentDir, file)
	if suffix := path.Ext(at.stem); suffix != "" && p.languages[strings.ToLower(suffix[1:])] {
		at.stem, at.suffix = strings.TrimSuffix(at.stem, suffix), suffix[1:]
	}
	at.folders = listing.Folders(at.rest)
	at.fullName, at.dirs = at.stem, at.folders
	if last := len(at.folders) - 1; at.isBundle() && last >= 0 {
		at.fullName, at.dirs = at.folders[last], at.folders[:last]
	}
	if p.Generator == Next {
		at.dirs = slices.DeleteFunc(slices.Clone(at.dirs), func(dir string) bool { return strings.HasPrefix(dir, "(") }) // Route groups.
	}
	return at
}

// isBundle reports whether the file stands for its folder.
func (p *Place) isBundle() bool {
	return p.stem == "index" || p.stem == "_index" || p.stem == "page" && p.Generator == Next || p.stem == "README"
}

// fromRoot returns the file's path in the site's folder.
func (p *Place) fromRoot() string {
	rest, _ := listing.Relative(p.Root, p.path)
	return rest
}

func (p *Place) isSection() bool { return strings.HasPrefix(path.Base(p.path), "_index.") }

// isHome reports whether the page is the index of the content folder itself.
func (p *Place) isHome() bool {
	return !strings.Contains(p.rest, "/") && strings.TrimPrefix(p.fullName, "_") == "index"
}

func (p *Place) section() string {
	first, _, _ := strings.Cut(p.folder(), "/")
	return first
}

// folder returns dirs as a path that is empty or ends in a slash.
func (p *Place) folder() string {
	return strings.TrimPrefix(strings.Join(p.dirs, "/")+"/", "/")
}

// ancestors returns the folders from the content folder down to the file's own.
func (p *Place) ancestors() []string {
	dirs := []string{p.contentDir}
	for i, name := range p.folders {
		dirs = append(dirs, path.Join(dirs[i], name))
	}
	return dirs
}

// sectionFiles returns where each folder above a page would have its _index.md.
func sectionFiles(p *Place) []string { return under("_index.md", p.ancestors()...) }
