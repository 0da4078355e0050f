package generator

import (
	"cmp"
	"fmt"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

type jekyll struct{ config *tree.Node }

func newJekyll(p *Project) dialect {
	config := p.config(p.repo.First(p.Root, p.markers...)).Data
	p.setURL(config.Get("url").String())
	p.setLocation(config.Get("timezone").String())
	if p.base = config.Get("baseurl").String(); strings.Contains(p.base, "://") {
		p.setURL(p.base)
		p.base = ""
	}
	source := path.Join(p.Root, config.Get("source").String())
	p.content = slices.Compact([]string{path.Join(source, config.Get("collections_dir").String()), source})
	return &jekyll{config}
}

// collection returns "posts" for a file in _posts, "" for an ordinary page, and
// the folders above and below the collection's own.
func (*jekyll) collection(p *Page) (name string, above, below []string) {
	dirs := p.folders
	i := slices.IndexFunc(dirs, isUnderscored)
	if i < 0 {
		return "", nil, dirs
	}
	if dirs[i] == "_drafts" {
		return "posts", dirs[:i], dirs[i+1:]
	}
	return dirs[i][1:], dirs[:i], dirs[i+1:]
}

// defaults returns the values of the scopes that hold p, the most specific last.
func (j *jekyll) defaults(p *Page) []*tree.Node {
	collection, _, _ := j.collection(p)
	scopes := slices.DeleteFunc(slices.Clone(j.config.Get("defaults").Items()), func(d *tree.Node) bool {
		kind, dir := d.Get("scope", "type").String(), path.Clean(strings.Trim(d.Get("scope", "path").String(), "/"))
		holds := listing.Within(p.rest, dir)
		if slices.Contains(p.folders, "_drafts") && kind == "drafts" {
			return !holds
		}
		return !holds || kind != "" && kind != cmp.Or(collection, "pages")
	})
	slices.SortStableFunc(scopes, func(a, b *tree.Node) int {
		return cmp.Or(
			len(a.Get("scope", "path").String())-len(b.Get("scope", "path").String()),
			len(a.Get("scope", "type").String())-len(b.Get("scope", "type").String()))
	})
	return each(scopes, func(scope *tree.Node) *tree.Node { return scope.Get("values") })
}

var (
	jekyllPost = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?-`)
	// Jekyll's YAML reads this as a time in UTC, whatever the site's zone.
	yamlTimestamp = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?[T ]\d\d?:\d\d:\d\d(\.\d+)?$`)
	// Recorded revisions have a post's title with only these decoded.
	characterReference = regexp.MustCompile(`&(#\w+|amp|quot);`)
)

func (j *jekyll) adjust(p *Page) {
	p.MediaBase = j.mediaBase(p)
	collection, above, below := j.collection(p)
	if collection != "posts" {
		return
	}
	isPost := jekyllPost.MatchString(listing.Stem(p.path)) || slices.Contains(p.folders, "_drafts")
	p.draftIf(!isPost, "Jekyll ignores a post whose file name does not begin with a date")
	p.draftIf(slices.ContainsFunc(below, isUnderscored), "Jekyll ignores a folder whose name begins with an underscore")
	p.draftIf(listing.Within(p.rest, texts(j.config.Get("exclude"))...), "Jekyll's configuration excludes it")
	if text := p.text("categories"); strings.Contains(text, ",") {
		p.Categories = strings.Fields(text) // To Jekyll a comma is part of the name.
	}
	p.Categories = slices.Concat(above, p.Categories)
	p.Entitle(cmp.Or(p.Heading, titleCase(p.name)))
	p.Written.Title = characterReference.ReplaceAllStringFunc(p.Written.Title, html.UnescapeString)
	if date := p.Front.Get(p.DateKey); p.location != nil && date != nil && date.Bare && yamlTimestamp.MatchString(date.Text) {
		p.Dated, _ = article.ParseDate(date.Text, time.UTC)
	}
	p.Dated = p.builtDate()
}

