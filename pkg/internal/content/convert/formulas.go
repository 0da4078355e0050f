package convert

import (
	"regexp"
	"strings"
)

// formulas gives TeX the platform's delimiters. It also takes out the markers
// that have done their work, so that no empty paragraph is left of them.
func (c *converter) formulas() {
	for _, m := range c.matches("\xef\xb7", spentMarker) {
		c.remove(m.span)
	}
	if c.Dialect.Native == DevTo || c.Dialect.Native == c.to { // dev.to reads no dollars
		return
	}
	for _, f := range c.doc.Formulas {
		c.formula(f.Span, f.TeX, f.Display && (c.doc.Alone(f.Span) || strings.Contains(c.text(f.Span), "\n")))
	}
	for _, b := range c.doc.CodeBlocks {
		if strings.TrimSpace(c.text(b.Info)) == "math" {
			c.formula(b.Span, strings.TrimSpace(b.Code), true)
		}
	}
}

var (
	spentMarker = regexp.MustCompile("[" + unknown + fold + "]+")
	// readAsMarkdown is TeX that dev.to's Markdown, which runs first, would change.
	readAsMarkdown = regexp.MustCompile(`\\[[:punct:]]|(?:^|[^[:alnum:]])_|\*|~~|<[A-Za-z/!]|\]\(|\[\^|\{[{%]|&\w+;|(?m:^\s*(?:[-+=>#]|\d+\.\s|$))`)
	texComment     = regexp.MustCompile(`(?m)(^|[^\\])%.*$`)
)

func (c *converter) formula(s span, tex string, display bool) {
	display = display && !c.doc.OneLine(s.Start)
	shielded := c.to == DevTo && readAsMarkdown.MatchString(tex)
	if strings.Contains(tex, "\n") && (shielded || !display) {
		tex = strings.Join(strings.Fields(texComment.ReplaceAllString(tex, "$1")), " ")
	}
	if shielded { // The katex tag takes the text of whatever is inside it.
		tex = codeSpan(tex)
	}
	switch {
	case c.to == DevTo && display:
		c.block(s, c.heldLines("{% katex %}\n"+tex+"\n{% endkatex %}"))
	case c.to == DevTo:
		c.replace(s, c.hold("{% katex inline %}"+tex+"{% endkatex %}"))
	case display && strings.Contains(c.text(s), "\n"):
		c.block(s, c.heldLines("$$\n"+tex+"\n$$"))
	case display:
		c.block(s, c.heldLines("$$"+tex+"$$"))
	default:
		c.replace(s, c.hold(`\\(`+tex+`\\)`))
	}
}

// heldLines holds each line of text that is not blank.
func (c *converter) heldLines(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, c.hold(line))
		}
	}
	return strings.Join(lines, "\n")
}
