package devto

import (
	"fmt"
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakedevto"
)

// seed adds n published articles, and makes the server give two to a page.
func (w *world) seed(n int) {
	w.DevTo.Set(func(s *fakedevto.Switches) { s.MaxPerPage = 2 })
	for i := range n {
		w.DevTo.Seed(sandbox.Post{Title: fmt.Sprint("Old ", i), Public: true})
	}
}

func TestExportGivesWhatTheAuthorWrote(t *testing.T) {
	w := newWorld(t)
	tomorrow := epoch.Add(24 * time.Hour)
	scheduled := w.DevTo.Seed(sandbox.Post{
		Title: "Soon", Body: "---\r\ntitle: Soon\r\n---\r\n\r\nText.", Tags: []string{"go"},
		Cover: "https://blog.example.com/a.png", Public: true, Published: tomorrow,
	})
	drafted := tea
	drafted.Description = "How to make it."
	w.draft(drafted)

	got, err := w.Export(t.Context())
	w.must(err)
	want := []platform.Existing{
		{Remote: platform.Remote{ID: "1002"}, Post: drafted, Draft: platform.Handle(`{"id":1002}`), Attempt: "a1"},
		{Remote: platform.Remote{ID: scheduled.ID, URL: scheduled.URL}, Published: tomorrow, Post: post.Post{
			Title: "Soon", Description: "Text.", Body: "Text.", Tags: []string{"go"}, Cover: scheduled.Cover, Slug: path.Base(scheduled.URL),
		}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// Seventy articles in pages of two also pass both limits on reads.
func TestListReadsOnPastShortPages(t *testing.T) {
	w := newWorld(t)
	w.seed(70)
	if all, err := w.List(t.Context(), time.Time{}); err != nil || len(all) != 70 {
		t.Errorf("List gave %d articles, %v; want 70", len(all), err)
	}
}

func TestListAsksForLessWhenAPageIsTooLarge(t *testing.T) {
	w := newWorld(t)
	w.seed(3)
	w.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if r.URL.Query().Get("per_page") == "1000" {
			return platformtest.Endless(r, server)
		}
		return server.RoundTrip(r)
	}
	if all, err := w.List(t.Context(), time.Time{}); err != nil || len(all) != 3 {
		t.Errorf("List gave %d articles, %v; want 3", len(all), err)
	}
}

func TestListEndsWhenAPageRepeats(t *testing.T) {
	w := newWorld(t)
	w.wire.Fault = platformtest.Answer(http.StatusOK, `[{"id":1}]`)
	_, err := w.List(t.Context(), time.Time{})
	platformtest.WantError(t, err, platform.Down, "repeated a page")
}
