// Package post holds what is sent to a platform. It depends on nothing else in
// the program.
package post

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Post is an article or an announcement, fitted to one platform.
//
// In an announcement Body is the whole text, and Title, Description and Cover
// make the card for Link.
type Post struct {
	Title        string   `json:"title,omitempty"`
	Subtitle     string   `json:"subtitle,omitempty"`
	Description  string   `json:"description,omitempty"`
	Body         string   `json:"body,omitempty"`
	Slug         string   `json:"slug,omitempty"`
	Tags         []string `json:"tags,omitempty"`
	CanonicalURL string   `json:"canonical_url,omitempty"`
	Cover        string   `json:"cover,omitempty"`
	CoverAlt     string   `json:"cover_alt,omitempty"`
	Series       string   `json:"series,omitempty"`
	AIDisclosure string   `json:"ai_disclosure,omitempty"`
	Link         string   `json:"link,omitempty"`
	Language     string   `json:"language,omitempty"`
	// HTML means that Body is that, and no Markdown.
	HTML bool `json:"-"`
	// Site and Date are a record's: the site that has its page, and when that came out, if it says.
	Site string    `json:"site,omitempty"`
	Date time.Time `json:"date,omitzero"`
	// Images are the repository's files that Body and Cover show.
	Images []Image `json:"images,omitempty"`
	// Pictures are attached to an announcement, where they take the card's place.
	Pictures []Picture `json:"pictures,omitempty"`
	// Warning is an announcement's content warning.
	Warning string `json:"warning,omitempty"`
	// Reply is set for each part of a thread but the first.
	Reply Reply `json:"reply,omitzero"`
	// Uses are what else it is made from: included files, and the pages that it links to.
	Uses []string `json:"-"`
	// Hotlinks are the addresses of the images that the platform is to fetch for itself.
	Hotlinks []string `json:"-"`
	// Mail asks a platform.Mailer to mail the article as it publishes it.
	Mail bool `json:"-"`
	// Record is the address of the record that describes Link's article, for a card to refer to.
	Record string `json:"-"`
	// Unchanged is set for an update.
	Unchanged Unchanged `json:"-"`
}

// A Picture is attached to an announcement. It is a file in the repository, an address, or both.
type Picture struct {
	Path string `json:"path,omitempty"`
	// URL is empty if the file has no public address.
	URL string `json:"url,omitempty"`
	Alt string `json:"alt,omitempty"`
}

// A Reply has the ids of a thread's first post, and of the one that is answered.
type Reply struct {
	Root   string `json:"root"`
	Parent string `json:"parent"`
}

// Unchanged marks the fields that are as they were last sent. A platform that does
// not show one is not sent it again, since the author may have set it there.
type Unchanged struct{ Series, AIDisclosure bool }

// An Image is a file in the repository that a post shows.
type Image struct {
	// Path is slash-separated, from the repository's root.
	Path string `json:"path"`
	// Hash is the SHA-256 of the file, in hex.
	Hash string `json:"hash"`
	// URL is the address that the post uses for it. Unless Hosted, nothing
	// answers there, and the image has to be uploaded.
	URL    string `json:"url"`
	Hosted bool   `json:"hosted,omitempty"`
	// Offsets are the places in Body where URL begins as this image's address.
	// The same text inside code is not among them.
	Offsets []int `json:"-"`
}

// ShortHash is enough of Hash to tell one version of the file from the next.
func (i Image) ShortHash() string { return i.Hash[:min(8, len(i.Hash))] }

