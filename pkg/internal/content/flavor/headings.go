package flavor

import "github.com/org/omni-publish/pkg/internal/content/plain"

// HeadingIDs returns a function that gives each of a post's headings, in turn,
// the id that it has on the platform.
func (f *Flavor) HeadingIDs() func(text string) string {
	slug := f.HeadingID
	if slug == nil {
		slug = plain.Slug
	}
	if f.IDsRepeat {
		return slug
	}
	return plain.Numbered(slug)
}

// headings removes a first heading that repeats the title, which a platform shows
// itself, and points fragments at the platform's ids for the others.
func (w *writer) headings() {
	moved := map[string]string{}
	from, to := plain.Numbered(plain.Slug), w.HeadingIDs()
	for i, h := range w.Headings {
		if text := plain.Visible(h.Plain); i == 0 && w.RepeatsTitle(text) {
			w.Remove(h.Span)
		} else {
			moved["#"+from(text)] = "#" + to(text)
		}
	}
	for _, d := range w.Destinations() {
		if fragment, ok := moved[d.URL]; ok && fragment != d.URL && !w.Preformatted.Has(d.Start) {
			w.Replace(d.Span, plain.EscapeURL(fragment))
		}
	}
	w.MoveHrefs(func(_ int, fragment string) string { return moved[fragment] })
}
