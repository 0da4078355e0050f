package fakebluesky

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	publicationCollection = "site.standard.publication"
	documentCollection    = "site.standard.document"
	maxRecord             = 1_000_000
)

// A siteRecord is a publication or a document. The server takes two for one
// address, and a site that does not exist.
type siteRecord struct {
	URL         string   `json:"url,omitempty"`
	Name        *string  `json:"name,omitempty"`
	Site        string   `json:"site,omitempty"`
	Path        string   `json:"path,omitempty"`
	Title       *string  `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	TextContent string   `json:"textContent,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	CoverImage  blobRef  `json:"coverImage,omitzero"`
	PublishedAt string   `json:"publishedAt,omitempty"`
	UpdatedAt   string   `json:"updatedAt,omitempty"`
}

func (s *Server) checkSiteRecord(w write) (refusal standin.Answer, ok bool) {
	var r siteRecord
	problem := "a field is null or has the wrong type"
	if json.Unmarshal(w.value, &r) == nil && !hasNull(w.Record) {
		problem = r.problem(w.Collection)
	}
	switch {
	case problem != "":
		return invalid("Invalid " + w.Collection + " record: " + problem), false
	case r.CoverImage != blobRef{}:
		return s.useBlob(w.at.owner, r.CoverImage, maxThumb, "$.record.coverImage")
	}
	return refusal, true
}

func (r siteRecord) problem(collection string) string {
	over := func(most int) func(string) bool {
		return func(text string) bool { return uniseg.GraphemeClusterCount(text) > most }
	}
	_, badDate := time.Parse(time.RFC3339, r.PublishedAt)
	_, badUpdate := time.Parse(time.RFC3339, cmp.Or(r.UpdatedAt, r.PublishedAt))
	switch {
	case collection == publicationCollection && (r.Name == nil || !uri().MatchString(r.URL)):
		return `it needs a "url" and a "name"`
	case collection == publicationCollection:
	case r.Title == nil || !uri().MatchString(r.Site):
		return `it needs a "site" and a "title"`
	case badDate != nil || badUpdate != nil:
		return "Invalid datetime"
	case over(500)(*r.Title), over(3000)(r.Description), slices.ContainsFunc(r.Tags, over(128)):
		return "grapheme too big"
	}
	return ""
}

// A Stored is a record as the server holds it.
type Stored struct {
	URI, CID string
	Value    json.RawMessage
}

// Collection lists every user's records of one kind, in the order of their making.
func (s *Server) Collection(name string) []Stored {
	defer s.Enter()()
	return standin.Map(standin.Filter(s.Records, func(r *record) bool { return r.collection == name }), func(r *record) Stored {
		return Stored{r.uri(), r.cid, r.value}
	})
}

// Documents is a Server as a platform whose posts are the standard.site documents.
// It has that server's address, so the requests and their faults are Bluesky's.
type Documents struct{ *Server }

// MoveTo does nothing, since the server is moved under its own name.
func (Documents) MoveTo(string) {}

func (r *record) isDocument() bool { return r != nil && r.collection == documentCollection }

func (r *record) site() (decoded siteRecord) {
	_ = json.Unmarshal(r.value, &decoded) // It was checked when it was written.
	return decoded
}

// viewDocument gives the at:// URI as both ID and URL, and the page as Canonical.
func (s *Server) viewDocument(r *record) standin.Post {
	d := r.site()
	if publication := s.Record(d.Site); publication != nil {
		d.Site = publication.site().URL
	}
	return standin.Post{
		Owner: r.owner.Name, ID: r.uri(), URL: r.uri(), Title: *d.Title, Body: d.TextContent, Tags: d.Tags, Cover: d.CoverImage.Ref.Link,
		Canonical: strings.TrimSuffix(d.Site, "/") + d.Path, Public: true, Created: r.created, Published: r.created, Edits: r.edits,
	}
}

// Posts lists every user's documents.
func (d Documents) Posts() []standin.Post {
	defer d.Enter()()
	return standin.Map(standin.Filter(d.Records, (*record).isDocument), d.viewDocument)
}

// Removals lists the documents that requests have deleted.
func (d Documents) Removals() []standin.Removal {
	defer d.Enter()()
	return slices.Clone(d.removedDocuments)
}

// Seed adds another tool's document, with a field of that tool's own, and a publication
// for the host of its Canonical unless there is one.
func (d Documents) Seed(p standin.Post) standin.Post {
	defer d.Enter()()
	owner, created := d.User(p.Owner), cmp.Or(p.Created, d.Now.Add(-24*time.Hour))
	page, _ := url.Parse(cmp.Or(p.Canonical, "https://elsewhere.test/"))
	origin := page.Scheme + "://" + page.Host
	publication := standin.Find(d.Records, func(r *record) bool {
		return r.owner == owner && r.collection == publicationCollection && r.site().URL == origin
	})
	if publication == nil {
		value, _ := json.Marshal(siteRecord{URL: origin, Name: new("Another tool's")})
		publication = d.add(address{owner, publicationCollection, d.newTID(created)}, value, created)
	}
	value, _ := json.Marshal(struct {
		siteRecord
		Theirs string `json:"theirs"`
	}{siteRecord{Site: publication.uri(), Path: page.EscapedPath(), Title: &p.Title, TextContent: p.Body, Tags: p.Tags, PublishedAt: created.Format(time.RFC3339)}, "kept"})
	_, rkey := path.Split(p.ID)
	return d.viewDocument(d.add(address{owner, documentCollection, cmp.Or(rkey, d.newTID(created))}, value, created))
}

// Edit changes a document's title, text and tags as another tool would.
func (d Documents) Edit(id string, change func(*standin.Post)) bool {
	defer d.Enter()()
	r := d.Record(id)
	if !r.isDocument() {
		return false
	}
	p := d.viewDocument(r)
	change(&p)
	var fields, changed map[string]json.RawMessage
	value, _ := json.Marshal(siteRecord{Title: &p.Title, TextContent: p.Body, Tags: p.Tags})
	_, _ = json.Unmarshal(r.value, &fields), json.Unmarshal(value, &changed)
	delete(fields, "tags")
	maps.Copy(fields, changed)
	r.value, _ = json.Marshal(fields)
	r.cid = recordCID(r.value)
	return true
}

// Delete removes a document as its owner would.
func (d Documents) Delete(id string) bool {
	defer d.Enter()()
	gone := d.Record(id)
	d.Drop(func(r *record) bool { return r == gone && r.isDocument() })
	return gone.isDocument()
}
