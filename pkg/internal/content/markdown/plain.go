package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

// plain returns the words that a reader sees in a block of inline content.
func plain(block ast.Node, source []byte) string {
	var words []byte
	_ = ast.Walk(block, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The walker never fails.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.AutoLink:
			words = append(words, n.Label(source)...)
		case *formulaNode:
			words = append(words, n.tex...)
		case *ast.RawHTML:
			if strings.HasPrefix(string(n.Segments.Value(source)), "<br") {
				words = append(words, ' ')
			}
		case *ast.Text:
			if n.IsRaw() {
				words = append(words, n.Value(source)...)
			} else {
				words = append(words, unescape(n.Value(source))...)
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				words = append(words, ' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return strings.Join(strings.Fields(string(words)), " ")
}

func unescape(s []byte) []byte {
	return util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(s)))
}
