package extract

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// A writer turns elements into blocks of Markdown.
type writer struct {
	*article
	blocks []string
	// line is the paragraph in hand. It takes everything if flat is set, as in a
	// heading or a table's cell.
	line line
	flat bool
	// list is the kind of the last block, if it is a list.
	list string
}

// write returns the Markdown for what n holds.
func (a *article) write(n *html.Node) string { return strings.Join(a.blocksIn(n), "\n\n") }

func (a *article) blocksIn(n *html.Node) []string {
	w := writer{article: a}
	w.contents(n)
	w.endParagraph()
	return w.blocks
}

// oneLine is write for a place that has no room for blocks.
func (a *article) oneLine(n *html.Node, style line) string {
	w := writer{article: a, line: style, flat: true}
	w.contents(n)
	return w.line.take()
}

func (w *writer) contents(n *html.Node) {
	for child := range n.ChildNodes() {
		w.node(child)
	}
}

func (w *writer) node(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		w.line.text(n.Data)
	case !isElement(n), !w.flat && w.block(n), w.inline(n):
	case isBlock(n):
		w.endParagraph()
		w.contents(n)
		w.endParagraph()
	default:
		w.contents(n)
	}
}

func (w *writer) endParagraph() {
	if w.flat {
		w.line.newline()
	} else if text := w.line.take(); text != "" {
		w.blocks, w.list = append(w.blocks, text), ""
	}
}

func (w *writer) add(block string) {
	if w.endParagraph(); block != "" {
		w.blocks, w.list = append(w.blocks, block), ""
	}
}

// block writes n if Markdown has a block for it.
func (w *writer) block(n *html.Node) bool {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		w.heading(n)
	case "ul", "ol":
		w.items(n)
	case "blockquote":
		w.add(prefixed(w.write(n), "> ", "> "))
	case "pre":
		if code := rawText(n); code != "" {
			w.add(plain.Fenced(attr(n, "lang"), code+"\n"))
		}
	case "hr":
		w.add("* * *")
	case "table":
		w.table(n)
	case "details":
		w.details(n)
	case "dt":
		w.caption(n, strong)
	case "figcaption", "caption":
		w.caption(n, emphasis)
	case "iframe", "video", "audio", "script":
		w.add(playerTag(n))
	case "x-definition":
		label := "[^" + attr(n, "label") + "]: "
		w.add(prefixed(w.write(n), label, "    "))
	case "x-math":
		if attr(n, "display") == "" {
			return false
		}
		w.add(displayed(rawText(n)))
	default:
		return false
	}
	return true
}

func (w *writer) heading(n *html.Node) {
	text := w.oneLine(n, line{breakAs: " "})
	if rest, ok := strings.CutSuffix(text, "#"); ok && !strings.HasSuffix(rest, `\`) {
		text = rest + "&#35;" // It would be taken for a closing mark.
	}
	if text != "" {
		w.add(strings.Repeat("#", int(n.Data[1]-'0')) + " " + text)
	}
}

func (w *writer) caption(n *html.Node, m mark) {
	w.endParagraph()
	w.marked(n, m)
	w.endParagraph()
}

var isSummary = tag("summary")

func (w *writer) details(n *html.Node) {
	summary := ""
	if found := children(n, isSummary); len(found) > 0 {
		summary = textOf(found[0])
		remove(found[0])
	}
	if inner := w.write(n); inner != "" {
		w.add("<details><summary>" + inHTML(plain.DetailsLabel(summary)) + "</summary>\n\n" + inner + "\n\n</details>")
	}
}

func playerTag(n *html.Node) string {
	opening := n.Data + ` src="` + strings.ReplaceAll(plain.EscapeURL(attr(n, "src")), "&", "&amp;") + `"`
	if title := plain.OneLine(attr(n, "title")); title != "" {
		opening += ` title="` + inHTML(title) + `"`
	}
	return "<" + opening + "></" + n.Data + ">"
}

var (
	isItem  = tag("li")
	opening = pattern(`^(?:-|1\.) `)
)

// items writes a list. It is tight unless an item has paragraphs, or needs a blank line.
func (w *writer) items(list *html.Node) {
	var items [][]string
	gap := "\n"
	for _, n := range contents(list) {
		if isItem(n) && len(children(n, isParagraph)) > 0 {
			gap = "\n\n"
		}
		blocks := w.blocksIn(element("div", n))
		if last := len(items) - 1; isList(n) && last >= 0 {
			items[last] = append(items[last], blocks...) // A browser shows it as part of the item above.
		} else if len(blocks) > 0 {
			items = append(items, blocks)
		}
	}
	number, err := strconv.Atoi(attr(list, "start"))
	if err != nil || number < 0 || number > 1e8 {
		number = 1
	}
	written := make([]string, len(items))
	for i, blocks := range items {
		marker, inner := "- ", "\n"
		if list.Data == "ol" {
			marker = strconv.Itoa(number+i) + ". "
		}
		if len(blocks) > 2 || len(blocks) == 2 && (!opening().MatchString(blocks[1]) || strings.HasSuffix(blocks[0], ">")) {
			gap, inner = "\n\n", "\n\n"
		}
		written[i] = prefixed(strings.Join(blocks, inner), marker, strings.Repeat(" ", len(marker)))
	}
	if w.endParagraph(); len(items) == 0 {
		return
	}
	if w.list == list.Data {
		w.add(plain.EmptyComment)
	}
	w.add(strings.Join(written, gap))
	w.list = list.Data
}

// prefixed puts lead before the first line of text, and rest before the others.
func prefixed(text, lead, rest string) string {
	var out strings.Builder
	for l := range strings.Lines(text) {
		if l == "\n" {
			lead = strings.TrimRight(lead, " ")
		}
		out.WriteString(lead + l)
		lead = rest
	}
	return out.String()
}

// displayed writes a formula as a block.
func displayed(tex string) string {
	var lines strings.Builder
	for l := range strings.Lines(tex) {
		if l = strings.TrimSpace(l); l != "" {
			lines.WriteString(l + "\n")
		}
	}
	if text := "$$\n" + lines.String() + "$$"; readsAsFormula(text, len(text)) {
		return text
	}
	return plain.Fenced("math", cmp.Or(lines.String(), "\n"))
}

// readsAsFormula reports whether the first n bytes of text are one formula.
func readsAsFormula(text string, n int) bool {
	doc, err := markdown.Parse(markdown.NewText(text, 1))
	return err == nil && len(doc.Formulas) == 1 && doc.Formulas[0].Span == markdown.Span{End: n}
}
