package convert

import (
	"regexp"
	"strings"
)

// A match is a pattern's place, and its groups.
type match struct {
	span
	groups []string
}

// matches finds a pattern within a line, outside code and formulas. hint is a
// text that every match holds, which is much quicker to look for.
func (c *converter) matches(hint string, pattern *regexp.Regexp) []match {
	var found []match
	for source, from := c.doc.Source, 0; ; {
		at := strings.Index(source[from:], hint)
		if at < 0 {
			return found
		}
		rest, _, _ := strings.Cut(source[from+at:], "\n")
		line := span{Start: c.doc.LineStart(from + at), End: from + at + len(rest)}
		found, from = append(found, c.matchesIn(line, pattern)...), line.End
	}
}

// longMatches is matches for a pattern that may take several lines.
func (c *converter) longMatches(hint string, pattern *regexp.Regexp) []match {
	if !strings.Contains(c.doc.Source, hint) {
		return nil
	}
	return c.matchesIn(span{End: len(c.doc.Source)}, pattern)
}

func (c *converter) matchesIn(s span, pattern *regexp.Regexp) []match {
	var found []match
	text := c.text(s)
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		m := match{span: span{Start: s.Start + at[0], End: s.Start + at[1]}}
		if c.isLiteral(m.Start) || c.isLiteral(m.End-1) || m.Start > 0 && c.doc.Source[m.Start-1] == '\\' {
			continue
		}
		for i := 2; i < len(at); i += 2 {
			m.groups = append(m.groups, text[max(at[i], 0):max(at[i+1], 0)])
		}
		found = append(found, m)
	}
	return found
}

func (c *converter) isLiteral(offset int) bool {
	return c.doc.Literal.Has(offset) || c.doc.Preformatted.Has(offset)
}
