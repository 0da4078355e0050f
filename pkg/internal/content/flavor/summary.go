package flavor

import (
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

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
	if text == "" {
		text = fallback
	}
	return plain.Shorten(text, summaryLength)
}

// isCaption reports a paragraph that is all in italics or bold, such as an
// editor's note.
func isCaption(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 1 && strings.ContainsAny(text[:1], "*_") && text[0] == text[len(text)-1]
}
