package mastodon

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"path"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// mediaLimits are what an instance says of its uploads.
type mediaLimits struct {
	Bytes  int      `json:"image_size_limit"`
	Pixels int      `json:"image_matrix_limit"`
	Types  []string `json:"supported_mime_types"`
	Alt    int      `json:"description_limit"`
}

func (i instance) pictureLimits() picture.Limits {
	m := i.Configuration.Media
	return picture.Limits{
		Bytes:  cmp.Or(m.Bytes, i.UploadLimit, 16<<20) - 1, // A file has to be smaller.
		Pixels: cmp.Or(m.Pixels, 33_177_600),
		Types:  m.Types,
		Side:   3840, // Mastodon keeps no more.
	}
}

// uploads are the pictures of the post that was last staged. An upload serves one
// status and is swept away after a day, so none is kept for another.
type uploads struct {
	pictures []post.Picture
	ids      []string
}

// Stage uploads the post's pictures, once all of them are known to fit.
func (c *client) Stage(ctx context.Context, p post.Post, _ platform.Cache) (post.Post, []string, error) {
	c.staged = uploads{}
	if most := c.instance.Configuration.Statuses.MaxMedia; most > 0 && len(p.Pictures) > most {
		return p, nil, platform.Errorf(platform.Invalid, "the post has %d images, and %s takes %d", len(p.Pictures), c.host, most).
			WithFix("Leave some out for this account.")
	}
	files := make([]picture.Fitted, len(p.Pictures))
	for i, from := range p.Pictures {
		length, most := utf8.RuneCountInString(from.Alt), cmp.Or(c.instance.Configuration.Media.Alt, c.instance.AltLimit)
		if most > 0 && length > most {
			return p, nil, platform.Errorf(platform.Invalid, "the alt text of %s has %d characters, and %s takes %d", nameOf(from), length, c.host, most).
				WithFix("Shorten it.")
		}
		var err error
		if files[i], err = c.LoadPicture(ctx, from, c.instance.pictureLimits()); err != nil {
			return p, nil, err
		}
	}
	ids := make([]string, len(files))
	for i, file := range files {
		var err error
		if ids[i], err = c.upload(ctx, p.Pictures[i], file); err != nil {
			return p, nil, err
		}
	}
	c.staged = uploads{p.Pictures, ids}
	return p, nil, nil
}

// mediaIDs stages a post that has not been, so that none goes out without its pictures.
func (c *client) mediaIDs(ctx context.Context, p post.Post) (ids []string, err error) {
	if !slices.Equal(c.staged.pictures, p.Pictures) {
		_, _, err = c.Stage(ctx, p, nil)
	}
	return c.staged.ids, err
}

func nameOf(p post.Picture) string { return cmp.Or(p.Path, p.URL) }

const (
	pollEvery = 2 * time.Second
	mostPolls = 30
)

// upload waits while the server works on the file, as it does on an animated GIF.
func (c *client) upload(ctx context.Context, from post.Picture, file picture.Fitted) (id string, err error) {
	request := platform.Post(c.URL+"/api/v2/media", platform.Harmless).WithBody(form(file, from.Alt))
	for range mostPolls + 1 {
		resp, err := c.send(ctx, request)
		if err != nil {
			return "", err
		}
		var media struct{ ID string }
		if !resp.OK() || !resp.Decode(&media) || media.ID == "" {
			return "", c.classifyUpload(resp, from)
		}
		if resp.Status != http.StatusAccepted && resp.Status != http.StatusPartialContent {
			return media.ID, nil
		}
		if c.Clock.Sleep(ctx, pollEvery) != nil {
			break
		}
		request = platform.Get(c.URL+"/api/v1/media/"+url.PathEscape(media.ID), nil)
	}
	return "", platform.Errorf(platform.Down, "%s did not finish processing %s in time", c.host, nameOf(from)).ForOneJob()
}

// form names the file by its content, since snac replaces an earlier post's picture
// that had the same name. Writing to a buffer cannot fail.
func form(file picture.Fitted, alt string) (mediaType string, body []byte) {
	sum := sha256.Sum256(slices.Concat(file.Data, []byte(alt)))
	var out bytes.Buffer
	w := multipart.NewWriter(&out)
	part, _ := w.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("file", fmt.Sprintf("%x.%s", sum[:16], path.Base(file.Type)))},
		"Content-Type":        {file.Type},
	})
	_, _ = part.Write(file.Data)
	if alt != "" {
		_ = w.WriteField("description", alt)
	}
	_ = w.Close()
	return w.FormDataContentType(), out.Bytes()
}

// classifyUpload lays a refusal on the post, since the account can still make one without pictures.
func (c *client) classifyUpload(resp *platform.Response, from post.Picture) *platform.Error {
	switch status, reason := resp.Status, resp.Reason(); {
	case status == http.StatusForbidden && reason != "":
		return platform.Errorf(platform.Invalid, "the Mastodon token lacks the scope write:media, which images need: %s", reason).
			WithFix("Add write:media to the application under Preferences > Development at %s, save its new access token as %s, and then retry this job.", c.URL, c.SecretName)
	case status/100 == 4 && !slices.Contains([]int{http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusTooManyRequests}, status):
		return platform.BadPicture(from, fmt.Errorf("%s refused the upload with %d: %s", c.host, status, cmp.Or(reason, resp.Describe())))
	}
	err := c.classify(resp, platform.Harmless, "write:media")
	err.OneJob = err.Class == platform.Down // It may be the file that the server fails on, or its store.
	return err
}
