package page

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Pages are built as trees, so text cannot become markup. html/template would
// do as well, but its reflection makes the linker keep every exported method in
// the program.

// A node is an element or a piece of text.
type node struct{ *html.Node }

// el returns an element, named as in CSS: "p" or "p.note.small".
func el(selector string, children ...node) node {
	name, classes, _ := strings.Cut(selector, ".")
	n := node{&html.Node{Type: html.ElementNode, Data: name, DataAtom: atom.Lookup([]byte(name))}}
	if classes != "" {
		n.set("class", strings.ReplaceAll(classes, ".", " "))
	}
	return n.add(children...)
}

func text(s string) node { return node{&html.Node{Type: html.TextNode, Data: s}} }

// say returns an element that holds s, or nothing if s is empty.
func say(selector, s string) node {
	if s == "" {
		return node{}
	}
	return el(selector, text(s))
}

// add appends children, less those that are nothing.
func (n node) add(children ...node) node {
	for _, child := range children {
		if child.Node != nil {
			n.AppendChild(child.Node)
		}
	}
	return n
}

func (n node) get(name string) string {
	for _, attribute := range n.Attr {
		if attribute.Key == name {
			return attribute.Val
		}
	}
	return ""
}

func (n node) set(name, value string) node {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			n.Attr[i].Val = value
			return n
		}
	}
	n.Attr = append(n.Attr, html.Attribute{Key: name, Val: value})
	return n
}

// words returns the text inside n.
func (n node) words() string {
	var words strings.Builder
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			words.WriteString(inner.Data)
		}
	}
	return words.String()
}
