package extract

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// A mark is what surrounds some words. Where its delimiter would not be read as
// one, or it has none, open and close are written.
type mark struct{ name, delimiter, open, close string }

func htmlMark(name, delimiter string) mark {
	return mark{name, delimiter, "<" + name + ">", "</" + name + ">"}
}

var (
	strong   = htmlMark("strong", "**")
	emphasis = htmlMark("em", "*")
	struck   = htmlMark("del", "~~")

	isTicked = css("[checked]")
)

// inline writes n if it has a meaning within a line.
func (w *writer) inline(n *html.Node) bool {
	switch n.Data {
	case "strong", "b":
		w.marked(n, strong)
	case "em", "i", "cite", "dfn", "var":
		w.marked(n, emphasis)
	case "del", "s", "strike":
		w.marked(n, struck)
	case "sub", "sup", "kbd", "mark", "u", "ins", "ruby", "rt":
		w.marked(n, htmlMark(n.Data, ""))
	case "q":
		w.marked(n, mark{name: "q", open: "“", close: "”"})
	case "a":
		w.link(n)
	case "code", "tt", "samp", "pre":
		w.code(n)
	case "img":
		w.line.markup("![" + escape(plain.OneLine(attr(n, "alt")), true, w.line.inCell) + "]" + w.destination(n, "src"))
	case "br":
		if w.line.broken && !w.flat {
			w.endParagraph()
		} else {
			w.line.newline()
		}
	case "input":
		w.checkbox(n)
	case "iframe", "video", "audio", "script":
		w.line.markup(playerTag(n))
	case "x-note":
		w.line.markup("[^" + attr(n, "label") + "]")
	case "x-math":
		w.line.add(piece{kind: tex, text: plain.Formula{TeX: rawText(n)}.OneLine()})
	case "li":
		if !w.flat || !w.line.inCell {
			return false
		}
		w.line.newline()
		w.line.text("• ")
		w.contents(n)
		w.line.newline()
	default:
		return false
	}
	return true
}

func (w *writer) marked(n *html.Node, m mark) {
	if w.line.begin(m) {
		defer w.line.end()
	}
	w.contents(n)
}

var bareAddress = pattern(`^https?://[\w./:?=#%+@~-]+$`)

func (w *writer) link(n *html.Node) {
	href := attr(n, "href")
	switch {
	case href == "":
		w.contents(n)
	case n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Data == href && bareAddress().MatchString(href) && !w.line.inside("a"):
		w.line.markup("<" + href + ">")
	default:
		w.marked(n, mark{name: "a", open: "[", close: "]" + w.destination(n, "href")})
	}
}

var entityLike = pattern(`&(#?\w+;)`)

// destination returns the parentheses that end a link or an image.
func (w *writer) destination(n *html.Node, name string) string {
	text := entityLike().ReplaceAllString(plain.Destination(attr(n, name)), "&amp;$1")
	if title := plain.OneLine(attr(n, "title")); title != "" && name == "src" && title != plain.OneLine(attr(n, "alt")) {
		text += ` "` + inHTML(title) + `"`
	}
	return "(" + strings.ReplaceAll(text, "$", "%24") + ")"
}

// code writes a code span, inside any link that is all that it holds.
func (w *writer) code(n *html.Node) {
	if link := n.FirstChild; isLink(link) && link == n.LastChild {
		remove(link)
		appendAll(link, []*html.Node{element("code", contents(link)...)})
		w.link(link)
		return
	}
	text := strings.Map(func(r rune) rune {
		if isSpace(r) {
			return ' '
		}
		return r
	}, rawText(n))
	code := strings.Trim(text, " ")
	w.line.text(text[:len(text)-len(strings.TrimLeft(text, " "))])
	if code != "" {
		w.line.add(piece{kind: codeSpan, text: code})
		w.line.text(text[len(strings.TrimRight(text, " ")):])
	}
}

// checkbox writes the box of a task list. Any other is a theme's switch.
func (w *writer) checkbox(n *html.Node) {
	if len(w.line.pieces) > 0 || closest(n, isItem) == nil {
		return
	}
	if isTicked(n) {
		w.line.markup("[x]")
	} else {
		w.line.markup("[ ]")
	}
	w.line.text(" ")
}
