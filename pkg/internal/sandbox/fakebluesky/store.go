package fakebluesky

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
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
func view(r *record) standin.Post {
	var post postRecord
	_ = json.Unmarshal(r.value, &post)
	p := standin.Post{
		Owner: r.owner.Name, ID: r.uri(), URL: "https://bsky.app/profile/" + did(r.owner) + "/post/" + r.rkey,
		Body: *post.Text, Tags: post.hashtags(), Public: true, Created: r.created, Published: r.created, Edits: r.edits,
	}
	if card := post.Embed.External; card != nil {
		p.Title, p.Canonical, p.Cover = *card.Title, card.URI, card.Thumb.Ref.Link
	}
	return p
}

// seed adds a post, with a card if it has a Canonical and a facet for each link
// in its Body. Its ID, if given, is or ends with its record key.
func (s *Server) seed(p standin.Post) *record {
	post := postRecord{Type: postCollection, Text: &p.Body, CreatedAt: p.Created.Format(time.RFC3339), Tags: p.Tags}
	if p.Canonical != "" {
		post.Embed = embed{externalEmbed, &card{URI: p.Canonical, Title: &p.Title, Description: new("")}}
	}
	for _, link := range standin.Links(p.Body) {
		start := strings.Index(p.Body, link)
		post.Facets = append(post.Facets, facet{&byteSlice{start, start + len(link)}, []feature{{Type: linkFeature, URI: link}}})
	}
	value, _ := json.Marshal(post)
	_, rkey := path.Split(p.ID)
	return s.add(address{s.User(p.Owner), postCollection, cmp.Or(rkey, s.newTID(p.Created))}, value, p.Created)
}
