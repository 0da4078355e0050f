package convert

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	queries     = set("dataview dataviewjs query base tasks")
	commentMark = regexp.MustCompile(`%%`)
	wikiLink    = regexp.MustCompile(`(!?)\[\[((?:[^\[\]\n]|\[[^\[\]\n]*\])+)\]\]`)
	imageSize   = regexp.MustCompile(`(?:^|\|) *\d+(?:x\d+)? *$`)
	highlight   = regexp.MustCompile(`==([^\s=](?:[^=\n]*[^\s=])?)==`)
	blockID     = regexp.MustCompile(`(?m)(?:^| )\^[A-Za-z\d-]+$`)
	inlineNote  = regexp.MustCompile(`\^\[((?:[^\[\]\n]|\[[^\[\]\n]*\])+)\]`)
)

// obsidianComments removes %%comments%%, which are private. One that is never
// closed runs to the end, as it does in Obsidian.
func (c *converter) obsidianComments() {
	if !c.Dialect.Obsidian {
		return
	}
	marks := c.matches("%%", commentMark)
	for ; len(marks) >= 2; marks = marks[2:] {
		c.remove(span{Start: marks[0].Start, End: marks[1].End})
	}
	if len(marks) == 1 {
		c.warn(marks[0].Start, "this %%%% comment is never closed, so everything after it is left out; end it with %%%%")
		c.remove(span{Start: marks[0].Start, End: len(c.doc.Source)})
	}
}

func (c *converter) obsidianMarks() {
	if !c.Dialect.Obsidian {
		return
	}
	for _, m := range c.matches("==", highlight) {
		if c.doc.Prose.Has(m.Start) && c.doc.Prose.Has(m.End-1) {
			c.replace(span{Start: m.Start, End: m.Start + len("==")}, "<mark>")
			c.replace(span{Start: m.End - len("=="), End: m.End}, "</mark>")
		}
	}
	for _, l := range c.doc.Links {
		if size := imageSize.FindString(c.text(l.Label)); l.Image && strings.HasPrefix(size, "|") {
			c.replace(span{Start: l.Label.End - len(size), End: l.Label.End}, "")
		}
	}
	for _, b := range c.doc.CodeBlocks {
		if queries[strings.TrimSpace(c.text(b.Info))] {
			c.warn(b.Start, "only Obsidian can run this query, so it is shown as code; write its result into the article")
		}
	}
	for _, m := range c.matches("^", blockID) {
		c.remove(m.span)
	}
	for i, m := range c.matches("^[", inlineNote) {
		label := "[^inline-" + strconv.Itoa(i+1) + "]"
		c.replace(m.span, label)
		c.insert(len(c.doc.Source), "\n\n"+label+": "+c.withWikiLinks(m.Start, m.groups[0]))
	}
}

// wikiLinks converts [[links]] and ![[embeds]]. Outside Obsidian, double
// brackets are a link only if they name a page or an image.
func (c *converter) wikiLinks() {
	for _, m := range c.matches("[[", wikiLink) {
		target, _ := splitWiki(m.groups[1])
		switch {
		case strings.HasPrefix(c.doc.Source[m.End:], "(") && c.doc.OneLine(m.Start) && !c.doc.Prose.Has(m.Start): // [[1]](url)
		case m.groups[0] != "" && IsMedia(target):
			c.video(tags.Tag{Span: m.span}, target)
		default:
			// An edit that changes nothing would still shut out the others in its span.
			if text := c.wiki(m.Start, m.groups[0] != "", m.groups[1]); text != c.text(m.span) {
				c.replace(m.span, text)
			}
		}
	}
}

// withWikiLinks converts the wiki links in a text that is being moved.
func (c *converter) withWikiLinks(offset int, text string) string {
	return wikiLink.ReplaceAllStringFunc(text, func(found string) string {
		m := wikiLink.FindStringSubmatch(found)
		return c.wiki(offset, m[1] != "", m[2])
	})
}

func splitWiki(inside string) (target, label string) {
	target, label, _ = strings.Cut(strings.ReplaceAll(inside, `\|`, "|"), "|")
	return strings.TrimSpace(target), strings.TrimSpace(label)
}

func (c *converter) wiki(offset int, embed bool, inside string) string {
	target, label := splitWiki(inside)
	if embed && isImage(target) {
		return "![" + escapeLabel(imageSize.ReplaceAllString(label, "")) + "](" + destination(target) + ")"
	}
	name, heading, _ := strings.Cut(target, "#")
	fragment := ""
	if strings.HasPrefix(heading, "^") {
		heading = ""
	} else if heading != "" {
		fragment = "#" + siteSlug(heading[strings.LastIndexByte(heading, '#')+1:])
	}
	label = cmp.Or(label, strings.Trim(strings.TrimSuffix(path.Base("/"+name), ".md")+" > "+heading, "/ >"), target)

	url, ok := "", name == "" && fragment != "" && c.Dialect.Obsidian
	if name != "" {
		url, ok = c.Site.Page(name)
	}
	switch {
	case ok && embed:
		c.warn(offset, "a note cannot be shown inside another, so %q becomes a link", target)
		fallthrough
	case ok:
		return "[" + label + "](" + destination(url+fragment) + ")"
	case !c.Dialect.Obsidian && embed:
		return "![[" + inside + "]]"
	case !c.Dialect.Obsidian:
		return "[[" + inside + "]]"
	case isImage(name) || IsMedia(name) || extension(name) == ".pdf":
		return "[" + label + "](" + destination(name) + ")"
	}
	c.warn(offset, "%q is not a published note, so the link to it becomes plain text", target)
	return label
}
