// Package testfiles finds the files that tests read.
package testfiles

import (
	"os"
	"path/filepath"
	"testing"
)

// top is the repository's root. A test starts in its package's folder.
var top = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Path returns the place of a file that is named from the repository's root.
func Path(name string) string { return filepath.Join(top, filepath.FromSlash(name)) }

// RealBlog returns the folder of one of the public blogs in $TEST_BLOGS. They are
// other people's, so the repository has no copy. Without the variable the test
// is skipped; with it, a blog that is missing is a failure.
func RealBlog(t testing.TB, name string) string {
	t.Helper()
	blogs := os.Getenv("TEST_BLOGS")
	if blogs == "" {
		t.Skip("TEST_BLOGS names no folder of real blogs")
	}
	dir := filepath.Join(blogs, name)
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("TEST_BLOGS lacks a blog: %v", err)
	}
	return dir
}

// RealBlogSettings returns the inputs that each of the real blogs needs, by its name.
func RealBlogSettings() map[string]map[string]string {
	return map[string]map[string]string{
		"jekyll":     {"articles": "docs/_posts/*"},
		"zola":       {"articles": "content/**/*.md"},
		"hugo":       {},
		"eleventy":   {"generator": "eleventy", "site-url": "https://www.11ty.dev"},
		"docusaurus": {"generator": "docusaurus", "site-url": "https://babeljs.io"},
		"obsidian":   {"generator": "obsidian", "site-url": "https://jzhao.xyz"},
		"next-mdx":   {"generator": "next", "site-url": "https://example.com", "permalink": "/blog/:path"},
		"astro":      {"generator": "astro", "site-url": "https://example.com", "permalink": "/posts/:slug/"},
	}
}
