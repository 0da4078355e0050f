package plan_test

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/dev/testfiles"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

// TestRealBlogsAreSeldomHeld is replay -folder with only the plan, which is far quicker.
func TestRealBlogsAreSeldomHeld(t *testing.T) {
	articles, held := 0, 0
	for name, settings := range testfiles.RealBlogSettings() {
		files, b := os.DirFS(testfiles.RealBlog(t, name)), newBlog(t, true)
		settings["since"], b.settings = "all", settings
		b.now = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)
		b.publishInTurn(files)
		for _, job := range b.state.Jobs() {
			switch why := job.Turn().Held; {
			case job.ID.Account != "journal":
			case job.Held():
				articles, held = articles+1, held+1
				t.Logf("%s: %s: %s", name, job.ID.Item, why.Detail)
			case job.Exists():
				articles++
			}
		}
	}
	if t.Logf("%d of %d articles are held", held, articles); articles == 0 || 100*held > articles {
		t.Error("the limit is 1%")
	}
}

// publishInTurn adds the articles one at a time in order of date, and records each post that is due.
func (b *blog) publishInTurn(files fs.FS) {
	b.must(fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		// One blog has its own key for the title.
		b.files[name] = &fstest.MapFile{Data: bytes.Replace(text, []byte("\nnewstitle:"), []byte("\ntitle:"), 1)}
		return err
	}))
	c, err := config.Load(config.Sources{Platforms: platforms, Given: b.settings, Files: b.files, Getenv: func(string) string { return "" }})
	b.must(err)
	s, err := site.Open(b.files, c.Site.At(b.now))
	b.must(err)
	unwritten := fstest.MapFS{}
	for _, e := range s.Entries {
		unwritten[e.Path] = b.files[e.Path]
		delete(b.files, e.Path)
	}
	for _, e := range slices.SortedStableFunc(slices.Values(s.Entries), func(a, b *site.Entry) int { return a.Date.Compare(b.Date) }) {
		b.files[e.Path] = unwritten[e.Path]
		b.plan()
		b.edit(func(tx *ledger.Tx) {
			for _, job := range b.state.Jobs() {
				if job.ID.Account == "journal" && job.State() == ledger.Pending && job.Turn().Held.Code == "" {
					tx.Publish(b.now, job.ID, job.Want().Fingerprint, ledger.Remote{ID: job.ID.Item, URL: "https://journal.example/" + job.ID.Item})
				}
			}
		})
	}
}
