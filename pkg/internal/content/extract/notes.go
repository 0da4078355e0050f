package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

var (
	// isDefinition matches our own element for a note. An x-note with its label cites it.
	isDefinition = tag("x-definition")

	isNotes    = css(".footnotes, div.footnote, .footnotes-list, .footnote-list, .footnote-definition, #footnotes:not(h1, h2, h3, h4), [role=doc-endnotes], [data-footnotes]")
	isNoteLink = css("sup > a, [role=doc-noteref], [data-footnote-ref], .footnote-ref, .footnote-reference, a.footnote, [rel=footnote]")
	isNote     = css("li, aside, .footnote-definition, .footnote, .footdef, [role=doc-footnote], [role=doc-endnote]")
	isNoteMark = css("[role=doc-backlink], [data-footnote-backref], .footnote-backref, .footnote-back, .footnote-return, .reversefootnote, .footnote-definition-label, aside > .label, .footnotes-sep")
	isSidenote = css("span.sidenote, span.marginnote")
	isToggle   = css(".margin-toggle")
	isRaised   = tag("sup")
)

// takeNotes puts a reference in the place of each link to a footnote, and returns
// the notes, from wherever on the page they are. They are numbered afresh.
func (a *article) takeNotes() (definitions []*html.Node) {
	labels := map[*html.Node]string{}
	marks := map[*html.Node]bool{} // what a link back from a note leads to
	for queue := []*html.Node{a.body}; len(queue) > 0; queue = queue[1:] {
		for _, n := range outermost(queue[0], func(n *html.Node) bool { return isNotes(n) || isListing(n) || a.noteOf(n) != nil }) {
			note, mark := a.noteOf(n), n
			if note == nil {
				continue
			}
			if isRaised(n.Parent) && a.shares[n.Parent].words == a.shares[n].words {
				mark = n.Parent
			}
			marks[n], marks[mark] = true, true
			if labels[note] == "" {
				labels[note] = strconv.Itoa(len(labels) + 1)
				definition := with(element("x-definition", contents(note)...), "label", labels[note])
				definitions, queue = append(definitions, definition), append(queue, definition)
				if note != n {
					remove(note)
				}
			}
			replace(mark, with(element("x-note"), "label", labels[note]))
		}
	}
	for _, definition := range definitions {
		removeAll(definition, func(n *html.Node) bool {
			id, isLocal := a.fragment(n)
			return isNoteMark(n) || isLocal && (marks[a.ids[id]] || strings.HasPrefix(textOf(n), "↩"))
		})
	}
	// A note that nothing cites stays where it is.
	removeAll(a.body, func(n *html.Node) bool {
		return isNoteMark(n) || isToggle(n) || isNotes(n) && !slices.ContainsFunc(all(n, isNoteText), func(n *html.Node) bool { return textOf(n) != "" })
	})
	return definitions
}

var isNoteText = tag("li p")

// noteOf returns the footnote that n cites, or nil. A sidenote cites itself.
func (a *article) noteOf(n *html.Node) *html.Node {
	if isSidenote(n) {
		return n
	}
	id, isLocal := a.fragment(n)
	target := a.ids[id]
	if !isLocal || target == nil || isHeading(target) || isNoteMark(n) || !isNoteLink(n) && !isRaised(n.FirstChild) {
		return nil
	}
	note := target
	if !isNote(target) {
		note = cmp.Or(closest(target, isBlock), target)
		if isNote(note.Parent) && !isNotes(note.Parent) {
			note = note.Parent
		}
		if !isNote(note) && (!isParagraph(note) || closest(note, isNotes) == nil) {
			return nil
		}
	}
	if within(n, note) || within(a.body, note) {
		return nil
	}
	return note
}
