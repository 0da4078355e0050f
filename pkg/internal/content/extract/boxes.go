package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
)

var (
	isTabList = css("[role=tablist], .nav-tabs, .tabbed-labels, .vp-code-group > .tabs")
	isTab     = css("[role=tab], a, button, label")
	isPanel   = css("[role=tabpanel], .tab-pane, .tabbed-block, .vp-code-group > .blocks > *")
)

// tabs shows every panel, each under the label of its tab.
func (a *article) tabs() {
	var waiting []*html.Node // The last is the next panel's, so that sets can nest.
	for _, n := range all(a.body, func(n *html.Node) bool { return isTabList(n) || isPanel(n) }) {
		if isTabList(n) {
			if !has(n, isPanel) {
				tabs := outermost(n, isTab)
				for i := range tabs {
					waiting = append(waiting, tabs[len(tabs)-1-i])
				}
				remove(n)
			}
			continue
		}
		name := attr(n, "data-title", "data-label", "aria-label", "title")
		if last := len(waiting) - 1; last >= 0 {
			name, waiting = textOf(waiting[last]), waiting[:last]
		}
		n.Parent.InsertBefore(label(newText(name)), n)
		// Its other classes may hide it, but one may name the language of its code.
		n.Attr = []html.Attribute{{Key: "class", Val: languageClass().FindString(attr(n, "class"))}}
	}
}

var (
	isAdmonition = css(`aside, .admonition, .theme-admonition, .admonitionblock, .callout, .alert, .notice, .markdown-alert, .custom-block, .hint,
		div.note, div.tip, div.warning, [class*=notice--], blockquote[class*=prompt-], [data-callout], [role=note]`)
	isBoxTitle = called("title heading header")
	isDetails  = tag("details")
	kinds      = strings.Fields("note tip info warning caution danger important success error hint example question")
)

// admonitions makes each a quote that opens with a label in bold.
func (a *article) admonitions() {
	for _, n := range all(a.body, isAdmonition) {
		if !isBlock(n) || isDetails(n) || textOf(n) == "" || n.Parent.Data == "blockquote" && before(n) == nil && after(n) == nil {
			continue
		}
		kind := wordAmong(attr(n, "data-callout")+" "+attr(n, "class"), kinds)
		name := strings.ToUpper(kind[:min(len(kind), 1)]) + kind[min(len(kind), 1):]
		box := element("blockquote", contents(n)...)
		opening := first(box, func(n *html.Node) bool { return n.Type == html.TextNode && !isBlank(n) && closest(n, isUnread) == nil })
		if title := closest(opening, isBoxTitle); title != nil && !has(title, isListing) {
			replace(title, label(newText(cmp.Or(textOf(title), name))))
		} else if closest(opening, isBold) == nil && closest(opening, isHeading) == nil {
			box.InsertBefore(label(newText(name)), box.FirstChild)
		}
		replace(n, box)
	}
}

var isBold = tag("strong b")
