package article_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/article"
)

// BenchmarkPathological reads and writes awkward front matter at two sizes.
// Time is linear if a shape has about the same MB/s at both.
func BenchmarkPathological(b *testing.B) {
	shapes := []struct{ name, opening, piece, closing string }{
		{"keys", "---\n", "k#: true\n", "---\n"},
		{"repeated key", "---\n", "category: c#\n", "---\n"},
		{"dates", "---\n", "published: 1/2/#\n", "---\n"},
		{"tags", "---\ntags: [", "t#, ", "]\n---\n"},
		{"accounts", "---\nomni_publish:\n", "  a#: false\n", "---\n"},
		{"listed URLs", "---\npublished_urls:\n", "- https://a.example/#\n\n", "---\n"},
		{"aliases", "---\na: &a {b: c}\n", "k#: {<<: *a}\n", "---\n"},
		{"late fault", "---\n", "k#: v\n", "- a\n---\n"},
		{"nested YAML", "---\na: ", "[", "\n---\n"},
		{"nested TOML", "+++\na = ", "[", "\n+++\n"},
		{"nested JSON", `{"a": `, "[", ""},
		{"TOML tables", "+++\n", "[t#]\n", "+++\n"},
		{"JSON keys", "{", `"k#": 1,`, `"a": 1}`},
		{"markup in a title", "---\ntitle: a", " <b>*a* `b` [c](d.e)&amp;</b> <i <!--", "\n---\n"},
		{"headers", "Title: a\n", "\tb\n", "\n"},
		{"never closed", "---\n", "\n", ""},
		{"comments", "", "<!--", ""},
	}
	urls := map[string]string{"devto": "https://dev.to/a"}
	for _, shape := range shapes {
		for _, size := range []int{8_000, 80_000} {
			file := []byte(shape.opening)
			for i := 0; len(file) < size; i++ {
				file = append(file, strings.ReplaceAll(shape.piece, "#", fmt.Sprint(i))...)
			}
			file = append(file, shape.closing...)
			b.Run(fmt.Sprint(shape.name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(file)))
				for b.Loop() {
					f := article.Parse(file, article.Context{Platforms: platforms})
					f.CheckNames(all.Profiles.Names())
					_, _ = article.SetURLs(file, urls) // Some shapes are refused.
				}
			})
		}
	}
}
