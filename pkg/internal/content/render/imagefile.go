package render

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"image"
	_ "image/gif" // The formats whose size in pixels is checked.
	_ "image/jpeg"
	_ "image/png"
	"io/fs"
	"net/http"
	"strings"

	_ "golang.org/x/image/webp" // One more of them.

	"github.com/org/omni-publish/pkg/internal/content/post"
)

const (
	maxImageBytes  = 25 << 20
	maxImagePixels = 100_000_000
)

// An imageFile is what is known of an image in the repository.
type imageFile struct {
	hash, url string
	size      int
	// isPicture means a format of pixels, and isPointer a stand-in from Git LFS.
	isPicture, isPointer bool
	problem              *post.Problem
}

func readImage(files fs.FS, name string) imageFile {
	if info, err := fs.Stat(files, name); err == nil && info.Size() > maxImageBytes {
		return imageFile{problem: waiting("the image %s has %d bytes, and the limit is %d MiB; compress it", name, info.Size(), maxImageBytes>>20)}
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return imageFile{problem: waiting("the image %s cannot be read: %v", name, err)}
	}
	if size, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && size.Width*size.Height > maxImagePixels {
		return imageFile{problem: waiting("the image %s has %d×%d pixels, and the limit is %d megapixels; scale it down", name, size.Width, size.Height, maxImagePixels/1_000_000)}
	}
	sum := sha256.Sum256(data)
	isAVIF := len(data) > 12 && string(data[4:12]) == "ftypavif"
	return imageFile{
		hash:      hex.EncodeToString(sum[:]),
		size:      len(data),
		isPointer: bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/")),
		isPicture: isAVIF || strings.HasPrefix(http.DetectContentType(data), "image/"),
	}
}
