package normalize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

// words are the arguments of one of Hexo's tags, which only spaces part.
type words []string

var word = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)

func wordsOf(text string) words {
	found := word.FindAllString(text, -1)
	for i := range found {
		found[i], _ = tags.Unquote(found[i])
	}
	return found
}

func (w words) String() string { return strings.Join(w, " ") }

// around parts the words at the first that matches. Without one, all come before.
func (w words) around(matches func(string) bool) (before words, match string, after words) {
	i := slices.IndexFunc(w, matches)
	if i < 0 {
		return w, "", nil
	}
	return w[:i], w[i], w[i+1:]
}

func (w words) first() (string, words) {
	_, first, rest := w.around(func(string) bool { return true })
	return first, rest
}

func (w words) without(pattern *regexp.Regexp) words {
	return slices.DeleteFunc(slices.Clone(w), pattern.MatchString)
}

// option returns the value in "name:value".
func (w words) option(name string) string {
	_, found, _ := w.around(func(s string) bool { return strings.HasPrefix(s, name+":") })
	return strings.TrimPrefix(found, name+":")
}

var (
	isAddress  = regexp.MustCompile(`^(?:https?:)?//|^/|^mailto:`).MatchString
	codeOption = regexp.MustCompile(`^(?:lang|line_number|line_threshold|highlight|first_line|mark|wrap|from|to):`)
	dimension  = regexp.MustCompile(`^\d+(?:%|px)?$`)
	boolean    = regexp.MustCompile(`^(?:true|false)$`)
	styleWord  = regexp.MustCompile(`^(?:default|primary|secondary|light|no-icon|simple|modern|flat|disabled|open|blue|pink|red|purple|orange|green|yellow|cyan|gr[ae]y|fa[bsr]? .*|fa-.*)$`)
)

// hexoTag converts a tag plugin of Hexo or of a theme, and reports whether t was one.
func (n *normalizer) hexoTag(t tags.Tag) bool {
	if _, mapped := n.mapping(t.Name); mapped || t.Stray {
		return false
	}
	w := wordsOf(t.Text)
	first, rest := w.first()
	switch t.Name {
	case "blockquote", "quote":
		n.hexoQuote(t, w)
	case "codeblock", "code":
		title, _, _ := w.without(codeOption).around(isAddress)
		n.code(with(t, "lang", cmp.Or(w.option("lang"), strings.TrimPrefix(path.Ext(title.String()), ".")), "title", title.String()))
	case "include_code":
		n.includeCode(t, w)
	case "img", "asset_img":
		n.hexoImage(t, w)
	case "link":
		text, url, _ := w.around(isAddress)
		n.linkComponent(with(t, "href", url, "text", strings.TrimSuffix(text.String(), ",")))
	case "asset_link":
		n.linkComponent(with(t, "href", first, "text", cmp.Or(rest.without(boolean).String(), first)))
	case "url_for", "full_url_for":
		ref, _ := rest.first()
		n.linkComponent(with(t, "href", n.siteAddress(ref), "text", first))
	case "asset_path":
		n.Replace(t.Span, plain.Destination(first))
	case "post_path":
		n.pageAddress(t, w.String())
	case "post_link":
		n.postLink(t, first, rest.without(boolean).String())
	case "iframe", "pdf":
		n.iframe(with(t, "src", first))
	case "jsfiddle":
		n.Put(t.Span, n.linkAt(t.Span, "jsfiddle.net/"+first, "https://jsfiddle.net/"+first+"/"))
	case "youtube":
		if kind, _ := rest.first(); kind != "playlist" {
			return false
		}
		n.Embed(t.Span, "https://www.youtube.com/playlist?list="+first)
	default:
		return n.themeTag(t, w)
	}
	return true
}

