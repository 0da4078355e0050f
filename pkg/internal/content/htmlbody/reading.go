package htmlbody

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// Reading returns a post's body in a form that can be compared. Markdown stays as it is.
// HTML becomes much like Markdown: its words, code, addresses, headings and emphasis,
// whatever entities, attributes, spaces and wrappers a platform has written them with.
//
// Imprints are made of it, so a change here makes every such post look edited.
func Reading(p post.Post) string {
	if !p.HTML {
		return p.Body
	}
	page, err := html.Parse(strings.NewReader("<!doctype html><body>" + plain.Without(p.Body, isUnseen)))
	if err != nil {
		return p.Body
	}
	var r reader
	r.read(page)
	r.endParagraph()
	return strings.Join(r.paragraphs, "\n\n")
}

func isUnseen(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }

type reader struct {
	paragraphs []string
	// line is the paragraph in hand, and lead the marks of the blocks that it opens.
	line strings.Builder
	lead string
}

var (
	marks = map[string]string{"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "code": "`"}
	leads = map[string]string{"li": "- ", "blockquote": "> ", "h1": "# ", "h2": "## ", "h3": "### ", "h4": "#### ", "h5": "##### ", "h6": "###### "}
	// directive matches a comment that is content, such as a paywall or a block that the platform fills in.
	directive = regexp.MustCompile(`(?s)^\s*(?:[a-z-]+|.*/)\s*$`)
)

func (r *reader) endParagraph() {
	if text := plain.OneLine(r.line.String()); text != "" {
		r.paragraphs, r.lead = append(r.paragraphs, r.lead+text), ""
	}
	r.line.Reset()
}

func (r *reader) read(n *html.Node) {
	src := markdown.Attribute(n, "src")
	switch {
	case n.Type == html.TextNode:
		r.line.WriteString(n.Data)
	case n.Type == html.CommentNode:
		if directive.MatchString(n.Data) {
			r.line.WriteString("<!--" + n.Data + "-->")
		}
	case n.Data == "br":
		r.line.WriteString(" ")
	case n.Data == "img":
		r.line.WriteString("![" + strings.ReplaceAll(markdown.Attribute(n, "alt"), "]", ")") + "](" + src + ")")
	case src != "":
		r.line.WriteString("<" + src + ">")
	case n.Data == "pre", n.Data == "hr":
		r.endParagraph()
		r.paragraphs = append(r.paragraphs, cmp.Or(strings.Trim(textOf(n), "\n"), "---"))
	case n.Data == "td", n.Data == "th":
		r.enclose(n, " | ", "")
	case tags.Blocks[n.Data]:
		r.endParagraph()
		r.lead += leads[n.Data]
		r.enclose(n, "", "")
		if r.endParagraph(); leads[n.Data] != "" {
			r.lead = ""
		}
	case n.Data == "a" && markdown.Attribute(n, "href") != "":
		r.enclose(n, "[", "]("+markdown.Attribute(n, "href")+")")
	default:
		r.enclose(n, marks[n.Data], marks[n.Data])
	}
}

func (r *reader) enclose(n *html.Node, before, after string) {
	r.line.WriteString(before)
	for child := range n.ChildNodes() {
		r.read(child)
	}
	r.line.WriteString(after)
}
