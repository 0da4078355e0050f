package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// An edge is the start or the end of an article, where a theme puts what changes
// from one build to the next, often under no telling name.
type edge struct {
	end bool
	// closed means that the source generates nothing here, and that the theme may.
	closed bool
	// kept means that something has been kept on the way in.
	kept bool
}

// dropEdges removes the title, and what else the theme has put around the article.
func (a *article) dropEdges() {
	themed := (a.dropTitle() || !isBody(a.body)) && a.hasSource()
	a.dropCover()
	a.trim(a.body, &edge{closed: themed && a.source.first == proseLine})
	a.trim(a.body, &edge{closed: themed && a.source.last == proseLine, end: true})
}

// hasSource reports whether the source's words show where the article is.
func (a *article) hasSource() bool { return a.shares[a.body].hits() >= fewPhrases }

var (
	isTopHeading = tag("h1")
	isHeader     = called("header")
)

// dropTitle removes the heading that opens the page, with the header around it,
// and reports whether there was one. A theme may word it in its own way.
func (a *article) dropTitle() bool {
	title := first(a.body, func(n *html.Node) bool { return a.isTitle(n) || isTopHeading(n) })
	if title == nil || !a.opens(title) || !a.isTitle(title) && (a.isSaid(title) || first(a.page, isTopHeading) != title || has(a.page, a.isTitle)) {
		return false
	}
	for outer := title.Parent; outer != a.body && !a.isOwn(outer) && !has(outer, isData); outer = outer.Parent {
		if outer.Data == "header" || isHeader(outer) {
			title = outer
		}
	}
	for _, n := range a.above(title) {
		if !has(n, isData) && !has(n, a.isWrittenImage) {
			remove(n)
		}
	}
	remove(title)
	return true
}

// above returns what the article's element has before n.
func (a *article) above(n *html.Node) (nodes []*html.Node) {
	for ; n != a.body; n = n.Parent {
		for sibling := n.PrevSibling; sibling != nil; sibling = sibling.PrevSibling {
			nodes = append(nodes, sibling)
		}
	}
	return nodes
}

// opens reports whether no more than a byline comes before a heading.
func (a *article) opens(heading *html.Node) bool {
	own, words := 0, 0
	for _, n := range a.above(heading) {
		if s := a.shares[n]; !isTrimming(n) {
			own, words = own+s.own, words+s.words-s.linked
		}
	}
	return own == 0 && words <= shortLine
}

var isCard = css(`meta[property="og:image"]`)

// dropCover removes the page's own picture from above the source's first words,
// since a platform shows the cover itself.
func (a *article) dropCover() {
	cover := stem(attr(first(a.page, isCard), "content"))
	n := first(a.body, func(n *html.Node) bool { return isImage(n) || n.Type == html.TextNode && !isBlank(n) })
	if cover != "" && a.source.first == proseLine && isImage(n) && !a.isWritten(n) && strings.HasPrefix(stem(attr(n, "data-src", "src")), cover) {
		remove(n)
	}
}

// trim works inward from one end of parent, and reports whether it met the article.
func (a *article) trim(parent *html.Node, e *edge) bool {
	nodes := contents(parent)
	if e.end {
		slices.Reverse(nodes)
	}
	unlabel := false // whether the last thing was removed, so that its heading must follow
	for _, n := range nodes {
		switch {
		case isBlank(n) || isDefinition(n):
		case a.isTheme(n, e), e.end && (unlabel || !e.kept) && isHeading(n) && a.shares[n].words <= shortLine/2 && !a.isSaid(n):
			remove(n)
			unlabel = true
		case isContainer(n) && !isAdmonition(n) && slices.ContainsFunc(contents(n), isBlock):
			if a.trim(n, e) {
				return true
			}
		case a.isSaid(n) || has(n, isData) || !e.closed && (has(n, isSentence) || a.shares[n].words > shortLine):
			return true
		case a.shares[n].words > 0 || has(n, isImage) || has(n, isPlayer):
			e.kept, unlabel = true, false
		}
	}
	return false
}

