package rewrite

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// A Match is a pattern's place, and its groups.
type Match struct {
	markdown.Span
	Groups []string
}

// Matches finds a pattern within a line, outside code and formulas. hint is a
// text that every match holds, which is much quicker to look for.
func (e *Editor) Matches(hint string, pattern *regexp.Regexp) []Match {
	var found []Match
	for source, from := e.Source, 0; ; {
		at := strings.Index(source[from:], hint)
		if at < 0 {
			return found
		}
		rest, _, _ := strings.Cut(source[from+at:], "\n")
		line := span{Start: e.LineStart(from + at), End: from + at + len(rest)}
		found, from = append(found, e.matchesIn(line, pattern)...), line.End
	}
}

// LongMatches is Matches for a pattern that may take several lines.
func (e *Editor) LongMatches(hint string, pattern *regexp.Regexp) []Match {
	if !strings.Contains(e.Source, hint) {
		return nil
	}
	return e.matchesIn(span{End: len(e.Source)}, pattern)
}

func (e *Editor) matchesIn(s span, pattern *regexp.Regexp) []Match {
	var found []Match
	text := e.Slice(s)
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		m := Match{Span: span{Start: s.Start + at[0], End: s.Start + at[1]}}
		if !e.isMarkup(m.Span) {
			continue
		}
		for i := 2; i < len(at); i += 2 {
			m.Groups = append(m.Groups, text[max(at[i], 0):max(at[i+1], 0)])
		}
		found = append(found, m)
	}
	return found
}

// Find is Matches for a fixed text.
func (e *Editor) Find(text string) []markdown.Span {
	var found []span
	for s := (span{}); ; {
		at := strings.Index(e.Source[s.End:], text)
		if at < 0 {
			return found
		}
		if s = (span{Start: s.End + at, End: s.End + at + len(text)}); e.isMarkup(s) {
			found = append(found, s)
		}
	}
}

// isMarkup reports whether s is neither escaped nor in code or a formula.
func (e *Editor) isMarkup(s span) bool {
	return !e.IsLiteral(s.Start) && !e.IsLiteral(s.End-1) && (s.Start == 0 || e.Source[s.Start-1] != '\\')
}

// Elements returns the tags of HTML, and with jsx those of JSX, outside code,
// formulas and addresses.
func (e *Editor) Elements(jsx bool) []tags.Tag {
	found, err := tags.Elements(e.Source, jsx, markdown.Merge(e.Literal, markdown.SpansOf(e.Destinations())))
	if err != nil {
		e.Refuse(err)
	}
	return found
}

var hrefFragment = regexp.MustCompile(`href=["'](#[^"'\s]+)["']`)

// MoveHrefs points each href that is a fragment to what move returns, unless that is "".
func (e *Editor) MoveHrefs(move func(offset int, fragment string) string) {
	for _, m := range e.Matches("href=", hrefFragment) {
		if url := move(m.Start, m.Groups[0]); url != m.Groups[0] && url != "" {
			e.Replace(m.Span, `href="`+url+`"`)
		}
	}
}
