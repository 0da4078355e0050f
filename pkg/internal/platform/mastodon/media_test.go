package mastodon

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
)

// cup puts a picture of about 40 kB in the client's repository.
func cup(t *testing.T, c *client) []post.Picture {
	noise := image.NewGray(image.Rect(0, 0, 200, 200))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var file bytes.Buffer
	if err := png.Encode(&file, noise); err != nil {
		t.Fatal(err)
	}
	c.Files = fstest.MapFS{"cup.png": {Data: file.Bytes()}}
	return []post.Picture{{Path: "cup.png", Alt: "A cup, “full”"}}
}

func TestPicturesFitTheInstanceAndAreAwaited(t *testing.T) {
	w := newWorld(t)
	w.Mastodon.Set(func(s *fakemastodon.Switches) { s.MaxImageBytes, s.Processing = 20_000, 5*time.Second })
	if err := w.restart(); err != nil {
		t.Fatal(err)
	}
	p := post.Post{Body: "Tea", Pictures: cup(t, w.client)}
	w.sent(p)
	w.sent(p) // An upload serves one status.
	for _, got := range w.Posts(sandbox.Mastodon) {
		if len(got.Pictures) != 1 || got.Pictures[0].Alt != p.Pictures[0].Alt || len(got.Pictures[0].Data) >= 20_000 {
			t.Errorf("the status has %d pictures, or the wrong one", len(got.Pictures))
		}
	}
	w.Mastodon.Set(func(s *fakemastodon.Switches) { s.Processing = time.Hour })
	_, _, err := w.Stage(t.Context(), p, nil)
	platformtest.WantError(t, err, platform.Down, "did not finish processing cup.png")
}

func TestAKeyIsSentAgainWithNewUploads(t *testing.T) {
	for _, keys := range []fakemastodon.KeyMode{fakemastodon.KeysHonoured, fakemastodon.KeysReplayed} {
		w := newWorld(t)
		w.Mastodon.Set(func(s *fakemastodon.Switches) { s.Keys = keys })
		p := post.Post{Body: "Tea", Pictures: cup(t, w.client)}
		h, _ := w.Prepare(t.Context(), p, "")
		for range 2 {
			if _, _, err := w.Stage(t.Context(), p, nil); err != nil {
				t.Fatal(err)
			}
			r, err := w.Publish(t.Context(), h, p)
			if posts := w.Posts(sandbox.Mastodon); err != nil || len(posts) != 1 || posts[0].ID != r.ID || len(posts[0].Pictures) != 1 {
				t.Errorf("Publish = %v, %v; the server has %d posts", r, err, len(posts))
			}
		}
		if uploads := w.Requests(sandbox.Mastodon, sandbox.Path("/media")); len(uploads) != 2 {
			t.Errorf("made %d uploads, want 2", len(uploads))
		}
	}
}

func TestPicturesThatCannotGoAreRefusedBeforeAnyUpload(t *testing.T) {
	w := newWorld(t)
	good := cup(t, w.client)
	for says, pictures := range map[string][]post.Picture{
		"cup.png has 1501 characters": {good[0], {Path: "cup.png", Alt: strings.Repeat("é", 1501)}},
		"saucer.png":                  {good[0], {Path: "saucer.png"}},
		"5 images":                    slices.Repeat(good, 5),
	} {
		_, _, err := w.Stage(t.Context(), post.Post{Body: "Tea", Pictures: pictures}, nil)
		platformtest.WantError(t, err, platform.Invalid, says)
	}
	if writes := w.Requests(sandbox.Mastodon, sandbox.Writes); len(writes) != 0 {
		t.Errorf("made %d uploads", len(writes))
	}
}

func TestAMissingScopeStopsOnlyPictures(t *testing.T) {
	w := newWorld(t)
	w.Mastodon.SetUser("", func(a *fakemastodon.Account) { a.Scopes = fakemastodon.PlainScopes })
	_, _, err := w.Stage(t.Context(), post.Post{Body: "Tea", Pictures: cup(t, w.client)}, nil)
	platformtest.WantError(t, err, platform.Invalid, "lacks the scope write:media", "THE_SECRET", "retry")
	w.sent(tea)
}

func TestErrorsOfAnUpload(t *testing.T) {
	for status, class := range map[int]platform.Class{
		200: platform.Down, 401: platform.Dead, 403: platform.Invalid, 404: platform.Invalid, 413: platform.Invalid,
		422: platform.Invalid, 429: platform.RateLimited, 500: platform.Down,
	} {
		w := newWorld(t)
		w.wire.Fault = platformtest.Answer(status, `{"error":"No"}`)
		_, _, err := w.Stage(t.Context(), post.Post{Body: "Tea", Pictures: cup(t, w.client)}, nil)
		if e := platformtest.WantError(t, err, class, "No"); e.OneJob != (class == platform.Down) {
			t.Errorf("%d gave %+v", status, e)
		}
	}
}

func TestAPostWithNoWordsIsNotThoughtAbsent(t *testing.T) {
	w := newWorld(t)
	w.sent(post.Post{Pictures: cup(t, w.client)})
	if got, err := w.find(post.Post{}); err != nil || got.Verdict == platform.Absent {
		t.Errorf("got %+v, %v", got, err)
	}
}
