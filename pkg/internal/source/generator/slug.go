package generator

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// eachPart applies slugify to each part of a path.
func eachPart(route string, slugify func(string) string) string {
	parts := strings.Split(route, "/")
	for i, part := range parts {
		parts[i] = slugify(part)
	}
	return strings.Join(parts, "/")
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// hyphenate joins the words of text with hyphens, in lower case.
func hyphenate(text string) string { return strings.ToLower(joinWords(text, "")) }

// joinWords puts a hyphen for each run of anything but letters, digits and keep.
func joinWords(text, keep string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return !isWordRune(r) && !strings.ContainsRune(keep, r)
	}), "-")
}

// only drops everything but letters, digits and keep.
func only(text, keep string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) || strings.ContainsRune(keep, r) {
			return r
		}
		return -1
	}, text)
}

// unaccent turns é into e.
func unaccent(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFD.String(text)))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
