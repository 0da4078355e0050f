// Package livesite asks the author's site where an article is, and whether it is up.
// It reads the live site or a built one, and never leaves the site's host.
package livesite

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// The limits on what a site is asked, and on what it may answer.
const (
	maxRedirects = 5
	maxPage      = 10 << 20
	// maxIndex is the sitemap protocol's own limit. It holds for feeds too, and after unpacking.
	maxIndex    = 50 << 20
	maxEntry    = 2 << 20
	maxAddress  = 8 << 10
	maxSitemaps = 50
	maxListed   = 200_000
)

// A Site remembers what it has read, so a new one is needed to see a later deploy.
// It is not safe for concurrent use.
type Site struct {
	// Troubles name what could not be read, and why.
	Troubles []string

	origin Origin
	root   *url.URL
	// down is why the site cannot be reached. It is not asked again.
	down error
	// left is what remains of the present search's allowance.
	left  int
	pages map[string]*page
	// last is the only page whose HTML is kept.
	last  *page
	index index
}

// New returns the site at address, which may have a base path.
func New(origin Origin, address string) *Site {
	root, err := url.Parse(strings.TrimSuffix(address, "/"))
	if err != nil || root.Host == "" {
		root, err = new(url.URL), fmt.Errorf("%q is not a site's address", address)
	}
	root.User = nil
	return &Site{origin: origin, root: root, down: err, pages: map[string]*page{}}
}

// Has reports whether address is on the site's host, or on its twin with or without www.
func (s *Site) Has(address string) bool {
	u, err := url.Parse(address)
	return err == nil && s.has(u)
}

func (s *Site) has(u *url.URL) bool {
	host := func(u *url.URL) string {
		return strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme]), "www.")
	}
	return (u.Scheme == "http" || u.Scheme == "https") && host(u) == host(s.root)
}

// Lacks reports that the site says that it has nothing at address.
func (s *Site) Lacks(ctx context.Context, address string) bool {
	return s.peek(ctx, address).absent()
}

// LacksImage is Lacks, and also reports a page that is served in the image's place.
func (s *Site) LacksImage(ctx context.Context, address string) bool {
	a := s.peek(ctx, address)
	if a.ok() && isHTML(a.body) {
		return !readPage(a).blank()
	}
	return a.absent()
}

// peek reads the start of what address gives. After any failure, the answer has no status.
func (s *Site) peek(ctx context.Context, address string) answer {
	u, err := url.Parse(address)
	if err != nil {
		return answer{}
	}
	s.left = s.origin.allowance()
	a, _ := s.follow(ctx, u, 64<<10, &s.left)
	return a
}

var errSpent = errors.New("the search has made as many requests as it may")

// follow requests u, and goes where its redirects lead on the site. Each request is taken from left.
func (s *Site) follow(ctx context.Context, u *url.URL, limit int64, left *int) (answer, error) {
	first := u
	for range maxRedirects + 1 {
		switch {
		case s.down != nil:
			return answer{}, s.down
		case !s.has(u):
			return answer{}, fmt.Errorf("%s leads to another site, %.100s", first, u.Host)
		case *left <= 0:
			return answer{}, errSpent
		}
		*left--
		bare := *u
		bare.User, bare.Fragment, bare.RawFragment = nil, "", ""
		a, err := s.origin.get(ctx, &bare, s.root.Path, limit)
		if s.down = err; err != nil || a.status/100 != 3 || a.location == "" {
			return a, err
		}
		if u, err = u.Parse(a.location); err != nil {
			return answer{}, fmt.Errorf("%s redirects to something that is no address", first)
		}
	}
	return answer{}, fmt.Errorf("%s redirects more than %d times", first, maxRedirects)
}

// read is follow for a file that is needed whole. What is neither there nor plainly absent is an error.
func (s *Site) read(ctx context.Context, u *url.URL, limit int64, left *int) (answer, error) {
	a, err := s.follow(ctx, u, limit+1, left)
	switch {
	case err != nil, a.absent():
	case !a.ok():
		err = fmt.Errorf("%s answers %d %s", u, a.status, http.StatusText(a.status))
	case int64(len(a.body)) > limit:
		err = fmt.Errorf("%s is larger than the limit of %d MiB", u, limit>>20)
	}
	return a, err
}

func (s *Site) trouble(err error) {
	if err != nil && !errors.Is(err, errSpent) && !slices.Contains(s.Troubles, err.Error()) {
		s.Troubles = append(s.Troubles, err.Error())
	}
}

// at returns the address of a path under the site's own.
func (s *Site) at(path string) *url.URL {
	u := *s.root
	u.Path, u.RawPath = u.Path+path, ""
	return &u
}

// own returns the address on this site that ref means, or nil. A site that was built for
// another address, such as localhost, lists its pages under that.
func (s *Site) own(from *url.URL, ref string) *url.URL {
	u, err := from.Parse(strings.TrimSpace(ref))
	if err != nil || u.Host == "" || len(u.Path)+len(u.RawQuery) > maxAddress {
		return nil
	}
	if u.Fragment, u.RawFragment = "", ""; !s.has(u) && !strings.HasPrefix(u.Path+"/", s.root.Path+"/") {
		u.Path, u.RawPath = s.root.Path+u.Path, ""
	}
	if strings.Trim(u.RawQuery, "/") == "" {
		u.RawQuery, u.ForceQuery = "", false // A name that ends in a question mark, unescaped.
	}
	if !s.has(u) || u.Scheme == "http" {
		u.Scheme, u.Host = s.root.Scheme, s.root.Host
	}
	return u
}
