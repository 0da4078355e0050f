package generator

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

type hexo struct {
	keyed
	config *tree.Node
	// fileName matches a post's path as new_post_name has it, with a group for each token.
	fileName *regexp.Regexp
}

var (
	hexoToken       = regexp.MustCompile(`:\w*[A-Za-z0-9]`)
	hexoNameParts   = map[string]string{":year": `\d{4}`, ":month": `\d\d`, ":day": `\d\d`, ":i_month": `\d\d?`, ":i_day": `\d\d?`}
	hexoDateLayouts = map[string]string{
		":year": "2006", ":month": "01", ":i_month": "1", ":day": "02", ":i_day": "2", ":hour": "15", ":minute": "04", ":second": "05",
	}
)

func newHexo(p *Project) dialect {
	config := p.config(p.repo.First(p.Root, "_config.yml", "_config.yaml", "_config.json")).Data
	p.content = p.paths(cmp.Or(config.Get("source_dir").String(), "source"))
	p.static = slices.Concat(p.content, p.paths(path.Join("themes", config.Get("theme").String(), "source")), p.static)
	p.setLocation(config.Get("timezone").String())
	if site, err := url.Parse(config.Get("url").String()); err == nil {
		site.Path = cmp.Or(strings.Trim(config.Get("root").String(), "/"), site.Path)
		p.setURLUnlessHosted(site.String())
	}
	name := cmp.Or(config.Get("new_post_name").String(), ":title.md")
	name = hexoToken.ReplaceAllStringFunc(regexp.QuoteMeta(strings.TrimSuffix(name, path.Ext(name))), func(t string) string {
		return "(?P<" + t[1:] + ">" + cmp.Or(hexoNameParts[t], ".+?") + ")"
	})
	fileName, err := regexp.Compile("^" + name + "$")
	if err != nil {
		fileName = regexp.MustCompile(`^$`)
	}
	return &hexo{permalinkKey, config, fileName}
}

// post returns a file's path among the posts, if it is there.
func (*hexo) post(file *Place) (rest string, isPost bool) {
	dir, rest, _ := strings.Cut(file.rest, "/")
	return rest, file.served && (dir == "_posts" || dir == "_drafts")
}

// fromName returns what a post's path gives to a token of new_post_name, or "".
func (h *hexo) fromName(p *Page, name string) string {
	rest, _ := h.post(p.Place)
	rest = strings.TrimSuffix(rest, path.Ext(rest))
	if match, i := h.fileName.FindStringSubmatch(rest), h.fileName.SubexpIndex(name); match != nil && i >= 0 {
		return match[i]
	}
	if name == "title" {
		return hexoSlug(rest)
	}
	return ""
}

func (h *hexo) adjust(p *Page) {
	rest, isPost := h.post(p.Place)
	if isPost {
		p.Aliases = []string{h.fromName(p, "title"), p.Written.Title} // For post_link.
	} else {
		rest = p.rest
	}
	p.draftIf(hasUnderscored(rest), "Hexo ignores a name that begins with an underscore")
	p.draftIf(listing.Within(p.rest, texts(h.config.Get("skip_render"))...), "Hexo's skip_render leaves it out")
}

func (h *hexo) ownRoute(p *Page) string {
	route := p.text("permalink")
	if strings.ContainsAny(route, ":{") || route == "" {
		return ""
	}
	return h.ending(route)
}

// ending makes a folder of a post that has one for its files.
func (h *hexo) ending(route string) string {
	if h.config.Get("post_asset_folder").True() && !strings.HasSuffix(route, ".html") {
		return route + "/"
	}
	return route
}

func (h *hexo) route(p *Page) (route string, err error) {
	switch _, isPost := h.post(p.Place); {
	case isPost:
		pattern := cmp.Or(h.config.Get("permalink").String(), ":year/:month/:day/:title/")
		route, err = expand(h.ending(pattern), hexoToken, func(t string) (string, error) { return h.tokenValue(p, t) })
	case p.served:
		route = withExtension(p.rest, ".html")
	default:
		return "", ErrNoPattern
	}
	if h.config.Get("pretty_urls", "trailing_html").False() && path.Base(route) != "index.html" {
		route = strings.TrimSuffix(route, ".html")
	}
	return route, err
}

func (h *hexo) tokenValue(p *Page, t string) (string, error) {
	if layout, ok := hexoDateLayouts[t]; ok {
		if p.DateKey == "" && h.fromName(p, "year") == "" {
			return "", errUndated // Hexo would take the time of the checkout.
		}
		return formatDate(p.builtDate(), layout)
	}
	switch t {
	case ":title", ":slug":
		return h.fromName(p, "title"), nil
	case ":name":
		return path.Base(h.fromName(p, "title")), nil
	case ":post_title":
		return strings.ToLower(hexoSlug(p.Written.Title)), nil
	case ":category":
		return h.category(p), nil
	}
	// Any key may be a token, as the abbrlink plugin's is.
	if value := cmp.Or(h.fromName(p, t[1:]), p.text(t[1:]), h.config.Get("permalink_defaults", t[1:]).String()); value != "" {
		return value, nil
	}
	return "", ErrNoPattern
}

// category returns the path of a post's last category. A list is a hierarchy,
// unless it holds lists, which each are.
func (h *hexo) category(p *Page) string {
	names := cmp.Or(p.Front.Get("categories"), p.Front.Get("category")).Items()
	if slices.ContainsFunc(names, func(n *tree.Node) bool { return n.Is(tree.List) }) {
		names = names[len(names)-1].Items()
	}
	route := path.Join(each(names, func(n *tree.Node) string {
		return hexoSlug(cmp.Or(h.config.Get("category_map").Field(n.String()).String(), n.String()))
	})...)
	switch h.config.Get("filename_case").String() {
	case "1":
		route = strings.ToLower(route)
	case "2":
		route = strings.ToUpper(route)
	}
	return cmp.Or(route, h.config.Get("default_category").String(), "uncategorized")
}

// hexoSlug puts a hyphen for ASCII's punctuation, and keeps that of other scripts.
func hexoSlug(text string) string {
	return strings.Join(strings.FieldsFunc(unaccent(text), func(r rune) bool {
		return unicode.IsSpace(r) || r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
}

// assetURL knows that the folder named as a post moves with it.
func (h *hexo) assetURL(r Referrer, file *Place, pageURL func(file string) string) (address string, decided bool) {
	if _, isPost := h.post(file); !isPost {
		return "", file.served && hasUnderscored(file.rest)
	}
	for dir := path.Dir(file.path); listing.Inside(file.contentDir, dir) && dir != "." && h.config.Get("post_asset_folder").True(); dir = path.Dir(dir) {
		if page := dir + path.Ext(r.path); r.repo.IsFile(page) && pageURL(page) != "" {
			return Join(strings.TrimSuffix(strings.TrimSuffix(pageURL(page), "/"), ".html"), file.path[len(dir):]), true
		}
	}
	return "", true
}
