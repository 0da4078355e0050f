package forem

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// A place is what holds the node that is being written.
type place struct {
	lists, quotes, emphases int
	// html means that no Markdown is read there, and line that a newline would end it.
	html, line bool
	// The innermost block, where that matters.
	cell, heading, item bool
	// link means the text of one, and anchor that it is written as an element.
	link, anchor bool
	// last means that nothing follows on the line, or that a tag does.
	last bool
	// around is a link that holds whole blocks.
	around *html.Node
}

// deep reports that no more containers fit. Redcarpet drops whatever is 16 levels
// down: a list takes three, and a paragraph with its marks four.
func (at place) deep(more int) bool { return 3*at.lists+at.quotes+more > 12 }

// A block is written Markdown.
type block struct {
	kind kind
	text string
	// exposed is as in isExposed.
	exposed bool
}

type kind int

const (
	other kind = iota
	paragraph
	fence
	list
	quote
)

// join puts an empty comment wherever two blocks would run together.
func join(blocks []block, at place) string {
	var out strings.Builder
	for i, b := range blocks {
		switch above := blocks[max(i-1, 0)].kind; {
		case i == 0:
		case at.item && b.kind == list && above == paragraph: // After a blank line, another kind of marker ends the outer list.
			out.WriteString("\n")
		case at.item && b.kind == list:
			out.WriteString("\n\n" + plain.EmptyComment + "\n")
		case b.kind == above && (b.kind == list || b.kind == quote || b.kind == fence && at.item):
			out.WriteString("\n\n" + plain.EmptyComment + "\n\n")
		default:
			out.WriteString("\n\n")
		}
		out.WriteString(b.text)
	}
	return out.String()
}

// blocks writes what is inside parent. Each run of inline nodes is a paragraph.
func (w *writer) blocks(parent *html.Node, at place) (blocks []block) {
	var run []*html.Node
	flush := func() {
		if text := w.paragraph(run, at, at.item && len(blocks) == 0); text != "" {
			blocks = append(blocks, block{kind: paragraph, text: text})
		}
		run = nil
	}
	for n := range parent.ChildNodes() {
		if !isBlock(n) && !holds(n, isBlock) {
			run = append(run, n)
			continue
		}
		flush()
		if id := attribute(n, "id"); id != "" && w.linksToHeadings {
			blocks = append(blocks, block{kind: paragraph, text: `<a id="` + escapeAttribute(id) + `"></a>`})
		}
		blocks = append(blocks, w.block(n, at)...)
	}
	flush()
	return blocks
}

func (w *writer) block(n *html.Node, at place) []block {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return w.heading(n, at)
	case "hr":
		return []block{{text: "---"}}
	case "pre":
		return w.code(n, at)
	case "ul", "ol":
		if slices.ContainsFunc(children(n), func(c *html.Node) bool { return c.Data == "li" }) {
			return w.list(n, items(n), at)
		}
	case "blockquote":
		return w.quote(n, at)
	case "table":
		return w.table(n, at)
	case "details":
		opening, content := w.details(n)
		return slices.Concat([]block{{text: opening}}, w.blocks(content, at), []block{{text: endDetails}})
	case "dl":
		return w.asHTML(n, at)
	case "center", "figcaption":
		if !holds(n, func(n *html.Node) bool { return isBlock(n) && n.Data != "p" }) {
			return w.asHTML(n, at)
		}
	case "a":
		at.around = n
	}
	return w.blocks(n, at)
}

// opensBlock is the start of a line that Redcarpet, or CommonMark, takes for more
// than text. Its last character is what gets escaped.
var opensBlock = regexp.MustCompile(`^(?:([#>=|:])|([-+])(?:[ :|-]|$)|\d+([.)])(?: |$))`)

// looksLikeData is a line that Forem takes for front matter or a definition.
var looksLikeData = regexp.MustCompile(`^(?:tags:|(?i:published): |\\?\[[^\]]*\]:|<del>)`)

// paragraph writes a break as a newline. Forem keeps none in an item's bare text.
func (w *writer) paragraph(run []*html.Node, at place, bare bool) string {
	at.line = bare
	var lines []string
	breaks := ""
	for line := range strings.SplitSeq(strings.Trim(w.linked(run, at), " \n"), "\n") {
		if line = strings.Trim(line, " "); line == "" {
			breaks += "<br>"
			continue
		}
		if m := opensBlock.FindStringSubmatch(line); m != nil {
			mark := cmp.Or(m[1:]...)
			line = strings.Replace(line, mark, escapeMark(mark[0], at), 1)
		} else if looksLikeData.MatchString(line) {
			line = nothing + line
		}
		lines, breaks = append(lines, breaks+line), ""
	}
	return strings.Join(lines, "\n")
}

