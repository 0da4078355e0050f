package convert

import (
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// Passes leave markers in the text for later ones. They are noncharacters,
// which Unicode reserves for such use, and none reaches the result.
const (
	// heldOpen and heldClose enclose the number of a held text.
	heldOpen  = "\uFDD0"
	heldClose = "\uFDD1"
	// quoteOpen and quoteClose are lines between which everything is quoted.
	quoteOpen  = "\uFDD2"
	quoteClose = "\uFDD3"
	// unknown stands for a value that only the site's build knows. An address
	// that holds one leads nowhere.
	unknown = "\uFDD4"
	// fold is the line that ends the article's excerpt.
	fold = "\uFDD5"
)

func isMarker(r rune) bool { return '\uFDD0' <= r && r <= '\uFDD5' }

func withoutMarkers(s string) string {
	return strings.Map(func(r rune) rune {
		if isMarker(r) {
			return '\uFFFD'
		}
		return r
	}, s)
}

// hold returns a marker that becomes text in the result, unseen by later passes.
// Texts are kept as images without a path.
func (c *converter) hold(text string) string { return c.holdImage(post.Image{URL: text}) }

func (c *converter) holdImage(image post.Image) string {
	c.held = append(c.held, image)
	return heldOpen + strconv.Itoa(len(c.held)-1) + heldClose
}

// expand writes text without its markers, calling put for each held text.
func (c *converter) expand(out *strings.Builder, text string, put func(post.Image)) {
	for {
		i := strings.IndexFunc(text, isMarker)
		if i < 0 {
			out.WriteString(text)
			return
		}
		out.WriteString(text[:i])
		rest, isHeld := strings.CutPrefix(text[i:], heldOpen)
		if text = text[i+len(heldOpen):]; !isHeld {
			continue
		}
		after := strings.TrimLeft(rest, "0123456789")
		if n, err := strconv.Atoi(rest[:len(rest)-len(after)]); err == nil && n < len(c.held) {
			text = after
			put(c.held[n])
		}
	}
}

// release returns text with what was held put back, and the images in it.
func (c *converter) release(text string) (string, []post.Image) {
	var (
		out    strings.Builder
		images []post.Image
		index  = map[string]int{}
		put    func(post.Image)
	)
	put = func(h post.Image) {
		if path := h.Path; path != "" {
			if _, seen := index[path]; !seen {
				index[path], images = len(images), append(images, h)
			}
			images[index[path]].Offsets = append(images[index[path]].Offsets, out.Len())
		}
		c.expand(&out, h.URL, put)
	}
	c.expand(&out, text, put)
	return out.String(), images
}

// visible returns text without any marker or what it holds.
func (c *converter) visible(text string) string {
	var out strings.Builder
	c.expand(&out, text, func(post.Image) {})
	return out.String()
}
