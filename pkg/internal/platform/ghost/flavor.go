package ghost

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
	"github.com/org/omni-publish/pkg/internal/content/plain"
)

// ownFlavor puts the body in HTML cards. Outside one, Ghost drops what its editor has no node for.
var ownFlavor = htmlbody.Flavor(htmlbody.Rules{
	Open:  "<!--kg-card-begin: html-->",
	Close: "<!--kg-card-end: html-->",
	// An entity would not do, since Ghost undoes those.
	Guard:        guard,
	GuardAddress: func(address string) string { return memberID.ReplaceAllStringFunc(address, respell) },
	Embed:        embed,
	Gap:          "margin-top:1em",
})

var (
	// placeholder matches what is filled in, even in code: the site's address, a signed-in reader's id, and a subscriber's details in mail.
	placeholder = regexp.MustCompile(`__GHOST_URL__|(?i:%7Buuid%7D)|%%\{|%(?:recipient\w*|\w*unsubscribe_url)[.%]`)
	memberID    = regexp.MustCompile(`(?i)%7Buuid%7D`)
)

func guard(text string) string {
	if !strings.Contains(text, "%") && !strings.Contains(text, "__") { // The regexp is slow.
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, split)
}

func split(word string) string { return word[:1] + "<span></span>" + word[1:] }

// respell escapes the first letter of a memberID, which leaves it the same address.
func respell(id string) string { return fmt.Sprintf("%s%%%X%s", id[:3], id[3], id[4:]) }

// embed makes an embed card of a video. It adds a link, since mail shows no frame.
func embed(address string) string {
	u, err := url.Parse(address)
	player := htmlbody.Player(address)
	if err != nil || player == "" {
		return ""
	}
	return fmt.Sprintf(`<figure class="kg-card kg-embed-card"><iframe src="%s" width="640" height="360" title="Video" frameborder="0" allowfullscreen></iframe>`+
		`<figcaption><a href="%s">%s</a></figcaption></figure>`, player, plain.EscapeHTML(address), strings.TrimPrefix(u.Host, "www."))
}

var embedLink = regexp.MustCompile(`(</iframe>)<figcaption><a [^<>]*>(?:<span[^<>]*>)?\w+\.(?:com|be)(?:</span>)?</a></figcaption>`)

// withoutEmbedLinks takes out what embed added, and would add again.
func withoutEmbedLinks(body string) string { return embedLink.ReplaceAllString(body, "$1") }
