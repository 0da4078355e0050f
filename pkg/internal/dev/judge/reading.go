package judge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// A token is one thing that a reader meets: a word, a punctuation mark, a whole
// piece of code, or a part of the structure such as an image or a list's number.
type token struct {
	kind Kind // of the fault that its loss is
	text string
	// line is where its block begins in the source.
	line int
	// afterGap means that just before it the site shows something of its own making.
	afterGap bool
	// afterBold means that bold text begins or ends just before it.
	afterBold bool
}

// A reading is a page of HTML, as a reader gets it.
type reading struct {
	tokens                     []token
	links, formulas, mentioned []string
	// prose is the text outside code, a block on each line.
	prose strings.Builder

	pending strings.Builder // text that is not yet cut into tokens
	next    token           // what is known of the next one
}

// Text returns what a reader sees on the page, with single spaces between the words.
func (p Page) Text() string {
	root, _ := html.Parse(strings.NewReader(p.HTML)) // Any text is HTML.
	return strings.Join(strings.Fields(textOf(root)), " ")
}

func read(page string) *reading {
	root, _ := html.Parse(strings.NewReader(page))
	r := &reading{}
	r.walk(root)
	r.add(Lost, "")
	return r
}

var (
	// unseen elements have no text for a reader; what they show is the site's.
	unseen = strings.Fields("audio canvas embed iframe math noscript object script select style svg template textarea title video")
	// inWords do not part the letters around them.
	inWords = strings.Fields("a abbr b big cite del dfn em font i ins mark q s small span strike time u var wbr")
	// inBlocks part words, and add nothing.
	inBlocks = strings.Fields("blockquote body br dd div dl dt head hr html ol p table tbody td tfoot th thead tr ul")
)

func (r *reading) walk(n *html.Node) {
	if line, err := strconv.Atoi(attribute(n, lineAttribute)); err == nil {
		r.flush()
		r.next.line = line
	}
	switch class, name := attribute(n, "class"), n.Data; {
	case n.Type == html.TextNode:
		r.pending.WriteString(n.Data)
	case n.Type != html.ElementNode:
		r.children(n)
	case class == "katex-element":
		r.formulas = append(r.formulas, textOf(n))
		r.pending.WriteString(gap)
	case class == "embed", name == "video":
		r.links = append(r.links, attribute(n, "data-url"), attribute(n, "src"))
		r.pending.WriteString(gap)
	case slices.Contains(unseen, name):
		r.pending.WriteString(gap)
	case name == "pre":
		r.add(Code, tidyCode(textOf(n)))
	case name == "code", name == "tt", name == "samp":
		r.add(Code, strings.Join(strings.Fields(textOf(n)), " "))
	case name == "img":
		r.links = append(r.links, attribute(n, "src"))
		if !playable.MatchString(attribute(n, "src")) {
			r.add(Lost, "[image]")
		}
		r.pending.WriteString(gapIf(playable.MatchString(attribute(n, "src"))))
	case name == "a" && isNoteLink(attribute(n, "href")): // Each engine numbers notes in its own way.
		r.pending.WriteString(gap)
	case name == "a":
		if r.links = append(r.links, attribute(n, "href")); class == "mentioned-user" {
			r.mentioned = append(r.mentioned, textOf(n))
		}
		r.children(n)
	case name == "sup", name == "sub":
		r.pending.WriteString(" ")
		r.children(n)
		r.pending.WriteString(" ")
	case name == "strong":
		r.pending.WriteString(boldEdge)
		r.children(n)
		r.pending.WriteString(boldEdge)
	case slices.Contains(inWords, name):
		r.children(n)
	default:
		r.block(n)
	}
}

var (
	playable   = regexp.MustCompile(`(?i)\.(?:mp4|webm|mov|mp3|ogg|pdf)$|youtube\.com/watch|youtu\.be/`)
	isNoteLink = regexp.MustCompile(`^#fn(?:ref\d*)?[:-]?\d+$`).MatchString
	isHeading  = regexp.MustCompile(`^h[1-6]$`).MatchString
)

func gapIf(unknown bool) string {
	if unknown {
		return gap
	}
	return ""
}

func (r *reading) children(n *html.Node) {
	number, err := strconv.Atoi(attribute(n, "start"))
	if err != nil {
		number = 1
	}
	for child := range n.ChildNodes() {
		if n.Data == "ol" && child.Data == "li" && child.Type == html.ElementNode {
			if isNoteLink("#" + attribute(child, "id")) {
				r.pending.WriteString(gap)
			} else {
				r.pending.WriteString("\n" + strconv.Itoa(number) + ". ")
			}
			number++
		}
		r.walk(child)
	}
}

func (r *reading) block(n *html.Node) {
	switch r.pending.WriteString("\n"); {
	case isHeading(n.Data):
		if strings.TrimSpace(strings.ReplaceAll(textOf(n), gap, "")) != "" {
			r.add(Lost, "[heading]")
		}
	case n.Data == "li":
		if n.Parent.Data != "ol" && strings.TrimSpace(strings.ReplaceAll(textOf(n), gap, "")) != "" {
			r.add(Lost, "[bullet]")
		}
	case n.Data == "table":
		r.add(Lost, "[table]")
	default: // A browser shows nothing for an unknown element, but its author may have meant it as text.
		r.pending.WriteString(gapIf(!slices.Contains(inBlocks, n.Data)))
		defer r.pending.WriteString(gapIf(!slices.Contains(inBlocks, n.Data)))
	}
	r.children(n)
	r.pending.WriteString("\n")
}

// piece is a word, or any other character that shows. Some scripts have no spaces,
// so there a character is a word.
var piece = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Hangul}\pN\pM` + boldEdge + `]+|[^\pZ\p{Cc}\p{Cf}]`)

const boldEdge = "\u2E3B"

func (r *reading) flush() {
	text := r.pending.String()
	r.pending.Reset()
	r.prose.WriteString(strings.ReplaceAll(text, boldEdge, ""))
	for _, word := range piece.FindAllString(text, -1) {
		r.next.afterBold = r.next.afterBold || strings.Contains(word, boldEdge)
		if bare := strings.ReplaceAll(word, boldEdge, ""); bare == gap {
			r.next.afterGap = true
		} else if bare != "" {
			r.push(Lost, bare)
			r.next.afterBold = strings.HasSuffix(word, boldEdge)
		}
	}
}

func (r *reading) push(kind Kind, text string) {
	r.next.kind, r.next.text = kind, text
	r.tokens, r.next = append(r.tokens, r.next), token{line: r.next.line}
}

func (r *reading) add(kind Kind, text string) {
	if r.flush(); kind == Code {
		r.prose.WriteString("·")
	}
	if text != "" || kind != Code {
		r.push(kind, text)
	}
}

// tidyCode leaves out what no reader can tell: spaces at the end of a line, blank
// lines at either end, control characters, and whether a tab or spaces make a gap.
func tidyCode(code string) string {
	var out []rune
	for line := range strings.Lines(strings.ReplaceAll(code, gap, "")) {
		start := len(out)
		for _, r := range strings.TrimRight(line, " \t\r\n") {
			if r == '\t' {
				out = append(out, []rune("    ")[(len(out)-start)%4:]...)
			} else if !unicode.IsControl(r) {
				out = append(out, r)
			}
		}
		out = append(out, '\n')
	}
	return strings.Trim(string(out), "\n")
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		} else if d.Data == "br" && d.Type == html.ElementNode {
			text.WriteString("\n")
		}
	}
	return text.String()
}
