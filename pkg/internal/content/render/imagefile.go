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
	// maxUploadBytes is Hashnode's limit.
	maxUploadBytes = 8 << 20
)

// An imageFile is what is known of an image in the repository.
type imageFile struct {
	hash, url            string
	isPointer, canUpload bool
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
		isPointer: bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/")),
		canUpload: len(data) <= maxUploadBytes && (isAVIF || strings.HasPrefix(http.DetectContentType(data), "image/")),
	}
}
