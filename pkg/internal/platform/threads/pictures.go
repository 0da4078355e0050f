package threads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	maxPictureMiB = 8
	maxAspect     = 10
	maxAlt        = 1000

	// Meta answers with either of these if it could not fetch a picture.
	codeNotFetched    = 9004
	subcodeNotFetched = 2207052
)

// checkPicture holds the file to Threads' rules, since it cannot be fitted to them.
func checkPicture(p post.Picture, data []byte) (warning string, err error) {
	if length := utf8.RuneCountInString(p.Alt); length > maxAlt {
		return "", fmt.Errorf("its alt text has %d characters, and Threads takes %d", length, maxAlt)
	}
	if p.URL == "" {
		return "", errors.New("it has no public address for Threads to fetch it from")
	}
	if data == nil {
		return "", nil
	}
	width, height, err := picture.Size(data)
	switch mediaType := http.DetectContentType(data); {
	case err != nil:
		return "", err
	case mediaType != "image/jpeg" && mediaType != "image/png":
		return "", fmt.Errorf("it is %s, and Threads takes only JPEG and PNG", mediaType)
	case len(data) > maxPictureMiB<<20:
		return "", fmt.Errorf("it is larger than the %d MiB that Threads takes", maxPictureMiB)
	case max(width, height) > maxAspect*min(width, height):
		return "", fmt.Errorf("it is %d by %d pixels, and Threads takes no shape longer than %d to 1", width, height, maxAspect)
	case picture.Located(data):
		return "it holds location data, which cannot be stripped for Threads, since Threads fetches the public file", nil
	}
	return "", nil
}

// stagePictures checks them all, and then makes a carousel's items.
func (c *client) stagePictures(ctx context.Context, pictures []post.Picture) (notes []string, err error) {
	for _, p := range pictures {
		data := platform.LocalPicture(c.Files, p)
		if data == nil && p.URL != "" {
			// Meta may be let in where we are not, so only a picture is evidence.
			if fetched, err := c.FetchPicture(ctx, p.URL); err == nil && !errors.Is(picture.Check(fetched), picture.ErrFormat) {
				data = fetched
			}
		}
		warning, err := checkPicture(p, data)
		if err != nil {
			return nil, platform.BadPicture(p, err)
		}
		if warning != "" {
			notes = append(notes, cmp.Or(p.Path, p.URL)+": "+warning)
		}
	}
	clear(c.items)
	if len(pictures) > 1 {
		_, err = c.carousel(ctx, pictures)
	}
	return notes, err
}

// carousel returns the pictures' containers, once Threads has processed them.
func (c *client) carousel(ctx context.Context, pictures []post.Picture) ([]string, error) {
	var ids []string
	for i, p := range pictures {
		at := item{i, p}
		if c.items[at] == "" {
			form := url.Values{"is_carousel_item": {"true"}}
			setPicture(form, p)
			id, err := c.post(ctx, c.userPath()+"/threads", form, platform.Harmless)
			if err != nil {
				return nil, blamePicture(p, err)
			}
			if err := c.await(ctx, handle{Container: id, Pictures: []post.Picture{p}}); err != nil {
				platform.AsError(err).Spent = false // This container is not the job's.
				return nil, err
			}
			c.items[at] = id
		}
		ids = append(ids, c.items[at])
	}
	return ids, nil
}

// An item is a picture at its place in a carousel.
type item struct {
	place int
	post.Picture
}

func setPicture(form url.Values, p post.Picture) {
	form.Set("media_type", "IMAGE")
	form.Set("image_url", p.URL)
	if p.Alt != "" {
		form.Set("alt_text", p.Alt)
	}
}

// blamePicture names one that Meta could not fetch. If it is in the repository,
// the site may be about to serve it.
func blamePicture(p post.Picture, err error) error {
	r, answered := errors.AsType[*refusal](err)
	if !answered || r.Code != codeNotFetched && r.Subcode != subcodeNotFetched {
		return err
	}
	if p.Path != "" {
		return platform.Errorf(platform.Down, "Threads cannot fetch %s yet: %v", p.URL, r).ForOneJob()
	}
	return platform.BadPicture(p, fmt.Errorf("it cannot be fetched by Threads: %w", r))
}
