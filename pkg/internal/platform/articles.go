package platform

import "github.com/org/omni-publish/pkg/internal/content/post"

// Articles says what a platform takes as an article. The zero value takes plain
// Markdown of any size, and tags as they are written.
type Articles struct {
	// Subtitle, Slug and AIDisclosure say which of a post's optional fields it takes.
	Subtitle, Slug, AIDisclosure bool
	// MaxTitle is in characters. Zero means no limit, here and below.
	MaxTitle int
	// MaxSize is the most that Size may give, in bytes. Without Size it is the body's.
	MaxSize int
	Size    func(post.Post) int
	Tags    TagRules
	Images  ImageRules
}

// TagRules say which tags a platform takes.
type TagRules struct {
	Max, MaxLength int
	// Join makes a tag of its words, which are lower-case letters and digits.
	// Without it, tags go as they are written.
	Join func(words []string) string
}

// ImageRules say how a platform gets a post's images.
type ImageRules struct {
	// MaxUpload is the size of the largest picture that the client uploads, in
	// bytes. If zero it uploads none, so each needs a public address.
	MaxUpload int
}

// RoomForMarker is what a client may add to a body to know its post again, in bytes.
const RoomForMarker = 100
