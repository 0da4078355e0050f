// Package forem writes the Markdown that dev.to reads.
//
// Forem patches a body with regular expressions, and then runs Redcarpet, an
// allow-list, Liquid, and Redcarpet again. Few bodies come through that as
// CommonMark would show them. So a body is written afresh from its tree, in a
// small subset that does. What the subset lacks is written as HTML in which
// none of those steps finds a meaning. They are:
//
//  1. Repairs for front matter: title: and description: are quoted between the first
//     two "---", even in code. A tags: line loses its #, and @_name_ is escaped.
//  2. Refusal, over src="data, src="& or data:text/html outside backticks.
//  3. Shielding code: backticks and tildes are paired, whatever the structure, and get
//     Liquid's raw tags. A fence's are at the margin, and end a footnote or a quoted list.
//  4. Redcarpet needs four spaces in a list, numbers it from 1, drops what is 16 levels
//     deep, joins adjacent quotes, ends a fence at any other, and pairs emphasis across code.
//  5. Its renderer escapes no attribute, and keeps only the image of a link that has one.
//  6. The allow-list drops div, figure, details, i, s and others, and decodes entities.
//  7. Liquid replaces the page with an error, over an unknown or unpaired tag.
//  8. Redcarpet reads the HTML as Markdown after a nested list, and drops what looks like a definition.
//  9. Clean-up removes breaks that are directly in an item, and links mentions.
package forem

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
)

// Flavor is dev.to's.
var Flavor = flavor.Flavor{
	Embed:   func(url string) string { return "{% embed " + url + " %}" },
	Formula: katexTag,
	IsBlock: func(line string) bool {
		return strings.HasPrefix(line, "{%") && !strings.Contains(line, "katex inline")
	},
	HeadingID: headingID,
	IDsRepeat: true,

	NewlineBreaks: true,
	NoTasks:       true,
	PlaysVideo:    true,
	Rewrite:       write,
}

func katexTag(f plain.Formula) string {
	if f.Display {
		return "{% katex %}\n" + f.TeX + "\n{% endkatex %}"
	}
	return "{% katex inline %}" + f.OneLine() + "{% endkatex %}"
}

// headingID drops all punctuation, hyphens too. dev.to works on the heading's
// HTML, so "&" leaves "amp" behind.
func headingID(text string) string {
	return strings.Join(strings.Fields(plain.Lower(plain.EntityNames(text), " ")), "-")
}

// A writer holds what is known of the whole body.
type writer struct {
	*rewrite.Editor
	notes rewrite.Notes
	// listsNotes means that they cannot be Markdown's, and form a closing list.
	listsNotes bool
	// linksToHeadings means that a heading's id matters.
	linksToHeadings bool
}

func write(e *rewrite.Editor) string {
	if e.Native && !needsRepair(e) {
		return withoutFrontMatter(e.Source)
	}
	tree, err := markdown.Tree(e.Text)
	if err != nil {
		e.Refuse(err)
		return ""
	}
	w := &writer{Editor: e}
	w.linksToHeadings = holds(tree, func(n *html.Node) bool { return strings.HasPrefix(attribute(n, "href"), "#") })
	w.takeNotes(tree)
	raiseCaptions(tree)
	listed := w.listsNotes
	body := w.body(tree)
	if w.listsNotes != listed { // A reference turned out to be where no Markdown is read.
		body = w.body(tree)
	}
	return withoutFrontMatter(body)
}

var (
	unsafeAnywhere = regexp.MustCompile("\\{%-?\\s*(?:end)?raw|````|~~~")
	unsafeInProse  = regexp.MustCompile(`\{[{%]|<details|` + refused)
)

// needsRepair reports whether an article that was written for dev.to would fail there.
func needsRepair(e *rewrite.Editor) bool {
	fences := markdown.SpansOf(slices.DeleteFunc(slices.Clone(e.CodeBlocks), func(b markdown.CodeBlock) bool { return b.Fence == "" }))
	return unsafeAnywhere.MatchString(e.Source) || slices.ContainsFunc(unsafeInProse.FindAllStringIndex(e.Source, -1), func(at []int) bool {
		return !fences.Has(at[0]) && !e.CodeSpans.Has(at[0])
	})
}

