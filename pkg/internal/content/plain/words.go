package plain

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"
)

// Shorten returns text on one line, in at most limit characters. It cuts after
// a word where it can, and then adds an ellipsis.
func Shorten(text string, limit int) string {
	text = OneLine(text)
	end, state := 0, -1
	rest := text
	for count := 0; rest != ""; count++ {
		if count == limit {
			if space := strings.LastIndexByte(text[:end+1], ' '); space > end/2 {
				end = space
			}
			return strings.TrimRight(text[:end], " ,;:") + "…"
		}
		end = len(text) - len(rest)
		_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
	}
	return text
}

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
	return Without(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !isMark(r) && !strings.ContainsRune(also, r)
	})
}

// Without returns text less the characters that drop reports.
func Without(text string, drop func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if drop(r) {
			return -1
		}
		return r
	}, text)
}

// Unaccented returns text without its accents and other combining marks.
func Unaccented(text string) string { return Without(norm.NFD.String(text), isMark) }

// isMark spares ASCII the search of a table.
func isMark(r rune) bool { return r > unicode.MaxASCII && unicode.IsMark(r) }

// Letters returns text's letters and digits, in lower case and without accents.
func Letters(text string) string { return Lower(Unaccented(text), "") }

// EntityNames returns text as it reads to what makes an id of a heading's HTML.
var EntityNames = strings.NewReplacer("&", "amp", "<", "lt", ">", "gt").Replace
