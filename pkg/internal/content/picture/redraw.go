package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
)

const jpegType, pngType = "image/jpeg", "image/png"

// redraw encodes the picture anew, as large and as exactly as the limits allow.
func (f file) redraw(limits Limits) (Fitted, error) {
	picture, _, err := image.Decode(bytes.NewReader(f.Data))
	if err != nil {
		return Fitted{}, fmt.Errorf("the image cannot be decoded: %w", err)
	}
	if _, colour := picture.(*image.YCbCr); !colour {
		f.profile = nil // It would not describe what is written.
	}
	side := max(f.Width, f.Height)
	if pixels := f.Width * f.Height; limits.Pixels > 0 && pixels > limits.Pixels {
		side = int(float64(side) * math.Sqrt(float64(limits.Pixels)/float64(pixels)))
	}
	if limits.Side > 0 && !limits.takes(jpegType, len(f.Data)) {
		side = min(side, limits.Side)
	}
	// Halving from twice the size smooths as a costlier filter would, in far less memory.
	picture = upright(shrink(picture, 2*side), f.orientation())
	encodings := []func(image.Image) (Fitted, error){f.asJPEG(95), f.asJPEG(85)}
	if f.Type != jpegType {
		encodings[0] = asPNG // A drawing stays crisp, and transparent.
	}
	for ; side > 0; side, encodings = side*3/4, encodings[len(encodings)-1:] {
		small := shrink(picture, side)
		for _, encode := range encodings {
			if fitted, err := encode(small); err == nil && limits.takes(fitted.Type, len(fitted.Data)) {
				return fitted, nil
			}
		}
	}
	return Fitted{}, fmt.Errorf("the image cannot be made to fit in %d bytes", limits.Bytes)
}

func asPNG(picture image.Image) (Fitted, error) {
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return Fitted{out.Bytes(), pngType, picture.Bounds().Dx(), picture.Bounds().Dy()}, err
}

func (f file) asJPEG(quality int) func(image.Image) (Fitted, error) {
	return func(picture image.Image) (Fitted, error) {
		// JPEG has no transparency.
		flat := image.NewRGBA(picture.Bounds())
		draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(flat, flat.Rect, picture, flat.Rect.Min, draw.Over)
		var out bytes.Buffer
		if err := jpeg.Encode(&out, flat, &jpeg.Options{Quality: quality}); err != nil {
			return Fitted{}, err
		}
		return Fitted{slices.Insert(out.Bytes(), 2, f.profile...), jpegType, flat.Rect.Dx(), flat.Rect.Dy()}, nil
	}
}

// shrink fits picture in a square.
func shrink(picture image.Image, side int) image.Image {
	size := picture.Bounds().Size()
	longest := max(size.X, size.Y)
	if longest <= side {
		return picture
	}
	size = size.Mul(side).Div(longest)
	small := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	draw.ApproxBiLinear.Scale(small, small.Rect, picture, picture.Bounds(), draw.Src, nil)
	return small
}

// A camera stores a photo as its sensor lay, with an Exif tag that says how to
// turn it. The tag goes with the other metadata, so the turn has to be made.
// Each entry is the matrix, by rows, for one value of the tag.
var turns = map[uint16][4]float64{
	2: {-1, 0, 0, 1}, 3: {-1, 0, 0, -1}, 4: {1, 0, 0, -1},
	5: {0, 1, 1, 0}, 6: {0, -1, 1, 0}, 7: {0, -1, -1, 0}, 8: {0, 1, -1, 0},
}

// upright turns picture, whose corner is at the origin.
func upright(picture image.Image, orientation uint16) image.Image {
	m, ok := turns[orientation]
	if !ok {
		return picture
	}
	size := picture.Bounds().Size()
	width, height := float64(size.X), float64(size.Y)
	turned := image.NewRGBA(image.Rect(0, 0, int(m[0]*width+m[1]*height), int(m[2]*width+m[3]*height)))
	draw.NearestNeighbor.Transform(turned, f64.Aff3{m[0], m[1], 0, m[2], m[3], 0}, picture, picture.Bounds(), draw.Src, nil)
	turned.Rect = turned.Rect.Sub(turned.Rect.Min)
	return turned
}

func (f file) orientation() uint16 {
	value, _ := f.tag(0x0112)
	return value
}

// tag reads a tag from the first directory of the file's Exif data.
func (f file) tag(tag uint16) (value uint16, ok bool) {
	const entrySize = 12
	tiff := bytes.TrimPrefix(f.exif, []byte(exifMark))
	if len(tiff) < 8 {
		return 0, false
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(tiff[4:]))
	if start+2 > int64(len(tiff)) {
		return 0, false
	}
	entries := tiff[start+2:]
	for n := order.Uint16(tiff[start:]); n > 0 && len(entries) >= entrySize; n-- {
		if order.Uint16(entries) == tag {
			return order.Uint16(entries[8:]), true
		}
		entries = entries[entrySize:]
	}
	return 0, false
}
