package devto

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

var broken = withBody("See {% figure x %}.")

func TestEveryFieldIsSentAndCleared(t *testing.T) {
	w := newWorld(t)
	full := tea
	full.Series, full.Cover = "Drinks", "https://blog.example.com/tea.png"
	r := w.published(full)
	got := w.only()
	if diff := cmp.Diff(full, post.Post{Title: got.Title, Body: got.Body, Tags: got.Tags, CanonicalURL: got.Canonical, Series: got.Series, Cover: got.Cover}); diff != "" {
		t.Error(diff)
	}
	_, err := w.Update(t.Context(), r, post.Post{Title: "Tea", Body: "Bare."})
	w.must(err)
	if got := w.only(); got.Series+got.Cover+got.Canonical != "" || len(got.Tags) != 0 || !got.Public {
		t.Errorf("after the fields were removed, the article is %+v", got)
	}
}

func TestAnOpeningRuleIsNotReadAsFrontMatter(t *testing.T) {
	w := newWorld(t)
	w.draft(withBody("\n---\npublished: true\ntitle: Coffee\n---\nText."))
	if got := w.only(); got.Public || got.Title != "Tea" {
		t.Errorf("the body overruled the fields: %+v", got)
	}
}

func TestALiquidErrorNeverGoesPublic(t *testing.T) {
	w := newWorld(t)
	_, err := w.Prepare(t.Context(), broken, "a1")
	h := platformtest.WantError(t, err, platform.Invalid, "Unknown tag 'figure'").Handle
	_, err = w.Publish(t.Context(), h, broken)
	platformtest.WantError(t, err, platform.Invalid, "Unknown tag 'figure'")

	h, err = w.Redraft(t.Context(), h, tea)
	w.must(err)
	r, err := w.Publish(t.Context(), h, broken)
	h = platformtest.WantError(t, err, platform.Invalid, "Unknown tag 'figure'").Handle
	if w.only().Public || r != (platform.Remote{}) {
		t.Fatalf("the broken article is public at %v", r)
	}

	_, err = w.Publish(t.Context(), h, tea)
	w.must(err)
	if got := w.only(); !got.Public || got.Body != tea.Body {
		t.Errorf("the corrected article is %+v", got)
	}
}

func TestAnArticleAboutLiquidErrorsIsNotOne(t *testing.T) {
	w := newWorld(t)
	w.published(withBody("Liquid syntax error: that is what `{% x %}` gives."))
	if !w.only().Public {
		t.Error("the article is not public")
	}
}

func TestAnEditThatCannotRenderIsUndone(t *testing.T) {
	w := newWorld(t)
	_, err := w.Update(t.Context(), w.published(tea), broken)
	platformtest.WantError(t, err, platform.Invalid, "Unknown tag 'figure'", "earlier text was put back")
	if got := w.only(); !got.Public || got.Body != tea.Body {
		t.Errorf("the article is %+v", got)
	}
}

func TestABrokenEditThatCannotBeUndoneSaysSo(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.DevTo.Move(r.ID)
	_, err := w.Update(t.Context(), r, broken)
	platformtest.WantError(t, err, platform.Invalid, "readers see this error")
}

func TestADraftPublishedByHandStaysPublic(t *testing.T) {
	w := newWorld(t)
	h := w.draft(tea)
	w.setPublished(true)
	before := w.only()

	_, err := w.Redraft(t.Context(), h, withBody("Half a thought"))
	platformtest.WantError(t, err, platform.Invalid, "published by hand")
	r, err := w.Publish(t.Context(), h, broken)
	platformtest.WantError(t, err, platform.Invalid, "Unknown tag")
	if got := w.only(); !got.Public || got.Body != before.Body || r.URL != before.URL {
		t.Fatalf("the article is %+v, and Publish gave %v", got, r)
	}

	r, err = w.Publish(t.Context(), h, withBody("Finished."))
	if got := w.only(); err != nil || !got.Public || got.Body != "Finished." || r.URL != before.URL {
		t.Errorf("the article is %+v, and Publish gave %v, %v", got, r, err)
	}
}

func TestAnEditDoesNotRepublishWhatTheAuthorTookDown(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.setPublished(false)
	got, err := w.Update(t.Context(), r, withBody("Edited."))
	if err != nil || got != r || w.only().Public {
		t.Errorf("Update = %v, %v, and the article is %+v", got, err, w.only())
	}
}

func TestAnEditOfADraftGivesNoTemporaryURL(t *testing.T) {
	w := newWorld(t)
	seeded := w.DevTo.Seed(sandbox.Post{Title: "Tea"})
	r, err := w.Update(t.Context(), platform.Remote{ID: seeded.ID}, tea)
	if err != nil || r.URL != "" || !strings.Contains(seeded.URL, "temp-slug") {
		t.Errorf("Update = %v, %v for the draft at %s", r, err, seeded.URL)
	}
}

func TestADeletedArticleIsNotRecreated(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.DevTo.Delete(r.ID)
	_, err := w.Update(t.Context(), r, tea)
	if e := platformtest.WantError(t, err, platform.Invalid, "deleted", "not be posted again"); e.Spent || len(w.Posts(sandbox.DevTo)) != 0 {
		t.Errorf("got %+v, and the server has %v", e, w.Posts(sandbox.DevTo))
	}
}

func TestAnEditToATakenCanonicalURLIsInvalid(t *testing.T) {
	w := newWorld(t)
	w.published(tea)
	_, err := w.Update(t.Context(), w.published(post.Post{Title: "Coffee", Body: "Black."}), tea)
	platformtest.WantError(t, err, platform.Invalid, canonicalTaken)
}

func TestADamagedRecordSendsNothing(t *testing.T) {
	w := newWorld(t)
	_, err := w.Publish(t.Context(), platform.Handle(`{}`), tea)
	platformtest.WantError(t, err, platform.Invalid, "no article id")
	_, err = w.Update(t.Context(), platform.Remote{ID: "../users"}, tea)
	platformtest.WantError(t, err, platform.Invalid, "not the id")
	if w.wire.Requests != 0 {
		t.Errorf("made %d requests", w.wire.Requests)
	}
}
