package devto

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/util"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

const rawOpen, rawClose = "{% raw %}", "{% endraw %}"

// shield keeps dev.to from finding a meaning in text that has none.
func shield(e *rewrite.Editor) {
	shieldElements(e)
	shieldBraces(e)
	shieldCodeMarks(e)
	for _, s := range e.Find("data:text/html") { // It gets a whole article refused, even in prose.
		e.Replace(s, "&#100;ata:text/html")
	}
	if e.Native {
		return
	}
	shieldMentions(e)
	for _, p := range e.Paragraphs {
		for _, line := range p.Lines { // dev.to needs no space to see a heading in "#12".
			if text := strings.TrimLeft(e.Slice(line), " \t"); strings.HasPrefix(text, "#") && !e.IsLiteral(line.Start) {
				e.Insert(line.End-len(text), `\`)
			}
		}
	}
}

var rawEnd = regexp.MustCompile(`\{%(\s*endraw)`)

// raw encloses text in raw tags, which an endraw inside it does not end.
func raw(text string) string {
	return rawOpen + rawEnd.ReplaceAllString(text, "{%"+rawClose+rawOpen+"$1") + rawClose
}

// shieldElements protects HTML's pre and code, as dev.to does only Markdown's.
func shieldElements(e *rewrite.Editor) {
	for _, s := range e.Preformatted {
		text := strings.NewReplacer("`", "&#96;", "~~~", "&#126;~&#126;").Replace(e.Slice(s))
		if tags.HasLiquid(text) {
			gap := ""
			if strings.HasPrefix(text, "<pre") && e.Alone(s) {
				prefix := e.Prefix(s.Start)
				gap = "\n" + strings.TrimRight(prefix, " ") + "\n" + prefix
			}
			text = raw(gap + text + gap)
		}
		if text != e.Slice(s) {
			e.Replace(s, text)
		}
	}
}

// shieldBraces wraps what looks like Liquid in raw tags.
func shieldBraces(e *rewrite.Editor) {
	source, find := e.Source, tags.NewFinder(e.Source)
	for at := find.Next("{", 0); at >= 0; {
		s := span{Start: at, End: at + 1}
		if closer, ok := map[string]string{"{{": "}}", "{%": "%}"}[source[at:min(at+2, len(source))]]; ok && !e.IsLiteral(at) {
			s.End++
			if end := find.Next(closer, s.End); end >= 0 && end-at < 200 && isEnclosable(source[s.End:end]) {
				s.End = end + len(closer)
			}
			switch word := wordBefore(e, at); {
			case strings.Contains(word, "<http"):
				e.Replace(s, plain.EscapeURL(strings.ReplaceAll(e.Slice(s), "%", "%25")))
			case isBareAddress(word) && e.Prose.Has(at): // The link would take in half of the raw tag.
				e.Insert(s.Start, "<span>"+rawOpen)
				e.Insert(s.End, rawClose+"</span>")
			default:
				e.Insert(s.Start, rawOpen)
				e.Insert(s.End, rawClose)
			}
		}
		at = find.Next("{", s.End)
	}
}

// wordBefore returns the text between the last space or tag and offset.
func wordBefore(e *rewrite.Editor, offset int) string {
	before := e.Source[max(0, offset-200):offset]
	return before[strings.LastIndexAny(before, " \t\n>")+1:]
}

func isBareAddress(word string) bool {
	return strings.Contains(word, "://") || strings.Contains(word, "www.")
}

// isEnclosable reports text that raw tags can enclose without meeting other markup.
func isEnclosable(text string) bool {
	return !strings.ContainsAny(text, "\n`{"+plain.ObjectOpen) && !strings.Contains(text, "endraw")
}

// shieldCodeMarks writes as entities the backticks and tildes that dev.to would
// pair with those of the next piece of code.
func shieldCodeMarks(e *rewrite.Editor) {
	for _, s := range e.CodeSpans {
		text := e.Slice(s)
		if isBareAddress(wordBefore(e, s.Start)) && e.Prose.Has(s.Start-1) { // The link would take in half of a raw tag.
			e.Insert(s.Start, "<span></span>")
		}
		splitsCell := e.Cells.Has(s.Start) && strings.Contains(text, "|")
		if !strings.Contains(text, "```") && !splitsCell || e.Preformatted.Has(s.Start) {
			continue
		}
		if splitsCell {
			text = strings.ReplaceAll(text, `\|`, "|")
		}
		n := len(text) - len(strings.TrimLeft(text, "`"))
		code := strings.TrimSpace(text[n : len(text)-n])
		if text = plain.CodeSpan(code); strings.Contains(text, "```") || splitsCell {
			text = "<code>" + codeEscaper.Replace(preEscaper.Replace(code)) + "</code>"
			if tags.HasLiquid(code) {
				text = raw(text)
			}
		}
		e.Replace(s, text)
	}
	source, labels := e.Source, referenceLabels(e)
	for at, r := range source {
		isMark := r == '`' || strings.HasPrefix(source[at:], "~~~") && !strings.HasPrefix(source[max(0, at-len("<!-- ")):], stretch)
		if !isMark || e.IsLiteral(at) || labels.Has(at) {
			continue
		}
		s := span{Start: at, End: at + 1}
		if slashes := at - len(strings.TrimRight(source[:at], `\`)); slashes%2 == 1 {
			s.Start--
		}
		e.Replace(s, preEscaper.Replace(source[at:at+1]))
	}
}

// codeEscaper keeps Markdown out of an inline code element.
var codeEscaper = strings.NewReplacer("*", "&#42;", "_", "&#95;", "[", "&#91;", `\`, "&#92;", "|", "&#124;")

var (
	mention = regexp.MustCompile(`@[\w-]`)
	anchor  = regexp.MustCompile(`(?s)<a\s.*?</a>`)
)

// shieldMentions keeps dev.to from linking, and notifying, its own user of the
// same name. It looks for "@name" within one text node.
func shieldMentions(e *rewrite.Editor) {
	anchors := markdown.SpansOf(e.LongMatches("<a", anchor))
	for _, m := range e.Matches("@", mention) {
		word := wordBefore(e, m.Start)
		inAddress := isBareAddress(word) || word != "" && util.IsAlphaNumeric(word[len(word)-1])
		if e.Prose.Has(m.Start) && !anchors.Has(m.Start) && !inAddress {
			e.Replace(span{Start: m.Start, End: m.Start + 1}, "<span>@</span>")
		}
	}
}

// codeBlock writes the code block with index i, parted from the one above it.
func codeBlock(e *rewrite.Editor, i int) (block string, changed bool) {
	b := e.CodeBlocks[i]
	language, title := markdown.ReadInfo(strings.TrimSpace(e.Slice(b.Info)))
	block, changed = wholeBlock(e, b, language)
	if i > 0 && title == "" && adjoinsInList(e, e.CodeBlocks[i-1], b) {
		return plain.EmptyComment + "\n\n" + block, true
	}
	return block, changed
}

// adjoinsInList reports code that directly follows other code in a list, where
// dev.to's raw tags would stand alone at the margin and end the list.
func adjoinsInList(e *rewrite.Editor, above, b markdown.CodeBlock) bool {
	return strings.HasSuffix(e.Prefix(b.Start), "  ") && above.End <= b.Start && strings.TrimSpace(e.Source[above.End:b.Start]) == ""
}

var closingFence = regexp.MustCompile("(?m)^ {0,3}(?:```+|~~~+) *$")

// wholeBlock writes a code block in a form that dev.to leaves whole, and
// reports whether that differs from how it is written.
//
// Two things read it there. A regular expression puts Liquid's raw tags around
// each stretch from "```" to "```", or else from "~~~" to "~~~", and gives the
// tags lines of their own only if the stretch holds "```". Then Redcarpet ends
// the block at any bare fence, whatever its kind or length.
func wholeBlock(e *rewrite.Editor, b markdown.CodeBlock, language string) (block string, changed bool) {
	backticks, tildes := strings.Contains(b.Code, "```"), strings.Contains(b.Code, "~~~")
	switch unfenced := closingFence.MatchString(b.Code) || hidesDefinitions(e, b); {
	case b.Fence == "" && e.Prefix(b.Start) == "" && !tags.HasLiquid(b.Code) && !tildes && !strings.Contains(b.Code, "`"):
		return "", false
	case strings.Contains(e.Prefix(b.Start), ">  "): // The raw tag would end a list inside a quote.
		block, changed = preElement(b.Code), true
	case !unfenced && !backticks:
		block, changed = plain.Fenced(language, b.Code), !b.Tidy || b.Fence != "```" || flavor.FollowsTag(e.Doc, b)
	case !unfenced && !tildes:
		block, changed = "~~~"+language+"\n"+b.Code+"~~~", true
	case !tildes && !tags.HasLiquid(b.Code) && strings.TrimSpace(b.Code) != "" && b.Code[0] != '\n' && !strings.HasSuffix(b.Code, "\n\n"):
		// Indented code has no fence to close. The comments make one stretch of it.
		block, changed = stretch+"\n\n"+plain.Indent(strings.TrimSuffix(b.Code, "\n"), 4)+"\n\n"+stretch, true
	default:
		block, changed = preElement(b.Code), true
	}
	// The raw tag would part a fence from a list marker on its line.
	if lead, _ := markdown.Lead(e.Source, b.Start); strings.Trim(lead, " \t>") != "" {
		return "&nbsp;\n\n" + block, true
	}
	return block, changed
}

// stretch has two words after its tildes, or Redcarpet would count it as a fence.
const stretch = "<!-- ~~~ code block -->"

// hidesDefinitions reports a block whose fence would cost later links and
// footnotes their definitions. In a quote, the raw tag moves the opening fence to
// the margin, and Redcarpet looks for no definition until it sees another there.
func hidesDefinitions(e *rewrite.Editor, b markdown.CodeBlock) bool {
	links, notes := e.Definitions, e.Footnotes
	return strings.HasSuffix(e.Prefix(b.Start), "> ") &&
		(len(links) > 0 && links[len(links)-1].Start > b.Start || len(notes) > 0 && notes[len(notes)-1].Start > b.Start)
}

var preEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "&#96;", "~", "&#126;")

// preElement returns code on one line, which no container's marks can get into,
// with nothing that Markdown would read.
func preElement(code string) string {
	return "<pre><code>" + strings.ReplaceAll(codeEscaper.Replace(preEscaper.Replace(code)), "\n", "&#10;") + "</code></pre>"
}
