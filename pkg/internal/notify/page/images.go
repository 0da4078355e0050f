package page

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

const imageFolder = "preview-images"

// copiedTypes are the files that a browser takes for a picture and nothing else.
var copiedTypes = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".ico"}

// imageSource returns where the page finds the image at address. One of the
// repository's own is shown from a copy, since it may not be online yet.
func (w *writer) imageSource(address string, local []post.Image) string {
	for _, image := range local {
		if plain.UnescapeURL(image.URL) == plain.UnescapeURL(address) {
			return w.localImage(image.Path)
		}
	}
	if article.IsWebURL(address) || strings.HasPrefix(address, "data:image/") {
		return address
	}
	return ""
}

func (w *writer) localImage(name string) string {
	if _, done := w.images[name]; !done {
		w.images[name] = w.copyImage(name)
	}
	return w.images[name]
}

// copyImage returns "" for a file that cannot be shown. An unreadable one is
// among the article's problems already.
func (w *writer) copyImage(name string) string {
	extension := strings.ToLower(path.Ext(name))
	if extension != ".svg" && !slices.Contains(copiedTypes, extension) {
		return ""
	}
	data, err := fs.ReadFile(w.files, name)
	if err != nil {
		return ""
	}
	if extension == ".svg" { // As a file of its own, it could be opened and run scripts.
		return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(data)
	}
	return w.keepImage(data, extension)
}

func (w *writer) keepImage(data []byte, extension string) string {
	sum := sha256.Sum256(data)
	copied := fmt.Sprintf("%s/%x%s", imageFolder, sum[:8], extension)
	w.write(copied, data)
	return copied
}

func picture(selector, source string) node {
	if source == "" {
		return node{}
	}
	return el(selector).set("src", source).set("alt", "").set("loading", "lazy")
}
