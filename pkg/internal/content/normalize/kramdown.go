package normalize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

var (
	kramdownComment = regexp.MustCompile(`(?s)\{::comment\}.*?\{:/(?:comment)?\}`)
	abbreviation    = regexp.MustCompile(`\*\[[^\[\]\n]+\]:.*`)
)

// hiddenText removes kramdown's comments, and the definitions of abbreviations,
// which are only tooltips.
func (n *normalizer) hiddenText() {
	for _, m := range n.LongMatches("{:/", kramdownComment) {
		n.Remove(m.Span)
	}
	for _, m := range n.Matches("*[", abbreviation) {
		if m.Start == n.LineStart(m.Start) {
			n.Remove(m.Span)
		}
	}
}

// kramdownLines converts the marks that end a line or a block, and tables.
func (n *normalizer) kramdownLines() {
	if !n.Dialect.Kramdown {
		return
	}
	for _, p := range n.Paragraphs {
		if n.looseTable(p) {
			continue
		}
		for i, line := range p.Lines {
			text := strings.TrimRight(n.Slice(line), " \t")
			end := line.Start + len(text)
			switch {
			case n.IsLiteral(end - 1):
			case text == "^":
				n.Replace(span{Start: n.LineStart(line.Start), End: line.End}, "\n"+plain.EmptyComment+"\n")
			case i+1 < len(p.Lines) && len(text)-len(strings.TrimRight(text, `\`)) == 2:
				n.Replace(span{Start: end - 1, End: line.End}, "")
			}
		}
	}
	// A table may have several bodies and a footer, with a rule above each.
	for _, m := range n.Matches("|", tableRule) {
		if n.Cells.Touch(m.Span) && n.Alone(m.Span) && len(strings.Trim(n.Slice(m.Span), "| ")) > 2 && strings.Contains(strings.ReplaceAll(n.Slice(m.Span), "=", "-"), "---") {
			n.Remove(m.Span)
		}
	}
}

var tableRule = regexp.MustCompile(`[|:=+-][|:=+ \t-]*`)

// looseTable gives the header and the one rule that GitHub's tables have to a
// table that lacks them, and reports whether p is one.
func (n *normalizer) looseTable(p markdown.Paragraph) bool {
	var rows []string
	whole, columns, headed := p.Span(), 0, false
	for _, line := range p.Lines {
		text, pipes := strings.TrimSpace(n.Slice(line)), n.innerPipes(line)
		switch {
		case strings.HasPrefix(text, "{:") && len(rows) > 0:
			whole.End = min(whole.End, n.LineStart(line.Start)-1)
		case tableRule.FindString(text) == text && strings.Contains(text, "|") && strings.ContainsAny(text, "-="):
			headed = headed || len(rows) == 1
		case line.End > whole.End, !strings.HasPrefix(text, "|") && (pipes == 0 || len(p.Lines) == 1):
			return false
		default:
			rows, columns = append(rows, strings.Trim(text, "|")), max(columns, pipes+1)
		}
	}
	if len(rows) == 0 { // the rule above a table
		n.Remove(whole)
		return true
	}
	n.Edit(whole, pipeTable(rows, columns, headed), markdown.Inline)
	return true
}

// pipeTable returns rows, which lack their outer pipes, as a table. Unless the first
// is its header, that is empty.
func pipeTable(rows []string, columns int, headed bool) string {
	if !headed {
		rows = slices.Insert(rows, 0, " ")
	}
	rows[0] += strings.Repeat("| ", max(columns-1-strings.Count(rows[0], "|"), 0))
	rows = slices.Insert(rows, 1, strings.Repeat("|---", columns)[1:])
	return "|" + strings.Join(rows, "|\n|") + "|"
}

// innerPipes counts the pipes that part a row's cells.
func (n *normalizer) innerPipes(line span) (count int) {
	end := line.Start + len(strings.TrimRight(n.Slice(line), " \t")) - 1
	for at := line.Start + 1; at < end; at++ {
		if n.Source[at] == '|' && n.Source[at-1] != '\\' && n.Prose.Has(at) {
			count++
		}
	}
	return count
}
