package markdown

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxFormula bounds the search for a closing delimiter, in bytes.
const maxFormula = 4096

// A formulaNode is a string to goldmark, which so looks for no markup in it.
type formulaNode struct {
	ast.String
	tex     string
	display bool
}

// formulaParser reads the formulas within a paragraph.
type formulaParser struct{}

var delimiters = []struct {
	open, close string
	display     bool
	accepts     func(tex string, next byte) bool
}{
	{"$$", "$$", true, func(tex string, _ byte) bool { return !isSentence(tex) }},
	{"$", "$", false, isNotMoney},
	{`\\(`, `\\)`, false, func(string, byte) bool { return true }},
	// Outside MathJax these are escaped parentheses.
	{`\(`, `\)`, false, func(tex string, _ byte) bool { return strings.ContainsAny(tex, `\^_=`) }},
	{`\\[`, `\\]`, true, func(tex string, _ byte) bool { return strings.ContainsAny(tex, `\^_=`) }},
	// Exporters escape brackets this way, around "=" and "\_" too.
	{`\[`, `\]`, true, func(tex string, _ byte) bool { return plainlyTeX.MatchString(tex) }},
}

var plainlyTeX = regexp.MustCompile(`(?:^|[^\\:])\\[a-z]{2}|[\w)}]\^`)

func (formulaParser) Trigger() []byte { return []byte(`$\`) }

func (formulaParser) Parse(_ ast.Node, r text.Reader, _ parser.Context) ast.Node {
	line, _ := r.PeekLine()
	for _, d := range delimiters {
		if !bytes.HasPrefix(line, []byte(d.open)) {
			continue
		}
		r.Advance(len(d.open))
		tex, ok := readUntil(r, d.open, d.close)
		if !ok || strings.TrimSpace(tex) == "" || !d.accepts(tex, r.Peek()) {
			return nil
		}
		return &formulaNode{tex: strings.TrimSpace(tex), display: d.display}
	}
	return nil
}

// readUntil reads through closer. A backtick ends the search, since code comes
// first, and so does another opener.
func readUntil(r text.Reader, opener, closer string) (string, bool) {
	var tex []byte
	for line, _ := r.PeekLine(); line != nil; line, _ = r.PeekLine() {
		for i := 0; i < len(line); i++ {
			switch rest := line[i:]; {
			case bytes.HasPrefix(rest, []byte(closer)):
				r.Advance(i + len(closer))
				return string(append(tex, line[:i]...)), true
			case rest[0] == '`' || len(tex)+i > maxFormula || bytes.HasPrefix(rest, []byte(opener)):
				return "", false
			case rest[0] == '\\':
				i++
			}
		}
		tex = append(tex, line...)
		r.AdvanceLine()
	}
	return "", false
}

var (
	twoWords = regexp.MustCompile(`\pL{2,}[,.]? +\pL{3,}`)
	amounts  = regexp.MustCompile(`^[\d.,]+ (?:to|or|and) [\d.,]+$`)
)

// isSentence tells the words between two amounts from TeX.
func isSentence(s string) bool {
	return !strings.ContainsAny(s, `\^_={`) && twoWords.MatchString(s)
}

// isNotMoney tells "$t_0$" from "$5 or $9", "$5-$9" and "$HOME/$USER".
func isNotMoney(tex string, next byte) bool {
	first, last := tex[0], tex[len(tex)-1]
	switch {
	case util.IsSpace(first) || util.IsSpace(last) || util.IsNumeric(next) || next == '$', amounts.MatchString(tex):
		return false
	case strings.Contains(tex, "](") && !strings.Contains(tex, `\`), strings.Contains(tex, "</"), strings.Contains(tex, "://"):
		return false
	case strings.IndexByte(`/:-(["=~`, last) >= 0 && !strings.ContainsAny(tex, `\^`):
		return false
	case util.IsAlphaNumeric(next) || next == '{':
		return len(tex) < 3 || strings.ContainsAny(tex, `\^+`) // "$n$th"
	}
	return !isSentence(tex) && strings.Trim(tex, "*_,.;") != ""
}

// A formulaBlock is code to goldmark, which so leaves its lines alone.
type formulaBlock struct {
	ast.CodeBlock
	closer string
	end    int // after the closer; 0 while it is open
}

// formulaBlockParser reads a formula of several lines, which may look like
// list items or headings.
type formulaBlockParser struct{}

func (formulaBlockParser) Trigger() []byte                             { return []byte(`$\`) }
func (formulaBlockParser) CanInterruptParagraph() bool                 { return true }
func (formulaBlockParser) CanAcceptIndentedLine() bool                 { return false }
func (formulaBlockParser) Close(ast.Node, text.Reader, parser.Context) {}

func (formulaBlockParser) Open(_ ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, at := r.PeekLine()
	opening := string(bytes.TrimSpace(line))
	opener, closer := "$$", "$$"
	if opening == `\[` || opening == `\\[` {
		opener, closer = opening, strings.Replace(opening, "[", "]", 1)
	}
	tex, ok := strings.CutPrefix(opening, opener)
	if !ok || strings.Contains(tex, closer) || closesFormula(pc.LastOpenedBlock().Node, r.Source()) ||
		!closesSoon(r.Source()[at.Stop:], opener, closer, tex == "") {
		return nil, parser.NoChildren
	}
	node := &formulaBlock{closer: closer}
	node.Lines().Append(text.NewSegment(at.Start-at.Padding+pc.BlockOffset()+len(opener), at.Stop))
	r.AdvanceToEOL()
	return node, parser.NoChildren
}

// closesFormula reports whether open is a paragraph that waits for a "$$".
func closesFormula(open ast.Node, source []byte) bool {
	if open == nil || !ast.IsParagraph(open) || open.Lines().Len() == 0 {
		return false
	}
	start, end := open.Lines().At(0).Start, open.Lines().At(open.Lines().Len()-1).Stop
	return bytes.Count(source[max(start, end-maxFormula):end], []byte("$$"))%2 == 1
}

// closesSoon reports whether a line of rest ends with closer before any code
// begins. Only an opener on a line of its own reaches across blank lines.
func closesSoon(rest []byte, opener, closer string, alone bool) bool {
	for line := range bytes.Lines(rest[:min(len(rest), maxFormula)]) {
		line = bytes.TrimSpace(line)
		switch i := bytes.Index(line, []byte(closer)); {
		case bytes.ContainsRune(line, '`'), bytes.Contains(line, []byte("~~~")), len(line) == 0 && !alone:
			return false
		case i >= 0:
			return i+len(closer) == len(line)
		case bytes.HasSuffix(line, []byte(opener)):
			return false
		}
	}
	return false
}

func (formulaBlockParser) Continue(node ast.Node, r text.Reader, _ parser.Context) parser.State {
	block := node.(*formulaBlock)
	line, at := r.PeekLine()
	defer r.AdvanceToEOL()
	i := bytes.Index(line, []byte(block.closer))
	if i < 0 {
		block.Lines().Append(at)
		return parser.Continue | parser.NoChildren
	}
	stop := at.Start - at.Padding + i
	block.Lines().Append(text.NewSegment(at.Start, stop))
	block.end = stop + len(block.closer)
	return parser.Close
}
