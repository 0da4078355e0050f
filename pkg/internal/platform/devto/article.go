package devto

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// fields is the body of a write. Null clears a field, and one that is left out stays as it is.
type fields struct {
	Title          string   `json:"title"`
	Body           string   `json:"body_markdown"`
	Description    string   `json:"description"`
	Tags           []string `json:"tags"`
	Series         **string `json:"series,omitempty"`
	Cover          *string  `json:"main_image"`
	CanonicalURL   *string  `json:"canonical_url"`
	AIDisclosure   string   `json:"ai_disclosure_level,omitempty"`
	OrganizationID int64    `json:"organization_id,omitempty"`
	// Published is left out of a PUT unless it is true, so that no write can
	// take down what the author has published by hand.
	Published *bool `json:"published,omitempty"`
}

func fieldsOf(p post.Post) fields {
	f := fields{
		Title:        p.Title,
		Body:         p.Body,
		Description:  p.Description,
		Tags:         append([]string{}, p.Tags...),
		Cover:        platform.OrNull(p.Cover),
		CanonicalURL: platform.OrNull(p.CanonicalURL),
	}
	if !p.Unchanged.Series {
		f.Series = new(platform.OrNull(p.Series))
	}
	if !p.Unchanged.AIDisclosure {
		f.AIDisclosure = p.AIDisclosure
	}
	// Forem would read an opening rule as front matter, which beats every field.
	if strings.HasPrefix(strings.TrimSpace(f.Body), "---") {
		f.Body = ruleGuard + f.Body
	}
	return f
}

const ruleGuard = "<!-- -->\n\n"

// shown is what every answer about an article has.
type shown struct {
	ID                            int64
	Title, Description, Slug, URL string
	Body                          string `json:"body_markdown"`
	CanonicalURL                  string `json:"canonical_url"`
	Cover                         string `json:"cover_image"`
}

func (a shown) post(tags []string) *post.Post {
	body := platform.WithoutMarker(strings.TrimPrefix(frontMatter.ReplaceAllString(a.Body, ""), ruleGuard))
	p := &post.Post{Title: a.Title, Description: a.Description, Body: body, Tags: tags, Cover: originalImage(a.Cover)}
	if a.CanonicalURL != a.URL { // An unset one reads back as the article's own.
		p.CanonicalURL = a.CanonicalURL
	}
	return p
}

// saved is the answer to a write, or to a read by id.
type saved struct {
	shown
	Tags         []string  `json:"tags"`
	HTML         string    `json:"body_html"`
	PublishedAt  string    `json:"published_timestamp"`
	Organization *struct{} `json:"organization"`
}

func (s saved) public() bool { return s.PublishedAt != "" }

var liquidFailure = regexp.MustCompile(`^\s*(?:<p>\s*)?(Liquid (?:syntax )?error\b[^<]*)`)

// liquidError returns the message that Forem shows in place of a body that it
// has accepted but cannot render, or "".
func (s saved) liquidError(markdown string) string {
	match := liquidFailure.FindStringSubmatch(s.HTML)
	if match == nil || liquidFailure.MatchString(markdown) {
		return ""
	}
	return strings.Join(strings.Fields(html.UnescapeString(match[1])), " ")
}

// listed is an entry in the account's own list.
type listed struct {
	shown
	Tags []string `json:"tag_list"`
	// Published is also true of a scheduled article.
	Published   bool
	PublishedAt time.Time `json:"published_at"`
}

var frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\r?\n.*?\n---[ \t]*(?:\r?\n|\z)(?:\r?\n)*`)

// attempt returns the id in a draft's marker, or "".
func (a listed) attempt() string {
	if a.Published {
		return ""
	}
	return platform.AttemptIn(a.Body)
}

func (a listed) existing() platform.Existing {
	e := platform.Existing{Post: *a.post(a.Tags), Attempt: a.attempt()}
	if a.Published {
		e.Remote, e.Post.Slug, e.Published = remote(a.ID, a.URL), a.Slug, a.PublishedAt
	} else {
		e.Remote, e.Draft = remote(a.ID, ""), draft{ID: a.ID}.handle()
	}
	return e
}

// originalImage undoes the image proxy, whose addresses end in the escaped original.
func originalImage(proxied string) string {
	original, err := url.PathUnescape(proxied[strings.LastIndex(proxied, "/")+1:])
	if err == nil && (strings.HasPrefix(original, "https://") || strings.HasPrefix(original, "http://")) {
		return original
	}
	return proxied
}

// remote withholds a draft's address, which stops working on publication.
func remote(id int64, address string) platform.Remote {
	if strings.Contains(address, "-temp-slug-") {
		address = ""
	}
	return platform.Remote{ID: strconv.FormatInt(id, 10), URL: address}
}

func idOf(r platform.Remote) (int64, error) {
	id, err := strconv.ParseInt(r.ID, 10, 64)
	if err != nil {
		return 0, platform.Errorf(platform.Invalid, "%q is not the id of a dev.to article", r.ID)
	}
	return id, nil
}

// A draft is what a handle holds.
type draft struct {
	ID int64 `json:"id"`
	// Checked is the fingerprint of the content last seen to be fit to publish.
	Checked string `json:"checked,omitempty"`
	// Refused is the canonical URL that the last try to publish found in use.
	Refused string `json:"refused,omitempty"`
}

func (d draft) handle() platform.Handle { return platform.JSON(d) }

func (c *client) DraftID(h platform.Handle) string {
	d, _ := draftOf(h) // No article has the id 0.
	return strconv.FormatInt(d.ID, 10)
}

func draftOf(h platform.Handle) (d draft, err error) {
	if json.Unmarshal(h, &d) != nil || d.ID <= 0 {
		return draft{}, platform.Errorf(platform.Invalid, "the ledger's record of the dev.to draft holds no article id")
	}
	return d, nil
}
