package forem

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// kept gives the name under which each element within a line passes the allow-list.
var kept = func() map[string]string {
	names := map[string]string{
		"b": "strong", "i": "em", "var": "em", "dfn": "em", "s": "del", "strike": "del", "ins": "u", "tt": "code", "samp": "code", "acronym": "abbr",
	}
	for name := range tags.Names("a abbr br cite code del em img kbd mark q rp rt ruby small strong sub sup u " + markdown.NoteRef) {
		names[name] = name
	}
	return names
}()

var (
	keptBlocks     = tags.Names("blockquote center dd dl dt figcaption h1 h2 h3 h4 h5 h6 li ol p table tbody td tfoot th thead tr ul")
	keptAttributes = tags.Names("alt colspan height href id name rowspan src start title value width")
)

func startTag(n *html.Node) string {
	name := n.Data
	if kept[name] != "" {
		name = kept[name]
	}
	tag := "<" + name
	for _, a := range n.Attr {
		switch {
		case a.Key == "href" || a.Key == "src":
			tag += " " + a.Key + `="` + address(a.Val) + `"`
		case keptAttributes[a.Key] && a.Val != "":
			tag += " " + a.Key + `="` + escapeAttribute(a.Val) + `"`
		}
	}
	return tag + ">"
}

// asHTML writes a block on one line, which no container's marks can get into. At
// the top it has a line for each row or line of code.
func (w *writer) asHTML(n *html.Node, at place) []block {
	var out strings.Builder
	w.element(&out, n, place{html: true, around: at.around})
	text := out.String()
	if at.lists+at.quotes == 0 && n.Data == "pre" {
		text = strings.ReplaceAll(text, newline, "\n")
	} else if at.lists+at.quotes == 0 {
		text = strings.ReplaceAll(text, "</tr>", "</tr>\n")
	}
	return []block{{text: text, exposed: isExposed(n)}}
}

const newline = "&#10;"

// dataInCode is a line of code that Forem takes for front matter or a definition.
var dataInCode = regexp.MustCompile(`(?m)^(?:tags:|(?i:published): | {0,3}&#91;.*&#93;:|(?:&#96;|&#126;){3})`)

func (w *writer) element(out *strings.Builder, n *html.Node, at place) {
	switch {
	case n.Data == "pre":
		at.link = true
		code := dataInCode.ReplaceAllString(w.preformatted(n, at), nothing+"$0")
		out.WriteString("<pre><code>" + strings.ReplaceAll(code, "\n", newline) + "</code></pre>")
	case n.Data == "hr":
		out.WriteString("<hr>")
	case n.Data == "details":
		opening, content := w.details(n)
		out.WriteString(opening)
		w.content(out, content, at)
		out.WriteString(endDetails)
	case keptBlocks[n.Data]:
		out.WriteString(startTag(n))
		w.content(out, n, at)
		out.WriteString("</" + n.Data + ">")
	case holds(n, isBlock):
		if n.Data == "a" {
			at.around = n
		}
		w.content(out, n, at)
	case !isBlank(n):
		out.WriteString("<p>" + w.linked(children(n), at) + "</p>")
	}
}

func (w *writer) content(out *strings.Builder, parent *html.Node, at place) {
	var run []*html.Node
	for n := range parent.ChildNodes() {
		if !isBlock(n) && !holds(n, isBlock) {
			run = append(run, n)
			continue
		}
		out.WriteString(w.linked(run, at))
		w.element(out, n, at)
		run = nil
	}
	out.WriteString(w.linked(run, at))
}

// preformatted writes the text and the links of a pre element.
func (w *writer) preformatted(parent *html.Node, at place) string {
	var out strings.Builder
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			out.WriteString(w.text(expandTabs(n.Data), at))
		case n.Data == "br":
			out.WriteString("\n")
		case attribute(n, "href") != "":
			out.WriteString(startTag(n) + w.preformatted(n, at) + "</a>")
		default:
			out.WriteString(w.preformatted(n, at))
		}
	}
	return out.String()
}

var spaces = regexp.MustCompile(`[ \t\n]{2,}|[\t\n]`)

// flatten puts its content in the place of each element that dev.to drops, and
// joins the texts that then meet.
func flatten(nodes []*html.Node) (flat []*html.Node) {
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			flat = append(flat, &html.Node{Type: html.TextNode, Data: spaces.ReplaceAllString(text.String(), " ")})
			text.Reset()
		}
	}
	var add func(*html.Node)
	add = func(n *html.Node) {
		switch {
		case n.Type == html.TextNode:
			text.WriteString(n.Data)
		case !isElement(n):
		case kept[n.Data] != "" && (n.Data != markdown.NoteRef || label(n) != ""), n.Data == "span" && attribute(n, "id") != "":
			flush()
			flat = append(flat, n)
		default:
			for child := range n.ChildNodes() {
				add(child)
			}
			if isBlock(n) {
				text.WriteString(" ")
			}
		}
	}
	for _, n := range nodes {
		add(n)
	}
	flush()
	return flat
}

// trimmed takes the spaces and breaks off both ends of flattened nodes.
func trimmed(nodes []*html.Node) []*html.Node {
	for len(nodes) > 0 && isBlank(nodes[0]) {
		nodes = nodes[1:]
	}
	for len(nodes) > 0 && isBlank(nodes[len(nodes)-1]) {
		nodes = nodes[:len(nodes)-1]
	}
	if last := len(nodes) - 1; last >= 0 { // An element's name has no spaces.
		nodes[0].Data = strings.TrimLeft(nodes[0].Data, " ")
		nodes[last].Data = strings.TrimRight(nodes[last].Data, " ")
	}
	return nodes
}

func isBlank(n *html.Node) bool {
	if isElement(n) {
		return n.Data == "br" || isBlock(n) && !keptBlocks[n.Data] && n.FirstChild == nil && n.Data != "hr" || n.Data == "p" && n.FirstChild == nil
	}
	return n.Type != html.TextNode || strings.Trim(n.Data, " \t\n") == ""
}

func isElement(n *html.Node) bool { return n.Type == html.ElementNode }

func isBlock(n *html.Node) bool { return isElement(n) && tags.Blocks[n.Data] }

func holds(parent *html.Node, test func(*html.Node) bool) bool {
	for n := range parent.Descendants() {
		if test(n) {
			return true
		}
	}
	return false
}

func children(n *html.Node) []*html.Node { return slices.Collect(n.ChildNodes()) }

var attribute = markdown.Attribute

func textOf(parent *html.Node) string {
	var text strings.Builder
	for n := range parent.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		} else if n.Data == "br" && isElement(n) {
			text.WriteString("\n")
		}
	}
	return text.String()
}
