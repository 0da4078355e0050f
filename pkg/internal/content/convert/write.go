package convert

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	labelEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", "&lt;", "\n", " ")
	htmlEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
)

func escapeLabel(text string) string { return labelEscaper.Replace(text) }
func escapeHTML(text string) string  { return htmlEscaper.Replace(text) }

// EscapeURL percent-encodes what would end an address in Markdown, HTML or a
// Liquid tag.
func EscapeURL(url string) string {
	var out strings.Builder
	for _, r := range url {
		if r <= ' ' || strings.ContainsRune("\"'()<>[]\\`{|}", r) {
			fmt.Fprintf(&out, "%%%02X", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func destination(ref string) string { return EscapeURL(strings.TrimSpace(ref)) }

func link(text, ref string) string { return "[" + escapeLabel(text) + "](" + destination(ref) + ")" }

var inlineLink = regexp.MustCompile(`!?\[([^\[\]]*)\]\([^()]*\)`)

// withoutLinks keeps the text of each link, for a place that takes only text.
func withoutLinks(text string) string { return inlineLink.ReplaceAllString(text, "$1") }

func bold(text string) string {
	return "**" + strings.Join(strings.Fields(strings.ReplaceAll(text, "**", "")), " ") + "**"
}

func capitalise(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + strings.ToLower(word[size:])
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

func codeSpan(code string) string {
	code = strings.ReplaceAll(code, "\n", " ")
	delimiter := ticks(code, 1)
	if len(delimiter) > 1 {
		code = " " + code + " "
	}
	return delimiter + code + delimiter
}

// fenced returns a code block; code is empty or ends with a newline.
func fenced(language, code string) string {
	fence := ticks(code, 3)
	return fence + strings.ReplaceAll(language, "`", "") + "\n" + code + fence
}

// element returns an opening HTML tag.
func element(name string, attributes tags.Args) string {
	var tag strings.Builder
	tag.WriteString("<" + name)
	for _, a := range attributes {
		if tag.WriteString(" " + a.Name); a.Value != "" || a.Name == "alt" {
			tag.WriteString(`="` + escapeHTML(strings.Join(strings.Fields(a.Value), " ")) + `"`)
		}
	}
	return tag.String() + ">"
}

// continuation turns the lead of a line into that of the lines below it.
func continuation(lead string) string {
	return strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, lead)
}
