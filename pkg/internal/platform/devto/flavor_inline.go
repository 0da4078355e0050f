package devto

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/rewrite"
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
func inlineMarks(e *rewrite.Editor) {
	for _, m := range e.Matches(`\`, unknownEscape) {
		switch mark := e.Source[m.End-1 : m.End]; {
		case mark == "|" && e.Cells.Has(m.Start):
			e.Replace(m.Span, "&#124;")
		case mark != "|" && e.Prose.Has(m.End-1), mark == "$":
			e.Replace(m.Span, mark)
		}
	}
	for _, m := range e.Matches("] ", notALink) {
		if e.Prose.Has(m.Start) && e.Prose.Has(m.End-1) {
			e.Insert(m.End-1, `\`)
		}
	}
	emphases(e)
}

// plainBraces undoes the escapes in "\{\{", so that it is shielded like "{{".
func plainBraces(e *rewrite.Editor) {
	source := e.Source
	if !slices.ContainsFunc([]string{`\{`, `{\`, "&#", "&lbrace;", "&lcub;", "&percnt;"}, func(hint string) bool { return strings.Contains(source, hint) }) {
		return
	}
	for _, at := range escapedLiquid.FindAllStringIndex(source, -1) {
		s := span{Start: at[0], End: at[1]}
		text := html.UnescapeString(e.Slice(s))
		if !e.Preformatted.Has(s.Start) {
			text = strings.ReplaceAll(text, `\`, "")
		}
		if text != e.Slice(s) && !e.Literal.Has(s.Start) {
			e.Replace(s, text)
		}
	}
}

// emphases writes as HTML the emphasis that dev.to would show as asterisks: that
// within a word, and italics around bold.
func emphases(e *rewrite.Editor) {
	source := e.Source
	for _, em := range e.Emphases {
		inWord := em.Start > 0 && util.IsAlphaNumeric(source[em.Start-1]) || em.End < len(source) && util.IsAlphaNumeric(source[em.End])
		if (inWord || em.Compound && em.Level == 1) && !e.Preformatted.Touch(em.Span) {
			name := [...]string{1: "em", 2: "strong"}[em.Level]
			e.Replace(span{Start: em.Start, End: em.Start + em.Level}, "<"+name+">")
			e.Replace(span{Start: em.End - em.Level, End: em.End}, "</"+name+">")
		}
	}
}
