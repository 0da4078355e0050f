package extract

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// A matcher says whether a node is of some kind.
type matcher = func(*html.Node) bool

// css compiles a selector when it is first used, which most runs never do.
func css(selector string) matcher {
	compiled := sync.OnceValue(func() cascadia.Selector { return cascadia.MustCompile(selector) })
	return func(n *html.Node) bool { return isElement(n) && compiled().Match(n) }
}

// tag matches elements by their names.
func tag(names string) matcher {
	list := strings.Fields(names)
	return func(n *html.Node) bool { return isElement(n) && slices.Contains(list, n.Data) }
}

// called matches elements that have one of the words in a class, as
// "post-share" and "shareButtons_x1" have "share".
func called(words string) matcher {
	list := strings.Fields(words)
	return func(n *html.Node) bool { return wordAmong(attr(n, "class"), list) != "" }
}

var qualifiers = strings.Fields("has with without no")

// wordAmong returns the first word of some classes that is in list, or "". A
// class such as "hover:text-note" or "has-sidebar" does not say what its element is.
func wordAmong(classes string, list []string) string {
	for class := range strings.FieldsSeq(classes) {
		if opening, _, _ := strings.Cut(class, "-"); strings.ContainsAny(class, ":[") || slices.Contains(qualifiers, opening) {
			continue
		}
		start, afterLower := 0, false
		for i, r := range class + "-" {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
			if !inWord || afterLower && unicode.IsUpper(r) {
				if word := strings.ToLower(class[min(start, i):i]); slices.Contains(list, word) {
					return word
				}
				if start = i; !inWord {
					start++
				}
			}
			afterLower = unicode.IsLower(r)
		}
	}
	return ""
}

var (
	isHeading = tag("h1 h2 h3 h4 h5 h6")
	isBlock   = tag(`address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form
		h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th thead tr ul`)
	isLink = css("a[href]")
	// isUnread matches what holds text that is not for reading.
	isUnread = tag("head script style template svg textarea select")
)

func isElement(n *html.Node) bool { return n != nil && n.Type == html.ElementNode }

// attr returns the first of the attributes that has a value.
func attr(n *html.Node, names ...string) string {
	if n == nil {
		return ""
	}
	for _, name := range names {
		for _, a := range n.Attr {
			if a.Key == name && a.Val != "" {
				return a.Val
			}
		}
	}
	return ""
}

// walk visits what root holds, in order, and enters a node if visit says so.
// visit may remove or replace the node that it is given.
func walk(root *html.Node, visit func(*html.Node) (enter bool)) {
	for n := root.FirstChild; n != nil; {
		next := n.NextSibling
		if visit(n) {
			walk(n, visit)
		}
		n = next
	}
}

// all returns the matches that root holds.
func all(root *html.Node, match matcher) (found []*html.Node) {
	for n := range root.Descendants() {
		if match(n) {
			found = append(found, n)
		}
	}
	return found
}

// outermost is all, less the matches inside another.
func outermost(root *html.Node, match matcher) (found []*html.Node) {
	walk(root, func(n *html.Node) bool {
		if !match(n) {
			return true
		}
		found = append(found, n)
		return false
	})
	return found
}

// first returns the first match that root holds, or nil.
func first(root *html.Node, match matcher) *html.Node {
	for n := range root.Descendants() {
		if match(n) {
			return n
		}
	}
	return nil
}

// has reports whether n is a match, or holds one.
func has(n *html.Node, match matcher) bool { return match(n) || first(n, match) != nil }

// closest returns n or its nearest ancestor that matches, or nil.
func closest(n *html.Node, match matcher) *html.Node {
	for n != nil && !match(n) {
		n = n.Parent
	}
	return n
}

// within reports whether n is outer, or inside it.
func within(n, outer *html.Node) bool {
	return closest(n, func(m *html.Node) bool { return m == outer }) != nil
}

func children(n *html.Node, match matcher) []*html.Node {
	return slices.DeleteFunc(slices.Collect(n.ChildNodes()), func(child *html.Node) bool { return !match(child) })
}

func isBlank(n *html.Node) bool { return n.Type == html.TextNode && strings.TrimSpace(n.Data) == "" }

// before and after return the nearest sibling that is not blank, or nil.
func before(n *html.Node) *html.Node {
	return beside(n, func(n *html.Node) *html.Node { return n.PrevSibling })
}
func after(n *html.Node) *html.Node {
	return beside(n, func(n *html.Node) *html.Node { return n.NextSibling })
}

// maxBlanks bounds that search, since blanks pile up where elements are removed.
const maxBlanks = 64

func beside(n *html.Node, step func(*html.Node) *html.Node) *html.Node {
	for range maxBlanks {
		if n = step(n); n == nil || !isBlank(n) {
			break
		}
	}
	return n
}

// tooDeep reports whether more than limit matches lie one inside another.
func tooDeep(n *html.Node, limit int, match matcher) bool {
	if match(n) {
		limit--
	}
	for child := range n.ChildNodes() {
		if limit >= 0 && tooDeep(child, limit, match) {
			return true
		}
	}
	return limit < 0
}

// rawText returns the text in n, as it is.
func rawText(n *html.Node) string {
	if n.Type == html.TextNode {
		return n.Data
	}
	var text strings.Builder
	walk(n, func(d *html.Node) bool {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
		return !isUnread(d)
	})
	return text.String()
}

// textOf returns the text in n, on one line.
func textOf(n *html.Node) string { return strings.Join(strings.Fields(rawText(n)), " ") }

func newText(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

// element makes one, and moves content into it.
func element(name string, content ...*html.Node) *html.Node {
	n := &html.Node{Type: html.ElementNode, Data: name}
	appendAll(n, content)
	return n
}

// with gives n an attribute, and returns it.
func with(n *html.Node, name, value string) *html.Node {
	n.Attr = append(slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }), html.Attribute{Key: name, Val: value})
	return n
}

// label makes a paragraph in bold.
func label(content ...*html.Node) *html.Node { return element("p", element("strong", content...)) }

func appendAll(parent *html.Node, nodes []*html.Node) {
	for _, n := range nodes {
		remove(n)
		parent.AppendChild(n)
	}
}

func remove(n *html.Node) {
	if n != nil && n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

func removeAll(root *html.Node, match matcher) {
	for _, n := range outermost(root, match) {
		remove(n)
	}
}

// replace puts others in n's place. They may come from inside it.
func replace(n *html.Node, others ...*html.Node) {
	if n.Parent == nil {
		return
	}
	for _, other := range others {
		remove(other)
		n.Parent.InsertBefore(other, n)
	}
	remove(n)
}

func contents(n *html.Node) []*html.Node { return slices.Collect(n.ChildNodes()) }

func unwrap(n *html.Node) { replace(n, contents(n)...) }
