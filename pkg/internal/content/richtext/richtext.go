// Package richtext finds the links, mentions and hashtags in an announcement,
// and recognises an announcement that a platform gives back.
package richtext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// A Kind is what a Span is to a platform.
type Kind int

// The kinds of Span.
const (
	Link Kind = iota
	Mention
	Hashtag
)

// A Span is a part of a text that platforms make clickable.
type Span struct {
	Kind Kind
	// Start and End are byte offsets, and Text is what lies between them.
	Start, End int
	Text       string
}

// Joiners are part of a word's spelling, and so may stand inside a hashtag: the
// Persian non-joiner, and the middle dots of Catalan and Japanese.
const Joiners = "\u200C·・"

const (
	label  = `[\pL\pN][\pL\pM\pN_%-]*`
	origin = `(?i:https?)://(?:[\w.:%~+-]+@)?(?:` + label + `(?:\.` + label + `)*|\[[\da-fA-F:.]+\])(?::\d+)?`
	// A path ends at a space or at punctuation that addresses never hold unescaped.
	path = `[/?#][^\s\pZ\pC<>"“”«»…、。，！？（）「」]*`
)

var (
	token = regexp.MustCompile(origin + `(?:` + path + `)?` +
		`|@\w[\w.-]*(?:@\w[\w.-]*)?` +
		`|[#＃][\pL\pN_](?:[` + Joiners + `]*[\pL\pM\pN_])*`)
	// No top-level domain mixes scripts, so what runs on from one is the sentence.
	runOn = regexp.MustCompile(`^([^/]+//[^/?#]+\.[a-zA-Z]{2,})[^\x00-\x7F\p{Latin}\pM][^./?#]*$`)
)

// Scan returns the spans of text, in order. They do not overlap.
func Scan(text string) []Span {
	var spans []Span
	for _, match := range token.FindAllStringIndex(text, -1) {
		start, word := match[0], text[match[0]:match[1]]
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		kind, ok := Hashtag, (start == 0 || unicode.IsSpace(before)) && strings.ContainsFunc(word, unicode.IsLetter)
		switch word[0] {
		case 'h', 'H':
			kind, word, ok = Link, trimLink(word), !IsWordByte(before)
		case '@':
			kind, word, ok = Mention, strings.TrimRight(word, ".-"), !IsWordByte(before) && before != '/'
		}
		if ok {
			spans = append(spans, Span{kind, start, start + len(word), word})
		}
	}
	return spans
}

// IsWordByte reports whether r is an ASCII letter or digit. An @ that follows
// one belongs to an email address.
func IsWordByte(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// trimLink takes the sentence's punctuation off the end of a link. A bracket
// that the link itself opened stays.
func trimLink(link string) string {
	link = runOn.ReplaceAllString(link, "$1")
	spare := map[byte]int{
		')': strings.Count(link, ")") - strings.Count(link, "("),
		']': strings.Count(link, "]") - strings.Count(link, "["),
	}
	for {
		link = strings.TrimRight(link, ".,;:!?'’*")
		last := link[len(link)-1]
		if spare[last] <= 0 {
			return link
		}
		spare[last]--
		link = link[:len(link)-1]
	}
}

// Replace returns text with each span of the given kind replaced by with(span).
func Replace(text string, kind Kind, with func(span string) string) string {
	var out strings.Builder
	copied := 0
	for _, span := range Scan(text) {
		if span.Kind == kind {
			out.WriteString(text[copied:span.Start])
			out.WriteString(with(span.Text))
			copied = span.End
		}
	}
	return out.String() + text[copied:]
}

// Links returns the addresses in text, in order.
func Links(text string) []string {
	var links []string
	for _, span := range Scan(text) {
		if span.Kind == Link {
			links = append(links, span.Text)
		}
	}
	return links
}

// HasLink reports whether link is among links, however each is escaped.
func HasLink(links []string, link string) bool {
	return link != "" && slices.ContainsFunc(links, func(other string) bool { return plain.UnescapeURL(other) == plain.UnescapeURL(link) })
}

// WithoutHosts shortens each @user@host to @user, as a federated server shows and counts it.
func WithoutHosts(text string) string {
	return Replace(text, Mention, func(mention string) string {
		user, _, _ := strings.Cut(mention[1:], "@")
		return "@" + user
	})
}

// SameText reports whether two texts differ only in what a platform may change
// when it shows one: spacing, a mention's host, a link's scheme, and the marks of
// hashtags and Markdown.
func SameText(a, b string) bool { return Essence(a) == Essence(b) }

// unshown takes a host more widely than Scan, since servers differ on what is a
// mention, and a post that is not recognised would be sent again.
var unshown = regexp.MustCompile(`(?i:https?)://|\b@[\w-]+(?:\.[\w-]+)*`)

// Essence returns what SameText compares.
func Essence(text string) string {
	return strings.ToLower(plain.Without(unshown.ReplaceAllString(text, ""), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("#＃*_~`", r)
	}))
}
