package linkedin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/secret"
)

// A card stands for the link. LinkedIn reads nothing from the page.
type card struct {
	Source      string `json:"source"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Thumbnail   string `json:"thumbnail,omitempty"`
}

// maxCardText is more than a card shows, and less than LinkedIn refuses.
const maxCardText = 195

var thumbnailLimits = picture.Limits{Bytes: 5 << 20, Pixels: 36_000_000, Side: 2000, Types: []string{"image/png", "image/gif"}}

// cardOf returns the zero card for a post that has no title, or no link.
func cardOf(p post.Post) card {
	if p.Link == "" || p.Title == "" {
		return card{}
	}
	c := card{Source: p.Link, Title: secret.Shorten(p.Title, maxCardText), Description: secret.Shorten(p.Description, maxCardText)}
	if strings.HasPrefix(p.Cover, "urn:") {
		c.Thumbnail = p.Cover
	}
	return c
}

// Stage uploads the card's picture, and makes its URN the post's cover. The post can go without.
func (c *client) Stage(ctx context.Context, p post.Post, _ platform.Cache) (post.Post, []string, error) {
	cover := platform.CoverOf(p)
	if cardOf(p) == (card{}) || cover == (post.Picture{}) {
		return p, nil, nil
	}
	thumbnail, err := c.LoadPicture(ctx, cover, thumbnailLimits)
	if err == nil {
		p.Cover, err = c.upload(ctx, thumbnail)
	}
	if err != nil {
		p.Cover = ""
		return p, []string{fmt.Sprintf("the LinkedIn card has no picture: %v", err)}, nil
	}
	return p, nil, nil
}

func (c *client) upload(ctx context.Context, thumbnail picture.Fitted) (urn string, err error) {
	var ask struct {
		Request struct {
			Owner string `json:"owner"`
		} `json:"initializeUploadRequest"`
	}
	ask.Request.Owner = c.author
	resp, err := c.do(ctx, platform.Post(c.URL+"/rest/images?action=initializeUpload", platform.Harmless).WithJSON(ask))
	if err != nil {
		return "", err
	}
	var slot struct {
		Value struct{ UploadURL, Image string }
	}
	if !resp.Decode(&slot) || slot.Value.Image == "" {
		return "", c.classify(resp, platform.Harmless)
	}
	if !c.mayHaveToken(slot.Value.UploadURL) {
		return "", errors.New("the address that was given for the upload is not LinkedIn's")
	}
	put := platform.Request{Method: http.MethodPut, URL: slot.Value.UploadURL}
	if resp, err = c.do(ctx, put.WithBody(thumbnail.Type, thumbnail.Data)); err == nil && resp.IsHTML() {
		err = c.classify(resp, platform.Harmless) // A post whose picture never arrived may stay invisible.
	}
	return slot.Value.Image, err
}

// mayHaveToken reports an address at the API's own origin or, if that is LinkedIn's, at another of LinkedIn's.
func (c *client) mayHaveToken(address string) bool {
	api, _ := url.Parse(c.URL) // It has been checked.
	to, err := url.Parse(address)
	if err != nil || to.User != nil {
		return false
	}
	theirs := func(u *url.URL) bool { return u.Scheme == "https" && strings.HasSuffix(u.Host, ".linkedin.com") }
	return to.Scheme == api.Scheme && to.Host == api.Host || theirs(api) && theirs(to)
}

func show(p post.Post, files fs.FS) platform.Shown {
	shown := platform.Shown{Text: p.Body, Spans: spans(p)}
	if c := cardOf(p); c != (card{}) {
		shown.Card = platform.Card{URL: c.Source, Sent: true, Title: c.Title, Description: c.Description}
		shown.Card.ShowPicture(platform.CoverOf(p), files, thumbnailLimits)
	}
	return shown
}
