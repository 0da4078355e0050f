package normalize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
)

// texMarks are in most formulas, and in few sentences.
const texMarks = `\^_={`

// formulas corrects the parser's guess at what is a formula, with what is known
// of the page.
func (n *normalizer) formulas() {
	if n.Dialect.NoFormulas || n.Native {
		return
	}
	if n.codeFormulas(); !n.Dialect.Generated {
		return
	}
	drawsMath := n.has(Math) || slices.ContainsFunc(n.Formulas, func(f markdown.Formula) bool {
		return n.Source[f.Start] == '$' && strings.ContainsAny(f.TeX, `\^_`)
	})
	for _, f := range n.Formulas {
		if n.Source[f.Start] == '$' && n.isMoney(f, drawsMath) {
			n.escapeDollars(f.Span)
		} else {
			n.unescapeTeX(f.Span)
		}
	}
	if n.environments(); drawsMath {
		n.bracketedFormulas()
		n.paddedFormulas()
	}
}

var (
	// "10$/20$", "US$5/AU$"
	afterAmount = regexp.MustCompile(`(?:\d|\b[A-Z]{1,3})$`)
	// "$5k in US$", "$5-10$", "$$ to $$"
	likeMoney = regexp.MustCompile(`^\$(?:\d.*(?:[ /(-]\pL\pL|[^\x00-\x7f])|[\d.,]+[kKM]? ?- ?[\d.,]+[kKM]?\$|\$[ ,/-]+(?:\pL{2,} )?\$)`)
)

func (n *normalizer) isMoney(f markdown.Formula, drawsMath bool) bool {
	return !strings.ContainsAny(f.TeX, texMarks) &&
		(!f.Display && afterAmount.MatchString(n.Source[max(f.Start-4, 0):f.Start]) || !drawsMath && likeMoney.MatchString(n.Slice(f.Span)))
}

