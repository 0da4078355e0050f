package bluesky

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	maxRedirects = 3
	maxCoverFile = 64 << 20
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
	thumb, err := c.readFile(from.path)
	if err == nil {
		return thumb, nil
	}
	if thumb, err := c.download(ctx, from.url); err == nil {
		return thumb, nil
	}
	return nil, fmt.Errorf("%s: %w", from.path, err)
}

func (c *client) readFile(path string) (*thumbnail, error) {
	info, err := fs.Stat(c.Files, path)
	if err != nil {
		return nil, errors.New("the file is not in the checkout")
	}
	if info.Size() > maxCoverFile {
		return nil, fmt.Errorf("the file is larger than %d MiB", maxCoverFile>>20)
	}
	data, err := fs.ReadFile(c.Files, path)
	if err != nil {
		return nil, err
	}
	return newThumbnail(data)
}

// download sends no credential, so it can afford to follow redirects.
func (c *client) download(ctx context.Context, address string) (*thumbnail, error) {
	for range maxRedirects + 1 {
		if !confidential(address) {
			return nil, errors.New("the cover's address is not a plain https one")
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
