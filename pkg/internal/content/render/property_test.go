package render_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/org/omni-publish/pkg/internal/content/post"
)

// An author writes a random article, and remembers what a reader must get.
type author struct {
	*rapid.T
	generator            string
	words, blocks, spans []string
}

var (
	codeLines = []string{
		"plain", "  indented", "", "{{ x }}", "{% if y %}", "[a](b.md)", "![a](pot.png)", "<script>x</script>", "<Tip>", "$a$ $$",
		"@sam", "# not a heading", "- not an item", "[^1]", ":::", "[[milk]]", "%% a ==b==", "`tick`", "```", "~~~", "a | b", `\`, "<!--more-->",
		"import a from 'b'", "[r]: /x",
	}
	codeSpans = []string{"a", "{{ x }}", "{% y %}", "[a](b.md)", "<T>", "$a$", "@sam", "a*b*c", "[[milk]]", "a_b_", "%%"}
	// Each has the place of one word.
	inlineForms = []string{
		"%s", "%s", "%s", "*%s*", "**%s**", "[%s](../milk/)", "[%s](../milk.md)", "[%s](gone.md)", "[%s][r]", "[%s](#nowhere)", `<a href="/about/">%s</a>`,
		"@%s", `%s \$5`, "%s $5 or $9", "%s $t_0$", "%s ![](pot.png)", "<i>%s</i>", "[%s] (aside)", "%s[^1]", "%s <!-- c -->", "%s &amp;",
		`%s \{\%%`, "%s a*b*c", "[r] (%s)", "*%s **b** c*",
	}
	wrappers = map[string][][2]string{
		"hugo":       {{"{{< notice >}}", "{{< /notice >}}"}, {"{{< quote >}}", "{{< /quote >}}"}},
		"zola":       {{"{% quote() %}", "{% end %}"}},
		"jekyll":     {{"{% if site.x %}", "{% endif %}"}, {`<div markdown="1">`, "</div>"}},
		"docusaurus": {{":::tip", ":::"}, {"<Tip>", "</Tip>"}},
		"astro":      {{"<blockquote>", "</blockquote>"}, {"<details>", "</details>"}},
		"obsidian":   {{"<div>", "</div>"}},
	}
)

func pick[T any](a *author, from ...T) T { return rapid.SampledFrom(from).Draw(a.T, "pick") }

func (a *author) upTo(n int) int { return rapid.IntRange(1, n).Draw(a.T, "count") }

func (a *author) word() string {
	a.words = append(a.words, fmt.Sprintf("w%dx", len(a.words)))
	return a.words[len(a.words)-1]
}

func (a *author) line() string {
	parts := []string{a.word()}
	for range a.upTo(3) {
		if a.upTo(4) == 4 {
			a.spans = append(a.spans, pick(a, codeSpans...))
			parts = append(parts, "`"+a.spans[len(a.spans)-1]+"`")
		} else {
			parts = append(parts, fmt.Sprintf(pick(a, inlineForms...), a.word()))
		}
	}
	return strings.Join(parts, " ")
}

func (a *author) fence() string {
	code := ""
	for range a.upTo(4) {
		code += pick(a, codeLines...) + "\n"
	}
	a.blocks = append(a.blocks, code)
	fence := pick(a, "```", "~~~", "````")
	if strings.Contains(code, fence) {
		fence += fence[:1]
	}
	return fence + pick(a, "", "go", "js {1}", "sh,linenos") + "\n" + code + fence
}

func prefixed(first, rest, text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i == 0 {
			lines[i] = first + line
		} else if lines[i] = rest + line; line == "" {
			lines[i] = strings.TrimRight(rest, " ")
		}
	}
	return strings.Join(lines, "\n")
}

func (a *author) block(depth int) string {
	switch kind := a.upTo(8); {
	case kind == 2:
		return a.line() + pick(a, "\n", "  \n", "\\\n") + a.line()
	case kind == 3:
		return a.fence()
	case kind == 4:
		return "## " + a.word()
	case kind == 5:
		return "| " + a.word() + " | " + a.word() + " |\n|---|---|\n| " + a.line() + " | " + a.word() + " |"
	case kind == 6 && depth > 0:
		return prefixed("> ", "> ", a.text(depth-1))
	case kind == 7 && depth > 0:
		marker, items := pick(a, "- ", "1. ", "*   "), []string{}
		for range a.upTo(2) {
			items = append(items, prefixed(marker, strings.Repeat(" ", len(marker)), a.line()+pick(a, "\n\n", "\n")+a.text(depth-1)))
		}
		return strings.Join(items, "\n")
	case kind == 8 && depth > 0:
		w := pick(a, wrappers[a.generator]...)
		return w[0] + "\n\n" + a.text(depth-1) + "\n\n" + w[1]
	}
	return a.line()
}

func (a *author) text(depth int) string {
	var blocks []string
	for range a.upTo(3) {
		blocks = append(blocks, a.block(depth))
	}
	text := blocks[0]
	for i, block := range blocks[1:] {
		// A heading or a fence needs no blank line, unless HTML could swallow it.
		gap := "\n\n"
		if strings.ContainsAny(block[:1], "#`~") && !strings.HasSuffix(blocks[i], ">") {
			gap = pick(a, gap, "\n")
		}
		text += gap + block
	}
	return text
}

func write(t *rapid.T) (a *author, body string) {
	a = &author{T: t}
	a.generator = pick(a, "hugo", "zola", "jekyll", "docusaurus", "astro", "obsidian")
	return a, a.text(3) + "\n\nEnd[^1].\n\n[r]: ../milk/\n\n[^1]: A note.\n"
}

func seed(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
}

var numberedWord = regexp.MustCompile(`w\d+x`)

func TestConversionKeepsCodeAndWords(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		a, body := write(t)
		for _, to := range targets {
			p, problems := newBlog(a.generator, body).post(t, to, public)
			got := read(p.Body)
			address, isRelative := got.relative()
			diff := cmp.Diff(a.blocks, got.blocks) + cmp.Diff(a.spans, got.spans) + cmp.Diff(a.words, numberedWord.FindAllString(got.prose, -1))
			if diff != "" || isRelative || strings.Contains(describe(problems), " error: ") {
				t.Fatalf("%s to %s:\n%s\nbecame\n%s\n%s%s\n%s", a.generator, to.Platform.Name, body, p.Body, diff, address, describe(problems))
			}
		}
	})
}

