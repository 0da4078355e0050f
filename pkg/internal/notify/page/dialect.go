package page

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

var (
	liquidTag = regexp.MustCompile(`\{%-?\s*(\w+)([^%]*(?:%[^%}][^%]*)*?)-?%\}`)
	// Nothing between these tags and their ends is Liquid.
	verbatimEnds = map[string]*regexp.Regexp{
		"raw":   regexp.MustCompile(`\{%-?\s*endraw\s*-?%\}`),
		"katex": regexp.MustCompile(`\{%-?\s*endkatex\s*-?%\}`),
	}
)

// devToMarks returns the edits that turn dev.to's Liquid tags into HTML.
func devToMarks(doc *markdown.Doc) []markdown.Edit {
	var edits []markdown.Edit
	replace := func(start, end int, with string, fit markdown.Fit) {
		edits = append(edits, markdown.Edit{Span: markdown.Span{Start: start, End: end}, Text: with, Fit: fit})
	}
	for at := 0; ; {
		m := liquidTag.FindStringSubmatchIndex(doc.Source[at:])
		if m == nil {
			return edits
		}
		start, end := at+m[0], at+m[1]
		name, argument := doc.Source[at+m[2]:at+m[3]], strings.Trim(doc.Source[at+m[4]:at+m[5]], "- \t\n")
		if at = end; doc.Code.Has(start) {
			continue
		}
		closer := verbatimEnds[name]
		if closer == nil {
			with, fit := liquidHTML(name, argument)
			replace(start, end, with, fit)
			continue
		}
		closing := closer.FindStringIndex(doc.Source[end:])
		if closing == nil {
			return edits
		}
		at = end + closing[1]
		if innerEnd := end + closing[0]; name == "raw" {
			replace(start, end, "", markdown.Exact)
			replace(innerEnd, at, "", markdown.Exact)
		} else {
			tex := strings.ReplaceAll(doc.Source[end:innerEnd], "\n"+doc.Prefix(start), "\n")
			replace(start, at, formula(strings.Trim(tex, "` \n"), argument != "inline"), markdown.Exact)
		}
	}
}

func liquidHTML(name, argument string) (string, markdown.Fit) {
	switch name {
	case "details", "spoiler", "collapsible":
		return "<details><summary>" + literal(argument) + "</summary>", markdown.Block
	case "enddetails", "endspoiler", "endcollapsible":
		return "</details>", markdown.Block
	case "card", "runkit":
		return "<blockquote>", markdown.Block
	case "endcard", "endrunkit":
		return "</blockquote>", markdown.Block
	case "cta":
		return `<a class="embed" href="` + literal(argument) + `">`, markdown.Exact
	case "endcta":
		return "</a>", markdown.Exact
	}
	if !article.IsWebURL(argument) {
		argument = name + " " + argument
	}
	return embed(argument), markdown.Exact
}

// hashnodeMark matches an embed or widget, an image's alignment, a mention, or
// a formula in a line.
var hashnodeMark = regexp.MustCompile(`%%?\[([^\]\s]+)\]|( align="\w+")\)|@\[([^\[\]\n]+)\]\(@[\w-]+\)|\\\\\((.+?)\\\\\)`)

// hashnodeMarks returns the edits that turn Hashnode's own syntax into HTML.
func hashnodeMarks(doc *markdown.Doc) []markdown.Edit {
	var edits []markdown.Edit
	for _, f := range doc.Formulas {
		if strings.HasPrefix(doc.Source[f.Start:], "$$") {
			edits = append(edits, markdown.Edit{Span: f.Span, Text: formula(f.TeX, true)})
		}
	}
	for _, m := range hashnodeMark.FindAllStringSubmatchIndex(doc.Source, -1) {
		edit := markdown.Edit{Span: markdown.Span{Start: m[0], End: m[1]}}
		group := func(i int) string { return doc.Source[max(m[2*i], 0):max(m[2*i+1], 0)] }
		switch target, alignment, name := group(1), group(2), group(3); {
		case doc.Code.Has(edit.Start), target != "" && !doc.Alone(edit.Span):
			continue
		case target != "":
			edit.Text = embed(target)
		case alignment != "":
			edit.Text = ")"
		case name != "":
			edit.Text = "<b>@" + literal(name) + "</b>"
		default:
			edit.Text = formula(group(4), false)
		}
		edits = append(edits, edit)
	}
	return edits
}

// embed stands for a player or a card, which only the platform can draw.
func embed(target string) string {
	if article.IsWebURL(target) {
		return `<a class="embed" href="` + literal(target) + `">` + literal(target) + "</a>"
	}
	return `<span class="embed">` + literal(target) + "</span>"
}

func formula(tex string, display bool) string {
	if display {
		return `<code class="formula">` + literal(tex) + "</code>"
	}
	return `<code class="math">` + literal(tex) + "</code>"
}

// literal writes text so that neither Markdown nor HTML finds a meaning in it.
func literal(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII || r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "&#%d;", r)
		}
	}
	return out.String()
}
