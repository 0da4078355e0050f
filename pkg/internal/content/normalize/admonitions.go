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
	directiveLine = regexp.MustCompile(`(?m)(::+) ?([A-Za-z][\w-]*)?(?:\[(.*)\])?(?:\{(.*)\})?(?:[ \t]+(.*))?$`)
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
		t := tags.Tag{Span: m.Span, Kind: tags.Shortcode, Name: name, Args: append(args, tags.Arg{Name: "title", Value: title})}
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
			if _, mapped := n.mapping(t.Name); mapped || t.Name == "details" || tabName[t.Name] {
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

var admonitionHead = regexp.MustCompile(`^(?:!!!|\?\?\?\+?) ([A-Za-z][\w-]*)[^"]*(?:"(.*)")? *$`)

// indentedAdmonitions converts "!!! tip", whose content is indented below it.
func (n *normalizer) indentedAdmonitions() {
	if !strings.Contains(n.Source, "!!! ") && !strings.Contains(n.Source, "???") {
		return
	}
	lines := n.Lines()
	for i := 0; i < len(lines); i++ {
		head := lines[i]
		m := admonitionHead.FindStringSubmatch(n.Slice(head))
		if m == nil || n.IsLiteral(head.Start) {
			continue
		}
		var cuts []span
		for j := i + 1; j < len(lines); j++ {
			if text := n.Slice(lines[j]); strings.HasPrefix(text, "    ") {
				cuts, i = append(cuts, span{Start: lines[j].Start, End: lines[j].Start + len("    ")}), j
			} else if strings.TrimSpace(text) != "" {
				break
			}
		}
		if len(cuts) == 0 {
			continue
		}
		n.Block(head, plain.QuoteOpen+"\n\n"+plain.Bold(cmp.Or(m[2], capitalise(m[1]))))
		for _, cut := range cuts {
			n.Replace(cut, "")
		}
		n.Insert(lines[i].End, "\n\n"+plain.QuoteClose+"\n")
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
	n.Block(t.Span, "<details><summary>"+plain.EscapeHTML(plain.DetailsLabel(summary))+"</summary>")
	n.Block(t.Closing, "</details>")
}