func TestAFileAsPeopleSaveItGivesTheSamePost(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		a, body := write(t)
		b, to := newBlog(a.generator, body), pick(a, targets...)
		want, wantProblems := b.post(t, to, public)
		saved := "\uFEFF" + strings.ReplaceAll(strings.TrimSuffix(string(b.files[b.path].Data), "\n"), "\n", "\r\n")
		got, problems := b.file(b.path, saved).post(t, to, public)
		if diff := cmp.Diff(want, got) + cmp.Diff(wantProblems, problems); diff != "" {
			t.Fatalf("%s", diff)
		}
	})
}

var generators = []string{"hugo", "zola", "jekyll", "eleventy", "docusaurus", "mdx", "obsidian", "devto", "hashnode", "plain"}

func FuzzArticle(f *testing.F) {
	for _, file := range exampleFiles {
		for _, written := range examplesIn(f, file) {
			source := exampleSource(written)
			generator, _, _ := strings.Cut(source.Name, ",")
			f.Add(uint8(max(0, slices.Index(generators, generator))), string(source.Data))
		}
	}
	f.Fuzz(func(t *testing.T, generator uint8, body string) {
		b := newBlog(generators[int(generator)%len(generators)], body)
		for _, to := range targets {
			p, problems := b.post(t, to, public)
			if strings.Contains(describe(problems), "bug in omni-publish") {
				t.Fatal(describe(problems))
			}
			if strings.ContainsAny(p.Body+p.Description+describe(problems), "\uFDD0\uFDD1\uFDD2\uFDD3\uFDD4\uFDD5") {
				t.Fatalf("a marker is left in %q, %q or %q", p.Body, p.Description, describe(problems))
			}
			if to == devTo && strings.HasPrefix(strings.TrimSpace(p.Body), "---") {
				t.Fatalf("dev.to would read %q as front matter", p.Body)
			}
			checkOffsets(t, p)
		}
	})
}

func checkOffsets(t *testing.T, p post.Post) {
	t.Helper()
	for _, image := range p.Images {
		for _, offset := range image.Offsets {
			if !strings.HasPrefix(p.Body[offset:], image.URL) {
				t.Fatalf("%s is not at %d in %q", image.URL, offset, p.Body)
			}
		}
	}
}
