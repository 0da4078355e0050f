package site_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/source/site"
)

// BenchmarkOpen reads a Hugo blog of 7 KB articles from disk, as an idle run does.
func BenchmarkOpen(b *testing.B) {
	for _, count := range []int{1000, 10000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			dir := writeBlog(b, count)
			root, err := os.OpenRoot(dir)
			if err != nil {
				b.Fatal(err)
			}
			defer root.Close()
			b.Run("DirFS", func(b *testing.B) { benchmarkOpen(b, os.DirFS(dir), count) })
			b.Run("Root", func(b *testing.B) { benchmarkOpen(b, root.FS(), count) })
		})
	}
}

func benchmarkOpen(b *testing.B, files fs.FS, count int) {
	b.ReportAllocs()
	var s *site.Site
	for b.Loop() {
		if s = open(b, files, site.Options{}); len(s.Entries) != count || s.Entries[0].URL == "" {
			b.Fatalf("found %d articles", len(s.Entries))
		}
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "MiB-kept")
	runtime.KeepAlive(s)
}

func writeBlog(b *testing.B, count int) string {
	dir := b.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, "content/posts"), 0o755); err != nil {
		b.Fatal(err)
	}
	write("hugo.toml", "baseURL = 'https://ex.dev'\n")
	body := strings.Repeat("Boil the water — then let it cool for a minute before it meets the leaves.\n\n", 90)
	for i := range count {
		write(fmt.Sprintf("content/posts/tea-%d.md", i), fmt.Sprintf("---\ntitle: \"Tea, part %d\"\ndate: 2024-03-09T08:05:00-08:00\n"+
			"description: How to brew it well.\ntags: [go, tea, water]\npublished_urls:\n  devto: https://dev.to/a/tea-%[1]d\n---\n\n%s", i, body))
	}
	return dir
}
