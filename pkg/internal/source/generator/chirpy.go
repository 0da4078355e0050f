package generator

import (
	"cmp"
	"path"
	"strings"

	"github.com/org/omni-publish/pkg/internal/source/article"
)

// mediaBase returns what the Chirpy theme puts before each of a page's images
// and videos: the site's CDN, then the page's own folder.
func (j *jekyll) mediaBase(p *Page) string {
	folder, cdn := p.text("media_subpath"), ""
	// To other themes these keys mean something else.
	if theme := j.config.Get("theme").String() + j.config.Get("remote_theme").String(); strings.Contains(theme, "chirpy") {
		folder = cmp.Or(folder, p.text("img_path"))
		cdn = cmp.Or(j.config.Get("cdn").String(), j.config.Get("img_cdn").String())
	}
	switch {
	case article.IsWebURL(folder):
		return folder
	case article.IsWebURL(cdn):
		return strings.TrimRight(cdn, "/") + path.Join("/", folder)
	case folder != "":
		return path.Join("/", folder)
	}
	return ""
}
