package hashnode

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

var articles = &platform.Articles{
	Flavor:   ownFlavor,
	Syntax:   syntax,
	Subtitle: true,
	Slug:     true,
	MaxSize:  100_000,
	Size:     requestSize,
	Tags:     platform.TagRules{Max: 15, Join: func(words []string) string { return strings.Join(words, "-") }},
	Images:   platform.ImageRules{MaxUpload: 8 << 20},
	Look:     platform.Look{CoverRatio: "1600 / 840", Centered: true, Draw: drawMarks},
}

// Room, in bytes, for what the client adds to a post.
const (
	roomForQuery = 1000
	// roomForUpload is the length of an uploaded image's address.
	roomForUpload = 150
)

// requestSize is the size of the request that carries p.
func requestSize(p post.Post) int {
	size := platform.RoomForMarker + roomForQuery
	for _, image := range p.Images {
		size += (len(image.Offsets) + 1) * max(0, roomForUpload-len(image.URL))
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	p.Images, p.Tags = nil, slices.Concat(p.Tags, p.Tags) // A tag is sent as a slug and a name.
	_ = encoder.Encode(p)                                 // Strings cannot fail.
	return size + encoded.Len()
}
