package normalize

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// A Kind is what a tag stands for.
type Kind string

// The kinds. The first ones are the ComponentKinds.
const (
	Code    Kind = "code"
	Details Kind = "details"
	Drop    Kind = "drop"
	Embed   Kind = "embed"
	Image   Kind = "image"
	Link    Kind = "link"
	Quote   Kind = "quote"
	Text    Kind = "text"
	Video   Kind = "video"

	// Formula is displayed if it has its lines to itself. The other two say.
	Formula        Kind = "formula"
	InlineFormula  Kind = "inline formula"
	DisplayFormula Kind = "display formula"
	anchor         Kind = "anchor"
)

// ComponentKinds are what a site's own shortcode or component can be mapped to.
var ComponentKinds = []string{"code", "details", "drop", "embed", "image", "link", "quote", "text", "video"}

// mapping returns the kind that the user gave a name, in any case.
func (n *normalizer) mapping(name string) (Kind, bool) {
	if kind, ok := n.Components[name]; ok {
		return Kind(kind), true
	}
	for _, key := range slices.Sorted(maps.Keys(n.Components)) {
		if strings.EqualFold(key, name) {
			return Kind(n.Components[key]), true
		}
	}
	return "", false
}

// component converts a shortcode, a Liquid tag or a JSX component.
func (n *normalizer) component(t tags.Tag) {
	kind, mapped := n.mapping(t.Name)
	if !mapped {
		kind = guessKind(t)
	}
	n.convert(t, kind)
}

func (n *normalizer) convert(t tags.Tag, kind Kind) {
	switch kind {
	case anchor:
		n.Put(t.Span, openingTag("a", tags.Args{{Name: "id", Value: t.Args.Get("id")}})+"</a>")
	case Code:
		n.code(t)
	case Details:
		n.details(t, cmp.Or(t.Args.Get("summary", "title", "label"), t.Args.At(0)))
	case Drop:
		n.Remove(n.Whole(t))
	case Embed:
		n.embedComponent(t)
	case Formula:
		n.formula(t, strings.Trim(n.Slice(t.Inner()), " \n$"), n.Alone(t.Whole()))
	case InlineFormula, DisplayFormula:
		n.formula(t, strings.TrimSpace(n.Slice(t.Inner())), kind == DisplayFormula)
	case Image:
		n.imageComponent(t)
	case Link:
		n.linkComponent(t)
	case Quote:
		label := quoteLabel(t)
		if admonitionKinds[strings.ToLower(label)] && strings.HasPrefix(strings.TrimLeft(n.Slice(t.Inner()), " \t\n"), "**") {
			label = "" // The author has written one.
		}
		n.quote(t, label)
	case Text:
		n.keepText(t)
	case Video:
		n.video(t, source(t))
	default:
		n.unmapped(t)
	}
}

var (
	imageName = regexp.MustCompile(`im(?:g|age)|fig(?:ure|$)|picture|photo|screenshot`)
	quoteName = tags.Names("admonition aside callout blockquote quote")
	// boxName is of the tags that are admonitions when they have a kind or a title.
	boxName = tags.Names("alert box hint message notice")
	// codeName is of the tags whose content is code when they name a language.
	codeName = tags.Names("code prism tab")
	// scriptName is of the tags whose content is not for reading.
	scriptName = tags.Names("chart css echarts js plotly script style")
	foldName   = tags.Names("accordion collapse expand spoiler")
	tabName    = tags.Names("tabs tabitem tab tabpane steps code-group codegroup")
)

// guessKind recognises the generators' own components, and those whose name and
// arguments leave no doubt.
func guessKind(t tags.Tag) Kind {
	name, src := strings.ToLower(t.Name), source(t)
	switch {
	case imageName.MatchString(name) && (t.Args.Get("src") != "" || isImage(src)):
		return Image
	case (strings.Contains(name, "video") || name == "audio") && IsMedia(src):
		return Video
	case name == "video" && (watchPage.MatchString(src) || playerPage(src) != ""), providerOf(t) != "" && embedAddress(t) != "":
		return Embed
	case (name == "link" || name == "linkcard") && t.Args.Get("to", "href") != "":
		return Link
	case name == "link" && t.Empty && t.Args.Get("id") != "":
		return anchor
	case (name == "code" || name == "codeblock") && t.Args.Get("code") != "":
		return Code
	case quoteName[name] && (t.Paired() || t.Args.Get("text", "content") != ""):
		return Quote
	case !t.Paired():
		return ""
	case (boxName[name] || admonitionKinds[name]) && quoteLabel(t) != "":
		return Quote
	case name == "highlight" && t.Kind == tags.Shortcode, name == "codeblock", name == "mermaid",
		codeName[name] && t.Args.Get("lang", "language", "codelang") != "" && t.Args.Get("text") != "true":
		return Code
	case name == "katex" || name == "math":
		return Formula
	case name == "details", t.Args.Get("summary") != "" && foldName[name]:
		return Details
	case tabName[name], name == "rawhtml":
		return Text
	}
	return ""
}

