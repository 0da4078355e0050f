package site

import (
	"path"
	"slices"
	"strings"
)

// A candidate is a file that is an article if it shows what is needed.
type candidate struct {
	path    string
	project *project
	source  *source
	needs   evidence
}

// evidence is what a file's front matter has to show.
type evidence int

const (
	// nothing is needed in a blog's folder, or of a file that a glob names.
	nothing evidence = iota
	// aDate and a title are needed where a site has no folder named as a blog.
	aDate
	// aMark is a key that only an article meant for publishing has.
	aMark
	// never is for a file that is no article, whatever it holds.
	never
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

// candidates returns the files that the sources take, sorted by path.
func (r *repository) candidates(sources []*source) []candidate {
	finder := projectFinder{r, map[projectKey]*project{}}
	hasBlogFolder := map[*project]bool{}
	var all []candidate
	for _, file := range r.markdown {
		for _, s := range sources {
			glob := match(s.include, file)
			if glob == "" && s.include != nil || match(s.exclude, file) != "" {
				continue
			}
			c := candidate{path: file, project: finder.find(file, s.generator), source: s}
			if c.needs = c.project.needs(file, glob); c.needs == never {
				continue
			}
			if c.needs == nothing {
				hasBlogFolder[c.project] = true
			}
			all = append(all, c)
			break
		}
	}
	for i, c := range all {
		if c.needs == aDate && hasBlogFolder[c.project] && c.source.include == nil && !c.project.inBlogFolder(c.path) {
			all[i].needs = aMark
		}
	}
	return slices.DeleteFunc(all, func(c candidate) bool {
		// Elsewhere the mark of an article is enough, but a site has its own layout.
		return c.needs == aMark && c.project.hasSite() && c.project.generator != Obsidian
	})
}

// needs says what a file must show to be an article. glob is the one that
// matched it, or "" when articles are detected.
func (p *project) needs(file, glob string) evidence {
	name := strings.ToLower(stem(file))
	switch {
	case glob == file && !strings.HasPrefix(name, "_index"), glob == "" && len(p.repo.listed[file]) > 0:
		return nothing
	case p.isIndex(file) || p.isPartial(file) && !p.loadsFolder(file, glob):
		return never
	case glob != "" && path.Base(glob) == path.Base(file):
		return nothing
	case name == "readme" || strings.HasPrefix(name, "readme."):
		return never
	}
	needs := nothing
	if glob == "" {
		needs = p.needsByFolder(file)
	}
	if repositoryFiles[name] && needs == nothing {
		return aDate
	}
	if repositoryFiles[name] && needs != nothing {
		return never
	}
	return needs
}

func (p *project) needsByFolder(file string) evidence {
	content, served := p.contentOf(file)
	rest, _ := relative(content, file)
	dirs := folders(rest)
	if _, isBundle := p.bundleName(file); isBundle && len(dirs) > 0 {
		dirs = dirs[:len(dirs)-1]
	}
	switch {
	case isHidden(file), content != "." && slices.ContainsFunc(strings.Split(content, "/"), isForeign):
		return never
	case strings.HasSuffix(file, ".excalidraw.md"), !p.hasSite() && isTemplate(file):
		return never
	case !served && (p.generator == Hugo || p.generator == Zola):
		return never
	case p.inBlogFolder(file):
		return nothing
	case slices.ContainsFunc(dirs, func(dir string) bool { return isForeign(dir) || referenceFolders[strings.ToLower(dir)] }):
		return never
	case standingPages[strings.ToLower(p.pageName(file))], p.generator == Jekyll, p.generator == Docusaurus:
		return never
	case p.generator == Obsidian:
		return p.dialect.(*obsidian).needs(file)
	case p.hasSite() || served || len(dirs) == 0:
		return aDate
	}
	return never
}

// isTemplate reports whether file is what new articles are copied from.
func isTemplate(file string) bool {
	name := strings.ToLower(stem(file))
	return strings.HasPrefix(name, "_") || name == "template" || name == "post-template" || name == "article-template"
}

// inBlogFolder reports whether a folder above file is named as a blog's is.
func (p *project) inBlogFolder(file string) bool {
	content, _ := p.contentOf(file)
	rest, _ := relative(content, file)
	dirs := folders(strings.ToLower(rest))
	if p.generator == Obsidian {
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

func (p *project) isBlogFolder(name string) bool {
	switch name = strings.ToLower(name); {
	case p.generator == Jekyll:
		return name == "_posts" || name == "_drafts"
	case p.generator == Docusaurus:
		return name == "blog"
	case p.generator == Obsidian, !p.hasSite():
		return blogFolders[name]
	}
	return blogFolders[name] || siteSections[name] || name == "_drafts" || slices.Contains(p.sections, name)
}

// isIndex reports whether file is the page that lists a section or the site.
func (p *project) isIndex(file string) bool {
	name, _ := p.splitLanguage(stem(file))
	dir := path.Dir(file)
	content, _ := p.contentOf(file)
	switch parent := path.Base(dir); {
	case strings.HasPrefix(name, "_index"):
		return true
	case name == "index", name == "page" && p.generator == Next:
		return dir == content || dir == p.root || p.isBlogFolder(parent) && !p.inBlogFolder(dir)
	default:
		return name == parent && p.isBlogFolder(parent) && !p.inBlogFolder(dir)
	}
}

// isPartial reports whether the generator makes no page of file.
func (p *project) isPartial(file string) bool {
	switch p.generator {
	case Astro, Docusaurus:
		rest, _ := relative(p.root, file)
		return strings.HasPrefix(rest, "_") || strings.Contains(rest, "/_")
	case Next:
		return strings.Contains(file, "[") // A dynamic route.
	case Hugo:
		bundle := p.bundleAround(file)
		name, _ := p.splitLanguage(stem(file))
		return bundle != "" && (name != "index" || path.Dir(bundle) != path.Dir(file))
	}
	return false
}

// loadsFolder reports whether glob names the folder that makes file a partial.
// Astro's newer collections may load such a folder.
func (p *project) loadsFolder(file, glob string) bool {
	return p.generator == Astro && strings.Contains("/"+glob, "/_") && !strings.HasPrefix(path.Base(file), "_")
}

// bundleAround returns the index.md of the page whose folder holds file, or "".
func (p *project) bundleAround(file string) string {
	content, _ := p.contentOf(file)
	bundle := ""
	for dir := path.Dir(file); inside(content, dir) && dir != "."; dir = path.Dir(dir) {
		if index := dir + "/index.md"; p.repo.isFile(index) && !p.isIndex(index) {
			bundle = index
		}
	}
	return bundle
}
