package normalize

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/content/rewrite"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// A Syntax is the markup that a platform has taught its authors, who then use it
// in their files. Every part is optional.
type Syntax struct {
	// Dialect is that of a file written for the platform, and Origin is where a
	// link from the root leads in one.
	Dialect Dialect
	Origin  string
	// Tag returns the kind of one of its Liquid tags, with the arguments that a
	// component of that kind has. For any other tag the kind is "".
	Tag func(tags.Tag) (Kind, tags.Args)
	// Marks is a pass that translates its markup within a line, or else keeps it.
	Marks func(e *rewrite.Editor, keep bool)
	// IsCallout recognises the HTML in which it writes an admonition.
	IsCallout func(tags.Tag) bool
}

// A Reading says what becomes of a Syntax: plain Markdown, or plain.Verbatim if it
// is Kept for a reader that knows it.
type Reading struct {
	Syntax
	Kept bool
}

func (n *normalizer) isCallout(t tags.Tag) bool {
	return slices.ContainsFunc(n.Syntaxes, func(s Reading) bool { return !s.Kept && s.IsCallout != nil && s.IsCallout(t) })
}

// platformTag converts the tag of a Syntax, and reports whether t was one.
func (n *normalizer) platformTag(t tags.Tag) bool {
	for _, s := range n.Syntaxes {
		if s.Tag == nil {
			continue
		}
		switch kind, args := s.Tag(t); {
		case kind == "":
			continue
		case !s.Kept:
			t.Args = args
			n.convert(t, kind)
		case kind == InlineFormula || kind == DisplayFormula:
			n.Keep(n.Whole(t))
		default:
			if n.Keep(t.Span); t.Paired() {
				n.Keep(t.Closing)
			}
		}
		return true
	}
	return false
}

func (n *normalizer) platformMarks() {
	for _, s := range n.Syntaxes {
		if s.Marks != nil {
			s.Marks(n.Editor, s.Kept)
		}
	}
}
