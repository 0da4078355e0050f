package mastodon

import (
	"fmt"
	"net/http"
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
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
)

var (
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	tea   = post.Post{Body: "Tea https://a.dev/tea?x=1&y=2", Link: "https://a.dev/tea?x=1&y=2"}
)

var servers = map[string]fakemastodon.Switches{
	"Mastodon":               {},
	"Mastodon 4.5":           {Keys: fakemastodon.KeysRacy},
	"Mastodon 4.6":           {Keys: fakemastodon.KeysBroken},
	"GoToSocial":             {Software: fakemastodon.GoToSocial, Keys: fakemastodon.KeysIgnored, ShortPages: 1},
	"snac":                   {Software: fakemastodon.Snac},
	"a server that rewrites": {Keys: fakemastodon.KeysIgnored, Rewrites: fakemastodon.RewritesAlways, NoSource: true},
	"Pleroma":                {Software: fakemastodon.Pleroma, Keys: fakemastodon.KeysReplayed},
}

// onEach runs a test for each kind of server. start gives a fresh one.
func onEach(t *testing.T, test func(t *testing.T, start func(*testing.T) *world)) {
	for name, switches := range servers {
		t.Run(name, func(t *testing.T) {
			test(t, func(t *testing.T) *world {
				w := newWorld(t)
				w.Mastodon.Set(func(s *fakemastodon.Switches) { *s = switches })
				if err := w.restart(); err != nil {
					t.Fatal(err)
				}
				return w
			})
		})
	}
}

func TestConformance(t *testing.T) {
	onEach(t, func(t *testing.T, start func(*testing.T) *world) {
		platformtest.Run(t, Profile, func(t *testing.T) platformtest.Server {
			w := start(t)
			w.server.CannotRemove = w.Mastodon.Switches.Software == fakemastodon.Snac
			return w.server
		})
	})
}

func TestServerTakesWhatWasCutToFit(t *testing.T) {
	onEach(t, func(t *testing.T, start func(*testing.T) *world) {
		w := start(t)
		for _, word := range []string{"a", "e\u0301", "👨‍👩‍👧‍👦", "@ann@b.social ", "https://b.dev "} {
			p, err := compose.Post(post.Teaser{Title: strings.Repeat(word, w.Measure().Limit/w.Measure().Count(word)+30), Link: tea.Link}, "", w.Measure())
			if err == nil {
				_, err = w.send(p)
			}
			if err != nil {
				t.Errorf("%q: %v", word, err)
			}
		}
		_, err := w.send(post.Post{Body: strings.Repeat("a", w.Measure().Limit+1)})
		platformtest.WantError(t, err, platform.Invalid)
	})
}

// A world is the stand-in, with an identified client.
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
	if err := w.restart(); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *world) restart() error {
	c, err := Profile.New(w.server.Account, w.server.Env(w.wire))
	if err != nil {
		return err
	}
	w.client = c.(*client)
	_, err = w.Identify(w.t.Context())
	return err
}

func (w *world) send(p post.Post) (platform.Remote, error) {
	h, err := w.Prepare(w.t.Context(), p, "")
	if err != nil {
		return platform.Remote{}, err
	}
	return w.Publish(w.t.Context(), h, p)
}

func (w *world) find(p post.Post, taken ...string) (platform.Finding, error) {
	return w.Find(w.t.Context(), platform.Attempt{Began: epoch, Post: p, Settled: true, Taken: func(id string) bool { return slices.Contains(taken, id) }})
}

func TestSettingsAreChecked(t *testing.T) {
	for want, change := range map[string]func(*platform.Account){
		"without your profile": func(a *platform.Account) { a.Fields["url"] += "/@me" },
		"public, unlisted":     func(a *platform.Account) { a.Fields["visibility"] = "followers" },
		"holds a space":        func(a *platform.Account) { a.Secret = "Bearer " + a.Secret },
	} {
		w := newWorld(t)
		change(&w.server.Account)
		platformtest.WantError(t, w.restart(), platform.Dead, want)
	}
}

