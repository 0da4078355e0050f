package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/loopback"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakehashnode"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakemastodon"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakesite"
)

// overLoopback posts a status through a real connection.
func (c client) overLoopback(ctx context.Context) reply {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL(sandbox.Mastodon)+"/api/v1/statuses", strings.NewReader(`{"status":"Hi"}`))
	if err != nil {
		return reply{t: c.t, err: err}
	}
	req.Header = c.header
	return send(c.t, &http.Transport{DisableKeepAlives: true}, req)
}

func TestFaultsAreAlikeOnBothTransports(t *testing.T) {
	for name, tc := range map[string]struct {
		fault             sandbox.Fault
		status, now, late int
	}{
		"pass":       {sandbox.Pass(), 200, 1, 1},
		"slow":       {sandbox.Pass().Slow(time.Millisecond), 200, 1, 1},
		"refuse":     {sandbox.Refuse(), 0, 0, 0},
		"drop":       {sandbox.Drop(), 0, 0, 0},
		"status":     {sandbox.Status(503), 503, 0, 0},
		"redirect":   {sandbox.Redirect("https://elsewhere.test"), 301, 0, 0},
		"drop after": {sandbox.Drop().AfterEffect(), 0, 1, 1},
		"502 after":  {sandbox.HTML(502).AfterEffect(), 502, 1, 1},
		"late":       {sandbox.HTML(504).Late(time.Minute), 504, 0, 1},
	} {
		for _, remote := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", remote), func(t *testing.T) {
				c := mastodon(t)
				c.once(tc.fault)
				if remote {
					defer loopback.Serve(c.World)()
					c.overLoopback(t.Context()).want(tc.status)
				} else {
					c.toot("", "Hi").want(tc.status)
				}
				c.wantPublic(tc.now)
				c.clock.Advance(time.Hour)
				c.wantPublic(tc.late)
				equal(t, c.Requests(sandbox.Mastodon, sandbox.Publishes)[0].Status, tc.status)
			})
		}
	}
}

func TestOnlyRefusalIsADialError(t *testing.T) {
	c := mastodon(t)
	for op, fault := range map[string]sandbox.Fault{"dial": sandbox.Refuse(), "read": sandbox.Drop()} {
		c.once(fault)
		if err, ok := errors.AsType[*net.OpError](c.toot("", "Hi").err); !ok || err.Op != op {
			t.Errorf("got %v, want a %s error", err, op)
		}
	}
}

func TestHangLetsOtherTasksRun(t *testing.T) {
	c := mastodon(t)
	c.once(sandbox.Pass().Late(2 * time.Minute))
	c.clock.Parallel(
		func() { equal(t, c.toot("", "Late").err, context.DeadlineExceeded) },
		func() { equal(t, c.toot("", "Prompt").status, 200) },
	)
	equal(t, c.clock.Now(), start.Add(30*time.Second))
	c.clock.Advance(time.Hour)
	posts := c.Posts(sandbox.Mastodon)
	equal(t, posts[0].Created, start)
	equal(t, posts[1].Created, start.Add(2*time.Minute))
}

func TestClientKilledOnLoopback(t *testing.T) {
	c := mastodon(t)
	stop := loopback.Serve(c.World)
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	c.once(sandbox.Hang().AfterEffect().Then(func() { c.wantPublic(1); kill() }))
	equal(t, errors.Is(c.overLoopback(ctx).err, context.Canceled), true)

	clock.Real{}.Parallel(func() { c.overLoopback(t.Context()) }, func() { c.overLoopback(t.Context()) })
	c.toot("", "In process").want(200, "http://127.0.0.1:")
	c.wantPublic(4)
	stop()
	equal(t, c.URL(sandbox.Mastodon), "https://mastodon.test")
}

func TestRulesThenHook(t *testing.T) {
	c := mastodon(t)
	c.Inject(sandbox.Rule{Service: sandbox.DevTo, Fault: sandbox.Drop()})
	c.Inject(sandbox.Rule{Match: sandbox.Writes, Skip: 1, Times: 2, Fault: sandbox.Status(500)})
	c.Inject(sandbox.Rule{Match: sandbox.Path("verify"), Fault: sandbox.Status(501)})
	c.Hook(func(r sandbox.Request) sandbox.Fault { return sandbox.Status(400 + r.Seq) })
	for _, status := range []int{401, 500, 500, 404} {
		c.toot("", "Hi").want(status)
	}
	c.do(verify).want(501)
	c.do(verify).want(501)
	c.Heal()
	c.do(verify).want(200)
	equal(t, c.Count("", sandbox.Reads), 3)
	equal(t, c.Count(sandbox.Mastodon, sandbox.Op("POST /api/v1/statuses")), 4)
}

