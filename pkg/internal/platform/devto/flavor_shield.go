package devto

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/rewrite"
	"github.com/org/omni-publish/pkg/internal/content/tags"
	"github.com/yuin/goldmark/util"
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
		text := e.Slice(s)
		if !tags.HasLiquid(text) && !strings.Contains(text, "`") && !strings.Contains(text, "~~~") {
			continue
		}
		text = strings.NewReplacer("`", "&#96;", "~~~", "&#126;~&#126;").Replace(text)
		if tags.HasLiquid(text) {
			gap := ""
			if strings.HasPrefix(text, "<pre") && e.Alone(s) {
				prefix := e.Prefix(s.Start)
				gap = "\n" + strings.TrimRight(prefix, " ") + "\n" + prefix
			}
			text = raw(gap + text + gap)
		}
		e.Replace(s, text)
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
	for at := 0; at < len(source); at++ {
		next := strings.IndexAny(source[at:], "`~")
		if next < 0 {
			return
		}
		at += next
		s := span{Start: at, End: at + 1}
		if e.IsLiteral(at) || labels.Has(at) || source[at] == '~' && (!strings.HasPrefix(source[at:], "~~~") || strings.HasPrefix(source[max(0, at-len("<!-- ")):], stretch)) {
			continue
		}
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
