package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/org/omni-publish/pkg/internal/content/picture"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

const maxRedirects = 3

// ErrInsecurePicture is the cause of an error for an address that is not fetched.
var ErrInsecurePicture = errors.New("the image's address is not a plain https one")

// LoadPicture returns p fitted to the limits. It prefers the repository's file,
// which does not wait for the site to deploy. The error is Invalid unless it may pass.
func (env Env) LoadPicture(ctx context.Context, p post.Picture, limits picture.Limits) (picture.Fitted, error) {
	var unread error
	if p.Path != "" {
		var fitted picture.Fitted
		if fitted, unread = ReadPicture(env.Files, p.Path, limits); unread == nil {
			return fitted, nil
		}
	}
	data, err := env.FetchPicture(ctx, p.URL)
	if err == nil {
		var fitted picture.Fitted
		if fitted, err = picture.Fit(data, limits); err == nil {
			return fitted, nil
		}
	}
	if Transient(err) {
		return picture.Fitted{}, AsError(err).ForOneJob()
	}
	return picture.Fitted{}, BadPicture(p, cmp.Or(unread, err))
}

// BadPicture is the error for a picture that cannot be posted as it is.
func BadPicture(p post.Picture, why error) *Error {
	return Errorf(Invalid, "%s: %v", cmp.Or(p.Path, p.URL), why).WithCause(why).WithFix("Correct the image or its entry, and push again. If only the file changes, `retry` the job.")
}

// ReadPicture is the part of LoadPicture that makes no request.
func ReadPicture(files fs.FS, path string, limits picture.Limits) (picture.Fitted, error) {
	data, err := picture.Read(files, path)
	if err != nil {
		return picture.Fitted{}, err
	}
	return picture.Fit(data, limits)
}

// LocalPicture returns p's file as it is, or nil if the checkout has no picture
// there: it may hold a pointer of Git LFS.
func LocalPicture(files fs.FS, p post.Picture) []byte {
	if p.Path == "" {
		return nil
	}
	data, err := picture.Read(files, p.Path)
	if err != nil || errors.Is(picture.Check(data), picture.ErrFormat) {
		return nil
	}
	return data
}

// FetchPicture sends no credential, so it can afford to follow redirects. Only
// an error that is Transient has a class.
func (env Env) FetchPicture(ctx context.Context, address string) ([]byte, error) {
	for range maxRedirects + 1 {
		if !ConfidentialAddress(address) {
			return nil, ErrInsecurePicture
		}
		resp, err := env.HTTP.Do(ctx, Get(address, nil))
		if err != nil {
			return nil, err
		}
		if resp.Status == http.StatusOK {
			return resp.Body, nil
		}
		base, _ := url.Parse(address) // It has just been parsed.
		next, err := base.Parse(resp.Header.Get("Location"))
		switch refusal := fmt.Errorf("%s answered %d for the image", base.Host, resp.Status); {
		case resp.Status >= http.StatusInternalServerError, resp.Status == http.StatusTooManyRequests:
			return nil, Harmless.Failure("%v", refusal)
		case resp.Status/100 != 3 || err != nil:
			return nil, refusal
		}
		address = next.String()
	}
	return nil, errors.New("the image's address redirects too often")
}

// ConfidentialAddress reports whether address is a plain one, and Confidential.
func ConfidentialAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && u.User == nil && Confidential(u)
}
