package fakemastodon

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	urlLength   = 23
	shownLength = 30
)

// entity matches a link, a hashtag or a mention.
var entity = standin.Pattern(standin.LinkPattern + `|\B#[\pN_]*\pL[\pL\pM\pN_]*|\B@\w+(?:@[\w-]+(?:\.[\w-]+)+)?`)

func (s *Server) maxCharacters() int {
	return cmp.Or(s.Switches.MaxCharacters, [...]int{Mastodon: 500, GoToSocial: 5000, Pleroma: 5000, Snac: 100_000}[s.Switches.Software])
}

func (s *Server) length(text string) int {
	switch s.Switches.Software {
	case GoToSocial:
		return utf8.RuneCountInString(text)
	case Pleroma:
		return uniseg.GraphemeClusterCount(text)
	}
	return uniseg.GraphemeClusterCount(entity().ReplaceAllStringFunc(text, func(e string) string {
		switch e[0] {
		case '#':
			return e
		case '@':
			return localPart(e)
		}
		return strings.Repeat("x", urlLength)
	}))
}

func localPart(mention string) string {
	name, _, _ := strings.Cut(mention[1:], "@")
	return "@" + name
}

func hashtags(text string) (tags []string) {
	for _, e := range entity().FindAllString(text, -1) {
		if tag, ok := strings.CutPrefix(e, "#"); ok {
			tags = append(tags, tag)
		}
	}
	return tags
}

func (s *Server) render(st *status) string {
	text, show := st.text, html.EscapeString
	if text == "" {
		return ""
	}
	if st.rewritten {
		show = func(text string) string { return html.EscapeString(rewrite(text)) }
	}
	var out strings.Builder
	done := 0
	for _, at := range entity().FindAllStringIndex(text, -1) {
		out.WriteString(show(text[done:at[0]]))
		out.WriteString(s.anchor(text[at[0]:at[1]]))
		done = at[1]
	}
	out.WriteString(show(text[done:]))
	return "<p>" + strings.ReplaceAll(strings.ReplaceAll(out.String(), "\n\n", "</p><p>"), "\n", "<br />") + "</p>"
}

// anchor cuts a link's text into three spans, so that only its href holds it whole.
func (s *Server) anchor(e string) string {
	switch e[0] {
	case '#':
		return fmt.Sprintf(`<a href="%s/tags/%s" class="mention hashtag" rel="tag">#<span>%[2]s</span></a>`, s.Base, e[1:])
	case '@':
		return fmt.Sprintf(`<span class="h-card"><a href="%s/%s" class="u-url mention">@<span>%s</span></a></span>`, s.Base, e, localPart(e)[1:])
	}
	_, bare, _ := strings.Cut(e, "://")
	bare = strings.TrimPrefix(bare, "www.")
	shown, class := bare, ""
	if runes := []rune(bare); len(runes) > shownLength {
		shown, class = string(runes[:shownLength]), "ellipsis"
	}
	return fmt.Sprintf(`<a href="%s" target="_blank" rel="nofollow noopener"><span class="invisible">%s</span><span class="%s">%s</span><span class="invisible">%s</span></a>`,
		html.EscapeString(e), e[:len(e)-len(bare)], class, html.EscapeString(shown), html.EscapeString(bare[len(shown):]))
}
