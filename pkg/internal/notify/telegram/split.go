package telegram

import (
	"strings"
	"unicode/utf16"
)

// partLimit is in UTF-16 units. Telegram allows 4,096 characters, and this is
// within that however they are counted.
const partLimit = 4000

// split cuts text into messages, at a line's end or else a space where there is
// one, so that links stay whole. Telegram refuses a blank message.
func split(text string) []string {
	var parts []string
	for text = strings.TrimSpace(text); text != ""; {
		end := partEnd(text)
		parts = append(parts, strings.TrimSpace(text[:end]))
		text = strings.TrimSpace(text[end:])
	}
	return parts
}

func partEnd(text string) int {
	units := 0
	for i, r := range text {
		if units += utf16.RuneLen(r); units <= partLimit {
			continue
		}
		if line := strings.LastIndexByte(text[:i], '\n'); line > i/2 {
			return line
		}
		if space := strings.LastIndexAny(text[:i], " \n"); space > 0 {
			return space
		}
		return i
	}
	return len(text)
}
