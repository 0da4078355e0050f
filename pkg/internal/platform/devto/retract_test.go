package devto

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func TestRetractionLeavesTheArticleAsItStands(t *testing.T) {
	for name, body := range map[string]string{
		"plain":        "Milk last.\r\n\r\npublished: true",
		"front matter": "---\r\ntitle: Tea\r\npublished: true # at last\r\nseries: Drinks\r\n---\r\npublished: true",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			r := w.published(tea)
			w.DevTo.Edit(r.ID, func(p *sandbox.Post) { p.Body, p.Tags, p.Series = body, []string{"tea", "milk"}, "Drinks" })
			check := func(public bool, body string) {
				t.Helper()
				got := w.only()
				want := []any{public, body, []string{"tea", "milk"}, "Drinks", tea.CanonicalURL, r.URL}
				if diff := cmp.Diff(want, []any{got.Public, got.Body, got.Tags, got.Series, got.Canonical, got.URL}); diff != "" {
					t.Error(diff)
				}
				if w.Saved() != nil {
					t.Error("the author's edit is shown as our own write")
				}
			}
			for range 2 {
				w.must(w.Remove(t.Context(), r))
				check(false, strings.Replace(body, "true #", "false #", 1))
			}
			if all, err := w.List(t.Context(), epoch); err != nil || len(all) != 1 || all[0].Draft == nil || all[0].Post.CanonicalURL != tea.CanonicalURL {
				t.Errorf("List = %+v, %v; want a draft that matching would know", all, err)
			}
			for range 2 {
				if got, err := w.Restore(t.Context(), r); err != nil || got != r {
					t.Errorf("Restore = %v, %v; want %v", got, err, r)
				}
				check(true, body)
			}
		})
	}
}

func TestAMovedArticleIsRetractedWithItsTags(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.DevTo.Move(r.ID)
	w.must(w.Remove(t.Context(), r))
	if got := w.only(); got.Public || !cmp.Equal(got.Tags, tea.Tags) {
		t.Errorf("the article is %+v", got)
	}
}

func TestADeletedArticleIsNotRestored(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.DevTo.Delete(r.ID)
	w.must(w.Remove(t.Context(), r))
	_, err := w.Restore(t.Context(), r)
	platformtest.WantError(t, err, platform.Invalid, "deleted", "not be posted again")
}

func TestARetractionIsChecked(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.Inject(sandbox.Rule{Match: sandbox.Writes, Fault: sandbox.Reply(http.StatusOK, `{"id":`+r.ID+`,"published_timestamp":"2026-01-01T00:00:00Z"}`)})
	platformtest.WantError(t, w.Remove(t.Context(), r), platform.Invalid, "did not unpublish", "dashboard")
}

func TestRestoringOntoATakenCanonicalURL(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.must(w.Remove(t.Context(), r))
	w.DevTo.Seed(sandbox.Post{Title: "Other", Canonical: tea.CanonicalURL, Public: true})
	_, err := w.Restore(t.Context(), r)
	platformtest.WantError(t, err, platform.Invalid, canonicalTaken)
}
