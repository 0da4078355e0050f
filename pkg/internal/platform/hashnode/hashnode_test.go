package hashnode

import (
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
)

var (
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	tea   = post.Post{Title: "Tea", Body: "Milk first.", Slug: "tea"}
)

func TestConformance(t *testing.T) {
	for name, switches := range map[string]func(*fakehashnode.Switches){
		"as documented": func(*fakehashnode.Switches) {},
		"at its worst": func(s *fakehashnode.Switches) {
			s.KeepDrafts, s.AlterMarkdown, s.ErrorStatuses, s.DeletedDraftsAnswer, s.MaxPage = true, true, true, true, 1
		},
	} {
		t.Run(name, func(t *testing.T) {
			platformtest.Run(t, Profile, func(t *testing.T) platformtest.Server {
				w := newWorld(t)
				w.Hashnode.Set(switches)
				return w.server
			})
		})
	}
}

// A world is the stand-in, with an identified client on a wire to it.
type world struct {
	*sandbox.World
	*client
	t      *testing.T
	clock  *clock.Virtual
	server platformtest.Server
	wire   *platformtest.Wire
	cache  platformtest.Cache
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, clock: clock.NewVirtual(epoch), cache: platformtest.Cache{}}
	w.World = sandbox.New(w.clock)
	w.server = platformtest.StandIn(w.World, w.clock, Profile)
	w.server.Settle = Profile.Settle
	w.wire = &platformtest.Wire{Next: w.server.Transport}
	_, err := w.restart()
	w.must(err)
	return w
}

func (w *world) restart() (platform.Identity, error) {
	c, err := Profile.New(w.server.Account, w.server.Env(w.wire))
	if err != nil {
		return platform.Identity{}, err
	}
	w.client = c.(*client)
	return w.Identify(w.t.Context())
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("unexpected error: %v", err)
	}
}

func (w *world) account(change func(*fakehashnode.Account)) {
	w.Hashnode.SetUser(sandbox.DefaultUser, change)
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

func (w *world) only() sandbox.Post {
	w.t.Helper()
	posts := w.Posts(sandbox.Hashnode)
	if len(posts) != 1 {
		w.t.Fatalf("the server has %d posts and drafts, want 1: %+v", len(posts), posts)
	}
	return posts[0]
}

func TestThePublicationAsPeopleNameIt(t *testing.T) {
	const id, host = fakehashnode.PublicationID, fakehashnode.PublicationHost
	for _, setting := range []string{"", id, host, strings.ToUpper(host) + "/", "https://" + host + "/a-post", "https://hashnode.com/" + id + "/dashboard"} {
		w := newWorld(t)
		w.server.Account.Fields["publication"] = setting
		if identity, err := w.restart(); err != nil || identity.ID != id || identity.Name != host {
			t.Errorf("with %q, Identify = %+v, %v", setting, identity, err)
		}
	}
}

func TestAPublicationThatCannotBeChosen(t *testing.T) {
	w := newWorld(t)
	w.account(func(a *fakehashnode.Account) { a.MorePublications = 1 })
	_, err := w.restart()
	platformtest.WantError(t, err, platform.Dead, "several", fakehashnode.PublicationHost, "writer-1.")

	w.server.Account.Fields["publication"] = "nowhere.example.com"
	_, err = w.restart()
	platformtest.WantError(t, err, platform.Dead, `no publication "nowhere.example.com"`)
}

func TestAMissingPlanIsNotABadToken(t *testing.T) {
	w := newWorld(t)
	w.account(func(a *fakehashnode.Account) { a.NoPro = true })
	_, err := w.restart()
	platformtest.WantError(t, err, platform.Dead, "Upgrade the publication", "THE_SECRET itself is fine")

	w.Hashnode.Revoke(sandbox.DefaultUser)
	_, err = w.restart()
	platformtest.WantError(t, err, platform.Dead, "Generate a token", "THE_SECRET")
}

func TestTokenAsPeoplePasteIt(t *testing.T) {
	w := newWorld(t)
	w.server.Account.Secret = "Bearer " + fakehashnode.Token + "\n"
	_, err := w.restart()
	w.must(err)

	w.server.Account.Secret = "“" + fakehashnode.Token + "”"
	_, err = w.restart()
	platformtest.WantError(t, err, platform.Dead, "THE_SECRET holds")
}