func TestVisibilityAndLanguage(t *testing.T) {
	for language, want := range map[string]string{"pt_BR": `,"language":"pt"`, "zh-TW": `,"language":"zh-TW"`, "English": "", "": ""} {
		w := newWorld(t)
		w.server.Account.Secret += "\n"
		w.server.Account.Fields["visibility"] = "Unlisted"
		if err := w.restart(); err != nil {
			t.Fatal(err)
		}
		_, err := w.send(post.Post{Body: "Chá", Language: language})
		if got := string(w.Requests(sandbox.Mastodon, sandbox.Publishes)[0].Body); err != nil || got != `{"status":"Chá","visibility":"unlisted"`+want+`,"content_type":"text/plain"}` {
			t.Errorf("%q: sent %s, %v", language, got, err)
		}
	}
}

func TestOnlyRegionsThatTheServerKnowsAreKept(t *testing.T) {
	for name, want := range map[string]string{
		"zh_tw": "zh-TW", "zh-cn": "zh-CN", "zh-Hant": "zh-TW", "zh-Hans": "zh-CN", "zh-Hant-HK": "zh-HK", "zh-yue": "zh-YUE", "yue": "zh-YUE",
		"zh": "zh", "zh-US": "zh", "en-HK": "en", "sr-Latn": "sr", "ckb": "ckb",
	} {
		if got := new(client).language(name); got != want {
			t.Errorf("%s became %q, want %q", name, got, want)
		}
	}
	if got := (&client{instance: instance{Version: "2.7.2 (compatible; Akkoma 3.13.2)"}}).language("zh-TW"); got != "zh" {
		t.Errorf("Akkoma gets %q", got)
	}
}

func TestIdentifyTriesTheListing(t *testing.T) {
	w := newWorld(t)
	w.Inject(sandbox.Rule{Match: sandbox.Path("/statuses"), Times: 1, Fault: sandbox.Reply(403, `{"error":"This action is outside the authorized scopes"}`)})
	platformtest.WantError(t, w.restart(), platform.Dead, "lacks the scope read:statuses")
	w.Inject(sandbox.Rule{Match: sandbox.Path("/statuses"), Fault: sandbox.HTML(502)})
	if err := w.restart(); err != nil {
		t.Errorf("a listing that is down stopped Identify: %v", err)
	}
}

func TestServersCountDifferently(t *testing.T) {
	text := "e\u0301 @a@b.social https://a.dev/" + strings.Repeat("x", 26) + " http://a.b/"
	for _, c := range []struct {
		v2, v1       string
		limit, count int
	}{
		{v2: `{"version":"4.5.0","configuration":{"statuses":{"max_characters":1000,"characters_reserved_per_url":30}}}`, limit: 1000, count: 66},
		{v2: `{"version":"0.20.0+git","configuration":{"statuses":{"max_characters":5000,"characters_reserved_per_url":25}}}`, limit: 5000, count: 67},
		{v1: `{"version":"2.7.2 (compatible; Akkoma 3.15)","max_toot_chars":4000}`, limit: 4000, count: 66},
		{limit: 500, count: 52},
	} {
		w := newWorld(t)
		for path, body := range map[string]string{"v2/instance": c.v2, "v1/instance": c.v1} {
			fault := sandbox.Reply(200, body)
			if body == "" {
				fault = sandbox.HTML(404)
			}
			w.Inject(sandbox.Rule{Match: sandbox.Path(path), Fault: fault})
		}
		if err := w.restart(); err != nil || w.Measure().Limit != c.limit || w.Measure().Count(text) != c.count {
			t.Errorf("%s%s: counts %d of %d, %v", c.v2, c.v1, w.Measure().Count(text), w.Measure().Limit, err)
		}
	}
	for _, link := range []string{"http://127.0.0.1:4000/a-long-address", "https://blog.test/a-long-address"} {
		if got := Profile.Announcements.Measure.Count(link); got != len(link) {
			t.Errorf("%s, which Mastodon takes for text, counts %d", link, got)
		}
	}
}

