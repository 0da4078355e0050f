package mastodon

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
)

func TestAnEditKeepsThePicturesAndSetsTheWarning(t *testing.T) {
	w := newWorld(t)
	r := w.sent(post.Post{Body: "Tae", Warning: "Caffeine", Language: "de", Pictures: cup(t, w.client)})
	for _, warning := range []string{"Milk", "Milk", ""} {
		got, err := w.Update(t.Context(), r, post.Post{Body: "Tee", Warning: warning, Language: "en"})
		if p := w.Posts(sandbox.Mastodon)[0]; err != nil || got != r || p.Body != "Tee" || p.Warning != warning || len(p.Pictures) != 1 {
			t.Errorf("Update = %v, %v; the status is %+v", got, err, p)
		}
	}
	if s, err := w.read(t.Context(), r.ID); err != nil || s.Language != "de" || w.Posts(sandbox.Mastodon)[0].Edits != 2 {
		t.Errorf("the status is %+v, %v", s, err)
	}
	_, err := w.Update(t.Context(), r, post.Post{Body: strings.Repeat("a", 501)})
	platformtest.WantError(t, err, platform.Invalid, "limit of 500")
}

func TestAnEditKeepsWhatTheAuthorAdded(t *testing.T) {
	w := newWorld(t)
	r := w.sent(tea)
	closing := func(at string) {
		w.Inject(sandbox.Rule{Match: sandbox.Reads, Times: 1, Fault: sandbox.Reply(200,
			`{"id":"1","sensitive":true,"poll":{"expires_at":"`+at+`","multiple":true,"options":[{"title":"Milk"},{"title":"Lemon"}]}}`)})
	}
	closing("2026-01-01T01:00:00Z")
	_, err := w.Update(t.Context(), r, tea)
	var sent edit
	if err != nil || json.Unmarshal(w.Requests(sandbox.Mastodon, sandbox.Writes)[1].Body, &sent) != nil || !sent.Sensitive {
		t.Fatalf("sent %+v, %v", sent, err)
	}
	if diff := cmp.Diff(&pollEdit{[]string{"Milk", "Lemon"}, 3600, true, true}, sent.Poll); diff != "" {
		t.Error(diff)
	}
	closing("2025-12-01T00:00:00Z")
	_, err = w.Update(t.Context(), r, tea)
	platformtest.WantError(t, err, platform.Invalid, "poll")
}

func TestADeletedStatusIsGoneForGood(t *testing.T) {
	w := newWorld(t)
	r := w.sent(tea)
	for _, r := range []platform.Remote{r, r, {}} {
		if err := w.Remove(t.Context(), r); err != nil {
			t.Error(err)
		}
		_, err := w.Update(t.Context(), r, tea)
		platformtest.WantError(t, err, platform.Invalid, "was deleted", "not be posted again")
	}
	if posts, removals := w.Posts(sandbox.Mastodon), w.Mastodon.Removals(); len(posts) != 0 || len(removals) != 1 {
		t.Errorf("the server has %v, and removed %v", posts, removals)
	}
}

func TestAMissingRouteIsNoSuccess(t *testing.T) {
	w := newWorld(t)
	r := w.sent(tea)
	w.Mastodon.Set(func(s *fakemastodon.Switches) { s.NoEdits = true })
	_, err := w.Update(t.Context(), r, tea)
	platformtest.WantError(t, err, platform.Invalid, "cannot edit", r.URL)

	for _, c := range []struct {
		match sandbox.Matcher
		fault sandbox.Fault
		class platform.Class
		says  string
	}{
		{sandbox.Writes, sandbox.Reply(404, `{"error":"Record not found"}`), platform.Invalid, "cannot delete"},
		{sandbox.Writes, sandbox.HTML(405), platform.Invalid, r.URL},
		{sandbox.Writes, sandbox.HTML(200), platform.Unknown, "HTML"},
		{sandbox.Writes, sandbox.Reply(403, `{"error":"Not yours"}`), platform.Invalid, "Not yours"},
		{nil, sandbox.HTML(404), platform.Down, "404"},
	} {
		w := newWorld(t)
		r := w.sent(tea)
		w.Inject(sandbox.Rule{Match: c.match, Fault: c.fault})
		platformtest.WantError(t, w.Remove(t.Context(), r), c.class, c.says)
	}
}
