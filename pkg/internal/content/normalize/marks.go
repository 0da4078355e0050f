package normalize

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// isText reports whether a reader sees the byte at offset, outside code.
func (n *normalizer) isText(offset int) bool { return n.Prose.Has(offset) || n.LinkText.Has(offset) }

// pairedMarks stand on both sides of text, for an element of HTML.
var pairedMarks = []struct {
	Extension
	mark, element string
	pattern       *regexp.Regexp
}{
	{Highlights, "==", "mark", regexp.MustCompile(`==[^\s=](?:[^=\n]*[^\s=])?==`)},
	{Insertions, "^^", "u", regexp.MustCompile(`\^\^[^\s^](?:[^^\n]*[^\s^])?\^\^`)},
	{Superscripts, "^", "sup", regexp.MustCompile(`\^[^\s^\[\]]+\^`)},
	{Subscripts, "~", "sub", regexp.MustCompile(`~[^\s~/]+~`)},
}

func (n *normalizer) marks() {
	for _, p := range pairedMarks {
		if !n.has(p.Extension) {
			continue
		}
		for _, m := range n.Matches(p.mark, p.pattern) {
			opening, closing := span{Start: m.Start, End: m.Start + len(p.mark)}, span{Start: m.End - len(p.mark), End: m.End}
			// A parser takes tildes for strikethrough, so that only what is between them is text.
			shown := n.isText(m.Start) && n.isText(m.End-1) || p.mark == "~" && n.isText(opening.End)
			if shown && !strings.HasSuffix(n.Source[:m.Start], p.mark[:1]) && !strings.HasPrefix(n.Source[m.End:], p.mark[:1]) {
				n.Replace(opening, "<"+p.element+">")
				n.Replace(closing, "</"+p.element+">")
			}
		}
	}
}

var (
	keyNames    = regexp.MustCompile(`"[^"]+"|[\w-]+`)
	keystroke   = regexp.MustCompile(`\+\+((?:"[^"]+"|[\w-]+)(?:\+(?:"[^"]+"|[\w-]+))*)\+\+`)
	criticMarks = regexp.MustCompile(`(?s)\{(?:--(.+?)--|\+\+(.+?)\+\+|~~(.+?)~>(.+?)~~|==(.+?)==|>>(.+?)<<)\}`)
)

// keys converts ++ctrl+c++.
func (n *normalizer) keys() {
	if !n.has(Keys) {
		return
	}
	for _, m := range n.Matches("++", keystroke) {
		if n.isText(m.Start) {
			n.Replace(m.Span, keyboard(keyNames.FindAllString(m.Groups[0], -1)))
		}
	}
}

func keyboard(names []string) string {
	for i, name := range names {
		label, quoted := strings.CutPrefix(strings.TrimSuffix(name, `"`), `"`)
		if !quoted {
			words := strings.FieldsFunc(name, func(r rune) bool { return r == '-' })
			for j, word := range words {
				words[j] = capitalise(word)
			}
			label = strings.Join(words, " ")
		}
		names[i] = "<kbd>" + plain.EscapeHTML(label) + "</kbd>"
	}
	return strings.Join(names, "+")
}

// critic converts CriticMarkup, whose changes and comments a site shows.
func (n *normalizer) critic() {
	if !n.has(Critic) {
		return
	}
	for _, m := range n.LongMatches("{", criticMarks) {
		var text string
		for i, element := range []string{"del", "ins", "del", "ins", "mark", "em"} {
			if part := m.Groups[i]; strings.Contains(part, "\n\n") {
				n.Warn(m.Start, "a change of several paragraphs cannot be marked, so only its text is kept; mark each paragraph")
				text += part
			} else if part != "" {
				text += "<" + element + ">" + part + "</" + element + ">"
			}
		}
		n.Replace(m.Span, text)
	}
}

var citation = regexp.MustCompile(`\[((?:[^\[\]@]*[\s;])?-?@[\pL\d_][^\[\]]*)\]|@([\pL_][\pL\d_]*(?:[:.-][\pL\d_]+)*)`)

// citations keeps the key of each, since the bibliography is the site's. Where
// none is known, "[@sam]" may well be text.
func (n *normalizer) citations() {
	for _, m := range n.LongMatches("@", citation) {
		isBare := m.Groups[0] == ""
		switch {
		case !n.Prose.Has(m.Start) || !n.Prose.Has(m.End-1):
		case isBare && (!n.Dialect.Pandoc || m.Start > 0 && !slices.Contains([]byte(" \n("), n.Source[m.Start-1])):
		case n.has(Citations):
			n.needsBuild(m.Span, "cites the site's bibliography, so only its key is kept; write out the reference")
			keys := strings.NewReplacer("-@", "", "@", "").Replace(m.Groups[0])
			n.Replace(m.Span, cmp.Or(m.Groups[1], "("+keys+")"))
		case strings.HasPrefix(m.Groups[0], "@"):
			n.needsBuild(m.Span, "is sent as written; if it is a citation, write out the reference")
		}
	}
}

// inlineNotes makes a footnote of each "^[note]" that is in no other. Where the site
// is not known to, it takes several words to tell one from a regular expression.
func (n *normalizer) inlineNotes() {
	marks := n.Find("^[")
	if len(marks) == 0 || n.Native {
		return
	}
	closers := n.bracketPairs()
	for _, s := range marks {
		closer, closed := closers[s.End-1]
		if !closed || s.Start < n.Covered || strings.HasPrefix(n.Source[closer:], "](") {
			continue
		}
		text := plain.OneLine(strings.ReplaceAll(n.Source[s.End:closer], "\n"+n.Prefix(s.Start), " "))
		if text != "" && (n.has(InlineNotes) || n.Prose.Has(closer) && sentence.MatchString(text)) {
			n.notes++
			n.Covered = closer + 1
			label := "[^inline-" + strconv.Itoa(n.notes) + "]"
			n.Replace(span{Start: s.Start, End: n.Covered}, label)
			n.Insert(len(n.Source), "\n\n"+label+": "+text)
		}
	}
}

// bracketPairs returns where each square bracket is closed within its paragraph,
// outside code and formulas.
func (n *normalizer) bracketPairs() map[int]int {
	closers := map[int]int{}
	var open []int
	for at := 0; at < len(n.Source); at++ {
		switch c := n.Source[at]; {
		case strings.HasPrefix(n.Source[at:], "\n\n"):
			open = nil
		case c != '[' && c != ']' && c != '\\' || n.IsLiteral(at):
		case c == '\\':
			at++
		case c == '[':
			open = append(open, at)
		case len(open) > 0:
			closers[open[len(open)-1]], open = at, open[:len(open)-1]
		}
	}
	return closers
}

var sentence = regexp.MustCompile(`\pL{2},? \pL{2}`)

var boldPair = regexp.MustCompile(`\*\*[^\s*](?:[^*]*[^\s*\\])?\*\*`)

// tightBold converts the bold that CommonMark refuses for punctuation beside its
// marks, as in **注意：**热. Older parsers have no such rule.
func (n *normalizer) tightBold() {
	if d := n.Dialect; !d.Kramdown && !d.MkDocs && !d.Pandoc {
		return
	}
	for _, m := range n.Matches("**", boldPair) {
		if n.isText(m.Start) && n.isText(m.End-1) {
			n.Replace(span{Start: m.Start, End: m.Start + len("**")}, "<strong>")
			n.Replace(span{Start: m.End - len("**"), End: m.End}, "</strong>")
		}
	}
}
