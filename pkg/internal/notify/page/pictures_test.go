package page_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/notify/page"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
)

func TestPicturesTakeTheCardsPlace(t *testing.T) {
	files := fstest.MapFS{
		".github/omni-publish.yml": {Data: []byte("site-url: https://blog.example\n")},
		"posts/tea.md":             {Data: []byte("---\ntitle: Tea\ndate: 2026-03-02\ncanonical_url: https://blog.example/tea/\n---\nWarm the pot.\n")},
		"pot.jpg":                  {Data: platformtest.Photo(40, 30)},
	}
	p, dir := build(t, files), t.TempDir()
	for _, c := range p.Articles[0].Copies {
		for i := range c.Parts {
			c.Parts[i].Pictures = []post.Picture{{Path: "pot.jpg", URL: "https://blog.example/pot.jpg", Alt: "A <pot>"}, {Path: "pot.jpg"}}
		}
	}
	check(t, page.Write(dir, p, files))
	html := pages(t, dir)
	for _, want := range []string{`src="preview-images/`, "A &lt;pot&gt;", "no alt text", "Take care: it holds location data", "It cannot be posted: it has no public address"} {
		if !strings.Contains(html, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(html, `class="link"`) {
		t.Error("the page has a link card")
	}
}
