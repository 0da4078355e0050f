package normalize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	// kramdown's {: .class} and {::options /}, and the {.class} of Hugo and markdown-it.
	attributes      = regexp.MustCompile(`\{(?::[:/ .#a-z][^{}\n]*|:|(?: ?(?:[.#][A-Za-z][\w-]*|[a-z-]+=(?:"[^"\n]*"|[\w%]+)))+ ?)\}`)
	kramdownComment = regexp.MustCompile(`(?s)\{::comment\}.*?\{:/(?:comment)?\}`)
	abbreviation    = regexp.MustCompile(`\*\[[^\[\]\n]+\]:.*`)
)

// kramdownMarks removes comments, and the definitions of abbreviations, which
// are only tooltips.
func (n *normalizer) kramdownMarks() {
	for _, m := range n.LongMatches("{:/", kramdownComment) {
		n.Remove(m.Span)
	}
	for _, m := range n.Matches("*[", abbreviation) {
		if n.Dialect.Templates.Liquid && m.Start == n.LineStart(m.Start) {
			n.Remove(m.Span)
		}
	}
}

// attributeLists removes the attributes that style a site's page. Those of
// headings stay until the addresses pass has read their ids.
func (n *normalizer) attributeLists() {
	for _, m := range n.Matches("{", attributes) {
		text := n.Slice(m.Span)
		n.titleFence(m.Span)
		follows := m.Start > 0 && strings.IndexByte(")]*_`", n.Source[m.Start-1]) >= 0
		if strings.Contains(text, "#") && m.Start > 0 && n.Source[m.Start-1] == '\n' && n.endsHeading(span{End: m.Start - 1}) {
			n.Replace(span{Start: m.Start - 1, End: m.Start}, " ")
		} else if (follows || n.Alone(m.Span) || text[1] == ':' && n.Dialect.Templates.Liquid) && !n.endsHeading(m.Span) {
			n.Remove(m.Span)
		}
	}
}

// titleFence moves a file's name from the attributes under a code block, where
// Chirpy has it, to the fence.
func (n *normalizer) titleFence(list span) {
	i, isBelow := slices.BinarySearchFunc(n.CodeBlocks, n.LineStart(list.Start)-1, func(b markdown.CodeBlock, end int) int { return b.End - end })
	if !isBelow || n.CodeBlocks[i].Fence == "" || !n.Alone(list) {
		return
	}
	if title := markdown.TitleAttribute(n.Slice(list)); title != "" {
		n.Insert(n.CodeBlocks[i].Info.End, " "+title)
	}
}

// nestedFootnotes moves out the notes that a formatter has indented under the
// note above them, where no platform looks for one.
func (n *normalizer) nestedFootnotes() {
	end := 0
	for _, note := range n.Footnotes {
		line := span{Start: n.LineStart(note.Start), End: note.Start}
		if note.Start < end && strings.TrimSpace(n.Slice(line)) == "" {
			n.Replace(line, "")
		}
		end = max(end, note.End)
	}
}

var (
	kramdownTOC = regexp.MustCompile(`(?:[-*]|1\.) .*\n *\{: ?toc\}`)
	tocMarker   = regexp.MustCompile(`\[\[?_?(?:toc|TOC)_?\]\]?`)
	tocHeading  = regexp.MustCompile(`(?i)^(?:(?:table of )?contents|toc):?$`)
)

const noContents = "the table of contents is made by the site, so it is left out"

// contentsMarkers removes what asks the site for a table of contents.
func (n *normalizer) contentsMarkers() {
	for _, m := range slices.Concat(n.LongMatches("toc}", kramdownTOC), n.Matches("toc", tocMarker), n.Matches("TOC", tocMarker)) {
		if n.Alone(m.Span) {
			n.Warn(m.Start, noContents)
			n.Remove(m.Span)
		}
	}
}

// asksForContents tells [[toc]] from a link to a page of that name.
func (n *normalizer) asksForContents(s span, name string) bool {
	if tocMarker.FindString(n.Slice(s)) != n.Slice(s) || !n.Alone(s) {
		return false
	}
	_, isPage := n.Site.Page(name)
	return !isPage
}

// contentsHeadings removes a "Table of contents" that has nothing under it:
// remark-toc fills it in, or a marker stood there.
func (n *normalizer) contentsHeadings() {
	level := func(heading span) int { return len(n.Slice(heading)) - len(strings.TrimLeft(n.Slice(heading), "#")) }
	for i := 1; i < len(n.Headings); i++ {
		h, next := n.Headings[i-1], n.Headings[i]
		if tocHeading.MatchString(h.Plain) && level(next.Span) <= level(h.Span) && strings.TrimSpace(n.Source[h.End:next.Start]) == "" {
			n.Warn(h.Start, noContents)
			n.Remove(h.Span)
		}
	}
}

