package normalize

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

func quoteLabel(t tags.Tag) string {
	if title := t.Args.Get("title", "label", "header"); title != "" {
		return title
	}
	if admonitionKinds[strings.ToLower(t.Args.At(0))] && t.Kind == tags.Shortcode && t.Paired() && t.Args.At(1) != "" {
		return t.Args.At(1) // {{< admonition tip "Warm it" >}}
	}
	for _, kind := range []string{t.Args.Get("type", "kind", "variant", "level"), t.Args.At(0), t.Name} {
		if admonitionKinds[strings.ToLower(kind)] {
			return capitalise(kind)
		}
	}
	return ""
}

// quote turns a component's content into a block quote, where there is room for one.
func (n *normalizer) quote(t tags.Tag, label string) {
	if n.OneLine(t.Start) {
		n.keepText(t)
	} else {
		n.Quote(t, label)
	}
}

// details makes a component's content fold away.
func (n *normalizer) details(t tags.Tag, summary string) {
	if !t.Paired() {
		n.keepText(t)
		return
	}
	n.Block(t.Span, "<details><summary>"+plain.EscapeHTML(plain.DetailsLabel(summary))+"</summary>")
	n.Block(t.Closing, "</details>")
}
