package platform

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// An ImageStore is where a platform keeps the images of articles.
type ImageStore struct {
	// Title names the platform, and Max is its ImageRules.MaxUpload.
	Title string
	Max   int
	// Upload stores one image, and returns its public address.
	Upload func(context.Context, ImageFile) (address string, err error)
}

// An ImageFile is the content of a post's image.
type ImageFile struct {
	post.Image
	Data        []byte
	ContentType string
	// Alt is set for the cover. Other images have theirs in the body.
	Alt string
}

// Stem is a name that only this content has, by which an earlier upload can be found.
func (f ImageFile) Stem() string { return "image-" + f.Hash[:24] }

// Name is Stem with the extension of the file's true format.
func (f ImageFile) Name() string {
	return f.Stem() + "." + strings.NewReplacer("image/", "", "jpeg", "jpg", "x-icon", "ico").Replace(f.ContentType)
}

// UploadImages returns p with its images in the store. Each content is uploaded once,
// and its address is kept in the cache. An image that the store does not take stays
// where it is hosted, if it is, with a note.
func (env Env) UploadImages(ctx context.Context, p post.Post, cache Cache, store ImageStore) (staged post.Post, notes []string, err error) {
	urls := map[string]string{}
	var outage error // Once uploads are down, each further try could cost a timeout.
	for _, image := range p.Images {
		key := "image/" + image.Hash
		if address, ok := cache.Get(key); ok {
			urls[image.Path] = address
			continue
		}
		address, err := "", outage
		if outage == nil {
			address, err = store.put(ctx, env.Files, image, p)
		}
		if err == nil {
			cache.Put(key, address)
			urls[image.Path] = address
			continue
		}
		failure := *AsError(err)
		failure.Message = fmt.Sprintf("%s was not uploaded to %s: %v", image.Path, store.Title, err)
		if failure.Class == Invalid && failure.Fix == "" {
			failure.Fix = fmt.Sprintf("Save it as a PNG, JPEG, GIF or WebP under %d MB, or host it and link to it by URL.", store.Max>>20)
		}
		if !image.Hosted || (failure.Class != Invalid && failure.Class != Down) {
			return post.Post{}, nil, &failure
		}
		if failure.Class == Down {
			outage = err
		}
		notes = append(notes, fmt.Sprintf("%s; the post shows it from %s.", failure.Message, image.URL))
	}
	return p.MoveImages(urls), notes, nil
}

func (s ImageStore) put(ctx context.Context, files fs.FS, image post.Image, in post.Post) (address string, err error) {
	file, err := s.read(files, image)
	if err != nil {
		return "", err
	}
	if image.URL == in.Cover {
		file.Alt = in.CoverAlt
	}
	if address, err = s.Upload(ctx, file); err != nil {
		return "", err
	}
	// The address goes into Markdown and HTML as it is.
	if web := strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://"); !web || strings.ContainsAny(address, " ()<>\"'\\") {
		return "", Errorf(Down, "%s gave no usable address for it", s.Title)
	}
	return address, nil
}

// read returns an image's file, if it still is the one that the post was made with.
func (s ImageStore) read(files fs.FS, image post.Image) (ImageFile, error) {
	if info, err := fs.Stat(files, image.Path); err == nil && info.Size() > int64(s.Max) {
		return ImageFile{}, Errorf(Invalid, "it is over %d MB", s.Max>>20)
	}
	data, err := fs.ReadFile(files, image.Path)
	if err != nil {
		return ImageFile{}, Errorf(Invalid, "%v", err).WithFix("Commit the image, or correct its path.")
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != image.Hash {
		return ImageFile{}, Errorf(Invalid, "it changed during the run").WithFix("Commit the image as it is to be published.")
	}
	contentType := http.DetectContentType(data)
	// The standard library does not recognise AVIF.
	if len(data) > 4 && bytes.HasPrefix(data[4:], []byte("ftypavi")) {
		contentType = "image/avif"
	}
	if !strings.HasPrefix(contentType, "image/") {
		return ImageFile{}, Errorf(Invalid, "it is an SVG, or not an image")
	}
	return ImageFile{Image: image, Data: data, ContentType: contentType}, nil
}
