package generator

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

type mkdocs struct {
	keyed
	// docs is the folder of the site's pages, from the repository's root.
	docs  string
	blogs []materialBlog
	// metaFile names the files from which Material's meta plugin gives pages their keys, or is "".
	metaFile string
	unbuilt  gitignore.Matcher
	flat     bool
}

// A materialBlog is one use of Material's blog plugin.
type materialBlog struct {
	options *tree.Node
	// dir is where the blog is served, and posts is its folder in the repository.
	dir, posts string
}

// mostInherited bounds a chain of INHERIT keys, which may be a circle.
const mostInherited = 8

func newMkDocs(p *Project) dialect {
	var layers []*tree.Node
	for name := p.repo.First(p.Root, p.markers...); p.repo.HasConfig(name) && len(layers) < mostInherited; {
		layers = append(layers, p.config(name).Data)
		name = path.Join(path.Dir(name), p.config(name).Data.Get("INHERIT").String())
	}
	get := func(key string) *tree.Node {
		return cmp.Or(each(layers, func(layer *tree.Node) *tree.Node { return layer.Get(key) })...)
	}
	m := &mkdocs{keyed: permalinkKey, docs: path.Join(p.Root, cmp.Or(get("docs_dir").String(), "docs")), flat: get("use_directory_urls").False()}
	p.static = []string{m.docs}
	if urls := texts(get("site_url")); len(urls) > 0 {
		p.setURLUnlessHosted(urls[len(urls)-1]) // After !ENV, the default comes last.
	}
	var unbuilt []gitignore.Pattern
	for line := range strings.Lines(get("exclude_docs").String() + "\n" + get("draft_docs").String()) {
		if line, _, _ = strings.Cut(" "+line, " #"); strings.TrimSpace(line) != "" {
			unbuilt = append(unbuilt, gitignore.ParsePattern(strings.TrimSpace(line), nil))
		}
	}
	m.unbuilt = gitignore.NewMatcher(unbuilt)
	m.readPlugins(get("plugins"))
	p.postFolders = each(m.blogs, func(b materialBlog) string { return b.posts })
	return m
}

// readPlugins takes a map of plugins, or a list of their names and of such maps.
func (m *mkdocs) readPlugins(plugins *tree.Node) {
	for _, item := range plugins.Items() {
		for _, plugin := range append([]*tree.Node{{Key: item.String()}}, item.Fields()...) {
			switch name := strings.TrimPrefix(plugin.Key, "material/"); {
			case plugin.Get("enabled").False():
			case name == "meta":
				m.metaFile = cmp.Or(plugin.Get("meta_file").String(), ".meta.yml")
			case name == "blog":
				dir := cmp.Or(plugin.Get("blog_dir").String(), "blog")
				posts := strings.ReplaceAll(cmp.Or(plugin.Get("post_dir").String(), "{blog}/posts"), "{blog}", dir)
				m.blogs = append(m.blogs, materialBlog{plugin, dir, path.Join(m.docs, posts)})
			}
		}
	}
}

func mkdocsDataFiles(p *Place) []string {
	if name := p.dialect.(*mkdocs).metaFile; name != "" {
		return under(name, p.ancestors()...)
	}
	return nil
}

func (*mkdocs) defaults(p *Page) []*tree.Node { return holds(p.data) }

func (m *mkdocs) blogOf(file *Place) *materialBlog {
	if i := slices.IndexFunc(m.blogs, func(b materialBlog) bool { return listing.Inside(b.posts, file.path) }); i >= 0 {
		return &m.blogs[i]
	}
	return nil
}

func (m *mkdocs) adjust(p *Page) {
	if p.Title == "" && p.Heading == "" && p.isPost() {
		p.Entitle(titleFromName(p.stem))
		p.NewlyRead = true
	}
	rest, _ := listing.Relative(m.docs, p.path)
	p.draftIf(m.unbuilt.Match(strings.Split(rest, "/"), false), "MkDocs' draft_docs or exclude_docs leaves it out")
}

