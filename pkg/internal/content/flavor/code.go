package flavor

import (
	"cmp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// codeBlocks leaves each fence with a language alone, and its title above it.
func (w *writer) codeBlocks() {
	for i, b := range w.CodeBlocks {
		info := strings.TrimSpace(w.Slice(b.Info))
		language, title := markdown.ReadInfo(info)
		block, changed := "", false
		if w.CodeBlock != nil {
			block, changed = w.CodeBlock(w.Editor, i)
		} else if b.Fence != "" && (!b.Closed || FollowsTag(w.Doc, b)) {
			block, changed = plain.Fenced(language, b.Code), true
		}
		switch {
		case title != "":
			w.Block(b.Span, plain.Bold(plain.CodeSpan(title))+"\n\n"+cmp.Or(block, plain.Fenced(language, b.Code)))
		case changed:
			w.Block(b.Span, block)
		case info != language:
			w.Replace(b.Info, language)
		}
	}
}

// FollowsTag reports a fence that a platform would take for more HTML.
func FollowsTag(doc *markdown.Doc, b markdown.CodeBlock) bool {
	return tags.StartsBlock(doc.LineAbove(b.Start))
}