// Fingerprint identifies the post's content, images included. Take it before
// any upload. Empty fields do not count, so adding one changes no fingerprint.
func (p Post) Fingerprint() string {
	data, _ := json.Marshal(p) // Strings and booleans cannot fail.
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// AddImage lists an image once, with all its offsets, if it is the repository's.
func (p *Post) AddImage(image Image) {
	if i := slices.IndexFunc(p.Images, func(listed Image) bool { return listed.Path == image.Path }); i >= 0 {
		p.Images[i].Offsets = append(p.Images[i].Offsets, image.Offsets...)
	} else if image.Path != "" {
		p.Images = append(p.Images, image)
	}
}

// MoveImages returns the post with each image at the address that urls gives
// for its path. Images that urls does not name stay where they are.
func (p Post) MoveImages(urls map[string]string) Post {
	type use struct{ offset, image int }
	var uses []use
	moved := slices.Clone(p.Images)
	for i, image := range p.Images {
		for _, offset := range image.Offsets {
			uses = append(uses, use{offset, i})
		}
		moved[i].Offsets = nil
		if url, ok := urls[image.Path]; ok {
			moved[i].URL, moved[i].Hosted = url, true
			if p.Cover == image.URL {
				p.Cover = url
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return a.offset - b.offset })

	var body strings.Builder
	copied := 0
	for _, u := range uses {
		body.WriteString(p.Body[copied:u.offset])
		moved[u.image].Offsets = append(moved[u.image].Offsets, body.Len())
		body.WriteString(moved[u.image].URL)
		copied = u.offset + len(p.Images[u.image].URL)
	}
	body.WriteString(p.Body[copied:])
	p.Body, p.Images = body.String(), moved
	return p
}

// A Teaser is the material for an announcement, before it is fitted to a
// platform. The ledger keeps it while the announcement waits.
type Teaser struct {
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Link        string   `json:"link,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Language    string   `json:"language,omitempty"`
	// Cover is the card's picture: a file in the repository, an address, or both.
	CoverPath string `json:"cover_path,omitempty"`
	CoverURL  string `json:"cover_url,omitempty"`
	// Text is the author's own wording. It takes the template's place.
	Text string `json:"text,omitempty"`
	// Verbatim marks a free-standing post: Text goes out as typed or not at all.
	Verbatim bool `json:"verbatim,omitempty"`
	// Part counts from 1 in a thread, and is otherwise 0. A thread's words are never
	// cut, and a reply has the link only where Text asks for it.
	Part     int       `json:"part,omitempty"`
	Pictures []Picture `json:"pictures,omitempty"`
	Warning  string    `json:"warning,omitempty"`
	// Tag and Changes are a release's.
	Tag     string `json:"tag,omitempty"`
	Changes string `json:"changes,omitempty"`
	// Fault is a mistake in the author's options, which keeps it from being sent.
	Fault string `json:"fault,omitempty"`
}

// A Measure is a platform's way of counting an announcement's length.
type Measure struct {
	Limit int
	Count func(text string) int
	// MaxBytes is a second limit, on the UTF-8 text. Zero means none.
	MaxBytes int
	// SafeBytes is a size past which a text within Limit may yet be refused. Zero means none.
	SafeBytes int
	// MaxHashtags is how many hashtags an announcement may carry.
	MaxHashtags int
	// AnyHashtag reports that a hashtag may hold any mark that a word is spelt with.
	AnyHashtag bool
	// FirstLinkCard reports that the card is always that of the text's first link.
	FirstLinkCard bool
}

// Severity says what a Problem does to the post.
type Severity string

const (
	// Warning means that the post goes out, but not quite as written.
	Warning Severity = "warning"
	// Error means that the post does not go out.
	Error Severity = "error"
)

// A Problem is something that the author should know about an article.
type Problem struct {
	// Line counts from 1 in the author's file.
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	// Message says what is wrong and how to fix it.
	Message string `json:"message"`
	// Waits marks an Error whose cause lies outside the article, such as a
	// missing setting. The job then waits and is not rejected.
	Waits bool `json:"-"`
}

// Warningf returns a Warning that has no line yet.
func Warningf(format string, args ...any) *Problem {
	return &Problem{Severity: Warning, Message: fmt.Sprintf(format, args...)}
}

// Rejects reports an error that only a change to the article can end.
func (p Problem) Rejects() bool { return p.Severity == Error && !p.Waits }

// Error lets a Problem be returned as an error.
func (p Problem) Error() string { return p.Message }
