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
		abstract summary todo bug failure attention update tips tldr warn`)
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
	// isLeaf reports a line of two colons, which is a container only if two colons end it.
	isLeaf := func(t tags.Tag) bool { return n.Source[t.Start+2] != ':' }
	for _, m := range n.Matches("::", directiveLine) {
		colons, name := m.Groups[0], m.Groups[1]
		args := tags.ParseArgs(m.Groups[3])
		title := cmp.Or(m.Groups[2], strings.TrimSpace(m.Groups[4]), args.Get("title"))
		switch t := (tags.Tag{Span: m.Span, Kind: tags.Shortcode, Name: name, Text: m.Groups[3], Args: append(args, tags.Arg{Name: "title", Value: title})}); {
		case !n.Alone(m.Span), colons == "::" && m.Groups[4] != "" && m.Groups[2]+m.Groups[3] == "":
		case name != "" || m.Groups[3] != "":
			open = append(open, t)
		default:
			for ; colons != "::" && len(open) > 0 && isLeaf(open[len(open)-1]); open = open[:len(open)-1] {
				n.leafDirective(open[len(open)-1])
			}
			if len(open) > 0 && (colons != "::" || isLeaf(open[len(open)-1])) {
				t, open = open[len(open)-1], open[:len(open)-1]
				t.Closing = m.Span
				n.container(t)
			}
		}
	}
	for _, t := range open {
		if isLeaf(t) {
			n.leafDirective(t)
			continue
		}
		label := containerLabel(t)
		if label != "" {
			label = plain.Bold(label)
		}
		n.needsBuild(t.Span, "is never closed, so it makes no box; end it with a line of :::")
		n.Block(t.Span, label)
	}
}

// leafDirective converts ::name[text]{attributes}. With neither, it is text.
func (n *normalizer) leafDirective(t tags.Tag) {
	if strings.ContainsAny(n.Slice(t.Span), "[{") && t.Name != "" {
		n.component(t)
	}
}

// container makes a quote of one that has a label. Others only lay out the page.
func (n *normalizer) container(t tags.Tag) {
	switch _, mapped := n.mapping(t.Name); {
	case n.Dialect.Pandoc:
		n.div(t)
	case mapped || tabName[t.Name]:
		n.component(t)
	case t.Name == "details" || foldName[t.Name]:
		n.convert(t, Details)
	case containerLabel(t) != "" || quoteName[t.Name]:
		n.quote(t, containerLabel(t))
	default:
		n.unframe(t)
	}
}

// containerLabel is quoteLabel where the kind may be a class.
func containerLabel(t tags.Tag) string {
	if names := classes(t.Text); quoteLabel(t) == "" && len(names) > 0 {
		t.Name = lastWord(names[0])
	}
	return quoteLabel(t)
}

var containerLine = regexp.MustCompile(`(?m)(?:::+|///+) *$`)

// partTags puts a blank line above the line that closes a container, which would
// otherwise be one more row of a table, or part of a list or a quote.
func (n *normalizer) partTags() {
	if len(n.Cells)+len(n.Lists)+len(n.Quotes) == 0 {
		return
	}
	closings := markdown.SpansOf(n.matchesOfAny(containerLine, "::", "///"))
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
