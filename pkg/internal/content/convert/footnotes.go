package convert

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// nestedFootnotes moves out the notes that a formatter has indented under the
// note above them, where no platform looks for one.
func (c *converter) nestedFootnotes() {
	end := 0
	for _, note := range c.doc.Footnotes {
		line := span{Start: c.doc.LineStart(note.Start), End: note.Start}
		if note.Start < end && strings.TrimSpace(c.text(line)) == "" {
			c.replace(line, "")
		}
		end = max(end, note.End)
	}
}

// footnotes turns references into superscripts, and the notes into a closing
// list, since Hashnode has no footnotes.
func (c *converter) footnotes() {
	notes := c.notesInOrder()
	if len(notes) == 0 {
		return
	}
	superscripts := map[string]string{}
	for i, note := range slices.Backward(notes) {
		superscripts[strings.ToLower(note.Label)] = "<sup>" + strconv.Itoa(i+1) + "</sup>"
	}
	for _, ref := range c.doc.FootnoteRefs {
		if sup, ok := superscripts[strings.ToLower(ref.Label)]; ok {
			c.replace(ref.Span, sup)
		}
	}
	var list strings.Builder
	for i, note := range notes {
		c.remove(note.Span)
		marker := strconv.Itoa(i+1) + ". "
		var lines []string
		for _, line := range note.Lines {
			lines = append(lines, c.withSuperscripts(line, superscripts))
		}
		for j, line := range strings.Split(strings.TrimLeft(strings.Join(lines, "\n"), "\n"), "\n") {
			if j == 0 {
				line = marker + line
			} else if line != "" {
				line = strings.Repeat(" ", len(marker)) + line
			}
			list.WriteString("\n" + line)
		}
	}
	end := len(c.doc.Source)
	c.edit(span{Start: end, End: end}, "---\n"+list.String(), markdown.Closing)
}

// notesInOrder returns the notes by their first reference, then the others.
func (c *converter) notesInOrder() []markdown.Footnote {
	first := map[string]int{}
	for i, ref := range slices.Backward(c.doc.FootnoteRefs) {
		first[strings.ToLower(ref.Label)] = i - len(c.doc.FootnoteRefs)
	}
	var notes []markdown.Footnote
	for _, note := range c.doc.Footnotes {
		if len(notes) == 0 || note.Start >= notes[len(notes)-1].End {
			notes = append(notes, note)
		}
	}
	slices.SortStableFunc(notes, func(a, b markdown.Footnote) int {
		return first[strings.ToLower(a.Label)] - first[strings.ToLower(b.Label)]
	})
	return notes
}

// withSuperscripts returns a line of a note, which may refer to other notes.
func (c *converter) withSuperscripts(line span, superscripts map[string]string) string {
	refs := c.doc.FootnoteRefs
	var text strings.Builder
	for _, ref := range refs[sort.Search(len(refs), func(i int) bool { return refs[i].Start >= line.Start }):] {
		if ref.End > line.End {
			break
		}
		if sup, ok := superscripts[strings.ToLower(ref.Label)]; ok {
			text.WriteString(c.doc.Source[line.Start:ref.Start] + sup)
			line.Start = ref.End
		}
	}
	return text.String() + c.text(line)
}
