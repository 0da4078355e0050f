package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// A share is how much of the page, and of the source, a node holds.
type share struct {
	// words counts them all, and linked those in links.
	words, linked int
	// from and to bound its part of the hits: the source's phrases, in the page's order.
	from, to int
	// own counts the hits that are nowhere else on the page.
	own int
}

func (s share) hits() int { return s.to - s.from }

const (
	// fewPhrases might be on a page by chance.
	fewPhrases = 3
	// manyPhrases of prose cannot all be missing from the article's page.
	manyPhrases = 50
)

var (
	// isBody matches the names that themes give to an article's text alone.
	isBody = css(`[itemprop~=articleBody], .e-content, .entry-content, .post-content, .post__content, .post-body, .post-text,
		.article-content, .article__content, .article-body, .article-entry, .page__content, .blog-content, .gh-content,
		.markdown, .markdown-body, .sl-markdown-content, .md-content__inner, .vp-doc, .prose, .jp-Notebook, #notebook-container,
		#quarto-document-content, #post-content, #post-body, #article-content, #article-container, d-article, .d-article`)
	isLandmark = css("article, main, [role=main], [role=article]")
	// isText matches what Markdown makes. Their parent is, or is in, an article's element.
	isText    = tag("p pre ul ol dl blockquote figure details h2 h3 h4 h5 h6")
	isSection = css("section, .section, .sect1")
	isCell    = css(".cell, .jp-Cell")
)

// find returns the article's element.
func (a *article) find(selector string) (*html.Node, error) {
	hits := a.measure()
	if selector != "" {
		return a.selected(selector, hits)
	}
	if a.lacksProse(hits) {
		return nil, errors.New("the page lacks the article's words, as it does when a script fills it in; name the article's element with content-selector, or use body: source")
	}
	if len(hits) >= fewPhrases {
		if n := a.widen(a.narrow(hits)); isElement(n) && (n.Data != "body" || a.shares[n].own*2 > a.shares[n].words) {
			return n, nil
		}
	}
	if n := a.guess(); n != nil {
		return n, nil
	}
	return nil, errors.New("the article's element was not found on the page; name it with content-selector")
}

// selected returns the selector's match, or the likeliest of several.
func (a *article) selected(selector string, hits []phrase) (*html.Node, error) {
	match, err := compile(selector)
	if err != nil {
		return nil, fmt.Errorf("content-selector: %w", err)
	}
	n := a.fullest(outermost(a.page, match))
	if n == nil {
		return nil, fmt.Errorf("nothing on the page matches content-selector %q; correct it, or remove it", selector)
	}
	if s := a.shares[n]; a.lacksProse(hits[s.from:s.to]) {
		a.warn(fmt.Sprintf("the element that content-selector %q names lacks the article's words; check that it is the right one", selector))
	}
	if isContainer(n) {
		return n, nil
	}
	holder := element("div")
	a.shares[holder] = a.shares[n]
	n.Parent.InsertBefore(holder, n)
	appendAll(holder, []*html.Node{n})
	return holder, nil
}

// measure gives each node its share, and returns the hits.
func (a *article) measure() (hits []phrase) {
	a.shares = map[*html.Node]share{}
	var recent phrase
	var visit func(n *html.Node) share
	visit = func(n *html.Node) share {
		s := share{from: len(hits)}
		if n.Type == html.TextNode {
			for word := range words(n.Data) {
				if s.words, recent = s.words+1, recent.then(word); a.source.phrases[recent] {
					hits = append(hits, recent)
				}
			}
		} else if !isUnread(n) && !isNotes(n) { // Notes are fetched from wherever they are.
			for child := range n.ChildNodes() {
				inner := visit(child)
				s.words, s.linked = s.words+inner.words, s.linked+inner.linked
			}
		}
		if isLink(n) {
			s.linked = s.words
		}
		if s.to = len(hits); s.words > 0 {
			a.shares[n] = s
		}
		return s
	}
	visit(a.page)

	times, own := count(hits), make([]int, len(hits)+1)
	for i, p := range hits {
		if own[i+1] = own[i]; times[p] == 1 {
			own[i+1]++
		}
	}
	for n, s := range a.shares {
		s.own = own[s.to] - own[s.from]
		a.shares[n] = s
	}
	return hits
}

func count(hits []phrase) map[phrase]int {
	times := map[phrase]int{}
	for _, p := range hits {
		times[p]++
	}
	return times
}

// lacksProse reports whether hits has under a tenth of the source's sentences.
func (a *article) lacksProse(hits []phrase) bool {
	found := 0
	for p := range count(hits) {
		if a.source.prose[p] {
			found++
		}
	}
	return len(a.source.prose) >= manyPhrases && found*10 < len(a.source.prose)
}

// fullest returns the node with the most of the source, or else of text, or nil.
func (a *article) fullest(nodes []*html.Node) *html.Node {
	if len(nodes) == 0 {
		return nil
	}
	return slices.MaxFunc(nodes, func(m, n *html.Node) int {
		s, t := a.shares[m], a.shares[n]
		return cmp.Or(s.own-t.own, s.hits()-t.hits(), (s.words-s.linked)-(t.words-t.linked))
	})
}

