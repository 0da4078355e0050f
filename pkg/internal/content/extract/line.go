package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// A line gathers a paragraph. How a piece is written depends on its neighbours, so
// none is until all are known. Spaces and marks wait for a word to follow them,
// which keeps spaces outside marks, and drops the marks that hold nothing.
type line struct {
	// breakAs is how a line break is written, if not as in a paragraph.
	breakAs string
	inCell  bool

	pieces []piece
	// marks are those in force, and opened has where each that has a word began.
	marks          []mark
	opened         []int
	spaced, broken bool
}

type kind int

const (
	prose kind = iota
	markup
	codeSpan
	tex
	lineBreak
	opener
	closer
)

type piece struct {
	kind kind
	text string
	// An opener and a closer have their mark, and the index of one another.
	mark mark
	pair int
}

func isSpace(r rune) bool { return r == ' ' || r == '\n' || r == '\t' || r == '\r' || r == '\f' }

func (l *line) text(text string) {
	words := strings.FieldsFunc(text, isSpace)
	l.spaced = l.spaced || isSpace(firstRune(text)) && text != ""
	if joined := strings.Join(words, " "); strings.TrimSpace(joined) != "" {
		l.add(piece{text: joined})
		l.spaced = isSpace(lastRune(text))
	} else if text != "" {
		l.spaced = true
	}
}

func (l *line) markup(text string) { l.add(piece{kind: markup, text: text}) }

func (l *line) newline() { l.broken = true }

func (l *line) add(p piece) {
	switch {
	case len(l.pieces) == 0:
	case l.broken:
		l.pieces = append(l.pieces, piece{kind: lineBreak, text: cmp.Or(l.breakAs, "  \n")})
	case l.spaced:
		l.pieces = append(l.pieces, piece{text: " "})
	}
	l.spaced, l.broken = false, false
	for _, m := range l.marks[len(l.opened):] {
		if last := len(l.pieces) - 1; last >= 0 && l.pieces[last].kind == closer && l.pieces[last].mark == m && m.delimiter != "" {
			l.opened, l.pieces = append(l.opened, l.pieces[last].pair), l.pieces[:last] // It carries on.
		} else {
			l.opened, l.pieces = append(l.opened, len(l.pieces)), append(l.pieces, piece{kind: opener, mark: m})
		}
	}
	l.pieces = append(l.pieces, p)
}

func (l *line) inside(name string) bool {
	return slices.ContainsFunc(l.marks, func(m mark) bool { return m.name == name })
}

// begin puts a mark in force, unless its like is already.
func (l *line) begin(m mark) bool {
	if l.inside(m.name) {
		return false
	}
	l.marks = append(l.marks, m)
	return true
}

func (l *line) end() {
	l.closeTo(len(l.marks) - 1)
	l.marks = l.marks[:len(l.marks)-1]
}

func (l *line) closeTo(depth int) {
	for i := len(l.opened) - 1; i >= depth; i-- {
		l.pieces[l.opened[i]].pair = len(l.pieces)
		l.pieces, l.opened = append(l.pieces, piece{kind: closer, mark: l.marks[i], pair: l.opened[i]}), l.opened[:i]
	}
}

// take returns the paragraph's Markdown, and begins the next with the same marks.
func (l *line) take() string {
	l.closeTo(0)
	var out strings.Builder
	inLink, atStart := false, !l.inCell && l.breakAs == ""
	for i := 0; i < len(l.pieces); i++ {
		p, text := l.pieces[i], l.pieces[i].text
		switch p.kind {
		case prose:
			text, i = l.run(i)
			text = escape(text, inLink, l.inCell)
			if atStart {
				text = escapeStart(text)
			}
			if strings.HasSuffix(out.String(), "]") && strings.ContainsAny(text[:1], "(:") {
				text = entity(text[0]) + text[1:] // It would make a link or a definition of a note's mark.
			}
			if rest, ok := strings.CutSuffix(text, "!"); ok && l.startsWith(i+1) == '[' {
				text = rest + `\!`
			}
		case codeSpan:
			text, i = l.run(i)
			if text = plain.CodeSpan(text); l.inCell {
				text = strings.ReplaceAll(text, "|", `\|`)
			}
		case tex:
			text = l.formula(i, lastRune(out.String()))
		case opener:
			if !l.delimits(i, lastRune(out.String())) {
				l.pieces[i].mark.delimiter = ""
			}
			text, inLink = cmp.Or(l.pieces[i].mark.delimiter, p.mark.open), inLink || p.mark.name == "a"
		case closer:
			text, inLink = cmp.Or(l.pieces[p.pair].mark.delimiter, p.mark.close), inLink && p.mark.name != "a"
		}
		out.WriteString(text)
		atStart = p.kind == lineBreak && l.breakAs == ""
	}
	l.pieces, l.spaced, l.broken = l.pieces[:0], false, false
	return strings.TrimRight(out.String(), " \u00a0")
}

