package bluesky

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // Covers come in these formats too.
	"image/jpeg"
	_ "image/png" // for image.Decode
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp" // for image.Decode

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	maxRedirects = 3
	maxCoverFile = 64 << 20
)

var (
	errInsecureCover = errors.New("the cover's address is not a plain https one")
	errCoverFormat   = errors.New("the cover is not a JPEG, PNG, GIF or WebP image")
)

// A handle is a domain name. Any other mention was meant for another platform.
var handleShape = regexp.MustCompile(`^@([a-zA-Z0-9][a-zA-Z0-9-]*\.)+[a-zA-Z][a-zA-Z0-9-]*$`)

// A cover is where a card's picture can be had.
type cover struct{ path, url string }

func coverOf(p post.Post) cover {
	switch {
	case !hasCard(p):
		return cover{}
	case len(p.Images) > 0:
		return cover{p.Images[0].Path, p.Cover}
	}
	return cover{url: p.Cover}
}

// Stage looks up the people that p mentions and uploads its card's picture.
func (c *client) Stage(ctx context.Context, p post.Post, _ platform.Cache) (post.Post, []string, error) {
	notes, err := c.resolveMentions(ctx, p.Body)
	if err != nil {
		return p, nil, err
	}
	from := coverOf(p)
	if from == (cover{}) || c.thumbnails[from] != nil {
		return p, notes, nil
	}
	thumb, err := c.load(ctx, from)
	if err == nil {
		err = c.upload(ctx, thumb)
	}
	switch {
	case err == nil:
		c.thumbnails[from] = thumb
	case platform.HasClass(err, platform.Expired):
		return p, nil, err
	default:
		notes = append(notes, fmt.Sprintf("the Bluesky card has no picture: %v", err))
	}
	return p, notes, nil
}

func (c *client) resolveMentions(ctx context.Context, text string) (notes []string, err error) {
	for _, span := range richtext.Scan(text) {
		if !handleShape.MatchString(span.Text) || c.mentions[span.Text] != "" {
			continue
		}
		var found struct{ DID string }
		err := c.do(ctx, c.query("identity.resolveHandle", url.Values{"handle": {strings.ToLower(span.Text[1:])}}), &found)
		if refused(err, "HandleNotFound", "InvalidRequest") {
			notes = append(notes, fmt.Sprintf("Bluesky knows no %s, so that stays plain text", span.Text))
		} else if err != nil {
			return nil, err
		}
		c.mentions[span.Text] = found.DID
	}
	return notes, nil
}

// load prefers the repository's file, which does not wait for the site to deploy.
func (c *client) load(ctx context.Context, from cover) (*thumbnail, error) {
	if from.path == "" {
		return c.download(ctx, from.url)
	}
	thumb, err := readFile(c.Files, from.path)
	if err == nil {
		return thumb, nil
	}
	if thumb, err := c.download(ctx, from.url); err == nil {
		return thumb, nil
	}
	return nil, fmt.Errorf("%s: %w", from.path, err)
}

func readFile(files fs.FS, path string) (*thumbnail, error) {
	info, err := fs.Stat(files, path)
	if err != nil {
		return nil, errors.New("the file is not in the checkout")
	}
	if info.Size() > maxCoverFile {
		return nil, fmt.Errorf("the file is larger than %d MiB", maxCoverFile>>20)
	}
	data, err := fs.ReadFile(files, path)
	if err != nil {
		return nil, err
	}
	return newThumbnail(data)
}

// download sends no credential, so it can afford to follow redirects.
func (c *client) download(ctx context.Context, address string) (*thumbnail, error) {
	for range maxRedirects + 1 {
		if !confidential(address) {
			return nil, errInsecureCover
		}
		resp, err := c.HTTP.Do(ctx, platform.Get(address, nil))
		if err != nil {
			return nil, err
		}
		if resp.Status == http.StatusOK {
			return newThumbnail(resp.Body)
		}
		base, _ := url.Parse(address) // It has just been parsed.
		next, err := base.Parse(resp.Header.Get("Location"))
		if resp.Status/100 != 3 || err != nil {
			return nil, fmt.Errorf("%s answered %d for the cover", base.Host, resp.Status)
		}
		address = next.String()
	}
	return nil, errors.New("the cover's address redirects too often")
}