func TestFind(t *testing.T) {
	text := post.Post{Body: "Thanks @ann@b.social\n\n<3 & #tea"}
	local := post.Post{Body: "Tea http://127.0.0.1/tea", Link: "http://127.0.0.1/tea"}
	for _, c := range []struct {
		name          string
		listed, tried post.Post
		want          platform.Verdict
	}{
		{"reworded", post.Post{Body: "Coffee " + tea.Link}, tea, platform.Found},
		{"reworded, with a link left as text", post.Post{Body: "Coffee " + local.Link}, local, platform.Found},
		{"a longer link", post.Post{Body: tea.Body + "3"}, tea, platform.Absent},
		{"no link", text, text, platform.Found},
		{"no link, other words", post.Post{Body: "Thanks"}, text, platform.Absent},
	} {
		w := newWorld(t)
		remote, err := w.send(c.listed)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := w.find(c.tried); err != nil || got.Verdict != c.want || (got.Remote == remote) != (c.want == platform.Found) {
			t.Errorf("%s: got %+v, %v", c.name, got, err)
		}
		if got, err := w.find(c.tried, remote.ID); err != nil || got.Verdict != platform.Absent {
			t.Errorf("%s, when another job owns it: got %+v, %v", c.name, got, err)
		}
	}
}

func TestAbsenceTakesACompleteListing(t *testing.T) {
	w := newWorld(t)
	seed := func(n int, at time.Time) {
		for i := range n {
			w.Platform(sandbox.Mastodon).Seed(sandbox.Post{Body: fmt.Sprint("Other ", i), Public: true, Created: at, Published: at})
		}
	}
	old := epoch.Add(-2 * time.Hour)
	seed(200, old)
	w.Platform(sandbox.Mastodon).Seed(sandbox.Post{Body: tea.Body, Public: true, Created: old, Published: old})
	seed(90, epoch.Add(3*time.Hour))
	before := w.wire.Requests
	if got, err := w.find(tea); err != nil || got.Verdict != platform.Absent || w.wire.Requests-before != 3 {
		t.Errorf("got %+v, %v, from %d pages", got, err, w.wire.Requests-before)
	}

	w.Inject(sandbox.Rule{Skip: 1, Times: 1, Fault: sandbox.HTML(502)})
	_, err := w.find(tea)
	platformtest.WantError(t, err, platform.Down)

	w.wire.Fault = platformtest.Answer(200, "[]", "Link", `<https://elsewhere.test/?max_id=1>; rel="next"`)
	if got, err := w.find(tea); err != nil || got.Verdict != platform.Inconclusive {
		t.Errorf("a listing without end gave %+v, %v", got, err)
	}
}

func TestListReadsHTML(t *testing.T) {
	w := newWorld(t)
	w.wire.Fault = platformtest.Answer(200, `[{"id":"2","content":"boosted","reblog":{"id":"0"}},
		{"id":"1","mentions":[{"url":"https://b.social/@ann","acct":"ann@b.social"}],"content":
		"<p><a class='u-url mention' href='https://b.social/@ann'>@<span>ann</span></a> &lt;3<br />x</p><p><a href='https://a.dev/?a&amp;b'><span>https://</span><span>a.dev/?a&amp;b</span></a> <a class='mention hashtag' href='/tags/go'>#<span>go</span></a></p>"}]`)
	all, err := w.List(t.Context(), epoch)
	if err != nil || len(all) != 1 || all[0].Post.Body != "@ann@b.social <3\nx\n\nhttps://a.dev/?a&b #go" || !slices.Equal(all[0].Links, []string{"https://a.dev/?a&b"}) {
		t.Errorf("got %+v, %v", all, err)
	}
}

func TestDeletedPostDoesNotComeBack(t *testing.T) {
	w := newWorld(t)
	h, _ := w.Prepare(t.Context(), tea, "")
	first, err := w.Publish(t.Context(), h, tea)
	if err != nil || !w.Platform(sandbox.Mastodon).Delete(first.ID) {
		t.Fatal(err)
	}
	if again, err := w.Publish(t.Context(), h, tea); err != nil || again != (platform.Remote{}) || len(w.Posts(sandbox.Mastodon)) != 0 {
		t.Errorf("got %v, %v", again, err)
	}
}

