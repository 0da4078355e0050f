package convert

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// codeBlocks leaves each fence with a language alone, and its title above it.
func (c *converter) codeBlocks() {
	for i, b := range c.doc.CodeBlocks {
		info := strings.TrimSpace(c.text(b.Info))
		language, title := readInfo(info)
		block, changed := "", false
		if c.to == DevTo {
			if block, changed = c.devToBlock(b, language); i > 0 && title == "" && c.adjoinsInList(c.doc.CodeBlocks[i-1], b) {
				block, changed = emptyComment+"\n\n"+block, true
			}
		} else if b.Fence != "" && (!b.Closed || c.followsTag(b)) {
			block, changed = fenced(language, b.Code), true
		}
		switch {
		case title != "":
			c.block(b.Span, bold(codeSpan(title))+"\n\n"+cmp.Or(block, fenced(language, b.Code)))
		case changed:
			c.block(b.Span, block)
		case info != language:
			c.replace(b.Info, language)
		}
	}
}

// adjoinsInList reports code that directly follows other code in a list, where
// dev.to's raw tags would stand alone at the margin and end the list.
func (c *converter) adjoinsInList(above, b markdown.CodeBlock) bool {
	return strings.HasSuffix(c.doc.Prefix(b.Start), "  ") && above.End <= b.Start && strings.TrimSpace(c.doc.Source[above.End:b.Start]) == ""
}

// followsTag reports a fence that a platform would take for more HTML.
func (c *converter) followsTag(b markdown.CodeBlock) bool {
	return startsBlockTag(c.doc.LineAbove(b.Start))
}

var (
	infoLanguage = regexp.MustCompile(`^(?:\{\s*\.?)?(?:language-)?([\w+#][\w+#.-]*)(=?)`)
	infoTitle    = regexp.MustCompile(`(?:^|[\s,{:])(?:title|filename|file|name)\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|([^\s,}]+))`)
	// "js:pot.js", "js [pot.js]" and "js pot.js"
	infoFile = regexp.MustCompile(`^[\w+#-]+(?::([^\s{:=]*[./][^\s{=]*)|\s+\[([^\[\]]*[A-Za-z][^\[\]]*)\]|\s+([\w@./-]+\.[A-Za-z]\w*)$)`)
	fileOnly = regexp.MustCompile(`^[\w./-]+\.([a-z]\w*)$`)
)

// readInfo reads a fence's info string.
func readInfo(info string) (language, title string) {
	if m := infoLanguage.FindStringSubmatch(info); m != nil && m[2] == "" && (info[0] != '{' || strings.Trim(m[1], "0123456789-") != "") {
		language = m[1]
	}
	if strings.HasPrefix(language, "diff-") {
		language = "diff"
	}
	if m := fileOnly.FindStringSubmatch(info); m != nil && m[1] != "net" {
		return m[1], info
	}
	for _, pattern := range []*regexp.Regexp{infoTitle, infoFile} {
		if m := pattern.FindStringSubmatch(info); m != nil {
			return language, strings.TrimSpace(cmp.Or(m[1:]...))
		}
	}
	return language, ""
}

var closingFence = regexp.MustCompile("(?m)^ {0,3}(?:```+|~~~+) *$")

func hasLiquid(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }

// devToBlock writes a code block in a form that dev.to leaves whole, and
// reports whether that differs from how it is written.
//
// Two things read it there. A regular expression puts Liquid's raw tags around
// each stretch from "```" to "```", or else from "~~~" to "~~~", and gives the
// tags lines of their own only if the stretch holds "```". Then Redcarpet ends
// the block at any bare fence, whatever its kind or length.
func (c *converter) devToBlock(b markdown.CodeBlock, language string) (block string, changed bool) {
	backticks, tildes := strings.Contains(b.Code, "```"), strings.Contains(b.Code, "~~~")
	switch unfenced := closingFence.MatchString(b.Code) || c.hidesDefinitions(b); {
	case b.Fence == "" && c.doc.Prefix(b.Start) == "" && !hasLiquid(b.Code) && !tildes && !strings.Contains(b.Code, "`"):
		return "", false
	case strings.Contains(c.doc.Prefix(b.Start), ">  "): // The raw tag would end a list inside a quote.
		block, changed = preElement(b.Code), true
	case !unfenced && !backticks:
		block, changed = fenced(language, b.Code), !b.Tidy || b.Fence != "```" || c.followsTag(b)
	case !unfenced && !tildes:
		block, changed = "~~~"+language+"\n"+b.Code+"~~~", true
	case !tildes && !hasLiquid(b.Code) && strings.TrimSpace(b.Code) != "" && b.Code[0] != '\n' && !strings.HasSuffix(b.Code, "\n\n"):
		// Indented code has no fence to close. The comments make one stretch of it.
		block, changed = stretch+"\n\n"+indent(strings.TrimSuffix(b.Code, "\n"))+"\n\n"+stretch, true
	default:
		block, changed = preElement(b.Code), true
	}
	// The raw tag would part a fence from a list marker on its line.
	if lead, _ := markdown.Lead(c.doc.Source, b.Start); strings.Trim(lead, " \t>") != "" {
		return "&nbsp;\n\n" + block, true
	}
	return block, changed
}

// stretch has two words after its tildes, or Redcarpet would count it as a fence.
const stretch = "<!-- ~~~ code block -->"

// hidesDefinitions reports a block whose fence would cost later links and
// footnotes their definitions. In a quote, the raw tag moves the opening fence to
// the margin, and Redcarpet looks for no definition until it sees another there.
func (c *converter) hidesDefinitions(b markdown.CodeBlock) bool {
	links, notes := c.doc.Definitions, c.doc.Footnotes
	return strings.HasSuffix(c.doc.Prefix(b.Start), "> ") &&
		(len(links) > 0 && links[len(links)-1].Start > b.Start || len(notes) > 0 && notes[len(notes)-1].Start > b.Start)
}

var preEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "&#96;", "~", "&#126;")

// preElement returns code on one line, which no container's marks can get into,
// with nothing that Markdown would read.
func preElement(code string) string {
	return "<pre><code>" + strings.ReplaceAll(codeEscaper.Replace(preEscaper.Replace(code)), "\n", "&#10;") + "</code></pre>"
}

func indent(code string) string {
	lines := strings.Split(code, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = "    " + line
		}
	}
	return strings.Join(lines, "\n")
}
