package plain

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// RepeatsTitle reports whether the first heading, which says text, opens the
// document and only repeats a title.
func (d *Document) RepeatsTitle(text string) bool {
	return strings.TrimSpace(Visible(d.Source[:d.Headings[0].Start])) == "" &&
		slices.ContainsFunc(d.Titles, func(title string) bool {
			return title == text || Letters(text) != "" && Letters(title) == Letters(text)
		})
}

// Slug is GitHub's id for a heading, which most generators follow.
func Slug(text string) string {
	return strings.ReplaceAll(Lower(text, " -_"), " ", "-")
}

// Numbered returns a function that gives each heading in turn its slug, and tells
// equal ones apart: "tea", "tea-1".
func Numbered(slug func(text string) string) func(text string) string {
	seen := map[string]int{}
	return func(text string) string {
		id := slug(text)
		if seen[id]++; seen[id] > 1 {
			return id + "-" + strconv.Itoa(seen[id]-1)
		}
		return id
	}
}

// Lower returns, in lower case, text's letters, accents and digits, and its
// characters that are in also.
func Lower(text, also string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune(also, r) {
			return r
		}
		return -1
	}, strings.ToLower(text))
}

// Unaccented returns text without its accents and other combining marks.
func Unaccented(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

// Letters returns text's letters and digits, in lower case and without accents.
func Letters(text string) string { return Lower(Unaccented(text), "") }

var entityNames = strings.NewReplacer("&", "amp", "<", "lt", ">", "gt")

// EntityNames returns text as it reads to what makes an id of a heading's HTML.
func EntityNames(text string) string { return entityNames.Replace(text) }
