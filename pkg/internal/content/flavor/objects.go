package flavor

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

// videos puts words in the place of each video that will not play.
func (w *writer) videos() {
	for s, o := range w.Markers(w.Source) {
		if video, ok := o.(plain.Video); ok && !w.PlaysVideo {
			w.Replace(s, video.Link)
		} else if ok && video.URL == "" {
			w.Replace(s, video.Name)
		}
	}
}

// formulas gives TeX the platform's delimiters.
func (w *writer) formulas() {
	for s, o := range w.Markers(w.Source) {
		if f, ok := o.(plain.Formula); ok {
			w.formula(s, f)
		}
	}
	if w.Native || w.NoFormulas || w.Formula == nil {
		return
	}
	for _, f := range w.Formulas {
		multiline := strings.Contains(w.Slice(f.Span), "\n")
		w.formula(f.Span, plain.Formula{TeX: f.TeX, Display: f.Display && (multiline || w.Alone(f.Span)), Multiline: multiline})
	}
	for _, b := range w.CodeBlocks {
		if strings.TrimSpace(w.Slice(b.Info)) == "math" {
			w.formula(b.Span, plain.Formula{TeX: strings.TrimSpace(b.Code), Display: true, Multiline: strings.Contains(w.Slice(b.Span), "\n")})
		}
	}
}

func (w *writer) formula(s span, f plain.Formula) {
	if f.Display = f.Display && !w.OneLine(s.Start); !f.Display {
		w.Replace(s, w.Hide(w.spellFormula(f)))
		return
	}
	var lines []string
	for line := range strings.SplitSeq(w.spellFormula(f), "\n") {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, w.Hide(line))
		}
	}
	w.Block(s, strings.Join(lines, "\n"))
}

func (w *writer) spellFormula(f plain.Formula) string {
	if w.Formula != nil {
		return w.Formula(f)
	}
	return Dollars(f)
}

// Dollars spells a formula as GitHub reads it.
func Dollars(f plain.Formula) string {
	switch {
	case !f.Display:
		return "$" + f.OneLine() + "$"
	case f.Multiline:
		return "$$\n" + f.TeX + "\n$$"
	}
	return "$$" + f.TeX + "$$"
}

// emptyMarkers takes out the markers that show nothing, so that no empty
// paragraph is left of them.
func (w *writer) emptyMarkers() {
	var runs markdown.Spans
	for s := range w.Markers(w.Source) {
		if marker := w.Slice(s); (marker == plain.Unknown || marker == plain.Fold) && !w.IsLiteral(s.Start) {
			runs.Extend(s)
		}
	}
	for _, s := range runs {
		w.Remove(s)
	}
}

// spell returns text with its objects written out, and the repository's images in it.
func (w *writer) spell(text string) (string, []post.Image) {
	var out strings.Builder
	var made post.Post
	var write func(text string)
	write = func(text string) {
		copied := 0
		for s, o := range w.Markers(text) {
			out.WriteString(text[copied:s.Start])
			copied = s.End
			if image, ok := o.(plain.Image); ok {
				image.Offsets = []int{out.Len()}
				made.AddImage(post.Image(image))
			}
			write(w.spellObject(o))
		}
		out.WriteString(text[copied:])
	}
	write(text)
	return out.String(), made.Images
}

// spellObject returns o's text, which may hold earlier objects.
func (w *writer) spellObject(o plain.Object) string {
	switch o := o.(type) {
	case plain.Verbatim:
		return string(o)
	case plain.Image:
		return o.URL
	case plain.Formula:
		return w.spellFormula(o)
	case plain.Video:
		if w.PlaysVideo {
			return `<video src="` + o.URL + `" controls></video>`
		}
		return o.Link
	case plain.Embed:
		if w.Flavor.Embed != nil {
			return w.Flavor.Embed(o.URL)
		}
		return plain.Link(o.URL, o.URL)
	}
	return ""
}

// These draw a platform's own markup for the preview page.

// DrawEmbed stands for a player or a card, which only the platform can show.
func DrawEmbed(target string) string {
	if u, err := url.Parse(target); err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" {
		return `<a class="embed" href="` + DrawText(target) + `">` + DrawText(target) + "</a>"
	}
	return `<span class="embed">` + DrawText(target) + "</span>"
}

// DrawFormula shows TeX as it is written.
func DrawFormula(tex string, display bool) string {
	if display {
		return `<code class="formula">` + DrawText(tex) + "</code>"
	}
	return `<code class="math">` + DrawText(tex) + "</code>"
}

// DrawText writes text so that neither Markdown nor HTML finds a meaning in it.
func DrawText(text string) string {
	return plain.Escape(text, "&#%d;", func(r rune) bool {
		return r <= unicode.MaxASCII && r != ' ' && !unicode.In(r, unicode.Letter, unicode.Digit)
	})
}
