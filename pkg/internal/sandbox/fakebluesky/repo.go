package fakebluesky

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	postCollection = "app.bsky.feed.post"
	base32Letters  = "abcdefghijklmnopqrstuvwxyz234567"
	tidLetters     = "234567abcdefghijklmnopqrstuvwxyz"
)

type address struct {
	owner            *user
	collection, rkey string
}

func (a address) uri() string { return "at://" + did(a.owner) + "/" + a.collection + "/" + a.rkey }

type record struct {
	address
	value   json.RawMessage
	cid     string
	created time.Time
	edits   int
}

func (r *record) notAPost() bool { return r.collection != postCollection }

// spell writes n in so many digits of base 32.
func spell(n uint64, digits int, letters string) string {
	out := make([]byte, digits)
	for i := range slices.Backward(out) {
		out[i], n = letters[n%32], n/32
	}
	return string(out)
}

func (s *Server) newTID(at time.Time) string {
	return spell(uint64(at.UnixMicro())<<10+uint64(s.Serial()), 13, tidLetters)
}

func isTID(key string) bool {
	return len(key) == 13 && strings.Trim(key, tidLetters) == "" && key[0] <= 'j'
}

// cid has the shape of a content id, but a record's is taken over its JSON, so
// a client cannot compute it.
func cid(codec byte, content []byte) string {
	sum := sha256.Sum256(content)
	return "b" + strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(append([]byte{1, codec, 0x12, 0x20}, sum[:]...)))
}

func recordCID(value []byte) string { return cid(0x71, value) }

func (s *Server) find(at address) *record {
	return standin.Find(s.Records, func(r *record) bool { return r.address == at })
}

func (s *Server) add(at address, value []byte, created time.Time) *record {
	return s.Add(&record{address: at, value: value, cid: recordCID(value), created: created})
}

// view gives the at:// URI as the ID, and a URL that names the owner by DID.
// Title, Canonical and Cover (a blob's id) are the card's.
func (s *Server) view(r *record) standin.Post {
	var post postRecord
	_ = json.Unmarshal(r.value, &post)
	p := standin.Post{
		Owner: r.owner.Name, ID: r.uri(), URL: "https://bsky.app/profile/" + did(r.owner) + "/post/" + r.rkey,
		Body: *post.Text, Tags: post.hashtags(), Public: true, Created: r.created, Published: r.created, Edits: r.edits,
	}
	if card := post.Embed.External; card != nil {
		p.Title, p.Canonical, p.Cover = *card.Title, card.URI, card.Thumb.Ref.Link
	}
	if post.Reply != nil {
		p.Parent = post.Reply.Parent.URI
	}
	for _, i := range post.Embed.Images {
		stored := standin.Find(s.blobs, func(b *blob) bool { return b.ref == i.Image })
		p.Pictures = append(p.Pictures, standin.Picture{Alt: *i.Alt, Data: stored.data})
	}
	return p
}

// seed adds a post, with a card if it has a Canonical and a facet for each link
// in its Body. Its ID, if given, is or ends with its record key.
func (s *Server) seed(p standin.Post) *record {
	post := postRecord{Type: postCollection, Text: &p.Body, CreatedAt: p.Created.Format(time.RFC3339), Tags: p.Tags}
	if p.Canonical != "" {
		post.Embed = embed{Type: externalEmbed, External: &card{URI: p.Canonical, Title: &p.Title, Description: new("")}}
	}
	if p.Parent != "" {
		parent := strongRef{p.Parent, recordCID([]byte(p.Parent))}
		post.Reply = &reply{parent, parent}
	}
	for _, link := range standin.Links(p.Body) {
		start := strings.Index(p.Body, link)
		post.Facets = append(post.Facets, facet{&byteSlice{start, start + len(link)}, []feature{{Type: linkFeature, URI: link}}})
	}
	value, _ := json.Marshal(post)
	_, rkey := path.Split(p.ID)
	return s.add(address{s.User(p.Owner), postCollection, cmp.Or(rkey, s.newTID(p.Created))}, value, p.Created)
}

