package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// Notes are the footnotes of a markdown.Tree that something cites.
type Notes struct {
	// List is in the order of their numbers.
	List []*html.Node
	// Indirect means that one of them is cited only by a note.
	Indirect bool

	numbers map[string]int
}

// Number returns that of a note, or of the note that a reference cites, or else 0.
func (n Notes) Number(node *html.Node) int { return n.numbers[label(node)] }

func label(n *html.Node) string { return strings.ToLower(markdown.Attribute(n, "label")) }

// TakeNotes moves the footnotes out of the document's tree, and numbers them as they are cited.
func (e *Editor) TakeNotes(tree *html.Node) Notes {
	var all []*html.Node
	notes := Notes{numbers: map[string]int{}}
	byLabel, cited := map[string]*html.Node{}, map[*html.Node]bool{}
	for n := range tree.Descendants() {
		if n.Data == markdown.Note && label(n) != "" {
			all = append(all, n)
		}
	}
	for _, note := range slices.Backward(all) {
		note.Parent.RemoveChild(note)
		byLabel[label(note)] = note
	}
	for _, text := range append([]*html.Node{tree}, all...) {
		for n := range text.Descendants() {
			if note := byLabel[label(n)]; note != nil && !cited[note] {
				notes.List, cited[note] = append(notes.List, note), true
				notes.numbers[label(n)] = len(notes.List)
				notes.Indirect = notes.Indirect || text != tree
			}
		}
	}
	for _, note := range all {
		if !cited[note] {
			e.WarnAt(note, "nothing cites this footnote, so it is left out; cite it as [^%.40s], under a label that no other note has", label(note))
		}
	}
	return notes
}

// WarnAt reports a warning about a node of the document's tree.
func (e *Editor) WarnAt(n *html.Node, format string, args ...any) {
	for n.Parent != nil && markdown.Attribute(n, markdown.Offset) == "" {
		n = n.Parent
	}
	offset, _ := strconv.Atoi(markdown.Attribute(n, markdown.Offset))
	e.Warn(min(max(offset, 0), len(e.Source)), format, args...)
}
