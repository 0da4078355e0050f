package convert

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// ComponentKinds are what a site's own shortcode or component can be mapped to.
var ComponentKinds = []string{"code", "details", "drop", "embed", "image", "link", "quote", "text", "video"}

// mapping returns the kind that the user gave a name, in any case.
func (c *converter) mapping(name string) (kind string, ok bool) {
	if kind, ok := c.Components[name]; ok {
		return kind, true
	}
	for _, key := range slices.Sorted(maps.Keys(c.Components)) {
		if strings.EqualFold(key, name) {
			return c.Components[key], true
		}
	}
	return "", false
}

// component converts a shortcode, a Liquid tag or a JSX component.
func (c *converter) component(t tags.Tag) {
	kind, mapped := c.mapping(t.Name)
	if !mapped {
		kind = guessKind(t)
	}
	switch kind {
	case "anchor":
		c.put(t.Span, element("a", tags.Args{{Name: "id", Value: t.Args.Get("id")}})+"</a>")
	case "code":
		c.code(t)
	case "details":
		c.details(t, cmp.Or(t.Args.Get("summary", "title", "label"), t.Args.At(0)))
	case "drop":
		c.remove(c.whole(t))
	case "embed":
		c.embedComponent(t)
	case "formula":
		c.formula(c.whole(t), strings.Trim(c.text(t.Inner()), " \n$"), c.doc.Alone(t.Whole()))
	case "image":
		c.imageComponent(t)
	case "link":
		c.linkComponent(t)
	case "quote":
		c.quote(t, quoteLabel(t))
	case "text":
		c.keepText(t)
	case "video":
		c.video(t, source(t))
	default:
		c.unmapped(t)
	}
}

var (
	imageName = regexp.MustCompile(`im(?:g|age)|fig(?:ure|$)|picture|photo|screenshot`)
	quoteName = set("admonition aside callout blockquote quote")
	// codeName is of the tags whose content is code when they name a language.
	codeName = set("code prism tab")
	foldName = set("accordion collapse expand spoiler")
	tabName  = set("tabs tabitem tab tabpane steps code-group codegroup")
)

