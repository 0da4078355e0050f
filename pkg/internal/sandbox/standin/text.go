package standin

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Pattern compiles expr when it is first used: most runs use no stand-in.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Slug keeps a title's letters and digits, with hyphens between its words.
func Slug(title string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), NotAlphanumeric), "-")
}

// NotAlphanumeric reports whether r is no part of a word.
func NotAlphanumeric(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) }

// IsWebURL reports whether s is an absolute http or https address.
func IsWebURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// LinkPattern matches a URL in running text, less any punctuation that follows it.
const LinkPattern = `https?://[\pL\pN-]+(?:\.[\pL\pN-]+)+(?::\d+)?(?:[/?#](?:[^\s<>"()]|\([^\s()]*\))*(?:[^\s<>"().,;:!?']|\([^\s()]*\))|/)?`

var link = Pattern(LinkPattern)

// Links lists the URLs in an announcement's text.
func Links(text string) []string { return link().FindAllString(text, -1) }
