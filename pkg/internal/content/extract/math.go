package extract

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

var (
	// isFormula matches our own element, which holds TeX.
	isFormula = tag("x-math")

	isTypeset    = css(`.katex-display, .katex, .katex-error, mjx-container, math, script[type^="math/tex"], .math, .arithmatex, code.language-math, img.latex`)
	isAnnotation = css(`annotation[encoding*=tex i], script[type^="math/tex"]`)
	isDisplayed  = css(`.katex-display, [display=block], [display=true], script[type*=display], .math.display, .math-display, div.math, div.arithmatex`)
	isDrawnMath  = css(".katex-html, mjx-container, math, svg")
	isLeftover   = css(".MathJax_Preview, .MathJax, .MathJax_Display, .MathJax_SVG, .MathJax_CHTML")
	isTypesetter = css("script, link")
	isLiteral    = css("pre, code, kbd, samp, tt, script, style, svg, x-math, .tex2jax_ignore, .mathjax_ignore")
)

func formula(tex string, display bool) *html.Node {
	n := element("x-math", newText(strings.TrimSpace(tex)))
	if display {
		with(n, "display", "block")
	}
	return n
}

// formulas finds the TeX of each formula, whether the build or the browser sets it.
func (a *article) formulas() {
	removeAll(a.body, func(n *html.Node) bool { return isLeftover(n) && n.Data != "mjx-container" })
	for _, n := range outermost(a.body, func(n *html.Node) bool { return isListing(n) || isTypeset(n) && !has(n, isParagraph) }) {
		if isListing(n) {
			continue
		}
		if tex, display := a.texOf(n); tex != "" {
			replace(n, formula(tex, display || has(n, isDisplayed)))
		} else {
			remove(n)
		}
	}
	typeset := has(a.page, loadsTypesetter)
	rawFormulas(a.body, typeset)
	walk(a.body, func(n *html.Node) bool {
		if isElement(n) && !isLiteral(n) {
			rawFormulas(n, typeset)
		}
		return !isLiteral(n)
	})
}

var (
	isParagraph = tag("p")
	typesetter  = pattern(`(?i)katex|mathjax`)
	cdata       = strings.NewReplacer("% <![CDATA[", "", "%]]>", "")
)

func loadsTypesetter(n *html.Node) bool {
	return isTypesetter(n) && (typesetter().MatchString(attr(n, "src", "href")) || strings.Contains(rawText(n), "MathJax") || strings.Contains(rawText(n), "renderMathInElement"))
}

// texOf returns the TeX of an element that is marked as a formula.
func (a *article) texOf(n *html.Node) (tex string, display bool) {
	if annotation := cmp.Or(closest(n, isAnnotation), first(n, isAnnotation)); annotation != nil {
		return cdata.Replace(rawText(annotation)), false
	}
	math := cmp.Or(first(n, isMathML), n)
	if tex := cmp.Or(attr(n, "data-tex", "data-latex", "alt"), attr(math, "alttext", "data-latex"), attr(first(n, isImage), "alt")); tex != "" {
		return undelimited(tex)
	}
	if isMathML(math) {
		return mathML(math), false
	}
	if has(n, isDrawnMath) {
		a.warn("a formula is on the page only as a drawing, so it is left out; have the site write MathML too, or use body: source")
		return "", false
	}
	return undelimited(rawText(n))
}

func undelimited(text string) (tex string, display bool) {
	text = strings.TrimSpace(text)
	if m := delimited().FindStringSubmatch(text); m != nil && m[0] == text && m[5] == "" {
		return cmp.Or(m[1:]...), m[1]+m[2] != ""
	}
	return text, false
}

// delimited has groups for $$ and \[, then \( and $, then an environment.
var delimited = pattern(`(?s)\$\$(.+?)\$\$|\\\[((?:[^\\]|\\[^\[])+?)\\\]|\\\(((?:[^\\]|\\[^(])+?)\\\)|\$([^\s$](?:[^$]*?[^\s$\\])?)\$|` +
	`(\\begin\{(?:equation|align|gather|multline|eqnarray)\*?\}.+?\\end\{(?:equation|align|gather|multline|eqnarray)\*?\})`)

// rawFormulas marks the TeX that parent's own text leaves for the browser. On a
// page that is not seen to load a typesetter, only what is plainly TeX counts.
func rawFormulas(parent *html.Node, typeset bool) {
	for n := parent.FirstChild; n != nil; {
		// A formula may run across line breaks.
		var run []*html.Node
		var joined strings.Builder
		for ; n != nil && (n.Type == html.TextNode || isBreak(n)); n = n.NextSibling {
			run = append(run, n)
			if isBreak(n) {
				joined.WriteString(breakMark)
			} else {
				joined.WriteString(n.Data)
			}
		}
		if parts := splitFormulas(joined.String(), typeset); parts != nil {
			replace(run[0], parts...)
			for _, old := range run[1:] {
				remove(old)
			}
		}
		if n != nil {
			n = n.NextSibling
		}
	}
}

// breakMark stands for a br. The parser lets none through.
const breakMark = "\x00"

// splitFormulas returns text as nodes, or nil if it has no formula.
func splitFormulas(text string, typeset bool) (parts []*html.Node) {
	if !strings.ContainsAny(text, `$\`) {
		return nil
	}
	done := 0
	addText := func(end int) {
		for i, line := range strings.Split(text[done:end], breakMark) {
			if i > 0 {
				parts = append(parts, element("br"))
			}
			parts = append(parts, newText(line))
		}
	}
	for _, m := range delimited().FindAllStringIndex(text, -1) {
		found := strings.ReplaceAll(text[m[0]:m[1]], breakMark, "\n")
		tex, display := undelimited(found)
		next := firstRune(text[m[1]:])
		switch dollar := found[0] == '$' && !display; {
		case dollar && (unicode.IsDigit(next) || next < unicode.MaxASCII && unicode.IsLetter(next) && len(tex) > 2 && !strings.Contains(tex, `\`)):
			continue // "$5-$9", "$HOME/$USER"
		case !typeset && (dollar && !command().MatchString(tex) || !strings.ContainsAny(tex, `\^_=`)):
			continue
		}
		addText(m[0])
		parts, done = append(parts, formula(tex, display || tex == found)), m[1]
	}
	if parts != nil {
		addText(len(text))
	}
	return parts
}

var command = pattern(`\\[a-zA-Z]{2,}[{_^]`)