// source returns the file that a component shows.
func source(t tags.Tag) string {
	if src := t.Args.Get("src", "sources", "image", "img", "image_path", "path", "file", "filename", "url"); src != "" {
		return src
	}
	for _, arg := range t.Args {
		if isImage(arg.Value) || IsMedia(arg.Value) {
			return arg.Value
		}
	}
	return t.Args.At(0)
}

// unmapped keeps what words it can of a component that only the site can render.
func (n *normalizer) unmapped(t tags.Tag) {
	outcome := "it is left out"
	switch url, text := linkParts(t); {
	case t.Paired() && t.Args.Get("href") != "" && n.isPhrase(t.Inner()), !t.Paired() && url != "" && text != "":
		outcome = "it becomes a link"
		n.linkComponent(t)
	case !t.Paired() && isImage(source(t)):
		outcome = "only its image is kept"
		n.imageComponent(t)
	case scriptName[strings.ToLower(t.Name)]:
		n.Remove(n.Whole(t))
	case t.Paired(), t.Args.Get("content", "text") != "":
		outcome = "only its text is kept"
		n.keepText(t)
	default:
		n.Remove(t.Span)
	}
	n.needsBuild(t.Span, fmt.Sprintf("is the site's own, so %s; say what it is with `components: {%s: KIND}` (%s)",
		outcome, t.Name, strings.Join(ComponentKinds, ", ")))
}

// needsBuild warns of what only the site's build can show, in words that follow
// it and end with advice. The rendered page has it, if there is one.
func (n *normalizer) needsBuild(s span, words string) {
	if n.Dialect.Generated && n.Site.URL() != "" {
		words += ", or set `body: site`"
	}
	n.Warn(s.Start, "%s %s", n.Excerpt(s), words)
}

// omitUnbuilt is omit for what only the site's build can show.
func (n *normalizer) omitUnbuilt(t tags.Tag, words string) {
	n.needsBuild(t.Span, words)
	n.Remove(n.Whole(t))
}

// isPhrase reports text that is short enough to be a link's.
func (n *normalizer) isPhrase(s span) bool {
	return s.End-s.Start < 500 && !strings.Contains(strings.TrimSpace(n.Slice(s)), "\n")
}

// keepText keeps a component's content, under its title if it has one.
func (n *normalizer) keepText(t tags.Tag) {
	if !t.Paired() {
		n.Put(t.Span, cmp.Or(t.Args.Get("content", "text", "title", "label"), t.Args.At(0)))
		return
	}
	title := t.Args.Get("title", "label", "header", "name", "summary")
	if tabName[strings.ToLower(t.Name)] && !strings.HasSuffix(t.Name, "s") {
		title = cmp.Or(title, t.Args.Get("value", "tabname"), t.Args.At(0))
	}
	if title != "" && (n.Alone(t.Span) || n.Alone(t.Whole())) {
		n.Block(t.Span, plain.Bold(title))
	} else {
		n.Put(t.Span, "")
	}
	n.Put(t.Closing, withCaption("", t))
}

func (n *normalizer) formula(t tags.Tag, tex string, display bool) {
	s := n.Whole(t)
	f := plain.Formula{TeX: tex, Display: display && !n.OneLine(s.Start), Multiline: strings.Contains(n.Slice(s), "\n")}
	if f.Display {
		n.Block(s, n.Add(f))
	} else {
		n.Replace(s, n.Add(f))
	}
}

// unwrap removes a pair of tags and keeps what is between them.
func (n *normalizer) unwrap(t tags.Tag) {
	n.Remove(t.Span)
	if t.Paired() {
		n.Remove(t.Closing)
	}
}

// omit removes a tag with its content, and warns of it in words that follow the tag.
func (n *normalizer) omit(t tags.Tag, words string) {
	n.Warn(t.Start, "%s %s", n.Excerpt(t.Span), words)
	n.Remove(n.Whole(t))
}

// omitTags is omit that keeps the content.
func (n *normalizer) omitTags(t tags.Tag, words string) {
	n.Warn(t.Start, "%s %s", n.Excerpt(t.Span), words)
	n.unwrap(t)
}

func withCaption(text string, t tags.Tag) string {
	caption := plain.OneLine(t.Args.Get("caption"))
	if caption == "" {
		return text
	}
	if !strings.Contains(caption, "*") {
		caption = "*" + caption + "*"
	}
	return strings.TrimLeft(text+"\n\n"+caption, "\n")
}

