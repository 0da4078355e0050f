package normalize

import (
	"cmp"
	"regexp"
	"sort"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// An outline maps the fragments that work on the site to those of plain Markdown.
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
func (n *normalizer) endsHeading(s span) bool {
	headings := n.Headings
	i := sort.Search(len(headings), func(i int) bool { return headings[i].Content.End >= s.End })
	return i < len(headings) && headings[i].Content.End == s.End
}

// outline reads the headings, and removes their attributes.
func (n *normalizer) outline() outline {
	o := outline{map[string]string{}, map[string]string{}}
	for _, m := range n.Matches("=", htmlID) {
		o.exact[m.Groups[0]] = "#" + m.Groups[0]
	}
	nextID := plain.Numbered(plain.Slug)
	for i, h := range n.Headings {
		text, own := plain.Visible(h.Plain), ""
		if m := headingAttributes.FindStringSubmatchIndex(n.Slice(h.Content)); m != nil && !n.Literal.Has(h.Content.End-1) {
			n.Replace(span{Start: h.Content.Start + m[0], End: h.Content.End}, "")
			text, own = headingAttributes.ReplaceAllString(text, ""), n.Slice(h.Content)[max(m[2], 0):max(m[3], 0)]
		}
		if i == 0 && n.RepeatsTitle(text) {
			continue
		}
		id := nextID(text)
		o.exact[own], o.exact[id] = "#"+id, "#"+id
		for _, key := range []string{id, "heading" + id, plain.EntityNames(text)} {
			if _, taken := o.loose[plain.Letters(key)]; !taken {
				o.loose[plain.Letters(key)] = "#" + id
			}
		}
	}
	return o
}

// fragment returns the plain form of a link within the article. One that
// names nothing here goes to the original, where the site may have made it.
func (n *normalizer) fragment(offset int, ref string, o outline) string {
	id := plain.UnescapeURL(ref[len("#"):])
	if anchor := cmp.Or(o.exact[id], o.loose[plain.Letters(id)]); anchor != "" {
		return anchor
	}
	if n.Native {
		return ref
	}
	if original := n.Site.URL(); original != "" {
		n.Warn(offset, "no heading in the article matches %q, so the link goes to the original; check its spelling", ref)
		return plain.EscapeURL(original + ref)
	}
	n.Warn(offset, "no heading in the article matches %q, so the link is left out; check its spelling", ref)
	return ""
}
