package plain

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/text/runes"
	"golang.org/x/text/unicode/norm"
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

// EscapeLabel makes text fit between a link's brackets.
var EscapeLabel = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", "&lt;", "\n", " ").Replace

// EscapeHTML makes text fit in an element or an attribute.
var EscapeHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace

// EscapeURL percent-encodes what would end an address in Markdown, HTML or a
// Liquid tag.
func EscapeURL(ref string) string {
	return Escape(ref, "%%%02X", func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'()<>[]\\`{|}", r) })
}

// Escape writes each unsafe character of text as its number, in the given format.
func Escape(text, format string, unsafe func(rune) bool) string {
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&out, format, r)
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

var lineOpening = regexp.MustCompile(`(?m)^.`)

// Indent puts spaces before each line of text that is not empty.
func Indent(text string, width int) string {
	return lineOpening.ReplaceAllString(text, strings.Repeat(" ", width)+"$0")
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

// RepeatsTitle reports whether the first heading, which says text, opens the
// document and only repeats a title.
func (d *Document) RepeatsTitle(text string) bool {
	return strings.TrimSpace(Visible(d.Source[:d.Headings[0].Start])) == "" &&
		slices.ContainsFunc(d.Titles, func(title string) bool {
			return title == text || Letters(text) != "" && Letters(title) == Letters(text)
		})
}

// Slug is GitHub's id for a heading, which most generators follow.
func Slug(text string) string {
	return strings.ReplaceAll(Lower(text, " -_"), " ", "-")
}

// Numbered returns a function that gives each heading in turn its slug, and tells
// equal ones apart: "tea", "tea-1".
func Numbered(slug func(text string) string) func(text string) string {
	seen := map[string]int{}
	return func(text string) string {
		id := slug(text)
		if seen[id]++; seen[id] > 1 {
			return id + "-" + strconv.Itoa(seen[id]-1)
		}
		return id
	}
}

// Lower returns, in lower case, text's letters, accents and digits, and its
// characters that are in also.
func Lower(text, also string) string {
	return Without(strings.ToLower(text), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(also, r)
	})
}

// Without returns text less the characters that drop reports.
func Without(text string, drop func(rune) bool) string {
	return runes.Remove(runes.Predicate(drop)).String(text)
}

// Unaccented returns text without its accents and other combining marks.
func Unaccented(text string) string { return Without(norm.NFD.String(text), unicode.IsMark) }

// Letters returns text's letters and digits, in lower case and without accents.
func Letters(text string) string { return Lower(Unaccented(text), "") }

// EntityNames returns text as it reads to what makes an id of a heading's HTML.
var EntityNames = strings.NewReplacer("&", "amp", "<", "lt", ">", "gt").Replace
