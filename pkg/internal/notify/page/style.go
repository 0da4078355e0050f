package page

import (
	_ "embed" // For the style sheet.
	"fmt"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/command/preview"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

//go:embed style.css
var commonStyle string

// styleFor returns the style sheet, with each platform's look in the places that
// it leaves for them. A panel's class is its platform's name.
func styleFor(p preview.Preview) string {
	platforms := slices.Clone(all.Profiles)
	for _, a := range p.Articles {
		for _, c := range a.Copies {
			if _, listed := platforms.Named(c.Platform.Name); !listed {
				platforms = append(platforms, c.Platform)
			}
		}
	}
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
