package bluesky

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
	"github.com/org/omni-publish/pkg/internal/sandbox/fakebluesky"
)

var (
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	tea   = post.Post{Title: "Tea", Body: "Tea https://a.dev/tea", Link: "https://a.dev/tea"}
)

// A server is the stand-in or the reference server, with one account.
type server struct {
	*testing.T
	platformtest.Server
	revoke, deactivate func()
	// These end the life of the client's access token, and of its refresh token.
	expire, expireRefresh func(*client)

	// faults answers in the server's place, by method name or file name.
	faults    map[string]platformtest.Fault
	calls     []string
	concealed []string
	files     fstest.MapFS
}

func startStandIn(t *testing.T) *server {
	virtual := clock.NewVirtual(epoch)
	w := sandbox.New(virtual)
	s := &server{T: t, Server: platformtest.StandIn(w, virtual, Profile)}
	s.revoke = func() { w.Bluesky.Revoke(sandbox.DefaultUser) }
	s.deactivate = func() {
		w.Bluesky.SetUser(sandbox.DefaultUser, func(a *fakebluesky.Account) { a.Deactivated = true })
	}
	s.expire = func(*client) { w.Bluesky.ExpireAccess(sandbox.DefaultUser) }
	s.expireRefresh = func(*client) { w.Bluesky.ExpireRefresh(sandbox.DefaultUser) }
	return s
}

// onBoth runs a test against the stand-in and against the reference server.
func onBoth(t *testing.T, test func(*server)) {
	t.Run("stand-in", func(t *testing.T) { test(startStandIn(t)) })
	t.Run("reference server", func(t *testing.T) { test(startPDS(t)) })
}

func (s *server) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatalf("unexpected error: %v", err)
	}
}

func (s *server) RoundTrip(r *http.Request) (*http.Response, error) {
	name := path.Base(r.URL.Path)
	if strings.HasPrefix(r.URL.Path, "/xrpc/") {
		name = path.Ext(name)[1:]
	} else if r.Header.Get("Authorization") != "" || s.faults[name] == nil {
		s.Fatalf("unexpected request for %s, with the header %v", r.URL, r.Header)
	}
	s.calls = append(s.calls, name)
	if fault := s.faults[name]; fault != nil {
		return fault(r, s.Transport)
	}
	return s.Transport.RoundTrip(r)
}

// wantCalls checks the calls made since it was last called.
func (s *server) wantCalls(want ...string) {
	s.Helper()
	if !slices.Equal(s.calls, want) {
		s.Errorf("the calls were %q, want %q", s.calls, want)
	}
	s.calls = nil
}

func (s *server) newClient() *client {
	env := s.Env(s)
	env.Files = s.files
	env.Conceal = func(secret string) { s.concealed = append(s.concealed, secret) }
	c, err := Profile.New(s.Account, env)
	s.must(err)
	return c.(*client)
}

func (s *server) signedIn() *client {
	s.Helper()
	c := s.newClient()
	_, err := c.Renew(s.Context())
	s.must(err)
	s.calls = nil
	return c
}

// send stages and publishes p, and returns Stage's notes.
func (s *server) send(c *client, p post.Post) ([]string, error) {
	p, notes, err := c.Stage(s.Context(), p, nil)
	if err != nil {
		return nil, err
	}
	h, err := c.Prepare(s.Context(), p, "")
	s.must(err)
	_, err = c.Publish(s.Context(), h, p)
	return notes, err
}

type stored struct {
	URI, CID string
	Value    record
}

func (s *server) records() []stored {
	var page struct{ Records []stored }
	s.xrpc("repo.listRecords?collection=app.bsky.feed.post&repo="+s.Account.Fields["handle"], "", nil, &page)
	return page.Records
}

func (s *server) only() record {
	s.Helper()
	records := s.records()
	if len(records) != 1 {
		s.Fatalf("the server has %d posts, want 1", len(records))
	}
	return records[0].Value
}

// signingIn answers Expired as the engine does, which the suite leaves to it.
type signingIn struct{ *client }

func (c signingIn) Identify(ctx context.Context) (platform.Identity, error) {
	if _, err := c.Renew(ctx); err != nil {
		return platform.Identity{}, err
	}
	return c.client.Identify(ctx)
}

func TestConformance(t *testing.T) {
	profile := *Profile
	profile.New = func(account platform.Account, env platform.Env) (platform.Client, error) {
		c, err := Profile.New(account, env)
		return signingIn{c.(*client)}, err
	}
	t.Run("stand-in", func(t *testing.T) {
		platformtest.Run(t, &profile, func(t *testing.T) platformtest.Server { return startStandIn(t).Server })
	})
	t.Run("reference server", func(t *testing.T) {
		startPDS(t) // Skips once for the whole suite.
		platformtest.Run(t, &profile, func(t *testing.T) platformtest.Server { return startPDS(t).Server })
	})
}
