package generator

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/source/listing"
)

type hugo struct {
	// layers are the configuration's files, the one that wins first.
	layers []*tree.Node
	// languageOf holds the languages that have a content folder of their own.
	languageOf      map[string]string
	defaultLanguage string
	ignored         []*regexp.Regexp
	// dateSources are where a page's date is looked for, in order.
	dateSources           []string
	keepCase, dropAccents bool
}

// placeholderURL is what "hugo new site" and the themes' samples write. It stays
// in the configuration of a site whose workflow builds with --baseURL.
var placeholderURL = regexp.MustCompile(`^(?:https?:)?//(?:www\.)?(?:example\.org|(?:examplesite|your[-_]?domain)\.com)(?:/|$)`)

func newHugo(p *Project) dialect {
	h := &hugo{languageOf: map[string]string{}}
	h.readLayers(p, "config/production")
	h.readLayers(p, "config/_default")
	h.layers = append(h.layers, p.config(p.repo.First(p.Root, configs("hugo", "config")...)).Data)

	if base := h.get("baseURL").String(); !placeholderURL.MatchString(base) {
		p.setURL(base)
	}
	p.setLocation(h.get("timeZone").String())
	h.readFolders(p)
	p.blogSections = each(append(texts(h.get("mainSections")), texts(h.get("params", "mainSections"))...), strings.ToLower)
	h.keepCase, h.dropAccents = h.get("disablePathToLower").True(), h.get("removePathAccents").True()
	h.dateSources = texts(h.get("frontmatter", "date"))
	h.readLanguages(p)
	return h
}

// readFolders finds where the content and the static files are.
func (h *hugo) readFolders(p *Project) {
	p.content = p.paths(cmp.Or(h.get("contentDir").String(), "content"))
	p.static = append(p.static, p.paths(texts(h.get("staticDir"))...)...)
	for _, mount := range h.get("module", "mounts").Items() {
		switch dir := path.Join(p.Root, mount.Get("source").String()); path.Clean(mount.Get("target").String()) {
		case "content":
			p.content = append(p.content, dir)
			if language := mount.Get("lang").String(); language != "" {
				h.languageOf[dir] = language
			}
		case "static":
			p.static = append(p.static, dir)
		}
	}
	// A language's folder may lie inside the content folder.
	slices.SortStableFunc(p.content, func(a, b string) int { return len(b) - len(a) })
	for _, pattern := range h.get("ignoreFiles").Items() {
		if ignored, err := regexp.Compile(pattern.String()); err == nil && !pattern.Empty() {
			h.ignored = append(h.ignored, ignored)
		}
	}
}

// readLayers reads a configuration folder, in which a file's name is its key:
// permalinks.toml holds permalinks, and languages.fr.toml holds languages.fr.
func (h *hugo) readLayers(p *Project, dir string) {
	for _, name := range p.repo.FilesIn(path.Join(p.Root, dir)) {
		keys := strings.Split(listing.Stem(name), ".")
		if !listing.IsData(name) || !hugoConfigNames[keys[0]] {
			continue
		}
		layer := p.config(name).Data
		if layer == nil {
			continue
		}
		if inner := layer.Get(keys[0]); inner != nil && len(layer.Children) == 1 {
			layer = inner
		}
		if keys[0] != "hugo" && keys[0] != "config" && (keys[0] != "languages" || len(keys) == 1) {
			layer = nested(keys[0], layer)
		}
		if len(keys) > 1 {
			layer = nested("languages", nested(keys[1], layer))
		}
		h.layers = append(h.layers, layer)
	}
}

var hugoConfigNames = set("hugo", "config", "permalinks", "languages", "params", "frontmatter", "cascade", "module")

func nested(key string, value *tree.Node) *tree.Node {
	field := *value
	field.Key = key
	return &tree.Node{Kind: tree.Map, Children: []*tree.Node{&field}}
}

func (h *hugo) get(keys ...string) *tree.Node {
	for _, layer := range h.layers {
		if value := layer.Get(keys...); value != nil {
			return value
		}
	}
	return nil
}

// setting returns a value that the page's language may have its own of.
func (h *hugo) setting(p *Page, keys ...string) *tree.Node {
	return cmp.Or(h.get(append([]string{"languages", h.language(p.Place)}, keys...)...), h.get(keys...))
}

func (h *hugo) readLanguages(p *Project) {
	h.defaultLanguage = strings.ToLower(cmp.Or(h.get("defaultContentLanguage").String(), "en"))
	p.languages = set(h.defaultLanguage)
	for _, layer := range h.layers {
		for _, language := range layer.Get("languages").Fields() {
			code := strings.ToLower(language.Key)
			p.languages[code] = true
			if dir := path.Join(p.Root, language.Get("contentDir").String()); dir != p.Root && !slices.Contains(p.content, dir) {
				h.languageOf[dir] = code
				p.content = slices.Insert(p.content, 0, dir)
			}
		}
	}
}

