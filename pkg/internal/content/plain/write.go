package plain

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
)

// EmptyComment parts two blocks that would otherwise be read as one.
const EmptyComment = "<!-- -->"

var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z\d+-]*:`)

// IsAbsolute reports whether ref begins with a scheme.
func IsAbsolute(ref string) bool { return scheme.MatchString(ref[:min(len(ref), 40)]) }

// WithScheme completes an address that begins with "//".
func WithScheme(ref string) string {
	if strings.HasPrefix(ref, "//") {
		return "https:" + ref
	}
	return ref
}

// CutQuery parts a reference before its query or fragment.
func CutQuery(ref string) (name, rest string) {
	end := strings.IndexAny(ref+"#", "?#")
	return ref[:end], ref[end:]
}

// UnescapeURL undoes percent-encoding, unless that is broken.
func UnescapeURL(ref string) string {
	if decoded, err := url.PathUnescape(ref); err == nil {
		return decoded
	}
	return ref
}

var (
	labelEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", "&lt;", "\n", " ")
	htmlEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
)

// EscapeLabel makes text fit between a link's brackets.
func EscapeLabel(text string) string { return labelEscaper.Replace(text) }

// EscapeHTML makes text fit in an element or an attribute.
func EscapeHTML(text string) string { return htmlEscaper.Replace(text) }

// EscapeURL percent-encodes what would end an address in Markdown, HTML or a
// Liquid tag.
func EscapeURL(ref string) string {
	var out strings.Builder
	for _, r := range ref {
		if r <= ' ' || strings.ContainsRune("\"'()<>[]\\`{|}", r) {
			fmt.Fprintf(&out, "%%%02X", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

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
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = strings.Repeat(" ", width) + line
		}
	}
	return strings.Join(lines, "\n")
}

// Shorten returns text on one line, in at most limit characters. It cuts after
// a word where it can, and then adds an ellipsis.
func Shorten(text string, limit int) string {
	text = OneLine(text)
	end, state := 0, -1
	rest := text
	for count := 0; rest != ""; count++ {
		if count == limit {
			if space := strings.LastIndexByte(text[:end+1], ' '); space > end/2 {
				end = space
			}
			return strings.TrimRight(text[:end], " ,;:") + "…"
		}
		end = len(text) - len(rest)
		_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
	}
	return text
}
