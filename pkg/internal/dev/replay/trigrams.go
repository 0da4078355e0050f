package main

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// trigrams are all the runs of three words in a text, sorted. The judge must not
// share a mistake with package sketch, so it shares no code with it.
type trigrams []string

// fewTrigrams prove nothing.
const fewTrigrams = 28

// addresses change whenever a site or a file moves.
var addresses = regexp.MustCompile(`https?://[^\s)"]+`)

func trigramsOf(text string) (all trigrams) {
	words := strings.FieldsFunc(strings.ToLower(addresses.ReplaceAllString(text, " ")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := 3; i <= len(words); i++ {
		all = append(all, strings.Join(words[i-3:i], " "))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// jaccard is the exact share of their trigrams that two texts have in common.
func jaccard(a, b trigrams) float64 {
	shared, total := 0, len(a)+len(b)
	for len(a) > 0 && len(b) > 0 {
		order := strings.Compare(a[0], b[0])
		if order == 0 {
			shared++
		}
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return float64(shared) / float64(max(1, total-shared))
}
