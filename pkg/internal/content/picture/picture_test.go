package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const place = "GPS 51.5007N 0.1246W"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func encoded(encode func(*bytes.Buffer) error) []byte {
	var out bytes.Buffer
	return must(&out, encode(&out)).Bytes()
}

// noise returns a PNG that cannot be compressed.
func noise(width, height int, alpha uint8) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	for i := 3; i < len(picture.Pix); i += 4 {
		picture.Pix[i] = alpha
	}
	return encoded(func(b *bytes.Buffer) error {
		return (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(b, picture)
	})
}

// marked is black, but for its top left corner.
func marked() image.Image {
	picture := image.NewRGBA(image.Rect(0, 0, 64, 32))
	draw.Draw(picture, picture.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 0, 16, 16), image.White, image.Point{}, draw.Src)
	return picture
}

func exif(orientation int) string {
	return "II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00" + string(rune(orientation)) + "\x00\x00\x00" + place
}

func segment(marker byte, body string) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xFF, marker}, uint16(len(body)+2)), body...)
}

func pngChunk(name, body string) []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), name+body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

func riff(name, body string) string {
	return name + string(binary.LittleEndian.AppendUint32(nil, uint32(len(body)))) + body + "\x00"[:len(body)%2]
}

// webp is one pixel, with the chunks given.
func webp(flags, chunks string) []byte {
	return []byte(riff("RIFF", "WEBP"+riff("VP8X", flags+strings.Repeat("\x00", 9))+riff("VP8L", "\x2f\x00\x00\x00\x00\x07\x10\x11\x11\x88\x88\xfe\x07")+chunks))
}

var (
	profile   = segment(0xE2, "ICC_PROFILE\x00\x01\x01wide")
	plainJPEG = slices.Insert(encoded(func(b *bytes.Buffer) error { return jpeg.Encode(b, marked(), nil) }), 2, profile...)
	plainPNG  = encoded(func(b *bytes.Buffer) error { return png.Encode(b, marked()) })
	plainGIF  = encoded(func(b *bytes.Buffer) error {
		frame := image.NewPaletted(image.Rect(0, 0, 4, 2), color.Palette{color.Black, color.White})
		return gif.EncodeAll(b, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{5, 5}})
	})
)

func before(data []byte, fromEnd int, parts ...[]byte) []byte {
	return slices.Insert(slices.Clone(data), len(data)-fromEnd, slices.Concat(parts...)...)
}

func photo(orientation int) []byte {
	return before(plainJPEG, len(plainJPEG)-2, segment(0xE1, exifMark+exif(orientation)))
}

var tagged = map[string]struct{ with, without []byte }{
	"image/jpeg": {before(photo(1), 2, segment(0xE1, "http://ns.adobe.com/xap/1.0/\x00"+place), segment(0xED, place), segment(0xFE, place)), plainJPEG},
	"image/png":  {before(plainPNG, 12, pngChunk("eXIf", exif(1)), pngChunk("iTXt", place), pngChunk("tEXt", place)), plainPNG},
	"image/webp": {webp("\x0c", riff("EXIF", exif(1))+riff("XMP ", place+"!")), webp("\x00", "")},
	"image/gif":  {before(plainGIF, 1, []byte("\x21\xfe\x14"+place+"\x00\x21\xff\x0bXMP DataXMP\x14"+place+"\x00")), plainGIF},
}

func TestAPictureThatFitsLosesOnlyItsMetadata(t *testing.T) {
	for mediaType, c := range tagged {
		got, err := Fit(slices.Concat(c.with, []byte(place)), Limits{Bytes: len(c.without), Side: 2})
		if err != nil || got.Type != mediaType || !bytes.Equal(got.Data, c.without) {
			t.Errorf("%s: got %s %q, %v\nwant %q", mediaType, got.Type, got.Data, err, c.without)
		}
	}
}