func TestErrorsOfAPost(t *testing.T) {
	refuse := func(status int, reason string, header ...string) platformtest.Fault {
		return platformtest.Answer(status, `{"error":"`+reason+`"}`, header...)
	}
	for _, c := range []struct {
		fault platformtest.Fault
		says  string
		want  platform.Error
	}{
		{refuse(429, "Too many requests", "X-RateLimit-Reset", "2026-01-01T00:05:00.000000Z"), "Too many", platform.Error{Class: platform.RateLimited, RetryAfter: 5 * time.Minute}},
		{refuse(401, "The access token was revoked"), "THE_SECRET", platform.Error{Class: platform.Dead}},
		{refuse(403, "This action is outside the authorized scopes"), "lacks the scope write:statuses", platform.Error{Class: platform.Dead}},
		{refuse(403, "Your login is currently disabled"), "disabled", platform.Error{Class: platform.Dead}},
		{refuse(422, "This method requires an authenticated user"), "authenticated", platform.Error{Class: platform.Dead}},
		{platformtest.Answer(422, ""), "THE_SECRET", platform.Error{Class: platform.Dead}},
		{platformtest.Answer(401, ""), "THE_SECRET", platform.Error{Class: platform.Dead}},
		{platformtest.Answer(403, ""), "403", platform.Error{Class: platform.Down}},
		{refuse(422, "Gültigkeitsprüfung ist fehlgeschlagen"), "fehlgeschlagen", platform.Error{Class: platform.Invalid}},
		{refuse(400, "Bad Request: text too long"), "too long", platform.Error{Class: platform.Invalid}},
		{refuse(422, "Too long", "Idempotent-Replayed", "true"), "new idempotency key", platform.Error{Class: platform.Down, Spent: true}},
		{platformtest.Refused, "cannot connect", platform.Error{Class: platform.Down, Repeatable: true}},
		{platformtest.Answer(403, platformtest.Page), "an HTML page", platform.Error{Class: platform.Down}},
		{platformtest.Answer(404, platformtest.Page), "404", platform.Error{Class: platform.Down}},
		{refuse(503, "Try again"), "Try again", platform.Error{Class: platform.Unknown}},
		{platformtest.Answer(http.StatusSeeOther, ""), "303", platform.Error{Class: platform.Unknown}},
		{platformtest.Answer(200, "{}"), "200", platform.Error{Class: platform.Unknown}},
		{platformtest.Reset, "broke", platform.Error{Class: platform.Unknown}},
	} {
		w := newWorld(t)
		w.wire.Fault = c.fault
		_, err := w.send(tea)
		if e := platformtest.WantError(t, err, c.want.Class, c.says); e.Repeatable != c.want.Repeatable || e.Spent != c.want.Spent || e.RetryAfter != c.want.RetryAfter {
			t.Errorf("got %+v, want %+v", e, c.want)
		}
	}
}

// FuzzSentIsFound holds for any text that the server takes: were the answer
// lost, the post would be recognised however it is shown, and never be thought absent.
func FuzzSentIsFound(f *testing.F) {
	for _, text := range append(platformtest.Texts(500), "a\x00b", "Thanks/@ann@b.social", ":shrug:", "(c) :-D", "un**believ**able", "> a--b") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w := newWorld(t)
		w.Mastodon.Set(func(s *fakemastodon.Switches) { s.Rewrites = fakemastodon.RewritesAlways })
		p, err := compose.Post(post.Teaser{Verbatim: true, Text: text}, "", w.Measure())
		if err != nil {
			return
		}
		if _, err := w.send(p); err != nil {
			platformtest.WantError(t, err, platform.Invalid)
		} else if got, err := w.find(p); err != nil || got.Verdict != platform.Found {
			t.Errorf("%q: got %+v, %v", p.Body, got, err)
		}
		w.Mastodon.Set(func(s *fakemastodon.Switches) { s.NoSource = true })
		if got, err := w.find(p); len(w.Posts(sandbox.Mastodon)) > 0 && (err != nil || got.Verdict == platform.Absent) {
			t.Errorf("%q, with no source: got %+v, %v", p.Body, got, err)
		}
	})
}
