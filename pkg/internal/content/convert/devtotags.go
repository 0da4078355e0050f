package convert

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	// devToEmbeds take one thing to show, and devToBlocks have content.
	devToEmbeds = set(`embed link post user tag comment devcomment podcast organization org listing
		youtube vimeo twitch twitter tweet gist github codepen codesandbox jsfiddle jsitor glitch replit
		stackblitz dotnetfiddle kotlin instagram spotify soundcloud speakerdeck slideshare asciinema loom
		medium reddit stackoverflow stackexchange wikipedia blogcast parler nexttech stackery bluesky
		mastodon poll user_subscription`)
	devToBlocks = set("details spoiler collapsible katex runkit cta card")
)

// devToTag converts one of dev.to's own tags, and reports whether t was one.
func (c *converter) devToTag(t tags.Tag) bool {
	isEmbed := devToEmbeds[t.Name] && t.Text != "" && !strings.HasPrefix(t.Text, "_") && !strings.HasSuffix(t.Text, ".md")
	switch {
	case !isEmbed && (!devToBlocks[t.Name] || !t.Paired()):
		return false
	case c.to == DevTo && t.Name == "katex":
		c.holdLines(c.whole(t))
	case c.to == DevTo:
		c.holdLines(t.Span)
		if t.Paired() {
			c.holdLines(t.Closing)
		}
	case isEmbed:
		c.embedComponent(t)
	case t.Name == "katex":
		c.formula(c.whole(t), strings.TrimSpace(c.text(t.Inner())), t.Text != "inline")
	case t.Name == "runkit":
		t.Args = tags.Args{{Value: "javascript"}}
		c.code(t)
	case t.Name == "cta":
		c.linkComponent(t)
	case t.Name == "card":
		c.quote(t, "")
	default:
		c.details(t, t.Text)
	}
	return true
}

// holdLines keeps a span as it is written.
func (c *converter) holdLines(s span) {
	lines := strings.Split(c.text(s), "\n")
	for i, line := range lines {
		if content := strings.TrimLeft(line, " \t>"); content != "" {
			lines[i] = line[:len(line)-len(content)] + c.hold(content)
		}
	}
	c.replace(s, strings.Join(lines, "\n"))
}
