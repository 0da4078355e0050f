package normalize_test

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkDocument repeats a piece of text. Time is linear where a piece has
// about the same speed at both sizes.
func BenchmarkDocument(b *testing.B) {
	for _, piece := range []struct{ name, dialect, text string }{
		{"admonitions", "mkdocs", "!!! tip\n    a\n\n"},
		{"empty-admonitions", "mkdocs", "!!! tip\n\n\n"},
		{"open-snippets", "mkdocs", "--8<-- a\n{-- {++ ++a /// b\n\n"},
		{"definitions", "hugo", "a\n: b\n\n"},
		{"prompts", "jekyll", "> a\n{: .prompt-tip }\n"},
		{"open-attributes", "jekyll", "a]{.b} {: c=\"\n\n"},
		{"chunks", "quarto", "```{r}\nopts_chunk$set(a=1)\n```\n\n"},
		{"divs", "quarto", "::: {#a}\n\n"},
		{"citations", "quarto", "[a @b ^[c @fig-d\n\n"},
		{"figures", "quarto", "![a](b){#fig-c}\n\n"},
		{"formulas", "math", "$ a \\(b \\begin{align}\n\n"},
		{"indentation", "mdx", "a\n\n     b\n\n"},
		{"tags", "hexo", "{% note a %}{% codeblock %}\n\n"},
	} {
		for _, size := range []int{64 << 10, 512 << 10} {
			b.Run(fmt.Sprintf("%s/%dKiB", piece.name, size>>10), func(b *testing.B) {
				body := strings.Repeat(piece.text, size/len(piece.text))
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					convert(piece.dialect, body)
				}
			})
		}
	}
}