// linked writes the text of a block, inside the link that holds the block.
func (w *writer) linked(run []*html.Node, at place) string {
	if run = trimmed(flatten(run)); at.around != nil && len(run) > 0 {
		return w.link(at.around, run, at)
	}
	return w.inlines(run, at)
}

func (w *writer) heading(n *html.Node, at place) []block {
	at.line, at.heading = true, true
	text := w.linked(children(n), at)
	if text == "" {
		return nil
	}
	if rest, ok := strings.CutSuffix(text, "#"); ok { // Redcarpet takes it for a closing mark.
		text = rest + "&#35;"
	}
	return []block{{text: strings.Repeat("#", int(n.Data[1]-'0')) + " " + text}}
}

func (w *writer) quote(n *html.Node, at place) []block {
	if at.deep(1) {
		return w.asHTML(n, at)
	}
	at.quotes, at.item = at.quotes+1, false
	var text strings.Builder
	for line := range strings.SplitSeq(join(w.blocks(n, at), at), "\n") {
		if text.WriteString("\n>"); line != "" {
			text.WriteString(" " + line)
		}
	}
	return []block{{quote, text.String()[len("\n"):], isExposed(n)}}
}

// items returns a list's items. Anything else in it joins the item above.
func items(list *html.Node) (items []*html.Node) {
	for _, n := range children(list) {
		switch {
		case n.Data == "li" && n.Type == html.ElementNode:
			items = append(items, n)
		case isBlank(n):
		default:
			if len(items) == 0 {
				items = append(items, &html.Node{Type: html.ElementNode, Data: "li"})
				list.InsertBefore(items[0], n)
			}
			list.RemoveChild(n)
			items[len(items)-1].AppendChild(n)
		}
	}
	return items
}

func (w *writer) list(n *html.Node, items []*html.Node, at place) []block {
	start, err := strconv.Atoi(attribute(n, "start"))
	switch {
	case len(items) == 0:
		return nil
	case err == nil && start != 1 && n.Data == "ol":
		return w.continued(start, items, at)
	case at.deep(3):
		return w.asHTML(n, at)
	}
	at.lists, at.item = at.lists+1, true
	b, gap := block{kind: list, exposed: isExposed(n)}, "\n"
	var written []string
	for i, item := range items {
		blocks := w.blocks(item, at)
		if len(blocks) == 0 || blocks[0].kind != paragraph { // Redcarpet reads no block on a marker's line.
			blocks = slices.Insert(blocks, 0, block{kind: paragraph, text: dropped})
		}
		if at.lists > 1 && blocks[len(blocks)-1].kind == fence { // Its raw tag brings a blank line.
			blocks = append(blocks, block{text: plain.EmptyComment})
		}
		if at.lists == 1 && item.FirstChild != nil && item.FirstChild.Data == "p" {
			gap = "\n\n"
		}
		marker := cmp.Or(strings.Trim(attribute(n, markdown.Mark), " "), "-")
		if n.Data == "ol" {
			marker = strconv.Itoa(i+1) + "."
		}
		b.exposed = b.exposed || item.Data == markdown.Note && len(blocks) > 1
		written = append(written, hang(marker+" ", join(blocks, at)))
	}
	b.text = strings.Join(written, gap)
	return []block{b}
}

// continued writes as paragraphs the items of a list that does not start at 1, such
// as the steps after a code block. Redcarpet would number them afresh.
func (w *writer) continued(start int, items []*html.Node, at place) (all []block) {
	for i, item := range items {
		blocks := w.blocks(item, at)
		if len(blocks) == 0 || blocks[0].kind != paragraph {
			blocks = slices.Insert(blocks, 0, block{kind: paragraph})
		}
		blocks[0].text = strings.TrimSpace(strconv.Itoa(start+i) + `\. ` + blocks[0].text)
		all = append(all, blocks...)
	}
	return all
}

// hang puts a marker before text, and indents the rest by the four spaces that Redcarpet needs.
func hang(marker, text string) string {
	return marker + strings.TrimLeft(plain.Indent(text, 4), " ")
}

