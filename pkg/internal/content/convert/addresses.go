package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z\d+-]*:`)

func isAbsolute(ref string) bool { return scheme.MatchString(ref[:min(len(ref), 40)]) }

// unrouted is what Docusaurus puts before a path that its router must leave alone.
const unrouted = "pathname://"

// address returns what a link should point to, or "" if it cannot point
// anywhere. An address that is fine already comes back as it is.
func (c *converter) address(offset int, ref string) string {
	ref = strings.TrimPrefix(ref, unrouted)
	switch {
	case strings.Contains(ref, unknown):
		return ""
	case isAbsolute(ref) && hasLiquid(ref):
		return EscapeURL(ref)
	case isAbsolute(ref) || strings.HasPrefix(ref, heldOpen):
		return ref
	case strings.HasPrefix(ref, "//"):
		return "https:" + EscapeURL(ref)
	}
	url, problem := c.Site.Link(ref)
	c.report(offset, problem)
	return EscapeURL(withoutMarkers(url))
}

// image is address for an image.
func (c *converter) image(offset int, ref string) string {
	ref = strings.TrimPrefix(ref, unrouted)
	switch {
	case strings.Contains(ref, unknown):
		return ""
	case strings.HasPrefix(ref, heldOpen):
		return ref
	case strings.HasPrefix(ref, "data:") && c.to == DevTo:
		c.warn(offset, "dev.to refuses an image that is written into the article, so it is left out; save it as a file")
		return ""
	}
	if i := strings.Index(ref, heldOpen); i > 0 { // Hashnode's alignment
		if url := c.image(offset, ref[:i]); url != "" {
			return url + ref[i:]
		}
		return ""
	}
	image, problem := c.Site.Image(ref)
	c.report(offset, problem)
	if image.URL == "" || image.URL == ref && image.Path == "" && !hasLiquid(ref) {
		return image.URL
	}
	return c.holdImage(post.Image{Path: image.Path, Hash: image.Hash, URL: EscapeURL(withoutMarkers(image.URL)), Hosted: image.Hosted})
}

// addresses makes every link and image absolute, and points fragments at the
// platform's names for the headings.
func (c *converter) addresses() {
	outline := c.outline()
	resolve := func(d markdown.Destination, image bool) bool {
		var url string
		switch {
		case d.URL == "" || d.URL == "#":
			return false
		case image:
			url = c.image(d.Start, d.URL)
		case strings.HasPrefix(d.URL, "#"):
			url = c.fragment(d.Start, d.URL, outline)
		default:
			url = c.address(d.Start, d.URL)
		}
		if raw := c.text(d.Span); url != "" && (url != d.URL || strings.ContainsAny(raw, "<{`")) {
			c.replace(d.Span, EscapeURL(url))
		}
		return url != ""
	}

	images, usable := map[string]bool{}, map[string]bool{}
	for _, l := range c.doc.Links {
		images[l.Reference] = images[l.Reference] || l.Image
	}
	for _, d := range c.doc.Definitions {
		// Of two definitions the first counts, but dev.to takes the last.
		if _, repeated := usable[d.Reference]; repeated {
			c.remove(d.Span)
		} else if usable[d.Reference] = resolve(d.Destination, images[d.Reference]); !usable[d.Reference] {
			c.remove(d.Span)
		}
	}
	for _, l := range c.doc.Links {
		if c.doc.Preformatted.Has(l.Start) || usable[l.Reference] || l.Reference == "" && resolve(l.Destination, l.Image) {
			continue
		}
		c.replace(span{Start: l.Start, End: l.Label.Start}, "")
		c.replace(span{Start: l.Label.End, End: l.End}, "")
	}
	c.htmlFragments(outline)
	c.spacedAddresses()
}

var hrefFragment = regexp.MustCompile(`href=["'](#[^"'\s]+)["']`)

func (c *converter) htmlFragments(o outline) {
	for _, m := range c.matches("href=", hrefFragment) {
		if url := c.fragment(m.Start, m.groups[0], o); url != m.groups[0] && url != "" {
			c.replace(m.span, `href="`+url+`"`)
		}
	}
}

var spacedAddress = regexp.MustCompile(`(!?)\[([^\[\]\n]*)\]\(([^\s()"'][^()"'\n]*\.[A-Za-z\d]{2,8})( +=\d*%?x\d*%?)?( +"[^"\n]*")?\)`)

// spacedAddresses converts "![Pot](tea pot.png)" and "![Pot](pot.png =300x)".
// CommonMark reads those as text, but kramdown, Obsidian and dev.to do not.
func (c *converter) spacedAddresses() {
	if !slices.ContainsFunc(c.doc.Prose, func(s span) bool { return strings.Contains(c.text(s), "](") }) {
		return
	}
	for _, m := range c.matches("](", spacedAddress) {
		isImage, label, ref, size, title := m.groups[0] != "", m.groups[1], m.groups[2], m.groups[3], m.groups[4]
		resolve := c.address
		if isImage {
			resolve = c.image
		}
		if !c.doc.Prose.Has(m.Start) || !strings.Contains(ref+size, " ") {
			continue
		}
		if url := resolve(m.Start, ref); url != "" {
			c.replace(span{Start: m.End - len(ref+size+title+")"), End: m.End - len(title+")")}, EscapeURL(url))
		} else {
			c.replace(m.span, label)
		}
	}
}
