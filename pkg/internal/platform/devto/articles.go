package devto

import (
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

var articles = &platform.Articles{
	Flavor:       forem,
	Syntax:       syntax,
	AIDisclosure: true,
	MaxTitle:     128,
	MaxSize:      819_200,
	Size:         func(p post.Post) int { return len(p.Body) + platform.RoomForMarker },
	Tags:         platform.TagRules{Max: 4, MaxLength: 30, Join: func(words []string) string { return strings.Join(words, "") }},
	Images:       platform.ImageRules{NoDataURLs: true},
	Look:         platform.Look{Draw: drawTags},
}
