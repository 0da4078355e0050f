package generator

import (
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/listing"
)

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

// Needs says what a file must show to be an article. glob is the one that
// matched it, or "" when articles are detected.
func (p *Project) Needs(file, glob string) Evidence {
	name := strings.ToLower(listing.Stem(file))
	switch {
	case glob == file && !strings.HasPrefix(name, "_index"), glob == "" && len(p.repo.listed[file]) > 0:
		return NoEvidence
	case p.isIndex(file) || p.isPartial(file) && !p.loadsFolder(file, glob):
		return Never
	case glob != "" && path.Base(glob) == path.Base(file):
		return NoEvidence
	case name == "readme" || strings.HasPrefix(name, "readme."):
		return Never
	}
	needs := NoEvidence
	if glob == "" {
		needs = p.needsByFolder(file)
	}
	if repositoryFiles[name] && needs == NoEvidence {
		return DateAndTitle
	}
	if repositoryFiles[name] && needs != NoEvidence {
		return Never
	}
	return needs
}

func (p *Project) needsByFolder(file string) Evidence {
	content, served := p.contentOf(file)
	rest, _ := listing.Relative(content, file)
	dirs := listing.Folders(rest)
	if _, isBundle := p.bundleName(file); isBundle && len(dirs) > 0 {
		dirs = dirs[:len(dirs)-1]
	}
	switch {
	case listing.IsHidden(file), content != "." && slices.ContainsFunc(strings.Split(content, "/"), isForeign):
		return Never
	case strings.HasSuffix(file, ".excalidraw.md"), !p.HasSite() && isTemplate(file):
		return Never
	case !served && (p.Name == Hugo || p.Name == Zola):
		return Never
	case p.InBlogFolder(file):
		return NoEvidence
	case slices.ContainsFunc(dirs, func(dir string) bool { return isForeign(dir) || referenceFolders[strings.ToLower(dir)] }):
		return Never
	case standingPages[strings.ToLower(p.pageName(file))], p.Name == Jekyll, p.Name == Docusaurus:
		return Never
	case p.Name == Obsidian:
		return p.dialect.(*obsidian).needs(file)
	case p.HasSite() || served || len(dirs) == 0:
		return DateAndTitle
	}
	return Never
}

// isTemplate reports whether file is what new articles are copied from.
func isTemplate(file string) bool {
	name := strings.ToLower(listing.Stem(file))
	return strings.HasPrefix(name, "_") || name == "template" || name == "post-template" || name == "article-template"
}

// InBlogFolder reports whether a folder above file is named as a blog's is.
func (p *Project) InBlogFolder(file string) bool {
	content, _ := p.contentOf(file)
	rest, _ := listing.Relative(content, file)
	dirs := listing.Folders(strings.ToLower(rest))
	if p.Name == Obsidian {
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
	case p.Name == Jekyll:
		return name == "_posts" || name == "_drafts"
	case p.Name == Docusaurus:
		return name == "blog"
	case p.Name == Obsidian, !p.HasSite():
		return blogFolders[name]
	}
	return blogFolders[name] || siteSections[name] || name == "_drafts" || slices.Contains(p.sections, name)
}

// isIndex reports whether file is the page that lists a section or the site.
func (p *Project) isIndex(file string) bool {
	name, _ := p.splitLanguage(listing.Stem(file))
	dir := path.Dir(file)
	content, _ := p.contentOf(file)
	switch parent := path.Base(dir); {
	case strings.HasPrefix(name, "_index"):
		return true
	case name == "index", name == "page" && p.Name == Next:
		return dir == content || dir == p.Root || p.isBlogFolder(parent) && !p.InBlogFolder(dir)
	default:
		return name == parent && p.isBlogFolder(parent) && !p.InBlogFolder(dir)
	}
}

// isPartial reports whether the generator makes no page of file.
func (p *Project) isPartial(file string) bool {
	switch p.Name {
	case Astro, Docusaurus:
		rest, _ := listing.Relative(p.Root, file)
		return strings.HasPrefix(rest, "_") || strings.Contains(rest, "/_")
	case Next:
		return strings.Contains(file, "[") // A dynamic route.
	case Hugo:
		bundle := p.bundleAround(file)
		name, _ := p.splitLanguage(listing.Stem(file))
		return bundle != "" && (name != "index" || path.Dir(bundle) != path.Dir(file))
	}
	return false
}

// loadsFolder reports whether glob names the folder that makes file a partial.
// Astro's newer collections may load such a folder.
func (p *Project) loadsFolder(file, glob string) bool {
	return p.Name == Astro && strings.Contains("/"+glob, "/_") && !strings.HasPrefix(path.Base(file), "_")
}

// bundleAround returns the index.md of the page whose folder holds file, or "".
func (p *Project) bundleAround(file string) string {
	content, _ := p.contentOf(file)
	bundle := ""
	for dir := path.Dir(file); listing.Inside(content, dir) && dir != "."; dir = path.Dir(dir) {
		if index := dir + "/index.md"; p.repo.IsFile(index) && !p.isIndex(index) {
			bundle = index
		}
	}
	return bundle
}

// TakesMarks reports whether a mark makes an article of a file outside the
// blog's folders. In a site it does not: that has a layout of its own.
func (p *Project) TakesMarks() bool { return !p.HasSite() || p.Name == Obsidian }

var globSpecials = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "*", `\*`, "?", `\?`)

// Glob returns one that matches the file's blog folder, or else its section.
func (p *Project) Glob(file string) string {
	dir, _ := p.contentOf(file)
	rest, _ := listing.Relative(dir, file)
	dirs, files := listing.Folders(rest), "**/*"+path.Ext(file)
	_, isBundle := p.bundleName(file)
	switch i := slices.IndexFunc(dirs, p.isBlogFolder); {
	case i >= 0:
		dirs = dirs[:i+1]
	case len(dirs) == 0:
		files = "*" + path.Ext(file)
	case len(dirs) == 1 && isBundle:
		dirs, files = nil, "*/"+path.Base(file)
	default:
		dirs = dirs[:1]
	}
	return path.Join(globSpecials.Replace(path.Join(dir, path.Join(dirs...))), files)
}
