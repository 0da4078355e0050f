package hashnode

import (
	"cmp"
	"context"
	"io/fs"
	"net/url"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const maxImage = 8 << 20

func (c *client) upload(ctx context.Context, image post.Image) (string, error) {
	data, contentType, err := c.readImage(image)
	if err != nil {
		return "", err
	}
	op := operation{gone: func(reason string) *platform.Error { return platform.Harmless.Failure("Hashnode answered: %s", reason) }}
	created, err := mutate[struct {
		Put struct {
			URL    string `json:"url"`
			CDNURL string `json:"cdnUrl"`
			Key    string `json:"key"`
		} `json:"presignedPut"`
	}](ctx, c, op, "createImageUploadURL", map[string]string{"contentType": contentType}, "presignedPut { url cdnUrl key }")
	if err != nil {
		return "", err
	}
	if err := c.store(ctx, created.Put.URL, contentType, data); err != nil {
		return "", err
	}
	confirmed, err := mutate[struct {
		OK     bool   `json:"ok"`
		CDNURL string `json:"cdnUrl"`
	}](ctx, c, op, "confirmImageUpload", map[string]string{"key": created.Put.Key}, "ok cdnUrl")
	if err != nil {
		return "", err
	}
	if !confirmed.OK {
		return "", unfit("Hashnode found it too large")
	}
	address := cmp.Or(confirmed.CDNURL, created.Put.CDNURL)
	// The address goes into Markdown and HTML as it is.
	if !c.secure(address) || strings.ContainsAny(address, " ()<>\"'\\") {
		return "", platform.Errorf(platform.Down, "Hashnode gave no usable address for it")
	}
	return address, nil
}

// store puts an image at a signed address, which is not to see the token.
func (c *client) store(ctx context.Context, address, contentType string, data []byte) error {
	if !c.secure(address) {
		return platform.Errorf(platform.Down, "Hashnode gave no https address to upload to")
	}
	resp, err := c.env.HTTP.Do(ctx, platform.Put(address, platform.Harmless).WithBody(contentType, data))
	if err != nil || resp.OK() {
		return err
	}
	failure := platform.Errorf(platform.Down, "Hashnode's image store answered %d", resp.Status)
	failure.Repeatable = resp.Status >= 500
	return failure
}

// secure reports whether address is https, or plain http on the API's own
// machine when that is how the API is reached.
func (c *client) secure(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	api, err := url.Parse(c.endpoint)
	return u.Scheme == "https" || err == nil && u.Scheme == api.Scheme && u.Hostname() == api.Hostname()
}

func (c *client) readImage(image post.Image) (data []byte, contentType string, err error) {
	if info, err := fs.Stat(c.env.Files, image.Path); err == nil && info.Size() > maxImage {
		return nil, "", unfit("it is over 8 MB")
	}
	if data, contentType, err = c.env.ReadImage(image); err == nil && !strings.HasPrefix(contentType, "image/") {
		return nil, "", unfit("it is an SVG, or not an image")
	}
	return data, contentType, err
}

func unfit(reason string) *platform.Error {
	return platform.Errorf(platform.Invalid, "%s", reason).
		WithFix("Save it as a PNG, JPEG, GIF or WebP under 8 MB, or host it and link to it by URL.")
}
