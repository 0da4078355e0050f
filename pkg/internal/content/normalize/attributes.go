package normalize

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

const attribute = `[.#][\pL_][\pL\d_:.-]*|[a-z][\w:-]* ?= ?(?:"[^"\n]*(?:\n[^"\n]+)*"|'[^'\n]*'|[\w%.#/-]+)|data-[\w-]+`

// attributes are kramdown's {: .class} and {::options /}, and the {.class} of the
// others. They may go on over a line's end.
var attributes = regexp.MustCompile(`\{(?::[:/ .#a-z][^{}\n]*(?:\n[^{}\n]+)*|:|(?:[ ,]*\n? *(?:` + attribute + `))+ *)\}`)

// classes returns the classes in an attribute list.
func classes(list string) []string {
	var names []string
	for _, arg := range tags.ParseArgs(strings.Trim(list, "{:}")) {
		if arg.Name == "class" {
			names = append(names, strings.Fields(arg.Value)...)
		} else if arg.Name == "" && strings.HasPrefix(arg.Value, ".") {
			names = append(names, strings.Split(arg.Value[1:], ".")...)
		}
	}
	return names
}

// attributeLists removes the attributes that style a site's page. Those of
// headings stay until the addresses pass has read their ids.
func (n *normalizer) attributeLists() {
	d, openers := n.Dialect, map[int]int{}
	if strings.Contains(n.Source, "]{") {
		for opener, closer := range n.bracketPairs() {
			openers[closer] = opener
		}
	}
	for _, m := range n.LongMatches("{", attributes) {
		opener, isSpan := openers[m.Start-1]
		text := n.Slice(m.Span)
		n.titleFence(m.Span)
		n.labelQuote(m.Span)
		follows := m.Start > 0 && strings.IndexByte(")]*_`}", n.Source[m.Start-1]) >= 0
		anywhere := text[1] == ':' && (d.Templates.Liquid || d.Kramdown) || (d.MkDocs || d.Pandoc) && strings.ContainsAny(strings.TrimSpace(text[1:])[:1], ".#:")
		switch {
		case strings.Contains(text, "#") && m.Start > 0 && n.Source[m.Start-1] == '\n' && n.endsHeading(span{End: m.Start - 1}):
			n.Replace(span{Start: m.Start - 1, End: m.Start}, " ")
		case isSpan && text[1] != ':' && n.isText(m.Start-1):
			n.bracketedSpan(opener, m.Span)
		case (follows || anywhere || n.Alone(m.Span)) && !n.endsHeading(m.Span):
			n.Remove(m.Span)
		}
	}
}

// spanElements are the classes of a span that mean something without a style sheet.
var spanElements = map[string]string{"underline": "u", "mark": "mark", "kbd": "kbd"}

// bracketedSpan converts "[text]{.class}", which opens at start and ends with list.
func (n *normalizer) bracketedSpan(start int, list span) {
	var before, after string
	for _, class := range classes(n.Slice(list)) {
		if element := spanElements[class]; element != "" {
			before, after = "<"+element+">", "</"+element+">"
		}
	}
	n.Replace(span{Start: start, End: start + 1}, before)
	n.Replace(span{Start: list.Start - 1, End: list.End}, after)
}

// titleFence moves a file's name from the attributes under a code block, where
// Chirpy has it, to the fence.
func (n *normalizer) titleFence(list span) {
	i, isBelow := slices.BinarySearchFunc(n.CodeBlocks, n.LineStart(list.Start)-1, func(b markdown.CodeBlock, end int) int { return b.End - end })
	if !isBelow || n.CodeBlocks[i].Fence == "" || !n.Alone(list) {
		return
	}
	if title := markdown.TitleAttribute(n.Slice(list)); title != "" {
		n.Insert(n.CodeBlocks[i].Info.End, " "+title)
	}
}

// labelQuote gives a label to the quote above {: .prompt-tip }, which themes draw
// as an admonition.
func (n *normalizer) labelQuote(list span) {
	names := classes(n.Slice(list))
	i := slices.IndexFunc(names, func(class string) bool { return admonitionKinds[lastWord(class)] })
	if i < 0 || !n.Alone(list) {
		return
	}
	top := n.LineStart(list.Start)
	for top > 0 && strings.Contains(n.Prefix(top-1), ">") && strings.TrimSpace(n.Source[n.LineStart(top-1):top]) != "" &&
		!strings.HasPrefix(strings.TrimSpace(n.Source[n.LineStart(top-1):top]), "{") {
		top = n.LineStart(top - 1)
	}
	if q := sort.SearchInts(n.Quotes, top); q < len(n.Quotes) && n.Quotes[q] < n.LineStart(list.Start) {
		if lead, _, isQuote := strings.Cut(n.Source[top:n.LineEnd(top)], ">"); isQuote {
			below := "\n" + markdown.Continuation(lead)
			n.Insert(top+len(lead), "> "+plain.Bold(capitalise(lastWord(names[i])))+below+">"+below)
		}
	}
}

func lastWord(class string) string { return class[strings.LastIndexByte(class, '-')+1:] }
