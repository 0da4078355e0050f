package convert

import (
	"cmp"
	"strings"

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

// attribution returns a quotation's last paragraph, which says whose it is.
func attribution(t tags.Tag) string {
	author := t.Args.Get("author", "by", "source")
	if work := t.Args.Get("source"); work != "" && work != author && !isAbsolute(work) {
		author += ", " + work
	}
	if t.Kind == tags.Statement && t.Name == "blockquote" && !strings.Contains(t.Text, "=") {
		author = t.Text
	}
	if author == "" {
		return ""
	}
	if url := t.Args.Get("link", "url", "href", "cite"); isAbsolute(url) {
		author = link(author, url)
	}
	return "— " + author + "\n\n"
}

// quote turns a component's content into a block quote under a bold label.
func (c *converter) quote(t tags.Tag, label string) {
	opening := quoteOpen
	if label != "" {
		opening += "\n\n" + bold(label)
	}
	switch {
	case c.doc.OneLine(t.Start):
		c.keepText(t)
	case t.Paired():
		c.block(t.Span, opening)
		c.block(t.Closing, attribution(t)+quoteClose)
	default:
		c.block(t.Span, opening+"\n\n"+cmp.Or(t.Args.Get("content", "text", "message", "quote"), t.Args.At(0))+"\n\n"+attribution(t)+quoteClose)
	}
}

// details makes a component's content fold away, as HTML's details does.
func (c *converter) details(t tags.Tag, summary string) {
	if !t.Paired() {
		c.keepText(t)
		return
	}
	opening, closing := c.detailsTags(summary)
	c.block(t.Span, opening)
	c.block(t.Closing, closing)
}

// unsafeInTag would end a Liquid tag, or become markup inside it.
var unsafeInTag = strings.NewReplacer("`", "", "*", "", "{", "(", "}", ")", "<", "‹", ">", "›", "~", "")

func (c *converter) detailsTags(summary string) (opening, closing string) {
	summary = cmp.Or(strings.Join(strings.Fields(summary), " "), "Details")
	if c.to == DevTo {
		return c.hold("{% details " + unsafeInTag.Replace(summary) + " %}"), c.hold("{% enddetails %}")
	}
	return "<details><summary>" + escapeHTML(summary) + "</summary>", "</details>"
}
