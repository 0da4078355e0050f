// Package prose writes texts for tests: nonsense, but with the statistics of
// writing, so that unrelated ones share common words and stock phrases.
package prose

import (
	"hash/fnv"
	"math/rand/v2"
	"strings"
)

var (
	common    = strings.Fields("the of a to and in is that it for we on with as this but you not when each")
	stock     = []string{"as you can see", "on the other hand", "one of the best", "it turns out that", "at the same time"}
	syllables = strings.Fields("ba cor del fi gan hu jor ke lin mo nar pe quo ri sul ta ven wo xi zem")
)

func dice(name string) *rand.Rand {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	return rand.New(rand.NewPCG(h.Sum64(), 0))
}

func word(r *rand.Rand) string {
	if r.IntN(5) < 2 {
		return common[r.IntN(len(common))]
	}
	return syllables[r.IntN(len(syllables))] + syllables[r.IntN(len(syllables))] + syllables[r.IntN(len(syllables))]
}

// Text returns about that many words, in paragraphs of one line. A name always gives the same text.
func Text(name string, words int) string {
	r := dice(name)
	var b strings.Builder
	for i := 1; i <= words; i++ {
		if r.IntN(60) == 0 {
			b.WriteString(stock[r.IntN(len(stock))] + " ")
		}
		switch b.WriteString(word(r)); {
		case i == words:
			b.WriteString(".\n")
		case i%40 == 0:
			b.WriteString(".\n\n")
		case i%10 == 0:
			b.WriteString(", ")
		default:
			b.WriteString(" ")
		}
	}
	return b.String()
}

// Edit replaces one word in every so many, evenly, which is the hardest on a likeness.
func Edit(text, name string, every int) string {
	r, words := dice(name), strings.Split(text, " ")
	for i := r.IntN(every); i < len(words); i += every {
		if !strings.Contains(words[i], "\n") {
			words[i] = word(r)
		}
	}
	return strings.Join(words, " ")
}

// Wrap breaks the text's lines after so many words, as a formatter would.
func Wrap(text string, words int) string {
	var b strings.Builder
	for i, word := range strings.Split(text, " ") {
		switch {
		case i == 0:
		case i%words == 0:
			b.WriteString("\n")
		default:
			b.WriteString(" ")
		}
		b.WriteString(word)
	}
	return b.String()
}
