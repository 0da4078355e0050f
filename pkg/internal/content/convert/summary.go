package convert

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

const (
	// summaryLength is about what search engines and link cards show.
	summaryLength = 160
	// shortestSummary is more than a greeting takes.
	shortestSummary = 30
)

// summary returns the text above the fold, or else the first paragraph that
// reads as prose.
func (c *converter) summary() string {
	end := strings.Index(c.doc.Source, fold)
	var text, fallback string
	for _, p := range c.doc.Paragraphs {
		start := p.Lines[0].Start
		if len(text) > summaryLength || start > end && len(text) >= shortestSummary {
			break
		}
		words := strings.Join(strings.Fields(c.visible(p.Plain())), " ")
		switch {
		case !strings.ContainsFunc(words, unicode.IsLetter), len(words) < shortestSummary && strings.HasSuffix(words, ","): // "Hi all,"
		case !p.Nested && !c.isCaption(p.Lines) && !startsBlockTag(c.text(p.Lines[0])):
			text = strings.TrimSpace(text + " " + words)
		case fallback == "":
			fallback = words
		}
	}
	if text == "" {
		text = fallback
	}
	return Shorten(text, summaryLength)
}

// isCaption reports a paragraph that is all in italics or bold, such as an
// editor's note.
func (c *converter) isCaption(lines []span) bool {
	text := strings.TrimSpace(c.text(span{Start: lines[0].Start, End: lines[len(lines)-1].End}))
	return len(text) > 1 && strings.ContainsAny(text[:1], "*_") && text[0] == text[len(text)-1]
}

// Shorten returns text on one line, in at most limit characters. It cuts after
// a word where it can, and then adds an ellipsis.
func Shorten(text string, limit int) string {
	text = strings.Join(strings.Fields(text), " ")
	end, state := 0, -1
	rest := text
	for count := 0; rest != ""; count++ {
		if count == limit {
			if space := strings.LastIndexByte(text[:end+1], ' '); space > end/2 {
				end = space
			}
			return strings.TrimRight(text[:end], " ,;:") + "…"
		}
		end = len(text) - len(rest)
		_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
	}
	return text
}
