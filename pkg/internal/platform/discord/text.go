package discord

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

type message struct {
	Content  string `json:"content"`
	Mentions struct {
		Parse []string `json:"parse"`
	} `json:"allowed_mentions"`
}

// messageOf returns p as a message that notifies nobody.
func messageOf(p post.Post) (m message) {
	m.Content, m.Mentions.Parse = escape(p.Body), []string{}
	return m
}

var (
	inline = regexp.MustCompile("[\\\\*_~`|<\\[\\]]")
	// block matches up to the mark that makes a line a heading, a quotation or an item of a list.
	block = regexp.MustCompile(`(?m)^([ \t]*)([#>-])|^([ \t]*\d+)(\.\s)`)
)

// escape turns Discord's Markdown off, outside links.
func escape(text string) string {
	var out strings.Builder
	copied := 0
	copyUpTo := func(end int) {
		words := inline.ReplaceAllString(text[copied:end], `\$0`)
		// Discord reads a link up to the next space, and would take a backslash for part of it.
		if at := strings.IndexAny(words, "\\ \t\n"); copied > 0 && at >= 0 && words[at] == '\\' {
			words = words[:at] + " " + words[at:]
		}
		out.WriteString(words)
	}
	for _, span := range richtext.Scan(text) {
		if span.Kind == richtext.Link {
			copyUpTo(span.Start)
			out.WriteString(span.Text)
			copied = span.End
		}
	}
	copyUpTo(len(text))
	return block.ReplaceAllString(out.String(), `$1$3\$2$4`)
}
