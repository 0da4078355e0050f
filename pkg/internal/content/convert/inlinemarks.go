package convert

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"
)

const escapedBrace = `\\?\{|&#0*123;|&#[xX]0*7[bB];|&lbrace;|&lcub;`

var (
	// escapedLiquid is Liquid again once dev.to has undone its escapes.
	escapedLiquid = regexp.MustCompile(`(?:` + escapedBrace + `)+(?:` + escapedBrace + `|\\?%|&#0*37;|&#[xX]0*25;|&percnt;)`)
	// unknownEscape would show its backslash on dev.to.
	unknownEscape = regexp.MustCompile(`\\["$%',/;?@|]`)
	notALink      = regexp.MustCompile(`\] +\(`)
)

// inlineMarks rewrites the marks within a line that dev.to reads in another way
// than CommonMark.
func (c *converter) inlineMarks() {
	if c.Dialect.Native == DevTo {
		return
	}
	c.plainBraces()
	for _, m := range c.matches(`\`, unknownEscape) {
		switch mark := c.doc.Source[m.End-1 : m.End]; {
		case mark == "|" && c.doc.Cells.Has(m.Start):
			c.replace(m.span, "&#124;")
		case mark != "|" && c.doc.Prose.Has(m.End-1), mark == "$":
			c.replace(m.span, mark)
		}
	}
	for _, m := range c.matches("] ", notALink) {
		if c.doc.Prose.Has(m.Start) && c.doc.Prose.Has(m.End-1) {
			c.insert(m.End-1, `\`)
		}
	}
	c.emphases()
}

// plainBraces undoes the escapes in "\{\{", so that it is shielded like "{{".
func (c *converter) plainBraces() {
	source := c.doc.Source
	if !slices.ContainsFunc([]string{`\{`, `{\`, "&#", "&lbrace;", "&lcub;", "&percnt;"}, func(hint string) bool { return strings.Contains(source, hint) }) {
		return
	}
	for _, at := range escapedLiquid.FindAllStringIndex(source, -1) {
		s := span{Start: at[0], End: at[1]}
		text := html.UnescapeString(c.text(s))
		if !c.doc.Preformatted.Has(s.Start) {
			text = strings.ReplaceAll(text, `\`, "")
		}
		if text != c.text(s) && !c.doc.Literal.Has(s.Start) {
			c.replace(s, text)
		}
	}
}

// emphases writes as HTML the emphasis that dev.to would show as asterisks: that
// within a word, and italics around bold.
func (c *converter) emphases() {
	source := c.doc.Source
	for _, e := range c.doc.Emphases {
		inWord := e.Start > 0 && util.IsAlphaNumeric(source[e.Start-1]) || e.End < len(source) && util.IsAlphaNumeric(source[e.End])
		if (inWord || e.Compound && e.Level == 1) && !c.doc.Preformatted.Touch(e.Span) {
			name := [...]string{1: "em", 2: "strong"}[e.Level]
			c.replace(span{Start: e.Start, End: e.Start + e.Level}, "<"+name+">")
			c.replace(span{Start: e.End - e.Level, End: e.End}, "</"+name+">")
		}
	}
}