var (
	// alteredInFences is code that a step of Forem's changes even there: a fence, a raw
	// tag, a definition, and what it takes for front matter, a code element or a deep link.
	alteredInFences = regexp.MustCompile("(?m)```|^ *~~~|\\{%-?\\s*(?:end)?raw|^ {0,3}\\[[^\\]\n]*\\]:|^tags:.*#|^P(?i:ublished): |^</?code>$|(?i:!\\[image description\\])")
	deepLink        = regexp.MustCompile(`(?m)^(?: {16}|\t{4}).* .*\]\(`)
	blankLines      = regexp.MustCompile(`\n\s*\n\s*\n`)
	language        = regexp.MustCompile(`(?:^| )lang(?:uage)?-([\w+#.-]+)`)
)

func (w *writer) code(pre *html.Node, at place) []block {
	code := textOf(pre)
	if code != "" && !strings.HasSuffix(code, "\n") {
		code += "\n"
	}
	// Forem puts a raw tag at the margin on each side of a fence, which few containers survive.
	fits := at.quotes == 0 && (at.lists == 0 || !blankLines.MatchString(code)) ||
		at.quotes == 1 && at.lists == 0 && len(w.notes.List) == 0 && !strings.Contains(code, `\|`)
	if !fits || alteredInFences.MatchString(code) || strings.Contains(code, "](") && deepLink.MatchString(plain.Indent(code, 4*at.lists)) ||
		holds(pre, func(n *html.Node) bool { return attribute(n, "href") != "" }) {
		return w.asHTML(pre, at)
	}
	name := ""
	if m := language.FindStringSubmatch(attribute(pre, "class") + " " + attribute(cmp.Or(pre.FirstChild, pre), "class")); m != nil {
		name = m[1]
	}
	if at.lists+at.quotes > 0 { // Redcarpet counts a tab's width from the margin.
		code = expandTabs(code)
	}
	return []block{{kind: fence, text: plain.Fenced(name, code)}}
}

func expandTabs(code string) string {
	var out strings.Builder
	column := 0
	for _, r := range code {
		switch column++; r {
		case '\t':
			out.WriteString("    "[(column-1)%4:])
			column = 0
			continue
		case '\n':
			column = 0
		}
		out.WriteRune(r)
	}
	return out.String()
}

var rules = map[string]string{"left": ":--", "center": ":-:", "right": "--:"}

// table writes Markdown for a grid of lines of text under one heading row.
func (w *writer) table(n *html.Node, at place) []block {
	var rows [][]*html.Node
	simple := !at.deep(3)
	for part := range n.ChildNodes() {
		for row := range part.ChildNodes() {
			if cells := slices.DeleteFunc(children(row), func(c *html.Node) bool { return c.Type != html.ElementNode }); len(cells) > 0 {
				rows = append(rows, cells)
				simple = simple && len(cells) == len(rows[0]) && !slices.ContainsFunc(cells, func(c *html.Node) bool {
					return (c.Data == "th") != (len(rows) == 1) || attribute(c, "colspan")+attribute(c, "rowspan") != "" || holds(c, isBlock)
				})
			}
		}
	}
	if !simple || len(rows) == 0 {
		return w.asHTML(n, at)
	}
	at.line, at.cell = true, true
	var lines []string
	for i, cells := range rows {
		line, rule := []byte("|"), []byte("|")
		for _, cell := range cells {
			line = append(line, " "+w.linked(children(cell), at)+" |"...)
			rule = append(rule, cmp.Or(rules[attribute(cell, "align")], "---")+"|"...)
		}
		if lines = append(lines, string(line)); i == 0 {
			lines = append(lines, string(rule))
		}
	}
	return []block{{text: strings.Join(lines, "\n")}}
}

const endDetails = "{% enddetails %}"

// details returns the tag that opens a part that folds away, and a copy of the
// element without its summary.
func (w *writer) details(n *html.Node) (opening string, content *html.Node) {
	content, label := &html.Node{FirstChild: n.FirstChild, LastChild: n.LastChild}, ""
	first := n.FirstChild
	for first != nil && isBlank(first) {
		first = first.NextSibling
	}
	if first != nil && isElement(first) && first.Data == "summary" {
		content.FirstChild = first.NextSibling
		label = w.inlines(trimmed(flatten(children(first))), place{html: true, line: true, anchor: true})
	}
	return "{% details " + strings.ReplaceAll(plain.DetailsLabel(label), "%}", "%"+nothing+"}") + " %}", content
}
