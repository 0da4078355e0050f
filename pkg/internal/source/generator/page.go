package generator

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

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

	// data are those of the generator's dataFiles that exist.
	data []*listing.Config
	// name is fullName less its date.
	name     string
	nameDate time.Time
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
		for _, name := range slices.DeleteFunc(p.dataFiles(p), func(name string) bool { return !p.repo.IsFile(name) }) {
			file := p.repo.Config(name)
			page.data, page.Fault = append(page.data, file), cmp.Or(page.Fault, file.Err) // It may hold the page back.
		}
	}
	c.NameDate, c.Inherited = page.nameDate, inheritable(p.dialect.defaults(page))
	if page.File = article.Parse(text, c); page.Front != nil {
		page.complete(now, c.Location)
	}
	return page
}

// complete adds what the page's place and its generator say about it.
func (p *Page) complete(now time.Time, location *time.Location) {
	p.dialect.adjust(p)
	p.Title = cmp.Or(p.Title, p.Heading)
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

// Evidence is what a file's front matter has to show.
type Evidence int

const (
	// NoEvidence is needed in a blog's folder, or of a file that a glob names.
	NoEvidence Evidence = iota
	// DateAndTitle are needed where a site has no folder named as a blog.
	DateAndTitle
	// Mark is a key that only an article meant for publishing has.
	Mark
	// Never is for a file that is no article, whatever it holds.
	Never
)

var (
	// blogFolders hold articles in any repository.
	blogFolders = set("posts", "_posts", "post", "blog", "_blog", "blogs", "articles", "_articles", "article", "blog-posts", "blogposts", "blog_posts", "essays", "weblog")
	// siteSections hold articles where a generator builds them into a site.
	siteSections = set("notes", "news", "writing", "writings", "til", "journal", "thoughts", "stories")
	// foreignFolders hold other people's sites, or what a build made.
	foreignFolders = set("themes", "theme", "vendor", "third_party", "examples", "example", "examplesite", "samples", "test", "tests", "testdata", "fixtures", "__tests__", "__fixtures__", "_site", "dist", "archetypes", "templates", "_templates", "layouts", "_layouts", "_includes", "components")
	// referenceFolders hold pages that are not posts, though they may be dated.
	referenceFolders = set("docs", "doc", "_docs", "documentation", "versioned_docs", "reference", "api", "manual", "guide", "guides", "wiki", "adr", "rfcs", "changelog", "changelogs", "pages", "page", "about", "contact", "legal", "authors", "author", "people", "team", "tags", "categories", "series", "projects", "portfolio", "talks", "events", "publications", "static", "assets", "private")
	// standingPages belong to a site or a repository, and not to its blog.
	standingPages = set("about", "contact", "privacy", "privacy-policy", "terms", "imprint", "resume", "cv", "now", "uses", "search", "archive", "archives", "404", "index")
	// repositoryFiles are about the repository.
	repositoryFiles = set("changelog", "changes", "history", "license", "licence", "contributing", "code_of_conduct", "security", "support", "authors", "todo", "agents", "claude")
)

func isForeign(folder string) bool {
	return foreignFolders[strings.ToLower(folder)] || strings.HasPrefix(folder, ".")
}

func hasForeign(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), isForeign)
}

// Needs says what a file must show to be an article. glob is the one that
// matched it, or "" when articles are detected.
func (p *Place) Needs(glob string) Evidence {
	name := strings.ToLower(listing.Stem(p.path))
	switch {
	case glob == p.path && !strings.HasPrefix(name, "_index"), glob == "" && len(p.repo.listed[p.path]) > 0:
		return NoEvidence
	case p.isIndex() || p.isPartial() && !p.loadsFolder(glob):
		return Never
	case glob != "" && path.Base(glob) == path.Base(p.path):
		return NoEvidence
	case name == "readme" || strings.HasPrefix(name, "readme."):
		return Never
	}
	needs := NoEvidence
	if glob == "" {
		needs = p.needsByFolder()
	}
	switch {
	case !repositoryFiles[name]:
		return needs
	case needs == NoEvidence:
		return DateAndTitle
	}
	return Never
}

func (p *Place) needsByFolder() Evidence {
	name, dirs := listing.Stem(p.path), p.folders
	if p.isBundle() {
		name, dirs = path.Base(path.Dir(p.path)), dirs[:max(len(dirs)-1, 0)]
	}
	switch g := p.Generator; {
	case listing.IsHidden(p.path), hasForeign(p.contentDir), !p.served && (g == Hugo || g == Zola),
		strings.HasSuffix(p.path, ".excalidraw.md"), !p.HasSite() && isTemplate(p.path):
		return Never
	case p.InBlogFolder():
		return NoEvidence
	case slices.ContainsFunc(dirs, func(dir string) bool { return isForeign(dir) || referenceFolders[strings.ToLower(dir)] }),
		standingPages[strings.ToLower(name)], g == Jekyll, g == Docusaurus:
		return Never
	case g == Obsidian:
		return p.dialect.(*obsidian).needs(p)
	case p.HasSite() || p.served || len(dirs) == 0:
		return DateAndTitle
	}
	return Never
}

