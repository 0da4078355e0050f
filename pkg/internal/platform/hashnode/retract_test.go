package hashnode

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func TestRetractionLeavesThePostAsItStands(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.Saved()
	w.Hashnode.Edit(r.ID, func(p *sandbox.Post) { p.Body, p.Tags = "Milk last.", []string{"milk"} })
	check := func(public bool) {
		t.Helper()
		got := w.only()
		if diff := cmp.Diff([]any{public, "Milk last.", []string{"milk"}, r.URL}, []any{got.Public, got.Body, got.Tags, got.URL}); diff != "" {
			t.Error(diff)
		}
		if w.Saved() != nil {
			t.Error("the author's edit is shown as our own write")
		}
	}
	for range 2 {
		w.must(w.Remove(t.Context(), r))
		check(false)
	}
	for range 2 {
		if got, err := w.Restore(t.Context(), r); err != nil || got != r {
			t.Errorf("Restore = %v, %v; want %v", got, err, r)
		}
		check(true)
	}
}

func TestADelistedPostIsSoughtReadAndEditedInHiding(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.must(w.Remove(t.Context(), r))
	w.clock.Advance(staleness)

	var posts []post.Post
	for i := range pageSize {
		posts = append(posts, post.Post{Title: fmt.Sprint("Other ", i)})
	}
	if found, err := w.Seek(t.Context(), append(posts, tea)); err != nil || len(found) != 1 || found[0].Remote != r || found[0].Post.Body != tea.Body {
		t.Errorf("Seek = %+v, %v", found, err)
	}
	if got, err := w.Read(t.Context(), r); err != nil || got == nil || got.Body != tea.Body {
		t.Errorf("Read = %+v, %v", got, err)
	}
	_, err := w.Update(t.Context(), r, post.Post{Title: "Tea", Body: "Edited."})
	if got := w.only(); err != nil || got.Public || got.Body != "Edited." {
		t.Errorf("Update gave %v, and the post is %+v", err, got)
	}
}

func TestADeletedPostIsNotRestored(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.Hashnode.Delete(r.ID)
	w.must(w.Remove(t.Context(), r))
	_, err := w.Restore(t.Context(), r)
	platformtest.WantError(t, err, platform.Invalid, "removed", "not be posted again")
}

func TestARetractionIsChecked(t *testing.T) {
	w := newWorld(t)
	r := w.published(tea)
	w.wire.Fault = platformtest.Answer(200, `{"data":{"updatePost":{"post":{"id":"1","preferences":{"isDelisted":false}}}}}`)
	platformtest.WantError(t, w.Remove(t.Context(), r), platform.Invalid, "did not delist")
	w.wire.Fault = platformtest.Answer(200, `{"data":{"updatePost":{"post":null}}}`)
	platformtest.WantError(t, w.Remove(t.Context(), r), platform.Unknown, "did not say")
}
