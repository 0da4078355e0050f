package bluesky

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/language"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform/bluesky/atproto"
)

const (
	collection = "app.bsky.feed.post"

	maxGraphemes = 300
	maxBytes     = 3000
	maxTag       = 64

	// The app shows a link's host and, of a path longer than longPath, shownPath characters.
	longPath  = 15
	shownPath = 13
)

// A record is a post in an account's repository.
type record struct {
	Type      string   `json:"$type"`
	Text      string   `json:"text"`
	CreatedAt string   `json:"createdAt"`
	Langs     []string `json:"langs,omitempty"`
	Facets    []facet  `json:"facets,omitempty"`
	Embed     *embed   `json:"embed,omitempty"`
	Reply     *reply   `json:"reply,omitempty"`
}

// A facet makes part of the text a link, a mention or a hashtag. The server
// does not check its offsets, which count UTF-8 bytes.
type facet struct {
	Index struct {
		Start int `json:"byteStart"`
		End   int `json:"byteEnd"`
	} `json:"index"`
	Features []feature `json:"features"`
}

type feature struct {
	Type string `json:"$type"`
	URI  string `json:"uri,omitempty"`
	DID  string `json:"did,omitempty"`
	Tag  string `json:"tag,omitempty"`
}

type embed struct {
	Type     string       `json:"$type"`
	External card         `json:"external,omitzero"`
	Images   []attachment `json:"images,omitempty"`
}

type attachment struct {
	Blob json.RawMessage `json:"image"`
	Alt  string          `json:"alt"`
	// Without its shape, the app shows a picture in a square.
	Aspect aspect `json:"aspectRatio"`
}

type aspect struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

type card struct {
	URI         string          `json:"uri"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	Thumb       json.RawMessage `json:"thumb,omitempty"`
	// Records describe the page, and make the app show a richer card.
	Records []atproto.Ref `json:"associatedRefs,omitempty"`
}

// hasCard is false for a free text, whose link comes with no title to show, and
// for a post with pictures: a record has one embed.
func hasCard(p post.Post) bool { return p.Link != "" && p.Title != "" && len(p.Pictures) == 0 }

// newRecord returns p as a record. Feeds sort by createdAt, so now has to be
// the time of sending.
func newRecord(p post.Post, dids map[string]string, thumb json.RawMessage, now time.Time) record {
	r := record{Type: collection, CreatedAt: atproto.Datetime(now)}
	r.Text, r.Facets = annotate(p.Body, dids)
	if tag, err := language.Raw.Parse(p.Language); err == nil && tag != language.Und {
		r.Langs = []string{tag.String()}
	}
	if hasCard(p) {
		uri := strings.ReplaceAll(p.Link, " ", "%20")
		r.Embed = &embed{Type: "app.bsky.embed.external", External: card{URI: uri, Title: p.Title, Description: p.Description, Thumb: thumb}}
	}
	return r
}

// annotate returns the text to show for body, and its facets. A mention that
// dids does not know stays plain text. Links are abbreviated if nothing else fits.
func annotate(body string, dids map[string]string) (string, []facet) {
	tooLong := uniseg.GraphemeClusterCount(body) > maxGraphemes
	var text strings.Builder
	var facets []facet
	copied := 0
	for _, span := range spans(body) {
		what, ok := featureOf(span, dids)
		if !ok {
			continue
		}
		if tooLong && span.Kind == richtext.Link {
			span.Text = abbreviate(span.Text)
		}
		f := facet{Features: []feature{what}}
		text.WriteString(body[copied:span.Start])
		f.Index.Start = text.Len()
		text.WriteString(span.Text)
		f.Index.End = text.Len()
		facets, copied = append(facets, f), span.End
	}
	return text.String() + body[copied:], facets
}

// hashtag runs to the next space, as in the app: #node.js is not #node.
var hashtag = regexp.MustCompile(`(?:^|[\s\pZ])([#＃][^\s\pZ\x{200B}\x{FE0F}\x{20E3}][^\s\pZ\x{200B}]*)`)

// spans returns body's links and mentions, and the hashtags between them.
func spans(body string) []richtext.Span {
	others := slices.DeleteFunc(richtext.Scan(body), func(s richtext.Span) bool { return s.Kind == richtext.Hashtag })
	all := slices.Clone(others)
	for _, match := range hashtag.FindAllStringSubmatchIndex(body, -1) {
		start, end := match[2], match[3]
		if i := slices.IndexFunc(others, func(s richtext.Span) bool { return s.End > start }); i >= 0 {
			end = min(end, others[i].Start)
		}
		tag := strings.TrimRightFunc(body[start:end], func(r rune) bool { return unicode.In(r, unicode.P, unicode.Cf) })
		if strings.ContainsFunc(tag, func(r rune) bool { return !unicode.In(r, unicode.P, unicode.Nd) }) {
			all = append(all, richtext.Span{Kind: richtext.Hashtag, Start: start, End: start + len(tag), Text: tag})
		}
	}
	slices.SortFunc(all, func(a, b richtext.Span) int { return a.Start - b.Start })
	return all
}

func featureOf(span richtext.Span, dids map[string]string) (f feature, ok bool) {
	const prefix = "app.bsky.richtext.facet#"
	switch span.Kind {
	case richtext.Link:
		return feature{Type: prefix + "link", URI: span.Text}, true
	case richtext.Mention:
		return feature{Type: prefix + "mention", DID: dids[span.Text]}, dids[span.Text] != ""
	default:
		_, mark := utf8.DecodeRuneInString(span.Text)
		tag := span.Text[mark:]
		return feature{Type: prefix + "tag", Tag: tag}, uniseg.GraphemeClusterCount(tag) <= maxTag && len(tag) <= 10*maxTag
	}
}

// abbreviate returns the text for a link. Its facet keeps the whole address.
func abbreviate(link string) string {
	_, address, _ := strings.Cut(link, "://")
	if host := strings.IndexAny(address, "/?#"); host >= 0 {
		if path := []rune(address[host:]); len(path) > longPath {
			return address[:host] + string(path[:shownPath]) + "..."
		}
	}
	return address
}

func count(text string) int {
	if length := uniseg.GraphemeClusterCount(text); length <= maxGraphemes {
		return length
	}
	return uniseg.GraphemeClusterCount(richtext.Replace(text, richtext.Link, abbreviate))
}

// read returns the record's text with abbreviated links written out, and every
// address that it points to. The record may be any program's work.
func (r record) read() (body string, links []string) {
	var text strings.Builder
	copied := 0
	for _, f := range r.Facets {
		i := slices.IndexFunc(f.Features, func(f feature) bool { return f.URI != "" })
		if i < 0 {
			continue
		}
		links = append(links, f.Features[i].URI)
		start, end := f.Index.Start, f.Index.End
		if start < copied || end < start || end > len(r.Text) {
			continue
		}
		if shown := r.Text[start:end]; strings.HasSuffix(shown, "…") || strings.HasSuffix(shown, "...") {
			text.WriteString(r.Text[copied:start] + f.Features[i].URI)
			copied = end
		}
	}
	body = text.String() + r.Text[copied:]
	if r.Embed != nil && r.Embed.External.URI != "" {
		links = append(links, r.Embed.External.URI)
	}
	links = append(links, richtext.Links(body)...)
	slices.Sort(links)
	return body, slices.Compact(links)
}
