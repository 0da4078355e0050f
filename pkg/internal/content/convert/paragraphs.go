package convert

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// paragraphs joins hard-wrapped lines, which dev.to would show as broken.
func (c *converter) paragraphs() {
	if c.Dialect.Native == c.to {
		return
	}
	for _, p := range c.doc.Paragraphs {
		for i, next := range p.Lines[1:] {
			c.lineEnd(p.Lines[i], next)
		}
	}
	if c.to == DevTo {
		c.blankLines()
	}
}

// blankLines adds those that dev.to needs: before a table, and between an item's
// text and a heading or a quote.
func (c *converter) blankLines() {
	above := func(offset int) string { return c.doc.Prefix(max(c.doc.LineStart(offset)-1, 0)) }
	done := map[int]bool{}
	before := func(offset int) {
		if line := c.doc.LineStart(offset); !done[line] && c.doc.LineAbove(offset) != "" {
			done[line] = true
			c.insert(line, c.doc.BlankAbove(offset)+"\n")
		}
	}
	for _, start := range c.doc.Tables {
		before(start)
	}
	for _, h := range c.doc.Headings {
		if above(h.Start) != "" {
			before(h.Start)
		}
	}
	for _, start := range c.doc.Quotes {
		if strings.HasSuffix(above(start), "  ") {
			before(start)
		}
	}
}

func (c *converter) lineEnd(line, next span) {
	before, after := c.text(line), strings.TrimLeft(c.text(next), " \t")
	words := strings.TrimRight(before, " \t")
	gap := span{Start: line.Start + len(words), End: next.End - len(after)}
	slashes := len(before) - len(strings.TrimRight(before, `\`))
	switch {
	case c.doc.Preformatted.Has(line.End):
	case c.doc.Code.Has(line.End):
		c.replace(span{Start: line.End, End: gap.End}, " ")
	case slashes%2 == 1, strings.HasSuffix(before, "  "):
		// To dev.to the newline is the break. It would show a backslash, and make a
		// second break of the spaces.
		if c.to == DevTo {
			c.replace(span{Start: line.Start + len(strings.TrimRight(before[:len(before)-1], " \t")), End: line.End}, "")
		}
	case c.Dialect.LineBreaks:
	case endsWithBreak(words):
		if c.to == DevTo { // The newline would be a second break.
			c.replace(gap, "")
		}
	case standsApart(words, after), c.isBlockTag(words), c.isBlockTag(after):
	case isUnspaced(words, after):
		c.replace(gap, "")
	default:
		c.replace(gap, " ")
	}
}

func endsWithBreak(line string) bool {
	return strings.HasSuffix(line, "<br>") || strings.HasSuffix(line, "<br/>") || strings.HasSuffix(line, "<br />")
}

// standsApart reports lines that are not one run of prose: HTML blocks, the
// parts of a held block, definitions, and tables that have no header.
func standsApart(before, after string) bool {
	lastTag := before[max(strings.LastIndexByte(before, '<'), 0):]
	return startsBlockTag(after) || strings.HasSuffix(before, ">") && startsBlockTag(lastTag) ||
		isHeld(before) && isHeld(after) ||
		strings.HasPrefix(after, ": ") || strings.HasPrefix(after, "|") && strings.HasPrefix(before, "|")
}

func isHeld(line string) bool {
	return strings.Trim(line, " 0123456789"+heldOpen+heldClose) == "" && strings.Contains(line, heldOpen)
}

// isBlockTag reports a line that is one of dev.to's own tags, such as
// {% details %}, and no part of a sentence.
func (c *converter) isBlockTag(line string) bool {
	if !isHeld(line) {
		return false
	}
	text, _ := c.release(strings.TrimSpace(line))
	return strings.HasPrefix(text, "{%") && !strings.Contains(text, "katex inline")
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
