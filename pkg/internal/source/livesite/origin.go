package livesite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
)

// An Origin serves a site's files.
type Origin interface {
	// get makes one request, follows no redirect, and reads no more than limit bytes.
	// base is the site's own path.
	get(ctx context.Context, u *url.URL, base string, limit int64) (answer, error)
	// allowance is how many requests, sitemaps aside, one article's search may make.
	allowance() int
}

// An answer is what an address gives.
type answer struct {
	url    *url.URL
	status int
	body   []byte
	// location is where a redirect leads.
	location string
}

func (a answer) absent() bool { return a.status == http.StatusNotFound || a.status == http.StatusGone }
func (a answer) ok() bool     { return a.status/100 == 2 }

// Web is the live site. Its requests carry no credential and no cookie.
type Web struct {
	Transport http.RoundTripper
	Clock     clock.Clock
	Timeout   time.Duration
}

func (Web) allowance() int { return 10 }

func (w Web) get(ctx context.Context, u *url.URL, _ string, limit int64) (answer, error) {
	ctx, cancel := w.Clock.WithTimeout(ctx, w.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return answer{}, err
	}
	req.Header.Set("Cache-Control", "no-cache") // A cache may remember the 404 from before the deploy.
	resp, err := w.Transport.RoundTrip(req)
	var body []byte
	if err == nil {
		defer func() { _ = resp.Body.Close() }()
		body, err = io.ReadAll(io.LimitReader(resp.Body, limit))
	}
	switch {
	case err == nil:
		return answer{url: u, status: resp.StatusCode, body: body, location: resp.Header.Get("Location")}, nil
	case ctx.Err() != nil:
		return answer{}, fmt.Errorf("%s did not answer in time", u.Host)
	}
	return answer{}, fmt.Errorf("%s cannot be reached: %w", u.Host, err)
}

// Dir is a built site, served as a static host would serve it.
type Dir struct{ Files fs.FS }

func (Dir) allowance() int { return 500 }

func (d Dir) get(_ context.Context, u *url.URL, base string, limit int64) (answer, error) {
	name, inside := strings.CutPrefix(path.Clean("/"+u.Path)+"/", base+"/")
	if !inside && u.Path != robotsPath {
		return answer{url: u, status: http.StatusNotFound}, nil
	}
	var files []string
	// Some builds put the base path in the folder too, or keep an escape in a name.
	for _, name := range []string{path.Join(".", name), path.Join(".", u.Path), path.Join(".", strings.TrimPrefix(u.EscapedPath(), base))} {
		if !strings.HasSuffix(u.Path, "/") {
			files = append(files, name, name+".html")
		}
		files = append(files, path.Join(name, "index.html"))
	}
	for _, name := range files {
		if info, err := fs.Stat(d.Files, name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, err := d.Files.Open(name)
		if err != nil {
			return answer{}, err
		}
		body, err := io.ReadAll(io.LimitReader(file, limit))
		return answer{url: u, status: http.StatusOK, body: body}, errors.Join(err, file.Close())
	}
	return answer{url: u, status: http.StatusNotFound}, nil
}
