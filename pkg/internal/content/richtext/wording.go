package richtext

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// A Wording is what of a text outlasts a server's rewriting: letters and digits.
type Wording struct{ words, links []string }

// WordingOf returns the text's.
func WordingOf(text string) (w Wording) {
	w.words = words(Replace(text, Link, func(link string) string {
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

// MayBeShownAs allows for any number of lost words: ":shrug:" is shown as one sign.
func (w Wording) MayBeShownAs(shown Wording) bool {
	return w.shares(shown, min(len(w.words), len(shown.words)))
}

// MayBeEditedTo compares two texts as they were typed.
func (w Wording) MayBeEditedTo(other Wording) bool {
	return w.shares(other, max(len(w.words), len(other.words)))
}

// shares reports whether two thirds of so many words are in both, unless the two
// point to different pages. Markup inside one of our links may have cut it short.
func (w Wording) shares(other Wording, of int) bool {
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
	return isMost(shared, of)
}

// Wordings finds those of many texts that another may be edited to, without comparing it with each.
type Wordings struct {
	all []Wording
	// with holds the positions of the texts that have a word at least so many times.
	with map[occurrence][]int
}

type occurrence struct {
	word string
	nth  int
}

func (w Wording) occurrences() (all []occurrence) {
	seen := map[string]int{}
	for _, word := range w.words {
		seen[word]++
		all = append(all, occurrence{word, seen[word]})
	}
	return all
}

// WordingsOf returns an index of the texts.
func WordingsOf(texts []string) Wordings {
	x := Wordings{with: map[occurrence][]int{}}
	for i, text := range texts {
		x.all = append(x.all, WordingOf(text))
		for _, o := range x.all[i].occurrences() {
			x.with[o] = append(x.with[o], i)
		}
	}
	return x
}

// Edits yields, in order, the positions of the texts that w MayBeEditedTo.
func (x Wordings) Edits(w Wording) iter.Seq[int] {
	return func(yield func(int) bool) {
		shared := make([]int, len(x.all))
		for _, o := range w.occurrences() {
			for _, i := range x.with[o] {
				shared[i]++
			}
		}
		for i, other := range x.all {
			if isMost(shared[i], max(len(w.words), len(other.words))) && w.MayBeEditedTo(other) && !yield(i) {
				return
			}
		}
	}
}

func isMost(shared, of int) bool { return 3*shared >= 2*of }
