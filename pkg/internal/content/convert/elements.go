package convert

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	blockElements = set(`address article aside blockquote caption center col colgroup dd details dialog div dl dt
		fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe legend li main menu nav
		ol p pre section summary table tbody td tfoot th thead tr ul`)
	inlineElements = set(`a abbr acronym audio b bdi bdo big br cite code data del dfn em font i img ins kbd label
		mark noscript picture q rp rt ruby s samp small source span strike strong sub sup time track tt u var video wbr`)
	// activeElements do nothing once a platform has sanitised them.
	activeElements = set("script style head link meta template textarea select input svg math embed progress meter map")
	// fallbackElements are active too, but hold text that stands in for them.
	fallbackElements = set("button canvas form object")
	// wrappers only lay out a page, and dev.to drops them.
	wrappers   = set("article aside div footer header main nav section")
	tableParts = set("caption col colgroup dd dt figcaption li p tbody td tfoot th thead tr")
	// devToNames stand in for the elements that dev.to drops.
	devToNames = map[string]string{"i": "em", "s": "del", "strike": "del", "ins": "u", "tt": "code", "samp": "code"}

	openingTag = regexp.MustCompile(`^</?([a-z][a-z\d]*)(?:[\s>/]|$)`)
	foldWords  = regexp.MustCompile(`(?i)^(?:more|truncate|excerpt|cut|read ?more|break|(?:end|excerpt)[ _-]?(?:excerpt|end))$`)
)

func startsBlockTag(text string) bool {
	m := openingTag.FindStringSubmatch(text[:min(len(text), 16)])
	return m != nil && blockElements[m[1]]
}

// elements converts HTML and JSX.
func (c *converter) elements() {
	var destinations []span
	for _, l := range c.doc.Links {
		destinations = append(destinations, l.Destination.Span)
	}
	for _, d := range c.doc.Definitions {
		destinations = append(destinations, d.Destination.Span)
	}
	var found []tags.Tag
	if found, c.refusal = tags.Elements(c.doc.Source, c.Dialect.JSX, markdown.Merge(c.doc.Literal, destinations)); c.refusal != nil {
		return
	}
	p := page{converter: c, markdown: c.markdownBlocks()}
	for i, t := range found {
		switch p.rest = found[i+1:]; {
		case t.Start < c.covered:
		case t.Kind == tags.Comment:
			c.comment(t)
		case t.Kind == tags.Module:
			c.declare(t.Text)
			c.remove(t.Span)
		case t.Kind == tags.Expression:
			c.expression(t)
		default:
			p.element(t)
		}
	}
	if c.Dialect.MDX {
		for _, m := range c.matches(">", jsxFragment) {
			c.remove(m.span)
		}
	}
}

var jsxFragment = regexp.MustCompile(`</?>`)

// mdxBlocks takes off the fence in which Docusaurus lets authors hide MDX from
// other tools.
func (c *converter) mdxBlocks() {
	for _, b := range c.doc.CodeBlocks {
		if c.Dialect.JSX && strings.TrimSpace(c.text(b.Info)) == "mdx-code-block" {
			c.block(b.Span, strings.TrimSpace(b.Code))
		}
	}
}

var inlineMarkup = regexp.MustCompile("\\][(\\[]|[*`]|<https?:|\\b_")

// markdownBlocks returns a part of each block that is plainly Markdown.
func (c *converter) markdownBlocks() markdown.Spans {
	var blocks []span
	for _, start := range c.doc.Tables {
		blocks = append(blocks, span{Start: start, End: start + 1})
	}
	for _, b := range c.doc.CodeBlocks {
		blocks = append(blocks, b.Span)
	}
	for _, p := range c.doc.Paragraphs {
		text := c.text(span{Start: p.Lines[0].Start, End: p.Lines[len(p.Lines)-1].End})
		if !startsBlockTag(text) && (p.Nested || c.doc.LineAbove(p.Lines[0].Start) == "" && inlineMarkup.MatchString(text)) {
			blocks = append(blocks, span{Start: p.Lines[0].Start, End: p.Lines[0].Start + 1})
		}
	}
	for _, h := range c.doc.Headings {
		blocks = append(blocks, span{Start: h.Start, End: h.Start + 1})
	}
	return markdown.Merge(blocks)
}