func (c *client) upload(ctx context.Context, t *thumbnail) error {
	var answer struct{ Blob json.RawMessage }
	if err := c.do(ctx, c.procedure("repo.uploadBlob", platform.Harmless).WithBody(t.mediaType, t.data), &answer); err != nil {
		return err
	}
	if answer.Blob == nil {
		return errors.New("the server answered the upload without naming it")
	}
	t.blob = answer.Blob
	return nil
}

const (
	// maxThumbnail is in bytes. The server checks it when posting, not on upload.
	maxThumbnail = 1_000_000
	// maxPixels bounds the memory that decoding takes: a small file can hold a vast image.
	maxPixels = 50_000_000
	// cardSide is as many pixels as a card shows.
	cardSide = 1200
)

// A thumbnail is a picture that fits on a card.
type thumbnail struct {
	data      []byte
	mediaType string
	// blob is the server's name for it, which a record repeats unchanged.
	blob json.RawMessage
}

// newThumbnail returns the image as it is if it fits, and else a smaller JPEG.
func newThumbnail(data []byte) (*thumbnail, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, errCoverFormat
	}
	if int64(config.Width)*int64(config.Height) > maxPixels {
		return nil, fmt.Errorf("the cover is %d by %d pixels, and the limit is %d million in all", config.Width, config.Height, maxPixels/1_000_000)
	}
	if len(data) <= maxThumbnail {
		return &thumbnail{data: data, mediaType: "image/" + format}, nil
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the cover cannot be decoded: %w", err)
	}
	// Halving from twice the size smooths as a costlier filter would, in far less memory.
	picture = upright(shrink(picture, 2*cardSide), data)
	for side := cardSide; ; side = side * 3 / 4 {
		var out bytes.Buffer
		if err := jpeg.Encode(&out, shrink(picture, side), &jpeg.Options{Quality: 85}); err != nil {
			return nil, fmt.Errorf("the cover cannot be scaled: %w", err)
		}
		if out.Len() <= maxThumbnail {
			return &thumbnail{data: out.Bytes(), mediaType: "image/jpeg"}, nil
		}
	}
}

// shrink fits picture in a square, on white because JPEG has no transparency.
func shrink(picture image.Image, side int) image.Image {
	size := picture.Bounds().Size()
	if longest := max(size.X, size.Y); longest > side {
		size = size.Mul(side).Div(longest)
	}
	small := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	draw.Draw(small, small.Bounds(), image.White, image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(small, small.Bounds(), picture, picture.Bounds(), draw.Over, nil)
	return small
}

// A camera stores a photo as its sensor lay, with an Exif tag that says how to
// turn it. Encoding it again loses the tag, so the turn has to be made first.
// Each entry is the matrix, by rows, for one value of the tag.
var turns = map[uint16][4]float64{
	2: {-1, 0, 0, 1}, 3: {-1, 0, 0, -1}, 4: {1, 0, 0, -1},
	5: {0, 1, 1, 0}, 6: {0, -1, 1, 0}, 7: {0, -1, -1, 0}, 8: {0, 1, -1, 0},
}

// upright turns picture, whose corner is at the origin, as its file asks.
func upright(picture image.Image, file []byte) image.Image {
	m, ok := turns[orientation(file)]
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

// orientation reads the tag from the first directory of the file's Exif data.
func orientation(file []byte) uint16 {
	const tag, entrySize = 0x0112, 12
	_, tiff, _ := bytes.Cut(file, []byte("Exif\x00\x00"))
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(tiff[4:]))
	if start+2 > int64(len(tiff)) {
		return 0
	}
	entries := tiff[start+2:]
	for n := order.Uint16(tiff[start:]); n > 0 && len(entries) >= entrySize; n-- {
		if order.Uint16(entries) == tag {
			return order.Uint16(entries[8:])
		}
		entries = entries[entrySize:]
	}
	return 0
}
