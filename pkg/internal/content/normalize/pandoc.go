package normalize

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// div converts a fenced div. Most only lay out the page.
func (n *normalizer) div(t tags.Tag) {
	names := append(classes(t.Text), t.Name)
	callout := slices.IndexFunc(names, func(class string) bool { return strings.HasPrefix(class, "callout") })
	mapped := slices.IndexFunc(names, func(class string) bool { _, ok := n.mapping(class); return ok })
	switch {
	case mapped >= 0:
		t.Name = names[mapped]
		n.component(t)
	case isHidden(names, t.Args):
		n.Remove(t.Whole())
	case callout >= 0:
		n.callout(t, strings.TrimPrefix(names[callout][len("callout"):], "-"))
	default:
		if strings.Trim(n.Slice(t.Inner()), " \t\n") == "" && strings.Contains(t.Text, "#") {
			n.needsBuild(t.Span, "is filled in when the site is built, so it is left out; write out its content")
		}
		n.unframe(t)
	}
}

// isHidden reports a div that the web page does not show.
func isHidden(classes []string, args tags.Args) bool {
	when, unless := args.Get("when-format"), args.Get("unless-format")
	holds := (when == "" || strings.HasPrefix(when, "html")) && !strings.HasPrefix(unless, "html")
	unconditional := args.Get("when-profile", "unless-profile", "when-meta", "unless-meta") == ""
	return slices.Contains(classes, "hidden") ||
		slices.Contains(classes, "content-visible") && !holds ||
		slices.Contains(classes, "content-hidden") && holds && unconditional
}

// callout takes its title from an attribute, or from the heading that opens it.
func (n *normalizer) callout(t tags.Tag, kind string) {
	title := t.Args.Get("title")
	i := sort.Search(len(n.Headings), func(i int) bool { return n.Headings[i].Start > t.Start })
	if i < len(n.Headings) && title == "" && strings.Trim(n.Source[t.End:n.Headings[i].Start], " \t\n>") == "" {
		title, t.End = headingAttributes.ReplaceAllString(n.Slice(n.Headings[i].Content), ""), n.Headings[i].End
	}
	if title = cmp.Or(title, capitalise(cmp.Or(kind, "note"))); t.Args.Get("collapse") == "true" {
		n.details(t, title)
	} else {
		n.quote(with(t), title)
	}
}

// numbered are the things that Quarto counts, by the prefix of their labels.
var numbered = map[string]string{
	"fig": "Figure", "tbl": "Table", "eq": "Equation", "lst": "Listing", "thm": "Theorem", "lem": "Lemma",
	"cor": "Corollary", "prp": "Proposition", "def": "Definition", "exm": "Example", "exr": "Exercise",
}

var (
	label          = regexp.MustCompile(`(?:\{(?:[^{}\n]* )?#|\| *label: *["']?|\{r,? +)(([a-z]+)-[\w-]+)`)
	equationLabel  = regexp.MustCompile(`\$\$ *\{#(eq-[\w-]+)[^{}\n]*\}`)
	crossReference = regexp.MustCompile(`\[(-?)@([A-Za-z]+-[\w-]*\w)\]|(-?)@([A-Za-z]+-[\w-]*\w)`)
	bookdownRef    = regexp.MustCompile(`\\@ref\([^()]*\)`)
)

// countLabels numbers what has a label, as in "Figure 2".
func (n *normalizer) countLabels() {
	counts := map[string]int{}
	for _, m := range label.FindAllStringSubmatch(n.Source, -1) {
		if name := numbered[m[2]]; name != "" && n.labels[m[1]] == "" {
			counts[name]++
			n.labels[m[1]] = name + " " + strconv.Itoa(counts[name])
		}
	}
}

// captions writes out the caption of each figure and table, and numbers equations.
func (n *normalizer) captions() {
	if !n.Dialect.Pandoc {
		return
	}
	n.countLabels()
	for _, l := range n.Links {
		whole := l.Span
		if m := attributes.FindStringIndex(n.Source[l.End:n.LineEnd(l.End)]); l.Image && m != nil && m[0] == 0 {
			whole.End += m[1]
		}
		if l.Image && n.Alone(whole) && n.LineAbove(l.Start) == "" {
			if caption := n.caption(n.Slice(l.Label), n.Source[l.End:whole.End]); caption != "" {
				n.Edit(span{Start: whole.End, End: whole.End}, "\n\n"+caption+"\n", markdown.Inline)
			}
		}
	}
	for _, p := range n.Paragraphs {
		s := p.Span()
		if m := tableCaption.FindStringSubmatch(plain.OneLine(n.Slice(s))); m != nil && n.besideTable(s) {
			n.Replace(s, n.caption(m[1], m[2]))
		} else if gridRule.MatchString(n.Slice(p.Lines[0])) && len(p.Lines) > 2 {
			n.gridTable(p)
		}
	}
	for _, m := range equationLabel.FindAllStringSubmatchIndex(n.Source, -1) {
		if _, number, _ := strings.Cut(n.labels[n.Source[m[2]:m[3]]], " "); !n.Code.Has(m[0]) {
			n.Replace(span{Start: m[0], End: m[1]}, ` \tag{`+number+`}$$`)
		}
	}
}

