package standin

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

// A Post is an article, a draft or an announcement, as its author would see it.
type Post struct {
	Owner, ID, URL string
	Title, Body    string
	// Canonical is an article's canonical URL, or the address on an
	// announcement's link card.
	Canonical     string
	Cover, Series string
	Tags          []string
	Public        bool
	// Published is when the post went public, whatever date it shows.
	Created, Published time.Time
	// Edits counts the updates made once it was public.
	Edits int
}

// Seeded fills in the times of a post that was there before the test began.
func (p Post) Seeded(now time.Time) Post {
	if p.Created.IsZero() {
		p.Created = now.Add(-24 * time.Hour)
	}
	if p.Public && p.Published.IsZero() {
		p.Published = p.Created
	}
	return p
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

// Window returns up to size items from the given index on.
func Window[T any](items []T, from, size int) []T {
	return items[min(from, len(items)):min(from+size, len(items))]
}

// LinkPattern matches a URL in running text, less any punctuation that follows it.
const LinkPattern = `https?://[\pL\pN-]+(?:\.[\pL\pN-]+)+(?::\d+)?(?:[/?#](?:[^\s<>"()]|\([^\s()]*\))*(?:[^\s<>"().,;:!?']|\([^\s()]*\))|/)?`

var link = Pattern(LinkPattern)

// Pattern compiles expr when it is first used: most runs use no stand-in.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Links lists the URLs in an announcement's text.
func Links(text string) []string { return link().FindAllString(text, -1) }
