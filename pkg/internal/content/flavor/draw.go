package flavor

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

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
	var out strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII || r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "&#%d;", r)
		}
	}
	return out.String()
}
