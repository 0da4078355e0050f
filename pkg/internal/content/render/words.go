package render

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// A wordsWriter makes plain text of a page, and collects its images.
type wordsWriter struct {
	// named has the author's reference for each address that an image may have.
	named  map[string]article.Image
	images []article.Image
	// wordsOnly leaves out where links lead.
	wordsOnly bool
}

var (
	blockElements = strings.Fields(markdown.BlockElements)
	blanks        = regexp.MustCompile(`[ \t\n]+`)
	aroundBreak   = regexp.MustCompile(` *\n *`)
	emptyLines    = regexp.MustCompile(`\n{3,}`)
	openAddress   = regexp.MustCompile(`https?://\S*$`)
)

// blocks returns what n holds, with a blank line between paragraphs.
func (w *wordsWriter) blocks(n *html.Node) string {
	var all []string
	var line strings.Builder
	endParagraph := func() {
		text := aroundBreak.ReplaceAllString(strings.Join(strings.FieldsFunc(line.String(), func(r rune) bool { return r == ' ' }), " "), "\n")
		all = append(all, emptyLines.ReplaceAllString(strings.TrimSpace(text), "\n\n"))
		line.Reset()
	}
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && slices.Contains(blockElements, child.Data) {
			endParagraph()
			all = append(all, w.block(child))
		} else {
			w.inline(&line, child)
		}
	}
	endParagraph()
	separator := "\n\n"
	switch n.Data {
	case "li", "table", "thead", "tbody":
		separator = "\n"
	case "tr":
		separator = " | "
	}
	return strings.Join(slices.DeleteFunc(all, func(text string) bool { return text == "" }), separator)
}

func (w *wordsWriter) block(n *html.Node) string {
	switch n.Data {
	case "pre":
		var code strings.Builder
		for part := range n.Descendants() {
			if part.Type == html.TextNode {
				code.WriteString(part.Data)
			}
		}
		return strings.Trim(code.String(), "\n")
	case "ul", "ol":
		return w.list(n)
	}
	text := w.blocks(n)
	if n.Data == "blockquote" && text != "" && !strings.HasPrefix(text, "“") && !strings.HasPrefix(text, `"`) {
		return "“" + text + "”"
	}
	return text
}

func (w *wordsWriter) list(n *html.Node) string {
	number, _ := strconv.Atoi(cmp.Or(markdown.Attribute(n, "start"), "1"))
	var lines []string
	for item := range n.ChildNodes() {
		text, mark := w.blocks(item), "• "
		if n.Data == "ol" {
			mark = strconv.Itoa(number) + ". "
		}
		if text != "" {
			lines, number = append(lines, mark+strings.ReplaceAll(text, "\n", "\n  ")), number+1
		}
	}
	return strings.Join(lines, "\n")
}

func (w *wordsWriter) inline(out *strings.Builder, n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		out.WriteString(blanks.ReplaceAllString(n.Data, " "))
	case n.Type != html.ElementNode:
	case n.Data == "br":
		out.WriteString("\n")
	case n.Data == "img":
		if image, ok := w.named[markdown.Attribute(n, "src")]; ok {
			image.Alt = plain.OneLine(markdown.Attribute(n, "alt"))
			w.images = append(w.images, image)
		}
	case n.Data == "a":
		out.WriteString(w.link(n))
	default:
		// What looks like emphasis inside a bare address is part of it.
		mark := markdown.Attribute(n, markdown.Mark)
		if written := out.String(); mark != "" && !openAddress.MatchString(written[max(0, len(written)-longestAddress):]) {
			mark = ""
		}
		out.WriteString(mark)
		for child := range n.ChildNodes() {
			w.inline(out, child)
		}
		out.WriteString(mark)
	}
}

const longestAddress = 500

// link returns a link's words, and its address unless they say that already.
func (w *wordsWriter) link(n *html.Node) string {
	before := len(w.images)
	var label strings.Builder
	for child := range n.ChildNodes() {
		w.inline(&label, child)
	}
	text, address := strings.TrimSpace(label.String()), strings.TrimPrefix(markdown.Attribute(n, "href"), "mailto:")
	_, bare, _ := strings.Cut(address, "://")
	switch enlarges := len(w.images) > before && path.Base(w.images[before].Path) == path.Base(address); {
	case w.wordsOnly || address == "" || strings.HasPrefix(address, "#") || enlarges:
		return label.String()
	case text == "" || text == address || strings.TrimSuffix(text, "/") == strings.TrimSuffix(bare, "/"):
		return address
	}
	return text + " (" + address + ")"
}
