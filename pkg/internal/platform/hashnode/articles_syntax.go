package hashnode

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var syntax = normalize.Syntax{
	Marks:     readMarks,
	IsCallout: func(t tags.Tag) bool { return t.Args.Get("data-node-type") == "callout" },
}

var (
	// embedMark has a second percent sign for a widget.
	embedMark   = regexp.MustCompile(`%(%?)\[([^\]\s]+)\]`)
	alignMark   = regexp.MustCompile(` align="\w+"\)`)
	mentionMark = regexp.MustCompile(`@\[([^\[\]\n]+)\]\(@([\w-]+)\)`)
)

// readMarks translates Hashnode's own markup, or keeps it.
func readMarks(e *rewrite.Editor, keep bool) {
	for _, m := range e.Matches("%[", embedMark) {
		switch isWidget, target := m.Groups[0] != "", m.Groups[1]; {
		case !e.Alone(m.Span) && !plain.IsAbsolute(target):
		case keep:
			e.Keep(m.Span)
		case isWidget || !plain.IsAbsolute(target):
			e.Warn(m.Start, "%s works only on Hashnode, so it is left out; put its content into the article", e.Excerpt(m.Span))
			e.Remove(m.Span)
		default:
			e.Embed(m.Span, target)
		}
	}
	// Markdown allows nothing but a title after an address, so the alignment
	// travels on as the address's last part.
	for _, m := range e.Matches(` align="`, alignMark) {
		if m.End -= len(")"); keep {
			e.Replace(m.Span, e.Hide(e.Slice(m.Span)))
		} else {
			e.Replace(m.Span, "")
		}
	}
	for _, m := range e.Matches("](@", mentionMark) {
		if keep {
			e.Keep(m.Span)
		} else {
			e.Replace(m.Span, plain.Link(m.Groups[0], "https://hashnode.com/@"+m.Groups[1]))
		}
	}
}

// anyMark is one of the marks above, or a formula in a line.
var anyMark = regexp.MustCompile(embedMark.String() + "|(" + alignMark.String() + ")|" + mentionMark.String() + `|\\\\\((.+?)\\\\\)`)

// drawMarks returns the edits that turn Hashnode's own markup into HTML.
func drawMarks(doc *markdown.Doc) []markdown.Edit {
	var (
		edits     []markdown.Edit
		displayed markdown.Spans
	)
	for _, f := range doc.Formulas {
		if strings.HasPrefix(doc.Source[f.Start:], "$$") {
			edits, displayed = append(edits, markdown.Edit{Span: f.Span, Text: flavor.DrawFormula(f.TeX, true)}), append(displayed, f.Span)
		}
	}
	for _, m := range anyMark.FindAllStringSubmatchIndex(doc.Source, -1) {
		edit := markdown.Edit{Span: markdown.Span{Start: m[0], End: m[1]}}
		group := func(i int) string { return doc.Source[max(m[2*i], 0):max(m[2*i+1], 0)] }
		switch target, alignment, name := group(2), group(3), group(4); {
		case doc.Code.Has(edit.Start), displayed.Touch(edit.Span), target != "" && !doc.Alone(edit.Span):
			continue
		case target != "":
			edit.Text = flavor.DrawEmbed(target)
		case alignment != "":
			edit.Text = ")"
		case name != "":
			edit.Text = "<b>@" + flavor.DrawText(name) + "</b>"
		default:
			edit.Text = flavor.DrawFormula(group(6), false)
		}
		edits = append(edits, edit)
	}
	return edits
}
