package fakeghost

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	cardBegin = "<!--kg-card-begin: html-->"
	cardEnd   = "<!--kg-card-end: html-->"
)

// convert returns a body as it comes back from Ghost's editor format. A card keeps
// its markup, scripts included. Outside one, much is lost.
func convert(body string) string {
	var out strings.Builder
	for body != "" {
		before, rest, isCard := strings.Cut(body, cardBegin)
		card, after, _ := strings.Cut(rest, cardEnd)
		if out.WriteString(lossy(before)); isCard {
			out.WriteString("\n" + cardBegin + "\n" + spaced(card) + "\n" + cardEnd + "\n")
		}
		body = after
	}
	return out.String()
}

var lost = standin.Pattern(`(?s)<(?:script|math)\b.*?</(?:script|math)>|</?(?:del|kbd|details|summary|input)\b[^>]*>| id="[^"]*"|<!--.*?-->`)

func lossy(markup string) string {
	if markup = strings.TrimSpace(lost().ReplaceAllString(markup, "")); markup != "" && markup[0] != '<' {
		return "<p>" + markup + "</p>"
	}
	return markup
}

// spaced puts a line break between a card's outermost nodes, white space among them.
func spaced(card string) string {
	var out strings.Builder
	tokens, depth := html.NewTokenizer(strings.NewReader(card)), 0
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if depth == 0 {
			out.WriteByte('\n')
		}
		out.Write(tokens.Raw())
		name, _ := tokens.TagName()
		if kind == html.EndTagToken {
			depth--
		} else if kind == html.StartTagToken && !slices.Contains([]string{"br", "col", "hr", "img", "input", "source"}, string(name)) {
			depth++
		}
	}
	return strings.TrimSpace(out.String())
}
