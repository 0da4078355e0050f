package convert

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// standard converts an element of HTML itself. computed says that its
// attributes held JavaScript, so that the tag cannot stay as written.
func (p *page) standard(t tags.Tag, computed bool) {
	switch name := t.Name; {
	case name == "script" && playerPage(t.Args.Get("src")) != "":
		p.embed(p.whole(t), playerPage(t.Args.Get("src")))
	case name == "progress" && t.Args.Get("value") != "":
		p.replace(p.whole(t), t.Args.Get("value")+"/"+cmp.Or(t.Args.Get("max"), "1"))
	case activeElements[name]:
		p.leaveOut(t)
	case fallbackElements[name]:
		p.warn(t.Start, "%s works only on the site, so only its text is kept; link to the original instead", p.excerpt(t.Span))
		p.unwrap(t)
	case name == "iframe":
		p.iframe(t)
	case name == "video" || name == "audio":
		p.video(t, cmp.Or(t.Args.Get("src"), p.child(t, "source").Args.Get("src")))
	case name == "picture" || name == "source" || name == "track" || name == "noscript":
		p.unwrap(t)
	case name == "img":
		p.img(t, computed)
	case name == "a":
		p.anchor(t, computed)
	case name == "details" && p.to == DevTo && t.Paired():
		p.detailsElement(t)
	case name == "blockquote" && p.to == DevTo && p.markdown.Touch(t.Inner()):
		p.quote(t, "")
	case t.Args.Get("data-node-type") == "callout" && p.to == DevTo && t.Paired(): // Hashnode's
		p.quote(t, "")
	case blockElements[name] && p.unwraps(t):
		p.put(t.Span, "")
		if t.Paired() {
			p.block(t.Closing, "")
		}
	case p.to == DevTo && devToNames[name] != "" && t.Paired():
		p.replace(t.Span, "<"+devToNames[name]+">")
		p.replace(t.Closing, "</"+devToNames[name]+">")
	case computed:
		p.replace(t.Span, element(name, t.Args))
	}
}

// unwraps reports whether a block element's tags must go, so that the platform
// reads the Markdown inside it.
func (p *page) unwraps(t tags.Tag) bool {
	switch {
	case p.doc.Preformatted.Has(t.Start) || t.Name == "details" || t.Name == "summary":
		return false
	case t.Start < p.flattened && tableParts[t.Name]:
		return true
	case p.to == DevTo && p.markdown.Touch(t.Inner()):
		if t.Name == "table" {
			p.warn(t.Start, "dev.to reads no Markdown inside an HTML table, so the cells follow one another; use a Markdown table, or none")
		}
		p.flattened = max(p.flattened, t.Whole().End)
		return true
	case t.Start < p.structure:
		return false
	case wrappers[t.Name] && p.to == DevTo, t.Args.Get("markdown") != "":
		return true
	case p.Dialect.JSX && (wrappers[t.Name] || t.Name == "figure" || t.Name == "figcaption" || t.Name == "p" || t.Name == "center"):
		return true
	case !wrappers[t.Name]:
		p.structure = t.Whole().End
	}
	return false
}

// child returns the first element with a name among the first few inside t.
func (p *page) child(t tags.Tag, name string) tags.Tag {
	for _, inner := range p.rest[:min(len(p.rest), 8)] {
		if inner.Start < t.Closing.Start && strings.EqualFold(inner.Name, name) {
			inner, _ = p.withProps(inner)
			return inner
		}
	}
	return tags.Tag{}
}

func (c *converter) leaveOut(t tags.Tag) {
	c.warn(t.Start, "%s works only on the site, so it is left out; show an image or a link instead", c.excerpt(t.Span))
	c.remove(c.whole(t))
}

var htmlTag = regexp.MustCompile(`</?[a-zA-Z][^<>]*>`)

func (p *page) detailsElement(t tags.Tag) {
	summary := p.child(t, "summary")
	title := ""
	if summary.Paired() && strings.TrimSpace(p.doc.Source[t.End:summary.Start]) == "" {
		title = withoutLinks(htmlTag.ReplaceAllString(p.text(summary.Inner()), ""))
		t.End = p.whole(summary).End
	}
	p.details(t, html.UnescapeString(p.visible(title)))
}

// setAttribute rewrites a tag with a new value for one attribute.
func (c *converter) setAttribute(t tags.Tag, name, value string) {
	t.Args = slices.DeleteFunc(slices.Clone(t.Args), func(a tags.Arg) bool {
		return strings.EqualFold(a.Name, name) || responsive[strings.ToLower(a.Name)]
	})
	c.replace(t.Span, element(t.Name, slices.Insert(t.Args, 0, tags.Arg{Name: name, Value: value})))
}

// responsive attributes hold more addresses, and no platform keeps them.
var responsive = set("srcset sizes data-src data-srcset")

func (c *converter) img(t tags.Tag, computed bool) {
	firstOfSet, _, _ := strings.Cut(strings.TrimSpace(t.Args.Get("srcset")), " ")
	src := cmp.Or(t.Args.Get("data-src", "src"), firstOfSet)
	if src == "" {
		c.leaveOut(t)
		return
	}
	switch url := c.image(t.Start, src); {
	case url == "":
		c.edit(t.Span, escapeHTML(t.Args.Get("alt")), markdown.Inline)
	case url != src || computed || t.Args.Get("srcset", "data-src") != "":
		c.setAttribute(t, "src", url)
	}
	if t.Paired() {
		c.remove(t.Closing)
	}
}

// anchor makes an href absolute. Fragments wait for the addresses pass, when
// the headings are known.
func (c *converter) anchor(t tags.Tag, computed bool) {
	href := t.Args.Get("href")
	url := href
	if href != "" && !strings.HasPrefix(href, "#") {
		url = c.address(t.Start, href)
	}
	switch {
	case href == "" && computed:
		c.warn(t.Start, "%s has an address only when the site is built, so the link becomes plain text; write the address in quotes", c.excerpt(t.Span))
		c.unwrap(t)
	case url == "" && href != "":
		c.unwrap(t)
	case url != href || computed:
		c.setAttribute(t, "href", url)
	}
}