func (w *writer) body(tree *html.Node) string {
	blocks := w.blocks(tree, place{})
	if w.listsNotes && len(w.notes.List) > 0 {
		blocks = append(append(blocks, block{text: "---"}), w.list(&html.Node{Data: "ol"}, w.notes.List, place{})...)
	}
	blocks = sealed(blocks)
	for _, note := range w.notes.List {
		if !w.listsNotes {
			blocks = append(blocks, block{text: hang(w.noteRef(note, place{})+": ", join(w.blocks(note, place{}), place{}))})
		}
	}
	return join(blocks, place{})
}

// raiseCaptions makes a paragraph above its table of each caption, which the allow-list lacks.
func raiseCaptions(tree *html.Node) {
	for _, n := range slices.Collect(tree.Descendants()) {
		if table := n.Parent; isElement(n) && n.Data == "caption" {
			table.RemoveChild(n)
			table.Parent.InsertBefore(n, table)
		}
	}
}

// takeNotes moves the footnotes out of the tree.
func (w *writer) takeNotes(tree *html.Node) {
	w.notes = w.TakeNotes(tree)
	// Redcarpet drops a note that only notes cite, and raw tags end one that holds a block.
	w.listsNotes = w.notes.Indirect || slices.ContainsFunc(w.notes.List, func(note *html.Node) bool {
		return holds(note, func(n *html.Node) bool { return isBlock(n) && n.Data != "p" })
	})
}

func label(n *html.Node) string { return strings.ToLower(attribute(n, "label")) }

var plainLabel = regexp.MustCompile(`^[a-z\d]+(?:-[a-z\d]+)?$`)

func (w *writer) noteRef(n *html.Node, at place) string {
	number := w.notes.Number(n)
	switch w.listsNotes = w.listsNotes || at.html && number > 0; {
	case number == 0:
		return w.text("[^"+attribute(n, "label")+"]", at)
	case w.listsNotes:
		return "<sup>" + strconv.Itoa(number) + "</sup>"
	case plainLabel.MatchString(label(n)):
		return "[^" + label(n) + "]"
	}
	return "[^note--" + strconv.Itoa(number) + "]"
}

// The second Markdown pass leaves HTML alone from a tag that opens a line to the
// first of that name that closes at the margin. These show nothing, and are such
// a pair once the allow-list has taken their divs off.
const (
	sealOpening = "<div><!-- dev.to must not read this twice --><del>&#10; </del></div>"
	sealClosing = "<div><del>&#10;</del></div>"
)

// sealed encloses the body as far as the last block that the second pass would change.
func sealed(blocks []block) []block {
	end, open := 0, false
	for i, b := range blocks {
		// For that pass, a paragraph of several lines runs on to the next one that a fence follows.
		if b.exposed || open && (b.kind == list || b.kind == quote) && strings.Contains(b.text, "```") {
			end = i + 1
		}
		open = open || b.kind == paragraph && (strings.Contains(b.text, "\n") || plain.OnlyObjects(b.text)) || growsLines.MatchString(b.text)
	}
	if end == 0 {
		return blocks
	}
	return slices.Concat([]block{{text: sealOpening}}, blocks[:end], []block{{text: sealClosing}}, blocks[end:])
}

var growsLines = regexp.MustCompile(`\{% (?:details|katex) `)

var readAgain = regexp.MustCompile("[*`\\\\\n]|(?:^|[^[:alnum:]])_|~~|\\]\\s*\\(|://|www\\.|\\w@")

// isExposed reports a block that the second pass takes to end with an element of the
// same name inside it, and whose text would not survive being read as Markdown.
func isExposed(n *html.Node) bool {
	nested, fragile := false, false
	for d := range n.Descendants() {
		nested = nested || d.Type == html.ElementNode && d.Data == n.Data
		fragile = fragile || nested && (d.Data == "pre" || d.Data == "br" || d.Type == html.TextNode &&
			(readAgain.MatchString(strings.TrimSpace(d.Data)) || strings.Contains(d.Data, plain.ObjectOpen)))
	}
	return fragile
}

var (
	firstDashes = regexp.MustCompile(`(?s)---.*?---`)
	quotedKey   = regexp.MustCompile(`(?:title|description):`)
)

// withoutFrontMatter keeps dev.to from taking any of the body for front matter. It
// quotes some values between the first two runs of dashes, wherever those are.
func withoutFrontMatter(body string) string {
	if rest, ok := strings.CutPrefix(strings.TrimLeft(body, "\n"), "---\n"); ok {
		body = "***\n" + rest
	}
	if strings.HasPrefix(strings.TrimSpace(body), "---") || quotedKey.MatchString(firstDashes.FindString(body)) {
		return "<!-- --- --- -->\n\n" + body
	}
	return body
}
