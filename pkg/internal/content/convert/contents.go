package convert

import (
	"regexp"
	"slices"
	"strings"
)

var (
	kramdownTOC = regexp.MustCompile(`(?:[-*]|1\.) .*\n *\{: ?toc\}`)
	tocMarker   = regexp.MustCompile(`(?i)\[\[?_?toc_?\]\]?`)
	tocHeading  = regexp.MustCompile(`(?i)^(?:(?:table of )?contents|toc):?$`)
)

const noContents = "the table of contents is made by the site, so it is left out"

// contentsMarkers removes what asks the site for a table of contents.
func (c *converter) contentsMarkers() {
	for _, m := range slices.Concat(c.longMatches("toc}", kramdownTOC), c.matches("toc", tocMarker), c.matches("TOC", tocMarker)) {
		if c.doc.Alone(m.span) {
			c.warn(m.Start, noContents)
			c.remove(m.span)
		}
	}
}

// contentsHeadings removes a "Table of contents" that has nothing under it:
// remark-toc fills it in, or a marker stood there.
func (c *converter) contentsHeadings() {
	level := func(heading span) int { return len(c.text(heading)) - len(strings.TrimLeft(c.text(heading), "#")) }
	for i := 1; i < len(c.doc.Headings); i++ {
		h, next := c.doc.Headings[i-1], c.doc.Headings[i]
		if tocHeading.MatchString(h.Plain) && level(next.Span) <= level(h.Span) && strings.TrimSpace(c.doc.Source[h.End:next.Start]) == "" {
			c.warn(h.Start, noContents)
			c.remove(h.Span)
		}
	}
}
