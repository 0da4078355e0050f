package wordpress

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/htmlbody"
	"github.com/org/omni-publish/pkg/internal/content/plain"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const cellStyle = "border:1px solid #8886;padding:.4em .6em"

// ownFlavor puts the body in HTML blocks, outside which a newline becomes a break.
// A block theme styles only its own blocks, so ours bring what keeps them legible.
var ownFlavor = htmlbody.Flavor(htmlbody.Rules{
	Open:       "<!-- wp:html -->",
	Close:      "<!-- /wp:html -->",
	Guard:      guard,
	Embed:      embed,
	NoControls: true,
	Styles: map[string]string{
		"img": "max-width:100%;height:auto", "video": "max-width:100%", "pre": "overflow:auto;padding:1em;background-color:#8882",
		"table": "width:100%;border-collapse:collapse", "th": cellStyle, "td": cellStyle,
		"blockquote": "border-left:3px solid #8886;padding-left:1em",
	},
})

// provider matches the addresses that WordPress embeds without asking the page how.
var provider = regexp.MustCompile(`^https://(?:www\.|open\.)?(?:youtube\.com|youtu\.be|vimeo\.com|twitter\.com|spotify\.com|speakerdeck\.com|slideshare\.net)/`)

// embed adds a link, since an embed that fails leaves only its address, as text.
func embed(address string) string {
	u, err := url.Parse(address)
	if err != nil || !provider.MatchString(address) {
		return ""
	}
	settings := strings.ReplaceAll(string(platform.JSON(struct {
		URL string `json:"url"`
	}{address})), "--", `\u002d\u002d`)
	return fmt.Sprintf("<!-- wp:embed %s -->\n<figure class=\"wp-block-embed\"><div class=\"wp-block-embed__wrapper\">\n%s\n</div>"+
		"<figcaption class=\"wp-element-caption\"><a href=\"%[2]s\">%s</a></figcaption></figure>\n<!-- /wp:embed -->",
		settings, plain.EscapeHTML(address), strings.TrimPrefix(u.Host, "www."))
}

var (
	embedBlock = regexp.MustCompile(`<div class="wp-block-embed__wrapper">\s*(https?://[^\s<>"]+)\s*</div>(?:<figcaption[^<>]*><a [^<>]*>[\w.]+</a></figcaption>)?`)
	caption    = regexp.MustCompile(`(?s)\[caption\b[^\]]*\]\s*((?:<a [^>]*>)?<img [^>]*>(?:</a>)?)(.*?)\[/caption\]`)
	// ownMarkup matches a shortcode that could hardly be prose, a break, and a block that is filled in for each reader.
	ownMarkup = regexp.MustCompile(`\[(?:[\w-]+ [^\[\]<>=]*=[^\[\]<>]*|/[\w-]+|gallery|playlist|[a-z]+[_-][a-z_-]+)\]|<!--(?:more|nextpage)-->|<!-- wp:[^<>]*/-->`)
	// lineEnd matches the newlines of a text, or else markup in which they are no breaks.
	lineEnd = regexp.MustCompile(`(?is)<pre\b.*?</pre>|\s*</?(?:blockquote|div|h\d|[ou]l|li|p|t(?:able|body|head|[rdh]))\b[^>]*>\s*|<br\b[^>]*>\s*|<[a-z/!][^>]*>|\s*\n\s*`)
)

// shown adds to a stored body what WordPress adds for a reader: players, captions and,
// to a post from the classic editor, its paragraphs.
func shown(body string) string {
	body = embedBlock.ReplaceAllStringFunc(body, func(block string) string {
		address := embedBlock.FindStringSubmatch(block)[1]
		if player := htmlbody.Player(html.UnescapeString(address)); player != "" {
			return `<iframe src="` + player + `"></iframe>`
		}
		return `<p><a href="` + address + `">` + address + "</a></p>"
	})
	if !strings.Contains(body, "<!-- wp:") {
		body = lineEnd.ReplaceAllStringFunc(body, func(found string) string {
			if strings.Contains(found, "<") {
				return found
			}
			return strings.Repeat("<br>", min(strings.Count(found, "\n"), 2))
		})
	}
	return caption.ReplaceAllString(body, "<figure>$1<figcaption>$2</figcaption></figure>")
}
