package devto

import (
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/tags"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/devto/forem"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

var articles = &platform.Articles{
	Retracted:    "unpublished",
	Flavor:       forem.Flavor,
	Syntax:       syntax,
	AIDisclosure: true,
	MaxTitle:     128,
	MaxSize:      819_200,
	Size:         func(p post.Post) int { return len(p.Body) + platform.RoomForMarker },
	Tags:         platform.TagRules{Max: 4, MaxLength: 30, Join: joinTag},
	Images:       platform.ImageRules{NoDataURLs: true},
	Look:         platform.Look{Draw: drawTags},
}

// joinTag gives up on a tag that Forem's [[:alnum:]] refuses, such as one with a virama or a
// tone mark. Without that mark it would be another word.
func joinTag(words []string) string {
	tag := strings.Join(words, "")
	if strings.ContainsFunc(tag, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Other_Alphabetic) }) {
		return ""
	}
	return tag
}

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

// drawTags returns the edits that turn Liquid tags into HTML.
func drawTags(doc *markdown.Doc) []markdown.Edit {
	var edits []markdown.Edit
	for _, t := range tags.Templates(doc.Source, tags.Syntax{Liquid: true}, doc.Code) {
		enclose := func(opening, closing string, fit markdown.Fit) {
			if edits = append(edits, markdown.Edit{Span: t.Span, Text: opening, Fit: fit}); t.Paired() {
				edits = append(edits, markdown.Edit{Span: t.Closing, Text: closing, Fit: fit})
			}
		}
		switch kind, _ := readTag(t); {
		case t.Kind != tags.Statement || doc.Code.Has(t.Start):
		case t.Name == "raw":
			enclose("", "", markdown.Exact)
		case kind == normalize.InlineFormula, kind == normalize.DisplayFormula:
			tex := strings.ReplaceAll(doc.Slice(t.Inner()), "\n"+doc.Prefix(t.Start), "\n")
			edits = append(edits, markdown.Edit{Span: t.Whole(), Text: flavor.DrawFormula(strings.Trim(tex, "` \n"), kind == normalize.DisplayFormula)})
		case kind == normalize.Details:
			enclose("<details><summary>"+t.Text+"</summary>", "</details>", markdown.Block)
		case kind == normalize.Quote, kind == normalize.Code:
			enclose("<blockquote>", "</blockquote>", markdown.Block)
		case kind == normalize.Link:
			enclose(`<a class="embed" href="`+flavor.DrawText(t.Text)+`">`, "</a>", markdown.Exact)
		case article.IsWebURL(t.Text):
			enclose(flavor.DrawEmbed(t.Text), "", markdown.Exact)
		default:
			enclose(flavor.DrawEmbed(t.Name+" "+t.Text), "", markdown.Exact)
		}
	}
	return edits
}
