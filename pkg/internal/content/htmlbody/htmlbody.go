// Package htmlbody is the flavor of the platforms that take HTML. It writes a body
// afresh from its tree, so that a post holds only what the allow-list has, and no
// comment but its platform's own.
// The list is our own because bluemonday does not say what it drops.
package htmlbody

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// Rules say what a platform needs in order to show HTML as it is. Each is optional.
type Rules struct {
	// Open and Close enclose the HTML that it is to leave alone.
	Open, Close string
	// Guard takes text that is escaped as HTML, and hides whatever else the platform would act on.
	Guard func(escaped string) string
	// GuardAddress does so for an address, which has to lead to the same place.
	GuardAddress func(escaped string) string
	// NoControls means that it drops control characters.
	NoControls bool
	// Embed returns the block that shows what is at an address, or "" for a link.
	// It stands outside Open and Close.
	Embed func(url string) string
	// Styles has, by element, the CSS that its themes cannot be relied on to have.
	Styles map[string]string
	// Gap is the CSS that parts two blocks inside another, if its themes part only the outermost.
	Gap string
}

// Flavor returns the flavor that writes HTML by these rules.
func Flavor(rules Rules) flavor.Flavor {
	return flavor.Flavor{HTML: true, NoTasks: true, PlaysVideo: true, Formula: delimit, Rewrite: rules.write}
}

// delimit spells a formula as KaTeX and MathJax find it, if the site has either.
func delimit(f plain.Formula) string {
	if f.Display {
		return flavor.Dollars(f)
	}
	return `\(` + f.OneLine() + `\)`
}

// escape returns text as the platform shows it unchanged, in an element or an attribute.
func (r Rules) escape(text string) string {
	if text = plain.EscapeHTML(text); r.Guard != nil {
		return r.Guard(text)
	}
	return text
}

type writer struct {
	Rules
	*rewrite.Editor
	out   strings.Builder
	notes rewrite.Notes
	// cited has the notes that have a reference to lead back to.
	cited     map[int]bool
	headingID func(text string) string
}

func (r Rules) write(e *rewrite.Editor) string {
	tree, err := markdown.Page(e.Text, e.LineBreaks)
	if err != nil {
		e.Refuse(err)
		return ""
	}
	w := &writer{Rules: r, Editor: e, notes: e.TakeNotes(tree), cited: map[int]bool{}, headingID: plain.Numbered(plain.Slug)}
	w.warnOfFormulas()
	if r.NoControls {
		w.warnOfControls()
	}

	var parts, blocks []string // The blocks are not yet between Open and Close.
	take := func() {
		if markup := strings.TrimSpace(w.out.String()); markup != "" {
			blocks = append(blocks, enclosed(markup))
		}
		w.out.Reset()
	}
	wrap := func() {
		if blocks != nil {
			parts, blocks = append(parts, strings.TrimSpace(r.Open+"\n"+enclosed(strings.Join(blocks, "\n"))+"\n"+r.Close)), nil
		}
	}
	gatherLines(tree)
	for n := range tree.ChildNodes() {
		if player := w.player(n); player != "" {
			wrap()
			parts = append(parts, player)
		} else {
			w.node(n, place{})
			take()
		}
	}
	w.footnotes()
	take()
	wrap()
	return strings.Join(parts, "\n\n")
}

// gatherLines puts in a block whatever stands between the blocks of a body.
func gatherLines(body *html.Node) {
	var run *html.Node
	for _, n := range slices.Collect(body.ChildNodes()) {
		if isBlock(n) {
			run = nil
			continue
		}
		if run == nil {
			run = &html.Node{Type: html.ElementNode, Data: "p"}
			body.InsertBefore(run, n)
		}
		body.RemoveChild(n)
		if run.AppendChild(n); slices.ContainsFunc(slices.Collect(n.Descendants()), isBlock) {
			run.Data = "div"
		}
	}
}

func isBlock(n *html.Node) bool { return n.Type == html.ElementNode && tags.Blocks[n.Data] }

// enclosed returns markup that has no text outside an element, however it is nested: a
// platform that takes a body apart may paste such text back in unescaped. Nothing in a
// body can close a section, since the allow-list has none.
func enclosed(markup string) string {
	parts, err := html.ParseFragment(strings.NewReader(markup), &html.Node{Type: html.ElementNode, Data: "body", DataAtom: atom.Body})
	if err != nil || slices.ContainsFunc(parts, hasWords) {
		return "<section>" + markup + "</section>"
	}
	return markup
}

