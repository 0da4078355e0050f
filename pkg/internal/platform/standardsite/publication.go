package standardsite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

// A publication is a site. Its url has no final slash.
type publication struct {
	at  atproto.Address
	url string
}

// pathOf returns the path at which a document puts that page, if the page is on the site.
func (p publication) pathOf(page string) (string, bool) {
	page, _, _ = strings.Cut(page, "#")
	if p.url == "" || len(page) < len(p.url) || !strings.EqualFold(page[:len(p.url)], p.url) {
		return "", false
	}
	path := cmp.Or(page[len(p.url):], "/")
	return path, path[0] == '/'
}

func (p publication) has(page string) bool {
	_, within := p.pathOf(page)
	return within
}

// readPublications lists them once a run.
func (c *client) readPublications(ctx context.Context) error {
	if c.publications != nil {
		return nil
	}
	records, err := c.all(ctx, atproto.Publications)
	if err != nil {
		return err
	}
	c.publications = []publication{}
	for _, r := range records {
		if at, ours := c.Own(atproto.Publications, r.URI); ours {
			c.publications = append(c.publications, publication{at, strings.TrimRight(r.Place().URL, "/")})
		}
	}
	return nil
}

// pageOf returns a document's address on the web, or "" if its publication is not known.
func (c *client) pageOf(document atproto.Place) string {
	if i := slices.IndexFunc(c.publications, func(p publication) bool { return p.at.URI() == document.Site }); i >= 0 {
		return document.Under(c.publications[i].url)
	}
	if strings.HasPrefix(document.Site, "http") {
		return document.Under(document.Site)
	}
	return ""
}

// publicationFor returns the one that p belongs in: that of its section, of its site, or of a wider
// site that has pages of this one already. Of two for one address, it is the one in use.
// If there is none, it returns the one to make.
func (c *client) publicationFor(ctx context.Context, p post.Post) (_ publication, exists bool, err error) {
	if c.pages == nil {
		if _, err := c.Export(ctx); err != nil {
			return publication{}, false, err
		}
	}
	page, err := url.Parse(p.CanonicalURL)
	if err != nil || page.Host == "" {
		return publication{}, false, platform.RefusedArticle("the article has no address on your site")
	}
	site := publication{url: strings.TrimRight(p.Site, "/")}
	if !site.has(p.CanonicalURL) {
		site.url = page.Scheme + "://" + page.Host
	}
	fitting := slices.DeleteFunc(slices.Clone(c.publications), func(other publication) bool {
		return !other.has(p.CanonicalURL) || len(other.url) < len(site.url) && !slices.ContainsFunc(c.pages[other.at.URI()], site.has)
	})
	if len(fitting) > 0 {
		return slices.MaxFunc(fitting, func(a, b publication) int {
			return cmp.Or(len(a.url)-len(b.url), len(c.pages[a.at.URI()])-len(c.pages[b.at.URI()]), strings.Compare(a.at.Key, b.at.Key))
		}), true, nil
	}
	// A key is taken if its owner has given that publication another address.
	for n := 0; ; n++ {
		site.at = c.At(atproto.Publications, keyFor(site.url, n))
		if !slices.ContainsFunc(c.publications, func(other publication) bool { return other.at == site.at }) {
			return site, false, nil
		}
	}
}

// keyFor returns a site's nth key. It is dated in the past, where no other tool's can fall any more.
func keyFor(site string, n int) string {
	const year = 365 * 24 * time.Hour
	sum := sha256.Sum256(fmt.Append(nil, strings.ToLower(site), " ", n))
	chance := int64(binary.BigEndian.Uint64(sum[:]) >> 1)
	return atproto.TID(time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()+chance>>10%year.Microseconds(), chance)
}

// place returns where p's document belongs, and makes its publication if need be.
// One that exists is never changed: its name and icon are its owner's to choose.
func (c *client) place(ctx context.Context, p post.Post) (atproto.Place, error) {
	site, exists, err := c.publicationFor(ctx, p)
	if err == nil && !exists {
		_, name, _ := strings.Cut(site.url, "://")
		err = c.Create(ctx, site.at, struct {
			Type string `json:"$type"`
			URL  string `json:"url"`
			Name string `json:"name"`
		}{atproto.Publications, site.url, strings.TrimPrefix(name, "www.")})
		if err == nil {
			c.publications = append(c.publications, site)
		}
	}
	path, _ := site.pathOf(p.CanonicalURL)
	return atproto.Place{Site: site.at.URI(), Path: path}, err
}

// Proofs are the two things that indexers look for on the site.
func (c *client) Proofs(ctx context.Context, p post.Post) (platform.Proofs, error) {
	site, exists, err := c.publicationFor(ctx, p)
	if err != nil {
		return platform.Proofs{}, err
	}
	file, _ := url.Parse(site.url) // It begins an address that has been parsed.
	file.Path, file.RawPath = "/.well-known/"+atproto.Publications+file.Path, ""
	return platform.Proofs{File: file.String(), Text: site.at.URI(), Due: exists, Rel: atproto.Documents}, nil
}
