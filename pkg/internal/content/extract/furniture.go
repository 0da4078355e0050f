package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	isMachinery = css("script, style, template, link, meta, title, dialog, select, textarea, rp, input:not([type=checkbox])")
	isUnseen    = css(`[hidden]:not([hidden=until-found]), .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only,
		.jp-InputPrompt, .jp-OutputPrompt, .input_prompt, .output_prompt, .cell .prompt, .code-annotation-anchor,
		.only-dark, .dark-only, img.dark, [class*=themedComponent--dark], [class*=themedImage--dark], [src$=only-dark], [src$=gh-dark-mode-only]`)
	isUtilityHidden = css(".hidden, .d-none, .is-hidden")
	shownWhenWide   = pattern(`\b(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table)`)
	hidingStyle     = pattern(`(?i)(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)`)
	isDecoration    = css("[aria-hidden=true]")
	isImage         = tag("img")
)

func isHidden(n *html.Node) bool {
	return isUnseen(n) || isUtilityHidden(n) && !shownWhenWide().MatchString(attr(n, "class")) || hidingStyle().MatchString(attr(n, "style"))
}

var (
	isControl = css(`nav, form, button, [role=navigation], [role=search], [role=toolbar], [role=button], [role=doc-toc], [role=tooltip],
		.md-source-file, .md-content__button, .sharedaddy, .addthis_toolbox, .reading-time, .read-time, #TableOfContents, .table-of-contents, #table-of-contents, d-contents,
		#quarto-reuse, #quarto-citation, #quarto-copyright`)
	furnitureWords = strings.Fields(`toc share shares sharing sharer related recommended breadcrumb breadcrumbs pagination pager paginav
		comments disqus giscus utterances webmentions backlinks newsletter subscribe byline tags advert advertisement adsbygoogle carbonads copy clipboard`)
	// A section's id is made of its heading, which may say anything.
	idIsFree = css("section:not(#comments), .section, h1, h2, h3, h4, h5, h6, a, span, li, figure, table, img")

	isFrame       = css("header, footer, time, [rel~=author], [rel~=tag], [rel~=prev], [rel~=next], [itemprop~=author]")
	trimmingWords = strings.Fields(`meta metadata author authors avatar bio date dateline published updated lastmod modified time tag category categories taxonomy
		header footer hero cover banner featured subtitle description nav navigation menu sidebar prev previous next social comment copyright license licence
		donate reward sponsor cta edit feedback reactions views outdated`)
)

// isFurniture matches what a theme adds, wherever in the article it stands.
func isFurniture(n *html.Node) bool { return isControl(n) || isNamed(n, furnitureWords) }

// isTrimming matches what a theme adds at either end. In the middle it may be
// part of a quotation or a card.
func isTrimming(n *html.Node) bool { return isFrame(n) || isNamed(n, trimmingWords) }

func isNamed(n *html.Node, words []string) bool {
	return isElement(n) && !isLandmark(n) && (wordAmong(attr(n, "class"), words) != "" || !idIsFree(n) && wordAmong(attr(n, "id"), words) != "")
}

// dropFurniture removes what is not the article's. The source overrules a name:
// whatever holds words of its own stays.
func (a *article) dropFurniture() {
	walk(a.body, func(n *html.Node) bool {
		switch {
		case isMachinery(n) && !isPlayer(n), isHidden(n), a.isAnchor(n), a.isContents(n):
		case isDecoration(n) && !has(n, isImage) && !a.isOwn(n):
		case isFurniture(n) && !a.isOwn(n) && !a.isWritten(n) && !isZoom(n) && !isCopyFrame(n):
		default:
			return !isListing(n)
		}
		a.drop(n)
		return false
	})
}

var (
	isListing     = tag("pre")
	offersCopy    = called("copy clipboard")
	isButton      = css("button, [role=button]")
	contentsTitle = pattern(`(?i)^(?:(?:table of )?contents|toc|on this page|in this (?:article|post)|目录|目次|목차):?$`)
)

// drop removes n, and the label that announces a table of contents.
func (a *article) drop(n *html.Node) {
	if above := before(n); above != nil && isBlock(n) && a.shares[above].words < 5 && contentsTitle().MatchString(strings.Trim(textOf(above), "#¶ ")) {
		remove(above)
	}
	remove(n)
}

// isCopyFrame matches a wrapper of code that is named for the button on it.
func isCopyFrame(n *html.Node) bool { return offersCopy(n) && has(n, isListing) }

// isZoom matches a button that enlarges the image in it.
func isZoom(n *html.Node) bool {
	return isButton(n) && textOf(n) == "" && attr(first(n, isImage), "alt") != "" && wordAmong(attr(n, "class"), furnitureWords) == ""
}

// isOwn reports whether a fair part of n's words are the source's, and only there.
func (a *article) isOwn(n *html.Node) bool {
	s := a.shares[n]
	return s.own > 0 && s.own*3 >= s.words
}

// isWritten reports a link or an image whose address is in the source.
func (a *article) isWritten(n *html.Node) bool {
	return (isLink(n) || isImage(n)) && a.source.names[stem(attr(n, "href", "data-src", "src"))]
}

var isAnchorName = called("anchor anchorjs headerlink permalink hash")

// isAnchor matches a heading's link to itself, unless that holds its words.
func (a *article) isAnchor(n *html.Node) bool {
	if !isLink(n) {
		return isAnchorName(n) && !isBlock(n) && a.shares[n].words == 0 && !has(n, isImage)
	}
	_, isLocal := a.fragment(n)
	heading := closest(n, isHeading)
	if isAnchorName(n) && isLocal && heading != nil {
		return a.shares[n].words < a.shares[heading].words
	}
	return isLocal && a.shares[n].words == 0 && (heading != nil || isAnchorName(n) || isHeading(before(n)) || isHeading(after(n))) && !has(n, isFormula)
}

var isList = tag("ul ol")

// isContents matches a list of links to the page's headings that the author did not write.
func (a *article) isContents(n *html.Node) bool {
	if s := a.shares[n]; !isList(n) || s.linked*10 < s.words*9 {
		return false
	}
	links := all(n, isLink)
	return len(links) > 1 && !slices.ContainsFunc(links, func(link *html.Node) bool {
		id, isLocal := a.fragment(link)
		return !isLocal || a.source.names["#"+id]
	})
}
