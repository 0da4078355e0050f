package atproto

import (
	"encoding/json"
	"net/url"
	"strings"
)

// The collections of standard.site, which a link card refers to.
const (
	Publications = "site.standard.publication"
	Documents    = "site.standard.document"
)

// A Place is what a document or a publication says of where it is on the web.
type Place struct {
	// Site is a document's publication: the URI of its record, or else its address.
	Site, Path string
	// URL is a publication's.
	URL string
}

// Place reads as much as it can of a record, which may be an odd one.
func (r Record) Place() (p Place) {
	_ = json.Unmarshal(r.Value, &p)
	return p
}

// Under returns a document's address, given its publication's.
func (p Place) Under(site string) string {
	return strings.TrimRight(site, "/") + "/" + strings.TrimPrefix(p.Path, "/")
}

// SamePage compares addresses as the app does: without query, fragment or final slash, and
// whatever the host's case or the path's escapes.
func SamePage(a, b string) bool {
	bare := func(address string) string {
		u, err := url.Parse(address)
		if err != nil {
			return address
		}
		return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.Path, "/")
	}
	return bare(a) == bare(b)
}
