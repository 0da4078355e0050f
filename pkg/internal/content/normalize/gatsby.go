package normalize

import (
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/tags"
)

var (
	pluginSpan = regexp.MustCompile("^`((?i:youtube|vimeo|twitch|video|oembed|gist|embed)): *(?:\\[.*\\]\\((\\S+)\\)|(?:.* )?(\\S+))`$")
	spanLang   = regexp.MustCompile("^`+([a-z]+›)")
)

// pluginSpans converts the code spans in which Gatsby's plugins look for something
// to embed, and takes the language off `css›color: red`.
func (n *normalizer) pluginSpans() {
	if !n.Dialect.Gatsby {
		return
	}
	for _, s := range n.CodeSpans {
		if m := spanLang.FindStringSubmatchIndex(n.Slice(s)); m != nil {
			n.Replace(span{Start: s.Start + m[2], End: s.Start + m[3]}, "")
		}
		m := pluginSpan.FindStringSubmatch(n.Slice(s))
		// Within a sentence, `video: true` is code.
		if m == nil || !n.Alone(s) && !isAddress(m[2]+m[3]) {
			continue
		}
		name, ref := strings.ToLower(m[1]), m[2]+m[3]
		file, _ := plain.CutQuery(ref)
		switch t := (tags.Tag{Span: s, Name: name}); {
		case name == "embed" && !plain.IsAbsolute(ref):
			file, _, _ = strings.Cut(file, "{")
			if n.code(with(t, "file", file)); file != ref {
				n.needsBuild(s, "shows the whole file, not the lines that it names; write those out")
			}
		case IsMedia(ref):
			n.video(t, ref)
		case plain.IsAbsolute(ref):
			n.embedComponent(with(t, "url", ref))
		default:
			n.embedComponent(with(t, "id", file))
		}
	}
}