var (
	tableCaption = regexp.MustCompile(`^(?:Table)?: (.*?) ?(\{[^{}]*\})?$`)
	gridRule     = regexp.MustCompile(`^\+[-=:]{2}[-=:+]*\+ *$`)
)

// gridTable joins the lines of each cell, so that the table can be written with pipes.
func (n *normalizer) gridTable(p markdown.Paragraph) {
	width := strings.Count(n.Slice(p.Lines[0]), "+") - 1
	var rows []string
	row, headed := make([]string, width), false
	for _, line := range p.Lines[1:] {
		text := strings.TrimSpace(n.Slice(line))
		switch cells := strings.Split(text, "|"); {
		case gridRule.MatchString(text):
			headed = headed || len(rows) == 0 && strings.Contains(text, "=")
			rows, row = append(rows, strings.Join(row, " |")+" "), make([]string, width)
		case len(cells) == width+2:
			for i := range row {
				row[i] = " " + plain.OneLine(row[i]+" "+cells[i+1])
			}
		default:
			n.needsBuild(p.Lines[0], "begins a table whose cells are merged, so it is shown as code; write it with pipes")
			n.Block(p.Span(), plain.Fenced("text", n.Slice(p.Span())+"\n"))
			return
		}
	}
	if len(rows) > 0 {
		n.Block(p.Span(), pipeTable(rows, width, headed))
	}
}

func (n *normalizer) besideTable(s span) bool {
	before, after := strings.TrimRight(n.Source[:s.Start], " \t\n"), strings.TrimLeft(n.Source[s.End:], " \t\n")
	return n.Cells.Has(len(before)-1) || strings.HasSuffix(before, "|") || strings.HasSuffix(before, "-+") || strings.HasPrefix(after, "|")
}

// caption returns text in italics, after the number that its attributes give it.
func (n *normalizer) caption(text, list string) string {
	if m := label.FindStringSubmatch(list); m != nil && n.labels[m[1]] != "" {
		text = strings.TrimSuffix(n.labels[m[1]]+": "+text, ": ")
	}
	return withCaption("", with(tags.Tag{}, "caption", text))
}

// crossReferences converts @fig-pot and @sec-brewing.
func (n *normalizer) crossReferences() {
	if !n.Dialect.Pandoc {
		return
	}
	sections := map[string]string{}
	for _, h := range n.Headings {
		if m := headingAttributes.FindStringSubmatch(h.Plain); m != nil {
			sections[m[1]] = strings.TrimSuffix(h.Plain, m[0])
		}
	}
	for _, m := range n.Matches("@", crossReference) {
		id := m.Groups[1] + m.Groups[3]
		id = strings.ToLower(id[:1]) + id[1:]
		kind, _, _ := strings.Cut(id, "-")
		name, number, _ := strings.Cut(n.labels[id], " ")
		switch {
		case numbered[kind] == "" && kind != "sec", !n.isText(m.End - 1), m.Start > 0 && endsWord(n.Source[:m.Start]) && m.Groups[2] == "":
		case sections[id] != "":
			n.Replace(m.Span, plain.Link(sections[id], "#"+id))
		case name == "":
			n.needsBuild(m.Span, "refers to nothing in the article, so only its label is kept; write out the reference")
			n.Replace(m.Span, id)
		case m.Groups[0]+m.Groups[2] == "-":
			n.Replace(m.Span, number)
		default:
			n.Replace(m.Span, n.labels[id])
		}
	}
	for _, m := range n.Matches(`\@ref`, bookdownRef) {
		n.needsBuild(m.Span, unknownValue)
		n.Replace(m.Span, plain.Unknown)
	}
}

func endsWord(text string) bool { return plain.Letters(text[len(text)-1:]) != "" }

var (
	pageCommand = regexp.MustCompile(`\\(?:newpage|pagebreak|clearpage|bigskip|medskip|smallskip|noindent|[vh]space\*?\{[^{}]*\})`)
	hardSpace   = regexp.MustCompile(`\\ `)
)

// pandocLines converts line blocks and hard spaces, and removes the commands
// that are only for print.
func (n *normalizer) pandocLines() {
	if !n.Dialect.Pandoc {
		return
	}
	for _, m := range n.Matches(`\`, pageCommand) {
		if n.Alone(m.Span) {
			n.Remove(m.Span)
		}
	}
	for _, m := range n.Matches(`\ `, hardSpace) {
		if n.isText(m.Start) {
			n.Replace(m.Span, "&nbsp;")
		}
	}
	for _, p := range n.Paragraphs {
		if slices.ContainsFunc(p.Lines, func(line span) bool { return !strings.HasPrefix(n.Slice(line), "| ") || n.innerPipes(line) > 0 }) {
			continue
		}
		for i, line := range p.Lines {
			if n.Replace(span{Start: line.Start, End: line.Start + len("| ")}, ""); i+1 < len(p.Lines) {
				n.Insert(line.End, `\`)
			}
		}
	}
}
