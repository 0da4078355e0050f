// Package picture makes an image file fit a platform, and takes out all that it
// says about where, when and by whom it was made.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif"  // for image.Decode
	_ "image/jpeg" // for image.Decode
	_ "image/png"  // for image.Decode
	"io/fs"
	"slices"

	_ "golang.org/x/image/webp" // for image.Decode
)

const (
	maxFile = 64 << 20
	// maxPixels bounds the memory that decoding takes: a small file can hold a vast image.
	maxPixels = 50_000_000
)

// ErrFormat is the error for a file that is no picture, or of a kind that cannot be read.
var ErrFormat = errors.New("the file is not a JPEG, PNG, GIF or WebP image")

var errFileSize = fmt.Errorf("the file is larger than %d MiB", maxFile>>20)

// Limits are what a platform takes. A zero field sets no limit.
type Limits struct {
	Bytes int
	// Pixels limits the width times the height.
	Pixels int
	// Types are media types, such as image/png. JPEG is taken for granted.
	Types []string
	// Side is the longest side worth keeping of a picture that has too many bytes.
	Side int
}

func (l Limits) takes(mediaType string, size int) bool {
	return (l.Bytes == 0 || size <= l.Bytes) && (l.Types == nil || mediaType == jpegType || slices.Contains(l.Types, mediaType))
}

// Fitted is a picture that is ready to upload.
type Fitted struct {
	Data []byte
	// Type is a media type.
	Type          string
	Width, Height int
}

// Fit returns the picture upright, within the limits and without metadata. One
// that needs neither turning nor shrinking keeps its pixels, and its animation.
func Fit(data []byte, limits Limits) (Fitted, error) {
	f, err := open(data)
	if err != nil {
		return Fitted{}, err
	}
	_, turned := turns[f.orientation()]
	if !turned && limits.takes(f.Type, len(f.Data)) && (limits.Pixels == 0 || f.Width*f.Height <= limits.Pixels) {
		return f.Fitted, nil
	}
	return f.redraw(limits)
}

// Check returns the error that Fit would, as far as that shows without decoding the pixels.
func Check(data []byte) error {
	_, err := open(data)
	return err
}

// Size returns the picture's width and height as it is shown, without decoding the pixels.
func Size(data []byte) (width, height int, err error) {
	f, err := open(data)
	if turns[f.orientation()][1] != 0 {
		return f.Height, f.Width, err
	}
	return f.Width, f.Height, err
}

// Located reports whether the file says where it was made, in Exif or XMP.
func Located(data []byte) bool {
	const gpsDirectory = 0x8825
	f, _ := open(data)
	_, tagged := f.tag(gpsDirectory)
	return tagged || bytes.Contains(data, []byte("exif:GPSLatitude"))
}

// Read returns a file of the repository, unless it is too large to be fitted.
func Read(files fs.FS, path string) ([]byte, error) {
	info, err := fs.Stat(files, path)
	if err != nil {
		return nil, errors.New("the file is not in the checkout")
	}
	if info.Size() > maxFile {
		return nil, errFileSize
	}
	return fs.ReadFile(files, path)
}

// A file is a picture, with Data stripped, and what is worth knowing of the rest.
type file struct {
	Fitted
	exif []byte
	// profile is a JPEG's colour profile, as whole segments.
	profile []byte
}

func open(data []byte) (file, error) {
	if len(data) > maxFile {
		return file{}, errFileSize
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	strip := strippers[format]
	if err != nil || strip == nil || config.Width == 0 || config.Height == 0 {
		return file{}, ErrFormat
	}
	if int64(config.Width)*int64(config.Height) > maxPixels {
		return file{}, fmt.Errorf("the image is %d by %d pixels, and the limit is %d million in all", config.Width, config.Height, maxPixels/1_000_000)
	}
	f := file{Fitted: Fitted{Type: "image/" + format, Width: config.Width, Height: config.Height}}
	if !strip(&f, data) {
		return file{}, errors.New("the image cannot be decoded: the file is damaged or cut short")
	}
	return f, nil
}
