package devto

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/util"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
)

type span = markdown.Span

// forem is the Markdown that dev.to reads: Redcarpet's, and then Liquid.
var forem = flavor.Flavor{
	Name:    "dev.to",
	Embed:   func(url string) string { return "{% embed " + url + " %}" },
	Formula: katexTag,
	Details: detailsTags,
	IsBlock: func(line string) bool {
		return strings.HasPrefix(line, "{%") && !strings.Contains(line, "katex inline")
	},
	HeadingID: headingID,
	IDsRepeat: true,

	NewlineBreaks: true,
	PlaysVideo:    true,
	OpaqueHTML:    true,
	NoWrappers:    true,
	StandIns:      map[string]string{"i": "em", "s": "del", "strike": "del", "ins": "u", "tt": "code", "samp": "code"},

	BeforeCode: []func(*rewrite.Editor){
		unlessNative(blankLines), unlessNative(continuedLists), unlessNative(references), unlessNative(plainBraces), unlessNative(inlineMarks),
	},
	CodeBlock: codeBlock,
	AfterCode: []func(*rewrite.Editor){shield, unlessNative(mixedLists), unlessNative(lists)},
	Finish:    withoutFrontMatter,
}

// unlessNative leaves alone an article that was written for dev.to.
func unlessNative(pass func(*rewrite.Editor)) func(*rewrite.Editor) {
	return func(e *rewrite.Editor) {
		if !e.Native {
			pass(e)
		}
	}
}

// readAsMarkdown is TeX that dev.to's Markdown, which runs first, would change.
var readAsMarkdown = regexp.MustCompile(`\\[[:punct:]]|(?:^|[^[:alnum:]])_|\*|~~|<[A-Za-z/!]|\]\(|\[\^|\{[{%]|&\w+;|(?m:^\s*(?:[-+=>#]|\d+\.\s|$))`)

func katexTag(f plain.Formula) string {
	if readAsMarkdown.MatchString(f.TeX) { // The tag takes the text of whatever is inside it.
		f.TeX = plain.CodeSpan(f.OneLine())
	}
	if f.Display {
		return "{% katex %}\n" + f.TeX + "\n{% endkatex %}"
	}
	return "{% katex inline %}" + f.OneLine() + "{% endkatex %}"
}

// unsafeInTag would end a Liquid tag, or become markup inside it.
var unsafeInTag = strings.NewReplacer("`", "", "*", "", "{", "(", "}", ")", "<", "‹", ">", "›", "~", "")

func detailsTags(label string) (opening, closing string) {
	return "{% details " + unsafeInTag.Replace(label) + " %}", "{% enddetails %}"
}

// headingID drops all punctuation, hyphens too. dev.to works on the heading's
// HTML, so "&" leaves "amp" behind.
func headingID(text string) string {
	return strings.Join(strings.Fields(plain.Lower(plain.EntityNames(text), " ")), "-")
}

