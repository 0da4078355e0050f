package fakebluesky

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const (
	externalEmbed  = "app.bsky.embed.external"
	imagesEmbed    = "app.bsky.embed.images"
	linkFeature    = "app.bsky.richtext.facet#link"
	mentionFeature = "app.bsky.richtext.facet#mention"
	tagFeature     = "app.bsky.richtext.facet#tag"
)

type postRecord struct {
	Type      string   `json:"$type"`
	Text      *string  `json:"text"`
	CreatedAt string   `json:"createdAt"`
	Facets    []facet  `json:"facets,omitempty"`
	Langs     []string `json:"langs,omitempty"`
	Tags      []string `json:"tags,omitempty"`
	Embed     embed    `json:"embed,omitzero"`
	Reply     *reply   `json:"reply,omitempty"`
}

// A reply's posts need not exist, here or on Bluesky.
type reply struct {
	Root   strongRef `json:"root"`
	Parent strongRef `json:"parent"`
}

type strongRef struct {
	URI string `json:"uri"`
	CID string `json:"cid"`
}

func (r strongRef) malformed() bool {
	return !strings.HasPrefix(r.URI, "at://") || !strings.HasPrefix(r.CID, "baf")
}

// A facet's offsets are not checked against the text, here or on Bluesky.
type facet struct {
	Index    *byteSlice `json:"index"`
	Features []feature  `json:"features"`
}

type byteSlice struct {
	Start int `json:"byteStart"`
	End   int `json:"byteEnd"`
}

type feature struct {
	Type string `json:"$type"`
	URI  string `json:"uri,omitempty"`
	DID  string `json:"did,omitempty"`
	Tag  string `json:"tag,omitempty"`
}

type embed struct {
	Type     string  `json:"$type"`
	External *card   `json:"external"`
	Images   []image `json:"images,omitempty"`
}

type image struct {
	Image       blobRef
	Alt         *string
	AspectRatio *struct{ Width, Height int }
}

func (i image) malformed() bool {
	return i.Alt == nil || i.AspectRatio != nil && min(i.AspectRatio.Width, i.AspectRatio.Height) < 1
}

type card struct {
	URI         string  `json:"uri"`
	Title       *string `json:"title"`
	Description *string `json:"description"`
	Thumb       blobRef `json:"thumb,omitzero"`
	// Records need not exist.
	Records []strongRef `json:"associatedRefs,omitempty"`
}

var (
	language = standin.Pattern(`^(i|[a-z]{2,3})(-[A-Za-z0-9-]+)?$`)
	uri      = standin.Pattern(`^\w+:(//)?[^\s/]\S*$`)
)

// check validates a write against the lexicons of posts and of standard.site. Other collections take anything.
func (s *Server) check(w write) (refusal standin.Answer, ok bool) {
	switch {
	case w.Record == nil || w.at.rkey == "":
		return invalid(`Input must have the properties "record" and "rkey"`), false
	case !slices.Contains([]string{postCollection, publicationCollection, documentCollection}, w.Collection):
		return refusal, true
	case !isTID(w.at.rkey):
		return invalid("Invalid record key for " + w.Collection + ": Invalid TID string"), false
	case w.Collection != postCollection:
		return s.checkSiteRecord(w)
	}
	var post postRecord
	problem := "a field is null or has the wrong type"
	if json.Unmarshal(w.value, &post) == nil && !hasNull(w.Record) {
		problem = post.problem()
	}
	switch {
	case problem != "":
		return invalid("Invalid " + postCollection + " record: " + problem), false
	case post.Embed.External != nil && post.Embed.External.Thumb != blobRef{}:
		return s.useBlob(w.at.owner, post.Embed.External.Thumb, maxThumb, "$.record.embed.external.thumb")
	}
	for _, i := range post.Embed.Images {
		if refusal, ok := s.useBlob(w.at.owner, i.Image, maxImage, "$.record.embed.images"); !ok {
			return refusal, false
		}
	}
	return refusal, true
}

// hasNull reports whether a null is anywhere in v. A post has no nullable field.
func hasNull(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, hasNull)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), hasNull)
	}
	return v == nil
}

func (p postRecord) problem() string {
	_, badDate := time.Parse(time.RFC3339, p.CreatedAt)
	card := p.Embed.External
	switch {
	case p.Type != postCollection || p.Text == nil:
		return `wrong "$type" or no "text"`
	case len(*p.Text) > 3000:
		return "string too big (maximum 3000) at $.record.text"
	case uniseg.GraphemeClusterCount(*p.Text) > 300:
		return "grapheme too big (maximum 300) at $.record.text"
	case badDate != nil:
		return "Invalid datetime at $.record.createdAt"
	case len(p.Langs) > 3 || slices.ContainsFunc(p.Langs, func(l string) bool { return !language().MatchString(l) }):
		return "too many or invalid languages at $.record.langs"
	case len(p.Tags) > 8:
		return "array too big (maximum 8) at $.record.tags"
	case slices.ContainsFunc(p.hashtags(), func(t string) bool { return uniseg.GraphemeClusterCount(t) > 64 }):
		return "grapheme too big (maximum 64) in a tag"
	case slices.ContainsFunc(p.Facets, facet.malformed):
		return "Invalid facet at $.record.facets"
	case p.Reply != nil && (p.Reply.Root.malformed() || p.Reply.Parent.malformed()):
		return `$.record.reply needs a "root" and a "parent", each with its "uri" and "cid"`
	case len(p.Embed.Images) > 4:
		return "array too big (maximum 4) at $.record.embed.images"
	case (p.Embed.Type == imagesEmbed) != (p.Embed.Images != nil), slices.ContainsFunc(p.Embed.Images, image.malformed):
		return `$.record.embed needs its "$type", and each image its "alt"`
	case (p.Embed.Type == externalEmbed) != (card != nil),
		card != nil && (card.Title == nil || card.Description == nil || !uri().MatchString(card.URI) || slices.ContainsFunc(card.Records, strongRef.malformed)):
		return `$.record.embed needs its "$type", and a "uri", "title" and "description"`
	}
	return ""
}

func (f facet) malformed() bool {
	return f.Index == nil || f.Index.Start < 0 || f.Index.End < 0 || slices.ContainsFunc(f.Features, func(x feature) bool {
		return x.Type == "" || x.Type == linkFeature && !uri().MatchString(x.URI) ||
			x.Type == mentionFeature && !strings.HasPrefix(x.DID, "did:")
	})
}

func (p postRecord) hashtags() []string {
	tags := slices.Clone(p.Tags)
	for _, f := range p.Facets {
		for _, x := range f.Features {
			if x.Type == tagFeature {
				tags = append(tags, x.Tag)
			}
		}
	}
	return tags
}