// isTheme reports whether n, at an edge, is the theme's.
func (a *article) isTheme(n *html.Node, e *edge) bool {
	inSentence := !isBlock(n) && !slices.ContainsFunc([]*html.Node{before(n), after(n)}, isBlock) && (before(n) != nil || after(n) != nil)
	switch {
	case (inSentence || a.shares[n].words > longPart) && !isTrimming(n):
		return false
	case a.isOwn(n), has(n, isData), has(n, a.isWrittenImage), a.shares[n].own > shortLine:
		return false
	case isTrimming(n), a.isSignpost(n), !e.end && !e.kept && a.saysTitle(n):
		return true
	case a.isSaid(n):
		return false
	}
	return a.isDateline(n) || n.Data == "hr" || e.closed && (isContainer(n) && first(n, isLink) != nil || !e.end && has(n, isImage))
}

const (
	// shortLine is the most words that a byline has.
	shortLine = 20
	// longPart is the most that are removed at once without a telling name.
	longPart = 1000
)

var (
	// isData matches what no theme puts around an article.
	isData   = css("pre, table, x-math, x-note, #refs, .references, .bibliography, .cell")
	isTime   = tag("time")
	dateline = pattern(`(?i)\b\d+[ -]?min(?:ute)?s?\.? (?:to )?read|reading time|^(?:posted|published|written|(?:last )?(?:updated|modified|edited))\b.*\d|` +
		`^\W*(?:\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?日?|(?:\d\d? \pL{3,9}|\pL{3,9}\.? \d\d?(?:st|nd|rd|th)?),? \d{4})\s*(?:$|[·•|—–-]|by )`)
)

// isSaid reports whether n holds something that the source has too.
func (a *article) isSaid(n *html.Node) bool {
	s := a.shares[n]
	return a.isOwn(n) || s.own > shortLine || s.hits() > 0 && s.hits()*2 >= s.words || a.isLine(n) || has(n, a.isWrittenImage)
}

// isLine reports whether n says just what a short line of the source does.
func (a *article) isLine(n *html.Node) bool {
	return a.shares[n].words <= shortLine && a.source.lines[plain.Letters(rawText(n))]
}

func (a *article) isWrittenImage(n *html.Node) bool { return isImage(n) && a.isWritten(n) }

// isDateline matches a short line that gives a date, or a time to read.
func (a *article) isDateline(n *html.Node) bool {
	return a.shares[n].words <= shortLine && !has(n, isOutput) && (has(n, isTime) || dateline().MatchString(textOf(n)))
}

var sharePage = pattern(`(?i)/intent/|/sharer|/share\b|/shareArticle|/submit(?:link)?\?|^mailto:\?`)

// isSignpost matches a block that is mostly links to the site's other pages, or
// for sharing this one.
func (a *article) isSignpost(n *html.Node) bool {
	links := all(n, isLink)
	if isLink(n) {
		links = append(links, n)
	}
	s := a.shares[n]
	if len(links) == 0 || s.words == 0 && has(n, isImage) || has(n, isSentence) && !a.isTeasers(n) {
		return false
	}
	leaves := func(link *html.Node) bool {
		to := a.resolve(attr(link, "href"))
		return to != nil && to.Host != a.url.Host && !sharePage().MatchString(to.String())
	}
	return (s.words-s.linked <= max(s.linked, 3) || a.isTeasers(n)) && !a.isLine(cmp.Or(first(n, isItem), n)) && !slices.ContainsFunc(links, leaves)
}

// isSentence matches a paragraph that ends as one does, outside any link.
func isSentence(n *html.Node) bool {
	return isParagraph(n) && n.LastChild != nil && n.LastChild.Type == html.TextNode && strings.ContainsRune(".!?。", lastRune(strings.TrimSpace(n.LastChild.Data)))
}

// isTeasers matches cards for other articles, with no text before the first.
func (a *article) isTeasers(n *html.Node) bool {
	opening := first(n, func(n *html.Node) bool { return a.isTeaser(n) || isSentence(n) || a.isTitle(n) })
	return opening != nil && a.isTeaser(opening) && !a.isTitle(opening)
}

// isTeaser matches the linked title of another article.
func (a *article) isTeaser(n *html.Node) bool {
	if !isHeading(n) {
		return false
	}
	link := first(n, isLink)
	if link == nil {
		link = closest(n, isLink)
	}
	_, isLocal := a.fragment(link)
	return link != nil && !isLocal
}
