package compose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// ofRelease are the placeholders that only a release fills.
var ofRelease = []string{"{tag}", "{version}", "{changes}"}

// NeedsRelease returns a placeholder in text that only a release fills, or "".
func NeedsRelease(text string) string {
	if i := slices.IndexFunc(ofRelease, func(name string) bool { return strings.Contains(text, name) }); i >= 0 {
		return ofRelease[i]
	}
	return ""
}

// templateFor returns an account's template as it applies to t. For an article it loses what is
// a release's, and one that would then say nothing of the article gives way to the default.
func templateFor(t post.Teaser, template string) string {
	if t.Tag != "" || NeedsRelease(template) == "" {
		return template
	}
	if !strings.Contains(template, "{title}") && !strings.Contains(template, "{description}") {
		return ""
	}
	for _, name := range ofRelease {
		template = without(template, name)
	}
	return template
}

var versionInTag = regexp.MustCompile(`(?:^|[/@_-])[vV]?(\d+(?:\.\d.*|[-+].*)?)$`)

// version returns a tag less what comes before its number: 1.2.0 of v1.2.0, cli/v1.2.0 or cli@1.2.0.
func version(tag string) string {
	if m := versionInTag.FindStringSubmatch(tag); m != nil {
		return m[1]
	}
	return tag
}
