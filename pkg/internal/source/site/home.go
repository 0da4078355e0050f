package site

import (
	"net/url"
	"strings"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
)

// Home returns the article's page on the author's own site, wherever else it first appeared, and
// the site's address as that page spells it: with or without www. Both are empty if it has none.
func (e *Entry) Home() (page, site string) {
	root, err := url.Parse(e.SiteURL)
	if err != nil || root.Host == "" {
		return "", ""
	}
	host := func(u *url.URL) string { return strings.TrimPrefix(strings.ToLower(u.Host), "www.") }
	for _, page := range []string{e.Canonical, e.URL} {
		if u, err := url.Parse(page); err == nil && host(u) == host(root) && strings.HasPrefix(u.Path+"/", root.Path+"/") {
			return page, u.Scheme + "://" + u.Host + root.EscapedPath()
		}
	}
	return "", ""
}

// SetMirror is article.SetMirror, with a new key where e's generator wants it.
func (e *Entry) SetMirror(file []byte, c *platform.Companion, addresses []string) ([]byte, error) {
	return article.SetMirror(file, c, addresses, e.Generator == generator.Zola)
}
