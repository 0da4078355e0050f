//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const articleSize = 7000

var vocabulary = strings.Fields(`a retry is safe only when the request cannot take effect twice so we write down what
	is about to happen before it does and look for evidence afterwards while clocks drift queues fill caches expire
	servers answer late or never and the reader still expects one post — no more no less at the café`)

// An article is the same text for the same number, and like no other's.
type article struct {
	number int
	date   time.Time
}

// oldArticle was written too long ago to be announced.
func oldArticle(number int) article {
	return article{number, time.Date(2020, 1, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(number) * time.Hour)}
}

func (a article) path() string  { return fmt.Sprintf("content/posts/notes-%05d.md", a.number) }
func (a article) title() string { return fmt.Sprintf("Notes on retries, part %d", a.number) }

// text returns the file, with any further lines in its front matter.
func (a article) text(keys string) string {
	random := rand.New(rand.NewPCG(uint64(a.number), 0))
	words := func(n int) string {
		chosen := make([]string, n)
		for i := range chosen {
			chosen[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		return strings.Join(chosen, " ")
	}
	var b strings.Builder
	fmt.Fprintf(&b, "---\ntitle: %q\ndescription: On %s.\ntags: go, testing\npublished: true\ndate: %s\n%s---\n",
		a.title(), words(12), a.date.Format(time.RFC3339), keys)
	for b.Len() < articleSize-400 {
		fmt.Fprintf(&b, "\n## On %s\n\nSo %s **%s** and [%s](https://example.com/%d) %s.\n\n- %s\n- %s\n\n```go\nlog.Print(%q)\n```\n\nThen %s.\n",
			words(3), words(40), words(2), words(2), random.IntN(1000), words(20), words(6), words(6), words(4), words(30))
	}
	return b.String()
}

// write puts the article in the blog at dir, and returns its file.
func (a article) write(dir, keys string) string {
	file := filepath.Join(dir, a.path())
	check(os.WriteFile(file, []byte(a.text(keys)), 0o644))
	return file
}

// blog returns a Hugo site's files.
func blog(articles int) map[string]string {
	files := map[string]string{"hugo.toml": "baseURL = 'http://blog.test/'\n"}
	for i := range articles {
		files[oldArticle(i).path()] = oldArticle(i).text("")
	}
	return files
}

// images returns files that, like photographs, do not compress.
func images(megabytes int) map[string]string {
	files, noise, image := map[string]string{}, rand.NewChaCha8([32]byte{}), make([]byte, 1e6)
	for i := range megabytes {
		_, _ = noise.Read(image) // It never fails.
		files[fmt.Sprintf("static/images/photo-%03d.jpg", i)] = string(image)
	}
	return files
}
