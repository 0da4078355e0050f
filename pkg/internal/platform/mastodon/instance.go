package mastodon

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/content/richtext"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// An instance is what a server says about itself. The zero value is a stock Mastodon.
type instance struct {
	Version       string `json:"version"`
	SourceURL     string `json:"source_url"`
	MaxTootChars  int    `json:"max_toot_chars"`
	Configuration struct {
		Statuses struct {
			MaxCharacters int `json:"max_characters"`
			PerURL        int `json:"characters_reserved_per_url"`
		} `json:"statuses"`
	} `json:"configuration"`
}

func (i instance) limit() int { return cmp.Or(i.Configuration.Statuses.MaxCharacters, i.MaxTootChars) }

// learnLimits keeps the stock limits if the server will not tell its own. A
// passing fault is an error, or a long post would be refused for no reason.
func (c *client) learnLimits(ctx context.Context) error {
	for _, path := range []string{"/api/v2/instance", "/api/v1/instance"} {
		var i instance
		_, err := c.get(ctx, path, "read", &i)
		if err == nil && i.limit() > 0 {
			c.instance = i
			return nil
		}
		if platform.Transient(err) {
			return err
		}
	}
	return nil
}

var (
	goToSocial = regexp.MustCompile(`(?i)gotosocial|^0\.`)
	pleroma    = regexp.MustCompile(`(?i)pleroma|akkoma`)

	// Mastodon discounts a link only if it knows the top-level domain.
	domainLink   = regexp.MustCompile(`(?i)^https?://[^/?#:@]+\.(\pL{2,}|xn--[\w-]+)(:\d+)?([/?#]|$)`)
	reservedLink = regexp.MustCompile(`(?i)^https?://[^/?#]+\.(test|example|invalid|localhost|local|internal|lan)([:/?#]|$)`)
)

func (i instance) measure() post.Measure {
	m := post.Measure{Limit: cmp.Or(i.limit(), 500), MaxHashtags: 4}
	perURL := cmp.Or(i.Configuration.Statuses.PerURL, 23)
	switch software := i.Version + " " + i.SourceURL; {
	case goToSocial.MatchString(software):
		m.Count = utf8.RuneCountInString
	case pleroma.MatchString(software):
		m.Count = uniseg.GraphemeClusterCount
	default:
		m.Count = func(text string) int { return count(text, perURL) }
	}
	return m
}

// count is Mastodon's own rule: graphemes, with every link the same length and
// a mention's host left out.
func count(text string, perURL int) int {
	text = richtext.Replace(richtext.WithoutHosts(text), richtext.Link, func(link string) string {
		if len(link) > perURL && (!domainLink.MatchString(link) || reservedLink.MatchString(link)) {
			return link
		}
		return strings.Repeat("x", perURL)
	})
	return uniseg.GraphemeClusterCount(text)
}
