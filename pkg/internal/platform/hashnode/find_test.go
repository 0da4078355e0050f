package hashnode

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
)

const takenID = "aaaaaaaaaaaaaaaaaaaaaaaa"

// settled returns an attempt that began at the epoch, once it has settled.
func (w *world) settled(h platform.Handle) platform.Attempt {
	w.clock.Advance(Profile.Settle)
	return platform.Attempt{Began: epoch, Handle: h, Post: tea, Settled: true, Taken: func(id string) bool { return id == takenID }}
}

func (w *world) wantFinding(a platform.Attempt, verdict platform.Verdict) platform.Finding {
	w.t.Helper()
	f, err := w.Find(w.t.Context(), a)
	if err != nil || f.Verdict != verdict || f.Evidence == "" {
		w.t.Fatalf("Find = %+v, %v; want verdict %d", f, err, verdict)
	}
	return f
}

func TestFindWeighsEachMatch(t *testing.T) {
	const canonical = "https://blog.example.com/tea/"
	type posts = []sandbox.Post
	old := epoch.Add(-skew - time.Second)
	for _, c := range []struct {
		name  string
		posts posts // The last one is ours, if any is.
		want  platform.Verdict
	}{
		{"canonical URL", posts{{Title: "Other", URL: "other", Canonical: canonical, Published: old}}, platform.Found},
		{"slug, title and time", posts{{Title: "Tea", URL: "tea", Published: epoch.Add(-skew)}}, platform.Found},
		{"suffixed after an older namesake", posts{{Title: "Tea", URL: "tea", Published: old}, {Title: "Tea", URL: "tea", Published: epoch}}, platform.Found},
		{"too early", posts{{Title: "Tea", URL: "tea", Published: old}}, platform.Inconclusive},
		{"slug alone", posts{{Title: "Other", URL: "tea-2", Published: epoch}}, platform.Inconclusive},
		{"title alone", posts{{Title: "TEA", URL: "other", Published: epoch}}, platform.Inconclusive},
		{"another canonical URL", posts{{Title: "Tea", URL: "tea", Canonical: canonical + "2", Published: epoch}}, platform.Inconclusive},
		{"two matches", posts{{Title: "Tea", URL: "tea", Published: epoch}, {Title: "Tea", URL: "tea", Published: epoch}}, platform.Inconclusive},
		{"another job's", posts{{ID: takenID, Title: "Tea", URL: "tea", Canonical: canonical, Published: epoch}}, platform.Absent},
		{"a longer slug", posts{{Title: "Tea time", URL: "tea-time", Published: epoch}}, platform.Absent},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			var last sandbox.Post
			for _, p := range c.posts {
				p.Public = true
				last = w.Hashnode.Seed(p)
			}
			a := w.settled(w.draft(tea))
			a.Post.CanonicalURL = canonical
			if f := w.wantFinding(a, c.want); c.want == platform.Found && f.Remote != (platform.Remote{ID: last.ID, URL: last.URL}) {
				t.Errorf("found %v, want %s", f.Remote, last.URL)
			}
		})
	}
}

func TestFindWithoutAHandle(t *testing.T) {
	w := newWorld(t)
	w.Hashnode.Seed(sandbox.Post{Title: "Tea", URL: "notes"})
	if f := w.wantFinding(w.settled(nil), platform.Absent); f.Handle != nil {
		t.Errorf("got the handle %s", f.Handle)
	}
	ours, err := draftOf(w.draft(tea))
	w.must(err)
	if got, _ := draftOf(w.wantFinding(w.settled(nil), platform.Drafted).Handle); got != (draft{ID: ours.ID, Slug: "tea"}) {
		t.Errorf("got %+v, want %s with its content unknown", got, ours.ID)
	}
	w.draft(tea)
	w.wantFinding(w.settled(nil), platform.Inconclusive)
}

func TestADraftThatItsAuthorHasDealtWithIsLeftAlone(t *testing.T) {
	for name, change := range map[string]func(w *world){
		"deleted":   func(w *world) { w.Hashnode.Delete(w.only().ID) },
		"scheduled": func(w *world) { w.Hashnode.Schedule(w.only().ID, epoch.Add(time.Hour)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Hashnode.Set(func(s *fakehashnode.Switches) { s.DeletedDraftsAnswer = true })
			h := w.draft(tea)
			change(w)
			w.wantFinding(w.settled(h), platform.Inconclusive)

			_, err := w.restart()
			w.must(err)
			_, err = w.Publish(t.Context(), h, tea)
			platformtest.WantError(t, err, platform.Unknown, "no longer")
			if writes := w.Requests(sandbox.Hashnode, sandbox.Writes); len(writes) != 1 {
				t.Errorf("made %d writes, want only the draft's", len(writes))
			}
		})
	}
}

func TestAbsenceTakesTwoPassesAfterSettling(t *testing.T) {
	for settle, gap := range map[time.Duration]time.Duration{Profile.Settle: staleness, time.Second: time.Second} {
		w := newWorld(t)
		w.Settle = settle
		a := w.settled(w.draft(tea))
		began := w.clock.Now()
		a.Settled = false
		w.wantFinding(a, platform.Inconclusive)
		a.Settled = true
		w.wantFinding(a, platform.Absent)
		if waited := w.clock.Now().Sub(began); waited != gap {
			t.Errorf("waited %v, want %v", waited, gap)
		}
	}
}

func TestTheSecondPassSeesWhatTheFirstMissed(t *testing.T) {
	w := newWorld(t)
	w.Hashnode.Set(func(s *fakehashnode.Switches) { s.KeepDrafts = true })
	a := w.settled(w.draft(tea))
	_, err := w.Publish(t.Context(), a.Handle, tea)
	w.must(err)
	w.wantFinding(a, platform.Found)
}

func TestNoLookRepeatsAListingThatCouldBeCached(t *testing.T) {
	w := newWorld(t)
	a := w.settled(w.draft(tea))
	asked := map[string]bool{}
	w.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
		body := bodyOf(r)
		if asked[body] {
			t.Errorf("asked again: %s", body)
		}
		asked[body] = !a.Settled || strings.Contains(body, "posts(")
		return server.RoundTrip(r)
	}
	a.Settled = false
	w.wantFinding(a, platform.Inconclusive)
	a.Settled = true
	w.wantFinding(a, platform.Absent)
}

func TestADelistedPostIsFoundByItsSlug(t *testing.T) {
	w := newWorld(t)
	h := w.draft(tea)
	r, err := w.Publish(t.Context(), h, tea)
	w.must(err)
	delist := struct {
		ID         string `json:"id"`
		IsDelisted bool   `json:"isDelisted"`
	}{r.ID, true}
	_, err = w.write(t.Context(), operation{}, "updatePost", delist, "post { id }")
	w.must(err)
	w.wantFinding(w.settled(h), platform.Found)
}

func TestAFailureInAnyReadSpoilsTheProof(t *testing.T) {
	const reads = 6 // Two passes of list and slug, then the two lists of drafts.
	for n := 1; n <= reads; n++ {
		w := newWorld(t)
		a := w.settled(w.draft(tea))
		failing := w.wire.Requests + n
		w.wire.Fault = func(r *http.Request, server http.RoundTripper) (*http.Response, error) {
			if w.wire.Requests == failing {
				return failure(http.StatusOK, "INTERNAL_SERVER_ERROR", "Oops.")(r, server)
			}
			return server.RoundTrip(r)
		}
		_, err := w.Find(t.Context(), a)
		platformtest.WantError(t, err, platform.Down, "Oops.")
	}
}