func (n *normalizer) imageComponent(t tags.Tag) {
	src := source(t)
	if src == "" {
		n.needsBuild(t.Span, "names no file, so it is left out; give it a src in quotes")
		n.unwrap(t)
		return
	}
	alt := t.Args.Get("alt", "title")
	if alt == "" && t.Args.At(0) == src {
		alt = t.Args.At(1)
	} else if last := t.Args[len(t.Args)-1]; alt == "" && last.Name == "" && !last.Computed && last.Value != src {
		alt = last.Value
	}
	alt = plain.WithoutLinks(alt)
	image := "![" + plain.EscapeLabel(alt) + "](" + plain.Destination(src) + ")"
	if n.inHTML(t.Span) {
		image = openingTag("img", tags.Args{{Name: "src", Value: n.image(t.Start, src)}, {Name: "alt", Value: alt}})
	} else if href := t.Args.Get("link", "href"); href != "" {
		image = "[" + image + "](" + plain.Destination(href) + ")"
	}
	t.Args = tags.Args{{Name: "caption", Value: imageCaption(t)}}
	if captioned := withCaption(image, t); captioned != image {
		n.Block(t.Span, captioned)
	} else {
		n.Put(t.Span, image)
	}
	if t.Paired() {
		n.Put(t.Closing, "")
	}
}

// imageCaption returns the words that a site shows under an image: its title,
// unless that stands in for the alt text, its caption and its credit.
func imageCaption(t tags.Tag) string {
	title, caption, credit := t.Args.Get("title"), t.Args.Get("caption"), t.Args.Get("attr", "credit")
	if title == caption || t.Name != "figure" && (t.Args.Get("alt") == "" || caption != "") {
		title = ""
	}
	if url := t.Args.Get("attrlink"); credit != "" && url != "" {
		credit = plain.Link(credit, url)
	}
	return strings.Join(slices.DeleteFunc([]string{title, caption, credit}, func(s string) bool { return s == "" }), " — ")
}

// inHTML reports whether s follows an HTML tag at the start of its line, where
// a platform may not read Markdown.
func (n *normalizer) inHTML(s span) bool {
	start := n.LineStart(s.Start)
	return tags.StartsBlock(strings.TrimLeft(n.Source[start:min(s.Start, start+200)], " \t>"))
}

// linkAt returns a link in the syntax that is read at s. One in Markdown is left
// for the addresses pass to resolve.
func (n *normalizer) linkAt(s span, text, ref string) string {
	if !n.inHTML(s) {
		return plain.Link(text, ref)
	}
	return n.resolvedLinkAt(s, text, n.address(s.Start, ref))
}

// resolvedLinkAt is linkAt for an absolute address, or only the text for "".
func (n *normalizer) resolvedLinkAt(s span, text, url string) string {
	switch inHTML := n.inHTML(s); {
	case inHTML && url != "":
		return openingTag("a", tags.Args{{Name: "href", Value: url}}) + plain.EscapeHTML(text) + "</a>"
	case inHTML:
		return plain.EscapeHTML(text)
	case url != "":
		return plain.Link(text, url)
	}
	return plain.EscapeLabel(text)
}

// linkParts returns the address and the words among a component's arguments.
func linkParts(t tags.Tag) (url, text string) {
	url, text = t.Args.Get("to", "href", "url", "link"), t.Args.Get("text", "title", "label", "name")
	for _, arg := range t.Args {
		switch {
		case arg.Name != "":
		case plain.IsAbsolute(arg.Value) || strings.HasPrefix(arg.Value, "/"):
			url = cmp.Or(url, arg.Value)
		case !arg.Computed:
			text = cmp.Or(text, arg.Value)
		}
	}
	return url, text
}

func (n *normalizer) linkComponent(t tags.Tag) {
	url, text := linkParts(t)
	inner := n.Slice(t.Inner())
	switch {
	case url == "":
		n.Warn(t.Start, "%s names no address, so only its text is kept; give it an href", n.Excerpt(t.Span))
		n.keepText(t)
	case strings.HasPrefix(n.Source[t.Whole().End:], "</a>") && !t.Paired(): // inside a link already
		n.Replace(t.Span, plain.EscapeHTML(cmp.Or(text, url)))
	case strings.TrimSpace(inner) == "":
		n.Put(n.Whole(t), n.linkAt(t.Span, cmp.Or(text, url), url))
	default:
		n.Replace(span{Start: t.Start, End: t.Closing.Start - len(strings.TrimLeft(inner, " \t\n"))}, "[")
		n.Replace(span{Start: t.End + len(strings.TrimRight(inner, " \t\n")), End: t.Closing.End}, "]("+plain.Destination(url)+")")
	}
}

// unframe removes the lines that open and close a container, which still part
// its content from what is around it.
func (n *normalizer) unframe(t tags.Tag) {
	n.Block(t.Span, "")
	n.Block(t.Closing, "")
}

// with returns t with these names and values as its only arguments.
func with(t tags.Tag, pairs ...string) tags.Tag {
	t.Text, t.Args = "", nil
	for pair := range slices.Chunk(pairs, 2) {
		t.Args = append(t.Args, tags.Arg{Name: pair[0], Value: pair[1]})
	}
	return t
}