// withoutFrontMatter keeps dev.to from reading the body's opening as front matter.
func withoutFrontMatter(body string) string {
	if !strings.HasPrefix(strings.TrimSpace(body), "---") {
		return body
	}
	if first, _, _ := strings.Cut(body, "\n"); strings.Trim(first, "- \t") == "" {
		return "***" + body[len(first):]
	}
	return `\` + strings.TrimSpace(body)
}

const escapedBrace = `\\?\{|&#0*123;|&#[xX]0*7[bB];|&lbrace;|&lcub;`

var (
	// escapedLiquid is Liquid again once dev.to has undone its escapes.
	escapedLiquid = regexp.MustCompile(`(?:` + escapedBrace + `)+(?:` + escapedBrace + `|\\?%|&#0*37;|&#[xX]0*25;|&percnt;)`)
	// unknownEscape would show its backslash on dev.to.
	unknownEscape = regexp.MustCompile(`\\["$%',/;?@|]`)
	notALink      = regexp.MustCompile(`\] +\(`)
)

// inlineMarks rewrites the marks within a line that dev.to reads in another way
// than CommonMark.
func inlineMarks(e *rewrite.Editor) {
	for _, m := range e.Matches(`\`, unknownEscape) {
		switch mark := e.Source[m.End-1 : m.End]; {
		case mark == "|" && e.Cells.Has(m.Start):
			e.Replace(m.Span, "&#124;")
		case mark != "|" && e.Prose.Has(m.End-1), mark == "$":
			e.Replace(m.Span, mark)
		}
	}
	for _, m := range e.Matches("] ", notALink) {
		if e.Prose.Has(m.Start) && e.Prose.Has(m.End-1) {
			e.Insert(m.End-1, `\`)
		}
	}
	emphases(e)
}

// plainBraces undoes the escapes in "\{\{", so that it is shielded like "{{".
func plainBraces(e *rewrite.Editor) {
	if !slices.ContainsFunc([]string{`\{`, `{\`, "&#", "&lbrace;", "&lcub;", "&percnt;"}, func(hint string) bool { return strings.Contains(e.Source, hint) }) {
		return
	}
	for _, at := range escapedLiquid.FindAllStringIndex(e.Source, -1) {
		s := span{Start: at[0], End: at[1]}
		text := html.UnescapeString(e.Slice(s))
		if !e.Preformatted.Has(s.Start) {
			text = strings.ReplaceAll(text, `\`, "")
		}
		if text != e.Slice(s) && !e.Literal.Has(s.Start) {
			e.Replace(s, text)
		}
	}
}

// emphases writes as HTML the emphasis that dev.to would show as asterisks: that
// within a word, and italics around bold.
func emphases(e *rewrite.Editor) {
	for _, em := range e.Emphases {
		inWord := em.Start > 0 && util.IsAlphaNumeric(e.Source[em.Start-1]) || em.End < len(e.Source) && util.IsAlphaNumeric(e.Source[em.End])
		if (inWord || em.Compound && em.Level == 1) && !e.Preformatted.Touch(em.Span) {
			name := [...]string{1: "em", 2: "strong"}[em.Level]
			e.Replace(span{Start: em.Start, End: em.Start + em.Level}, "<"+name+">")
			e.Replace(span{Start: em.End - em.Level, End: em.End}, "</"+name+">")
		}
	}
}

// safeLabel is a label that dev.to matches as CommonMark does, and that needs
// no shielding: words in ASCII, and whole code spans.
var safeLabel = regexp.MustCompile("^(?:[!-Z^_a-z] ?|`[^`|\n]+` ?)+$")

// references keeps reference links working on dev.to, which finds no definition
// inside a list or a quote, and reads past a space for the rest of a link.
func references(e *rewrite.Editor) {
	renamed, loose := map[string]string{}, map[string]bool{}
	for _, l := range e.Links {
		if label := e.Slice(l.Label); l.End-l.Label.End <= len("][]") && label != plain.OneLine(label) {
			loose[l.Reference] = true
		}
	}
	for i, d := range e.Definitions {
		nested := e.Prefix(d.Start) != ""
		if !nested && !loose[d.Reference] && safeLabel.MatchString(e.Slice(d.Label)) {
			continue
		}
		label := "link--" + strconv.Itoa(i+1)
		if renamed[d.Reference] = label; nested {
			title := strings.TrimLeft(e.Source[min(d.Destination.End, d.End):d.End], " \t\n>")
			e.Insert(0, strings.TrimSpace("["+label+"]: "+e.Slice(d.Destination.Span)+" "+title)+"\n\n")
			e.Remove(d.Span)
		} else {
			e.Replace(d.Label, label)
		}
	}
	for _, l := range e.Links {
		tail := span{Start: l.Label.End, End: l.End}
		next := strings.TrimLeft(e.Source[l.End:], " \t")
		if label, ok := renamed[l.Reference]; ok {
			e.Replace(tail, "]["+label+"]")
		} else if e.Slice(tail) == "]" && (strings.HasPrefix(next, "[") || strings.HasPrefix(next, "(")) {
			e.Insert(l.End, "[]")
		}
	}
}

// referenceLabels covers the labels that no reader sees, in links and definitions.
func referenceLabels(e *rewrite.Editor) markdown.Spans {
	var labels []span
	for _, d := range e.Definitions {
		labels = append(labels, d.Label)
	}
	for _, l := range e.Links {
		if l.Reference != "" {
			labels = append(labels, span{Start: l.Label.End, End: l.End})
		}
	}
	return markdown.Merge(labels)
}

// lists indents items by four spaces a level. With fewer, dev.to ends a list at
// an item's second block, and merges the third level into the second.
func lists(e *rewrite.Editor) {
	indented := markdown.SpansOf(slices.DeleteFunc(slices.Clone(e.CodeBlocks), func(b markdown.CodeBlock) bool { return b.Fence != "" }))
	for _, list := range e.Lists {
		deep := list.Depth > 2 || slices.ContainsFunc(list.Items, func(item markdown.Item) bool {
			return item.HasBlocks || len(item.Indents) > 0 && e.LineAbove(item.Indents[0].Start) == ""
		})
		for _, item := range list.Items {
			if marker := e.Slice(item.Marker); strings.HasSuffix(marker, ")") { // dev.to knows only "1."
				e.Replace(item.Marker, strings.TrimSuffix(marker, ")")+".")
			}
			if deep {
				reindent(e, item, indented)
			}
		}
	}
}

// continuedLists keeps the numbers of a list that does not start at 1, such as
// the steps after a code block. dev.to would number it afresh, so its items
// become paragraphs.
func continuedLists(e *rewrite.Editor) {
	for _, list := range e.Lists {
		number, err := strconv.Atoi(strings.TrimRight(e.Slice(list.Items[0].Marker), ".)"))
		if err != nil || number == 1 ||
			slices.ContainsFunc(list.Items, func(item markdown.Item) bool { return item.Depth == 1 && !item.StartsWithText }) {
			continue
		}
		gap := strings.TrimRight(e.Prefix(list.Items[0].Marker.Start), " ") + "\n"
		for _, item := range list.Items {
			if (item.Depth == 1 || item.Depth == 2 && item.First) && e.LineAbove(item.Marker.Start) != "" {
				e.Insert(e.LineStart(item.Marker.Start), gap)
			}
			if item.Depth > 1 {
				continue
			}
			e.Replace(span{Start: item.Lead.Start, End: item.Marker.End}, strconv.Itoa(number)+`\.`)
			for _, indent := range item.Indents {
				e.Replace(indent, "")
			}
			number++
		}
	}
}

// mixedLists keeps a numbered list inside its bullet, and the reverse. dev.to
// ends a list at the other kind of marker if a blank line or a fence is above it.
func mixedLists(e *rewrite.Editor) {
	for _, list := range e.Lists {
		for _, item := range list.Items {
			above := e.LineAbove(item.Marker.Start)
			lead, _ := markdown.Lead(e.Source, item.Marker.Start)
			if !item.Mixed || strings.Trim(lead, " \t>") != "" || above != "" && !closingFence.MatchString(above) {
				continue
			}
			filler := plain.EmptyComment + "\n" + lead
			if item.First { // Indented any further, a comment is shown as text.
				e.Replace(item.Lead, filler)
			} else { // It belongs to the item above.
				e.Insert(item.Marker.Start, strings.Repeat(" ", item.Width-len(e.Slice(item.Lead)))+filler)
			}
		}
	}
}

// reindent leaves the gap after a marker alone where it can. Indented code is
// measured from it.
func reindent(e *rewrite.Editor, item markdown.Item, indented markdown.Spans) {
	holdsCode := len(item.Indents) > 0 && indented.Touch(span{Start: item.Marker.End, End: item.Indents[len(item.Indents)-1].End + len("    x")})
	lead, marker := e.Slice(item.Lead), e.Slice(item.Marker)
	if item.Width == 4 && lead == "" && !slices.ContainsFunc(item.Indents, func(s span) bool { return e.Slice(s) != "    " }) {
		return
	}
	width := max(4, len(marker)+1)
	rest := e.Source[item.Marker.End:]
	space := len(rest) - len(strings.TrimLeft(rest, " \t"))
	if lead != "" {
		e.Replace(item.Lead, "")
	}
	if gap := width - len(marker); space > 0 && (!item.StartsWithText || holdsCode || space > gap || rest[0] == '\t') {
		e.Replace(span{Start: item.Marker.End, End: item.Marker.End + space}, strings.Repeat(" ", gap))
	}
	for _, indent := range item.Indents {
		e.Replace(indent, strings.Repeat(" ", width))
	}
}

// blankLines adds those that dev.to needs: before a table, and between an item's
// text and a heading or a quote.
func blankLines(e *rewrite.Editor) {
	above := func(offset int) string { return e.Prefix(max(e.LineStart(offset)-1, 0)) }
	done := map[int]bool{}
	before := func(offset int) {
		if line := e.LineStart(offset); !done[line] && e.LineAbove(offset) != "" {
			done[line] = true
			e.Insert(line, e.BlankAbove(offset)+"\n")
		}
	}
	for _, start := range e.Tables {
		before(start)
	}
	for _, h := range e.Headings {
		if above(h.Start) != "" {
			before(h.Start)
		}
	}
	for _, start := range e.Quotes {
		if strings.HasSuffix(above(start), "  ") {
			before(start)
		}
	}
}
