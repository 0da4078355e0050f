package normalize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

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
	case t.Paired() && n.isCallout(t):
		n.quote(t, "")
	case computed:
		n.Replace(t.Span, openingTag(name, t.Args))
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

// openingTag returns an opening HTML tag.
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
