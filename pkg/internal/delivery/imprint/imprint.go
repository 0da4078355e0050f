// Package imprint remembers what a post says in a few bytes a paragraph,
// which is enough to tell later whether, and where, it has been edited on the platform.
package imprint

import (
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

// An Imprint is a list of "name:hash" words, one for each part of a post that is
// known. The body's hash is those of its paragraphs, in order.
type Imprint = string

// A field is a part of a post other than its body.
type field struct {
	key, name string
	// verbatim reports that platforms keep it as it is sent.
	verbatim bool
	of       func(post.Post) string
}

var fields = []field{
	{"title", "title", true, func(p post.Post) string { return withoutSymbols(p.Title) }},
	{"subtitle", "subtitle", true, func(p post.Post) string { return p.Subtitle }},
	{"canonical", "canonical URL", true, func(p post.Post) string { return p.CanonicalURL }},
	{"description", "description", false, func(p post.Post) string { return p.Description }},
	{tagCountKey, "number of tags", true, func(p post.Post) string { return strconv.Itoa(len(p.Tags)) }},
	{"tags", "tags", false, func(p post.Post) string {
		return strings.ToLower(strings.Join(slices.Sorted(slices.Values(p.Tags)), ", "))
	}},
	{"series", "series", false, func(p post.Post) string { return p.Series }},
	{"cover", "cover", false, func(p post.Post) string { return p.Cover }},
	{"images", "images", false, images},
}

// tagCountKey is all that is known of tags without an answer, since a platform may replace one by its alias.
const tagCountKey = "count"

// The parts that are not among fields. The last two are what was sent of those that not every platform shows.
const (
	bodyKey       = "body"
	seriesKey     = "sent-series"
	disclosureKey = "sent-disclosure"
)

// Sent returns the imprint of what any platform will show of p.
func Sent(p post.Post) Imprint { return imprint(p, false) + unseen(p) }

// Shown returns the imprint of a post as a platform shows it, rewritten in its own way.
func Shown(p post.Post) Imprint { return imprint(p, true) }

// Saved returns the imprint of the post that a platform has made of the one that was sent.
func Saved(shown, sent post.Post) Imprint { return Shown(shown) + unseen(sent) }

func imprint(p post.Post, whole bool) Imprint {
	var b strings.Builder
	for _, f := range fields {
		if whole && f.key != tagCountKey || !whole && f.verbatim {
			b.WriteString(f.key + ":" + hash(f.of(p)) + " ")
		}
	}
	b.WriteString(bodyKey + ":")
	for _, paragraph := range paragraphs(text(p)) {
		b.WriteString(hash(paragraph))
	}
	return b.String()
}

// text takes a content warning for the first paragraph.
func text(p post.Post) string {
	if p.Warning == "" {
		return htmlbody.Reading(p)
	}
	return p.Warning + "\n\n" + p.Body
}

func unseen(p post.Post) string {
	return " " + seriesKey + ":" + hash(p.Series) + " " + disclosureKey + ":" + hash(p.AIDisclosure)
}

// Unchanged says which of p's fields that a platform may not show are as every
// write before had them. An update leaves those alone, whatever they now are.
func Unchanged(earlier []Imprint, p post.Post) post.Unchanged {
	same := func(key, value string) bool {
		known := false
		for _, imprint := range earlier {
			if old, ok := parse(imprint)[key]; ok && old != hash(value) {
				return false
			} else if ok {
				known = true
			}
		}
		return known || value == ""
	}
	return post.Unchanged{Series: same(seriesKey, p.Series), AIDisclosure: same(disclosureKey, p.AIDisclosure)}
}

func parse(imprint Imprint) map[string]string {
	parts := map[string]string{}
	for word := range strings.FieldsSeq(imprint) {
		key, value, _ := strings.Cut(word, ":")
		parts[key] = value
	}
	return parts
}

// hashSize leaves one edit in 16 million unseen.
const hashSize = 4

func hash(text string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(text)))
	return base64.RawURLEncoding.EncodeToString(sum[:hashSize*3/4])
}

// withoutSymbols drops what a platform may drop from a title.
func withoutSymbols(title string) string {
	return strings.Join(strings.FieldsFunc(title, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.Nd, unicode.P) }), " ")
}

// imageAddress matches as far as the end of an image's address, which an upload changes.
var imageAddress = regexp.MustCompile(`(!\[[^\]]*\]\(|<img\s[^>]*?src=")([^)"\s]*)`)

func hasImages(body string) bool {
	return strings.Contains(body, "![") || strings.Contains(body, "<img")
}

func images(p post.Post) string {
	if !hasImages(p.Body) {
		return ""
	}
	var addresses []string
	for _, m := range imageAddress.FindAllStringSubmatch(htmlbody.Reading(p), -1) {
		addresses = append(addresses, m[2])
	}
	return strings.Join(addresses, " ")
}

// paragraphs splits a body at its blank lines, whatever a browser has done to their ends.
func paragraphs(body string) (all []string) {
	if hasImages(body) {
		body = imageAddress.ReplaceAllString(body, "$1")
	}
	var lines []string
	for line := range strings.Lines(body + "\n\n") {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			lines = append(lines, line)
		} else if len(lines) > 0 {
			all, lines = append(all, strings.Join(lines, "\n")), nil
		}
	}
	return all
}
