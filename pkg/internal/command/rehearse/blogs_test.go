package rehearse

import (
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// ourKey matches what write-back may add to YAML or to Zola's TOML.
var ourKey = regexp.MustCompile(`(?m)^(\[extra\]\r?\n)?published_urls(:\r?\n(  \w+: .*\n)+| = \{.*\}\r?\n)`)

// TestRealBlogs takes other people's blogs, which are not in the repository,
// through both article platforms.
func TestRealBlogs(t *testing.T) {
	for blog, given := range testfiles.RealBlogSettings() {
		t.Run(blog, func(t *testing.T) {
			t.Parallel()
			maps.Copy(given, map[string]string{"since": "all", "daily-limit": "0", "only": "devto,hashnode"})
			files := os.DirFS(testfiles.RealBlog(t, blog))
			c, err := config.Load(config.Sources{Platforms: all.Profiles, Given: given, Getenv: func(string) string { return "" }, Files: files})
			if err != nil {
				t.Fatal(err)
			}
			if blog == "eleventy" {
				c.Site.Sources = []site.Source{{Keys: map[string]string{"title": "newstitle"}}}
			}
			s, err := newStage(t.Context(), Rehearsal{Files: files, Config: c, Start: time.Date(2026, 12, 25, 0, 0, 0, 0, time.UTC)})
			if err != nil {
				t.Fatal(err)
			}
			s.exec((*app.App).Publish, io.Discard)
			checkJobs(t, s)
			checkFiles(t, s)
		})
	}
}

func checkJobs(t *testing.T, s *stage) {
	t.Helper()
	l, err := ledger.Open(t.Context(), s.store, s.Config.StateRef, s.clock, s.rand)
	if err != nil {
		t.Fatal(err)
	}
	published := 0
	for _, job := range l.State().Jobs() {
		switch {
		case job.State() == ledger.Published:
			published++
		case strings.Contains(job.Standing().Reason.Detail, "too long for Hashnode"): // A few are over its 100 KB.
		case job.Turn().Held.Code == ledger.Copy: // A few are last year's announcement again. Package plan tests how few.
		case job.State() != ledger.Skipped:
			t.Errorf("%s is %s: %s%s%s", job.ID, job.State(), job.Standing().Reason.Detail, job.Turn().Held.Detail, job.Turn().Blocked.Detail)
		}
	}
	if posts := len(s.world.Posts(sandbox.DevTo)) + len(s.world.Posts(sandbox.Hashnode)); published != posts || posts == 0 {
		t.Errorf("%d jobs are published, and the platforms have %d posts", published, posts)
	}
}

func checkFiles(t *testing.T, s *stage) {
	t.Helper()
	tip, _ := s.store.Read(t.Context(), branch)
	blobs, _ := s.store.Blobs(t.Context(), slices.Collect(maps.Values(tip.Files)))
	changed := 0
	for path, before := range s.original {
		after := string(blobs[tip.Files[path]])
		if after == string(before) {
			continue
		}
		changed++
		if ourKey.ReplaceAllString(after, "") != string(before) && ourKey.ReplaceAllString(after, "$1") != string(before) {
			t.Errorf("%s changed outside our key:\n%s", path, difference(string(before), after))
		}
	}
	if changed == 0 {
		t.Error("no URL was written back")
	}
}
