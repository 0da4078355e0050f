package tags

import (
	"regexp"
	"strings"
)

var (
	argument = regexp.MustCompile(`(?s)(?:([\w-]+)(?:\s*=\s*|:\s+))?("(?:[^"\\]|\\.)*"|'[^']*'|\x60[^\x60]*\x60|[^\s,]+)`)
	unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// ParseArgs reads a template tag's arguments: positional or named, quoted or
// bare, parted by spaces or commas.
func ParseArgs(text string) Args {
	var args Args
	for _, m := range argument.FindAllStringSubmatch(text, -1) {
		value, quoted := Unquote(m[2])
		args = append(args, Arg{Name: m[1], Value: value, Computed: !quoted})
	}
	return args
}

// Unquote returns the value of a string literal, or else s itself.
func Unquote(s string) (value string, ok bool) {
	if len(s) < 2 || !strings.ContainsRune("\"'`", rune(s[0])) || stringEnd(s, 0) != len(s) {
		return s, false
	}
	if s[0] == '"' {
		return unescape.Replace(s[1 : len(s)-1]), true
	}
	return s[1 : len(s)-1], true
}

// stringEnd returns the offset after the quote that closes the one at start,
// or -1.
func stringEnd(s string, start int) int {
	for i := start + 1; i < len(s); i++ {
		switch s[i] {
		case s[start]:
			return i + 1
		case '\\':
			i++
		}
	}
	return -1
}