// run joins the pieces of one kind from i on, and returns the index of the last.
func (l *line) run(i int) (string, int) {
	var text strings.Builder
	for kind := l.pieces[i].kind; i < len(l.pieces) && l.pieces[i].kind == kind; i++ {
		text.WriteString(l.pieces[i].text)
	}
	return text.String(), i - 1
}

// startsWith returns a character like the first that piece i will be written with.
func (l *line) startsWith(i int) rune {
	if i >= len(l.pieces) {
		return ' '
	}
	switch p := l.pieces[i]; p.kind {
	case opener:
		return firstRune(cmp.Or(p.mark.delimiter, p.mark.open))
	case closer:
		return ')'
	case codeSpan, tex:
		return '`'
	default:
		return firstRune(p.text)
	}
}

// delimits reports whether the delimiters of opener i, after prev, can only be read
// as its own. Within a word or beside another they may not.
func (l *line) delimits(i int, prev rune) bool {
	end := l.pieces[i].pair
	inner, next := l.startsWith(i+1), l.startsWith(end+1)
	last := ')'
	if ending := l.pieces[end-1]; ending.kind == prose {
		last = lastRune(ending.text)
	}
	opens := unicode.IsSpace(prev) || unicode.IsPunct(prev) && !strings.ContainsRune(`*_\`, prev) && isWordy(inner)
	closes := unicode.IsSpace(next) || unicode.IsPunct(next) && next != '*'
	return opens && closes && !unicode.IsSpace(inner) && !unicode.IsSpace(last) && inner != '~' && last != '~'
}

var cellTeX = strings.NewReplacer(`\\`, `\\`, `\|`, `\Vert `, "|", `\vert `)

// formula writes piece i between dollars, unless they would be read as money.
func (l *line) formula(i int, prev rune) string {
	text := l.pieces[i].text
	if l.inCell {
		text = strings.TrimSpace(cellTeX.Replace(text))
	}
	dollars := "$" + text + "$"
	if next := l.startsWith(i + 1); prev != '$' && next != '`' && readsAsFormula(dollars+string(next), len(dollars)) {
		return dollars
	}
	return `\\(` + text + `\\)`
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// firstRune and lastRune take the end of a text for a space.
func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(cmp.Or(text, " "))
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(cmp.Or(text, " "))
	return r
}

func entity(c byte) string { return "&#" + strconv.Itoa(int(c)) + ";" }

// escape keeps text from being read as markup. A backslash before a bracket could
// close a formula, and a brace begins a template whatever is before it, so those
// become entities.
func escape(text string, inLink, inCell bool) string {
	var out strings.Builder
	for i := range len(text) {
		switch c, rest := text[i], text[i+1:]; {
		case c == '<':
			out.WriteString("&lt;")
		case c == '&' && opensEntity().MatchString(rest[:min(len(rest), 40)]):
			out.WriteString("&amp;")
		case c == '{', c == ']' && inLink, c == '\\' && !isWordy(firstRune(rest)):
			out.WriteString(entity(c))
		case c == '_' && isWordy(lastRune(text[:i])) && isWordy(firstRune(rest)):
			out.WriteByte(c)
		case strings.IndexByte("*_`[~$", c) >= 0, c == '|' && inCell:
			out.WriteString(`\` + text[i:i+1])
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

var (
	opensEntity = pattern(`^#?\w+;`)
	opensBlock  = pattern(`^(?:[-+#>|]|\d+[.)](?: |$)|=|:[:-]|!!!|\?\?\?)`)
)

// escapeStart is for what has a meaning only at the start of a line.
func escapeStart(text string) string {
	found := strings.TrimSuffix(opensBlock().FindString(text), " ")
	switch {
	case found == "":
		return text
	case strings.ContainsAny(found, "=:!?"):
		return entity(text[0]) + text[1:]
	}
	return text[:len(found)-1] + `\` + text[len(found)-1:]
}

// inHTML keeps text from being read as markup where a backslash is no escape.
func inHTML(text string) string {
	return plain.Escape(plain.EscapeHTML(text), "&#%d;", func(r rune) bool { return strings.ContainsRune("*_`[]~$\\{|", r) })
}
