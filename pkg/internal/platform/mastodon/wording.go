package mastodon

import (
	"slices"
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// A wording is what of a text outlasts a server's rewriting: letters and digits.
type wording struct{ words, links []string }

func wordingOf(text string) (w wording) {
	w.words = words(richtext.Replace(text, richtext.Link, func(link string) string {
		w.links = append(w.links, strings.Join(words(link), ""))
		return " "
	}))
	return w
}

// emphasis may be in the middle of a word.
var emphasis = strings.NewReplacer("*", "", "_", "", "~", "", "`", "")

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(emphasis.Replace(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// mayBeShownAs allows for any number of lost words: ":shrug:" is shown as one sign.
func (w wording) mayBeShownAs(shown wording) bool {
	return w.shares(shown, min(len(w.words), len(shown.words)))
}

// mayBeEditedTo compares two texts as they were typed.
func (w wording) mayBeEditedTo(other wording) bool {
	return w.shares(other, max(len(w.words), len(other.words)))
}

// shares reports whether two thirds of so many words are in both, unless the two
// point to different pages. Markup inside one of our links may have cut it short.
func (w wording) shares(other wording, of int) bool {
	ours := func(link string) bool {
		return slices.ContainsFunc(w.links, func(own string) bool { return strings.HasPrefix(own, link) })
	}
	if len(w.links) > 0 && len(other.links) > 0 && !slices.ContainsFunc(other.links, ours) {
		return false
	}
	left, shared := slices.Clone(w.words), 0
	for _, word := range other.words {
		if i := slices.Index(left, word); i >= 0 {
			left[i], shared = "", shared+1
		}
	}
	return 3*shared >= 2*of
}
