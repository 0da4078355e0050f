package devto

import (
	"net/http"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func attempt(id string, h platform.Handle) platform.Attempt {
	return platform.Attempt{ID: id, Handle: h, Post: tea, Settled: true, Taken: func(string) bool { return false }}
}

func (w *world) wantFinding(a platform.Attempt, verdict platform.Verdict, evidence string) platform.Finding {
	w.t.Helper()
	f, err := w.Find(w.t.Context(), a)
	if err != nil || f.Verdict != verdict || !strings.Contains(f.Evidence, evidence) {
		w.t.Fatalf("Find = %+v, %v; want verdict %d and %q", f, err, verdict, evidence)
	}
	return f
}

func TestFindWithoutAHandleGoesByTheMarker(t *testing.T) {
	w := newWorld(t)
	w.draft(post.Post{Title: "An earlier title", Body: "Text."})
	w.wantFinding(attempt("a", nil), platform.Absent, "marker")
	early := attempt("a2", nil)
	early.Settled = false
	w.wantFinding(early, platform.Inconclusive, "may still take effect")

	h := w.wantFinding(attempt("a1", nil), platform.Drafted, "marker").Handle
	if d, err := draftOf(h); err != nil || d.Checked != "" {
		t.Errorf("the handle %s vouches for content that was never checked", h)
	}
	w.setPublished(true)
	if f := w.wantFinding(attempt("a1", nil), platform.Found, "marker"); f.Remote.URL != w.only().URL {
		t.Errorf("found %v, want %s", f.Remote, w.only().URL)
	}
}

func TestAbsenceNeedsTwoLikePasses(t *testing.T) {
	w := newWorld(t)
	w.seed(3)
	w.wantFinding(attempt("a1", nil), platform.Absent, "full list")

	second := w.wire.Requests + 2
	w.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		if w.wire.Requests == second {
			w.DevTo.Delete("1003") // On page one, so page two's article moves up unseen.
		}
		return server.RoundTrip(r)
	}
	w.wantFinding(attempt("a1", nil), platform.Inconclusive, "changed")
}

func TestAMovedArticleGoesOnWithItsHandle(t *testing.T) {
	w := newWorld(t)
	h := w.draft(tea)
	r, err := w.Publish(t.Context(), h, tea)
	w.must(err)
	w.DevTo.Move(r.ID)
	again, err := w.Publish(t.Context(), w.wantFinding(attempt("a1", h), platform.Absent, "moved").Handle, tea)
	if err != nil || again != r || !w.only().Public {
		t.Errorf("Publish = %v, %v; want %v", again, err, r)
	}
}

// clash publishes tea while owner's article has its canonical URL.
func (w *world) clash(owner string) (holder sandbox.Post, h platform.Handle) {
	holder = w.DevTo.Seed(sandbox.Post{Owner: owner, Title: "First", Canonical: tea.CanonicalURL, Public: true})
	_, err := w.Publish(w.t.Context(), w.draft(tea), tea)
	return holder, platformtest.WantError(w.t, err, platform.Unknown, canonicalTaken).Handle
}

func TestACanonicalURLTakenOnThisAccount(t *testing.T) {
	w := newWorld(t)
	holder, h := w.clash(sandbox.DefaultUser)
	a := attempt("a1", h)
	if f := w.wantFinding(a, platform.Found, "canonical"); f.Remote.ID != holder.ID {
		t.Errorf("found %v, want %s", f.Remote, holder.ID)
	}
	a.Taken = func(id string) bool { return id == holder.ID }
	w.wantFinding(a, platform.Inconclusive, "another file")
}

func TestACanonicalURLTakenBySomeoneElse(t *testing.T) {
	w := newWorld(t)
	w.DevTo.AddUser("other")
	_, h := w.clash("other")
	a := attempt("a1", h)
	w.wantFinding(a, platform.Inconclusive, "another canonical URL")

	// The refusal says nothing about another URL, or about a later try.
	a.Post.CanonicalURL += "2"
	w.wantFinding(a, platform.Absent, "still a draft")
	w.wire.Fault = platformtest.Reset
	_, err := w.Publish(t.Context(), h, tea)
	w.wire.Fault = nil
	w.wantFinding(attempt("a2", platform.AsError(err).Handle), platform.Absent, "still a draft")
}
