package linkedin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// reserved are the marks of LinkedIn's "little text". It shows a link without its backslashes too.
var reserved = regexp.MustCompile(`[\\|{}@\[\]()<>#*_~]`)

func escape(text string) string { return reserved.ReplaceAllString(text, `\$0`) }

// length counts the backslashes, and one for every #: the text alone does not say which are hashtags.
func length(text string) int { return platform.UTF16Length(escape(text)) }

// spans returns what is clickable in p's text. A # in a title or a description makes no hashtag.
func spans(p post.Post) []richtext.Span {
	quoted := richtext.Scan(p.Title + " " + p.Description)
	return slices.DeleteFunc(richtext.Scan(p.Body), func(s richtext.Span) bool {
		return s.Kind == richtext.Mention || s.Kind == richtext.Hashtag && slices.ContainsFunc(quoted, func(q richtext.Span) bool { return q.Text == s.Text })
	})
}

// commentary escapes all of p's text but the # of its hashtags.
func commentary(p post.Post) string {
	var out strings.Builder
	copied := 0
	for _, span := range spans(p) {
		if span.Text[0] == '#' {
			out.WriteString(escape(p.Body[copied:span.Start]) + "#")
			copied = span.Start + 1
		}
	}
	return out.String() + escape(p.Body[copied:])
}
