package devto

import (
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
)

// lists indents items by four spaces a level. With fewer, dev.to ends a list at
// an item's second block, and merges the third level into the second.
func lists(e *rewrite.Editor) {
	indented := markdown.SpansOf(slices.DeleteFunc(slices.Clone(e.CodeBlocks), func(b markdown.CodeBlock) bool { return b.Fence != "" }))
	for _, list := range e.Lists {
		deep := list.Depth > 2 || slices.ContainsFunc(list.Items, func(item markdown.Item) bool {
			return item.HasBlocks || len(item.Indents) > 0 && e.LineAbove(item.Indents[0].Start) == ""
		})
		for _, item := range list.Items {
			if marker := e.Slice(item.Marker); strings.HasSuffix(marker, ")") { // dev.to knows only "1."
				e.Replace(item.Marker, strings.TrimSuffix(marker, ")")+".")
			}
			if deep {
				reindent(e, item, indented)
			}
		}
	}
}

// continuedLists keeps the numbers of a list that does not start at 1, such as
// the steps after a code block. dev.to would number it afresh, so its items
// become paragraphs.
func continuedLists(e *rewrite.Editor) {
	for _, list := range e.Lists {
		number, err := strconv.Atoi(strings.TrimRight(e.Slice(list.Items[0].Marker), ".)"))
		if err != nil || number == 1 ||
			slices.ContainsFunc(list.Items, func(item markdown.Item) bool { return item.Depth == 1 && !item.StartsWithText }) {
			continue
		}
		gap := strings.TrimRight(e.Prefix(list.Items[0].Marker.Start), " ") + "\n"
		for _, item := range list.Items {
			if (item.Depth == 1 || item.Depth == 2 && item.First) && e.LineAbove(item.Marker.Start) != "" {
				e.Insert(e.LineStart(item.Marker.Start), gap)
			}
			if item.Depth > 1 {
				continue
			}
			e.Replace(span{Start: item.Lead.Start, End: item.Marker.End}, strconv.Itoa(number)+`\.`)
			for _, indent := range item.Indents {
				e.Replace(indent, "")
			}
			number++
		}
	}
}

// mixedLists keeps a numbered list inside its bullet, and the reverse. dev.to
// ends a list at the other kind of marker if a blank line or a fence is above it.
func mixedLists(e *rewrite.Editor) {
	for _, list := range e.Lists {
		for _, item := range list.Items {
			above := e.LineAbove(item.Marker.Start)
			lead, _ := markdown.Lead(e.Source, item.Marker.Start)
			if !item.Mixed || strings.Trim(lead, " \t>") != "" || above != "" && !closingFence.MatchString(above) {
				continue
			}
			filler := plain.EmptyComment + "\n" + lead
			if item.First { // Indented any further, a comment is shown as text.
				e.Replace(item.Lead, filler)
			} else { // It belongs to the item above.
				e.Insert(item.Marker.Start, strings.Repeat(" ", item.Width-len(e.Slice(item.Lead)))+filler)
			}
		}
	}
}

// reindent leaves the gap after a marker alone where it can. Indented code is
// measured from it.
func reindent(e *rewrite.Editor, item markdown.Item, indented markdown.Spans) {
	holdsCode := len(item.Indents) > 0 && indented.Touch(span{Start: item.Marker.End, End: item.Indents[len(item.Indents)-1].End + len("    x")})
	lead, marker := e.Slice(item.Lead), e.Slice(item.Marker)
	if item.Width == 4 && lead == "" && !slices.ContainsFunc(item.Indents, func(s span) bool { return e.Slice(s) != "    " }) {
		return
	}
	width := max(4, len(marker)+1)
	rest := e.Source[item.Marker.End:]
	space := len(rest) - len(strings.TrimLeft(rest, " \t"))
	if lead != "" {
		e.Replace(item.Lead, "")
	}
	if gap := width - len(marker); space > 0 && (!item.StartsWithText || holdsCode || space > gap || rest[0] == '\t') {
		e.Replace(span{Start: item.Marker.End, End: item.Marker.End + space}, strings.Repeat(" ", gap))
	}
	for _, indent := range item.Indents {
		e.Replace(indent, strings.Repeat(" ", width))
	}
}

// blankLines adds those that dev.to needs: before a table, and between an item's
// text and a heading or a quote.
func blankLines(e *rewrite.Editor) {
	above := func(offset int) string { return e.Prefix(max(e.LineStart(offset)-1, 0)) }
	done := map[int]bool{}
	before := func(offset int) {
		if line := e.LineStart(offset); !done[line] && e.LineAbove(offset) != "" {
			done[line] = true
			e.Insert(line, e.BlankAbove(offset)+"\n")
		}
	}
	for _, start := range e.Tables {
		before(start)
	}
	for _, h := range e.Headings {
		if above(h.Start) != "" {
			before(h.Start)
		}
	}
	for _, start := range e.Quotes {
		if strings.HasSuffix(above(start), "  ") {
			before(start)
		}
	}
}
