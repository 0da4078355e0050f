package ghost

import (
	"bytes"
	"context"
	"errors"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const maxUpload = 20 << 20

func (c *client) Stage(ctx context.Context, p post.Post, cache platform.Cache) (_ post.Post, notes []string, err error) {
	if p.Tags, err = c.spell(ctx, p.Tags); err != nil {
		return post.Post{}, nil, err
	}
	p, notes, err = c.UploadImages(ctx, p, cache, platform.ImageStore{Title: "Ghost", Max: maxUpload, Upload: c.upload})
	p.CanonicalURL, p.Cover = escaped(p.CanonicalURL), escaped(p.Cover)
	return p, notes, err
}

// notInURL matches what Ghost refuses in an address, such as any letter outside ASCII.
var notInURL = regexp.MustCompile("[^!-~]|[<>\"{}|\\\\^`]")

func escaped(address string) string { return notInURL.ReplaceAllStringFunc(address, url.PathEscape) }

// spell returns tags as the site has them, since Ghost would put "go" beside "Go" as a second tag.
func (c *client) spell(ctx context.Context, tags []string) (spelt []string, err error) {
	if c.tags == nil && len(tags) > 0 {
		all, err := browse(ctx, c, "tags/", url.Values{}, func(a answer) []named { return a.Tags })
		if err != nil && !errors.Is(err, errNotFound) { // Without the list, tags go as they are written.
			return nil, err
		}
		c.tags = map[string][]string{}
		for _, tag := range all {
			key := strings.ToLower(tag.Name)
			c.tags[key] = append(c.tags[key], tag.Name)
		}
	}
	for _, tag := range tags {
		if key := strings.ToLower(tag); c.tags[key] == nil {
			c.tags[key] = []string{tag}
		} else if !slices.Contains(c.tags[key], tag) {
			tag = c.tags[key][0]
		}
		if !slices.ContainsFunc(spelt, func(other string) bool { return strings.EqualFold(other, tag) }) {
			spelt = append(spelt, tag)
		}
	}
	return spelt, nil
}

func (c *client) upload(ctx context.Context, file platform.ImageFile) (string, error) {
	var body bytes.Buffer // Writing to it cannot fail.
	form := multipart.NewWriter(&body)
	part, _ := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("file", file.Name())},
		"Content-Type":        {file.ContentType},
	})
	_, _ = part.Write(file.Data)
	_ = form.Close()
	a, err := c.call(ctx, platform.Post(c.URL+adminAPI+"images/upload/", platform.Harmless).WithBody(form.FormDataContentType(), body.Bytes()))
	switch {
	case platform.HasClass(err, platform.Invalid):
		return "", platform.Errorf(platform.Invalid, "%v", err) // It is the image that needs correcting.
	case err != nil:
		return "", err
	case len(a.Images) == 0:
		return "", platform.Harmless.Failure("Ghost answered without the image")
	}
	return a.Images[0].URL, nil
}
