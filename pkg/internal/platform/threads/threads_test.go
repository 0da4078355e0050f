package threads

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakethreads"
)

var (
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	tea   = post.Post{Body: "Tea https://a.dev/tea", Link: "https://a.dev/tea"}
)

// startingOver answers Spent as the engine does, which the suite leaves to it.
type startingOver struct{ *client }

func (c startingOver) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	remote, err := c.client.Publish(ctx, h, p)
	if err == nil || !platform.AsError(err).Spent {
		return remote, err
	}
	if h, err = c.Prepare(ctx, p, ""); err == nil {
		err = c.Ready(ctx, h)
	}
	if err != nil {
		return remote, err
	}
	return c.client.Publish(ctx, h, p)
}

func TestConformance(t *testing.T) {
	profile := *Profile
	profile.New = func(account platform.Account, env platform.Env) (platform.Client, error) {
		c, err := Profile.New(account, env)
		if err != nil {
			return nil, err
		}
		return startingOver{c.(*client)}, nil
	}
	for name, change := range map[string]func(*fakethreads.Switches){
		"posts a container twice": func(s *fakethreads.Switches) { s.Republish = fakethreads.RepublishDuplicates },
		"is slow": func(s *fakethreads.Switches) {
			s.Processing, s.StatusLag, s.ListingLag = 20*time.Second, 5*time.Minute, 10*time.Minute
			s.Republish, s.MaxPage = fakethreads.RepublishSameID, 1
		},
	} {
		t.Run(name, func(t *testing.T) {
			platformtest.Run(t, &profile, func(t *testing.T) platformtest.Server {
				w := newWorld(t)
				w.Threads.Set(change)
				return w.server
			})
		})
	}
}

// A world is the stand-in and a client.
type world struct {
	*sandbox.World
	*client
	t         *testing.T
	clock     *clock.Virtual
	server    platformtest.Server
	concealed []string
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, clock: clock.NewVirtual(epoch)}
	w.World = sandbox.New(w.clock)
	w.server = platformtest.StandIn(w.World, w.clock, Profile)
	env := w.server.Env(w.server.Transport)
	env.Conceal = func(secret string) { w.concealed = append(w.concealed, secret) }
	c, err := Profile.New(w.server.Account, env)
	w.must(err)
	w.client = c.(*client)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("unexpected error: %v", err)
	}
}

func refuse(status, code, subcode int) sandbox.Fault {
	return sandbox.Reply(status, fmt.Sprintf(`{"error":{"message":"Because","type":"OAuthException","code":%d,"error_subcode":%d}}`, code, subcode))
}

func TestTokenShape(t *testing.T) {
	for token, want := range map[string]string{
		"TH|123|abc": "an app token", "1234567890": "a number", strings.Repeat("0a", 16): "app secret", "Bearer THAA": "spaces", `{"access_token":"x"}`: "quotes",
	} {
		_, err := Profile.New(platform.Account{SecretName: "TEAM_TOKEN", Secret: token}, platform.Env{})
		if e := platformtest.WantError(t, err, platform.Dead, want, "TEAM_TOKEN"); strings.Contains(e.Message, token) {
			t.Errorf("%q quotes the token", e.Message)
		}
	}
	if _, err := Profile.New(platform.Account{Secret: "any-opaque_Token1\n"}, platform.Env{}); err != nil {
		t.Error(err)
	}
}

func TestUserID(t *testing.T) {
	w := newWorld(t)
	me, err := w.Identify(t.Context())
	w.must(err)
	w.userID = "42"
	_, err = w.Identify(t.Context())
	platformtest.WantError(t, err, platform.Dead, "is 42", me.ID)

	for _, answer := range []sandbox.Fault{refuse(400, 100, 33), sandbox.Reply(200, `{"data":[{"id":"1"},{"id":"2"}]}`)} {
		w.Heal()
		w.Inject(sandbox.Rule{Match: sandbox.Path("/me"), Fault: answer})
		w.userID = ""
		_, err = w.Identify(t.Context())
		platformtest.WantError(t, err, platform.Dead, "threads-user-id")
		w.userID = me.ID
		if got, err := w.Identify(t.Context()); err != nil || got.ID != me.ID {
			t.Errorf("got %+v, %v", got, err)
		}
		w.ready(tea)
	}

	w.Heal()
	w.Inject(sandbox.Rule{Fault: sandbox.Reply(200, "{}")})
	_, err = w.Identify(t.Context())
	platformtest.WantError(t, err, platform.Down)
}

func TestRenew(t *testing.T) {
	w := newWorld(t)
	w.clock.Advance(Profile.RefreshEvery)
	saved, err := w.Renew(t.Context())
	w.must(err)
	if !saved.Expires.Equal(w.clock.Now().Add(Profile.TokenLife)) || !slices.Contains(w.concealed, string(saved.Secret)) {
		t.Errorf("the new token expires at %v, or is not concealed", saved.Expires)
	}
	_, err = w.Renew(t.Context())
	if e := platformtest.WantError(t, err, platform.Down, "not refreshed"); e.Repeatable {
		t.Error("a token that is too young would be tried again")
	}

	w.clock.Advance(Profile.TokenLife - time.Hour)
	w.Secret = w.server.Account.Secret
	w.must(w.Resume(saved))
	_, err = w.Identify(t.Context())
	w.must(err)

	w.clock.Advance(2 * time.Hour)
	_, err = w.Renew(t.Context())
	platformtest.WantError(t, err, platform.Dead, "THE_SECRET")
}

