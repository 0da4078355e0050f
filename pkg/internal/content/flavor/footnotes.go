package flavor

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// footnotes turns references into superscripts, and the notes into a closing
// list.
func (w *writer) footnotes() {
	notes := w.notesInOrder()
	if len(notes) == 0 {
		return
	}
	superscripts := map[string]string{}
	for i, note := range slices.Backward(notes) {
		superscripts[strings.ToLower(note.Label)] = "<sup>" + strconv.Itoa(i+1) + "</sup>"
	}
	for _, ref := range w.FootnoteRefs {
		if sup, ok := superscripts[strings.ToLower(ref.Label)]; ok {
			w.Replace(ref.Span, sup)
		}
	}
	var list strings.Builder
	for i, note := range notes {
		w.Remove(note.Span)
		marker := strconv.Itoa(i+1) + ". "
		var lines []string
		for _, line := range note.Lines {
			lines = append(lines, w.withSuperscripts(line, superscripts))
		}
		text := plain.Indent(strings.TrimLeft(strings.Join(lines, "\n"), "\n"), len(marker))
		list.WriteString("\n" + marker + text[min(len(marker), len(text)):])
	}
	end := len(w.Source)
	w.Edit(span{Start: end, End: end}, "---\n"+list.String(), markdown.Closing)
}

// notesInOrder returns the notes by their first reference, then the others.
func (w *writer) notesInOrder() []markdown.Footnote {
	first := map[string]int{}
	for i, ref := range slices.Backward(w.FootnoteRefs) {
		first[strings.ToLower(ref.Label)] = i - len(w.FootnoteRefs)
	}
	var notes []markdown.Footnote
	for _, note := range w.Footnotes {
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
func (w *writer) withSuperscripts(line span, superscripts map[string]string) string {
	refs := w.FootnoteRefs
	var text strings.Builder
	for _, ref := range refs[sort.Search(len(refs), func(i int) bool { return refs[i].Start >= line.Start }):] {
		if ref.End > line.End {
			break
		}
		if sup, ok := superscripts[strings.ToLower(ref.Label)]; ok {
			text.WriteString(w.Source[line.Start:ref.Start] + sup)
			line.Start = ref.End
		}
	}
	return text.String() + w.Slice(line)
}
