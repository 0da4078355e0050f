package forem

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/util"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// nothing parts two characters for good. An escape or an entity would not, since
// the first pass undoes those before Liquid and the second pass read the text.
const nothing = "<span></span>"

// dropped is gone after the allow-list, and so is a paragraph that has nothing else.
const dropped = "<i></i>"

// refused is text over which Forem refuses a whole article.
const refused = `(?i:src=["'](?:data|&)|data:text/html)`

// text writes words so that a reader sees exactly them, and the objects among them.
func (w *writer) text(text string, at place) string {
	var out strings.Builder
	copied := 0
	for s, o := range w.Markers(text) {
		before := at
		before.last = false
		out.WriteString(w.words(text[copied:s.Start], before))
		if f, ok := o.(plain.Formula); ok {
			out.WriteString(w.formula(f, at))
		} else {
			out.WriteString(s.Of(text))
		}
		copied = s.End
	}
	out.WriteString(w.words(text[copied:], at))
	return out.String()
}

var (
	// whole is written as it stands: an address, which Redcarpet links, or a simple
	// piece of Liquid, which goes between raw tags.
	whole = regexp.MustCompile(`\b(?:https?://|ftp://|www\.)[[:alnum:]][\w.:/?#@!$&'()+,;=%-]*(?:~[\w.:/?#@!$&'()+,;=%-]+)*|` +
		`\{\{[\w .,"'=()-]*\}\}|\{%[\w .,"'=()-]*%\}`)
	isRefused = regexp.MustCompile(refused).MatchString
)

func (w *writer) words(text string, at place) string {
	if at.html || at.link || !strings.ContainsAny(text, "{/") && !strings.Contains(text, "www.") {
		return w.escape(text, at)
	}
	var out strings.Builder
	copied := 0
	for _, m := range whole.FindAllStringIndex(text, -1) {
		found, rest := text[m[0]:m[1]], text[m[1]:]
		switch {
		case isRefused(found), found[0] == '{' && (strings.Contains(found, "raw") || strings.HasPrefix(rest, "}")):
			continue
		case found[0] == '{':
			found = "{% raw %}" + found + "{% endraw %}"
		case rest == "" && !at.last || rest != "" && rest[0] != ' ': // The link would run on to the next space or tag.
			found += nothing
		}
		out.WriteString(w.escape(text[copied:m[0]], at) + found)
		copied = m[1]
	}
	out.WriteString(w.escape(text[copied:], at))
	return out.String()
}

var entity = regexp.MustCompile(`^&#?\w+;`)

// escape takes the meaning from each character that has one where it stands. At
// either end of the text, what is beside it is not known.
func (w *writer) escape(text string, at place) string {
	var out strings.Builder
	for i := range len(text) {
		var before, after byte
		if i > 0 {
			before = text[i-1]
		}
		if i+1 < len(text) {
			after = text[i+1]
		}
		special := false
		switch c := text[i]; c {
		case '`', '[', ']':
			special = true
		case '*':
			special = before != ' ' || after != ' ' || i == 1
		case '_':
			special = !util.IsAlphaNumeric(before)
		case '~':
			special = after == '~' || after == 0 || before == '~' || before == 0
		case '\\':
			special = after == 0 || util.IsPunct(after)
		case '<':
			special = after != ' ' || at.html
		case '>':
			special = at.html
		case '&':
			special = at.html || entity.MatchString(text[i:min(i+40, len(text))])
		case '|':
			special = at.cell || at.html
		case '=':
			special = strings.EqualFold(text[max(i-len("src"), 0):i], "src")
		case ':':
			special = strings.EqualFold(text[max(i-len("data"), 0):i], "data") && after != ' ' || after == '/' && (at.anchor || !at.link)
		case '.':
			special = strings.HasSuffix(text[:i], "www") && (at.anchor || !at.link)
		case '{':
			if after == '{' || after == '%' || after == 0 {
				out.WriteString("{" + nothing)
				continue
			}
		case '@':
			// Forem would link, and notify, its own user of that name.
			if !at.link && !w.Native && !util.IsAlphaNumeric(before) && (util.IsAlphaNumeric(after) || after == '_' || after == '-') {
				out.WriteString("<span>@</span>")
				continue
			}
			special = at.anchor
		}
		if special {
			out.WriteString(escapeMark(text[i], at))
		} else {
			out.WriteByte(text[i])
		}
	}
	return strings.ReplaceAll(out.String(), "\u00A0", "&nbsp;")
}

var entityNames = map[byte]string{'<': "&lt;", '>': "&gt;", '&': "&amp;", '"': "&quot;"}

// escapeMark uses a backslash where Redcarpet always honours one, or else an entity.
func escapeMark(c byte, at place) string {
	switch {
	case !at.html && strings.IndexByte("*_[]#-+.)", c) >= 0:
		return `\` + string(c)
	case entityNames[c] != "":
		return entityNames[c]
	}
	return "&#" + strconv.Itoa(int(c)) + ";"
}

var (
	inAttribute = regexp.MustCompile("[\"<>&\\[\\]\\\\`|*]|~~|@_|" + refused)
	// Nothing shields Liquid in an attribute, so a joiner parts its braces.
	withoutLiquid = strings.NewReplacer("{{", "{\u2060{\u2060", "{%", "{\u2060%", "%}", "%\u2060}")
)

func escapeAttribute(value string) string {
	return inAttribute.ReplaceAllStringFunc(withoutLiquid.Replace(plain.OneLine(value)), func(found string) string {
		return escapeMark(found[0], place{html: true}) + escapeAttribute(found[1:])
	})
}

var inAddress = regexp.MustCompile(`&#?\w+;|~~|@_|` + refused)

func address(url string) string {
	return inAddress.ReplaceAllStringFunc(plain.Destination(url), func(found string) string {
		return escapeMark(found[0], place{html: true}) + found[1:]
	})
}
