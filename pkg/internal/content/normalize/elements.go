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
	case n.Dialect.Hexo && tabComment.MatchString(t.Text):
		n.Block(t.Span, plain.Bold(tabComment.FindStringSubmatch(t.Text)[1]))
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
		n.needsBuild(t.Span, "is JavaScript, which only the site can run, so it is left out; write out its result")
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

// lightSource finds the code for the light one of a themed pair of images.
var lightSource = regexp.MustCompile(`\blight:\s*([^,}\n]+)`)

// withProps evaluates a tag's JavaScript attributes and drops those it cannot.
func (n *normalizer) withProps(t tags.Tag) (tag tags.Tag, computed bool) {
	var args tags.Args
	for _, arg := range t.Args {
		ok := true
		if arg.Computed {
			computed = true
			if m := lightSource.FindStringSubmatch(arg.Value); m != nil && arg.Name == "sources" {
				arg.Value = cmp.Or(strings.TrimSpace(m[1]), arg.Value)
			}
			arg.Value, ok = n.script(arg.Value)
		}
		if ok && arg.Name != "..." {
			args = append(args, tags.Arg{Name: arg.Name, Value: arg.Value})
		}
	}
	t.Args = args
	return t, computed
}

// standard converts an element of HTML itself. computed says that its
// attributes held JavaScript, so that the tag cannot stay as written.
func (n *normalizer) standard(t tags.Tag, rest []tags.Tag, computed bool) {
	switch name := t.Name; {
	case name == "script" && playerPage(t.Args.Get("src")) != "":
		n.Embed(n.Whole(t), playerPage(t.Args.Get("src")))
	case name == "progress" && t.Args.Get("value") != "":
		n.Replace(n.Whole(t), t.Args.Get("value")+"/"+cmp.Or(t.Args.Get("max"), "1"))
	case activeElements[name]:
		n.omit(t, siteOnly)
	case fallbackElements[name]:
		n.omitTags(t, "works only on the site, so only its text is kept; link to the original instead")
	case name == "iframe":
		n.iframe(t)
	case name == "video" || name == "audio":
		source, _ := n.withProps(t.Child("source", rest))
		n.video(t, cmp.Or(t.Args.Get("src"), source.Args.Get("src")))
	case name == "picture" || name == "source" || name == "track" || name == "noscript":
		n.unwrap(t)
	case name == "img":
		n.img(t, computed)
	case name == "a":
		n.anchor(t, computed)
	case t.Paired() && slices.ContainsFunc(n.Syntaxes, func(s Reading) bool { return !s.Kept && s.IsCallout != nil && s.IsCallout(t) }):
		n.quote(t, "")
	case computed:
		n.Replace(t.Span, openingTag(name, t.Args))
	case bareMarkdown(t):
		n.setAttribute(t, "markdown", "1")
	}
}

const siteOnly = "works only on the site, so it is left out; show an image or a link instead"

// setAttribute rewrites a tag with a new value for one attribute.
func (n *normalizer) setAttribute(t tags.Tag, name, value string) {
	t.Args = slices.DeleteFunc(slices.Clone(t.Args), func(a tags.Arg) bool {
		return strings.EqualFold(a.Name, name) || responsive[strings.ToLower(a.Name)]
	})
	n.Replace(t.Span, openingTag(t.Name, slices.Insert(t.Args, 0, tags.Arg{Name: name, Value: value})))
}

// responsive attributes hold more addresses, and no platform keeps them.
var responsive = tags.Names("srcset sizes data-src data-srcset")

func (n *normalizer) img(t tags.Tag, computed bool) {
	firstOfSet, _, _ := strings.Cut(strings.TrimSpace(t.Args.Get("srcset")), " ")
	src := cmp.Or(t.Args.Get("data-src", "src"), firstOfSet)
	if src == "" {
		n.omit(t, siteOnly)
		return
	}
	switch url := n.image(t.Start, src); {
	case url == "":
		n.Edit(t.Span, plain.EscapeHTML(t.Args.Get("alt")), markdown.Inline)
	case url != src || computed || t.Args.Get("srcset", "data-src") != "":
		n.setAttribute(t, "src", url)
	}
	if t.Paired() {
		n.Remove(t.Closing)
	}
}

