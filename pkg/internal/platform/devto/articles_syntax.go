package devto

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

const origin = "https://dev.to"

var syntax = normalize.Syntax{
	Dialect: normalize.Dialect{Templates: tags.Syntax{Liquid: true}, PlatformTags: true, NoVariables: true, LineBreaks: true, NoFormulas: true},
	Origin:  origin,
	Tag:     readTag,
}

var (
	// embedTags take one thing to show.
	embedTags = tags.Names(`embed link post user tag comment devcomment podcast organization org listing
		youtube vimeo twitch twitter tweet gist github codepen codesandbox jsfiddle jsitor glitch replit
		stackblitz dotnetfiddle kotlin instagram spotify soundcloud speakerdeck slideshare asciinema loom
		medium reddit stackoverflow stackexchange wikipedia blogcast parler nexttech stackery bluesky
		mastodon poll user_subscription`)
	// pagePaths are for the ones that name a page on dev.to itself.
	pagePaths = map[string]string{"user": "/", "organization": "/", "org": "/", "link": "/", "post": "/", "tag": "/t/"}
)

func readTag(t tags.Tag) (normalize.Kind, tags.Args) {
	// Jekyll's link tag names a file.
	if embedTags[t.Name] && t.Text != "" && !strings.HasPrefix(t.Text, "_") && !strings.HasSuffix(t.Text, ".md") {
		if path, id := pagePaths[t.Name], t.Args.At(0); path != "" && id != "" && !strings.HasPrefix(id, "http://") && !strings.HasPrefix(id, "https://") {
			t.Args = tags.Args{{Value: origin + path + strings.TrimPrefix(id, "/")}}
		}
		return normalize.Embed, t.Args
	}
	if !t.Paired() {
		return "", nil
	}
	switch t.Name {
	case "katex":
		if t.Text == "inline" {
			return normalize.InlineFormula, nil
		}
		return normalize.DisplayFormula, nil
	case "runkit":
		return normalize.Code, tags.Args{{Value: "javascript"}}
	case "cta":
		return normalize.Link, t.Args
	case "card":
		return normalize.Quote, nil
	case "details", "spoiler", "collapsible":
		return normalize.Details, tags.Args{{Name: "summary", Value: t.Text}}
	}
	return "", nil
}
