package devto

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// codeBlock writes the code block with index i, parted from the one above it.
func codeBlock(e *rewrite.Editor, i int) (block string, changed bool) {
	b := e.CodeBlocks[i]
	language, title := markdown.ReadInfo(strings.TrimSpace(e.Slice(b.Info)))
	block, changed = wholeBlock(e, b, language)
	if i > 0 && title == "" && adjoinsInList(e, e.CodeBlocks[i-1], b) {
		return plain.EmptyComment + "\n\n" + block, true
	}
	return block, changed
}

// adjoinsInList reports code that directly follows other code in a list, where
// dev.to's raw tags would stand alone at the margin and end the list.
func adjoinsInList(e *rewrite.Editor, above, b markdown.CodeBlock) bool {
	return strings.HasSuffix(e.Prefix(b.Start), "  ") && above.End <= b.Start && strings.TrimSpace(e.Source[above.End:b.Start]) == ""
}

var closingFence = regexp.MustCompile("(?m)^ {0,3}(?:```+|~~~+) *$")

// wholeBlock writes a code block in a form that dev.to leaves whole, and
// reports whether that differs from how it is written.
//
// Two things read it there. A regular expression puts Liquid's raw tags around
// each stretch from "```" to "```", or else from "~~~" to "~~~", and gives the
// tags lines of their own only if the stretch holds "```". Then Redcarpet ends
// the block at any bare fence, whatever its kind or length.
func wholeBlock(e *rewrite.Editor, b markdown.CodeBlock, language string) (block string, changed bool) {
	backticks, tildes := strings.Contains(b.Code, "```"), strings.Contains(b.Code, "~~~")
	switch unfenced := closingFence.MatchString(b.Code) || hidesDefinitions(e, b); {
	case b.Fence == "" && e.Prefix(b.Start) == "" && !tags.HasLiquid(b.Code) && !tildes && !strings.Contains(b.Code, "`"):
		return "", false
	case strings.Contains(e.Prefix(b.Start), ">  "): // The raw tag would end a list inside a quote.
		block, changed = preElement(b.Code), true
	case !unfenced && !backticks:
		block, changed = plain.Fenced(language, b.Code), !b.Tidy || b.Fence != "```" || flavor.FollowsTag(e.Doc, b)
	case !unfenced && !tildes:
		block, changed = "~~~"+language+"\n"+b.Code+"~~~", true
	case !tildes && !tags.HasLiquid(b.Code) && strings.TrimSpace(b.Code) != "" && b.Code[0] != '\n' && !strings.HasSuffix(b.Code, "\n\n"):
		// Indented code has no fence to close. The comments make one stretch of it.
		block, changed = stretch+"\n\n"+plain.Indent(strings.TrimSuffix(b.Code, "\n"), 4)+"\n\n"+stretch, true
	default:
		block, changed = preElement(b.Code), true
	}
	// The raw tag would part a fence from a list marker on its line.
	if lead, _ := markdown.Lead(e.Source, b.Start); strings.Trim(lead, " \t>") != "" {
		return "&nbsp;\n\n" + block, true
	}
	return block, changed
}

// stretch has two words after its tildes, or Redcarpet would count it as a fence.
const stretch = "<!-- ~~~ code block -->"

// hidesDefinitions reports a block whose fence would cost later links and
// footnotes their definitions. In a quote, the raw tag moves the opening fence to
// the margin, and Redcarpet looks for no definition until it sees another there.
func hidesDefinitions(e *rewrite.Editor, b markdown.CodeBlock) bool {
	links, notes := e.Definitions, e.Footnotes
	return strings.HasSuffix(e.Prefix(b.Start), "> ") &&
		(len(links) > 0 && links[len(links)-1].Start > b.Start || len(notes) > 0 && notes[len(notes)-1].Start > b.Start)
}

var preEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "&#96;", "~", "&#126;")

// preElement returns code on one line, which no container's marks can get into,
// with nothing that Markdown would read.
func preElement(code string) string {
	return "<pre><code>" + strings.ReplaceAll(codeEscaper.Replace(preEscaper.Replace(code)), "\n", "&#10;") + "</code></pre>"
}
