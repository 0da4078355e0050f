package platform

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// An Upload gives an image to the platform, and returns its address there.
type Upload func(context.Context, post.Image) (address string, err error)

// UploadImages returns, by path, the address of each image that the named platform
// holds. One that it does not take stays where it is hosted, if it is.
func UploadImages(ctx context.Context, name string, images []post.Image, cache Cache, upload Upload) (urls map[string]string, notes []string, err error) {
	urls = map[string]string{}
	var outage error // Once uploads are down, each further try could cost a timeout.
	for _, image := range images {
		key := "image/" + image.Hash
		if address, ok := cache.Get(key); ok {
			urls[image.Path] = address
			continue
		}
		address, err := "", outage
		if outage == nil {
			address, err = upload(ctx, image)
		}
		if err == nil {
			cache.Put(key, address)
			urls[image.Path] = address
			continue
		}
		failure := *AsError(err)
		failure.Message = fmt.Sprintf("%s was not uploaded to %s: %v", image.Path, name, err)
		if !image.Hosted || (failure.Class != Invalid && failure.Class != Down) {
			return nil, nil, &failure
		}
		if failure.Class == Down {
			outage = err
		}
		notes = append(notes, fmt.Sprintf("%s; the post shows it from %s.", failure.Message, image.URL))
	}
	return urls, notes, nil
}

// ReadImage returns an image's file, if it still is the one that the post was made
// with, and the media type that its content has.
func (env Env) ReadImage(image post.Image) (data []byte, mediaType string, err error) {
	if data, err = fs.ReadFile(env.Files, image.Path); err != nil {
		return nil, "", Errorf(Invalid, "%v", err).WithFix("Commit the image, or correct its path.")
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != image.Hash {
		return nil, "", Errorf(Invalid, "it changed during the run").WithFix("Commit the image as it is to be published.")
	}
	// The standard library does not recognise AVIF.
	if len(data) > 4 && bytes.HasPrefix(data[4:], []byte("ftypavi")) {
		return data, "image/avif", nil
	}
	return data, http.DetectContentType(data), nil
}
