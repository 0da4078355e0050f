package page

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// A reader turns a body into safe HTML, much as one platform does.
type reader struct {
	*platform.Articles
	markdown goldmark.Markdown
	policy   *bluemonday.Policy
}

func newReader(takes *platform.Articles) reader {
	options := []goldmark.Option{
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.Linkify),
		goldmark.WithRendererOptions(markup.WithUnsafe()),
	}
	if !takes.Flavor.NoFootnotes {
		options = append(options, goldmark.WithExtensions(extension.Footnote))
	}
	if takes.Flavor.NewlineBreaks {
		options = append(options, goldmark.WithRendererOptions(markup.WithHardWraps()))
	}
	policy := bluemonday.UGCPolicy()
	policy.AllowElements("kbd")
	policy.AllowDataURIImages()
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^(?:embed|math|formula)$`)).OnElements("a", "span", "code")
	if takes.Flavor.PlaysVideo {
		policy.AllowAttrs("src", "controls").OnElements("video")
	}
	if takes.Flavor.HTML {
		policy.AllowAttrs("class").Matching(regexp.MustCompile(`^math (?:inline|display)$`)).OnElements("span")
	}
	return reader{takes, goldmark.New(options...), policy}
}

// body returns a post's text as its platform would show it. The ids in it begin
// with prefix, since a page holds many posts.
func (w *writer) body(p post.Post, takes *platform.Articles, prefix string) node {
	prose := el("div.prose")
	if _, made := w.readers[takes]; !made {
		w.readers[takes] = newReader(takes)
	}
	parts, err := w.readers[takes].read(p.Body)
	if err != nil {
		return prose.add(say("p.note", "This text cannot be drawn: "+err.Error()))
	}
	for _, part := range parts {
		prose.AppendChild(part)
	}
	headingID := takes.Flavor.HeadingIDs()
	for descendant := range prose.Descendants() {
		n := node{descendant}
		if id := n.get("id"); id != "" {
			n.set("id", prefix+id)
		}
		switch n.DataAtom {
		case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			if !takes.Flavor.HTML {
				n.set("id", prefix+headingID(n.words()))
			}
		case atom.A:
			if fragment, ok := strings.CutPrefix(n.get("href"), "#"); ok {
				n.set("href", "#"+prefix+fragment)
			}
		case atom.Img:
			n.set("src", w.imageSource(n.get("src"), p.Images)).set("loading", "lazy")
		case atom.Video:
			n.set("preload", "none")
		}
	}
	return prose
}

// read sanitises the text's HTML and parses it, so that a stray closing tag
// cannot reach the page around it.
func (r reader) read(source string) ([]*html.Node, error) {
	unsafe, err := r.draw(source)
	if err != nil {
		return nil, err
	}
	return html.ParseFragment(r.policy.SanitizeReader(strings.NewReader(unsafe)), el("div").Node)
}

// The page takes neither the frames nor the styles of an HTML body.
var (
	player  = regexp.MustCompile(`<iframe [^<>]*?src="([^"]*)"[^<>]*></iframe>`)
	aligned = regexp.MustCompile(`style="[^"]*text-align: ?(\w+)[^"]*"`)
)

func (r reader) draw(source string) (string, error) {
	if r.Flavor.HTML {
		return player.ReplaceAllString(aligned.ReplaceAllString(source, `align="$1"`), `<a class="embed" href="$1">$1</a>`), nil
	}
	doc, err := markdown.Parse(markdown.NewText(source, 1))
	if err != nil {
		return "", err
	}
	text := doc.Text
	if r.Look.Draw != nil {
		if text, err = doc.Apply(r.Look.Draw(doc)); err != nil {
			return "", err
		}
	}
	var drawn strings.Builder
	err = r.markdown.Convert([]byte(text.Source), &drawn)
	return drawn.String(), err
}

// direction returns that of most of the letters in n's prose. A browser would go
// by the first, and a Persian article may well begin with "Go".
func direction(n node) string {
	balance := 0
	for inner := range n.Descendants() {
		if inner.Type != html.TextNode || inner.Parent.DataAtom == atom.Code || inner.Parent.DataAtom == atom.Pre || inner.Parent.DataAtom == atom.A {
			continue
		}
		for _, r := range inner.Data {
			switch {
			case !unicode.IsLetter(r):
			case unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam):
				balance++
			default:
				balance--
			}
		}
	}
	if balance > 0 {
		return "rtl"
	}
	return "ltr"
}
