package extract

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

var (
	// isPlayer matches what package normalize makes an embed, a video or a link of.
	isPlayer    = css(`iframe, video, audio, script[src^="https://gist.github.com/"], script[src^="https://asciinema.org/a/"]`)
	isLitePlay  = css("lite-youtube[videoid], lite-vimeo[videoid]")
	litePlayers = map[string]string{"lite-youtube": "https://www.youtube.com/embed/", "lite-vimeo": "https://player.vimeo.com/video/"}
	isSource    = tag("source")
	isNoscript  = tag("noscript")
	isPicture   = tag("picture")
	isDrawing   = tag("svg")
	isEmoji     = css("img.emoji[alt], img.twemoji[alt], img.wp-smiley[alt]")
	isScripted  = css("canvas, object, embed, .plotly-graph-div, .html-widget, .vega-embed, .bk-root, astro-island[client=only]")
)

// players gives a frame to each player that would get one from a script.
func (a *article) players() {
	for _, n := range outermost(a.body, isLitePlay) {
		replace(n, with(element("iframe"), "src", litePlayers[n.Data]+url.PathEscape(attr(n, "videoid"))))
	}
}

// lazyImages keeps one of each image that is there both for browsers with scripts
// and for those without.
func (a *article) lazyImages() {
	for _, n := range outermost(a.body, isNoscript) {
		if !has(n, isImage) && !has(n, isPlayer) {
			remove(n)
			continue
		}
		for _, twin := range []*html.Node{before(n), after(n)} {
			if twin != nil && a.shares[twin].words == 0 && has(twin, isLazy) {
				remove(twin)
				break
			}
		}
		unwrap(n)
	}
}

var (
	lazySources = []string{"data-src", "data-lazy-src", "data-original", "data-lazy"}
	lazySets    = []string{"data-srcset", "data-lazy-srcset"}
	hasLazyName = called("lazy lazyload placeholder")
)

func isLazy(n *html.Node) bool {
	return (isImage(n) || isPlayer(n)) && (attr(n, lazySources...)+attr(n, lazySets...) != "" || hasLazyName(n) || !isFile(attr(n, "src")))
}

func isFile(ref string) bool {
	return ref != "" && !strings.HasPrefix(ref, "data:") && !strings.HasPrefix(ref, "blob:") && !strings.HasPrefix(ref, "about:")
}

// media leaves each image and player with one absolute address, and warns of what has none.
func (a *article) media() {
	walk(a.body, func(n *html.Node) bool {
		switch {
		case isEmoji(n):
			replace(n, newText(attr(n, "alt")))
		case isImage(n):
			a.image(n)
		case isPlayer(n):
			a.player(n)
		case isDrawing(n):
			if !isIcon(n) {
				a.warn("a drawing is written into the page as SVG, so it is left out; have the site save it as an image file")
			}
			remove(n)
		case isScripted(n) && !has(n, isImage):
			a.warn(interactive)
			remove(n)
		default:
			return true
		}
		return false
	})
}

const interactive = "an interactive part works only on the site, so it is left out; show an image or a link beside it"

func (a *article) player(n *html.Node) {
	if src := a.file(attr(n, lazySources...), attr(n, "src"), attr(first(n, isSource), "data-src", "src")); src != "" {
		replace(n, with(with(element(n.Data), "src", src), "title", attr(n, "title", "aria-label")))
	} else {
		a.warn(interactive)
		remove(n)
	}
}

var isPlaceholder = css("[aria-hidden=true], [role=presentation], [data-placeholder-image], [width='1'][height='1']")

func (a *article) image(n *html.Node) {
	var source *html.Node
	if isPicture(n.Parent) {
		source = first(n.Parent, isSource)
	}
	src := a.file(attr(n, lazySources...), largest(attr(n, lazySets...)), largest(attr(n, "srcset")), attr(n, "src"), largest(attr(source, "data-srcset", "srcset")))
	switch {
	case isPlaceholder(n) && attr(n, "alt") == "" && (src == "" || attr(n, "role") == ""):
		remove(n)
	case src == "":
		a.warn("an image is written into the page itself, so it is left out; have the site save it as a file, or use body: source")
		remove(n)
	default:
		with(n, "src", src)
	}
}

var candidate = pattern(`([^\s,]\S*?)(?:,\s|,?$|\s+([\d.]+)[wx]\s*,?)`)

// largest returns the address of the largest image in a srcset.
func largest(set string) (ref string) {
	most := 0.0
	for _, m := range candidate().FindAllStringSubmatch(strings.TrimSpace(set), -1) {
		if size, _ := strconv.ParseFloat(cmp.Or(m[2], "1"), 64); size > most {
			ref, most = m[1], size
		}
	}
	return ref
}

var (
	resizer = pattern(`/(?:_next/image|_vercel/image|\.netlify/images)/?$`)
	// buildStamp is a query that only defeats caches.
	buildStamp = pattern(`^(?:(?:v|t|ts|ver|version|dpl|cb)=[\w.-]+|\d+)$`)
)

// file returns the first of refs that names a file, as an address that lasts from
// one build to the next.
func (a *article) file(refs ...string) string {
	for _, ref := range refs {
		u := a.resolve(ref)
		if !isFile(strings.TrimSpace(ref)) || u == nil || u.Host == "" {
			continue
		}
		if original := u.Query().Get("url"); original != "" && resizer().MatchString(u.Path) {
			u = cmp.Or(a.resolve(original), u)
		}
		if u.Host == a.url.Host && buildStamp().MatchString(u.RawQuery) {
			u.RawQuery = ""
		}
		return u.String()
	}
	return ""
}

var (
	hasIconName = called("icon octicon lucide feather fa")
	isShape     = tag("path rect circle ellipse line polyline polygon text foreignObject image")
)

// isIcon tells a mark beside some words from a picture.
func isIcon(svg *html.Node) bool {
	if hasIconName(svg) || hasIconName(svg.Parent) || closest(svg, isLink) != nil {
		return true
	}
	const largestIcon = 64
	box := strings.Fields(attr(svg, "viewBox"))
	width := attr(svg, "width")
	if size, err := strconv.ParseFloat(strings.TrimRight(width, "pxtem"), 64); err == nil {
		return size <= largestIcon
	}
	return len(all(svg, isShape)) < 4 && (len(box) != 4 || box[2] == box[3] || len(box[2]) < 3 || closest(svg, isBoxTitle) != nil)
}
