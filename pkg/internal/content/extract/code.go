package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	isCode = css("pre, div.mermaid, code.block")
	// isGutter matches what a highlighter puts among the code.
	isGutter = css(`.ln, .lnt, .lineno, .linenos, .line-number, .line-numbers-rows, .line-numbers-wrapper, .linenumber, .gutter, .rouge-gutter, .hljs-ln-numbers, .giallo-ln,
		.react-syntax-highlighter-line-number, .code-annotation-anchor, .language-id, .twoslash-popup-container, .copy, .copy-button, .copy-code-button, .sr-only,
		button, script, style, svg, [hidden]`)
	isLine     = css(".line, .code-line, .token-line, .highlight-line, [data-line]")
	isRow      = tag("tr")
	isDataCell = tag("td th")
	isTable    = tag("table")
	isBreak    = tag("br")
	isCodeTag  = tag("code")
)

// listings leaves each block of code as a pre with its text and its language.
func (a *article) listings() {
	for _, table := range all(a.body, isTable) {
		dropNumbers(table)
	}
	for _, n := range outermost(a.body, isCode) {
		if isMermaid(n) && has(n, isDrawing) {
			unwrap(n)
			continue
		}
		if isMermaid(n) && !has(n, isCodeTag) {
			for _, br := range all(n, isBreak) {
				replace(br, newText("<br>")) // It is part of a label.
			}
		}
		frames := a.framesOf(n)
		code := codeIn(n)
		language := cmp.Or(languageOf(n, frames), strings.ToLower(a.source.languages[withoutSpaces(code)]))
		listing := with(element("pre", newText(code)), "lang", language)
		if isHidden(n) {
			with(listing, "hidden", "hidden")
		}
		a.shares[listing] = a.shares[n]
		replace(n, listing)
		if len(frames) > 0 {
			a.dropCodeLabels(frames[len(frames)-1], language)
		}
	}
}

var isMermaid = css(".mermaid")

// dropNumbers takes apart a table that only sets line numbers beside code.
func dropNumbers(table *html.Node) {
	rows := outermost(table, isRow)
	inCode := closest(table, isListing) != nil
	if !inCode && (len(rows) != 1 || !has(table, isListing)) {
		return
	}
	for _, row := range rows {
		cells := children(row, isDataCell)
		if len(cells) == 2 && isNumbers(rawText(cells[0])) && (inCode || has(cells[0], isListing) || isGutter(cells[0])) {
			if remove(cells[0]); !inCode {
				replace(table, contents(cells[1])...)
			}
		} else if len(cells) == 1 && !inCode {
			replace(table, contents(cells[0])...)
		}
	}
}

func isNumbers(text string) bool { return strings.Trim(text, "0123456789 \t\n\u00a0") == "" }

// framesOf returns the elements that wrap a block of code and nothing more than
// its title and buttons, from the inside out.
func (a *article) framesOf(code *html.Node) (frames []*html.Node) {
	for n := code.Parent; n != a.body && isCodeFrame(n) && len(frames) < 4; n = n.Parent {
		if a.shares[n].words-a.shares[code].words > shortLine && !isHighlight(n) || hasMoreChildren(n, 8) || len(outermost(n, isCode)) > 1 {
			break
		}
		frames = append(frames, n)
	}
	return frames
}

func hasMoreChildren(n *html.Node, limit int) bool {
	for child := range n.ChildNodes() {
		if isElement(child) {
			if limit--; limit < 0 {
				return true
			}
		}
	}
	return false
}

var (
	isCodeFrame = tag("div figure")
	isHighlight = css(".highlight, .chroma, .highlighter-rouge, .codehilite")
	isLabelName = called("lang language")
)

// dropCodeLabels removes what a theme writes on a block of code: its language, or "Copy".
func (a *article) dropCodeLabels(frame *html.Node, language string) {
	walk(frame, func(n *html.Node) bool {
		if !isElement(n) || isText(n) {
			return n.Data == "figure"
		}
		text := strings.ToLower(textOf(n))
		if !has(n, isListing) && (isGutter(n) || isLabelName(n) || text == "copy" || text == "copy code" || text == language && text != "") {
			remove(n)
		}
		return true
	})
}

// codeIn returns the text of a block of code, as a reader would copy it.
func codeIn(pre *html.Node) string {
	removeAll(pre, func(n *html.Node) bool {
		return isGutter(n) && !isDataLine(n) || unselectable().MatchString(attr(n, "style")) && isNumbers(rawText(n))
	})
	// Where no line ends in a character, the style sheet ends them.
	styled := !strings.Contains(strings.TrimSpace(rawText(pre)), "\n") && !has(pre, isBreak)
	var code strings.Builder
	var write func(*html.Node)
	write = func(n *html.Node) {
		start := code.Len()
		if n.Type == html.TextNode {
			code.WriteString(n.Data)
		}
		for child := range n.ChildNodes() {
			write(child)
		}
		ended := code.Len() > start && strings.HasSuffix(code.String(), "\n") ||
			n.NextSibling != nil && n.NextSibling.Type == html.TextNode && strings.HasPrefix(n.NextSibling.Data, "\n")
		if isBreak(n) || !ended && (isBlock(n) && !isDataCell(n) || styled && isLine(n)) {
			code.WriteByte('\n')
		}
	}
	write(pre)
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(code.String())
	if !strings.Contains(text, " ") || strings.Contains(text, "\n\u00a0") {
		text = strings.ReplaceAll(text, "\u00a0", " ") // The highlighter writes spaces so.
	}
	return strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n")
}

var (
	// Prism's line-number is on the line itself.
	isDataLine   = css(".code-line, .line, .token-line")
	unselectable = pattern(`user-select:\s*none`)

	languageClass = pattern(`(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|src-|brush:\s*|hl-)([\w+#.-]+)`)
	// These stand beside the language's bare name.
	namesLanguage = css(".sourceCode, code.hljs, figure.highlight, pre.highlight, span.source, span.z-source, pre.mermaid, div.mermaid, pre.r, pre.python, pre.code")
	isScope       = css("span.source, span.z-source")
	notLanguages  = strings.Fields("sourceCode hljs highlight source code numberSource number-lines numberLines code-with-copy cell-code literal-block line-numbers notranslate chroma")
	noLanguage    = strings.Fields("fallback plaintext plain none nohighlight undefined default null wrapper container")
	languageName  = pattern(`^[\w+#.-]{1,30}`)
)

// languageOf reads a block's language from its own marks, or those around it.
func languageOf(pre *html.Node, frames []*html.Node) string {
	for _, n := range slices.Concat([]*html.Node{first(pre, isCodeTag), pre, first(pre, isScope)}, frames) {
		name := attr(n, "data-lang", "data-language")
		if m := languageClass().FindStringSubmatch(attr(n, "class")); m != nil {
			name = cmp.Or(name, m[1])
		}
		if isListing(n) {
			name = cmp.Or(name, attr(n, "lang"))
		}
		if name == "" && namesLanguage(n) {
			for class := range strings.FieldsSeq(attr(n, "class")) {
				if class = strings.TrimPrefix(class, "z-"); !slices.Contains(notLanguages, class) {
					name = cmp.Or(name, class)
				}
			}
		}
		if name = languageName().FindString(strings.ToLower(name)); name != "" && !slices.Contains(noLanguage, name) {
			return strings.Replace(name, "ipython3", "python", 1)
		}
	}
	return ""
}