func TestCount(t *testing.T) {
	for text, want := range map[string]int{"é字…": 3, "😀": 4, "❤️": 6, "👨‍👩‍👧": 18, "1️⃣": 7, "https://a.dev": 13} {
		if got := count(text); got != want {
			t.Errorf("count(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestServerTakesWhatWasCutToFit(t *testing.T) {
	w := newWorld(t)
	for _, word := range []string{"a", "字", "❤️", "👨‍👩‍👧‍👦", "1️⃣"} {
		p, err := compose.Post(post.Teaser{Title: strings.Repeat(word, 600), Link: tea.Link}, "", Profile.Announcements.Measure)
		w.must(err)
		w.ready(p)
	}
}

func TestAccountSwitches(t *testing.T) {
	for says, account := range map[string]fakethreads.Account{
		"permission": {ReadOnly: true}, "restricted": {Restricted: true}, "threads-user-id": {NoMe: true},
	} {
		w := newWorld(t)
		w.Threads.SetUser(sandbox.DefaultUser, func(a *fakethreads.Account) { *a = account })
		_, err := w.Identify(t.Context())
		if err == nil {
			_, err = w.Prepare(t.Context(), tea, "")
		}
		platformtest.WantError(t, err, platform.Dead, says)
	}
}

func TestArticleIsTheLinkPreviewed(t *testing.T) {
	for body, want := range map[string]string{tea.Body: "", "https://b.dev " + tea.Body: tea.Link} {
		w := newWorld(t)
		w.ready(post.Post{Body: body, Link: tea.Link})
		if form, _ := url.ParseQuery(string(w.Requests(sandbox.Threads, nil)[0].Body)); form.Get("link_attachment") != want {
			t.Errorf("sent %v", form)
		}
	}
}

func TestListPages(t *testing.T) {
	w := newWorld(t)
	for i := range 250 {
		w.Platform(sandbox.Threads).Seed(sandbox.Post{Body: fmt.Sprint(i), Public: true})
	}
	if all, err := w.List(t.Context(), time.Time{}); err != nil || len(all) != 250 || all[0].Published.IsZero() {
		t.Errorf("got %d posts, %v", len(all), err)
	}
	w.Inject(sandbox.Rule{Match: sandbox.Op("GET /v1.0/*/threads"), Fault: sandbox.Reply(200, `{"data":[{"id":"2","media_type":"REPOST_FACADE"},{"id":"1","link_attachment_url":"https://a.dev"}]}`)})
	if all, err := w.List(t.Context(), epoch); err != nil || len(all) != 1 || !slices.Equal(all[0].Links, []string{"https://a.dev"}) {
		t.Errorf("got %+v, %v", all, err)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		class      platform.Class
		repeatable bool
		says       string
		faults     []sandbox.Fault
	}{
		{platform.RateLimited, false, "pause", []sandbox.Fault{refuse(400, 4, 0), refuse(400, 17, 0), refuse(400, 32, 0), refuse(403, 341, 0), refuse(500, 613, 0), sandbox.HTML(429)}},
		{platform.Dead, false, "refused the token: Because", []sandbox.Fault{refuse(400, 190, 463), refuse(500, 102, 0)}},
		{platform.Dead, false, "permission", []sandbox.Fault{refuse(500, 10, 0), refuse(403, 200, 0), refuse(403, 299, 0)}},
		{platform.Dead, false, "restricted", []sandbox.Fault{refuse(400, 368, 0), refuse(400, 4, 2207051), refuse(400, 1, 4279013)}},
		{platform.Invalid, false, "Because (code 100)", []sandbox.Fault{refuse(400, 100, 0), refuse(500, 100, 0)}},
		{platform.Invalid, false, "five links", []sandbox.Fault{sandbox.Reply(500, `{"error":{"code":1,"message":"THREADS_API__LINK_LIMIT_EXCEEDED"}}`)}},
		{platform.Down, true, "", []sandbox.Fault{refuse(400, 1, 0), refuse(400, 2, 0), sandbox.HTML(502), sandbox.Hang(), sandbox.Reply(200, "{}")}},
		{platform.Down, false, "an HTML page", []sandbox.Fault{sandbox.HTML(403)}},
	} {
		for _, fault := range c.faults {
			w := newWorld(t)
			w.Inject(sandbox.Rule{Fault: fault})
			_, err := w.Prepare(t.Context(), tea, "")
			if e := platformtest.WantError(t, err, c.class, c.says); e.Repeatable != c.repeatable {
				t.Errorf("got %+v", e)
			}
		}
	}
}