type recordJSON struct {
	URI    string          `json:"uri"`
	CID    string          `json:"cid"`
	Value  json.RawMessage `json:"value,omitempty"`
	Commit *commitJSON     `json:"commit,omitempty"`
}

type commitJSON struct {
	CID string `json:"cid"`
	Rev string `json:"rev"`
}

func inRepo(handle func(*Server, *standin.Request, address) standin.Answer) handler {
	return func(s *Server, r *standin.Request) standin.Answer {
		u := s.identify(r.Query.Get("repo"))
		switch {
		case u == nil || u.Account.Deactivated || u.Account.TakenDown:
			return invalid("Could not find repo: " + r.Query.Get("repo"))
		case r.Query.Get("collection") == "":
			return invalid(`Params must have the property "collection"`)
		}
		return handle(s, r, address{u, r.Query.Get("collection"), r.Query.Get("rkey")})
	}
}

func (s *Server) getRecord(_ *standin.Request, at address) standin.Answer {
	r := s.find(at)
	if r == nil {
		return refuse(http.StatusBadRequest, "RecordNotFound", "Could not locate record: "+at.uri())
	}
	return standin.OK(recordJSON{URI: r.uri(), CID: r.cid, Value: r.value})
}

// listRecords goes by key, highest first. Even the last page has a cursor.
func (s *Server) listRecords(req *standin.Request, at address) standin.Answer {
	const maxPage = 100
	size, cursor, direction := req.Size("limit", 50, maxPage+1), req.Query.Get("cursor"), -1
	if size > maxPage {
		return invalid("limit can not be greater than 100")
	}
	if req.Query.Get("reverse") == "true" {
		direction = 1
	}
	found := standin.Filter(s.Records, func(r *record) bool {
		return r.owner == at.owner && r.collection == at.collection && (cursor == "" || strings.Compare(r.rkey, cursor) == direction)
	})
	slices.SortFunc(found, func(a, b *record) int { return direction * strings.Compare(a.rkey, b.rkey) })
	page := struct {
		Records []recordJSON `json:"records"`
		Cursor  string       `json:"cursor,omitempty"`
	}{Records: []recordJSON{}}
	for _, r := range standin.Window(found, 0, size) {
		page.Records, page.Cursor = append(page.Records, recordJSON{URI: r.uri(), CID: r.cid, Value: r.value}), r.rkey
	}
	return standin.OK(page)
}

type write struct {
	Repo, Collection, RKey string
	Record                 map[string]any // of any collection, so of no known shape
	SwapRecord             standin.Optional[string]

	at address
	// value is Record with its keys in order, so that equal content has one id.
	value []byte
}

func writing(points int, handle func(*Server, write) standin.Answer) handler {
	return signedIn(func(s *Server, r *standin.Request, u *user) standin.Answer {
		var w write
		switch {
		case len(r.Body) > maxRecord:
			return refuse(http.StatusRequestEntityTooLarge, "PayloadTooLargeError", "request entity too large")
		case !r.Decode(&w) || w.Collection == "":
			return invalid("Input must be an object with a repo and a collection")
		case s.identify(w.Repo) != u:
			return s.fail(http.StatusUnauthorized, 0)
		case u.Account.Deactivated:
			return refuse(http.StatusUnauthorized, "AccountDeactivated", "Account is deactivated")
		}
		if refusal, ok := s.spend(did(u), points, standin.Limit{Most: 5000, Per: time.Hour}, standin.Limit{Most: 35_000, Per: 24 * time.Hour}); !ok {
			return refusal
		}
		if w.Record != nil && w.Record["$type"] == nil {
			w.Record["$type"] = w.Collection
		}
		w.at = address{u, w.Collection, w.RKey}
		w.value, _ = json.Marshal(w.Record)
		return handle(s, w)
	})
}

