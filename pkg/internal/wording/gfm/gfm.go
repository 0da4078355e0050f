// Package gfm puts other people's text into GitHub's Markdown so that it stays
// text: it cannot break a table, add markup, or mention anyone.
package gfm

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// joiner stops a mention, which an escape does not.
const joiner = "\u2060"

// plainURL matches an address that can stand between angle brackets.
var plainURL = regexp.MustCompile(`https?://[\w.:/@%#?=+~-]*[\w/]`)

// Text returns text as prose on one line. Addresses in it stay whole.
func Text(text string) string {
	var out strings.Builder
	text, done := oneLine(text), 0
	for _, at := range plainURL.FindAllStringIndex(text, -1) {
		out.WriteString(escape(text[done:at[0]]) + "<" + text[at[0]:at[1]] + ">")
		done = at[1]
	}
	return out.String() + escape(text[done:])
}

func escape(text string) string {
	var out strings.Builder
	runes := []rune(text)
	for i, r := range runes {
		inWord := i > 0 && i+1 < len(runes) && isWord(runes[i-1]) && isWord(runes[i+1])
		if strings.ContainsRune("\\`*[]<>|~&$", r) || r == '_' && !inWord || i == 0 && strings.ContainsRune("#+-=", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		if r == '@' || r == '#' {
			out.WriteString(joiner)
		}
	}
	return out.String()
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Code returns text as a code span on one line. Outside a table use it as it
// is; Row makes it safe inside one.
func Code(text string) string {
	if text = oneLine(text); text == "" {
		return ""
	}
	fence := fenceFor(text, 1)
	if strings.Contains(text, "`") || strings.HasSuffix(text, `\`) {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Block returns text as a fenced block, which GitHub gives a copy button.
func Block(text string) string {
	fence := fenceFor(text, 3)
	return fence + "text\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}

// Link returns a link to a web address, or the address as code if it is not one.
func Link(label, address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || strings.ContainsFunc(address, unicode.IsControl) {
		return Code(address)
	}
	// Nothing in a link is a mention, and a joiner would spoil an address that is copied.
	return "[" + strings.ReplaceAll(escape(oneLine(label)), joiner, "") + "](" + addressEscapes.Replace(address) + ")"
}

var addressEscapes = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", "|", "%7C", `\`, "%5C", "`", "%60", `"`, "%22")

// Row returns a line of a table. Its cells come from Text, Code and Link.
func Row(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		// A table takes one backslash off a pipe, even inside code.
		row.WriteString("| " + strings.ReplaceAll(strings.ReplaceAll(cell, `\|`, "|"), "|", `\|`) + " ")
	}
	return row.String() + "|\n"
}

// Header returns the first two lines of a table.
func Header(names ...string) string {
	return Row(names...) + strings.Repeat("|---", len(names)) + "|\n"
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
