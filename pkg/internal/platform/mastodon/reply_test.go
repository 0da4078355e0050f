package mastodon

import (
	"testing"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

func (w *world) sent(p post.Post) platform.Remote {
	w.t.Helper()
	r, err := w.send(p)
	if err != nil {
		w.t.Fatal(err)
	}
	return r
}

func answering(parent platform.Remote, p post.Post) post.Post {
	p.Reply = post.Reply{Root: parent.ID, Parent: parent.ID}
	return p
}

func TestAReplyIsKnownByItsParent(t *testing.T) {
	onEach(t, func(t *testing.T, start func(*testing.T) *world) {
		w := start(t)
		first, other := w.sent(post.Post{Body: "First"}), w.sent(post.Post{Body: "Other"})
		reply := w.sent(answering(first, tea))
		if got, err := w.find(answering(first, tea)); err != nil || got.Remote != reply {
			t.Errorf("under its parent: got %+v, %v", got, err)
		}
		for _, p := range []post.Post{tea, answering(other, tea), answering(first, post.Post{Body: "Other"})} {
			if got, err := w.find(p); err != nil || got.Verdict != platform.Absent {
				t.Errorf("%+v: got %+v, %v", p, got, err)
			}
		}
		w.Mastodon.Delete(first.ID)
		if got, err := w.find(answering(first, tea)); err != nil || got.Remote != reply {
			t.Errorf("once its parent is deleted: got %+v, %v", got, err)
		}
		_, err := w.send(answering(first, post.Post{Body: "More"}))
		platformtest.WantError(t, err, platform.Invalid, "thread cannot go on")
	})
}

func TestAParentThatGoesAtTheLastMoment(t *testing.T) {
	w := newWorld(t)
	w.Inject(sandbox.Rule{Match: sandbox.Reads, Fault: sandbox.Reply(200, `{"id":"1"}`)})
	_, err := w.send(answering(platform.Remote{ID: "1"}, tea))
	platformtest.WantError(t, err, platform.Invalid, "thread cannot go on")
}

func TestAReplyHasItsParentsVisibility(t *testing.T) {
	w := newWorld(t)
	w.visibility = "private"
	first := w.sent(post.Post{Body: "First"})
	w.visibility = ""
	if s, err := w.read(t.Context(), w.sent(answering(first, tea)).ID); err != nil || s.Visibility != "private" || s.Parent != first.ID {
		t.Errorf("the reply is %+v, %v", s, err)
	}
}
