package hashnode

import (
	"path"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
)

func TestEveryFieldIsSentAndCleared(t *testing.T) {
	w := newWorld(t)
	w.account(func(a *fakehashnode.Account) { a.Series = []string{"Drinks"} })
	full, _ := w.stage(post.Post{
		Title: "On tea", Body: "Milk first.", Slug: "tea", Tags: []string{"go"}, Series: "Drinks",
		Cover: "https://blog.example.com/tea.png", CanonicalURL: "https://blog.example.com/tea/",
	})
	r := w.published(full)
	got := w.only()
	if diff := cmp.Diff(full, post.Post{
		Title: got.Title, Body: got.Body, Slug: path.Base(got.URL), Tags: got.Tags, Series: got.Series, Cover: got.Cover, CanonicalURL: got.Canonical,
	}); diff != "" {
		t.Error(diff)
	}

	after, err := w.Update(t.Context(), r, post.Post{Title: "Coffee", Body: "Bare.", Slug: "coffee"})
	if got := w.only(); err != nil || after != r || got.Series+got.Cover+got.Canonical != "" || len(got.Tags) != 0 {
		t.Errorf("Update = %v, %v; the post is %+v, and was at %v", after, err, got, r)
	}
}

func TestAnUnchangedDraftIsPublishedInOneRequest(t *testing.T) {
	w := newWorld(t)
	before := w.wire.Requests
	w.published(tea)
	if got := w.wire.Requests - before; got != 2 {
		t.Errorf("made %d requests, want 2", got)
	}
}

func TestAnEditWhoseAnswerWasLostIsNotPublishedByMistake(t *testing.T) {
	w := newWorld(t)
	h := w.draft(tea)
	w.wire.Fault = platformtest.AfterEffect(platformtest.Reset)
	_, err := w.Redraft(t.Context(), h, post.Post{Title: "Tea", Body: "Regretted."})
	w.wire.Fault = nil
	w.clock.Advance(staleness)
	_, err = w.Publish(t.Context(), platformtest.WantError(t, err, platform.Unknown).Handle, tea)
	if err != nil || w.only().Body != tea.Body {
		t.Errorf("Publish gave %v, and the post is %+v", err, w.only())
	}
}

func TestARefusedPublicationKeepsTheUpdatedHandle(t *testing.T) {
	w := newWorld(t)
	h := w.draft(tea)
	w.account(func(a *fakehashnode.Account) { a.Contributor = true })
	_, err := w.Publish(t.Context(), h, post.Post{Title: "Tea", Body: "Regretted."})
	h = platformtest.WantError(t, err, platform.Dead, "contributor").Handle
	w.account(func(a *fakehashnode.Account) { a.Contributor = false })
	if _, err = w.Publish(t.Context(), h, tea); err != nil || w.only().Body != tea.Body {
		t.Errorf("Publish gave %v, and the post is %+v", err, w.only())
	}
}

func TestWhatIsGoneIsNotRecreated(t *testing.T) {
	w := newWorld(t)
	h := w.draft(tea)
	r, err := w.Publish(t.Context(), h, tea)
	w.must(err)
	w.Hashnode.Delete(r.ID)

	_, err = w.Update(t.Context(), r, tea)
	platformtest.WantError(t, err, platform.Invalid, "removed")
	_, err = w.Publish(t.Context(), h, post.Post{Title: "Edited"})
	if e := platformtest.WantError(t, err, platform.Unknown, "may have been published"); e.Repeatable || e.Spent {
		t.Errorf("got %+v", e)
	}
	if posts := w.Posts(sandbox.Hashnode); len(posts) != 0 {
		t.Errorf("the server has %+v", posts)
	}
}
