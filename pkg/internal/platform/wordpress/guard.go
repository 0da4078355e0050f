package wordpress

import (
	"strconv"
	"strings"
)

const (
	spaces = " \t\n\f\r"
	// marks are the characters that guard writes as entities.
	marks = "[W:;8-.x'`("
)

// guard hides what WordPress would change, by writing its marks as entities.
// It is no regexp, because one would take most of a conversion's time.
func guard(escaped string) string {
	var out strings.Builder
	copied := 0
	hide := func(i int) {
		out.WriteString(escaped[copied:i])
		out.WriteString("&#")
		out.WriteString(strconv.Itoa(int(escaped[i])))
		out.WriteByte(';')
		copied = i + 1
	}
	for i := 0; i < len(escaped); {
		if strings.HasPrefix(escaped[i:], "&amp;#") { // A numbered entity that is shown.
			hide(i + len("&amp;"))
			i += len("&amp;#")
			continue
		}
		end := i + actedOn(escaped[:i], escaped[i:])
		for at := i; at < end; at++ {
			if strings.IndexByte(marks, escaped[at]) >= 0 {
				hide(at)
			}
		}
		i = max(end, i+1)
	}
	return out.String() + escaped[copied:]
}

// actedOn returns the length of what WordPress would change at the start of text, or 0.
func actedOn(before, text string) int {
	switch text[0] {
	case '[', '\'': // A shortcode runs even in code.
		return 1
	case 'W':
		return prefix(text, "Wordpress")
	case '(':
		return prefix(text, "(tm)")
	case '`':
		return run(text, 2)
	case '.':
		return run(text, 3)
	case '-':
		if beginsWord(before) {
			return run(text, 1)
		}
		return run(text, 2)
	case ':', ';':
		if len(text) > 1 && beginsWord(before) && strings.IndexByte(spaces+"&", text[1]) < 0 { // A smiley.
			return 2
		} else if text[0] == ':' && isLeadingScheme(before) { // An address that it could embed.
			return 1
		}
	case '8':
		if smiley := max(prefix(text, "8-"), prefix(text, "8O")); smiley > 0 && beginsWord(before) {
			return smiley
		}
	}
	return product(text)
}

// prefix returns the length of word if text begins with it, or 0.
func prefix(text, word string) int {
	if strings.HasPrefix(text, word) {
		return len(word)
	}
	return 0
}

// run returns how often text's first character repeats, or 0 if that is less than least.
func run(text string, least int) int {
	if n := len(text) - len(strings.TrimLeft(text, text[:1])); n >= least {
		return n
	}
	return 0
}

// product returns the length of a "2x3x4" at the start of text, or 0.
func product(text string) (length int) {
	isDigit := func(i int) bool { return '0' <= text[i] && text[i] <= '9' }
	for i := 0; i+2 < len(text) && isDigit(i) && text[i+1] == 'x' && isDigit(i+2); i += 2 {
		length = i + 3
	}
	return length
}

func beginsWord(before string) bool {
	return before == "" || strings.IndexByte(spaces, before[len(before)-1]) >= 0 || strings.HasSuffix(before, "\u00A0")
}

// isLeadingScheme reports whether the last line of text is only "http" or "https".
func isLeadingScheme(text string) bool {
	for _, scheme := range []string{"http", "https"} {
		if start := len(text) - len(scheme); start >= 0 && strings.EqualFold(text[start:], scheme) {
			above := strings.TrimRight(text[:start], " \t\f\r")
			return above == "" || strings.HasSuffix(above, "\n")
		}
	}
	return false
}
