package rewrite

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// Edit asks for s to become text.
func (e *Editor) Edit(s markdown.Span, text string, fit markdown.Fit) {
	e.edits = append(e.edits, markdown.Edit{Span: s, Text: text, Fit: fit})
}

// Replace changes s and nothing around it.
func (e *Editor) Replace(s markdown.Span, text string) { e.Edit(s, text, markdown.Exact) }

// Supersede is Replace that withdraws the latest edits, as far as they are inside s.
func (e *Editor) Supersede(s markdown.Span, text string) {
	for n := len(e.edits); n > 0 && e.edits[n-1].Start >= s.Start && e.edits[n-1].End <= s.End; n-- {
		e.edits = e.edits[:n-1]
	}
	e.Replace(s, text)
}

// Insert adds text before offset.
func (e *Editor) Insert(offset int, text string) { e.Replace(span{Start: offset, End: offset}, text) }

// Remove deletes s, and its line if that is left empty.
func (e *Editor) Remove(s markdown.Span) { e.Edit(s, "", markdown.Inline) }

// Block puts text in a block of its own, where there can be one.
func (e *Editor) Block(s markdown.Span, text string) {
	if e.OneLine(s.Start) {
		e.Replace(s, plain.OneLine(text))
	} else {
		e.Edit(s, text, markdown.Block)
	}
}

// Put is Block for a span that stands alone, and otherwise stays in the line.
func (e *Editor) Put(s markdown.Span, text string) {
	if e.Alone(s) {
		e.Block(s, text)
	} else {
		e.Edit(s, text, markdown.Inline)
	}
}

// Embed shows what is at url, or links to it where there is no room.
func (e *Editor) Embed(s markdown.Span, url string) {
	if url = plain.EscapeURL(url); e.OneLine(s.Start) {
		e.Replace(s, plain.Link(url, url))
	} else {
		e.Block(s, e.Add(plain.Embed{URL: url}))
	}
}

// Hide returns a marker that becomes text in the end, unseen by later passes.
func (e *Editor) Hide(text string) string { return e.Add(plain.Verbatim(text)) }

// Keep hides a span, so that it is sent as it is written.
func (e *Editor) Keep(s markdown.Span) {
	lines := strings.Split(e.Slice(s), "\n")
	for i, line := range lines {
		if content := strings.TrimLeft(line, " \t>"); content != "" {
			lines[i] = line[:len(line)-len(content)] + e.Hide(content)
		}
	}
	e.Replace(s, strings.Join(lines, "\n"))
}
