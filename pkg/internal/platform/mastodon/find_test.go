package mastodon

import (
	"errors"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
)

func TestANearMatchIsDoubt(t *testing.T) {
	const found, doubt, absent = platform.Found, platform.Inconclusive, platform.Absent
	for _, c := range []struct {
		listed, tried          string
		bySource, withNoSource platform.Verdict
	}{
		{"Tea (c) -- hot :-D", "Tea (c) -- hot :-D", found, doubt},
		{":shrug:", ":shrug:", found, doubt},
		{"Our tea is now brewed", "Our tea is now brwed", doubt, doubt},
		{"Tea", "Tea is now brewed", absent, doubt},
		{"Off to lunch", "Tea is now brewed", absent, absent},
		{"New post https://a.dev/coffee", "New post https://a.dev/tea", absent, absent},
	} {
		for noSource, want := range map[bool]platform.Verdict{false: c.bySource, true: c.withNoSource} {
			w := newWorld(t)
			w.Mastodon.Set(func(s *fakemastodon.Switches) { s.Rewrites, s.NoSource = fakemastodon.RewritesAlways, noSource })
			w.Mastodon.Seed(sandbox.Post{Body: c.listed, Created: epoch})
			if got, err := w.find(post.Post{Body: c.tried}); err != nil || got.Verdict != want {
				t.Errorf("%q beside %q, no source %t: got %+v, %v", c.tried, c.listed, noSource, got, err)
			}
		}
	}
}

func TestASourceThatFailsProvesNothing(t *testing.T) {
	w := newWorld(t)
	w.Mastodon.Seed(sandbox.Post{Body: "Off to lunch", Created: epoch})
	w.Inject(sandbox.Rule{Match: sandbox.Path("/source"), Fault: sandbox.HTML(502)})
	_, err := w.find(tea)
	platformtest.WantError(t, err, platform.Down)
}

func TestAServerThatIgnoresPaging(t *testing.T) {
	for _, c := range []struct {
		recent, old int
		complete    bool
	}{{19, 0, true}, {20, 0, false}, {255, 1, true}, {256, 1, false}} {
		w := newWorld(t)
		w.Mastodon.Set(func(s *fakemastodon.Switches) { s.Software = fakemastodon.Snac })
		for range c.old {
			w.Mastodon.Seed(sandbox.Post{Body: "Old"})
		}
		for range c.recent {
			w.Mastodon.Seed(sandbox.Post{Body: "Recent", Created: epoch})
		}
		before := w.wire.Requests
		all, err := w.List(t.Context(), epoch.Add(-time.Hour))
		if cut := errors.As(err, new(platform.CutShort)); cut == c.complete || len(all) != min(c.recent+c.old, 256) || w.wire.Requests-before > 2 {
			t.Errorf("%+v: got %d posts from %d requests, %v", c, len(all), w.wire.Requests-before, err)
		}
	}
}
