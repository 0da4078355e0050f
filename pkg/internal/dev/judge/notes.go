package judge

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

var inlineNote = regexp.MustCompile("\\^\\[((?:`[^`]*`|[^\\[\\]`]|\\[[^\\[\\]]*\\])+)\\]([^(]|$)")

// inlineNotes makes a footnote of each "^[note]". Few generators are sure to have
// them, and for the others it takes several words to be one.
func (d *draft) inlineNotes(generator string) {
	var notes draft
	sure := construct{in: "quarto obsidian"}.isIn(generator)
	d.replace(inlineNote, false, func(m []int) []byte {
		words := bytes.Fields(d.text[m[2]:m[3]])
		if len(words) < 2 && !sure {
			return d.text[m[0]:m[1]]
		}
		note := fmt.Appendf(nil, "\n\n[^at%d]: %s\n", m[0], bytes.Join(words, []byte(" ")))
		notes.text, notes.lines = append(notes.text, note...), append(notes.lines, slices.Repeat([]int{d.lines[m[0]]}, len(note))...)
		return fmt.Appendf(nil, "[^at%d]%s", m[0], d.text[m[4]:m[5]])
	})
	*d = draft{text: append(d.text, notes.text...), lines: append(d.lines, notes.lines...)}
}
