package convert

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	admonitionKinds = set(`note tip info warning caution danger important success error hint example question
		abstract summary todo bug failure attention update`)
	directiveLine = regexp.MustCompile(`(?m)(::+) ?([A-Za-z][\w-]*)?(?:\[(.*)\])?(?:\{(.*)\})?(?:[ \t]+(.*))?$`)
	textDirective = regexp.MustCompile(`:[a-z][a-z-]+\[([^\[\]\n]+)\](?:\{[^{}\n]*\})?`)
)

// isDirective reports whether the beginning of a line is that of a directive.
func isDirective(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line[:min(len(line), 200)], " \t>"), "::")
}

// admonitions converts ":::tip" containers, and the other generic directives.
func (c *converter) admonitions() {
	var open []tags.Tag
	for _, m := range c.matches("::", directiveLine) {
		colons, name := m.groups[0], m.groups[1]
		args := tags.ParseArgs(m.groups[3])
		title := cmp.Or(m.groups[2], strings.TrimSpace(m.groups[4]), args.Get("title"))
		t := tags.Tag{Span: m.span, Kind: tags.Shortcode, Name: name, Args: append(args, tags.Arg{Name: "title", Value: title})}
		switch {
		case !c.doc.Alone(m.span):
		case colons == "::" && name != "" && m.groups[2]+m.groups[3] != "":
			c.component(t)
		case colons == "::":
		case name != "" || m.groups[3] != "":
			open = append(open, t)
		case len(open) > 0:
			t, open = open[len(open)-1], open[:len(open)-1]
			t.Closing = m.span
			c.admonition(t)
		}
	}
	for _, t := range open {
		c.warn(t.Start, "%s is never closed, so only its label is kept; end it with a line of :::", c.excerpt(t.Span))
		c.block(t.Span, bold(admonitionLabel(t)))
	}
	for _, m := range c.matches("[", textDirective) {
		if _, first := markdown.Lead(c.doc.Source, m.Start); (first || c.doc.Source[m.Start-1] == ' ') && c.doc.Prose.Has(m.End-1) {
			c.warn(m.Start, "%s is the site's own, so only its text is kept", c.excerpt(m.span))
			c.replace(m.span, m.groups[0])
		}
	}
}

func admonitionLabel(t tags.Tag) string {
	return cmp.Or(t.Args.Get("title"), capitalise(cmp.Or(t.Name, "note")))
}

func (c *converter) admonition(t tags.Tag) {
	if _, mapped := c.mapping(t.Name); mapped || t.Name == "details" || tabName[t.Name] {
		c.component(t)
	} else {
		c.quote(t, admonitionLabel(t))
	}
}

var callout = regexp.MustCompile(`\[!([A-Za-z][\w-]*)(?:\|[^\]\n]*)?\][+-]?(.*)`)

// callouts gives "> [!NOTE]" a bold label.
func (c *converter) callouts() {
	for _, m := range c.matches("[!", callout) {
		if lead, first := markdown.Lead(c.doc.Source, m.Start); first && strings.Contains(lead, ">") {
			label := bold(cmp.Or(strings.TrimSpace(m.groups[1]), capitalise(m.groups[0])))
			if next, _, _ := strings.Cut(c.doc.Source[min(m.End+1, len(c.doc.Source)):], "\n"); strings.Trim(next, " \t>") != "" {
				label += "\n"
			}
			c.edit(m.span, c.withWikiLinks(m.Start, label), markdown.Inline)
		}
	}
}

var admonitionHead = regexp.MustCompile(`^(?:!!!|\?\?\?\+?) ([A-Za-z][\w-]*)[^"]*(?:"(.*)")? *$`)

// indentedAdmonitions converts "!!! tip", whose content is indented below it.
func (c *converter) indentedAdmonitions() {
	if !strings.Contains(c.doc.Source, "!!! ") && !strings.Contains(c.doc.Source, "???") {
		return
	}
	lines := c.doc.Lines()
	for i := 0; i < len(lines); i++ {
		head := lines[i]
		m := admonitionHead.FindStringSubmatch(c.text(head))
		if m == nil || c.isLiteral(head.Start) {
			continue
		}
		var cuts []span
		for j := i + 1; j < len(lines); j++ {
			if text := c.text(lines[j]); strings.HasPrefix(text, "    ") {
				cuts, i = append(cuts, span{Start: lines[j].Start, End: lines[j].Start + len("    ")}), j
			} else if strings.TrimSpace(text) != "" {
				break
			}
		}
		if len(cuts) == 0 {
			continue
		}
		c.block(head, quoteOpen+"\n\n"+bold(cmp.Or(m[2], capitalise(m[1]))))
		for _, cut := range cuts {
			c.replace(cut, "")
		}
		c.insert(lines[i].End, "\n\n"+quoteClose+"\n")
	}
}