func TestFitting(t *testing.T) {
	for name, c := range map[string]struct {
		data   []byte
		limits Limits
		want   string
		size   image.Point
	}{
		"a drawing":            {noise(600, 30, 0), Limits{Bytes: 50_000, Side: 240}, pngType, image.Pt(240, 12)},
		"no PNG":               {noise(60, 30, 0), Limits{Types: []string{jpegType}}, jpegType, image.Pt(60, 30)},
		"no WebP":              {tagged["image/webp"].with, Limits{Types: []string{pngType}}, pngType, image.Pt(1, 1)},
		"too large as a JPEG":  {noise(240, 240, 255), Limits{Bytes: 35_000}, jpegType, image.Pt(180, 180)},
		"a line":               {noise(1, 30_000, 255), Limits{Bytes: 10_000, Side: 1200}, pngType, image.Pt(1, 1200)},
		"too many pixels":      {photo(1), Limits{Pixels: 512}, jpegType, image.Pt(32, 16)},
		"a PNG that is turned": {before(plainPNG, 12, pngChunk("eXIf", exif(6))), Limits{}, pngType, image.Pt(32, 64)},
	} {
		got := must(Fit(c.data, c.limits))
		picture, format, err := image.Decode(bytes.NewReader(got.Data))
		if err != nil || "image/"+format != c.want || got.Type != c.want || !c.limits.takes(got.Type, len(got.Data)) ||
			picture.Bounds().Size() != c.size || image.Pt(got.Width, got.Height) != c.size || bytes.Contains(got.Data, []byte(place)) {
			t.Fatalf("%s: got %d bytes of %s, %dx%d: %v", name, len(got.Data), got.Type, got.Width, got.Height, err)
		}
		if red, _, _, _ := picture.At(0, 0).RGBA(); name == "no PNG" && red < 0xF000 {
			t.Error("transparency did not become white")
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, data := range map[string][]byte{
		"not a JPEG":            []byte("<svg/>"),
		"65535 by 65535 pixels": []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
		"cut short":             plainJPEG[:len(plainJPEG)-9],
		"larger than 64 MiB":    make([]byte, maxFile+1),
	} {
		_, err := Fit(data, Limits{})
		if checked := Check(data); err == nil || checked == nil || !strings.Contains(err.Error(), want) || checked.Error() != err.Error() {
			t.Errorf("got %v and %v, want %q", err, checked, want)
		}
	}
	if _, err := Fit(plainPNG, Limits{Bytes: 10}); err == nil {
		t.Error("a picture fitted in 10 bytes")
	}
}

func TestAPhotoIsTurnedUpright(t *testing.T) {
	// Where the stored picture's top left corner ends up, for each value of the tag.
	for i, corner := range []image.Point{{0, 0}, {63, 0}, {63, 31}, {0, 31}, {0, 0}, {31, 0}, {31, 63}, {0, 63}} {
		got := must(Fit(photo(i+1), Limits{Bytes: 10_000, Side: 8}))
		picture := must(jpeg.Decode(bytes.NewReader(got.Data)))
		width, _, _ := Size(photo(i + 1))
		if red, _, _, _ := picture.At(corner.X, corner.Y).RGBA(); red < 0xF000 || (got.Width == 64) != (i < 4) || width != got.Width {
			t.Errorf("orientation %d: the picture is %v, with %#x at %v", i+1, picture.Bounds(), red, corner)
		}
		if bytes.Contains(got.Data, []byte(place)) || !bytes.Contains(got.Data, profile) {
			t.Errorf("orientation %d: the place was kept, or the colour profile lost", i+1)
		}
	}
}

func TestLocated(t *testing.T) {
	gps := bytes.Replace(photo(1), []byte("\x12\x01\x03\x00"), []byte("\x25\x88\x04\x00"), 1)
	xmp := before(plainPNG, 12, pngChunk("iTXt", `exif:GPSLatitude="51,30N"`))
	if !Located(gps) || !Located(xmp) || Located(photo(1)) || Located(must(Fit(gps, Limits{})).Data) {
		t.Error("a place was missed, or seen where there is none")
	}
}

func FuzzStrippingTwiceChangesNothing(f *testing.F) {
	for _, c := range tagged {
		for size := range len(c.with) + 1 {
			if size%16 == len(c.with)%16 {
				f.Add(c.with[:size])
			}
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		once, err := open(data)
		if err != nil {
			return
		}
		if twice, err := open(once.Data); err == nil && (!bytes.Equal(once.Data, twice.Data) || twice.exif != nil) {
			t.Errorf("%q became %q", once.Data, twice.Data)
		}
	})
}