// createRecord on a key that is taken looks just like an outage.
func (s *Server) createRecord(w write) standin.Answer {
	w.at.rkey = cmp.Or(w.at.rkey, s.newTID(s.Now))
	if refusal, ok := s.check(w); !ok {
		return refusal
	}
	if s.find(w.at) != nil {
		return s.fail(http.StatusInternalServerError, 0)
	}
	return s.committed(s.add(w.at, w.value, s.Now))
}

func (s *Server) putRecord(w write) standin.Answer {
	if refusal, ok := s.check(w); !ok {
		return refusal
	}
	old, current := s.find(w.at), ""
	if old != nil {
		current = old.cid
	}
	switch {
	case current == recordCID(w.value):
		return standin.OK(recordJSON{URI: old.uri(), CID: old.cid})
	case w.SwapRecord.Given && w.SwapRecord.Value != current:
		return refuse(http.StatusBadRequest, "InvalidSwap", "Record was at "+cmp.Or(current, "null"))
	case old == nil:
		return s.committed(s.add(w.at, w.value, s.Now))
	}
	old.value, old.cid, old.edits = w.value, recordCID(w.value), old.edits+1
	return s.committed(old)
}

func (s *Server) deleteRecord(w write) standin.Answer {
	if r := s.find(w.at); r != nil && !r.notAPost() {
		s.NoteRemoval(r)
	} else if r.isDocument() {
		s.removedDocuments = append(s.removedDocuments, standin.Removal{Post: s.viewDocument(r), At: s.Now})
	}
	s.Drop(func(r *record) bool { return r.address == w.at })
	return standin.OK(struct{}{})
}

func (s *Server) committed(r *record) standin.Answer {
	rev := s.newTID(s.Now)
	return standin.OK(recordJSON{URI: r.uri(), CID: r.cid, Commit: &commitJSON{recordCID([]byte(rev)), rev}})
}

const (
	maxUpload = 5 << 20
	maxThumb  = 1_000_000
	maxImage  = 2_000_000
	// blobLife is how long an upload that no post uses is kept.
	blobLife = time.Hour
)

type blobRef struct {
	Type string `json:"$type"`
	Ref  struct {
		Link string `json:"$link"`
	} `json:"ref"`
	MimeType string `json:"mimeType"`
	Size     int    `json:"size"`
}

type blob struct {
	ref      blobRef
	data     []byte
	owner    *user
	uploaded time.Time
	used     bool
}

// uploadBlob corrects the type of an image, and takes the client's word otherwise.
func (s *Server) uploadBlob(r *standin.Request, u *user) standin.Answer {
	if len(r.Body) > maxUpload {
		return refuse(http.StatusRequestEntityTooLarge, "PayloadTooLarge", "request entity too large")
	}
	ref := blobRef{Type: "blob", MimeType: r.MediaType(), Size: len(r.Body)}
	if ref.MimeType == "" {
		return invalid("Request encoding (Content-Type) required but not provided")
	}
	if sniffed := http.DetectContentType(r.Body); strings.HasPrefix(sniffed, "image/") {
		ref.MimeType = sniffed
	}
	ref.Ref.Link = cid(0x55, r.Body)
	s.blobs = append(s.blobs, &blob{ref: ref, data: r.Body, owner: u, uploaded: s.Now})
	return standin.OK(struct {
		Blob blobRef `json:"blob"`
	}{ref})
}

func (s *Server) useBlob(u *user, ref blobRef, most int, at string) (refusal standin.Answer, ok bool) {
	b := standin.Find(s.blobs, func(b *blob) bool {
		return b.owner == u && b.ref.Ref == ref.Ref && (b.used || s.Now.Sub(b.uploaded) < blobLife)
	})
	switch {
	case ref.Size > most:
		return invalid(fmt.Sprintf("blob too big (maximum %d) at %s", most, at)), false
	case !strings.HasPrefix(ref.MimeType, "image/"):
		return invalid("Expected an image at " + at), false
	case b == nil:
		return refuse(http.StatusBadRequest, "BlobNotFound", "Could not find blob: "+ref.Ref.Link), false
	case b.ref != ref:
		return invalid("The reference does not match the stored blob"), false
	}
	b.used = true
	return refusal, true
}
