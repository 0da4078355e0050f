package normalize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// slashLine opens or closes a block, and may have its options indented below it.
var slashLine = regexp.MustCompile(`(?m)///+ *(?:([\w-]+) *(?:\| *(.*))?((?:\n {4,}[\w-]+:.*)*))?$`)

// slashBlocks converts "/// note | Title", which ends with "///".
func (n *normalizer) slashBlocks() {
	if !n.Dialect.MkDocs {
		return
	}
	var open []tags.Tag
	for _, m := range n.LongMatches("///", slashLine) {
		switch name := m.Groups[0]; {
		case !n.Alone(m.Span):
		case name != "":
			open = append(open, tags.Tag{Span: m.Span, Name: name, Args: append(tags.Args{{Name: "title", Value: m.Groups[1]}}, tags.ParseArgs(m.Groups[2])...)})
		case len(open) > 0:
			t := open[len(open)-1]
			t.Closing, open = m.Span, open[:len(open)-1]
			n.slashBlock(t)
		}
	}
	for _, t := range open {
		n.omit(t, "is never closed, so it is left out; end it with a line of ///")
	}
}

func (n *normalizer) slashBlock(t tags.Tag) {
	_, mapped := n.mapping(t.Name)
	switch {
	case mapped, t.Name == "tab", t.Name == "details":
		n.component(t)
	case t.Name == "html", t.Name == "define", strings.HasSuffix(t.Name, "caption"):
		n.unframe(t)
	default:
		n.quote(t, cmp.Or(quoteLabel(t), capitalise(t.Name)))
	}
}

var (
	icon       = regexp.MustCompile(`:(?:material|fontawesome|octicons|simple|lucide)-[a-z\d-]+:(?:\{[^{}]*\})? ?`)
	inlineLang = regexp.MustCompile("^`+((?:#!|:::)[\\w+#.-]+ +)")
	// tightHeading is one to Python-Markdown, which needs no space after the marks.
	tightHeading = regexp.MustCompile(`^#{2,6}[^#\s]`)
)

// materialMarks converts what MkDocs and its Material theme read within a line.
func (n *normalizer) materialMarks() {
	if !n.Dialect.MkDocs {
		return
	}
	for _, m := range n.Matches(":", icon) {
		name, _, _ := strings.Cut(n.Slice(m.Span), "{")
		n.Warn(m.Start, "the icon %s is the site's own, so it is left out; use an emoji", strings.TrimSpace(name))
		n.Replace(m.Span, "")
	}
	for _, s := range n.CodeSpans {
		if m := inlineLang.FindStringSubmatchIndex(n.Slice(s)); m != nil {
			n.Replace(span{Start: s.Start + m[2], End: s.Start + m[3]}, "")
		}
	}
}

func (n *normalizer) tightHeadings() {
	if !n.Dialect.MkDocs {
		return
	}
	for _, m := range n.Matches("##", tightHeading) {
		n.Insert(m.Start+strings.LastIndexByte(n.Slice(m.Span), '#')+1, " ")
	}
}

// bareMarkdown reports <div markdown>, which is short for markdown="1".
func bareMarkdown(t tags.Tag) bool { return slices.Contains(t.Args, tags.Arg{Name: "markdown"}) }
