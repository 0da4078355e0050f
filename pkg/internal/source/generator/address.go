package generator

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

var (
	// ErrNoPattern means that only the permalink setting can give the address.
	ErrNoPattern = errors.New("no pattern is known")
	errUndated   = errors.New(`it holds the date, and the article has none; add "date:" to the front matter`)
)

var (
	token = regexp.MustCompile(`:[a-z]+`)
	// namingTokens are those that tell one article from another.
	namingTokens = []string{":slug", ":name", ":title", ":path", ":id"}
	userTokens   = append([]string{":year", ":month", ":day", ":section", ":categories"}, namingTokens...)
	dateLayouts  = map[string]string{":year": "2006", ":month": "01", ":day": "02"}
)

// CheckPattern checks the permalink setting.
func CheckPattern(pattern string) error {
	if strings.Contains(pattern, "://") {
		return fmt.Errorf("%q is a whole address; put the host in site-url, and only the rest here, as in /blog/:slug/", pattern)
	}
	tokens := token.FindAllString(pattern, -1)
	for _, t := range tokens {
		if !slices.Contains(userTokens, t) {
			return suggest.Unknown("token", t, userTokens)
		}
	}
	if !slices.ContainsFunc(tokens, func(t string) bool { return slices.Contains(namingTokens, t) }) {
		return fmt.Errorf("%q would give many articles one address; add one of %s", pattern, strings.Join(namingTokens, ", "))
	}
	return nil
}

// Route returns the page's address from the site's URL. What the page says of
// itself comes first, then the user's pattern, then the generator's.
func (p *Page) Route(pattern string) (string, error) {
	if route := p.dialect.ownRoute(p); route != "" {
		return unescape(route), nil
	}
	route, err := p.routeBy(pattern)
	if p.Generator == Hugo { // It alone spells a slug's escapes as they were written.
		return route, err
	}
	return unescape(route), err
}

func (p *Page) routeBy(pattern string) (string, error) {
	if pattern == "" {
		return p.dialect.route(p)
	}
	if p.Generator == Docusaurus && p.Slug != "" && strings.Contains(pattern, ":year") {
		// There a slug takes the place of the date as well as the name.
		pattern = pattern[:strings.IndexByte(pattern, ':')] + ":slug" + pattern[len(strings.TrimRight(pattern, "/")):]
	}
	fixed, _, _ := strings.Cut(pattern, ":")
	return expand(pattern, token, func(t string) (string, error) {
		value, err := p.tokenValue(t)
		if (t == ":path" || t == ":slug") && strings.Contains(pattern, fixed+t) {
			// /blog/:path means the same as /:path for a file in blog/.
			value = strings.TrimPrefix(strings.TrimPrefix(value, "/"), path.Base(fixed)+"/")
		}
		return value, err
	})
}

func (p *Page) tokenValue(t string) (string, error) {
	slugify := p.dialect.slugify
	switch t {
	case ":slug":
		if m, ok := p.dialect.(*mkdocs); ok {
			return cmp.Or(p.slugKey(), m.slug(p)), nil
		}
		return cmp.Or(p.slugKey(), slugify(p.name)), nil
	case ":id":
		return cmp.Or(p.slugKey(), eachPart(strings.TrimPrefix(p.folder(), p.section()+"/")+p.fullName, slugify)), nil
	case ":name":
		return slugify(p.name), nil
	case ":path":
		return eachPart(p.folder()+p.fullName, slugify), nil
	case ":section":
		return slugify(p.section()), nil
	case ":categories":
		return eachPart(strings.ToLower(strings.Join(p.Categories, "/")), slugify), nil
	case ":title":
		switch p.Generator {
		case Jekyll:
			return slugify(cmp.Or(p.Slug, p.name)), nil
		case Hugo:
			return slugify(p.Written.Title), nil
		}
		return hyphenate(unaccent(p.Written.Title)), nil
	}
	return formatDate(p.Dated, dateLayouts[t])
}

// slugKey returns the slug key as it appears in an address.
func (p *Page) slugKey() string {
	if g := p.Generator; g == Hugo || g == Zola || g == Jekyll {
		return eachPart(p.Slug, p.dialect.slugify)
	}
	return strings.Trim(p.Slug, "/")
}

// SuggestedPattern returns the permalink setting that the site's files show to be
// right for the page and its neighbours, or "". It is only for a message.
func (p *Page) SuggestedPattern() string {
	if a, ok := p.dialect.(*astro); ok {
		return a.patterns()[p.section()]
	}
	return ""
}

// expand replaces each token in pattern with its value.
func expand(pattern string, tokens *regexp.Regexp, value func(token string) (string, error)) (route string, err error) {
	route = tokens.ReplaceAllStringFunc(pattern, func(t string) string {
		text, fault := value(t)
		err = cmp.Or(err, fault)
		return text
	})
	if err != nil {
		return "", err
	}
	return route, nil
}

func formatDate(date time.Time, layout string) (string, error) {
	if date.IsZero() {
		return "", errUndated
	}
	return date.Format(layout), nil
}

var betweenEscapes = regexp.MustCompile(`%[[:xdigit:]]{2}|[^%]+`)

// Join returns the address of a route. Escapes stay as they are, if all are well formed.
func Join(siteURL, route string) string {
	if route = "/" + route; strings.HasSuffix(route, "/index.html") {
		route = strings.TrimSuffix(route, "index.html")
	}
	clean := path.Clean(route)
	if strings.HasSuffix(route, "/") && clean != "/" {
		clean += "/"
	}
	escape := func(text string) string { return (&url.URL{Path: "/" + text}).EscapedPath()[1:] }
	if unescape(clean) == clean {
		return siteURL + escape(clean)
	}
	return siteURL + betweenEscapes.ReplaceAllStringFunc(clean, func(part string) string {
		if part[0] == '%' {
			return part
		}
		return escape(part)
	})
}

// withExtension returns a path with another extension.
func withExtension(file, extension string) string {
	return strings.TrimSuffix(file, path.Ext(file)) + extension
}

// unescape undoes a path's escapes, if they are well formed.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// eachPart applies slugify to each part of a path.
func eachPart(route string, slugify func(string) string) string {
	return strings.Join(each(strings.Split(route, "/"), slugify), "/")
}

// hyphenate joins the words of text with hyphens, in lower case.
func hyphenate(text string) string { return strings.ToLower(joinWords(text, "")) }

// joinWords puts a hyphen for each run of anything but letters, digits and keep.
func joinWords(text, keep string) string { return strings.Join(words(text, keep), "-") }

// only drops everything but letters, digits and keep.
func only(text, keep string) string { return strings.Join(words(text, keep), "") }

func words(text, keep string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) && !strings.ContainsRune(keep, r)
	})
}

func without(text string, drop func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(text, drop), "")
}

// unaccent turns é into e.
func unaccent(text string) string {
	return norm.NFC.String(without(norm.NFD.String(text), func(r rune) bool { return r >= 0x300 && r <= 0x36f }))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
