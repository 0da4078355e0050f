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

var (
	inlineElements = tags.Names(`a abbr acronym audio b bdi bdo big br cite code data del dfn em font i img ins kbd label
		mark noscript picture q rp rt ruby s samp small source span strike strong sub sup time track tt u var video wbr`)
	// activeElements do nothing once a platform has sanitised them.
	activeElements = tags.Names("script style head link meta template textarea select input svg math embed progress meter map")
	// fallbackElements are active too, but hold text that stands in for them.
	fallbackElements = tags.Names("button canvas form object")

	foldWords = regexp.MustCompile(`(?i)^(?:more|truncate|excerpt|cut|read ?more|break|(?:end|excerpt)[ _-]?(?:excerpt|end))$`)
)

// elements converts HTML and JSX.
func (n *normalizer) elements() {
	found := n.Elements(n.Dialect.JSX)
	for i, t := range found {
		switch {
		case t.Start < n.Covered:
		case t.Kind == tags.Comment:
			n.comment(t)
		case t.Kind == tags.Module:
			n.declare(t.Text)
			n.Remove(t.Span)
		case t.Kind == tags.Expression:
			n.expression(t)
		default:
			n.element(t, found[i+1:])
		}
	}
}

// jsxFragments removes the tags that have no name.
func (n *normalizer) jsxFragments() {
	if n.Dialect.MDX {
		for _, s := range slices.Concat(n.Find("<>"), n.Find("</>")) {
			n.Remove(s)
		}
	}
}

// mdxBlocks takes off the fence in which Docusaurus lets authors hide MDX from
// other tools.
func (n *normalizer) mdxBlocks() {
	for _, b := range n.CodeBlocks {
		if n.Dialect.JSX && strings.TrimSpace(n.Slice(b.Info)) == "mdx-code-block" {
			n.Block(b.Span, strings.TrimSpace(b.Code))
		}
	}
}

// commentID is how MDX gives a heading its id: {/* #brew */}.
var commentID = regexp.MustCompile(`^#?([^\s{}]+)$`)

func (n *normalizer) comment(t tags.Tag) {
	after := n.Source[t.End:]
	next := len(n.Source) - len(strings.TrimLeft(after, " \t\n"))
	switch {
	case foldWords.MatchString(t.Text):
		n.Put(t.Span, plain.Fold)
	case n.endsHeading(t.Span) && commentID.MatchString(t.Text):
		n.Replace(t.Span, commentID.ReplaceAllString(t.Text, "{#$1}"))
	case n.Alone(t.Span) && (t.Text == "" || n.Code.Has(next) && !strings.ContainsAny(n.Source[next:next+1], "`~")):
		n.Block(t.Span, plain.EmptyComment) // It parts a list from the next list, or from indented code.
	default:
		n.Remove(t.Span)
	}
}

var attributeList = regexp.MustCompile(`^[#.][\w-]+(?:\s|$)`)

func (n *normalizer) expression(t tags.Tag) {
	value, ok := n.script(t.Text)
	switch {
	case n.Preformatted.Has(t.Start) && ok:
		n.Replace(t.Span, plain.EscapeHTML(value))
	case ok && (n.Dialect.MDX || strings.TrimSpace(value) == ""):
		n.Edit(t.Span, strings.ReplaceAll(value, "<", "&lt;"), markdown.Inline)
	case !n.Dialect.MDX || n.Preformatted.Has(t.Start) || attributeList.MatchString(t.Text):
	case isDirective(n.Source[n.LineStart(t.Start):t.Start]):
	default:
		n.Warn(t.Start, "%s is JavaScript, which only the site can run, so it is left out; write its result into the article", n.Excerpt(t.Span))
		n.Put(t.Span, plain.Unknown)
	}
}

// standardName returns the element's name in HTML, or "" for a component.
func (n *normalizer) standardName(t tags.Tag) string {
	name := strings.ToLower(t.Name)
	_, mapped := n.Components[t.Name]
	switch {
	case t.Name != name && (n.Dialect.JSX || mapped || t.Name != strings.ToUpper(name) || len(name) == 1 && !t.Paired()):
		return ""
	case tags.Blocks[name] || inlineElements[name] || activeElements[name] || fallbackElements[name]:
		return name
	}
	return ""
}

func (n *normalizer) element(t tags.Tag, rest []tags.Tag) {
	t, computed := n.withProps(t)
	name := n.standardName(t)
	_, mapped := n.mapping(t.Name)
	switch {
	case name == "" && n.Preformatted.Has(t.Start):
	case name == "" && (t.Paired() || t.Empty || mapped && !t.Stray):
		n.component(t)
	case name == "": // "Vec<T>", which a platform would swallow
		n.Replace(span{Start: t.Start, End: t.Start + 1}, "&lt;")
	case t.Stray && (tags.Wrappers[name] || !tags.Blocks[name]):
		n.Remove(t.Span)
	case t.Stray:
	default:
		t.Name = name
		n.standard(t, rest, computed)
	}
}

// withProps evaluates a tag's JavaScript attributes and drops those it cannot.
func (n *normalizer) withProps(t tags.Tag) (tag tags.Tag, computed bool) {
	var args tags.Args
	for _, arg := range t.Args {
		ok := true
		if arg.Computed {
			computed = true
			arg.Value, ok = n.script(cmp.Or(lightImage(arg), arg.Value))
		}
		if ok && arg.Name != "..." {
			args = append(args, tags.Arg{Name: arg.Name, Value: arg.Value})
		}
	}
	t.Args = args
	return t, computed
}
