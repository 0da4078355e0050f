package devto

import (
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakedevto"
)

var (
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	tea   = post.Post{Title: "Tea", Body: "Milk first.", Tags: []string{"go"}, CanonicalURL: "https://blog.example.com/tea/"}
)

func TestConformance(t *testing.T) {
	platformtest.Run(t, Profile, func(t *testing.T) platformtest.Server {
		w := newWorld(t)
		w.DevTo.Set(func(s *fakedevto.Switches) { s.RequireDisclosure = true })
		return w.server
	})
}

// A world is the stand-in, with a client on a wire to it.
type world struct {
	*sandbox.World
	*client
	t      *testing.T
	clock  *clock.Virtual
	server platformtest.Server
	wire   *platformtest.Wire
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, clock: clock.NewVirtual(epoch)}
	w.World = sandbox.New(w.clock)
	w.server = platformtest.StandIn(w.World, w.clock, Profile)
	w.wire = &platformtest.Wire{Next: w.server.Transport}
	w.restart()
	return w
}

func (w *world) restart() {
	c, err := Profile.New(w.server.Account, w.server.Env(w.wire))
	w.must(err)
	w.client = c.(*client)
}

// identifyWith starts a later run with one setting changed.
func (w *world) identifyWith(field, value string) error {
	w.server.Account.Fields[field] = value
	w.clock.Advance(time.Minute)
	w.restart()
	_, err := w.Identify(w.t.Context())
	return err
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("unexpected error: %v", err)
	}
}

func (w *world) draft(p post.Post) platform.Handle {
	w.t.Helper()
	h, err := w.Prepare(w.t.Context(), p, "a1")
	w.must(err)
	return h
}

func (w *world) published(p post.Post) platform.Remote {
	w.t.Helper()
	r, err := w.Publish(w.t.Context(), w.draft(p), p)
	w.must(err)
	return r
}

// setPublished publishes or unpublishes the only article, as its author might.
func (w *world) setPublished(published bool) {
	w.t.Helper()
	l, err := w.readPages(w.t.Context(), func(listing) bool { return true })
	w.must(err)
	f := fieldsOf(post.Post{Title: l[0].Title, Body: l[0].Body})
	f.Published = &published
	_, err = w.put(w.t.Context(), l[0].ID, f)
	w.must(err)
}

func (w *world) only() sandbox.Post {
	w.t.Helper()
	posts := w.Posts(sandbox.DevTo)
	if len(posts) != 1 {
		w.t.Fatalf("the server has %d articles, want 1: %+v", len(posts), posts)
	}
	return posts[0]
}

func withBody(body string) post.Post {
	p := tea
	p.Body = body
	return p
}

func TestKeyAsPeoplePasteIt(t *testing.T) {
	w := newWorld(t)
	w.server.Account.Secret += "\r\n"
	w.must(w.identifyWith("url", w.URL(sandbox.DevTo)+"/api"))

	w.server.Account.Secret = "key with spaces"
	_, err := Profile.New(w.server.Account, w.Env)
	platformtest.WantError(t, err, platform.Dead, "THE_SECRET")
}

func TestUsersHaveTheirOwnIdentities(t *testing.T) {
	w := newWorld(t)
	first, err := w.Identify(t.Context())
	w.must(err)
	w.server.Account.Secret = w.DevTo.AddUser("other")
	w.restart()
	second, err := w.Identify(t.Context())
	if err != nil || first.ID == second.ID || second.Name != "@other" {
		t.Errorf("got %+v and %+v, %v", first, second, err)
	}
}

func (w *world) join(id int, slug string) {
	w.DevTo.SetUser(sandbox.DefaultUser, func(a *fakedevto.Account) {
		a.Organizations = append(a.Organizations, fakedevto.Organization{ID: id, Slug: slug})
	})
}

func TestOrganization(t *testing.T) {
	for _, setting := range []string{"7", "acme", "@acme", "https://devto.test/acme/"} {
		w := newWorld(t)
		w.join(7, "acme")
		w.must(w.identifyWith("organization", setting))
		if r := w.published(tea); !strings.HasPrefix(r.URL, "https://devto.test/acme/") {
			t.Errorf("with the organization %s, the article is at %s", setting, r.URL)
		}
	}
	platformtest.WantError(t, newWorld(t).identifyWith("organization", "nobody"), platform.Dead, `no organization called "nobody"`)
}

func TestAnIgnoredOrganizationKeepsTheArticleADraft(t *testing.T) {
	w := newWorld(t)
	w.must(w.identifyWith("organization", "7"))
	_, err := w.Prepare(t.Context(), tea, "a1")
	h := platformtest.WantError(t, err, platform.Dead, "ignored the organization 7", "THE_SECRET").Handle
	_, err = w.Publish(t.Context(), h, tea)
	platformtest.WantError(t, err, platform.Dead, "ignored the organization 7")
	if w.only().Public {
		t.Fatal("the article went out under the author's own name")
	}

	w.join(7, "acme")
	r, err := w.Publish(t.Context(), h, tea)
	if err != nil || !strings.Contains(r.URL, "/acme/") || !w.only().Public {
		t.Errorf("after joining, Publish = %v, %v", r, err)
	}
}
