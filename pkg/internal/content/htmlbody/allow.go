package htmlbody

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// The allow-list has what a platform also lets its least trusted writers use.
var (
	elements = tags.Names(`a abbr acronym address aside b bdo big blockquote br caption cite code col colgroup dd del
		details dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rp rt ruby s samp
		small span strike strong sub summary sup table tbody td tfoot th thead tr tt u ul var`)
	// attributes are by element, and those of "" are any element's.
	attributes = map[string]map[string]bool{
		"":    tags.Names("dir id lang title"),
		"img": tags.Names("alt height width"), "ol": tags.Names("reversed start type"), "li": tags.Names("value"),
		"td": tags.Names("colspan rowspan"), "th": tags.Names("colspan rowspan scope"),
		"col": tags.Names("span width"), "colgroup": tags.Names("span width"), "details": tags.Names("open"),
	}
	declaration = regexp.MustCompile(`^(?:background-color|color|float|font-(?:size|style|weight)|(?:max-)?(?:height|width)|margin(?:-\w+)?|text-(?:align|decoration)|vertical-align): ?[\w#%. ]+$`)
	schemes     = tags.Names("feed ftp ftps gopher http https irc ircs mailto news sms tel xmpp")
	picture     = regexp.MustCompile(`^data:image/(?:avif|gif|jpeg|png|webp);base64,`)

	// frames mean no more than a div, and unseen elements and attributes nothing that a reader would miss.
	frames           = tags.Names("article center fieldset footer header hgroup legend main menu nav section")
	unseenElements   = tags.Names("bdi data font label noscript picture source time track wbr")
	unseenAttributes = regexp.MustCompile(`(?i)^(?:class(?:name)?|target|rel|role|loading|decoding|markdown|cite|datetime|border|cell\w+|valign|sizes|srcset|(?:data|aria)-.*)$`)
	// active elements hold nothing to read.
	active = tags.Names("embed iframe math noembed noframes script select style svg template textarea title")

	language = regexp.MustCompile(`(?:^|\s)lang(?:uage)?-([\w+#.-]+)`)
	sides    = tags.Names("left center right")
)

// allow returns what is kept of an element's tag, and warns of the rest. Without a
// name the tag goes, and its content may stay.
func (w *writer) allow(n *html.Node) (name, kept string, keepsContent bool) {
	var css []string
	switch name = n.Data; {
	case active[name]:
		w.WarnAt(n, "<%s> could run on the blog, so it is left out; show an image or a link instead", name)
		return "", "", false
	case unseenElements[name]:
		return "", "", true
	case name == "center":
		name, css = "div", []string{"text-align:center"}
	case frames[name]:
		name = "div"
	case !elements[name]:
		w.WarnAt(n, "<%.40s> is not safe on a blog, so only its text is kept; if the tag is to be shown, write &lt; for its <", name)
		return "", "", true
	}

	if w.Gap != "" && needsGap(n) {
		css = append(css, w.Gap)
	}
	seen := map[string]bool{}
	for _, a := range n.Attr {
		key, value := a.Key, w.spell(a.Val)
		if name == "a" && key == "name" {
			key = "id"
		}
		switch {
		case seen[key], value == "" && key != "alt" && key != "open" && key != "reversed", key == "start" && value == "1":
		case name == "a" && key == "href", name == "img" && key == "src":
			address := w.address(n, name, a.Val)
			if address == "" {
				w.out.WriteString(w.escape(w.spell(markdown.Attribute(n, "alt"))))
				return "", "", true
			}
			kept += " " + key + `="` + address + `"`
		case attributes[""][key], attributes[name][key]:
			kept += w.attribute(key, value)
		case key == "class" && name == "code" && language.MatchString(value):
			kept += w.attribute(key, "language-"+language.FindStringSubmatch(value)[1])
		case key == "align":
			if sides[value] && name != "img" && name != "table" {
				css = append(css, "text-align:"+value)
			}
		case key == "style":
			css = append(css, w.declarations(n, value)...)
		case !unseenAttributes.MatchString(key):
			w.WarnAt(n, "the attribute %.40s of <%s> is not safe on a blog, so it is left out; remove it, or link to the original", key, n.Data)
		}
		seen[key] = true
	}
	return name, kept + w.style(name, css...), true
}

// declarations returns those of a style that can neither load anything nor cover the page.
func (w *writer) declarations(n *html.Node, style string) []string {
	var dropped []string
	all := strings.Split(plain.OneLine(strings.ToLower(style)), ";")
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	kept := slices.DeleteFunc(all, func(d string) bool {
		if property, _, _ := strings.Cut(d, ":"); d != "" && !declaration.MatchString(d) {
			dropped = append(dropped, property)
		}
		return !declaration.MatchString(d)
	})
	if dropped != nil {
		w.WarnAt(n, "the style of <%s> loses %.80s; a post keeps only plain colours, sizes and alignment", n.Data, strings.Join(dropped, ", "))
	}
	return kept
}

// address returns ref as the value of an element's attribute, or "" if it may not be one.
func (w *writer) address(n *html.Node, element, ref string) string {
	ref = strings.TrimSpace(ref)
	url := w.spell(ref)
	scheme, _, _ := strings.Cut(url, ":")
	switch {
	case element == "a" && strings.HasPrefix(url, "#"):
		return strings.ReplaceAll(w.escapeAddress(url), ":", "%3A")
	case isWeb(url), element == "a" && schemes[strings.ToLower(scheme)], element == "img" && picture.MatchString(url):
		for s, o := range w.Markers(ref) {
			if image, ok := o.(plain.Image); ok && image.Path != "" && s.Of(ref) == ref {
				return ref // It is spelt last, so that an upload can move it.
			}
		}
		return w.escapeAddress(url)
	}
	w.WarnAt(n, "the address %.60q is not safe on a blog, so it is left out; write one that begins with https://", url)
	return ""
}

func isWeb(url string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(url), "://")
	return found && (scheme == "http" || scheme == "https")
}

func (r Rules) escapeAddress(url string) string {
	if url = plain.EscapeHTML(plain.EscapeURL(url)); r.GuardAddress != nil {
		return r.GuardAddress(url)
	}
	return url
}
