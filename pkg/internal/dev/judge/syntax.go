package judge

import (
	"regexp"
	"slices"
	"strings"
)

// gap stands where the site shows something that only its generator knows. A page
// may have any words there, or none, but not the syntax itself.
const gap = "\u2E3A"

// A construct is a piece of a generator's syntax.
type construct struct {
	// in names the generators that have it, or is "" for all.
	in      string
	pattern *regexp.Regexp
	// means is the Markdown that it amounts to, as a template of the pattern's groups.
	means string
	// inCode means that the generator reads it inside code too.
	inCode bool
}

const (
	liquid = "jekyll eleventy hexo plain other devto"
	jinja  = liquid + " zola mkdocs pelican"
	jsx    = "mdx docusaurus next"

	// lead is the indentation and the marks of quotes and lists before a block.
	lead = `(?m)^([ \t>]*(?:[-*+] +|\d+\. +)?)`
	// codeTags hold code, in one template language or another.
	codeTags = `(?:highlight|codeblock|code|mermaid)`
	fence    = "``````````"
)

func rule(in, pattern, means string) construct {
	return construct{in: in, pattern: regexp.MustCompile(pattern), means: means}
}

func codeRule(in, pattern, means string) construct {
	return construct{in: in, pattern: regexp.MustCompile(pattern), means: means, inCode: true}
}

// rawBlock encloses text that a template leaves alone.
var rawBlock = regexp.MustCompile(`(?s)\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}`)

