package compose

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
)

// A Cut is what one part of an announcement has lost, so that the whole fits.
type Cut struct{ Part, Lost string }

// CutOf returns what Shorten took from a part, if anything.
func CutOf(part, whole, short string) []Cut {
	if whole == short {
		return nil
	}
	return []Cut{{part, strings.TrimSpace(strings.TrimPrefix(whole, strings.TrimSuffix(short, "…")))}}
}

// minDescription is the length below which a cut description says nothing.
const minDescription = 20

// fit gives up the least important parts of d until it is within m. The result
// is too long only if the link alone is.
func fit(d draft, m post.Measure) (string, []Cut) {
	safe := m
	safe.MaxBytes = cmp.Or(m.SafeBytes, m.MaxBytes)
	// Only the author's own words go past what is safe, and only while they need no cut.
	for _, within := range []post.Measure{safe, m} {
		if short, ok := shortenValues(d, within); ok {
			return short.String(), d.cuts(short)
		}
	}
	// The author's own words are too long. The link moves to the end, out of the cut's way.
	bare := d
	bare.link, bare.hashtags = "", nil
	words := Shorten(bare.String(), func(s string) bool { return measure(withLink(s, d.link), safe) == nil })
	return withLink(words, d.link), append(CutOf("text", bare.String(), words), d.cuts(bare)...)
}

// clip drops the end of a text that is far too long for m, which fit would measure again and again.
func clip(text string, m post.Measure) string {
	if limit := 8<<10 + utf8.UTFMax*m.Limit; len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

// shortenValues cuts what fills the template, and reports whether that is enough.
func shortenValues(d draft, m post.Measure) (short draft, ok bool) {
	short = d
	fits := func() bool { return measure(short.String(), m) == nil }
	for !fits() && len(short.hashtags) > 0 {
		short.hashtags = short.hashtags[:len(short.hashtags)-1]
	}
	if fits() {
		return short, true
	}
	for _, part := range []*string{&short.description, &short.changes} {
		if fits() {
			break
		}
		if *part = Shorten(*part, func(s string) bool { *part = s; return fits() }); uniseg.GraphemeClusterCount(*part) < minDescription {
			*part = ""
		}
	}
	short.title = Shorten(d.title, func(s string) bool { short.title = s; return fits() })
	return short, fits() && (short.title != "" || d.title == "")
}

// cuts returns what short lacks of the values that d's template shows.
func (d draft) cuts(short draft) []Cut {
	cuts := slices.Concat(
		CutOf("title", d.title, short.title),
		CutOf("description", d.description, short.description),
		CutOf("changes", d.changes, short.changes),
		CutOf("hashtags", strings.Join(d.hashtags, " "), strings.Join(short.hashtags, " ")))
	return slices.DeleteFunc(cuts, func(c Cut) bool { return !strings.Contains(d.template, "{"+c.Part+"}") })
}

// longestWord is how far back, in graphemes, a cut moves to fall between
// words. Scripts that have no spaces are cut where they stop fitting.
const longestWord = 24

// Shorten returns text if it fits, or else its longest beginning that fits
// with an ellipsis, which may be nothing. It cuts between words where it can,
// and never inside a character, a link, a mention or a hashtag.
func Shorten(text string, fits func(string) bool) string {
	if fits(text) {
		return text
	}
	cuts := cutPoints(text)
	upTo := func(i int) string {
		if kept := strings.TrimRight(text[:cuts[i]], " \t\n,;:.…、。–—"); kept != "" {
			return kept + "…"
		}
		return ""
	}
	last := len(cuts) - 1
	best := last - sort.Search(last, func(dropped int) bool { return fits(upTo(last - dropped)) })
	for i := best; i > max(best-longestWord, best/2); i-- {
		if next, _ := utf8.DecodeRuneInString(text[cuts[i]:]); unicode.IsSpace(next) && fits(upTo(i)) {
			return upTo(i)
		}
	}
	return upTo(best)
}

// cutPoints returns the offsets at which text may be cut, starting with 0. The
// end of a link is not one: some platforms would take the ellipsis for part of it.
func cutPoints(text string) []int {
	cuts := []int{0}
	spans := richtext.Scan(text)
	linkEnd := -1
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		_, at := graphemes.Positions()
		for len(spans) > 0 && spans[0].End <= at {
			if spans[0].Kind == richtext.Link {
				linkEnd = spans[0].End
			}
			spans = spans[1:]
		}
		if linkEnd >= 0 && strings.ContainsFunc(graphemes.Str(), unicode.IsLetter) && at > linkEnd {
			linkEnd = -1
		}
		if inSpan := len(spans) > 0 && spans[0].Start < at; !inSpan && linkEnd < 0 && at < len(text) {
			cuts = append(cuts, at)
		}
	}
	return cuts
}
