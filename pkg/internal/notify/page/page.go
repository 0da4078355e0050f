// Package page writes a preview as static HTML, which has no script and opens
// from a folder.
package page

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed" // For the style sheet.
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// Index is the file to open.
const Index = "index.html"

// perPage keeps a page light. Index lists every article, and holds the first.
const perPage = 25

// generator marks an Index as ours to replace.
const generator = "omni-publish preview"

// A writer fills one folder, and remembers the first write that failed.
type writer struct {
	folder *os.Root
	files  fs.FS
	// images maps the repository's files to their sources on the page.
	images  map[string]string
	readers map[*platform.Articles]reader
	style   string
	err     error
}

// Write puts the preview in dir, in place of any earlier one. Images come from
// files, the repository.
func Write(dir string, p preview.Preview, files fs.FS) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := removeEarlier(folder); err != nil {
		return err
	}
	w := &writer{folder: folder, files: files, images: map[string]string{}, readers: map[*platform.Articles]reader{}, style: styleFor(p.Platforms)}
	articles := p.Ranked()
	for first := 0; first < max(len(articles), 1); first += perPage {
		main := el("main")
		for _, a := range articles[first:min(first+perPage, len(articles))] {
			main.add(w.article(a, anchor(a)))
		}
		w.writePage(pageName(first), sidebar(p, articles, first), main)
	}
	return w.err
}

func removeEarlier(folder *os.Root) error {
	switch index, err := folder.ReadFile(Index); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !bytes.Contains(index, []byte(`name="generator" content="`+generator+`"`)):
		return fmt.Errorf("%s is not a preview, so it is left as it is; name an empty or new folder", filepath.Join(folder.Name(), Index))
	}
	for first := perPage; folder.Remove(pageName(first)) == nil; {
		first += perPage
	}
	return folder.RemoveAll(imageFolder)
}

// pageName returns the file that holds the article of that rank.
func pageName(rank int) string {
	if rank < perPage {
		return Index
	}
	return fmt.Sprintf("preview-%d.html", rank/perPage+1)
}

// anchor is an article's id. It comes from the path, so that a reload after an
// edit stays on the article.
func anchor(a preview.Article) string {
	sum := sha256.Sum256([]byte(a.Path))
	return fmt.Sprintf("a%x", sum[:5])
}

func (w *writer) writePage(name string, content ...node) {
	sum := sha256.Sum256([]byte(w.style))
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src 'self' https: data:; media-src https:; " +
		"style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	meta := func(name, content string) node { return el("meta").set("name", name).set("content", content) }
	head := el("head",
		el("meta").set("charset", "utf-8"),
		el("meta").set("http-equiv", "Content-Security-Policy").set("content", policy),
		meta("generator", generator),
		meta("viewport", "width=device-width, initial-scale=1"),
		meta("referrer", "no-referrer"),
		meta("robots", "noindex"),
		say("title", generator),
		say("style", w.style))
	page := bytes.NewBufferString("<!doctype html>\n")
	w.err = cmp.Or(w.err, html.Render(page, el("html", head, el("body", content...)).set("lang", "en").Node))
	w.write(name, page.Bytes())
}

func (w *writer) write(name string, data []byte) {
	w.err = cmp.Or(w.err, w.folder.MkdirAll(filepath.Dir(name), 0o755), w.folder.WriteFile(name, data, 0o644))
}

// sidebar lists every article on the first page, and its own on any other.
func sidebar(p preview.Preview, articles []preview.Article, first int) node {
	header := el("header", el("p.brand", text("omni-publish "), say("span", "preview")), say("p.tally", p.Tally()))
	end := len(articles)
	if first > 0 {
		end = min(first+perPage, end)
		pager := el("p.pager", link(Index, "All articles"), link(pageName(first-perPage), "Previous"))
		if end < len(articles) {
			pager.add(link(pageName(end), "Next"))
		}
		header.add(pager)
	}
	list := el("ol")
	for i, a := range articles[first:end] {
		list.add(el("li", row(a).set("href", pageName(first+i)+"#"+anchor(a))))
	}
	notes := el("footer")
	for _, note := range p.Notes() {
		notes.add(say("p", note))
	}
	return el("nav", header, list, notes).set("aria-label", "Articles")
}

//go:embed style.css
var commonStyle string

// styleFor returns the style sheet, with each platform's look in the places that
// it leaves for them. A panel's class is its platform's name.
func styleFor(platforms platform.List) string {
	var covers, centered string
	for _, profile := range platforms.Where((*platform.Profile).TakesArticles) {
		look := profile.Articles.Look
		if look.CoverRatio != "" {
			covers += fmt.Sprintf(".%s .cover { aspect-ratio: %s; }\n", profile.Name, look.CoverRatio)
		}
		if look.Centered {
			centered += fmt.Sprintf(".%s .post > h2, .%[1]s .subtitle { text-align: center; }\n.%[1]s .tags { justify-content: center; }\n", profile.Name)
		}
	}
	return strings.NewReplacer("/* Look.CoverRatio */\n", covers, "/* Look.Centered */\n", centered).Replace(commonStyle)
}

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
