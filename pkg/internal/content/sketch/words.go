package sketch

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// markup is what a generator, a formatter or a platform writes in its own way
// around the same words. Code is not among it: its words are the author's.
var markup = []struct{ open, close string }{
	{"](", ")"}, {"][", "]"}, {"[^", "]"}, {"[!", "]"},
	{"{{", "}}"}, {"{%", "%}"}, {"{:", "}"}, {"{#", "}"},
	{"```", "\n"}, {"~~~", "\n"}, {":::", "\n"},
	{"<!--", "-->"}, {"\nimport ", "\n"},
}

// longestMarkup keeps a bracket that is never closed from swallowing the text.
const longestMarkup = 400

// markupAt returns the length of the markup that text begins with, or 0.
func markupAt(text string) int {
	text = text[:min(len(text), longestMarkup)]
	through := func(from int, end string) int {
		if i := strings.Index(text[from:], end); i >= 0 {
			return from + i + len(strings.TrimSuffix(end, "\n"))
		}
		return 0
	}
	for _, m := range markup {
		if strings.HasPrefix(text, m.open) {
			return through(len(m.open), m.close)
		}
	}
	switch rest := strings.TrimPrefix(text[1:], "/"); {
	case text[0] == '<' && rest != "" && unicode.IsLetter(rune(rest[0])):
		return through(1, ">")
	case text[0] == '&' && !strings.ContainsAny(text[:through(1, ";")], " \n"):
		return through(1, ";")
	case strings.HasPrefix(text, "\n[") && !strings.HasPrefix(text, "\n[^") && strings.HasPrefix(text[through(1, "]"):], ": "):
		return through(1, "\n") // A link's definition.
	case strings.HasPrefix(text, "://"):
		return max(0, strings.IndexFunc(text+" ", unicode.IsSpace))
	}
	return 0
}

// unspaced reports a letter of a script that is written without spaces.
func unspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// A word is a hash of its letters, and its weight in halves: a letter of an
// unspaced script stands alone, for half a word.
type word struct {
	hash   uint64
	halves int
}

// words yields the text's words, whatever their case, wrapping and markup.
func words(text string) iter.Seq[word] {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	return func(yield func(word) bool) {
		text := "\n" + norm.NFKC.String(text) + "\n"
		hash := uint64(offset)
		for text != "" {
			r, size := utf8.DecodeRuneInString(text)
			alone := unspaced(r)
			if !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) {
				hash, text = (hash^uint64(unicode.ToLower(r)))*prime, text[size:]
				continue
			}
			if hash != offset && !yield(word{hash, 2}) || alone && !yield(word{uint64(r), 1}) {
				return
			}
			if r != ' ' {
				size = max(size, markupAt(text))
			}
			hash, text = offset, text[size:]
		}
	}
}

// runs yields a hash of each run of three words, and counts the words in halves.
func runs(text string, halves *int) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var first, second uint64
		for w := range words(text) {
			*halves += w.halves
			if first != 0 && !yield(mix(mix(mix(first)^second)^w.hash)) {
				return
			}
			first, second = second, w.hash
		}
	}
}

// Runs are all of a text's runs of three words. Unlike a sketch, they can tell
// how much of one text is inside a much longer one.
type Runs []uint64

// RunsOf returns the runs of Markdown or plain text, sorted, each once.
func RunsOf(text string) Runs {
	return slices.Compact(slices.Sorted(runs(text, new(int))))
}

// In counts those of r that other has too.
func (r Runs) In(other Runs) (n int) {
	for _, run := range r {
		if _, found := slices.BinarySearch(other, run); found {
			n++
		}
	}
	return n
}
