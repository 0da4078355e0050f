package generator

import (
	"iter"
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
	case p.isIndex() && !p.isPost() || p.isPartial() && !p.loadsFolder(glob):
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
	case needs == NoEvidence, needs == DateAndTitle && p.isAmongPages():
		return DateAndTitle
	}
	return Never
}

// isAmongPages reports whether the file is in a folder of a site's content, where
// support.md is a page like any other.
func (p *Place) isAmongPages() bool { return p.HasSite() && p.served && len(p.folders) > 0 }

func (p *Place) needsByFolder() Evidence {
	name, dirs := listing.Stem(p.path), p.folders
	if p.isBundle() {
		name, dirs = path.Base(path.Dir(p.path)), dirs[:max(len(dirs)-1, 0)]
	}
	switch g := p.Generator; {
	case listing.IsHidden(p.path), hasForeign(p.contentDir), !p.served && (g == Hugo || g == Zola),
		strings.HasSuffix(p.path, ".excalidraw.md"), !p.HasSite() && isTemplate(p.path):
		return Never
	case g == Docusaurus && translatedPost.MatchString(p.rest):
		return Mark // It would post each article again in every language.
	case p.InBlogFolder():
		return NoEvidence
	case len(p.postFolders) > 0:
		return Never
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

// Undecided yields the site's files that lie outside its blog, and may be articles all the same.
func (p *Project) Undecided() iter.Seq2[string, *Place] {
	return func(yield func(string, *Place) bool) {
		for _, file := range p.repo.Markdown {
			if around := p.repo.projectAround(file); !p.holds(file) || around != nil && around.Root != p.Root || p.repo.Knitted(file) != file {
				continue
			}
			at := p.locate(file)
			if needs := at.Needs(""); (needs == DateAndTitle || needs == Mark && !p.TakesMarks()) && !yield(file, at) {
				return
			}
		}
	}
}

// isTemplate reports whether file is what new articles are copied from.
func isTemplate(file string) bool {
	name := strings.ToLower(listing.Stem(file))
	return strings.HasPrefix(name, "_") || name == "template" || name == "post-template" || name == "article-template"
}

// isPost reports whether the configuration makes a post of the file.
func (p *Place) isPost() bool {
	return slices.ContainsFunc(p.postFolders, func(dir string) bool { return listing.Inside(dir, p.path) })
}

// isNewlyFound reports whether the version with ledger format 1 passed over the file.
func (p *Place) isNewlyFound() bool {
	return repositoryFiles[strings.ToLower(listing.Stem(p.path))] && p.isAmongPages() && !p.InBlogFolder() ||
		listing.IsKnittable(p.path) || p.isPost() && (!p.inNamedFolder() || p.isIndex()) ||
		p.Generator == Astro && hasUnderscored(p.fromRoot())
}

// InBlogFolder reports whether the file is where the site keeps its posts.
func (p *Place) InBlogFolder() bool {
	if len(p.postFolders) > 0 {
		return p.isPost()
	}
	// A broken configuration hides where the posts are, and only a post can report it.
	return p.inNamedFolder() || p.Generator == MkDocs && p.fault != nil && slices.Contains(p.folders, "posts")
}

// inNamedFolder reports whether a folder above the file is named as a blog's is.
func (p *Place) inNamedFolder() bool {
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
		return name == "blog" || name == translatedBlog
	case p.Generator == Obsidian, !p.HasSite():
		return blogFolders[name]
	}
	return blogFolders[name] || siteSections[name] || name == "_drafts" || slices.Contains(p.blogSections, name)
}

// isIndex reports whether the file is the page that lists a section or the site.
func (p *Place) isIndex() bool {
	dir := path.Dir(p.path)
	isBlog := func() bool { return p.isBlogFolder(path.Base(dir)) && !p.locate(dir).inNamedFolder() }
	if p.stem == "index" || p.stem == "page" && p.Generator == Next {
		return dir == p.contentDir || dir == p.Root || isBlog()
	}
	return strings.HasPrefix(p.stem, "_index") || p.stem == path.Base(dir) && isBlog()
}

// intermediates end the names of what is kept from knitting, such as index.html.md.
var intermediates = set(".html", ".knit", ".utf8")

// isPartial reports whether the generator makes no page of the file.
func (p *Place) isPartial() bool {
	if stem := withExtension(p.path, ""); intermediates[path.Ext(stem)] && p.repo.KnittedFrom(withExtension(stem, "")) != "" {
		return true
	}
	switch p.Generator {
	case Astro:
		return isUnderscored(p.stem) || hasUnderscored(p.fromRoot()) && !p.dialect.(*astro).loads(p)
	case Docusaurus:
		return hasUnderscored(p.fromRoot())
	case Quarto:
		return p.dialect.(*quarto).ignores(p)
	case Next:
		return strings.Contains(p.path, "[") // A dynamic route.
	case Hugo:
		bundle := p.bundleAround()
		return bundle != "" && (p.stem != "index" || path.Dir(bundle) != path.Dir(p.path))
	}
	return false
}

// loadsFolder reports whether glob names the folder that makes the file a partial.
// Astro's and Quarto's configuration may load such a folder.
func (p *Place) loadsFolder(glob string) bool {
	return (p.Generator == Astro || p.Generator == Quarto) && hasUnderscored(glob) && !isUnderscored(p.stem)
}

func isUnderscored(name string) bool { return strings.HasPrefix(name, "_") }

// hasUnderscored reports whether any name in a path begins with an underscore.
func hasUnderscored(file string) bool { return strings.Contains("/"+file, "/_") }

// bundleAround returns the index.md of the page whose folder holds the file, or "".
func (p *Place) bundleAround() (bundle string) {
	for dir := path.Dir(p.path); listing.Inside(p.contentDir, dir) && dir != "."; dir = path.Dir(dir) {
		index := dir + "/index.md"
		if !p.repo.IsFile(index) {
			index = p.repo.Knitted(p.repo.KnittedFrom(dir + "/index"))
		}
		if index != "" && !p.locate(index).isIndex() {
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
	if i := slices.IndexFunc(p.postFolders, func(dir string) bool { return listing.Inside(dir, p.path) }); i >= 0 {
		return path.Join(globSpecials.Replace(p.postFolders[i]), files)
	}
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
