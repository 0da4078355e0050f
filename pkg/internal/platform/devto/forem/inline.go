package forem

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// inlines writes flattened nodes, with a newline for each break.
func (w *writer) inlines(nodes []*html.Node, at place) string {
	var out strings.Builder
	for i, n := range nodes {
		before, _ := utf8.DecodeLastRuneInString(" " + out.String()[max(out.Len()-utf8.UTFMax, 0):])
		next := &html.Node{Type: html.TextNode, Data: " "}
		if i+1 < len(nodes) {
			next = nodes[i+1]
		}
		switch name := kept[n.Data]; {
		case n.Type == html.TextNode:
			at.last = i+1 == len(nodes) || next.Data == "br"
			text := w.text(n.Data, at)
			if rest, ok := strings.CutSuffix(text, "!"); ok && next.Data == "a" {
				text = rest + "&#33;"
			}
			out.WriteString(text)
		case name == "br":
			out.WriteString(lineBreak(at, plain.IsMarker(before) || strings.HasPrefix(strings.TrimSpace(next.Data), plain.ObjectOpen)))
		case name == "code" && !holds(n, isElement):
			out.WriteString(w.codeSpan(plain.OneLine(textOf(n)), at, before))
		case name == "a" && attribute(n, "href") != "":
			out.WriteString(w.link(n, flatten(children(n)), at))
		case name == "img":
			out.WriteString(image(n, at))
		case name == markdown.NoteRef:
			out.WriteString(w.noteRef(n, at))
		case marks[name] != "":
			out.WriteString(w.emphasis(n, at, before, next))
		default:
			out.WriteString(startTag(n) + w.inlines(flatten(children(n)), at) + "</" + cmp.Or(name, n.Data) + ">")
		}
	}
	return out.String()
}

func lineBreak(at place, besideObject bool) string {
	switch {
	case at.html || at.cell || at.heading:
		return "<br>"
	case at.line && !besideObject: // Forem removes a break that is directly inside an item.
		return "<span><br></span>"
	}
	return "\n"
}

var marks = map[string]string{"em": "*", "strong": "**", "del": "~~"}

// emphasis uses marks where nothing inside or beside them can be taken for one.
func (w *writer) emphasis(n *html.Node, at place, before rune, next *html.Node) string {
	name, mark := kept[n.Data], marks[kept[n.Data]]
	if attribute(n, markdown.Mark) == strings.Repeat("_", len(mark)) {
		mark = attribute(n, markdown.Mark)
	}
	at.emphases++
	text := w.inlines(flatten(children(n)), at)
	if strings.TrimSpace(text) == "" {
		return text
	}
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	after := '<'
	if next.Type == html.TextNode {
		after, _ = utf8.DecodeRuneInString(next.Data)
	}
	if at.html || at.emphases > 2 || !flanks(before, first, mark) || !flanks(after, last, mark) ||
		strings.ContainsAny(text, mark[:1]+"\n"+plain.ObjectOpen) || strings.Contains(text, "[") && strings.ContainsAny(text, "`{") {
		return "<" + name + ">" + text + "</" + name + ">"
	}
	return mark + text + mark
}

// flanks reports whether a mark counts between the characters outside and inside it.
func flanks(outside, inside rune, mark string) bool {
	if unicode.IsSpace(inside) || strings.ContainsRune("*_~@", outside) {
		return false
	}
	return unicode.IsSpace(outside) || unicode.IsPunct(outside) || unicode.IsSymbol(outside) ||
		outside > unicode.MaxASCII && unicode.IsLetter(inside) && mark[0] != '_'
}

// alteredInSpans is code that a step of Forem's changes between backticks.
var alteredInSpans = regexp.MustCompile("``|~~~|\\{%-?\\s*(?:end)?raw|@_|(?i:!\\[image description\\])")

func (w *writer) codeSpan(code string, at place, before rune) string {
	switch {
	case code == "":
		return ""
	case at.html, before == '`', alteredInSpans.MatchString(code):
	case at.cell && strings.Contains(code, "|"), at.link && strings.ContainsAny(code, `[]\`):
	case at.heading && w.linksToHeadings: // The raw tags would become part of its id.
	default:
		return plain.CodeSpan(code)
	}
	return "<code>" + w.text(code, place{html: true, link: true}) + "</code>"
}

func (w *writer) link(n *html.Node, content []*html.Node, at place) string {
	href := attribute(n, "href")
	// Of a link that holds an image, Forem keeps only that, and does not escape its attributes.
	pictured := holds(n, func(n *html.Node) bool { return n.Data == "img" && isElement(n) })
	alone := len(content) == 1 && content[0].Data == "img" && isPlainImage(content[0]) &&
		!strings.ContainsAny(attribute(content[0], "alt")+attribute(content[0], "title"), `"<>&`)
	at.link, at.around = true, nil
	if at.anchor = at.html || pictured && !alone || attribute(n, "id")+attribute(n, "name") != ""; at.anchor {
		return startTag(n) + w.inlines(content, at) + "</a>"
	}
	text := w.inlines(content, at)
	if rest, ok := strings.CutPrefix(text, "^"); ok { // Redcarpet takes it for a footnote's.
		text = "&#94;" + rest
	}
	return "[" + text + "](" + address(href) + ")"
}

func isPlainImage(n *html.Node) bool {
	return attribute(n, "width")+attribute(n, "height")+attribute(n, "id") == ""
}

func image(n *html.Node, at place) string {
	if at.html || !isPlainImage(n) {
		return startTag(n)
	}
	target := address(attribute(n, "src"))
	if title := attribute(n, "title"); title != "" {
		target += ` "` + escapeAttribute(title) + `"`
	}
	return "![" + escapeAttribute(attribute(n, "alt")) + "](" + target + ")"
}

// readAsMarkdown is TeX that the steps before Liquid would change.
var readAsMarkdown = regexp.MustCompile("\\\\[[:punct:]]|(?:^|[^[:alnum:]])_|[*`@|\\[\\]]|~~|<[[:alnum:]/!]|://|\\{[{%]|&\\w+;|(?m:^\\s*(?:[-+=>#:]|\\d+\\.\\s|$))")

// formula relies on the tag's taking the text of whatever is inside it.
func (w *writer) formula(f plain.Formula, at place) string {
	if at.html || readAsMarkdown.MatchString(f.TeX) {
		f.TeX = w.codeSpan(f.OneLine(), at, ' ')
	}
	lines := strings.Split(katexTag(f), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	if at.html || at.cell || at.heading {
		return strings.Join(lines, " ")
	}
	return strings.Join(lines, "\n")
}
