package site_test

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

func open(t testing.TB, files fs.FS, o site.Options) *site.Site {
	t.Helper()
	o.Platforms = all.Profiles
	s, err := site.Open(files, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func entry(t *testing.T, s *site.Site, path string) *site.Entry {
	t.Helper()
	e := s.ByPath(path)
	if e == nil {
		t.Fatalf("%s is not among the articles", path)
	}
	return e
}

// failure returns the message of e's first error, or "".
func failure(e *site.Entry) string {
	for _, p := range e.Problems {
		if p.Severity == post.Error {
			return p.Message
		}
	}
	return ""
}

const titled = "---\ntitle: Tea\ndate: 2024-03-09\n---\nBody\n"

// repository takes paths and texts in turn.
func repository(files ...string) fstest.MapFS {
	r := fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		r[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return r
}