// isTemplate reports whether file is what new articles are copied from.
func isTemplate(file string) bool {
	name := strings.ToLower(listing.Stem(file))
	return strings.HasPrefix(name, "_") || name == "template" || name == "post-template" || name == "article-template"
}

// InBlogFolder reports whether a folder above the file is named as a blog's is.
func (p *Place) InBlogFolder() bool {
	dirs := listing.Folders(strings.ToLower(p.rest))
	if p.Generator == Obsidian {
		// A vault's other such folders often hold clippings of other people's work.
		return len(dirs) > 0 && p.isBlogFolder(dirs[0]) && !strings.Contains(dirs[0], "article")
	}
	for i, dir := range dirs {
		switch {
		case p.isBlogFolder(dir):
			// Documentation may have a blog beside it, but its articles are pages.
			return i == 0 || !referenceFolders[dirs[i-1]] || dirs[i-1] == "pages" || dirs[i-1] == "docs" && !strings.Contains(dir, "article")
		case isForeign(dir), referenceFolders[dir] && i+1 < len(dirs) && !p.isBlogFolder(dirs[i+1]):
			return false
		}
	}
	return false
}

func (p *Project) isBlogFolder(name string) bool {
	switch name = strings.ToLower(name); {
	case p.Generator == Jekyll:
		return name == "_posts" || name == "_drafts"
	case p.Generator == Docusaurus:
		return name == "blog"
	case p.Generator == Obsidian, !p.HasSite():
		return blogFolders[name]
	}
	return blogFolders[name] || siteSections[name] || name == "_drafts" || slices.Contains(p.blogSections, name)
}

// isIndex reports whether the file is the page that lists a section or the site.
func (p *Place) isIndex() bool {
	dir := path.Dir(p.path)
	isBlog := func() bool { return p.isBlogFolder(path.Base(dir)) && !p.locate(dir).InBlogFolder() }
	if p.stem == "index" || p.stem == "page" && p.Generator == Next {
		return dir == p.contentDir || dir == p.Root || isBlog()
	}
	return strings.HasPrefix(p.stem, "_index") || p.stem == path.Base(dir) && isBlog()
}

// isPartial reports whether the generator makes no page of the file.
func (p *Place) isPartial() bool {
	switch p.Generator {
	case Astro, Docusaurus:
		rest, _ := listing.Relative(p.Root, p.path)
		return strings.Contains("/"+rest, "/_")
	case Next:
		return strings.Contains(p.path, "[") // A dynamic route.
	case Hugo:
		bundle := p.bundleAround()
		return bundle != "" && (p.stem != "index" || path.Dir(bundle) != path.Dir(p.path))
	}
	return false
}

// loadsFolder reports whether glob names the folder that makes the file a partial.
// Astro's newer collections may load such a folder.
func (p *Place) loadsFolder(glob string) bool {
	return p.Generator == Astro && strings.Contains("/"+glob, "/_") && !strings.HasPrefix(path.Base(p.path), "_")
}

// bundleAround returns the index.md of the page whose folder holds the file, or "".
func (p *Place) bundleAround() (bundle string) {
	for dir := path.Dir(p.path); listing.Inside(p.contentDir, dir) && dir != "."; dir = path.Dir(dir) {
		if index := dir + "/index.md"; p.repo.IsFile(index) && !p.locate(index).isIndex() {
			bundle = index
		}
	}
	return bundle
}

// TakesMarks reports whether a mark makes an article of a file outside the
// blog's folders. In a site it does not: that has a layout of its own.
func (p *Project) TakesMarks() bool { return !p.HasSite() || p.Generator == Obsidian }

var globSpecials = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "*", `\*`, "?", `\?`)

// Glob returns one that matches the file's blog folder, or else its section.
func (p *Place) Glob() string {
	dirs, files := p.folders, "**/*"+path.Ext(p.path)
	switch i := slices.IndexFunc(dirs, p.isBlogFolder); {
	case i >= 0:
		dirs = dirs[:i+1]
	case len(dirs) == 0:
		files = "*" + path.Ext(p.path)
	case len(dirs) == 1 && p.isBundle():
		dirs, files = nil, "*/"+path.Base(p.path)
	default:
		dirs = dirs[:1]
	}
	return path.Join(globSpecials.Replace(path.Join(p.contentDir, path.Join(dirs...))), files)
}
