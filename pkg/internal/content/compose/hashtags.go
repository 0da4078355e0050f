package compose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// spelledOut holds the names that mean something else without their symbols.
var spelledOut = strings.NewReplacer("++", "pp", "c#", "csharp", "C#", "CSharp", "f#", "fsharp", "F#", "FSharp", ".net", "dotnet", ".NET", "DotNet")

// maxHashtag is the lowest limit that a platform is known to have.
const maxHashtag = 64

// spellingMarks are the other marks inside words: the joiner of Indic scripts,
// Hebrew's maqaf, geresh and gershayim, and Tibetan's syllable dot.
const spellingMarks = "\u200D\u05BE\u05F3\u05F4\u0F0B"

// hashtags turns tags into as many hashtags as m allows, less those that text has.
func hashtags(tags []string, text string, m post.Measure) []string {
	joiners := richtext.Joiners
	if m.AnyHashtag {
		joiners += spellingMarks
	}
	seen := map[string]bool{}
	for _, span := range richtext.Scan(text) {
		seen[strings.ToLower(span.Text)] = true
	}
	var out []string
	for _, tag := range tags {
		if len(out) >= m.MaxHashtags {
			break
		}
		name := camelCase(spelledOut.Replace(tag), joiners)
		key := "#" + strings.ToLower(name)
		usable := strings.ContainsFunc(name, unicode.IsLetter) && utf8.RuneCountInString(name) <= maxHashtag
		if usable && !seen[key] {
			seen[key] = true
			out = append(out, "#"+name)
		}
	}
	return out
}

// camelCase joins the words of tag in the way that screen readers can say.
func camelCase(tag, joiners string) string {
	words := strings.FieldsFunc(tag, func(r rune) bool {
		return !strings.ContainsRune("_"+joiners, r) && (!unicode.In(r, unicode.L, unicode.M, unicode.N) || unicode.Is(unicode.Variation_Selector, r))
	})
	for i, word := range words {
		words[i] = strings.Trim(word, joiners)
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	if len(words) > 1 {
		for i, word := range words {
			first, size := utf8.DecodeRuneInString(word)
			words[i] = string(unicode.ToTitle(first)) + word[size:]
		}
	}
	return strings.Join(words, "")
}
