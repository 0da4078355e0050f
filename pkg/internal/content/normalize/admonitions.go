package normalize

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	admonitionKinds = tags.Names(`note tip info warning caution danger important success error hint example question
		abstract summary todo bug failure attention update`)
	directiveLine = regexp.MustCompile(`(?m)(::+) *([A-Za-z][\w-]*)?(?:\[(.*)\])?(?: ?\{(.*)\})?(?:[ \t]+(.*?))??[ \t]*(?::::+)?$`)
	textDirective = regexp.MustCompile(`:[a-z][a-z-]+\[([^\[\]\n]+)\](?:\{[^{}\n]*\})?`)
)

// isDirective reports whether the beginning of a line is that of a directive.
func isDirective(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line[:min(len(line), 200)], " \t>"), "::")
}

// admonitions converts ":::tip" containers, and the directives that take a line.
func (n *normalizer) admonitions() {
	var open []tags.Tag
	for _, m := range n.Matches("::", directiveLine) {
		colons, name := m.Groups[0], m.Groups[1]
		args := tags.ParseArgs(m.Groups[3])
		title := cmp.Or(m.Groups[2], strings.TrimSpace(m.Groups[4]), args.Get("title"))
		t := tags.Tag{Span: m.Span, Kind: tags.Shortcode, Name: name, Text: m.Groups[3], Args: append(args, tags.Arg{Name: "title", Value: title})}
		switch {
		case !n.Alone(m.Span):
		case colons == "::" && name != "" && m.Groups[2]+m.Groups[3] != "":
			n.component(t)
		case colons == "::":
		case name != "" || m.Groups[3] != "":
			open = append(open, t)
		case len(open) > 0:
			t, open = open[len(open)-1], open[:len(open)-1]
			t.Closing = m.Span
			if _, mapped := n.mapping(t.Name); n.Dialect.Pandoc {
				n.div(t)
			} else if mapped || t.Name == "details" || tabName[t.Name] {
				n.component(t)
			} else {
				n.quote(t, admonitionLabel(t))
			}
		}
	}
	for _, t := range open {
		n.Warn(t.Start, "%s is never closed, so only its label is kept; end it with a line of :::", n.Excerpt(t.Span))
		n.Block(t.Span, plain.Bold(admonitionLabel(t)))
	}
}

var containerLine = regexp.MustCompile(`(?m)(?::::+|///+) *$`)

// partTags puts a blank line above the line that closes a container, which would
// otherwise be one more row of a table, or part of a list or a quote.
func (n *normalizer) partTags() {
	if len(n.Cells)+len(n.Lists)+len(n.Quotes) == 0 {
		return
	}
	closings := markdown.SpansOf(n.matchesOfAny(containerLine, ":::", "///"))
	for _, t := range n.allTags() {
		if t.Paired() && n.Alone(t.Span) && isContainer(t) {
			closings = append(closings, t.Closing)
		}
	}
	for _, s := range closings {
		lead, _ := markdown.Lead(n.Source, s.Start)
		if n.Alone(s) && !n.IsLiteral(s.Start) && strings.Trim(lead, " \t>") == "" && (n.Cells.Has(s.Start) || columns(lead) < len(n.Prefix(s.Start))-1) {
			n.Insert(n.LineStart(s.Start), strings.TrimRight(lead, " \t")+"\n")
		}
	}
}

// isContainer tells a shortcode or a component from HTML, and from a tag that
// leaves nothing behind or holds no Markdown.
func isContainer(t tags.Tag) bool {
	if t.Kind == tags.Element {
		return t.Name != strings.ToLower(t.Name)
	}
	return !conditions[t.Name] && !loops[t.Name] && !tags.IsVerbatim(t.Name)
}

// textDirectives keeps the text of ":name[text]".
func (n *normalizer) textDirectives() {
	for _, m := range n.Matches("[", textDirective) {
		if _, first := markdown.Lead(n.Source, m.Start); (first || n.Source[m.Start-1] == ' ') && n.Prose.Has(m.End-1) {
			n.needsBuild(m.Span, "is the site's own, so only its text is kept; write it as Markdown")
			n.Replace(m.Span, m.Groups[0])
		}
	}
}

func admonitionLabel(t tags.Tag) string {
	return cmp.Or(t.Args.Get("title"), capitalise(cmp.Or(t.Name, "note")))
}

var callout = regexp.MustCompile(`\[!([A-Za-z][\w-]*)(?:\|[^\]\n]*)?\][+-]?(.*)`)

// callouts gives "> [!NOTE]" a bold label.
func (n *normalizer) callouts() {
	for _, m := range n.Matches("[!", callout) {
		if lead, first := markdown.Lead(n.Source, m.Start); first && strings.Contains(lead, ">") {
			label := plain.Bold(cmp.Or(strings.TrimSpace(m.Groups[1]), capitalise(m.Groups[0])))
			if next, _, _ := strings.Cut(n.Source[min(m.End+1, len(n.Source)):], "\n"); strings.Trim(next, " \t>") != "" {
				label += "\n"
			}
			n.Edit(m.Span, label, markdown.Inline)
		}
	}
}

func capitalise(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + strings.ToLower(word[size:])
}

func quoteLabel(t tags.Tag) string {
	if title := t.Args.Get("title", "label", "header"); title != "" {
		return title
	}
	if admonitionKinds[strings.ToLower(t.Args.At(0))] && t.Kind == tags.Shortcode && t.Paired() && t.Args.At(1) != "" {
		return t.Args.At(1) // {{< admonition tip "Warm it" >}}
	}
	for _, kind := range []string{t.Args.Get("type", "kind", "variant", "level"), t.Args.At(0), t.Name} {
		if admonitionKinds[strings.ToLower(kind)] {
			return capitalise(kind)
		}
	}
	return ""
}

// quote turns a component's content into a block quote, where there is room for one.
func (n *normalizer) quote(t tags.Tag, label string) {
	if n.OneLine(t.Start) {
		n.keepText(t)
	} else {
		n.Quote(t, label)
	}
}

// details makes a component's content fold away.
func (n *normalizer) details(t tags.Tag, summary string) {
	if !t.Paired() {
		n.keepText(t)
		return
	}
	n.Block(t.Span, detailsOpening(summary))
	n.Block(t.Closing, "</details>")
}

func detailsOpening(summary string) string {
	return "<details><summary>" + plain.EscapeHTML(plain.DetailsLabel(summary)) + "</summary>"
}