func hasWords(n *html.Node) bool { return n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" }

func (w *writer) warnOfFormulas() {
	for s, o := range w.Markers(w.Source) {
		if _, ok := o.(plain.Formula); ok {
			w.Warn(s.Start, "formulas show as TeX unless the blog's theme loads KaTeX or MathJax; add either there")
			return
		}
	}
}

func (w *writer) warnOfControls() {
	offset := 0
	for line := range strings.Lines(w.Source) {
		if strings.ContainsFunc(w.spell(line), func(r rune) bool { return isUnseen(r) && r != '\r' }) {
			w.Warn(offset, `the blog drops control characters; spell them out, as in \x1b`)
			return
		}
		offset += len(line)
	}
}

// player returns the platform's own block for a paragraph that is only an embed, or "".
func (w *writer) player(n *html.Node) string {
	if embed, ok := w.onlyObject(n).(plain.Embed); ok && w.Rules.Embed != nil && isWeb(embed.URL) {
		return w.Rules.Embed(embed.URL)
	}
	return ""
}

// onlyObject returns the object that is all of a paragraph, or nil.
func (w *writer) onlyObject(n *html.Node) plain.Object {
	if text := n.FirstChild; n.Data == "p" && text != nil && text == n.LastChild && text.Type == html.TextNode {
		for s, o := range w.Markers(text.Data) {
			if s.Of(text.Data) == strings.TrimSpace(text.Data) {
				return o
			}
		}
	}
	return nil
}

// A place is what encloses a node.
type place struct{ link, code, pre bool }

var (
	voids    = tags.Names("br col hr img")
	literals = tags.Names("code kbd pre samp tt var")
	headings = tags.Names("h1 h2 h3 h4 h5 h6")
)

func (w *writer) children(parent *html.Node, at place) {
	for n := range parent.ChildNodes() {
		w.node(n, at)
	}
}

func (w *writer) node(n *html.Node, at place) {
	switch {
	case n.Type == html.TextNode:
		w.text(n, at)
	case n.Type != html.ElementNode:
	case n.Data == markdown.NoteRef && markdown.Attribute(n, "label") != "":
		w.noteRef(n, at)
	case n.Data == "p" && isEmpty(n): // The parser makes one of a closing tag that a block has made stray.
	default:
		w.element(n, at)
	}
}

func isEmpty(n *html.Node) bool {
	return markdown.Attribute(n, "id") == "" && !slices.ContainsFunc(slices.Collect(n.ChildNodes()), func(child *html.Node) bool {
		return child.Type == html.ElementNode || hasWords(child)
	})
}

func (w *writer) element(n *html.Node, at place) {
	name, attributes, keepsContent := w.allow(n)
	if name == "" {
		if keepsContent {
			w.children(n, at)
		}
		return
	}
	if headings[name] {
		// Links lead to the id that the heading has in plain Markdown, or to the author's own.
		switch id, own := w.headingID(plain.Visible(textOf(n))), markdown.Attribute(n, "id"); {
		case own == "" && id != "":
			attributes += w.attribute("id", id)
		case own != id && id != "":
			w.out.WriteString("<span" + w.attribute("id", id) + "></span>")
		}
	}
	ownLines := tags.Blocks[name] && !at.pre
	if ownLines && !strings.HasSuffix(w.out.String(), "\n") {
		w.out.WriteString("\n")
	}
	w.out.WriteString("<" + name + attributes + ">")
	end := "</" + name + ">"
	if first := n.FirstChild; name == "pre" && first != nil && first.Type == html.TextNode {
		w.out.WriteString("<code>") // Each parser on the way would drop a newline that came first.
		end = "</code>" + end
	}
	if !voids[name] {
		w.children(n, place{link: at.link || name == "a", code: at.code || literals[name], pre: at.pre || name == "pre"})
		w.out.WriteString(end)
	}
	if ownLines {
		w.out.WriteString("\n")
	}
}

// attribute spoils what looks like a comment, since a platform may write it again without entities.
func (w *writer) attribute(name, value string) string {
	return " " + name + `="` + w.escape(strings.ReplaceAll(value, "<!--", "<! --")) + `"`
}

// style returns the attribute for the platform's CSS and then the author's, or "".
func (w *writer) style(element string, own ...string) string {
	if css := strings.Trim(w.Styles[element]+";"+strings.Join(own, ";"), ";"); css != "" {
		return ` style="` + css + `"`
	}
	return ""
}

var spaced = tags.Names("blockquote details div dl figure h1 h2 h3 h4 h5 h6 ol p pre table ul")

// needsGap reports a block that follows something, inside another. A list within a list needs none.
func needsGap(n *html.Node) bool {
	before := n.PrevSibling
	for before != nil && before.Type != html.ElementNode && !hasWords(before) {
		before = before.PrevSibling
	}
	return spaced[n.Data] && before != nil && n.Parent.Data != "body" && (n.Parent.Data != "li" || n.Data != "ul" && n.Data != "ol")
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return text.String()
}

// noteRef writes a reference. Its ids have no colon, which a sanitiser may take for a scheme's.
func (w *writer) noteRef(n *html.Node, at place) {
	if before := n.PrevSibling; before != nil && w.notes.Number(before) > 0 && w.notes.Number(n) > 0 {
		w.out.WriteString(" ") // Or notes 1 and 2 would read as 12.
	}
	switch number := w.notes.Number(n); {
	case number == 0:
		w.out.WriteString(w.escape("[^" + plain.Visible(markdown.Attribute(n, "label")) + "]"))
	case at.link:
		fmt.Fprintf(&w.out, `<sup>%d</sup>`, number)
	case w.cited[number]:
		fmt.Fprintf(&w.out, `<sup><a href="#fn-%d">%[1]d</a></sup>`, number)
	default:
		w.cited[number] = true
		fmt.Fprintf(&w.out, `<sup id="fnref-%d"><a href="#fn-%[1]d">%[1]d</a></sup>`, number)
	}
}

func (w *writer) footnotes() {
	if len(w.notes.List) == 0 {
		return
	}
	w.out.WriteString("<div class=\"footnotes\">\n<hr>\n<ol>\n")
	for i, note := range w.notes.List {
		last := note
		if note.LastChild != nil && note.LastChild.Data == "p" {
			last = note.LastChild
		}
		back := &html.Node{Type: html.ElementNode, Data: "a", Attr: []html.Attribute{{Key: "href", Val: fmt.Sprint("#fnref-", i+1)}}}
		back.AppendChild(&html.Node{Type: html.TextNode, Data: "↩\uFE0E"}) // Not the emoji.
		last.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
		last.AppendChild(back)
		fmt.Fprintf(&w.out, `<li id="fn-%d">`, i+1)
		w.children(note, place{})
		w.out.WriteString("</li>\n")
	}
	w.out.WriteString("</ol>\n</div>")
}
