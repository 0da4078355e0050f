package normalize

import (
	"regexp"
	"strings"
)

// nestedFootnotes moves out the notes that a formatter has indented under the
// note above them, where no platform looks for one.
func (n *normalizer) nestedFootnotes() {
	end := 0
	for _, note := range n.Footnotes {
		line := span{Start: n.LineStart(note.Start), End: note.Start}
		if note.Start < end && strings.TrimSpace(n.Slice(line)) == "" {
			n.Replace(line, "")
		}
		end = max(end, note.End)
	}
}

var (
	kramdownTOC = regexp.MustCompile(`(?:[-*]|1\.) .*\n *\{: ?toc\}`)
	tocMarker   = regexp.MustCompile(`\[\[?_?(?:toc|TOC)_?\]\]?`)
	tocHeading  = regexp.MustCompile(`(?i)^(?:(?:table of )?contents|toc):?$`)
)

const noContents = "the table of contents is made by the site, so it is left out"

// contentsMarkers removes what asks the site for a table of contents.
func (n *normalizer) contentsMarkers() {
	for _, m := range append(n.LongMatches("toc}", kramdownTOC), n.matchesOfAny(tocMarker, "toc", "TOC")...) {
		if n.Alone(m.Span) {
			n.Warn(m.Start, noContents)
			n.Remove(m.Span)
		}
	}
}

// asksForContents tells [[toc]] from a link to a page of that name.
func (n *normalizer) asksForContents(s span, name string) bool {
	if tocMarker.FindString(n.Slice(s)) != n.Slice(s) || !n.Alone(s) {
		return false
	}
	_, isPage := n.Site.Page(name)
	return !isPage
}

// contentsHeadings removes a "Table of contents" that has nothing under it:
// remark-toc fills it in, or a marker stood there.
func (n *normalizer) contentsHeadings() {
	level := func(heading span) int { return len(n.Slice(heading)) - len(strings.TrimLeft(n.Slice(heading), "#")) }
	for i := 1; i < len(n.Headings); i++ {
		h, next := n.Headings[i-1], n.Headings[i]
		if tocHeading.MatchString(h.Plain) && level(next.Span) <= level(h.Span) && strings.TrimSpace(n.Source[h.End:next.Start]) == "" {
			n.Warn(h.Start, noContents)
			n.Remove(h.Span)
		}
	}
}