func TestRateLimitShapes(t *testing.T) {
	c := newClient(t, "")
	c.Inject(sandbox.Rule{Fault: sandbox.RateLimit(7 * time.Second)})
	for service, want := range map[sandbox.Service][2]string{
		sandbox.DevTo: {"try again in 7 seconds", "7"}, sandbox.Hashnode: {"Too many", "7"}, sandbox.Bluesky: {"RateLimitExceeded", "7"},
		sandbox.Mastodon: {"Too many requests", ""}, sandbox.Threads: {`"code":4`, ""},
		sandbox.Telegram: {`"retry_after":7`, "7"}, sandbox.GitHub: {"secondary rate limit", "7"},
	} {
		equal(t, c.do("GET "+c.URL(service)).want(429, want[0]).header.Get("Retry-After"), want[1])
	}
}

func TestEveryPlatformSeedsAndDeletes(t *testing.T) {
	w := sandbox.New(clock.NewVirtual(start))
	for service, id := range map[sandbox.Service]string{
		sandbox.DevTo: "42", sandbox.Hashnode: "0123456789abcdef01234567", sandbox.Bluesky: tid, sandbox.Mastodon: "42", sandbox.Threads: "42",
	} {
		p := w.Platform(service)
		first := p.AddUser("ann")
		if second := p.Replace("ann"); second == first || second != p.Secret("ann") || second == p.Secret(writer) {
			t.Errorf("%s: secrets %q and %q", service, first, second)
		}
		ours := p.Seed(sandbox.Post{Title: "A", Body: "Ours", Public: true})
		hers := p.Seed(sandbox.Post{Owner: "ann", ID: id, Title: "B", Body: "Hers", Public: true})
		equal(t, ours.Owner, writer)
		equal(t, fmt.Sprint(p.Delete(ours.ID), p.Delete(ours.ID)), "true false")
		equal(t, fmt.Sprint(w.Posts(service)), fmt.Sprint([]sandbox.Post{hers}))
		if !strings.HasSuffix(hers.ID, id) || hers.Owner != "ann" || hers.Body != "Hers" || hers.URL == "" || !hers.Published.Before(start) {
			t.Errorf("%s seeded %+v", service, hers)
		}
	}
}

func TestAnyOtherHostIsTheSite(t *testing.T) {
	c := newClient(t, sandbox.Site)
	c.Site.Set(func(s *fakesite.Switches) { s.MissingUntil = start.Add(time.Minute) })
	c.Site.Put("/cover.png", "image/png", []byte("png"))
	c.do("GET https://blog.example/post/").want(404)
	c.clock.Advance(time.Minute)
	c.do("GET https://blog.example/post/").want(200, "<html>")
	equal(t, c.do("HEAD https://blog.example/post/").want(200).body, "")
	equal(t, c.do("GET /cover.png").body, "png")
	equal(t, c.Count(sandbox.Site, nil), 4)
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		sandbox.New(clock.Real{})
	}
}

func BenchmarkRequest(b *testing.B) {
	for _, tc := range []struct {
		service           sandbox.Service
		path, token, body string
	}{
		{sandbox.Mastodon, "/api/v1/statuses", fakemastodon.Token, `{"status":"Hi https://blog.test/a #go"}`},
		{sandbox.Hashnode, "/", fakehashnode.Token,
			`{"query":"mutation($in: PublishPostInput!) { publishPost(input: $in) { post { id slug url } } }","variables":{"in":{` + newPost + `}}}`},
	} {
		b.Run(string(tc.service), func(b *testing.B) {
			for b.Loop() {
				w := sandbox.New(clock.Real{})
				req, _ := http.NewRequest(http.MethodPost, w.URL(tc.service)+tc.path, strings.NewReader(tc.body))
				req.Header = http.Header{"Authorization": {"Bearer " + tc.token}, "Content-Type": {"application/json"}}
				if got := send(nil, w.Transport(), req); len(w.Posts(tc.service)) != 1 {
					b.Fatal(got.body)
				}
			}
		})
	}
}
