package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// extensions converts what generators add to Markdown itself.
func (c *converter) extensions() {
	c.admonitions()
	c.callouts()
	c.wikiLinks()
	c.playedImages()
	c.obsidianMarks()
	c.hashnodeMarks()
	c.kramdownMarks()
	c.contentsMarkers()
	c.attributeLists()
	c.nestedFootnotes()
}

var (
	hashnodeEmbed   = regexp.MustCompile(`%(%?)\[([^\]\s]+)\]`)
	hashnodeAlign   = regexp.MustCompile(` align="\w+"\)`)
	hashnodeMention = regexp.MustCompile(`@\[([^\[\]\n]+)\]\(@([\w-]+)\)`)
)

// hashnodeMarks converts Hashnode's own syntax, wherever it is written.
func (c *converter) hashnodeMarks() {
	for _, m := range c.matches("%[", hashnodeEmbed) {
		isWidget := m.groups[0] != ""
		switch {
		case !c.doc.Alone(m.span) && !isAbsolute(m.groups[1]):
		case c.to == Hashnode:
			c.holdLines(m.span)
		case isWidget || !isAbsolute(m.groups[1]):
			c.warn(m.Start, "%s works only on Hashnode, so it is left out; put its content into the article", c.excerpt(m.span))
			c.remove(m.span)
		default:
			c.embed(m.span, m.groups[1])
		}
	}
	// Markdown allows nothing but a title after an address, so the alignment
	// travels on as the address's last part.
	for _, m := range c.matches(` align="`, hashnodeAlign) {
		if m.End -= len(")"); c.to == Hashnode {
			c.replace(m.span, c.hold(c.text(m.span)))
		} else {
			c.replace(m.span, "")
		}
	}
	for _, m := range c.matches("](@", hashnodeMention) {
		if c.to == Hashnode {
			c.holdLines(m.span)
		} else {
			c.replace(m.span, link(m.groups[0], "https://hashnode.com/@"+m.groups[1]))
		}
	}
}

var (
	// kramdown's {: .class} and {::options /}, and the {.class} of Hugo and markdown-it.
	attributes      = regexp.MustCompile(`\{(?::[:/ .#a-z][^{}\n]*|:|(?: ?(?:[.#][A-Za-z][\w-]*|[a-z-]+=(?:"[^"\n]*"|[\w%]+)))+ ?)\}`)
	kramdownComment = regexp.MustCompile(`(?s)\{::comment\}.*?\{:/(?:comment)?\}`)
	abbreviation    = regexp.MustCompile(`\*\[[^\[\]\n]+\]:.*`)
)

// kramdownMarks removes comments, and the definitions of abbreviations, which
// are only tooltips.
func (c *converter) kramdownMarks() {
	for _, m := range c.longMatches("{:/", kramdownComment) {
		c.remove(m.span)
	}
	for _, m := range c.matches("*[", abbreviation) {
		if c.Dialect.Templates.Liquid && m.Start == c.doc.LineStart(m.Start) {
			c.remove(m.span)
		}
	}
}

// attributeLists removes the attributes that style a site's page. Those of
// headings stay until the addresses pass has read their ids.
func (c *converter) attributeLists() {
	for _, m := range c.matches("{", attributes) {
		text := c.text(m.span)
		c.titleFence(m.span)
		follows := m.Start > 0 && strings.IndexByte(")]*_`", c.doc.Source[m.Start-1]) >= 0
		if strings.Contains(text, "#") && m.Start > 0 && c.doc.Source[m.Start-1] == '\n' && c.endsHeading(span{End: m.Start - 1}) {
			c.replace(span{Start: m.Start - 1, End: m.Start}, " ")
		} else if (follows || c.doc.Alone(m.span) || text[1] == ':' && c.Dialect.Templates.Liquid) && !c.endsHeading(m.span) {
			c.remove(m.span)
		}
	}
}

// titleFence moves a file's name from the attributes under a code block, where
// Chirpy has it, to the fence.
func (c *converter) titleFence(list span) {
	blocks := c.doc.CodeBlocks
	i, isBelow := slices.BinarySearchFunc(blocks, c.doc.LineStart(list.Start)-1, func(b markdown.CodeBlock, end int) int { return b.End - end })
	if !isBelow || blocks[i].Fence == "" || !c.doc.Alone(list) {
		return
	}
	if title := infoTitle.FindString(c.text(list)); title != "" {
		c.insert(blocks[i].Info.End, " "+strings.TrimLeft(title, " {:,"))
	}
}
