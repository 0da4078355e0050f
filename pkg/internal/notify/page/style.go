package page

import (
	_ "embed" // For the style sheet.
	"fmt"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
)

//go:embed style.css
var commonStyle string

// styleFor returns the style sheet, with each platform's look in the places that
// it leaves for them. A panel's class is its platform's name.
func styleFor(platforms platform.List) string {
	var covers, centered string
	for _, profile := range platforms.Where((*platform.Profile).TakesArticles) {
		look := profile.Articles.Look
		if look.CoverRatio != "" {
			covers += fmt.Sprintf(".%s .cover { aspect-ratio: %s; }\n", profile.Name, look.CoverRatio)
		}
		if look.Centered {
			centered += fmt.Sprintf(".%s .post > h2, .%[1]s .subtitle { text-align: center; }\n.%[1]s .tags { justify-content: center; }\n", profile.Name)
		}
	}
	return strings.NewReplacer("/* Look.CoverRatio */\n", covers, "/* Look.Centered */\n", centered).Replace(commonStyle)
}