// guessKind recognises the generators' own components, and those whose name and
// arguments leave no doubt.
func guessKind(t tags.Tag) string {
	name, src := strings.ToLower(t.Name), source(t)
	switch {
	case imageName.MatchString(name) && (t.Args.Get("src") != "" || isImage(src)):
		return "image"
	case (strings.Contains(name, "video") || name == "audio") && IsMedia(src):
		return "video"
	case (providerOf(name) != nil || providerOf(t.Args.Get("provider")) != nil) && embedAddress(t) != "":
		return "embed"
	case (name == "link" || name == "linkcard") && t.Args.Get("to", "href") != "":
		return "link"
	case name == "link" && t.Empty && t.Args.Get("id") != "":
		return "anchor"
	case (name == "code" || name == "codeblock") && t.Args.Get("code") != "":
		return "code"
	case quoteName[name] && t.Args.Get("text", "content") != "":
		return "quote"
	case !t.Paired():
		return ""
	case name == "highlight" && t.Kind == tags.Shortcode, name == "codeblock", name == "mermaid",
		codeName[name] && t.Args.Get("lang", "language", "codelang") != "" && t.Args.Get("text") != "true":
		return "code"
	case name == "katex" || name == "math":
		return "formula"
	case name == "details", t.Args.Get("summary") != "" && foldName[name]:
		return "details"
	case quoteName[name]:
		return "quote"
	case tabName[name], name == "rawhtml":
		return "text"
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
func (c *converter) unmapped(t tags.Tag) {
	outcome := "it is left out"
	switch url, text := linkParts(t); {
	case t.Paired() && t.Args.Get("href") != "" && c.isPhrase(t.Inner()):
		outcome = "it becomes a link"
		c.linkComponent(t)
	case t.Paired():
		outcome = "only its text is kept"
		c.keepText(t)
	case url != "" && text != "":
		outcome = "it becomes a link"
		c.linkComponent(t)
	case t.Args.Get("content", "text") != "":
		outcome = "only its text is kept"
		c.keepText(t)
	default:
		c.remove(t.Span)
	}
	c.warn(t.Start, "%s is the site's own, so %s; say what it is with `components: {%s: KIND}`, where KIND is one of %s",
		c.excerpt(t.Span), outcome, t.Name, strings.Join(ComponentKinds, ", "))
}

// isPhrase reports text that is short enough to be a link's.
func (c *converter) isPhrase(s span) bool {
	return s.End-s.Start < 500 && !strings.Contains(strings.TrimSpace(c.text(s)), "\n")
}

// keepText keeps a component's content, under its title if it has one.
func (c *converter) keepText(t tags.Tag) {
	if !t.Paired() {
		c.put(t.Span, cmp.Or(t.Args.Get("content", "text", "title", "label"), t.Args.At(0)))
		return
	}
	title := t.Args.Get("title", "label", "header", "name", "summary")
	if tabName[strings.ToLower(t.Name)] && !strings.HasSuffix(t.Name, "s") {
		title = cmp.Or(title, t.Args.Get("value", "tabname"), t.Args.At(0))
	}
	if title != "" && (c.doc.Alone(t.Span) || c.doc.Alone(t.Whole())) {
		c.block(t.Span, bold(title))
	} else {
		c.put(t.Span, "")
	}
	c.put(t.Closing, withCaption("", t))
}

// unwrap removes a pair of tags and keeps what is between them.
func (c *converter) unwrap(t tags.Tag) {
	c.remove(t.Span)
	if t.Paired() {
		c.remove(t.Closing)
	}
}

func withCaption(text string, t tags.Tag) string {
	caption := strings.Join(strings.Fields(t.Args.Get("caption")), " ")
	if caption == "" {
		return text
	}
	if !strings.Contains(caption, "*") {
		caption = "*" + caption + "*"
	}
	return strings.TrimLeft(text+"\n\n"+caption, "\n")
}

func (c *converter) imageComponent(t tags.Tag) {
	src := source(t)
	if src == "" {
		c.warn(t.Start, "%s names no file that can be found without building the site, so it is left out; give it a src in quotes", c.excerpt(t.Span))
		c.unwrap(t)
		return
	}
	alt := t.Args.Get("alt", "title")
	if alt == "" && t.Args.At(0) == src {
		alt = t.Args.At(1)
	} else if last := t.Args[len(t.Args)-1]; alt == "" && last.Name == "" && !last.Computed && last.Value != src {
		alt = last.Value
	}
	alt = withoutLinks(alt)
	image := "![" + escapeLabel(alt) + "](" + destination(src) + ")"
	if c.inHTML(t.Span) {
		image = element("img", tags.Args{{Name: "src", Value: c.image(t.Start, src)}, {Name: "alt", Value: alt}})
	} else if href := t.Args.Get("link", "href"); href != "" {
		image = "[" + image + "](" + destination(href) + ")"
	}
	t.Args = tags.Args{{Name: "caption", Value: imageCaption(t)}}
	if captioned := withCaption(image, t); captioned != image {
		c.block(t.Span, captioned)
	} else {
		c.put(t.Span, image)
	}
	if t.Paired() {
		c.put(t.Closing, "")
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
		credit = link(credit, url)
	}
	return strings.Join(slices.DeleteFunc([]string{title, caption, credit}, func(s string) bool { return s == "" }), " — ")
}

// inHTML reports whether s follows an HTML tag at the start of its line, where
// a platform may not read Markdown.
func (c *converter) inHTML(s span) bool {
	start := c.doc.LineStart(s.Start)
	return startsBlockTag(strings.TrimLeft(c.doc.Source[start:min(s.Start, start+200)], " \t>"))
}

// linkAt returns a link in the syntax that is read at s.
func (c *converter) linkAt(s span, text, ref string) string {
	if !c.inHTML(s) {
		return link(text, ref)
	}
	if url := c.address(s.Start, ref); url != "" {
		return element("a", tags.Args{{Name: "href", Value: url}}) + escapeHTML(text) + "</a>"
	}
	return escapeHTML(text)
}

// linkParts returns the address and the words among a component's arguments.
func linkParts(t tags.Tag) (url, text string) {
	url, text = t.Args.Get("to", "href", "url", "link"), t.Args.Get("text", "title", "label", "name")
	for _, arg := range t.Args {
		switch {
		case arg.Name != "":
		case isAbsolute(arg.Value) || strings.HasPrefix(arg.Value, "/"):
			url = cmp.Or(url, arg.Value)
		case !arg.Computed:
			text = cmp.Or(text, arg.Value)
		}
	}
	return url, text
}

func (c *converter) linkComponent(t tags.Tag) {
	url, text := linkParts(t)
	inner := c.text(t.Inner())
	switch {
	case url == "":
		c.warn(t.Start, "%s names no address, so only its text is kept; give it an href", c.excerpt(t.Span))
		c.keepText(t)
	case strings.HasPrefix(c.doc.Source[t.Whole().End:], "</a>") && !t.Paired(): // inside a link already
		c.replace(t.Span, escapeHTML(cmp.Or(text, url)))
	case strings.TrimSpace(inner) == "":
		c.put(c.whole(t), c.linkAt(t.Span, cmp.Or(text, url), url))
	default:
		c.replace(span{Start: t.Start, End: t.Closing.Start - len(strings.TrimLeft(inner, " \t\n"))}, "[")
		c.replace(span{Start: t.End + len(strings.TrimRight(inner, " \t\n")), End: t.Closing.End}, "]("+destination(url)+")")
	}
}