// titleCase gives the title that Jekyll shows for a post without one.
func titleCase(name string) string {
	words := strings.Split(name, "-")
	for i, word := range words {
		if letters := []rune(word); len(letters) > 0 {
			letters[0] = unicode.ToUpper(letters[0])
			words[i] = string(letters)
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func (j *jekyll) ownRoute(p *Page) string {
	route, _ := j.expand(p, p.text("permalink"))
	return route
}

var jekyllStyles = map[string]string{
	"":         "/:categories/:year/:month/:day/:title:output_ext",
	"date":     "/:categories/:year/:month/:day/:title:output_ext",
	"pretty":   "/:categories/:year/:month/:day/:title/",
	"ordinal":  "/:categories/:year/:y_day/:title:output_ext",
	"weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
	"none":     "/:categories/:title:output_ext",
}

func (j *jekyll) route(p *Page) (string, error) {
	if p.text("permalink") != "" {
		return j.expand(p, p.text("permalink")) // It has failed once, and says why.
	}
	collection, _, _ := j.collection(p)
	site := j.config.Get("permalink").String()
	pattern := j.config.Get("collections", collection, "permalink").String()
	for _, scope := range j.defaults(p) {
		pattern = cmp.Or(scope.Get("permalink").String(), pattern)
	}
	switch {
	case collection == "posts":
		pattern = cmp.Or(pattern, site)
		return j.expand(p, cmp.Or(jekyllStyles[pattern], pattern))
	case collection != "" && !j.config.Get("collections", collection, "output").True():
		return "", ErrNoPattern
	case pattern != "":
		return j.expand(p, pattern)
	}
	// Other pages end as the site's posts do.
	switch site = cmp.Or(jekyllStyles[site], site); {
	case listing.Stem(p.path) == "index" && collection == "":
		return path.Dir(p.rest) + "/", nil
	case strings.HasSuffix(site, "/"):
		return j.expand(p, "/:collection/:path/")
	case strings.HasSuffix(site, ":output_ext"):
		return j.expand(p, "/:collection/:path:output_ext")
	}
	return j.expand(p, "/:collection/:path")
}

var (
	jekyllToken       = regexp.MustCompile(`:[a-z]+(_[a-z]+)?`)
	jekyllDateLayouts = map[string]string{
		":year": "2006", ":short_year": "06", ":month": "01", ":i_month": "1", ":short_month": "Jan", ":long_month": "January",
		":day": "02", ":i_day": "2", ":y_day": "002", ":short_day": "Mon", ":long_day": "Monday", ":hour": "15", ":minute": "04", ":second": "05",
	}
)

func (j *jekyll) expand(p *Page, pattern string) (string, error) {
	collection, _, below := j.collection(p)
	return expand(pattern, jekyllToken, func(t string) (string, error) {
		switch t {
		case ":title":
			return j.slugify(cmp.Or(p.Slug, p.name)), nil
		case ":slug":
			return hyphenate(cmp.Or(p.Slug, p.name)), nil
		case ":name":
			return hyphenate(listing.Stem(p.path)), nil
		case ":basename":
			return listing.Stem(p.path), nil
		case ":path":
			return path.Join(path.Join(below...), listing.Stem(p.path)), nil
		case ":collection":
			return collection, nil
		case ":categories":
			return categoryPath(p.Categories, strings.ToLower), nil
		case ":slugified_categories":
			return categoryPath(p.Categories, hyphenate), nil
		case ":output_ext":
			return ".html", nil
		case ":week":
			_, week := p.Dated.ISOWeek()
			return fmt.Sprintf("%02d", week), nil
		}
		if layout, ok := jekyllDateLayouts[t]; ok {
			return formatDate(p.Dated, layout)
		}
		return "", ErrNoPattern
	})
}

func categoryPath(categories []string, slugify func(string) string) string {
	var parts []string
	for _, category := range categories {
		if part := slugify(category); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "/")
}

func (*jekyll) slugify(name string) string { return joinWords(name, "._~!$&'()+,;=@") }

// mediaBase returns what the Chirpy theme puts before each of a page's images
// and videos: the site's CDN, then the page's own folder.
func (j *jekyll) mediaBase(p *Page) string {
	folder, cdn := p.text("media_subpath"), ""
	// To other themes these keys mean something else.
	if theme := j.config.Get("theme").String() + j.config.Get("remote_theme").String(); strings.Contains(theme, "chirpy") {
		folder = cmp.Or(folder, p.text("img_path"))
		cdn = cmp.Or(j.config.Get("cdn").String(), j.config.Get("img_cdn").String())
	}
	switch {
	case article.IsWebURL(folder):
		return folder
	case article.IsWebURL(cdn):
		return strings.TrimRight(cdn, "/") + path.Join("/", folder)
	case folder != "":
		return path.Join("/", folder)
	}
	return ""
}
