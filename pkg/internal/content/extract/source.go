package extract

import (
	"cmp"
	"hash/fnv"
	"iter"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// A source is what an article's own file says of its page. It may be in any
// generator's dialect, so it is only skimmed.
type source struct {
	phrases map[phrase]bool
	// prose has the phrases of plain sentences, which every generator shows.
	prose map[phrase]bool
	// lines has the letters of each line, for those too short to hold a phrase.
	lines map[string]bool
	// names has the stem of each thing that may be an address.
	names map[string]bool
	// languages has those of the fences, by their code less its spaces.
	languages map[string]string
	// first and last say how it begins and ends.
	first, last lineKind
}

// A lineKind says what a line of the source may become on the page.
type lineKind int

const (
	otherLine lineKind = iota + 1
	// proseLine is shown as it is written.
	proseLine
	// callLine calls a component, whose output the source does not have.
	callLine
)

// pattern compiles an expression when it is first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	frontMatter = pattern(`(?s)\A(?:---\r?\n.*?\n---|\+\+\+\r?\n.*?\n\+\+\+)\r?\n`)
	// unshown includes addresses, whose slugs would match the titles of related posts.
	unshown    = pattern(`\]\([^()]*\)|\]\[[^\[\]]*\]|\[\^[^\[\]]*\]|</?[a-zA-Z][^<>]*>|&#?\w+;|\{[{%][^{}]*[%}]\}|https?://[!-~]+`)
	definition = pattern(`^\[[^\[\]^]+\]: |^import .* from `)
	sentence   = pattern(`^(?:#+ |[-*>] |\d+\. )?[*_\["“]*\pL[^{}<=|]*$`)
	call       = pattern(`^(?:<[A-Z]|\{\{[<%]? *\w|\{%-? *include)`)
)

func readSource(text, title string) source {
	s := source{phrases: map[phrase]bool{}, prose: map[phrase]bool{}, lines: map[string]bool{}, names: map[string]bool{}, languages: map[string]string{}}
	text = text[len(frontMatter().FindString(text)):]
	var fence, language string
	var code, shown strings.Builder
	for line := range strings.Lines(text) {
		kind := otherLine
		switch line = strings.TrimSpace(line); {
		case line == "" || fence == "" && definition().MatchString(line):
			continue
		case fence != "" && strings.HasPrefix(line, fence):
			s.languages[withoutSpaces(code.String())], fence = language, ""
			shown.WriteString(code.String())
			code.Reset()
		case fence != "":
			code.WriteString(line + "\n")
		case strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"), strings.HasPrefix(line, "~~~"):
			info := strings.TrimLeft(line, line[:1])
			fence = line[:len(line)-len(info)]
			language, _ = markdown.ReadInfo(strings.TrimSpace(info))
		default:
			said := unshown().ReplaceAllString(line, " ")
			shown.WriteString(said + "\n")
			s.lines[plain.Letters(said)] = true
			if call().MatchString(line) {
				kind = callLine
			} else if sentence().MatchString(line) {
				kind = proseLine
				addPhrases(s.prose, said)
			}
		}
		s.first, s.last = cmp.Or(s.first, kind), kind
	}
	addPhrases(s.phrases, shown.String())
	// A theme shows the title wherever it likes.
	for p := range phrases(title) {
		delete(s.phrases, p)
		delete(s.prose, p)
	}
	for ref := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`()<>[]"'`, r) }) {
		if strings.ContainsAny(strings.TrimRight(ref, "."), "./#") {
			s.names[stem(ref)] = true
		}
	}
	delete(s.lines, "")
	delete(s.names, "")
	return s
}

// stem is the part of an address that a build leaves alone: a file's bare name,
// or a fragment.
func stem(ref string) string {
	if ref = plain.UnescapeURL(ref); strings.HasPrefix(ref, "#") {
		return ref
	}
	file, _ := plain.CutQuery(ref)
	name, _, _ := strings.Cut(strings.Trim(path.Base(file), "/"), ".")
	return name
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// A phrase is the hashes of three words in a row.
type phrase [3]uint32

func (p phrase) then(word uint32) phrase { return phrase{p[1], p[2], word} }

func phrases(text string) iter.Seq[phrase] {
	return func(yield func(phrase) bool) {
		var p phrase
		for word := range words(text) {
			if p = p.then(word); p[0] != 0 && !yield(p) {
				return
			}
		}
	}
}

func addPhrases(set map[phrase]bool, text string) {
	for p := range phrases(text) {
		set[p] = true
	}
}

// words yields a hash of each word. In a script without spaces, each letter is one.
func words(text string) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		start := -1
		for i, r := range text + " " {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
			if start >= 0 && (!inWord || unspaced(text[start:i]) || unspaced(string(r))) {
				hash := fnv.New32a()
				hash.Write([]byte(strings.ToLower(text[start:i])))
				if start = -1; !yield(hash.Sum32()) {
					return
				}
			}
			if inWord && start < 0 {
				start = i
			}
		}
	}
}

// unspaced reports whether text begins with a letter of a script that has no spaces.
func unspaced(text string) bool {
	r := firstRune(text)
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
