// Package extract makes plain Markdown, which package plain defines, of an
// article's rendered page. It makes no request, and knows no platform.
//
// It finds the article's element by the words of its source, rewrites what themes
// and highlighters have made there into a few simple elements, and writes those.
// Nothing that varies between builds, such as an id, reaches the result.
//
// go-readability would add 450 kB to the image to guess at the element, and
// html-to-markdown changed over a third of 1,000 awkward random pages.
package extract

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// An Input is a page, and what is known of the article on it.
type Input struct {
	// Page is HTML in UTF-8, and URL its address.
	Page []byte
	URL  string
	// Title is the article's. A heading that repeats it is left out.
	Title string
	// Source is the article's Markdown, whose words help to find it. It may be "".
	Source string
	// Selector is content-selector, or "".
	Selector string
}

// A Result is an article's body.
type Result struct {
	Markdown string
	// Warnings say what could not be carried over, and the fix.
	Warnings []string
}

const (
	maxPage     = 16 << 20
	maxElements = 250_000
	// maxDepth keeps the time linear, since a step may read what each element holds.
	maxDepth = 128
)

// An article is a page on its way to being a Result.
type article struct {
	page *html.Node
	// body is the article's element, once that is found.
	body *html.Node
	// url is the page's address, and base the one that its references start from.
	url, base *url.URL
	title     string
	source    source
	shares    map[*html.Node]share
	// ids has the element with each id, and headings the heading that it stands for.
	ids, headings map[string]*html.Node
	warnings      []string
}

// Article returns the body of the article on a page.
func Article(in Input) (Result, error) {
	a, err := read(in)
	if err != nil {
		return Result{}, err
	}
	if a.body, err = a.find(in.Selector); err != nil {
		return Result{}, err
	}

	result, err := a.convert(func() { a.dropFurniture(); a.dropEdges() })
	if err == nil && result.Markdown == "" {
		return Result{}, errors.New("the article's element is empty, as it is when a script fills it in; name the right one with content-selector, or use body: source")
	}
	return result, err
}

// Post returns a post's HTML as Markdown. No theme has added to it, so all that a reader sees is kept.
func Post(body, url string) (Result, error) {
	a, err := read(Input{Page: []byte("<!doctype html><body>" + body), URL: url})
	if err != nil {
		return Result{}, err
	}
	a.measure()
	a.body = first(a.page, tag("body"))
	return a.convert(func() {
		if has(a.body, isProgram) {
			a.warn("a script or a form works only on the blog, so it is left out")
		}
		removeAll(a.body, func(n *html.Node) bool {
			return isMachinery(n) && !isPlayer(n) || isHidden(n) || isButton(n) && !isZoom(n)
		})
		for _, n := range all(a.body, isSummary) {
			if isDetails(n.Parent) && before(n) == nil && after(n) == nil {
				n.Parent.Data = "div" // It has nothing to fold away, and would lose its summary.
			}
		}
	})
}

var isScriptOrForm = tag("script form")

func isProgram(n *html.Node) bool { return isScriptOrForm(n) && !isPlayer(n) }

// convert writes the article's element, less what tidy removes.
func (a *article) convert(tidy func()) (Result, error) {
	// These steps read parts that are hidden, or that look like furniture.
	appendAll(a.body, a.takeNotes())
	a.formulas()
	a.tabs()
	a.listings()
	a.players()
	a.lazyImages()

	tidy()
	a.admonitions()
	a.media()
	a.links()

	if tooDeep(a.body, markdown.MaxNesting-1, nests) {
		return Result{}, fmt.Errorf("the article's lists and quotes nest more than %d deep; flatten them", markdown.MaxNesting-1)
	}
	text := a.write(a.body)
	if text != "" {
		text += "\n"
	}
	return Result{Markdown: text, Warnings: a.warnings}, nil
}

func read(in Input) (*article, error) {
	address, err := url.Parse(in.URL)
	if err != nil || address.Host == "" {
		return nil, fmt.Errorf("the page's address, %q, is not absolute; set site-url", in.URL)
	}
	page, err := parse(in.Page)
	if err != nil {
		return nil, fmt.Errorf("the page %w; use body: source for this article", err)
	}
	a := &article{page: page, url: address, base: address, title: in.Title, source: readSource(in.Source, in.Title), ids: map[string]*html.Node{}}
	if base, err := address.Parse(strings.TrimSpace(attr(first(page, baseElement), "href"))); err == nil {
		a.base = base
	}
	for _, n := range slices.Backward(all(page, named)) {
		a.ids[attr(n, "id", "name")] = n
	}
	a.headings = headingsByID(page)
	revealAddresses(page)
	return a, nil
}

var (
	baseElement = css("base[href]")
	named       = css("[id], a[name]")
	nests       = css("ul, ol, blockquote")
)

func parse(text []byte) (*html.Node, error) {
	if len(text) > maxPage {
		return nil, fmt.Errorf("is larger than %d MiB", maxPage>>20)
	}
	switch {
	case countElements(text) > maxElements:
		return nil, fmt.Errorf("has more than %d elements", maxElements)
	case markdown.Reopens(text):
		return nil, errors.New("leaves elements such as <a> or <b> open through too much of it")
	}
	// Without scripts, what a noscript element holds is read as elements.
	page, err := html.ParseWithOptions(bytes.NewReader(bytes.ToValidUTF8(text, []byte("\uFFFD"))), html.ParseOptionEnableScripting(false))
	if err != nil || tooDeep(page, maxDepth, isElement) { // Depth is the parser's only complaint too.
		return nil, fmt.Errorf("has elements nested more than %d deep", maxDepth)
	}
	removeAll(page, func(n *html.Node) bool { return n.Type == html.CommentNode })
	return page, nil
}

func countElements(text []byte) (elements int) {
	for tokens := html.NewTokenizer(bytes.NewReader(text)); elements <= maxElements; {
		switch tokens.Next() {
		case html.ErrorToken:
			return elements
		case html.StartTagToken, html.SelfClosingTagToken:
			elements++
		}
	}
	return elements
}

// CheckSelector says why selector cannot be a content-selector, if it cannot.
func CheckSelector(selector string) error {
	_, err := compile(selector)
	return err
}

func compile(selector string) (matcher, error) {
	compiled, err := cascadia.Compile(selector)
	if err != nil {
		return nil, fmt.Errorf("%q is not a CSS selector (%w); write one such as \"article .content\"", selector, err)
	}
	return compiled.Match, nil
}

// warn notes a loss, once however often it happens.
func (a *article) warn(message string) {
	if !slices.Contains(a.warnings, message) {
		a.warnings = append(a.warnings, message)
	}
}