var (
	queries    = tags.Names("dataview dataviewjs query base tasks")
	wikiLink   = regexp.MustCompile(`(!?)\[\[((?:[^\[\]\n]|\[[^\[\]\n]*\])+)\]\]`)
	imageSize  = regexp.MustCompile(`(?:^|\|) *\d+(?:x\d+)? *$`)
	highlight  = regexp.MustCompile(`==([^\s=](?:[^=\n]*[^\s=])?)==`)
	blockID    = regexp.MustCompile(`(?m)(?:^| )\^[A-Za-z\d-]+$`)
	inlineNote = regexp.MustCompile(`\^\[((?:[^\[\]\n]|\[[^\[\]\n]*\]|\[\[[^\[\]\n]*\]\])+)\]`)
)

// obsidianComments removes %%comments%%, which are private. One that is never
// closed runs to the end, as it does in Obsidian.
func (n *normalizer) obsidianComments() {
	if !n.Dialect.Obsidian {
		return
	}
	marks := n.Find("%%")
	for ; len(marks) >= 2; marks = marks[2:] {
		n.Remove(span{Start: marks[0].Start, End: marks[1].End})
	}
	if len(marks) == 1 {
		n.Warn(marks[0].Start, "this %%%% comment is never closed, so everything after it is left out; end it with %%%%")
		n.Remove(span{Start: marks[0].Start, End: len(n.Source)})
	}
}

func (n *normalizer) obsidianMarks() {
	if !n.Dialect.Obsidian {
		return
	}
	for _, m := range n.Matches("==", highlight) {
		if n.Prose.Has(m.Start) && n.Prose.Has(m.End-1) || n.LinkText.Has(m.Start) && n.LinkText.Has(m.End-1) {
			n.Replace(span{Start: m.Start, End: m.Start + len("==")}, "<mark>")
			n.Replace(span{Start: m.End - len("=="), End: m.End}, "</mark>")
		}
	}
	for _, l := range n.Links {
		if size := imageSize.FindString(n.Slice(l.Label)); l.Image && strings.HasPrefix(size, "|") {
			n.Replace(span{Start: l.Label.End - len(size), End: l.Label.End}, "")
		}
	}
	for _, b := range n.CodeBlocks {
		if queries[strings.TrimSpace(n.Slice(b.Info))] {
			n.Warn(b.Start, "only Obsidian can run this query, so it is shown as code; write its result into the article")
		}
	}
	for _, m := range n.Matches("^", blockID) {
		n.Remove(m.Span)
	}
}

// inlineNotes makes a footnote of each "^[note]".
func (n *normalizer) inlineNotes() {
	if !n.Dialect.Obsidian {
		return
	}
	for i, m := range n.Matches("^[", inlineNote) {
		label := "[^inline-" + strconv.Itoa(i+1) + "]"
		n.Replace(m.Span, label)
		n.Insert(len(n.Source), "\n\n"+label+": "+m.Groups[0])
	}
}

// wikiLinks converts [[links]] and ![[embeds]]. Outside Obsidian, double
// brackets are a link only if they name a page or an image.
func (n *normalizer) wikiLinks() {
	for _, m := range n.Matches("[[", wikiLink) {
		target, label, _ := strings.Cut(strings.ReplaceAll(m.Groups[1], `\|`, "|"), "|")
		target, label = strings.TrimSpace(target), strings.TrimSpace(label)
		switch embed := m.Groups[0] != ""; {
		case strings.HasPrefix(n.Source[m.End:], "(") && n.OneLine(m.Start) && !n.Prose.Has(m.Start): // [[1]](url)
		case n.asksForContents(m.Span, target):
		case embed && IsMedia(target):
			n.video(tags.Tag{Span: m.Span}, target)
		case embed && isImage(target):
			n.Replace(m.Span, "!["+plain.EscapeLabel(imageSize.ReplaceAllString(label, ""))+"]("+plain.Destination(target)+")")
		default:
			// An edit that changes nothing would still overlap the others in its span.
			if text := n.wiki(m.Span, embed, target, label); text != n.Slice(m.Span) {
				n.Replace(m.Span, text)
			}
		}
	}
}

// wiki returns what the link to a note at s becomes.
func (n *normalizer) wiki(s span, embed bool, target, label string) string {
	name, heading, _ := strings.Cut(target, "#")
	fragment := ""
	if strings.HasPrefix(heading, "^") {
		heading = ""
	} else if heading != "" {
		fragment = "#" + plain.Slug(heading[strings.LastIndexByte(heading, '#')+1:])
	}
	label = cmp.Or(label, strings.Trim(strings.TrimSuffix(path.Base("/"+name), ".md")+" > "+heading, "/ >"), target)

	url, ok := "", name == "" && fragment != "" && n.Dialect.Obsidian
	if name != "" {
		url, ok = n.Site.Page(name)
	}
	switch {
	case ok && embed:
		n.Warn(s.Start, "a note cannot be shown inside another, so %q becomes a link", target)
		fallthrough
	case ok:
		return "[" + label + "](" + plain.Destination(url+fragment) + ")"
	case !n.Dialect.Obsidian:
		return n.Slice(s)
	case isImage(name) || IsMedia(name) || extension(name) == ".pdf":
		return "[" + label + "](" + plain.Destination(name) + ")"
	}
	n.Warn(s.Start, "%q is not a published note, so the link to it becomes plain text", target)
	return label
}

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
			n.Warn(m.Start, "%s is the site's own, so only its text is kept", n.Excerpt(m.Span))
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