// anchor makes an href absolute. Fragments wait for the addresses pass, when
// the headings are known.
func (n *normalizer) anchor(t tags.Tag, computed bool) {
	href := t.Args.Get("href")
	url := href
	if href != "" && !strings.HasPrefix(href, "#") {
		url = n.address(t.Start, href)
	}
	switch {
	case href == "" && computed:
		n.omitTags(t, "has an address only when the site is built, so the link becomes plain text; write the address in quotes")
	case url == "" && href != "":
		n.unwrap(t)
	case url != href || computed:
		n.setAttribute(t, "href", url)
	}
}

func openingTag(name string, attributes tags.Args) string {
	var tag strings.Builder
	tag.WriteString("<" + name)
	for _, a := range attributes {
		if tag.WriteString(" " + a.Name); a.Value != "" || a.Name == "alt" {
			tag.WriteString(`="` + plain.EscapeHTML(plain.OneLine(a.Value)) + `"`)
		}
	}
	return tag.String() + ">"
}

var (
	fenceLine   = regexp.MustCompile("^(?:```+|~~~+)")
	opensParent = regexp.MustCompile(`^(?:<[A-Za-z][\w.-]*(?:\s.*[^/])?|[\w-]+(?:=.*)? |["'}]+ )?>$`)
)

// unindentElements moves the children of an element back to its own column,
// where the generator reads them as Markdown and a platform would see code.
func (n *normalizer) unindentElements() {
	indented := slices.ContainsFunc(n.CodeBlocks, func(b markdown.CodeBlock) bool { return b.Fence == "" })
	if !n.Dialect.NestedHTML || !n.Dialect.JSX && !indented {
		return
	}
	type level struct{ parent, cut int } // the parent's indentation; what its children lose in all
	var (
		levels   []level
		parent   = -1 // the indentation of a tag that has just opened
		opening  int  // that of the last line to begin with a tag
		verbatim string
	)
	for _, line := range n.Lines() {
		content := strings.TrimLeft(n.Slice(line), " \t")
		indent := line.End - line.Start - len(content)
		if content = strings.TrimSpace(content); content == "" {
			if !n.Dialect.JSX {
				parent = -1
			}
			continue
		}
		cut := 0
		for ; len(levels) > 0; levels = levels[:len(levels)-1] {
			if top := levels[len(levels)-1]; verbatim != "" || indent > top.parent {
				cut = top.cut
				break
			}
		}
		if parent >= 0 && indent > parent {
			cut += indent - parent
			levels = append(levels, level{parent, cut})
		}
		if width := min(cut, indent); width > 0 && !n.Preformatted.Has(line.Start) {
			n.Replace(span{Start: line.Start, End: line.Start + width}, "")
		}

		if parent = -1; content[0] == '<' {
			opening = indent
		}
		switch {
		case verbatim != "":
			if strings.HasPrefix(content, verbatim) && strings.Trim(content, verbatim[:1]) == "" {
				verbatim = ""
			}
		case fenceLine.MatchString(content) && !strings.Contains(strings.TrimLeft(content, "`"), "`"):
			verbatim = fenceLine.FindString(content)
		case cut == 0 && n.Code.Has(line.End-1), n.Preformatted.Has(line.End - 1):
		case opensParent.MatchString(content) && !strings.Contains(content, "</") && (content != ">" || n.Prefix(line.Start) == ""):
			parent = opening
		}
	}
}

// joinTagEnds moves up the ">" that ends a tag of several lines, which Markdown
// would read as the start of a quote.
func (n *normalizer) joinTagEnds() {
	if len(n.Quotes) == 0 {
		return
	}
	for _, t := range n.allTags() {
		text := n.Slice(t.Span)
		head := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(text, "}}"), ">"), " \t")
		if strings.HasSuffix(head, "\n") && strings.Contains(text[len(head):], ">") && !n.Code.Has(t.Start) && !strings.Contains(n.Prefix(t.Start), ">") {
			n.Replace(span{Start: t.Start + len(head) - 1, End: t.Start + strings.LastIndexByte(text, '>')}, " ")
		}
	}
}

func (n *normalizer) allTags() []tags.Tag {
	elements, _ := tags.Elements(n.Source, n.Dialect.JSX, n.Literal) // The elements pass reports its error.
	return slices.Concat(n.templateTags(), elements)
}
