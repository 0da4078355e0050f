package normalize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// unindent moves the lines below head that are indented under it, by at least
// least columns, back by up to width. It returns where the last of them ends.
func (n *normalizer) unindent(head span, least, width int) (end int) {
	lead, _ := markdown.Lead(n.Source, head.Start)
	own := columns(lead)
	end = n.LineEnd(head.End)
	for start := end + 1; start < len(n.Source); start = n.LineEnd(start) + 1 {
		line := n.Source[start:n.LineEnd(start)]
		indent := indentation(line, strings.Count(lead, ">"))
		if indent == line && strings.Count(indent, ">") == strings.Count(lead, ">") {
			continue
		}
		if columns(indent) < own+least {
			break
		}
		n.Replace(span{Start: start, End: start + len(upTo(indent, own+width))}, n.Prefix(head.Start))
		end = start + len(line)
	}
	return end
}

// indentation returns the white space that begins a line, with the marks of that many quotes.
func indentation(line string, quotes int) string {
	rest := strings.TrimLeft(line, " \t")
	for ; quotes > 0 && strings.HasPrefix(rest, ">"); quotes-- {
		rest = strings.TrimLeft(rest[1:], " \t")
	}
	return line[:len(line)-len(rest)]
}

func columns(indent string) int { return len(indent) + 3*strings.Count(indent, "\t") }

// upTo returns as much of an indentation as fills that many columns.
func upTo(indent string, width int) string {
	for i := range len(indent) {
		if width <= 0 {
			return indent[:i]
		}
		width -= columns(indent[i : i+1])
	}
	return indent
}

var indentedHead = regexp.MustCompile(`(!!!|\?\?\?\+?|===[!+]{0,2}) *([A-Za-z][\w-]*)?([^"]*)(?:"(.*)")? *$`)

// indentedBlocks converts the outermost of "!!! tip", "??? tip" and `=== "Tab"`,
// whose content is indented below them.
func (n *normalizer) indentedBlocks() {
	for _, m := range n.matchesOfAny(indentedHead, "!!!", "???", "===") {
		mark, kind, title := m.Groups[0][0], m.Groups[1], m.Groups[3]
		isTab, titled := mark == '=', strings.HasSuffix(strings.TrimSpace(n.Slice(m.Span)), `"`)
		if quoted, rest, ok := strings.Cut(title, `" "`); ok && kind == "" && !isTab {
			kind, title = quoted, rest
		}
		if m.Start < n.Covered || !n.Alone(m.Span) || n.OneLine(m.Start) || isTab && (kind != "" || title == "") || !isTab && kind == "" {
			continue
		}
		end := n.unindent(m.Span, 4, 4)
		if n.Covered = end; end == m.End && !n.Dialect.MkDocs && !admonitionKinds[kind] {
			continue // "??? What was that"
		}
		if words := strings.TrimSpace(m.Groups[2]); !titled && !isTab {
			if words == strings.ToLower(words) && n.Dialect.MkDocs { // classes, such as "inline end"
				words = ""
			}
			title = cmp.Or(words, capitalise(kind))
		}
		var opening, closing string
		switch {
		case isTab:
			opening = plain.Bold(title)
		case mark == '?':
			opening, closing = detailsOpening(title), "</details>"
		case title == "":
			opening, closing = plain.QuoteOpen, plain.QuoteClose
		default:
			opening, closing = plain.QuoteOpen+"\n\n"+plain.Bold(title), plain.QuoteClose
		}
		prefix := n.Prefix(m.Start)
		gap := "\n" + strings.TrimRight(prefix, " ")
		if closing != "" {
			closing = gap + "\n" + prefix + closing
		}
		if end == m.End {
			n.Block(m.Span, opening+strings.ReplaceAll(strings.ReplaceAll(closing, "\n"+prefix, "\n"), gap, "\n"))
		} else {
			n.Block(m.Span, opening)
			n.Insert(end, closing+gap)
		}
	}
}

// mdxIndentation moves back what would be indented code, which MDX does not have.
func (n *normalizer) mdxIndentation() {
	for _, b := range n.CodeBlocks {
		if n.Dialect.MDX && b.Fence == "" {
			n.uncode(b)
		}
	}
}

// nestedTags moves back the tags that are indented inside an element. As code,
// they would be hidden from every later pass.
func (n *normalizer) nestedTags() {
	blocks := slices.DeleteFunc(slices.Clone(n.CodeBlocks), func(b markdown.CodeBlock) bool {
		return b.Fence != "" || strings.IndexAny(strings.TrimSpace(b.Code), "<{") != 0
	})
	if !n.Dialect.NestedHTML || n.Dialect.JSX || len(blocks) == 0 {
		return
	}
	var elements, listings []span
	for _, t := range n.allTags() {
		if t.Kind == tags.Element && tags.Blocks[t.Name] {
			elements = append(elements, t.Inner())
		} else if t.Kind != tags.Element && (tags.IsVerbatim(t.Name) || codeName[t.Name]) {
			listings = append(listings, t.Inner())
		}
	}
	inElement, inListing := markdown.Merge(elements), markdown.Merge(listings, n.Preformatted)
	for _, b := range blocks {
		if inElement.Has(b.Start) && !inListing.Has(b.Start) {
			n.uncode(b)
		}
	}
}

// uncode takes the indentation of its first line off each line of a block.
func (n *normalizer) uncode(b markdown.CodeBlock) {
	prefix, start := n.Prefix(b.Start), n.LineStart(b.Start)
	quotes := strings.Count(prefix, ">")
	width := columns(indentation(n.Source[start:b.End], quotes))
	for ; start < b.End && width > len(prefix); start = n.LineEnd(start) + 1 {
		if line := n.Source[start:n.LineEnd(start)]; indentation(line, quotes) != line {
			n.Replace(span{Start: start, End: start + len(upTo(indentation(line, quotes), width))}, prefix)
		}
	}
}

var meaningMark = regexp.MustCompile(`^:(?: {1,3}|\t)`)

// definitionLists puts each term in bold, above its meanings.
func (n *normalizer) definitionLists() {
	if !n.has(Definitions) {
		return
	}
	var term span // the line above, if it can be one
	inList := false
	for _, p := range n.Paragraphs {
		for i, line := range p.Lines {
			mark := meaningMark.FindString(n.Slice(line))
			above := max(term.End, n.Covered)
			switch {
			case line.Start < n.Covered:
			case mark == "" || n.IsLiteral(line.Start) || term.End == 0 && !inList || strings.Trim(n.Source[above:line.Start], " \t\n>") != "":
				// Only the first line of a paragraph is sure to stand for itself.
				if term, inList = line, inList && i > 0; i > 0 && !inList || tags.StartsBlock(n.Slice(line)) {
					term = span{}
				}
			default:
				if term.End > n.Covered {
					n.Block(term, plain.Bold(n.Slice(term)))
				}
				marker := span{Start: line.Start, End: line.Start + len(mark)}
				if i > 0 && term.End <= n.Covered {
					n.Edit(marker, "\n", markdown.Inline)
				} else {
					n.Replace(marker, "")
				}
				n.Covered, term, inList = n.unindent(marker, 2, max(columns(mark), 2)), span{}, true
			}
		}
	}
}
