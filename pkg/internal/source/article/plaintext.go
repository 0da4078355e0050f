package article

import (
	"cmp"
	"html"
	"regexp"
	"strings"
	"unicode"
)

// Wording is the fields that are shown as plain text.
type Wording struct {
	Title, Description string
	Tags               []string
}

// Entitle gives the article a title, unless it has one.
func (f *File) Entitle(title string) {
	if f.Title == "" {
		f.Title, f.Written.Title = plainText(title), title
	}
}

var (
	codeSpan = regexp.MustCompile("``([^`].*?)``|`([^`]+)`")
	// A reference needs its semicolon, or "?a=1&copy=2" would hold one.
	reference = regexp.MustCompile(`&#?\w+;`)

	// An element is markup where it has an end tag and encloses something. In "The
	// <details> element" and "Vec<T>" the brackets are the author's words.
	inlineElement = element(`a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|nobr|q|s|samp|small|span|strike|strong|sub|sup|tt|u|var`)
	blockElement  = element(`blockquote|center|div|h[1-6]|li|ol|p|ul`)
	lineBreak     = regexp.MustCompile(`(?i)([^\s("'“‘])<br ?/?>|<br ?/?>([\pL\pN])|<br ?/>`)
	unseen        = regexp.MustCompile(`(?i)<img\s[^<>]*\bsrc=[^<>]*>|<!--.*?-->|!\[[^][]*\]\([^()\s]+\)`)

	link = regexp.MustCompile(`\[([^][]+)\]\([^()\s]*[./#][^()\s]*\)`)
	// Two underscores are left alone, for the sake of __init__.
	emphasis = regexp.MustCompile(`(^|[\s("“])(?:\*\*\*?([^*\s](?:[^*]*[^*\s])?)\*\*\*?|\*([^*\s](?:[^*]*[^*\s])?)\*|_([^_\s](?:[^_]*[^_\s])?)_|~~([^~]+)~~)($|[\s.,:;!?)"”'’-])`)
)

// element matches one of the named elements around text that holds no tag.
func element(names string) *regexp.Regexp {
	each := strings.Split(names, "|")
	for i, name := range each {
		each[i] = `<` + name + `(?:\s[^<>]*)?>((?:[^<]|<[\s\d=])+)</` + name + `>`
	}
	return regexp.MustCompile(`(?i)` + strings.Join(each, "|"))
}

// mostNesting is how many levels of markup are taken off.
const mostNesting = 4

// While markup is removed, code's own signs hide behind noncharacters, which no text holds.
var hideCode, showCode = func() (hide, show *strings.Replacer) {
	var there, back []string
	for i, sign := range "&<>*_~[]" {
		there = append(there, string(sign), string(rune(0xfdd0+i)))
		back = append(back, string(rune(0xfdd0+i)), string(sign))
	}
	return strings.NewReplacer(there...), strings.NewReplacer(back...)
}()

// plainText returns a title, a tag or an excerpt as a site shows it: on one line,
// with character references decoded and without markup.
func plainText(text string) string {
	if !strings.ContainsAny(text, "&<*_~[`") {
		return text
	}
	plain := codeSpan.ReplaceAllStringFunc(text, func(span string) string { return hideCode.Replace(groups(codeSpan, span)) })
	plain = lineBreak.ReplaceAllString(unseen.ReplaceAllString(plain, " "), "$1 $2")
	for range mostNesting {
		before := plain
		plain = inlineElement.ReplaceAllStringFunc(plain, func(markup string) string { return groups(inlineElement, markup) })
		plain = blockElement.ReplaceAllStringFunc(plain, func(markup string) string { return " " + groups(blockElement, markup) + " " })
		if plain = emphasis.ReplaceAllString(link.ReplaceAllString(plain, "$1"), "$1$2$3$4$5$6"); plain == before {
			break
		}
	}
	return cmp.Or(oneLine(showCode.Replace(decode(plain))), text)
}

// groups joins what the pattern's groups match in text.
func groups(pattern *regexp.Regexp, text string) string {
	return strings.Join(pattern.FindStringSubmatch(text)[1:], "")
}

// decode replaces character references, once.
func decode(text string) string {
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		// HTML would read the start of "&notes;" as "¬".
		if meant := html.UnescapeString(written); meant == ";" || !strings.HasSuffix(meant, ";") {
			return meant
		}
		return written
	})
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
}