// titleFromName gives the title that MkDocs shows for a page without one.
func titleFromName(name string) string {
	title := []rune(strings.NewReplacer("-", " ", "_", " ").Replace(name))
	if len(title) > 0 && name == strings.ToLower(name) {
		title[0] = unicode.ToUpper(title[0])
	}
	return string(title)
}

func (m *mkdocs) route(p *Page) (route string, err error) {
	route, inDocs := listing.Relative(m.docs, withExtension(p.path, ""))
	if !inDocs {
		return "", ErrNoPattern
	}
	if b := m.blogOf(p.Place); b != nil {
		route, err = b.route(p)
	}
	switch name := path.Base(route); {
	case name == "index" || name == "README":
		return path.Dir(route) + "/", err
	case m.flat:
		return route + ".html", err
	}
	return route + "/", err
}

var (
	materialToken = regexp.MustCompile(`\{\w*\}`)
	// A date's format is in Unicode's letters.
	dateField    = regexp.MustCompile(`y+|M+|d+|[A-Za-z]`)
	fieldLayouts = map[string]string{"yyyy": "2006", "y": "2006", "yy": "06", "MM": "01", "M": "1", "dd": "02", "d": "2"}
)

func (b *materialBlog) format() string {
	return cmp.Or(b.options.Get("post_url_format").String(), "{date}/{slug}")
}

func (b *materialBlog) route(p *Page) (string, error) {
	route, err := expand(b.format(), materialToken, func(t string) (string, error) {
		switch t {
		case "{slug}":
			return cmp.Or(p.Slug, b.titleSlug(p)), nil
		case "{file}":
			return strings.Replace(listing.Stem(p.path), "README", "index", 1), nil
		case "{categories}":
			return b.categories(p), nil
		case "{date}":
			return expand(cmp.Or(b.options.Get("post_url_date_format").String(), "yyyy/MM/dd"), dateField, func(field string) (string, error) {
				if fieldLayouts[field] == "" {
					return "", ErrNoPattern
				}
				return formatDate(p.Dated, fieldLayouts[field])
			})
		}
		return "", ErrNoPattern
	})
	return path.Join(b.dir, route), err
}

func (b *materialBlog) titleSlug(p *Page) string { return b.slugify("post", p.Written.Title) }

func (b *materialBlog) categories(p *Page) string {
	var names []string
	for _, file := range p.data {
		names = append(names, texts(file.Data.Get("categories"))...)
	}
	names = append(texts(p.Front.Get("categories")), names...)
	most, err := strconv.Atoi(b.options.Get("post_url_max_categories").String())
	if err != nil {
		most = 1
	}
	return path.Join(each(names[:min(max(most, 0), len(names))], func(name string) string { return b.slugify("categories", name) })...)
}

var htmlTag = regexp.MustCompile(`</?[^>]*>`)

// slugify deletes punctuation. kind is how the options for it begin.
func (b *materialBlog) slugify(kind, text string) string {
	text = strings.TrimSpace(htmlTag.ReplaceAllString(norm.NFC.String(text), ""))
	if custom := b.options.Get(kind+"_slugify", "kwds"); custom == nil || custom.Get("case") != nil {
		text = strings.ToLower(text)
	}
	text = without(only(text, " -_"), unicode.IsMark)
	return strings.ReplaceAll(text, " ", cmp.Or(b.options.Get(kind+"_slugify_separator").String(), "-"))
}

// slug is what :slug stands for in a post without that key.
func (m *mkdocs) slug(p *Page) string {
	if b := m.blogOf(p.Place); b != nil && strings.Contains(b.format(), "{slug}") {
		return b.titleSlug(p)
	}
	return p.name
}

// assetURL knows that the files among a blog's posts are served from the blog's own folder.
func (m *mkdocs) assetURL(r Referrer, file *Place, _ func(string) string) (address string, decided bool) {
	if b := m.blogOf(file); b != nil {
		rest, _ := listing.Relative(b.posts, file.path)
		return Join(r.SiteURL, path.Join(b.dir, rest)), true
	}
	return "", listing.IsHidden(file.rest)
}
