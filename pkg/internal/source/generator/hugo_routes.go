package generator

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/source/article/tree"
)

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
		return p.Title, nil
	case ":slug":
		return cmp.Or(h.slug(p), p.Title), nil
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

var spacedHyphen = regexp.MustCompile(` *- *| +`)

func (h *hugo) slugify(name string) string {
	if h.dropAccents {
		name = unaccent(name)
	}
	if !h.keepCase {
		name = strings.ToLower(name)
	}
	if name = strings.TrimSpace(only(name, ` -._#+~@`)); !strings.Contains(name, " ") {
		return name
	}
	return spacedHyphen.ReplaceAllString(name, "-")
}
