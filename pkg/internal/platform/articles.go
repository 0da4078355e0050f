package platform

import (
	"github.com/org/omni-publish/pkg/internal/content/flavor"
	"github.com/org/omni-publish/pkg/internal/content/markdown"
	"github.com/org/omni-publish/pkg/internal/content/normalize"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

// Articles says what a platform takes as an article. The zero value takes
// GitHub's Markdown of any size, and tags as they are written.
type Articles struct {
	// Flavor is the Markdown that the platform reads.
	Flavor flavor.Flavor
	// Syntax is its own markup as found in authors' files, which other platforms
	// get translated.
	Syntax normalize.Syntax
	// Subtitle, Slug and AIDisclosure say which of a post's optional fields it takes.
	Subtitle, Slug, AIDisclosure bool
	// MaxTitle is in characters. Zero means no limit, here and below.
	MaxTitle int
	// MaxSize is the most that Size may give, in bytes. Without Size it is the body's.
	MaxSize int
	Size    func(post.Post) int
	Tags    TagRules
	Images  ImageRules
	Look    Look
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
	// NoDataURLs means that it refuses an image that is written into the text.
	NoDataURLs bool
}

// A Look is how the preview page shows a platform's post.
type Look struct {
	// CoverRatio is the cover's shape, such as "16 / 9", if it is not the page's own.
	CoverRatio string
	// Centered means that the title, subtitle and tags are.
	Centered bool
	// Draw returns the edits that turn the platform's own markup into HTML.
	Draw func(*markdown.Doc) []markdown.Edit
}

// RoomForMarker is what a client may add to a body to know its post again, in bytes.
const RoomForMarker = 100