func (n *normalizer) escapeDollars(s span) {
	for at := s.Start; at < s.End; at++ {
		if n.Source[at] == '$' {
			n.Insert(at, `\`)
		}
	}
}

var (
	escape = regexp.MustCompile(`\\.`)
	// respelled are the escapes that look like the start of a formula.
	respelled = map[string]string{`\(`: "&#40;", `\[`: "&#91;"}
)

// plainEscapes keeps \[a^2\] from being taken for a formula where it can only be text.
func (n *normalizer) plainEscapes() {
	others := slices.DeleteFunc(slices.Clone(n.Formulas), func(f markdown.Formula) bool { return respelled[n.Source[f.Start:f.Start+2]] != "" })
	if len(others) == len(n.Formulas) {
		return
	}
	literal := markdown.Merge(n.Code, n.Preformatted, markdown.SpansOf(others))
	for _, m := range escape.FindAllStringIndex(n.Source, -1) {
		if s := (span{Start: m[0], End: m[1]}); respelled[n.Slice(s)] != "" && !literal.Has(s.Start) {
			n.Replace(s, respelled[n.Slice(s)])
		}
	}
}

// shielded is what an author escapes so that Markdown leaves a formula alone. As TeX
// it would be an error, or a line too many.
var shielded = regexp.MustCompile(`\\\\\\\\|\\\\|\\\*|\\_(?:[{\\]|[A-Za-z\d]\b)`)

func (n *normalizer) unescapeTeX(s span) {
	for _, m := range shielded.FindAllStringIndex(n.Slice(s), -1) {
		switch at := (span{Start: s.Start + m[0], End: s.Start + m[1]}); n.Slice(at) {
		case `\\`:
		case `\\\\`:
			n.Replace(at, `\\`)
		default:
			n.Replace(span{Start: at.Start, End: at.Start + 1}, "")
		}
	}
}

// inlineFormula gives TeX the one pair of delimiters that is never taken for text.
func (n *normalizer) inlineFormula(s span, tex string) {
	n.Replace(s, `\\(`+strings.TrimSpace(tex)+`\\)`)
}

// codeFormulas converts GitHub's $`x`$.
func (n *normalizer) codeFormulas() {
	end := 0
	for _, s := range n.CodeSpans {
		if s.Start > end && n.Source[s.Start-1] == '$' && strings.HasPrefix(n.Source[s.End:], "$") && n.Prose.Has(s.End) && !strings.HasSuffix(n.Source[:s.Start], `\$`) {
			end = s.End + 1
			n.inlineFormula(span{Start: s.Start - 1, End: end}, strings.Trim(n.Slice(s), "`"))
		}
	}
}

var environment = regexp.MustCompile(`\\(begin|end)\{(?:equation|align|alignat|gather|multline|eqnarray)\*?\}`)

// environments puts delimiters round the environments that need none on a site.
func (n *normalizer) environments() {
	start, depth := 0, 0
	for _, m := range n.Matches(`\`, environment) {
		if m.Groups[0] == "begin" {
			if depth++; depth == 1 {
				start = m.Start
			}
		} else if depth > 0 {
			depth--
			before := strings.TrimRight(n.Source[:start], " \t\n")
			if s := (span{Start: start, End: m.End}); depth == 0 && n.Alone(s) && !strings.HasSuffix(before, `\[`) && !n.endsOpenFormula(len(before)) {
				n.Edit(span{Start: s.Start, End: s.Start}, "$$\n", markdown.Inline)
				n.Edit(span{Start: s.End, End: s.End}, "\n$$", markdown.Inline)
			}
		}
	}
}

func (n *normalizer) endsOpenFormula(end int) bool {
	return strings.HasSuffix(n.Source[:end], "$") && !n.Literal.Has(end-1)
}

var (
	parenthesised = regexp.MustCompile(`\\\(((?:[^\\\x60]|\\[^()])+?)\\\)`)
	bracketed     = regexp.MustCompile(`\\?\\\[((?:[^\\\x60]|\\[^\[\]])+?)\\?\\\]`)
	// longWord is no symbol, and no function's name.
	longWord = regexp.MustCompile(`(?:^|[^\\\pL])\pL{4,}(?:$|[^(\pL])|\p{Han}`)
)

// bracketedFormulas converts \(O(n)\) and \[ a = b \], which on a page without
// formulas are only escapes.
func (n *normalizer) bracketedFormulas() {
	for _, m := range n.Matches(`\(`, parenthesised) {
		if n.isText(m.Start+1) && !n.Literal.Touch(m.Span) && !longWord.MatchString(m.Groups[0]) {
			n.inlineFormula(m.Span, m.Groups[0])
		}
	}
	for _, m := range n.Matches(`\[`, bracketed) {
		tex := m.Groups[0]
		if !longWord.MatchString(tex) && !n.Literal.Touch(m.Span) && (strings.ContainsAny(tex, "=+<>") || n.Alone(m.Span) && strings.Trim(tex, "0123456789 ") != "") {
			n.Replace(m.Span, "$$"+tex+"$$")
		}
	}
}

var paddedTeX = regexp.MustCompile(`\\[A-Za-z]{2}|[\w)}][\^_](?:\{|\w\b)|^ [A-Za-z](?:\([\w, ]+\))?(?: ?[-+=<>*/] ?\w+)* $`)

// paddedFormulas converts "$ x^2 $", which MathJax reads and the parser takes for
// two prices.
func (n *normalizer) paddedFormulas() {
	for dollars := n.Find("$"); len(dollars) >= 2; dollars = dollars[1:] {
		s := span{Start: dollars[0].Start, End: dollars[1].End}
		tex := n.Source[s.Start+1 : s.End-1]
		doubled := strings.HasSuffix(n.Source[:s.Start], "$") || strings.HasPrefix(n.Source[s.End:], "$")
		isPrice := s.End < len(n.Source) && '0' <= n.Source[s.End] && n.Source[s.End] <= '9'
		if s.End <= n.LineEnd(s.Start) && !doubled && !isPrice && n.isText(s.Start) && !n.Literal.Touch(s) && paddedTeX.MatchString(tex) &&
			!strings.Contains(tex, "](") && (strings.Contains(tex, `\`) || !longWord.MatchString(tex)) {
			n.inlineFormula(s, tex)
			dollars = dollars[1:]
		}
	}
}