// narrow returns the smallest element that has what the page has of the source.
// A summary or a table of contents only repeats phrases, so leaving it loses none.
func (a *article) narrow(hits []phrase) *html.Node {
	times := count(hits)
	spare := len(times) / 100 // for phrases that are outside by chance
	n := a.page
	for {
		child := a.fullest(children(n, isElement))
		outer, inner := a.shares[n], a.shares[child]
		if inner.hits() == 0 {
			return n
		}
		for _, p := range slices.Concat(hits[outer.from:inner.from], hits[inner.to:outer.to]) {
			if times[p]--; times[p] == 0 {
				spare--
			}
		}
		if spare < 0 {
			return n
		}
		n = child
	}
}

// widen returns the element of which n is a part. The source has no words for
// what its code and components generate, which may stand before or after them.
func (a *article) widen(n *html.Node) *html.Node {
	if text := closest(n, isText); text != nil {
		return a.widen(text.Parent)
	}
	title := first(a.page, a.isTitle)
	for outer := n; isElement(outer); outer = outer.Parent {
		inCell := closest(outer, isCell) != nil
		switch isWhole := isLandmark(outer) || within(title, outer) && !inCell; {
		case isElement(outer.Parent) && !isWhole && (!isContainer(outer) || a.isPart(outer)):
			n = outer.Parent
		case isBody(outer) && !inCell:
			return outer
		case isWhole:
			return n
		}
	}
	return n
}

// isContainer reports an element that only groups others.
func isContainer(n *html.Node) bool {
	return isElement(n) && !isText(n) && !isHeading(n) && !isPhrasing(n)
}

var (
	isPhrasing = tag("a b code em i span strong li table tbody thead tr img")
	isOutput   = css("pre, table, figure, iframe, video, math, .katex-display, x-math")
)

// isPart reports whether n has more of the article beside it.
func (a *article) isPart(n *html.Node) bool {
	return a.goesOn(n, before(n), a.source.first, 0) || a.goesOn(n, after(n), a.source.last, -1)
}

// goesOn reports whether the article runs from n into its sibling. The source has
// a line of the given kind on that side, and n has the child with the given index.
func (a *article) goesOn(n, sibling *html.Node, kind lineKind, index int) bool {
	switch {
	case !isElement(sibling) || isFurniture(sibling) || isTrimming(sibling):
		return false
	case isCell(n) && isCell(sibling):
		return true
	case isBody(n):
		return false
	case kind == proseLine:
		return a.isOwn(sibling)
	case isText(sibling) || has(sibling, isOutput) || isSection(n) && isSection(sibling):
		return true
	}
	// If n ends with the source's words, the component's output is not in it.
	inner := children(n, isElement)
	return kind == callLine && len(inner) > 0 && a.isOwn(inner[(len(inner)+index)%len(inner)])
}

// guess finds an article whose source has too few words, by how the page is marked up.
func (a *article) guess() *html.Node {
	scope := a.page
	for _, match := range []matcher{isLandmark, isLandmark, isBody} { // main, its article, and that one's text
		inner := a.fullest(outermost(scope, func(n *html.Node) bool { return match(n) && closest(n, isAside) == nil }))
		if inner != nil && (scope == a.page || isLandmark(inner) && has(inner, a.isTitle) || a.textIn(inner)*2 >= a.textIn(scope) && !a.isPart(inner)) {
			scope = inner
		}
	}
	if scope != a.page {
		return scope
	}
	// With no marks, it is the parent of the most text.
	text, best := map[*html.Node]int{}, scope
	for _, n := range outermost(a.page, func(n *html.Node) bool { return isText(n) || isAside(n) }) {
		if s := a.shares[n]; !isAside(n) {
			if text[n.Parent] += s.words - s.linked; text[n.Parent] > text[best] {
				best = n.Parent
			}
		}
	}
	if best == a.page || text[best] < manyPhrases && !has(a.page, a.isTitle) {
		return nil
	}
	return a.widen(best)
}

var isAside = css("nav, aside, footer, #comments, .comments")

// textIn counts the words in n, less those of links and furniture.
func (a *article) textIn(n *html.Node) int {
	total := a.shares[n].words - a.shares[n].linked
	for _, f := range outermost(n, func(n *html.Node) bool { return isFurniture(n) || isTrimming(n) }) {
		total -= a.shares[f].words - a.shares[f].linked
	}
	return total
}

// isTitle matches a heading that says the article's title.
func (a *article) isTitle(n *html.Node) bool { return isHeading(n) && a.saysTitle(n) }

func (a *article) saysTitle(n *html.Node) bool {
	text := textOf(n)
	return text != "" && (text == a.title || plain.Letters(text) != "" && plain.Letters(text) == plain.Letters(a.title))
}