// themeTag converts the tags that NexT, Butterfly and Fluid share.
func (n *normalizer) themeTag(t tags.Tag, w words) bool {
	beforeComma, afterComma, _ := strings.Cut(w.String(), ",")
	switch name := t.Name; {
	case name == "label" && !t.Paired():
		_, text, found := strings.Cut(w.String(), "@")
		if !found {
			text = w.without(styleWord).String()
		}
		n.Replace(t.Span, "<mark>"+strings.TrimSpace(text)+"</mark>")
	case name == "button" || name == "btn":
		text, _, _ := strings.Cut(afterComma, ",")
		url, _ := tags.Unquote(strings.TrimSpace(beforeComma))
		n.linkComponent(with(t, "href", url, "text", strings.TrimSpace(text)))
	case !t.Paired():
		return false
	case name == "note":
		kind, title := w.without(styleWord).first()
		if !admonitionKinds[kind] {
			kind, title = "", w.without(styleWord)
		}
		n.quote(with(t), quoteLabel(tags.Tag{Args: with(t, "title", title.String(), "type", kind).Args}))
	case name == "pullquote" || name == "centerquote" || name == "cq":
		n.quote(with(t), "")
	case name == "fold" || name == "folding" || name == "hideToggle":
		if _, title, found := strings.Cut(w.String(), "@"); found {
			beforeComma = title
		} else if len(wordsOf(beforeComma).without(styleWord)) == 0 {
			beforeComma = afterComma
		}
		n.details(t, beforeComma)
	case name == "mathjax":
		n.convert(t, Formula)
	case framingTags[name]:
		n.unframe(t)
	default:
		return false
	}
	return true
}

var framingTags = tags.Names("tabs subtabs subsubtabs grouppicture gp gi gallery")

// hexoQuote reads "[author[, source]] [link] [the link's title]".
func (n *normalizer) hexoQuote(t tags.Tag, w words) {
	author, url, title := w.around(isAddress)
	credit := author.String()
	if url != "" {
		credit = strings.TrimSpace(credit + " " + plain.Link(cmp.Or(title.String(), url), url))
	}
	n.quote(with(tags.Tag{Span: t.Span, Closing: t.Closing}, "author", credit), "")
}

// hexoImage reads `[classes] path [width] [height] ["title" ["alt"]]`.
func (n *normalizer) hexoImage(t tags.Tag, w words) {
	_, src, rest := w.around(func(s string) bool { return isImage(s) || isAddress(s) })
	for i := 0; i < 2 && len(rest) > 0 && dimension.MatchString(rest[0]); i++ {
		rest = rest[1:]
	}
	alt := rest.String()
	if inner := wordsOf(alt); strings.HasSuffix(alt, `"`) || strings.HasSuffix(alt, "'") {
		alt = inner[len(inner)-1]
	}
	n.imageComponent(with(t, "src", src, "alt", alt))
}

// includeCode reads "[title] [lang:x] [from:1] [to:2] path".
func (n *normalizer) includeCode(t tags.Tag, w words) {
	title := w.without(codeOption)
	if len(title) == 0 {
		n.code(with(t))
		return
	}
	title, file := title[:len(title)-1], title[len(title)-1]
	dir, _ := n.Site.Variable("site.code_dir")
	code, ok := n.file(t.Start, path.Join("/", cmp.Or(dir, "downloads/code"), file))
	if !ok {
		n.Remove(t.Span)
		return
	}
	code = strings.Join(between(strings.Split(code, "\n"), w.option("from"), w.option("to")), "\n")
	n.listing(t, cmp.Or(w.option("lang"), strings.TrimPrefix(path.Ext(file), ".")), cmp.Or(title.String(), path.Base(file)), code)
}

// postLink links to a post, under its title unless there is a text.
func (n *normalizer) postLink(t tags.Tag, ref, text string) {
	name, _, _ := strings.Cut(ref, "#")
	url, ok := n.Site.Page(name)
	if ok {
		url += ref[len(name):]
		text = cmp.Or(text, plain.WithoutMarkers(n.Site.Title(name)))
	} else {
		n.Warn(t.Start, unpublished, name)
	}
	n.Replace(t.Span, n.resolvedLinkAt(t.Span, cmp.Or(text, name), url))
}

// tabComment is how themes begin one of the {% tabs %}.
var tabComment = regexp.MustCompile(`^tab +([^@]+)`)
