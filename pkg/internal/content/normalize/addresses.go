package normalize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// pathPrefix is how Docusaurus and Pelican say what kind of path follows.
var pathPrefix = regexp.MustCompile(`^(?:pathname://|\{(?:static|attach|filename)\})`)

// address returns what a link should point to, or "" if it cannot point
// anywhere. An address that is fine already comes back as it is.
func (n *normalizer) address(offset int, ref string) string {
	ref = pathPrefix.ReplaceAllString(ref, "")
	switch {
	case strings.Contains(ref, plain.Unknown):
		return ""
	case plain.IsAbsolute(ref) && tags.HasLiquid(ref), strings.HasPrefix(ref, "//"):
		return plain.EscapeURL(plain.WithScheme(ref))
	case plain.IsAbsolute(ref) || strings.HasPrefix(ref, plain.ObjectOpen):
		return ref
	}
	url, problem := n.Site.Link(ref)
	n.Report(offset, problem)
	return plain.EscapeURL(plain.WithoutMarkers(url))
}

// image is address for an image.
func (n *normalizer) image(offset int, ref string) string {
	ref = pathPrefix.ReplaceAllString(ref, "")
	switch i := strings.Index(ref, plain.ObjectOpen); {
	case strings.Contains(ref, plain.Unknown):
		return ""
	case i == 0:
		return ref
	case i > 0: // markup that is kept, such as an alignment
		if url := n.image(offset, ref[:i]); url != "" {
			return url + ref[i:]
		}
		return ""
	}
	image, problem := n.Site.Image(ref)
	n.Report(offset, problem)
	if image.URL == "" || image.URL == ref && image.Path == "" && !tags.HasLiquid(ref) {
		return image.URL
	}
	image.URL = plain.EscapeURL(plain.WithoutMarkers(image.URL))
	return n.Add(plain.Image(image))
}

// addresses makes every link and image absolute, and points fragments at the ids
// that the headings have in plain Markdown.
func (n *normalizer) addresses() {
	outline := n.outline()
	resolve := func(d markdown.Destination, image bool) bool {
		var url string
		switch {
		case d.URL == "" || d.URL == "#":
			return false
		case image:
			url = n.image(d.Start, d.URL)
		case strings.HasPrefix(d.URL, "#"):
			url = n.fragment(d.Start, d.URL, outline)
		default:
			url = n.address(d.Start, d.URL)
		}
		if raw := n.Slice(d.Span); url != "" && (url != d.URL || strings.ContainsAny(raw, "<{`")) {
			n.Replace(d.Span, plain.EscapeURL(url))
		}
		return url != ""
	}

	images, usable := map[string]bool{}, map[string]bool{}
	for _, l := range n.Links {
		images[l.Reference] = images[l.Reference] || l.Image
	}
	for _, d := range n.Definitions {
		// Of two definitions the first counts, but some platforms take the last.
		if _, repeated := usable[d.Reference]; repeated {
			n.Remove(d.Span)
		} else if usable[d.Reference] = resolve(d.Destination, images[d.Reference]); !usable[d.Reference] {
			n.Remove(d.Span)
		}
	}
	for _, l := range n.Links {
		if n.Preformatted.Has(l.Start) || usable[l.Reference] || l.Reference == "" && resolve(l.Destination, l.Image) {
			continue
		}
		n.Replace(span{Start: l.Start, End: l.Label.Start}, "")
		n.Replace(span{Start: l.Label.End, End: l.End}, "")
	}
	n.MoveHrefs(func(offset int, ref string) string { return n.fragment(offset, ref, outline) })
}

var spacedAddress = regexp.MustCompile(`(!?)\[([^\[\]\n]*)\]\(([^\s()"'][^()"'\n]*\.[A-Za-z\d]{2,8})( +=\d*%?x\d*%?)?( +"[^"\n]*")?\)`)

// spacedAddresses converts "![Pot](tea pot.png)" and "![Pot](pot.png =300x)".
// CommonMark reads those as text, but kramdown, Obsidian and others do not.
func (n *normalizer) spacedAddresses() {
	if !slices.ContainsFunc(n.Prose, func(s span) bool { return strings.Contains(n.Slice(s), "](") }) {
		return
	}
	for _, m := range n.Matches("](", spacedAddress) {
		isImage, label, ref, size, title := m.Groups[0] != "", m.Groups[1], m.Groups[2], m.Groups[3], m.Groups[4]
		resolve := n.address
		if isImage {
			resolve = n.image
		}
		if !n.Prose.Has(m.Start) || !strings.Contains(ref+size, " ") {
			continue
		}
		if url := resolve(m.Start, ref); url != "" {
			n.Replace(span{Start: m.End - len(ref+size+title+")"), End: m.End - len(title+")")}, plain.EscapeURL(url))
		} else {
			n.Replace(m.Span, label)
		}
	}
}

// An outline maps the fragments that work on the site to those of plain Markdown.
type outline struct {
	// exact has ids as generators make them. loose has their letters and digits
	// alone, since each generator treats punctuation in its own way.
	exact, loose map[string]string
}

var (
	headingAttributes = regexp.MustCompile(`\s*\\?\{:? ?(?:(?:\.[\w-]+ +)*#([^\s{}\\]+)[^{}]*|(?:\.[\w-]|[a-z][a-z-]*=)[^{}]*|-)\}$`)
	emojiCode         = regexp.MustCompile(`:[a-z\d_+-]+:`)
	htmlID            = regexp.MustCompile(`\s(?:id|name)=["']([^"'\s]+)["']`)
)

// endsHeading reports whether s is the end of a heading's content.
func (n *normalizer) endsHeading(s span) bool {
	_, found := slices.BinarySearchFunc(n.Headings, s.End, func(h markdown.Heading, end int) int { return h.Content.End - end })
	return found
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
		for _, key := range []string{id, "heading" + id, plain.EntityNames(text), emojiCode.ReplaceAllString(text, "")} {
			o.loose[plain.Letters(key)] = cmp.Or(o.loose[plain.Letters(key)], "#"+id)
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
