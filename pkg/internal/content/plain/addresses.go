package plain

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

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
