package convert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// lists indents items by four spaces a level. With fewer, dev.to ends a list at
// an item's second block, and merges the third level into the second.
func (c *converter) lists() {
	if c.Dialect.Native == DevTo {
		return
	}
	var indented markdown.Spans
	for _, b := range c.doc.CodeBlocks {
		if b.Fence == "" {
			indented = append(indented, b.Span)
		}
	}
	for _, list := range c.doc.Lists {
		deep := list.Depth > 2 || slices.ContainsFunc(list.Items, func(item markdown.Item) bool {
			return item.HasBlocks || len(item.Indents) > 0 && c.doc.LineAbove(item.Indents[0].Start) == ""
		})
		for _, item := range list.Items {
			if marker := c.text(item.Marker); strings.HasSuffix(marker, ")") { // dev.to knows only "1."
				c.replace(item.Marker, strings.TrimSuffix(marker, ")")+".")
			}
			if deep {
				c.reindent(item, indented)
			}
		}
	}
}

// continuedLists keeps the numbers of a list that does not start at 1, such as
// the steps after a code block. dev.to would number it afresh, so its items
// become paragraphs.
func (c *converter) continuedLists() {
	for _, list := range c.doc.Lists {
		number, err := strconv.Atoi(strings.TrimRight(c.text(list.Items[0].Marker), ".)"))
		if err != nil || number == 1 || c.Dialect.Native == DevTo ||
			slices.ContainsFunc(list.Items, func(item markdown.Item) bool { return item.Depth == 1 && !item.StartsWithText }) {
			continue
		}
		gap := strings.TrimRight(c.doc.Prefix(list.Items[0].Marker.Start), " ") + "\n"
		for _, item := range list.Items {
			if (item.Depth == 1 || item.Depth == 2 && item.First) && c.doc.LineAbove(item.Marker.Start) != "" {
				c.insert(c.doc.LineStart(item.Marker.Start), gap)
			}
			if item.Depth > 1 {
				continue
			}
			c.replace(span{Start: item.Lead.Start, End: item.Marker.End}, strconv.Itoa(number)+`\.`)
			for _, indent := range item.Indents {
				c.replace(indent, "")
			}
			number++
		}
	}
}

// mixedLists keeps a numbered list inside its bullet, and the reverse. dev.to
// ends a list at the other kind of marker if a blank line or a fence is above it.
func (c *converter) mixedLists() {
	for _, list := range c.doc.Lists {
		for _, item := range list.Items {
			above := c.doc.LineAbove(item.Marker.Start)
			lead, _ := markdown.Lead(c.doc.Source, item.Marker.Start)
			if !item.Mixed || c.Dialect.Native == DevTo || strings.Trim(lead, " \t>") != "" || above != "" && !closingFence.MatchString(above) {
				continue
			}
			filler := emptyComment + "\n" + lead
			if item.First { // Indented any further, a comment is shown as text.
				c.replace(item.Lead, filler)
			} else { // It belongs to the item above.
				c.insert(item.Marker.Start, strings.Repeat(" ", item.Width-len(c.text(item.Lead)))+filler)
			}
		}
	}
}

// reindent leaves the gap after a marker alone where it can. Indented code is
// measured from it.
func (c *converter) reindent(item markdown.Item, indented markdown.Spans) {
	holdsCode := len(item.Indents) > 0 && indented.Touch(span{Start: item.Marker.End, End: item.Indents[len(item.Indents)-1].End + len("    x")})
	lead, marker := c.text(item.Lead), c.text(item.Marker)
	if item.Width == 4 && lead == "" && !slices.ContainsFunc(item.Indents, func(s span) bool { return c.text(s) != "    " }) {
		return
	}
	width := max(4, len(marker)+1)
	rest := c.doc.Source[item.Marker.End:]
	space := len(rest) - len(strings.TrimLeft(rest, " \t"))
	if lead != "" {
		c.replace(item.Lead, "")
	}
	if gap := width - len(marker); space > 0 && (!item.StartsWithText || holdsCode || space > gap || rest[0] == '\t') {
		c.replace(span{Start: item.Marker.End, End: item.Marker.End + space}, strings.Repeat(" ", gap))
	}
	for _, indent := range item.Indents {
		c.replace(indent, strings.Repeat(" ", width))
	}
}
