package extract

import (
	"encoding/hex"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"github.com/org/omni-publish/pkg/internal/content/plain"
)

var unbroken = strings.NewReplacer("\n", "", "\t", "", "\r", "")

// resolve returns the address that a reference on the page leads to, or nil.
func (a *article) resolve(ref string) *url.URL {
	ref = unbroken.Replace(strings.TrimSpace(ref))
	u, err := a.base.Parse(ref)
	if err != nil { // A browser forgives a bare percent sign.
		u, _ = a.base.Parse(strings.ReplaceAll(ref, "%", "%25"))
	}
	return u
}

// fragment returns the id that n leads to, if it is a link within the page.
func (a *article) fragment(n *html.Node) (id string, ok bool) {
	href := attr(n, "href")
	if !isLink(n) || !strings.Contains(href, "#") {
		return "", false
	}
	if id, ok := strings.CutPrefix(href, "#"); ok {
		if a.ids[id] != nil {
			return id, true
		}
		return plain.UnescapeURL(id), true
	}
	u := a.resolve(href)
	if u == nil || u.Host != a.url.Host || u.RawQuery != a.url.RawQuery || pageName(u) != pageName(a.url) {
		return "", false
	}
	return u.Fragment, true
}

func pageName(u *url.URL) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(u.Path, ".html"), "/index"), "/")
}

// links makes each link absolute, or points it at a heading's id in plain Markdown.
func (a *article) links() {
	slugs, next := map[*html.Node]string{}, plain.Numbered(plain.Slug)
	for _, heading := range outermost(a.body, isHeading) {
		if text := textOf(heading); text != "" {
			slugs[heading] = next(text)
		}
	}
	for _, n := range all(a.body, isLink) {
		id, isLocal := a.fragment(n)
		heading := a.headings[id]
		switch to := a.resolve(attr(n, "href")); {
		case isLocal && (id == "" || heading != nil && (within(n, heading) || within(heading, n))):
			unwrap(n)
		case isLocal && slugs[heading] != "":
			with(n, "href", "#"+slugs[heading])
		case isLocal:
			page := *a.url
			page.Fragment, page.RawFragment = id, ""
			with(n, "href", page.String())
		case to == nil || to.Scheme == "javascript" || to.Scheme == "vbscript" || !isFile(to.String()):
			unwrap(n)
		default:
			with(n, "href", to.String())
		}
	}
}

// headingsByID returns the heading that each id names: its own, that of an anchor
// in it or just before it, or that of the section which it opens.
func headingsByID(page *html.Node) map[string]*html.Node {
	headings := map[string]*html.Node{}
	for _, heading := range outermost(page, isHeading) {
		names := append(all(heading, named), heading)
		if above := before(heading); above == nil {
			names = append(names, heading.Parent)
		} else if isElement(above) && textOf(above) == "" {
			names = append(append(names, above), all(above, named)...)
		}
		for _, n := range names {
			if id := attr(n, "id", "name"); id != "" && headings[id] == nil {
				headings[id] = heading
			}
		}
	}
	return headings
}

var isScrambled = css(`[data-cfemail], a[href*="/cdn-cgi/l/email-protection#"]`)

// revealAddresses undoes Cloudflare's scrambling of whatever looks like an e-mail
// address, which differs with each request. The first byte is the key to the rest.
func revealAddresses(page *html.Node) {
	for _, n := range all(page, isScrambled) {
		code := attr(n, "data-cfemail", "href")
		text, err := hex.DecodeString(code[strings.LastIndexByte(code, '#')+1:])
		if err != nil || len(text) == 0 {
			continue
		}
		for i := range text[1:] {
			text[i+1] ^= text[0]
		}
		if address := strings.ToValidUTF8(string(text[1:]), ""); attr(n, "data-cfemail") != "" {
			replace(n, newText(address))
		} else {
			with(n, "href", "mailto:"+address)
		}
	}
}
