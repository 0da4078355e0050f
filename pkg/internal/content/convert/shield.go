package convert

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

const rawOpen, rawClose = "{% raw %}", "{% endraw %}"

// shield keeps dev.to from finding a meaning in text that has none.
func (c *converter) shield() {
	c.shieldElements()
	c.shieldBraces()
	c.shieldCodeMarks()
	for _, m := range c.matches("data:", dataAddress) {
		c.replace(m.span, strings.Replace(c.text(m.span), "d", "&#100;", 1))
	}
	if c.Dialect.Native == DevTo {
		return
	}
	c.shieldMentions()
	for _, p := range c.doc.Paragraphs {
		for _, line := range p.Lines { // dev.to needs no space to see a heading in "#12".
			if text := strings.TrimLeft(c.text(line), " \t"); strings.HasPrefix(text, "#") && !c.isLiteral(line.Start) {
				c.insert(line.End-len(text), `\`)
			}
		}
	}
}

// dataAddress gets a whole article refused, even in prose.
var dataAddress = regexp.MustCompile(`data:text/html`)

var rawEnd = regexp.MustCompile(`\{%(\s*endraw)`)

// shieldElements protects HTML's pre and code, as dev.to does only Markdown's.
func (c *converter) shieldElements() {
	for _, s := range c.doc.Preformatted {
		text := c.text(s)
		if !hasLiquid(text) && !strings.Contains(text, "`") && !strings.Contains(text, "~~~") {
			continue
		}
		text = strings.NewReplacer("`", "&#96;", "~~~", "&#126;~&#126;").Replace(text)
		if hasLiquid(text) {
			gap := ""
			if strings.HasPrefix(text, "<pre") && c.doc.Alone(s) {
				prefix := c.doc.Prefix(s.Start)
				gap = "\n" + strings.TrimRight(prefix, " ") + "\n" + prefix
			}
			text = rawOpen + gap + rawEnd.ReplaceAllString(text, "{%"+rawClose+rawOpen+"$1") + gap + rawClose
		}
		c.replace(s, text)
	}
}

// shieldBraces wraps what looks like Liquid in raw tags.
func (c *converter) shieldBraces() {
	source, find := c.doc.Source, tags.NewFinder(c.doc.Source)
	for at := find.Next("{", 0); at >= 0; {
		s := span{Start: at, End: at + 1}
		if closer, ok := map[string]string{"{{": "}}", "{%": "%}"}[source[at:min(at+2, len(source))]]; ok && !c.isLiteral(at) {
			s.End++
			if end := find.Next(closer, s.End); end >= 0 && end-at < 200 && isPlain(source[s.End:end]) {
				s.End = end + len(closer)
			}
			switch word := c.wordBefore(at); {
			case strings.Contains(word, "<http"):
				c.replace(s, EscapeURL(strings.ReplaceAll(c.text(s), "%", "%25")))
			case isBareAddress(word) && c.doc.Prose.Has(at): // The link would take in half of the raw tag.
				c.insert(s.Start, "<span>"+rawOpen)
				c.insert(s.End, rawClose+"</span>")
			default:
				c.insert(s.Start, rawOpen)
				c.insert(s.End, rawClose)
			}
		}
		at = find.Next("{", s.End)
	}
}

// wordBefore returns the text between the last space or tag and offset.
func (c *converter) wordBefore(offset int) string {
	before := c.doc.Source[max(0, offset-200):offset]
	return before[strings.LastIndexAny(before, " \t\n>")+1:]
}

func isBareAddress(word string) bool {
	return strings.Contains(word, "://") || strings.Contains(word, "www.")
}

// isPlain reports text that raw tags can enclose without meeting other markup.
func isPlain(text string) bool {
	return !strings.ContainsAny(text, "\n`{"+heldOpen) && !strings.Contains(text, "endraw")
}

// shieldCodeMarks writes as entities the backticks and tildes that dev.to would
// pair with those of the next piece of code.
func (c *converter) shieldCodeMarks() {
	for _, s := range c.doc.CodeSpans {
		text := c.text(s)
		if isBareAddress(c.wordBefore(s.Start)) && c.doc.Prose.Has(s.Start-1) { // The link would take in half of a raw tag.
			c.insert(s.Start, "<span></span>")
		}
		splitsCell := c.doc.Cells.Has(s.Start) && strings.Contains(text, "|")
		if !strings.Contains(text, "```") && !splitsCell || c.doc.Preformatted.Has(s.Start) {
			continue
		}
		if splitsCell {
			text = strings.ReplaceAll(text, `\|`, "|")
		}
		n := len(text) - len(strings.TrimLeft(text, "`"))
		code := strings.TrimSpace(text[n : len(text)-n])
		if text = codeSpan(code); strings.Contains(text, "```") || splitsCell {
			text = "<code>" + codeEscaper.Replace(preEscaper.Replace(code)) + "</code>"
			if hasLiquid(code) {
				text = rawOpen + rawEnd.ReplaceAllString(text, "{%"+rawClose+rawOpen+"$1") + rawClose
			}
		}
		c.replace(s, text)
	}
	source, labels := c.doc.Source, c.referenceLabels()
	for at := 0; at < len(source); at++ {
		next := strings.IndexAny(source[at:], "`~")
		if next < 0 {
			return
		}
		at += next
		s := span{Start: at, End: at + 1}
		if c.isLiteral(at) || labels.Has(at) || source[at] == '~' && (!strings.HasPrefix(source[at:], "~~~") || strings.HasPrefix(source[max(0, at-len("<!-- ")):], stretch)) {
			continue
		}
		if slashes := at - len(strings.TrimRight(source[:at], `\`)); slashes%2 == 1 {
			s.Start--
		}
		c.replace(s, preEscaper.Replace(source[at:at+1]))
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
func (c *converter) shieldMentions() {
	var anchors markdown.Spans
	for _, m := range c.longMatches("<a", anchor) {
		anchors = append(anchors, m.span)
	}
	for _, m := range c.matches("@", mention) {
		word := c.wordBefore(m.Start)
		inAddress := isBareAddress(word) || letters(word[max(0, len(word)-1):]) != ""
		if c.doc.Prose.Has(m.Start) && !anchors.Has(m.Start) && !inAddress {
			c.replace(span{Start: m.Start, End: m.Start + 1}, "<span>@</span>")
		}
	}
}
