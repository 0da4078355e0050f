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
	// Ghost puts the site's address in the place of this word, even in code, and undoes any entity.
	Guard: strings.NewReplacer("__GHOST_URL__", "__GHOST<span></span>_URL__").Replace,
	Embed: embed,
	Gap:   "margin-top:1em",
})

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
