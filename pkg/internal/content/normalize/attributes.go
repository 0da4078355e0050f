package normalize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

var (
	// kramdown's {: .class} and {::options /}, and the {.class} of Hugo and markdown-it.
	attributes      = regexp.MustCompile(`\{(?::[:/ .#a-z][^{}\n]*|:|(?: ?(?:[.#][A-Za-z][\w-]*|[a-z-]+=(?:"[^"\n]*"|[\w%]+)))+ ?)\}`)
	kramdownComment = regexp.MustCompile(`(?s)\{::comment\}.*?\{:/(?:comment)?\}`)
	abbreviation    = regexp.MustCompile(`\*\[[^\[\]\n]+\]:.*`)
)

// kramdownMarks removes comments, and the definitions of abbreviations, which
// are only tooltips.
func (n *normalizer) kramdownMarks() {
	for _, m := range n.LongMatches("{:/", kramdownComment) {
		n.Remove(m.Span)
	}
	for _, m := range n.Matches("*[", abbreviation) {
		if n.Dialect.Templates.Liquid && m.Start == n.LineStart(m.Start) {
			n.Remove(m.Span)
		}
	}
}

// attributeLists removes the attributes that style a site's page. Those of
// headings stay until the addresses pass has read their ids.
func (n *normalizer) attributeLists() {
	for _, m := range n.Matches("{", attributes) {
		text := n.Slice(m.Span)
		n.titleFence(m.Span)
		follows := m.Start > 0 && strings.IndexByte(")]*_`", n.Source[m.Start-1]) >= 0
		if strings.Contains(text, "#") && m.Start > 0 && n.Source[m.Start-1] == '\n' && n.endsHeading(span{End: m.Start - 1}) {
			n.Replace(span{Start: m.Start - 1, End: m.Start}, " ")
		} else if (follows || n.Alone(m.Span) || text[1] == ':' && n.Dialect.Templates.Liquid) && !n.endsHeading(m.Span) {
			n.Remove(m.Span)
		}
	}
}

// titleFence moves a file's name from the attributes under a code block, where
// Chirpy has it, to the fence.
func (n *normalizer) titleFence(list span) {
	i, isBelow := slices.BinarySearchFunc(n.CodeBlocks, n.LineStart(list.Start)-1, func(b markdown.CodeBlock, end int) int { return b.End - end })
	if !isBelow || n.CodeBlocks[i].Fence == "" || !n.Alone(list) {
		return
	}
	if title := markdown.TitleAttribute(n.Slice(list)); title != "" {
		n.Insert(n.CodeBlocks[i].Info.End, " "+title)
	}
}
