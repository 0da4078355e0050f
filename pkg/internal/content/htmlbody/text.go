package htmlbody

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// text writes a node's words, and the objects among them.
func (w *writer) text(n *html.Node, at place) {
	if !at.code && strings.TrimSpace(n.Data) == "" && strings.HasSuffix(w.out.String(), "\n") {
		return
	}
	done := 0
	for s, o := range w.Markers(n.Data) {
		w.words(n.Data[done:s.Start], at)
		done = s.End
		switch o := o.(type) {
		case plain.Formula:
			w.formula(o)
		case plain.Embed:
			w.words(o.URL, at)
		case plain.Video:
			w.video(n, o)
		default:
			w.words(w.spell(s.Of(n.Data)), at)
		}
	}
	w.words(n.Data[done:], at)
}

// spell returns text with its objects as plain text.
func (w *writer) spell(text string) string {
	var out strings.Builder
	done := 0
	for s, o := range w.Markers(text) {
		out.WriteString(text[done:s.Start])
		done = s.End
		switch o := o.(type) {
		case plain.Verbatim:
			out.WriteString(w.spell(string(o)))
		case plain.Formula:
			out.WriteString(plain.Visible(delimit(o)))
		case plain.Image:
			out.WriteString(o.URL)
		case plain.Embed:
			out.WriteString(o.URL)
		case plain.Video:
			out.WriteString(o.URL)
		}
	}
	return out.String() + text[done:]
}

func (w *writer) formula(f plain.Formula) {
	class := "math inline"
	if f.Display {
		class = "math display"
	}
	w.out.WriteString(`<span class="` + class + `">` + w.escape(w.spell(delimit(f))) + "</span>")
}

func (w *writer) video(n *html.Node, v plain.Video) {
	if src := w.address(n, "video", v.URL); src != "" {
		// Mail shows the link.
		w.out.WriteString(`<video src="` + src + `" controls` + w.style("video") + `><a href="` + src + `">` + w.escape(plain.Visible(v.Name)) + "</a></video>")
	} else {
		w.out.WriteString(w.escape(plain.Visible(v.Name)))
	}
}

// bareAddress ends before the punctuation of its sentence, and at a bracket that it did not open.
var bareAddress = regexp.MustCompile(`\bhttps?://(?:\([^\s<>()]*\)|[^\s<>()"“”、。，！？：；「」（）])*(?:\([^\s<>()]*\)|[\pL\pN/=#&%+-])`)

// words writes text that has no objects, with each address in it as a link.
func (w *writer) words(text string, at place) {
	done := 0
	if !at.link && !at.code && strings.Contains(text, "://") {
		for _, m := range bareAddress.FindAllStringIndex(text, -1) {
			url := text[m[0]:m[1]]
			w.out.WriteString(w.escape(text[done:m[0]]) + `<a href="` + w.escapeAddress(url) + `">` + w.escape(url) + "</a>")
			done = m[1]
		}
	}
	w.out.WriteString(w.escape(text[done:]))
}
