package extract_test

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/extract"
)

func TestTheArticleIsTakenFromItsPage(t *testing.T) {
	got, err := extract.Article(extract.Input{Page: []byte(`<nav>Home</nav><article><p>Warm the <a href="../pot/">pot</a>.</article>`), URL: "https://ex.test/blog/tea/"})
	if want := "Warm the [pot](https://ex.test/blog/pot/).\n"; err != nil || got.Markdown != want {
		t.Errorf("got %q (%v), want %q", got.Markdown, err, want)
	}
}
