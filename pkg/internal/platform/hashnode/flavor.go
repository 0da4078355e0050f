package hashnode

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

var ownFlavor = flavor.Flavor{
	Name:        "Hashnode",
	Embed:       func(url string) string { return "%[" + url + "]" },
	Formula:     formula,
	HeadingID:   headingID,
	NoFootnotes: true,
}

func formula(f plain.Formula) string {
	if f.Display {
		return flavor.Dollars(f)
	}
	return `\\(` + f.OneLine() + `\\)`
}

func headingID(text string) string {
	words := strings.Fields(plain.Lower(plain.Unaccented(strings.ReplaceAll(text, "-", " ")), " "))
	return "heading-" + norm.NFC.String(strings.Join(words, "-"))
}
