package normalize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	fenceLine   = regexp.MustCompile("^(?:```+|~~~+)")
	opensParent = regexp.MustCompile(`^(?:<[A-Za-z][\w.-]*(?:\s.*[^/])?|[\w-]+(?:=.*)? |["'}]+ )?>$`)
)

// unindentElements moves the children of an element back to its own column,
// where the generator reads them as Markdown and a platform would see code.
func (n *normalizer) unindentElements() {
	indented := slices.ContainsFunc(n.CodeBlocks, func(b markdown.CodeBlock) bool { return b.Fence == "" })
	if !n.Dialect.NestedHTML || !n.Dialect.JSX && !indented {
		return
	}
	type level struct{ parent, cut int } // the parent's indentation; what its children lose in all
	var (
		levels   []level
		parent   = -1 // the indentation of a tag that has just opened
		opening  int  // that of the last line to begin with a tag
		verbatim string
	)
	for _, line := range n.Lines() {
		content := strings.TrimLeft(n.Slice(line), " \t")
		indent := line.End - line.Start - len(content)
		if content = strings.TrimSpace(content); content == "" {
			if !n.Dialect.JSX {
				parent = -1
			}
			continue
		}
		cut := 0
		for ; len(levels) > 0; levels = levels[:len(levels)-1] {
			if top := levels[len(levels)-1]; verbatim != "" || indent > top.parent {
				cut = top.cut
				break
			}
		}
		if parent >= 0 && indent > parent {
			cut += indent - parent
			levels = append(levels, level{parent, cut})
		}
		if width := min(cut, indent); width > 0 && !n.Preformatted.Has(line.Start) {
			n.Replace(span{Start: line.Start, End: line.Start + width}, "")
		}

		if parent = -1; content[0] == '<' {
			opening = indent
		}
		switch {
		case verbatim != "":
			if strings.HasPrefix(content, verbatim) && strings.Trim(content, verbatim[:1]) == "" {
				verbatim = ""
			}
		case fenceLine.MatchString(content) && !strings.Contains(strings.TrimLeft(content, "`"), "`"):
			verbatim = fenceLine.FindString(content)
		case cut == 0 && n.Code.Has(line.End-1), n.Preformatted.Has(line.End - 1):
		case opensParent.MatchString(content) && !strings.Contains(content, "</") && (content != ">" || n.Prefix(line.Start) == ""):
			parent = opening
		}
	}
}

// joinTagEnds moves up the ">" that ends a tag of several lines, which Markdown
// would read as the start of a quote.
func (n *normalizer) joinTagEnds() {
	if len(n.Quotes) == 0 {
		return
	}
	elements, _ := tags.Elements(n.Source, n.Dialect.JSX, n.Literal) // The elements pass reports its error.
	for _, t := range slices.Concat(tags.Templates(n.Source, n.Dialect.Templates, n.Code), elements) {
		text := n.Slice(t.Span)
		head := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(text, "}}"), ">"), " \t")
		if strings.HasSuffix(head, "\n") && strings.Contains(text[len(head):], ">") && !n.Code.Has(t.Start) && !strings.Contains(n.Prefix(t.Start), ">") {
			n.Replace(span{Start: t.Start + len(head) - 1, End: t.Start + strings.LastIndexByte(text, '>')}, " ")
		}
	}
}
