package plain

import (
	"regexp"
	"strings"
)

// Destination makes ref fit between a link's parentheses.
func Destination(ref string) string { return EscapeURL(strings.TrimSpace(ref)) }

// Link returns a link.
func Link(text, ref string) string { return "[" + EscapeLabel(text) + "](" + Destination(ref) + ")" }

var inlineLink = regexp.MustCompile(`!?\[([^\[\]]*)\]\([^()]*\)`)

// WithoutLinks keeps the text of each link, for a place that takes only text.
func WithoutLinks(text string) string { return inlineLink.ReplaceAllString(text, "$1") }

// Bold returns text in bold, on one line.
func Bold(text string) string {
	return "**" + OneLine(strings.ReplaceAll(text, "**", "")) + "**"
}

// ticks returns a run of at least n backticks that code does not hold.
func ticks(code string, n int) string {
	run := 0
	for i := range len(code) {
		if code[i] != '`' {
			run = 0
		} else if run++; run >= n {
			n = run + 1
		}
	}
	return strings.Repeat("`", n)
}

// CodeSpan returns code within a line.
func CodeSpan(code string) string {
	code = strings.ReplaceAll(code, "\n", " ")
	delimiter := ticks(code, 1)
	if len(delimiter) > 1 {
		code = " " + code + " "
	}
	return delimiter + code + delimiter
}

// Fenced returns a code block; code is empty or ends with a newline.
func Fenced(language, code string) string {
	fence := ticks(code, 3)
	return fence + strings.ReplaceAll(language, "`", "") + "\n" + code + fence
}

// Indent puts spaces before each line of text that is not empty.
func Indent(text string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", width))
		}
		out.WriteString(line)
	}
	return out.String()
}
