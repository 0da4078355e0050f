package flavor

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// paragraphs joins hard-wrapped lines, which a platform may show as broken.
func (w *writer) paragraphs() {
	if w.Native {
		return
	}
	for _, p := range w.Paragraphs {
		for i, next := range p.Lines[1:] {
			w.lineEnd(p.Lines[i], next)
		}
	}
}

func (w *writer) lineEnd(line, next span) {
	before, after := w.Slice(line), strings.TrimLeft(w.Slice(next), " \t")
	words := strings.TrimRight(before, " \t")
	gap := span{Start: line.Start + len(words), End: next.End - len(after)}
	slashes := len(before) - len(strings.TrimRight(before, `\`))
	switch {
	case w.Preformatted.Has(line.End):
	case w.Code.Has(line.End):
		w.Replace(span{Start: line.End, End: gap.End}, " ")
	case slashes%2 == 1, strings.HasSuffix(before, "  "):
		// Where the newline is the break, a backslash would show, and the spaces would
		// make a second break.
		if w.NewlineBreaks {
			w.Replace(span{Start: line.Start + len(strings.TrimRight(before[:len(before)-1], " \t")), End: line.End}, "")
		}
	case w.LineBreaks:
	case strings.HasSuffix(words, "<br>"), strings.HasSuffix(words, "<br/>"), strings.HasSuffix(words, "<br />"):
		if w.NewlineBreaks { // The newline would be a second break.
			w.Replace(gap, "")
		}
	case standsApart(words, after), w.isBlock(words), w.isBlock(after):
	case isUnspaced(words, after):
		w.Replace(gap, "")
	default:
		w.Replace(gap, " ")
	}
}

// standsApart reports lines that are not one run of prose: HTML blocks, the
// parts of a hidden block, definitions, and tables that have no header.
func standsApart(before, after string) bool {
	lastTag := before[max(strings.LastIndexByte(before, '<'), 0):]
	return tags.StartsBlock(after) || strings.HasSuffix(before, ">") && tags.StartsBlock(lastTag) ||
		plain.OnlyObjects(before) && plain.OnlyObjects(after) ||
		strings.HasPrefix(after, ": ") || strings.HasPrefix(after, "|") && strings.HasPrefix(before, "|")
}

// isBlock reports a line that is a block of the flavor's own, and no part of a sentence.
func (w *writer) isBlock(line string) bool {
	if w.IsBlock == nil || !plain.OnlyObjects(line) {
		return false
	}
	text, _ := w.spell(strings.TrimSpace(line))
	return w.IsBlock(text)
}

// isUnspaced reports a break within a script that puts no space between words.
func isUnspaced(before, after string) bool {
	unspaced := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("、。，！？：；「」（）ー", r)
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return unspaced(last) && unspaced(first)
}

const (
	// summaryLength is about what search engines and link cards show.
	summaryLength = 160
	// shortestSummary is more than a greeting takes.
	shortestSummary = 30
)

// summary returns the text above the fold, or else the first paragraph that
// reads as prose.
func (w *writer) summary() string {
	end := strings.Index(w.Source, plain.Fold)
	var text, fallback string
	for _, p := range w.Paragraphs {
		start := p.Lines[0].Start
		if len(text) > summaryLength || start > end && len(text) >= shortestSummary {
			break
		}
		words := plain.OneLine(plain.Visible(p.Plain()))
		switch {
		case !strings.ContainsFunc(words, unicode.IsLetter), len(words) < shortestSummary && strings.HasSuffix(words, ","): // "Hi all,"
		case !p.Nested && !isCaption(w.Slice(p.Span())) && !tags.StartsBlock(w.Slice(p.Lines[0])):
			text = strings.TrimSpace(text + " " + words)
		case fallback == "":
			fallback = words
		}
	}
	return plain.Shorten(cmp.Or(text, fallback), summaryLength)
}

// isCaption reports a paragraph that is all in italics or bold, such as an
// editor's note.
func isCaption(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 1 && strings.ContainsAny(text[:1], "*_") && text[0] == text[len(text)-1]
}
