package ghost

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/dev/standins"
	"github.com/org/omni-publish/pkg/internal/dev/standins/fakeghost"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/platformtest"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// A server is a site without posts, whose account has a newsletter.
type server struct {
	*testing.T
	platformtest.Server
	// mails counts those that have reached subscribers, once none is under way.
	mails func() int
	// fake is nil on the real Ghost.
	fake *fakeghost.Server
}

func startStandIn(t *testing.T) *server {
	clk := clock.NewVirtual(time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC))
	w := standins.New(clk)
	s := &server{T: t, Server: platformtest.StandIn(w, clk, Profile), fake: sandbox.StandIn[*fakeghost.Server](w, fakeghost.Service)}
	s.Account.Fields["newsletter"] = fakeghost.Newsletter
	s.mails = func() (n int) {
		for _, p := range s.fake.Posts() {
			n += p.Mails
		}
		return n
	}
	return s
}

// startReal empties the one real site, so its tests cannot run side by side.
func startReal(t *testing.T) *server {
	t.Helper()
	address := os.Getenv("TEST_GHOST_URL")
	if address == "" {
		t.Skip("Ghost is not running; .ci/ghost/run starts it")
	}
	s := &server{T: t}
	s.Transport, s.Clock, s.Settle, s.Slow = http.DefaultTransport, clock.Real{}, time.Millisecond, true
	s.Account = platform.Account{
		SecretName: "THE_SECRET", Secret: os.Getenv("TEST_GHOST_ADMIN_KEY"),
		Fields: map[string]string{"url": address, "newsletter": os.Getenv("TEST_GHOST_NEWSLETTER")},
	}
	for _, e := range s.settled() {
		s.admin(http.MethodDelete, "posts/"+e.ID+"/", nil)
	}
	before := s.mailgunCount()
	s.mails = func() int {
		s.settled()
		return s.mailgunCount() - before
	}
	s.Public = func() (public []platformtest.Public) {
		for _, e := range s.all() {
			if e.Status == "published" {
				public = append(public, platformtest.Public{ID: e.ID, Text: e.HTML})
			}
		}
		return public
	}
	return s
}

func (s *server) mailgunCount() int {
	resp, err := s.Env(s.Transport).HTTP.Do(s.Context(), platform.Get(os.Getenv("TEST_GHOST_MAILS"), nil))
	s.must(err)
	var subjects []string
	s.must(json.Unmarshal(resp.Body, &subjects))
	return len(subjects)
}

// settled returns the posts, once Ghost has handed all their mail to Mailgun.
func (s *server) settled() []entry {
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(200 * time.Millisecond) {
		all, busy := s.all(), false
		for _, e := range all {
			busy = busy || e.Email != nil && e.Email.Status != "submitted"
		}
		if !busy {
			return all
		}
	}
	s.Fatal("a mail is still under way")
	return nil
}

func (s *server) all() []entry {
	return s.admin(http.MethodGet, "posts/?formats=html&limit=100&order="+url.PathEscape("id asc"), nil).Posts
}

// admin makes a call as the site's owner might. Of the client it uses only the signature.
func (s *server) admin(method, path string, fields map[string]any) (a answer) {
	s.Helper()
	r := platform.Request{Method: method, URL: s.Account.Fields["url"] + adminAPI + path}
	if fields != nil {
		r = r.WithJSON(map[string]any{"posts": []any{fields}})
	}
	c := s.newClient(s.Transport)
	resp, err := c.HTTP.Do(s.Context(), r.With("Authorization", "Ghost "+c.sign()))
	if s.must(err); !resp.OK() {
		s.Fatalf("%s %s: %d %s", method, path, resp.Status, resp.Body)
	}
	resp.Decode(&a)
	return a
}

// Context outlives the test, for the checks that are made as it ends.
func (s *server) Context() context.Context { return context.Background() }

// byHand changes a post, in a later second than the last change: Ghost's stamps have no finer unit.
func (s *server) byHand(id, query string, fields map[string]any) {
	s.Helper()
	s.must(s.Clock.Sleep(s.Context(), time.Second))
	fields["updated_at"] = s.entry(id).UpdatedAt
	s.admin(http.MethodPut, "posts/"+id+"/?source=html&"+query, fields)
}

func (s *server) entry(id string) entry {
	return s.admin(http.MethodGet, "posts/"+id+"/?formats=html", nil).Posts[0]
}

func (s *server) newClient(transport http.RoundTripper) *client {
	s.Helper()
	c, err := Profile.New(s.Account, s.Env(transport))
	s.must(err)
	return c.(*client)
}

func (s *server) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *server) wantMails(want int) {
	s.Helper()
	if got := s.mails(); got != want {
		s.Errorf("%d mails went, want %d", got, want)
	}
}
