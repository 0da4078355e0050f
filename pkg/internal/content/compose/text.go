package compose

import (
	"fmt"
	"regexp"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// oneLine returns text with single spaces and no control characters.
func oneLine(text string) string { return plain.OneLine(typed(text)) }

// disarm puts a zero-width space after each @ that could begin a mention, so
// that a title about @media or @Override notifies no stranger.
func disarm(text string) string {
	var out strings.Builder
	copied := 0
	for _, span := range richtext.Scan(text) {
		if span.Kind == richtext.Link {
			out.WriteString(disarmWords(text[copied:span.Start]))
			out.WriteString(wholeLink(span.Text))
			copied = span.End
		}
	}
	return out.String() + disarmWords(text[copied:])
}

func disarmWords(text string) string {
	var out strings.Builder
	var before rune
	for i, r := range text {
		out.WriteRune(r)
		if (r == '@' || r == '＠') && !richtext.IsWordByte(before) {
			if next, size := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):]); size > 0 && next != ' ' {
				out.WriteRune('\u200B')
			}
		}
		before = r
	}
	return out.String()
}

// Some servers read a mention even inside an address, except after these characters.
var mentionInLink = regexp.MustCompile(`[^\w/=]@+`)

// wholeLink escapes whatever would make a platform end link early, or see a
// mention in it.
func wholeLink(link string) string {
	link = mentionInLink.ReplaceAllStringFunc(link, func(s string) string { return strings.ReplaceAll(s, "@", "%40") })
	for {
		spans := richtext.Scan(link)
		if len(spans) == 0 || spans[0].Kind != richtext.Link || spans[0].Start > 0 || spans[0].End == len(link) {
			return link
		}
		end := spans[0].End
		_, size := utf8.DecodeRuneInString(link[end:])
		escaped := link[:end]
		for _, b := range []byte(link[end : end+size]) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		link = escaped + link[end+size:]
	}
}

// spelledOut holds the names that mean something else without their symbols.
var spelledOut = strings.NewReplacer("++", "pp", "c#", "csharp", "C#", "CSharp", "f#", "fsharp", "F#", "FSharp", ".net", "dotnet", ".NET", "DotNet")

// maxHashtag is the lowest limit that a platform is known to have.
const maxHashtag = 64

// hashtags turns tags into at most limit hashtags that text does not have yet.
func hashtags(tags []string, text string, limit int) []string {
	seen := map[string]bool{}
	for _, span := range richtext.Scan(text) {
		seen[strings.ToLower(span.Text)] = true
	}
	var out []string
	for _, tag := range tags {
		name := camelCase(spelledOut.Replace(tag))
		key := "#" + strings.ToLower(name)
		usable := strings.ContainsFunc(name, unicode.IsLetter) && utf8.RuneCountInString(name) <= maxHashtag
		if usable && !seen[key] && len(out) < limit {
			seen[key] = true
			out = append(out, "#"+name)
		}
	}
	return out
}

// camelCase joins the words of tag in the way that screen readers can say.
func camelCase(tag string) string {
	words := strings.FieldsFunc(tag, func(r rune) bool {
		return r != '_' && (!unicode.In(r, unicode.L, unicode.M, unicode.N) || unicode.Is(unicode.Variation_Selector, r))
	})
	if len(words) > 1 {
		for i, word := range words {
			first, size := utf8.DecodeRuneInString(word)
			words[i] = string(unicode.ToTitle(first)) + word[size:]
		}
	}
	return strings.Join(words, "")
}

// longestWord is how far back, in graphemes, a cut moves to fall between
// words. Scripts that have no spaces are cut where they stop fitting.
const longestWord = 24

// Shorten returns text if it fits, or else its longest beginning that fits
// with an ellipsis, which may be nothing. It cuts between words where it can,
// and never inside a character, a link, a mention or a hashtag.
func Shorten(text string, fits func(string) bool) string {
	if fits(text) {
		return text
	}
	cuts := cutPoints(text)
	upTo := func(i int) string {
		if kept := strings.TrimRight(text[:cuts[i]], " \t\n,;:.…、。–—"); kept != "" {
			return kept + "…"
		}
		return ""
	}
	last := len(cuts) - 1
	best := last - sort.Search(last, func(dropped int) bool { return fits(upTo(last - dropped)) })
	for i := best; i > max(best-longestWord, best/2); i-- {
		if next, _ := utf8.DecodeRuneInString(text[cuts[i]:]); unicode.IsSpace(next) && fits(upTo(i)) {
			return upTo(i)
		}
	}
	return upTo(best)
}

// cutPoints returns the offsets at which text may be cut, starting with 0. The
// end of a link is not one: some platforms would take the ellipsis for part of it.
func cutPoints(text string) []int {
	cuts := []int{0}
	spans := richtext.Scan(text)
	linkEnd := -1
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		_, at := graphemes.Positions()
		for len(spans) > 0 && spans[0].End <= at {
			if spans[0].Kind == richtext.Link {
				linkEnd = spans[0].End
			}
			spans = spans[1:]
		}
		if linkEnd >= 0 && strings.ContainsFunc(graphemes.Str(), unicode.IsLetter) && at > linkEnd {
			linkEnd = -1
		}
		if inSpan := len(spans) > 0 && spans[0].Start < at; !inSpan && linkEnd < 0 && at < len(text) {
			cuts = append(cuts, at)
		}
	}
	return cuts
}