func (h *hugo) language(p *Place) string {
	return strings.ToLower(cmp.Or(p.suffix, h.languageOf[p.contentDir], h.defaultLanguage))
}

// translate returns the place that p would have among a language's own content.
func (h *hugo) translate(p *Place, language string) *Place {
	for _, dir := range p.content {
		if cmp.Or(h.languageOf[dir], h.defaultLanguage) == language {
			return p.locate(path.Join(dir, p.rest))
		}
	}
	return p
}

// defaults returns the cascades that reach the page, which may hold it back.
func (h *hugo) defaults(p *Page) (values []*tree.Node) {
	cascades := slices.Clone(h.get("cascade").Items())
	for _, section := range p.data {
		cascades = append(cascades, section.Data.Get("cascade").Items()...)
	}
	for _, cascade := range cascades {
		if h.isTarget(p, cmp.Or(cascade.Get("target"), cascade.Get("_target"))) {
			values = append(values, cascade, cascade.Get("params"))
		}
	}
	return values
}

// isTarget reports whether a cascade reaches p when the public site is built.
func (h *hugo) isTarget(p *Page, target *tree.Node) bool {
	allows := func(key, value string) bool {
		glob := strings.ToLower(target.Get(key).String())
		return glob == "" || doublestar.MatchUnvalidated(glob, strings.ToLower(value))
	}
	return allows("kind", "page") && allows("environment", "production") && allows("lang", h.language(p.Place)) &&
		allows("path", "/"+p.folder()+p.fullName)
}

func (h *hugo) adjust(p *Page) {
	if len(p.languages) > 1 {
		p.Language = cmp.Or(p.Language, h.language(p.Place))
	}
	render := cmp.Or(p.Front.Get("build", "render"), p.Front.Get("_build", "render"))
	list := cmp.Or(p.Front.Get("build", "list"), p.Front.Get("_build", "list"))
	file := "/" + p.path
	if listing.IsKnittable(file) {
		file = withExtension(file, ".html") // Hugo is told to ignore it, and builds what it is knitted to.
	}
	matches := func(ignored *regexp.Regexp) bool { return ignored.MatchString(file) }
	p.draftIf(render.False() || render.String() == "never" || render.String() == "link", "Hugo does not render it")
	p.draftIf(list.False() || list.String() == "never", "Hugo does not list it")
	p.draftIf(slices.ContainsFunc(h.ignored, matches), "Hugo's ignoreFiles leaves it out")
}

// expire holds back a page that Hugo has taken off the site.
func (p *Page) expire(now time.Time, location *time.Location) {
	for _, key := range []string{"expiryDate", "unpublishDate"} {
		// Hugo writes the zero time for a date that is not set.
		if date, err := article.ParseDate(p.text(key), location); err == nil && date.Year() > 1 {
			p.draftIf(date.Before(now), "its "+key+" has passed")
			p.Turns = append(p.Turns, date)
		}
	}
}

func (h *hugo) ownRoute(p *Page) string {
	route := p.text("url")
	if route == "" || strings.Contains(route, "://") {
		return ""
	}
	route, err := h.expand(p, route)
	if err != nil {
		return ""
	}
	if !strings.HasPrefix(route, "/") {
		route = h.prefix(p) + route
	}
	if path.Ext(route) == "" {
		route += "/"
	}
	return route
}

func (h *hugo) prefix(p *Page) string {
	if language := h.language(p.Place); language != h.defaultLanguage || h.get("defaultContentLanguageInSubdir").True() {
		return "/" + language + "/"
	}
	return "/"
}

func (h *hugo) route(p *Page) (route string, err error) {
	// A list of permalinks matches pages by rules of its own, and a language with
	// its own host is a site of its own.
	ownHost := h.get("languages", h.language(p.Place), "baseURL") != nil
	if !p.served || h.setting(p, "permalinks").Is(tree.List) || ownHost {
		return "", ErrNoPattern
	}
	section := cmp.Or(p.section(), "/")
	pattern := cmp.Or(h.setting(p, "permalinks", "page", section).String(), h.setting(p, "permalinks", section).String())
	switch {
	case p.isHome():
		return h.prefix(p), nil
	case pattern == "" || p.isSection():
		// In a file's path, every space has become a hyphen already.
		folder, name := strings.ReplaceAll(p.folder(), " ", "-"), strings.ReplaceAll(p.fullName, " ", "-")
		route = eachPart(folder+cmp.Or(h.slug(p), name), h.slugify)
	default:
		if route, err = h.expand(p, pattern); !h.keepCase {
			route = strings.ToLower(route)
		}
		// Hugo unescapes an expanded pattern as a query, where "+" is a space.
		route = spacedHyphen.ReplaceAllString(strings.TrimRight(strings.ReplaceAll(route, "+", " "), " /"), "-")
		if strings.Contains(route, "%") {
			route = eachPart(unescape(route), h.slugify)
		}
	}
	route = h.prefix(p) + strings.Trim(route, "/")
	if ugly := h.setting(p, "uglyURLs"); (ugly.True() || ugly.Get(section).True()) && !p.isSection() {
		return route + ".html", err
	}
	return route + "/", err
}

