package convert

import (
	"net/url"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// An outline maps the fragments that work on the site to the platform's.
type outline struct {
	// exact has ids as generators make them. loose has their letters and digits
	// alone, since each generator treats punctuation in its own way.
	exact, loose map[string]string
}

var (
	headingAttributes = regexp.MustCompile(`\s*\\?\{:? ?(?:#([^\s{}\\]+)|\.[\w-]+|[a-z]+=)[^{}]*\}$`)
	htmlID            = regexp.MustCompile(`\s(?:id|name)=["']([^"'\s]+)["']`)
)

// endsHeading reports whether s is the end of a heading's content.
func (c *converter) endsHeading(s span) bool {
	headings := c.doc.Headings
	i := sort.Search(len(headings), func(i int) bool { return headings[i].Content.End >= s.End })
	return i < len(headings) && headings[i].Content.End == s.End
}

// outline reads the headings. It removes their ids, and a first heading that
// repeats the title.
func (c *converter) outline() outline {
	o := outline{map[string]string{}, map[string]string{}}
	for _, m := range c.matches("=", htmlID) {
		o.exact[m.groups[0]] = "#" + m.groups[0]
	}
	onSite, onPlatform := numbering{}, HeadingIDs(c.to)
	for i, h := range c.doc.Headings {
		text, id := c.visible(h.Plain), ""
		var attributes span
		if m := headingAttributes.FindStringSubmatchIndex(c.text(h.Content)); m != nil && !c.doc.Literal.Has(h.Content.End-1) {
			attributes = span{Start: h.Content.Start + m[0], End: h.Content.End}
			text, id = headingAttributes.ReplaceAllString(text, ""), c.text(h.Content)[max(m[2], 0):max(m[3], 0)]
		}
		if i == 0 && c.repeatsTitle(h.Span, text) {
			c.remove(h.Span)
			continue
		}
		if attributes.End > 0 {
			c.replace(attributes, "")
		}
		anchor := "#" + onPlatform(text)
		slug := onSite.next(siteSlug(text))
		for _, key := range []string{id, slug} {
			o.exact[key] = anchor
		}
		for _, key := range []string{slug, "heading" + slug, devToSlug(text)} {
			if _, taken := o.loose[letters(key)]; !taken {
				o.loose[letters(key)] = anchor
			}
		}
	}
	return o
}

func (c *converter) repeatsTitle(heading span, text string) bool {
	return strings.TrimSpace(c.visible(c.doc.Source[:heading.Start])) == "" &&
		slices.ContainsFunc(c.Titles, func(title string) bool {
			return title == text || letters(text) != "" && letters(title) == letters(text)
		})
}

// fragment returns the platform's form of a link within the article. One that
// names nothing here goes to the original, where the site may have made it.
func (c *converter) fragment(offset int, ref string, o outline) string {
	id := ref[len("#"):]
	if decoded, err := url.PathUnescape(id); err == nil {
		id = decoded
	}
	if anchor, ok := o.exact[id]; ok {
		return anchor
	}
	if anchor, ok := o.loose[letters(id)]; ok {
		return anchor
	}
	if c.Dialect.Native == c.to {
		return ref
	}
	if original := c.Site.URL(); original != "" {
		c.warn(offset, "no heading in the article matches %q, so the link goes to the original; check its spelling", ref)
		return EscapeURL(original + ref)
	}
	c.warn(offset, "no heading in the article matches %q, so the link is left out; check its spelling", ref)
	return ""
}

// HeadingIDs returns a function that gives each of a post's headings, in turn,
// the id that it has on the platform.
func HeadingIDs(on Platform) func(text string) string {
	if on != Hashnode {
		return devToSlug
	}
	seen := numbering{}
	return func(text string) string { return "heading-" + seen.next(hashnodeSlug(text)) }
}

// A numbering tells equal slugs apart: "tea", "tea-1".
type numbering map[string]int

func (n numbering) next(slug string) string {
	if n[slug]++; n[slug] > 1 {
		return slug + "-" + strconv.Itoa(n[slug]-1)
	}
	return slug
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func keep(text string, wanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}, strings.ToLower(text))
}

// letters returns text's letters and digits, in lower case and without accents.
func letters(text string) string { return keep(norm.NFD.String(text), isWordRune) }

// siteSlug is GitHub's id for a heading, which most generators follow.
func siteSlug(text string) string {
	slug := keep(text, func(r rune) bool { return isWordRune(r) || unicode.IsMark(r) || strings.ContainsRune(" -_", r) })
	return strings.ReplaceAll(slug, " ", "-")
}

// devToSlug drops all punctuation, hyphens too. dev.to works on the heading's
// HTML, so "&" leaves "amp" behind.
func devToSlug(text string) string {
	text = strings.NewReplacer("&", "amp", "<", "lt", ">", "gt").Replace(text)
	slug := keep(text, func(r rune) bool { return isWordRune(r) || unicode.IsMark(r) || r == ' ' })
	return strings.Join(strings.Fields(slug), "-")
}

func hashnodeSlug(text string) string {
	slug := keep(norm.NFD.String(strings.ReplaceAll(text, "-", " ")), func(r rune) bool { return isWordRune(r) || r == ' ' })
	return norm.NFC.String(strings.Join(strings.Fields(slug), "-"))
}
