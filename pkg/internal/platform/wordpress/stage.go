package wordpress

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const maxImage = 16 << 20

// Stage lets the post go without a tag or a cover that cannot be had, with a note.
func (c *client) Stage(ctx context.Context, p post.Post, cache platform.Cache) (post.Post, []string, error) {
	p, notes, err := c.UploadImages(ctx, p, cache, platform.ImageStore{Title: "WordPress", Max: maxImage,
		Upload: func(ctx context.Context, file platform.ImageFile) (string, error) {
			stored, err := c.upload(ctx, file)
			if err == nil {
				cache.Put("media/"+stored.URL, strconv.Itoa(stored.ID))
			}
			return stored.URL, err
		}})
	if err != nil {
		return p, nil, err
	}
	for _, name := range p.Tags {
		if err := c.findTag(ctx, name); stopsAll(err) {
			return p, nil, err
		} else if err != nil {
			notes = append(notes, fmt.Sprintf("The tag %q is left out: %v.", name, err))
		}
	}
	if err := c.findCover(ctx, p.Cover, p.CoverAlt, cache); stopsAll(err) {
		return p, nil, err
	} else if err != nil {
		notes = append(notes, fmt.Sprintf("The cover %s is left out: %v.", p.Cover, err))
	}
	return p, notes, nil
}

// stopsAll reports an error that may pass, or that is the password's, and so says nothing of one tag or cover.
func stopsAll(err error) bool {
	said := refusalIn(err)
	return platform.Transient(err) && said.Code != "db_insert_error" || said.Data.Status == http.StatusUnauthorized
}

// findTag asks in each run, since a post silently drops the id of a tag that was deleted.
func (c *client) findTag(ctx context.Context, name string) error {
	if c.tagIDs[name] != 0 {
		return nil
	}
	var made item
	_, err := c.call(ctx, platform.Post("tags", platform.Harmless).WithJSON(struct {
		Name string `json:"name"`
	}{escape(name)}), &made)
	if c.tagIDs[name] = cmp.Or(made.ID, refusalIn(err).Data.TermID); c.tagIDs[name] != 0 {
		return nil
	}
	return cmp.Or[error](err, platform.Harmless.Failure("WordPress answered without the tag"))
}

// findCover sees to it that the cover is in the media library, as WordPress takes no other.
func (c *client) findCover(ctx context.Context, address, alt string, cache platform.Cache) (err error) {
	id, known := cache.Get("media/" + address)
	if c.coverIDs[address], _ = strconv.Atoi(id); known || address == "" {
		return nil
	}
	var stored item
	if strings.HasPrefix(address, c.URL+"/") { // An imported post's is there already.
		stem := strings.TrimSuffix(path.Base(address), path.Ext(address))
		if stored, err = c.findUpload(ctx, strings.TrimSuffix(stem, "-scaled")); err != nil {
			return err
		}
	}
	if stored.URL != address {
		if stored, err = c.copyImage(ctx, address, alt); err != nil {
			return err
		}
	}
	c.coverIDs[address] = stored.ID
	cache.Put("media/"+address, strconv.Itoa(stored.ID))
	return nil
}

func (c *client) copyImage(ctx context.Context, address, alt string) (item, error) {
	data, err := c.FetchPicture(ctx, address)
	if err != nil {
		return item{}, platform.Errorf(platform.Invalid, "%v", err) // Another host's outage must not hold up the article.
	}
	file := platform.ImageFile{Image: post.Image{Hash: fmt.Sprintf("%x", sha256.Sum256(data))}, Data: data, ContentType: http.DetectContentType(data), Alt: alt}
	if !strings.HasPrefix(file.ContentType, "image/") || len(data) > maxImage {
		return item{}, platform.Errorf(platform.Invalid, "it is not a PNG, JPEG, GIF or WebP under %d MB", maxImage>>20)
	}
	return c.upload(ctx, file)
}

// upload looks first, since an answer or the ledger may have been lost.
func (c *client) upload(ctx context.Context, file platform.ImageFile) (item, error) {
	stored, err := c.findUpload(ctx, file.Stem())
	if err != nil || stored.ID != 0 {
		return stored, err
	}
	// Unless it is given, the slug is made from a title in the photo's metadata.
	query := url.Values{"slug": {file.Stem()}, "alt_text": {escape(file.Alt)}}
	request := platform.Post("media?"+query.Encode(), platform.Harmless).WithBody(file.ContentType, file.Data)
	if _, err = c.call(ctx, request.With("Content-Disposition", `attachment; filename="`+file.Name()+`"`), &stored); err == nil && stored.ID == 0 {
		err = platform.Harmless.Failure("WordPress answered without the upload")
	}
	if platform.HasClass(err, platform.Down) { // It may have arrived all the same.
		if found, _ := c.findUpload(ctx, file.Stem()); found.ID != 0 {
			return found, nil
		}
	}
	return stored, err
}

// findUpload returns the zero item if there is none.
func (c *client) findUpload(ctx context.Context, slug string) (item, error) {
	var found []item
	_, err := c.call(ctx, platform.Get("media", url.Values{"slug": {slug}}), &found)
	return cmp.Or(found...), err
}
