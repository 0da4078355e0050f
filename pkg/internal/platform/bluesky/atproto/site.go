package atproto

import (
	"encoding/json"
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

// SamePage compares addresses as the app does: without query, fragment or final slash.
func SamePage(a, b string) bool {
	bare := func(address string) string {
		if i := strings.IndexAny(address, "?#"); i >= 0 {
			address = address[:i]
		}
		return strings.ReplaceAll(strings.TrimRight(address, "/"), " ", "%20")
	}
	return bare(a) == bare(b)
}