// slug returns the slug key, or the one that Hugo takes from a dated name.
func (h *hugo) slug(p *Page) string {
	if p.Slug == "" && slices.Contains(h.dateSources, ":filename") && p.name != p.fullName {
		return p.name
	}
	return strings.Trim(p.Slug, "-")
}

// date returns the date that Hugo makes an address from. It reads the one in a
// file's name only if told to.
func (h *hugo) date(p *Page) time.Time {
	switch rank := slices.Index(h.dateSources, ":filename"); {
	case rank == 0 && !p.nameDate.IsZero():
		return p.nameDate
	case rank < 0 && p.DateKey == "":
		return time.Time{}
	}
	return p.Dated
}

var (
	hugoToken       = regexp.MustCompile(`:[A-Za-z0-9]+(\[[^]]*\])?`)
	hugoDateLayouts = map[string]string{
		":year": "2006", ":month": "01", ":day": "02", ":monthname": "January", ":weekdayname": "Monday",
		":2006": "2006", ":06": "06", ":01": "01", ":1": "1", ":02": "02", ":2": "2", ":Jan": "Jan", ":January": "January",
	}
)

func (h *hugo) expand(p *Page, pattern string) (string, error) {
	return expand(pattern, hugoToken, func(t string) (string, error) {
		if layout, ok := hugoDateLayouts[t]; ok {
			return formatDate(h.date(p), layout)
		}
		value, err := h.tokenValue(p, t)
		return strings.TrimSuffix(eachPart(value, h.slugify), "#"), err
	})
}

func (h *hugo) tokenValue(p *Page, t string) (string, error) {
	switch t {
	case ":section":
		return p.section(), nil
	case ":title":
		return p.Written.Title, nil
	case ":slug":
		return cmp.Or(h.slug(p), p.Written.Title), nil
	case ":filename", ":contentbasename":
		return p.fullName, nil
	case ":slugorfilename", ":slugorcontentbasename":
		return cmp.Or(h.slug(p), p.fullName), nil
	case ":yearday":
		return strconv.Itoa(h.date(p).YearDay()), nil
	case ":weekday":
		return strconv.Itoa(int(h.date(p).Weekday())), nil
	}
	sections := h.sections(p)
	switch t {
	case ":sections":
		return path.Join(sections...), nil
	case ":sections[1:]":
		return path.Join(sections[min(1, len(sections)):]...), nil
	case ":sections[last]":
		return path.Join(sections[max(0, len(sections)-1):]...), nil
	case ":sections[:last]":
		return path.Join(sections[:max(0, len(sections)-1)]...), nil
	}
	return "", ErrNoPattern
}

// sections returns the folders down to the page's section: the deepest that
// has an _index.md, or else the topmost.
func (*hugo) sections(p *Page) []string {
	depth := min(1, len(p.dirs))
	for i, file := range sectionFiles(p.Place) {
		if i <= len(p.dirs) && p.repo.IsFile(file) {
			depth = max(depth, i)
		}
	}
	return p.dirs[:depth]
}

var (
	spacedHyphen = regexp.MustCompile(` *- *| +`)
	wideSpace    = regexp.MustCompile(`[\s\pZ]`)
	// hugoKeeps matches what stays in a path. Of numbers that is only the digits.
	hugoKeeps = regexp.MustCompile(`%[[:xdigit:]]{2}|[\pL\pM\p{Nd} ._#+~@\\-]+`)
)

func (h *hugo) slugify(name string) string {
	if h.dropAccents {
		name = unaccent(name)
	}
	if !h.keepCase {
		name = strings.ToLower(name)
	}
	name = strings.Join(hugoKeeps.FindAllString(wideSpace.ReplaceAllString(name, " "), -1), "")
	if name = strings.TrimSpace(name); !strings.Contains(name, " ") {
		return name
	}
	return spacedHyphen.ReplaceAllString(name, "-")
}
