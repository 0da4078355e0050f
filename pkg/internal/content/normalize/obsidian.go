package normalize

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	queries   = tags.Names("dataview dataviewjs query base tasks")
	wikiLink  = regexp.MustCompile(`(!?)\[\[((?:[^\[\]\n]|\[[^\[\]\n]*\])+)\]\]`)
	imageSize = regexp.MustCompile(`(?:^|\|) *\d+(?:x\d+)? *$`)
	blockID   = regexp.MustCompile(`(?m)(?:^| )\^[A-Za-z\d-]+$`)
)

// obsidianComments removes %%comments%%, which are private. One that is never
// closed runs to the end, as it does in Obsidian.
func (n *normalizer) obsidianComments() {
	if !n.Dialect.Obsidian {
		return
	}
	marks := n.Find("%%")
	for ; len(marks) >= 2; marks = marks[2:] {
		n.Remove(span{Start: marks[0].Start, End: marks[1].End})
	}
	if len(marks) == 1 {
		n.Warn(marks[0].Start, "this %%%% comment is never closed, so everything after it is left out; end it with %%%%")
		n.Remove(span{Start: marks[0].Start, End: len(n.Source)})
	}
}

func (n *normalizer) obsidianMarks() {
	if !n.Dialect.Obsidian {
		return
	}
	for _, l := range n.Links {
		if size := imageSize.FindString(n.Slice(l.Label)); l.Image && strings.HasPrefix(size, "|") {
			n.Replace(span{Start: l.Label.End - len(size), End: l.Label.End}, "")
		}
	}
	for _, b := range n.CodeBlocks {
		if queries[strings.TrimSpace(n.Slice(b.Info))] {
			n.Warn(b.Start, "only Obsidian can run this query, so it is shown as code; write its result into the article")
		}
	}
	for _, m := range n.Matches("^", blockID) {
		n.Remove(m.Span)
	}
}

// wikiLinks converts [[links]] and ![[embeds]]. Outside Obsidian, double
// brackets are a link only if they name a page or an image.
func (n *normalizer) wikiLinks() {
	for _, m := range n.Matches("[[", wikiLink) {
		target, label, _ := strings.Cut(strings.ReplaceAll(m.Groups[1], `\|`, "|"), "|")
		target, label = strings.TrimSpace(target), strings.TrimSpace(label)
		switch embed := m.Groups[0] != ""; {
		case strings.HasPrefix(n.Source[m.End:], "(") && n.OneLine(m.Start) && !n.Prose.Has(m.Start): // [[1]](url)
		case n.asksForContents(m.Span, target):
		case embed && IsMedia(target):
			n.video(tags.Tag{Span: m.Span}, target)
		case embed && isImage(target):
			n.Replace(m.Span, "!["+plain.EscapeLabel(imageSize.ReplaceAllString(label, ""))+"]("+plain.Destination(target)+")")
		default:
			// An edit that changes nothing would still overlap the others in its span.
			if text := n.wiki(m.Span, embed, target, label); text != n.Slice(m.Span) {
				n.Replace(m.Span, text)
			}
		}
	}
}

// wiki returns what the link to a note at s becomes.
func (n *normalizer) wiki(s span, embed bool, target, label string) string {
	name, heading, _ := strings.Cut(target, "#")
	fragment := ""
	if strings.HasPrefix(heading, "^") {
		heading = ""
	} else if heading != "" {
		fragment = "#" + plain.Slug(heading[strings.LastIndexByte(heading, '#')+1:])
	}
	label = cmp.Or(label, strings.Trim(strings.TrimSuffix(path.Base("/"+name), ".md")+" > "+heading, "/ >"), target)

	url, ok := "", name == "" && fragment != "" && n.Dialect.Obsidian
	if name != "" {
		url, ok = n.Site.Page(name)
	}
	switch {
	case ok && embed:
		n.Warn(s.Start, "a note cannot be shown inside another, so %q becomes a link", target)
		fallthrough
	case ok:
		return "[" + label + "](" + plain.Destination(url+fragment) + ")"
	case !n.Dialect.Obsidian:
		return n.Slice(s)
	case isImage(name) || IsMedia(name) || extension(name) == ".pdf":
		return "[" + label + "](" + plain.Destination(name) + ")"
	}
	n.Warn(s.Start, "%q is not a published note, so the link to it becomes plain text", target)
	return label
}
