package standin

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Find returns the first match, or nil.
func Find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// Filter returns a new list of the items that match.
func Filter[T any](items []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !match(item) })
}

// Map converts each item. The result is never nil, and so never null in JSON.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Window returns up to size items from the given index on.
func Window[T any](items []T, from, size int) []T {
	return items[min(from, len(items)):min(from+size, len(items))]
}

// A Page is one of a list's numbered pages.
type Page struct{ Number, Size int }

// Page reads the parameters page and per_page.
func (r *Request) Page(fallback, most int) Page {
	return Page{r.Size("page", 1, math.MaxInt16), r.Size("per_page", fallback, most)}
}

// OnPage returns the items that fall on p.
func OnPage[T any](items []T, p Page) []T { return Window(items, (p.Number-1)*p.Size, p.Size) }

// Link is the entry of a Link header that repeats r with one parameter set and
// others dropped. It needs the lock.
func (c *Core[S, A]) Link(r *Request, rel, name, value string, drop ...string) string {
	query := maps.Clone(r.Query)
	for _, name := range drop {
		query.Del(name)
	}
	query.Set(name, value)
	return fmt.Sprintf("<%s%s?%s>; rel=%q", c.Base, r.Path, query.Encode(), rel)
}

// Optional is a JSON field whose absence differs from null.
type Optional[T any] struct {
	Given bool
	Value T
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Given = true
	return json.Unmarshal(data, &o.Value)
}

// Apply stores the value, if one was given; null stores the zero value.
func (o Optional[T]) Apply(to *T) {
	if o.Given {
		*to = o.Value
	}
}

// Nullable turns the zero value into JSON's null.
func Nullable[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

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
