package rewrite

import (
	"cmp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// Quote turns a tag's content into a block quote, under a bold label if there is
// one.
func (e *Editor) Quote(t tags.Tag, label string) {
	opening, closing := plain.QuoteOpen, attribution(t)+plain.QuoteClose
	if label != "" {
		opening += "\n\n" + plain.Bold(label)
	}
	if t.Paired() {
		e.Block(t.Span, opening)
		e.Block(t.Closing, closing)
	} else {
		e.Block(t.Span, opening+"\n\n"+cmp.Or(t.Args.Get("content", "text", "message", "quote"), t.Args.At(0))+"\n\n"+closing)
	}
}

// attribution returns a quotation's last paragraph, which says whose it is.
func attribution(t tags.Tag) string {
	author := t.Args.Get("author", "by", "source")
	if work := t.Args.Get("source"); work != "" && work != author && !plain.IsAbsolute(work) {
		author += ", " + work
	}
	if t.Kind == tags.Statement && t.Name == "blockquote" && !strings.Contains(t.Text, "=") {
		author = t.Text
	}
	if author == "" {
		return ""
	}
	if url := t.Args.Get("link", "url", "href", "cite"); plain.IsAbsolute(url) {
		author = plain.Link(author, url)
	}
	return "— " + author + "\n\n"
}