// constructs are replaced in this order.
var constructs = []construct{
	// A chunk's code is not shown if the author says so, and its options never are.
	codeRule("quarto", "(?m)^```+ *\\{\\w(?:.*\\n(?:#\\|.*\\n)*?#\\| *|.*)(?:echo|include) *(?:= *F|: *false).*\\n(?s:.*?)^```+", gap),
	codeRule("quarto", "(?m)^(```+) *\\{(\\w+).*\\}.*\\n(?:(?:#|//|%%)\\|.*\\n)*\\n*((?s:.*?))^```+", gap+"\n$1$2\n$3$1\n"+gap),
	codeRule("quarto", "(?ms)^```+ *\\{=html\\} *\n(.*?)^```+", "$1"),
	codeRule("quarto", "\\B`(?:r|\\{(?:r|python)\\}) [^`]+`", gap),
	rule("", `(?sm)^([ \t]*)\{(?:\{[<%]|%-?)\s*`+codeTags+`\s+[\w"][^\n]*\}[ \t]*\n(.*?)\n?[ \t]*\{(?:\{[<%]\s*/\s*|%-?\s*end)`+codeTags+`\s*-?[>%]\}\}?`,
		"${1}"+gap+"\n${1}"+fence+"\n$2\n${1}"+fence+"\n${1}"+gap),
	codeRule("hugo plain other", `(?s)\{(\{[<%])/\*(.*?)\*/([>%]\}\})`, "{"+inert+"$1$2$3"),
	codeRule("zola", `(?s)\{([{%])/\*(.*?)\*/([}%]\})`, "{"+inert+"$1$2$3"),
	codeRule("jekyll eleventy", `\{\{ *["']\{([{%][^"']*)["'] *\}\}`, "{"+inert+"$1"),
	rule("hexo", `<!-- *tab .*?-->`, gap),
	rule("", `(?s)<!--.*?-->`, "<!---->"),
	rule(liquid, `(?s)\{%-?\s*comment\s*-?%\}.*?\{%-?\s*endcomment\s*-?%\}|\{::comment\}.*?\{:/(?:comment)?\}`, gap),
	rule("eleventy zola", `(?s)\{# .*?#\}`, gap),
	rule("obsidian", `(?s)%%.*?%%`, gap),
	rule("", `(?s)\{\{[<%]\s*/?\s*\w.*?[>%]\}\}`, gap),
	rule(jinja, `(?s)\{%-?\s*[\w<].*?%\}`, gap),
	rule("jekyll eleventy hexo plain other", `(?s)\{\{-?\s*[\w"'].*?\}\}`, gap),
	rule("zola", `(?s)\{\{\s*(?:\w+\(|<).*?\}\}`, gap),

	rule(jsx, `(?m)^(?:import .*['"];?|(?:import|export) (?:.+\n)*?.*[;}'"\d)])$`, gap),
	rule(jsx, `</?[A-Z][\w.]*(?:\s(?:[^<>{}"]|"[^"]*"|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*)?/?>|</?>`, gap),
	rule(jsx, `(?s)\{ ?/\*.*?\*/ ?\}`, gap),
	rule(jsx, `=\{(?:[^{}]|\{[^{}]*\})*\}`, `="`+gap+`"`),
	rule("mdx", `(^|[^\\])\{(?:[^{}]|\{[^{}]*\})*\}`, "${1}"+gap),

	rule("gatsby", "`(?:youtube|vimeo|video|oembed|gist|embed):[^`]+`", gap),
	codeRule("gatsby", "`[a-z]+›", "`"),
	rule("jekyll", `(?m)^((?:>.*\n)+)\{:[^{}]*\.[\w-]*(?:tip|info|note|warning|danger)\b[^{}]*\}`, "> "+gap+"\n>\n$1"),
	rule("jekyll", `(?m)\\\\ *\n(.)`, "\\\n$1"),
	rule("jekyll mkdocs quarto", `\*\*([^\s*](?:[^*\n]*[^\s*\\])?)\*\*`, "<b>$1</b>"),
	rule("hugo jekyll mkdocs quarto", `(?m)^:(?: {1,3}|\t)`, "\n"+gap),
	rule("mkdocs", `\+\+[\w"][\w"+-]*\+\+|:(?:material|fontawesome|octicons|simple)-[\w-]+:`, gap),
	codeRule("mkdocs", "`#![\\w+-]+ +", "`"),
	rule("mkdocs quarto", `\^\^?([^\s^\[\]]+)\^\^?|\b~([^\s~/]+)~`, gap+"$1$2"+gap),
	rule("quarto", `(?m)^\+[-=:+]+\+ *\n(?:[|+].*\n)+`, gap+"\n"),
	rule("quarto", `(?m)^\| ([^|\n]*)$`, "$1"),
	rule("quarto", `(?m)^(:::.*callout.*)\n+#+ (.*)`, "$1\n$2"),
	rule("mkdocs", `(?m)^ *-+8<-+ *\n(?:.+\n)*? *-+8<-+ *$`, gap),
	rule("quarto", `(?m)^(!\[.*\]\(.*\))(?:\{.*\})? *$`, "$1"+gap),
	rule("quarto", `\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\{[^{}]*\}`, "$1"),
	rule("quarto", `\[[^\[\]]*\B@\w[^\[\]]*\]([^(\[]|$)|\B@(?:fig|tbl|sec|eq|lst)-[\w-]+|\{(?:-|[\w-]+=[^{}]*)\}`, gap+"$1"),

	rule("", lead+`(?:[-*+]|1\.) .*\n[ \t]*\{:\s*toc\s*\}`, "${1}"+gap),
	rule("", `(?im)^(?:#+ *(?:table of contents?|contents|toc)|\[\[?_?toc_?\]\]?) *$`, "\n"+gap+"\n"),
	rule("", lead+`(?::::|!!! |\?\?\?\+? |=== "|/// ?|-+8<-+|::[a-z]+[\[{]).*`, "${1}"+gap+"\n${1}"),
	rule("", `(?m)^([ \t>]*)\[![A-Za-z-]+\][+-]?`, "${1}"+gap),
	rule("", `(?m)^\*\[[^\]\n]+\]:.*`, gap),
	rule("", `(?m)^\{:.*file=.*\}$`, gap),
	rule("", `(?m)^[ \t>]*\{:[^{}]*\}[ \t]*\n`, ""),
	rule("", `\{:[^{}]*\}|\{ ?[#.][A-Za-z][^{}\n]*\}|\{ ?(?:width|height|target|align|loading|style)=[^{}\n]*\}`, gap),
	rule("", `(?m)^([ \t>]*(?:[-*+]|\d+[.)]) +)\[[ xX]\] `, "${1}"+gap+" "),
	rule("", `!\[\[[^\[\]\n]+\]\]`, gap),
	rule("obsidian", `\[\[(?:[^\[\]|\n]*\|([^\[\]\n]+)\]\]|[^\[\]\n]+\]\]\w*)`, gap+"$1"),
	rule("obsidian mkdocs", `==(\S(?:[^=\n]*\S)?)==`, "$1"),
	rule("obsidian", `(?m) \^[\w-]+$`, gap),
	rule("", `\[-?@[A-Za-z][\w:-]*\d[^\[\]]*\]([^(\[:]|$)`, gap+"$1"),
	rule("hashnode plain", `%\[https?://\S+\]| align="\w+"`, ""),
	// A space makes no address in CommonMark, but does in most other readers.
	rule("", `(\]\()[^()\s"<]+(?: [^()\s"']+)+\.\w+(\)| ")`, "${1}"+gap+"$2"),
}

// inert keeps a later pattern from matching text that the author has escaped.
const inert = "\u2060"

func (c construct) isIn(generator string) bool {
	return c.in == "" || slices.Contains(strings.Fields(c.in), generator)
}

// leftOver is syntax that a reader should never meet, of Markdown and of generators.
var leftOver = regexp.MustCompile(`(?m)\{\{[<%]|\{% ?\w|\{\{ ?(?:site|page)\.|\{:[ .#:\w]|\{ ?[#.][A-Za-z][\w-]*[ }]|^ *(?::::|!!! |\?\?\?\+? |=== "|-+8<-+)|` +
	`\[![A-Za-z]+\]|\[\[[^\[\]\n]+\]\]|\^\[\w+ |\[@[A-Za-z]+\d|\[\^[\w-]+\]|^ *\[[ xX]\] |^ *import .* from ['"]|^ *export (?:const|default) |` +
	"\\]\\((?:https?:|[/#.])|\\*\\*\\w|\\w\\*\\*|```|^ *#{2,6} |\\| *:?---|" +
	`</[a-z]+>|<(?:a href|img|div|span|br)\b|&(?:#\d+|amp|lt|gt|quot|nbsp);|\$\$.+\$\$|^\$\$|\\(?:frac|begin|sum|mathbb|text)\b`)