// A page is the state of the elements pass.
type page struct {
	*converter
	markdown  markdown.Spans // the blocks that are plainly Markdown
	rest      []tags.Tag     // the tags after the current one
	flattened int            // the end of the table or list that is being flattened
	structure int            // the end of the table or list that is being kept
}

const emptyComment = "<!-- -->"

// commentID is how MDX gives a heading its id: {/* #brew */}.
var commentID = regexp.MustCompile(`^#?([^\s{}]+)$`)

func (c *converter) comment(t tags.Tag) {
	after := c.doc.Source[t.End:]
	next := len(c.doc.Source) - len(strings.TrimLeft(after, " \t\n"))
	switch {
	case foldWords.MatchString(t.Text):
		c.put(t.Span, fold)
	case c.endsHeading(t.Span) && commentID.MatchString(t.Text):
		c.replace(t.Span, commentID.ReplaceAllString(t.Text, "{#$1}"))
	case c.doc.Alone(t.Span) && (t.Text == "" || c.doc.Code.Has(next) && !strings.ContainsAny(c.doc.Source[next:next+1], "`~")):
		c.block(t.Span, emptyComment) // It parts a list from the next list, or from indented code.
	default:
		c.remove(t.Span)
	}
}

var attributeList = regexp.MustCompile(`^[#.][\w-]+(?:\s|$)`)

func (c *converter) expression(t tags.Tag) {
	value, ok := c.script(t.Text)
	switch {
	case c.doc.Preformatted.Has(t.Start) && ok:
		c.replace(t.Span, escapeHTML(value))
	case ok && (c.Dialect.MDX || strings.TrimSpace(value) == ""):
		c.edit(t.Span, strings.ReplaceAll(value, "<", "&lt;"), markdown.Inline)
	case !c.Dialect.MDX || c.doc.Preformatted.Has(t.Start) || attributeList.MatchString(t.Text):
	case isDirective(c.doc.Source[c.doc.LineStart(t.Start):t.Start]):
	default:
		c.warn(t.Start, "%s is JavaScript, which only the site can run, so it is left out; write its result into the article", c.excerpt(t.Span))
		c.put(t.Span, unknown)
	}
}

// standardName returns the element's name in HTML, or "" for a component.
func (c *converter) standardName(t tags.Tag) string {
	name := strings.ToLower(t.Name)
	_, mapped := c.Components[t.Name]
	switch {
	case t.Name != name && (c.Dialect.JSX || mapped || t.Name != strings.ToUpper(name) || len(name) == 1 && !t.Paired()):
		return ""
	case blockElements[name] || inlineElements[name] || activeElements[name] || fallbackElements[name]:
		return name
	}
	return ""
}

func (p *page) element(t tags.Tag) {
	t, computed := p.withProps(t)
	name := p.standardName(t)
	_, mapped := p.mapping(t.Name)
	switch {
	case name == "" && p.doc.Preformatted.Has(t.Start):
	case name == "" && (t.Paired() || t.Empty || mapped && !t.Stray):
		p.component(t)
	case name == "": // "Vec<T>", which a platform would swallow
		p.replace(span{Start: t.Start, End: t.Start + 1}, "&lt;")
	case t.Stray && (wrappers[name] || !blockElements[name]):
		p.remove(t.Span)
	case t.Stray:
	default:
		t.Name = name
		p.standard(t, computed)
	}
}

// withProps evaluates a tag's JavaScript attributes and drops those it cannot.
func (c *converter) withProps(t tags.Tag) (tag tags.Tag, computed bool) {
	var args tags.Args
	for _, arg := range t.Args {
		ok := true
		if arg.Computed {
			computed = true
			arg.Value, ok = c.script(cmp.Or(lightImage(arg), arg.Value))
		}
		if ok && arg.Name != "..." {
			args = append(args, tags.Arg{Name: arg.Name, Value: arg.Value})
		}
	}
	t.Args = args
	return t, computed
}
