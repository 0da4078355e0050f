package page

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/delivery/plan"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// row is an article's line in the list.
func row(a preview.Article) node {
	facts := el("span.facts", badge(a.Action()))
	if !a.Date.IsZero() {
		facts.add(say("span", a.Date.Format(time.DateOnly)))
	}
	facts.add(say("span.error", a.Count(post.Error)), say("span.warning", a.Count(post.Warning)))
	return el("a", say("strong", cmp.Or(a.Title, a.Path)).set("dir", "auto"), facts)
}

func (w *writer) article(a preview.Article, id string) node {
	outcomes := el("ul.outcomes")
	for _, o := range a.Outcomes() {
		outcomes.add(el("li", badge(o.Action), say("b", o.Audience()), say("span", o.Why)))
	}
	problems := el("ul.problems")
	for _, p := range a.Problems {
		problems.add(el("li."+string(p.Severity), say("b", fmt.Sprintf("%s, line %d", p.Severity, p.Line)), message(p.Message)))
	}
	tabs, cards := el("div.tabs"), el("aside.cards").set("aria-label", "Announcements")
	for _, c := range a.Copies {
		if c.Platform.Announces() {
			cards.add(w.card(c))
			continue
		}
		tab := id + "-" + c.Account
		radio := el("input").set("type", "radio").set("name", id).set("id", tab)
		if tabs.FirstChild == nil {
			radio.set("checked", "")
		}
		tabs.add(radio, say("label", c.Label()).set("for", tab), w.panel(c, tab+"."))
	}
	for _, d := range a.Drafts {
		cards.add(el("section.card", el("header", say("b", d.Channel), link(d.ShareURL, "Post it yourself")), announcementText(d.Text)))
	}
	return el("article", el("header", say("h1", a.Path), outcomes, problems), el("div.copies", tabs, cards)).set("id", id)
}

// message sets what stands between backticks as code.
func message(words string) node {
	parts := strings.Split(" "+words, "`")
	if len(parts)%2 == 0 {
		return say("span", " "+words)
	}
	line := el("span")
	for i, part := range parts {
		if i%2 == 0 {
			line.add(text(part))
		} else {
			line.add(say("code", part))
		}
	}
	return line
}

// panel is an article as one platform would show it.
func (w *writer) panel(c preview.Copy, prefix string) node {
	p := c.Post
	tags := el("p.tags")
	for _, tag := range p.Tags {
		tags.add(say("span", "#"+tag))
	}
	fields := el("dl")
	for _, field := range c.Fields() {
		fields.add(say("dt", field.Name), say("dd", field.Value))
	}
	content := el("div.post", say("h2", p.Title), say("p.subtitle", p.Subtitle), tags, w.body(p, c.Platform.Articles, prefix))
	return el("section.panel."+c.Platform.Name,
		picture("img.cover", w.imageSource(p.Cover, p.Images)),
		content.set("dir", "auto").set("lang", p.Language),
		el("details.sent", say("summary", "What is sent"), fields, say("pre", p.Body)))
}

// card is an announcement, with its length as the platform counts it.
func (w *writer) card(c preview.Copy) node {
	p, length, limit := c.Post, c.Length(), c.Platform.Announcements.Measure.Limit
	card := el("section.card",
		el("header", say("b", c.Label()), say("span.length", fmt.Sprintf("%d / %d", length, limit))),
		el("meter").set("value", strconv.Itoa(length)).set("max", strconv.Itoa(limit)).set("aria-hidden", "true"),
		announcementText(p.Body))
	if address, err := url.Parse(p.Link); err == nil && p.Link != "" {
		cover := w.imageSource(p.Cover, nil)
		if len(p.Images) > 0 {
			cover = w.localImage(p.Images[0].Path)
		}
		card.add(el("div.link", picture("img", cover), el("p", say("b", p.Title), say("span", address.Host))))
	}
	return card
}

// announcementText marks what the platform would make clickable.
func announcementText(body string) node {
	paragraph, copied := el("p.text").set("dir", "auto"), 0
	for _, span := range richtext.Scan(body) {
		mark := say("mark", span.Text)
		if span.Kind == richtext.Link && article.IsWebURL(span.Text) {
			mark = link(span.Text, span.Text)
		}
		paragraph.add(text(body[copied:span.Start]), mark)
		copied = span.End
	}
	return paragraph.add(text(body[copied:]))
}

func badge(action plan.Action) node { return say("span.badge."+action.String(), action.String()) }

func link(address, words string) node { return say("a", words).set("href", address) }

// A reader turns Markdown into HTML much as one platform does.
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
			n.set("id", prefix+headingID(n.words()))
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
	doc, err := markdown.Parse(markdown.NewText(source, 1))
	if err != nil {
		return nil, err
	}
	text := doc.Text
	if r.Look.Draw != nil {
		if text, err = doc.Apply(r.Look.Draw(doc)); err != nil {
			return nil, err
		}
	}
	var unsafe bytes.Buffer
	if err := r.markdown.Convert([]byte(text.Source), &unsafe); err != nil {
		return nil, err
	}
	return html.ParseFragment(r.policy.SanitizeReader(&unsafe), el("div").Node)
}

const imageFolder = "preview-images"

// copiedTypes are the files that a browser takes for a picture and nothing else.
var copiedTypes = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".ico"}

// imageSource returns where the page finds the image at address. One of the
// repository's own is shown from a copy, since it may not be online yet.
func (w *writer) imageSource(address string, local []post.Image) string {
	for _, image := range local {
		if plain.UnescapeURL(image.URL) == plain.UnescapeURL(address) {
			return w.localImage(image.Path)
		}
	}
	if article.IsWebURL(address) || strings.HasPrefix(address, "data:image/") {
		return address
	}
	return ""
}

func (w *writer) localImage(name string) string {
	if _, done := w.images[name]; !done {
		w.images[name] = w.copyImage(name)
	}
	return w.images[name]
}

// copyImage returns "" for a file that cannot be shown. An unreadable one is
// among the article's problems already.
func (w *writer) copyImage(name string) string {
	extension := strings.ToLower(path.Ext(name))
	if extension != ".svg" && !slices.Contains(copiedTypes, extension) {
		return ""
	}
	data, err := fs.ReadFile(w.files, name)
	if err != nil {
		return ""
	}
	if extension == ".svg" { // As a file of its own, it could be opened and run scripts.
		return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(data)
	}
	sum := sha256.Sum256(data)
	copied := fmt.Sprintf("%s/%x%s", imageFolder, sum[:8], extension)
	w.write(copied, data)
	return copied
}

func picture(selector, source string) node {
	if source == "" {
		return node{}
	}
	return el(selector).set("src", source).set("alt", "").set("loading", "lazy")
}
